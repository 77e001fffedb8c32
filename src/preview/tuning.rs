//! The two lists that say where scrubbing does too little and too much, and how to change that.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::Serialize;

use super::Message;
use crate::{
    connection::Saved,
    gate::Gate,
    lexicon::{self, Entry},
    scrub::fold,
    text::Token,
};

const MOST_WORDS: usize = 40;
/// Each is somebody's name, and nearly always the date.
const CALENDAR: [&str; 7] = ["march", "april", "may", "june", "july", "august", "friday"];

#[derive(Serialize)]
pub struct Tuning {
    pub option: &'static str,
    /// The likeliest first.
    pub words: Vec<Word>,
    pub remedy: Remedy,
}

#[derive(Serialize)]
pub struct Word {
    /// Only letters, so it needs no quoting.
    pub text: String,
    pub count: u64,
    /// Keeping it would show a known person's name too.
    pub is_known_name: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Remedy {
    /// The words, with commas between, go between the two halves.
    Command(String, &'static str),
    /// The option reads this file.
    File(String),
}

impl Tuning {
    /// Words that would be sent, and that look like names.
    pub fn names_left(messages: &[Message], saved: &Saved, kept: &[String]) -> Self {
        let kept: Vec<String> = kept.iter().map(|word| fold(word)).collect();
        let texts = messages.iter().flat_map(Message::after).filter(|part| part.kind.is_none());
        let words = texts.flat_map(|part| words_of(&part.text));
        let names = words.filter(|&(word, is_inside)| looks_like_name(word, is_inside));
        let mut words = tally(names.map(|(word, _)| word));
        words.retain(|word| !kept.contains(&fold(&word.text)));
        // A given name that is seen once matters more than a product that is seen often.
        words.sort_by_key(|word| Entry::of(fold(&word.text)).given() == 0);
        Self::new("extraNames", words, saved)
    }

    /// Words that were replaced on their own, and that have a use other than as a name.
    pub fn words_replaced(messages: &[Message], saved: &Saved, gate: &Gate) -> Self {
        let sent = messages.iter().filter(|message| !message.after().is_empty());
        let parts = sent.flat_map(|message| &message.before);
        let names = parts.filter(|part| part.kind == Some(Token::Person(None).label()));
        let is_word =
            |text: &&str| text.chars().all(char::is_alphabetic) && Entry::of(fold(text)).is_word();
        let mut words = tally(names.map(|part| part.text.as_str()).filter(is_word));
        for word in &mut words {
            word.is_known_name = gate.names().survive_in(&format!("so {}", titled(&word.text)));
        }
        Self::new("keepWords", words, saved)
    }

    fn new(option: &'static str, mut words: Vec<Word>, saved: &Saved) -> Self {
        words.truncate(MOST_WORDS);
        let present = saved.option(option);
        let remedy = match present.and_then(|value| value.strip_prefix("file:")) {
            Some(path) => Remedy::File(path.to_owned()),
            // Giving an option replaces its value, so the command repeats what is there.
            None => {
                let present = present.map(|list| format!("{},", within_quotes(list)));
                let (connector, name, present) =
                    (saved.connector, &saved.name, present.unwrap_or_default());
                let start = format!("datayield connect {connector} --name {name}");
                Remedy::Command(format!("{start} -o '{option}={present}"), "'")
            }
        };
        Self { option, words, remedy }
    }
}

/// A list as it must be written between a shell's single quotes, on one line.
fn within_quotes(list: &str) -> String {
    let quote = if cfg!(windows) { "''" } else { r"'\''" };
    list.lines().collect::<Vec<_>>().join(",").replace('\'', quote)
}

/// Each word, and whether it stands inside a sentence.
fn words_of(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut before = "";
    text.split_inclusive(char::is_whitespace).flat_map(move |piece| {
        let is_inside = before.ends_with(' ')
            && before.trim_end().ends_with(|c: char| c.is_alphanumeric() || c == ',');
        // The space after a token is inside a sentence too.
        let is_inside = is_inside || before == " ";
        before = piece;
        // What follows an apostrophe is an ending, and what holds a digit is a code.
        let stem = piece.trim_start_matches(['\'', '’']).split(['\'', '’']).next().unwrap_or(piece);
        let words = stem.split(|c: char| !c.is_alphanumeric());
        words.filter(|it| it.chars().all(char::is_alphabetic)).map(move |word| (word, is_inside))
    })
}

/// Looser than the scrubber, since a wrong guess here costs the owner only a glance.
fn looks_like_name(word: &str, is_inside_sentence: bool) -> bool {
    if word.chars().count() < 3 {
        return false;
    }
    let folded = fold(word);
    let entry = Entry::of(&folded);
    if entry.is_technical() || CALENDAR.contains(&folded.as_str()) {
        return false;
    }
    let is_someones = entry.given() > 0 || entry.surname() > 0;
    let has_capital = word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
    match (has_capital, entry.is_word()) {
        (false, is_word) => !is_word && entry.given() >= 8 && !word.contains(char::is_uppercase),
        (true, true) => is_inside_sentence && !entry.is_only_a_word(),
        (true, false) => is_someones || (is_inside_sentence && !lexicon::is_ordinary(&folded)),
    }
}

/// The commonest first. Spellings that differ in case or accents count as one.
fn tally<'a>(words: impl Iterator<Item = &'a str>) -> Vec<Word> {
    let mut counts = BTreeMap::new();
    for text in words {
        let new = || Word { text: text.to_owned(), count: 0, is_known_name: false };
        counts.entry(fold(text)).or_insert_with(new).count += 1;
    }
    let mut words: Vec<Word> = counts.into_values().collect();
    words.sort_by_key(|word| Reverse(word.count));
    words
}

fn titled(word: &str) -> String {
    let mut letters = word.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters.flat_map(char::to_lowercase)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names_in(text: &str) -> Vec<&str> {
        let words = words_of(text).filter(|&(word, is_inside)| looks_like_name(word, is_inside));
        words.map(|(word, _)| word).collect()
    }

    #[test]
    fn names_are_listed_and_ordinary_capitals_are_not() {
        assert_eq!(names_in("ask jennifer, or Zorblat's boss"), ["jennifer", "Zorblat"]);
        assert_eq!(names_in("Mark it done. I told Mark"), ["Mark"]);
        assert_eq!(names_in("The API is in Docker since Monday, 3 May. Don't use Xq7z"), [""; 0]);
    }
}
