//! Which words of a profile field are a name.
//!
//! People put more than their name there: `Dr. Ann Lee (she/her) | OOO until May`.
//! What this module returns is what the promise covers, so the scrubber and the
//! gate both start from it. Each then finds those names in its own way.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

use super::{Alias, AliasKind, Epoch, Person, Standing};
use crate::lexicon::{Entry, letters, letters::Unspaced};

const TITLES: &[&str] = &["dr", "mr", "mrs", "ms", "mx", "prof", "rev"];
const SUFFIXES: &[&str] = &["jr", "sr", "ii", "iii", "iv", "phd", "md", "mba", "esq", "cpa", "pmp"];
const FORMERLY: &[&str] = &["nee", "aka", "formerly", "geb"];
/// Words that begin a status wherever they stand.
const STATUS: &[&str] =
    &["ooo", "oof", "pto", "wfh", "afk", "brb", "until", "vacation", "sabbatical", "oncall"];
/// Words that begin a status before another common word, as in "on leave".
const STATUS_OPENERS: &[&str] = &["on", "out", "off", "away", "back", "in", "at", "is", "from"];
const CALENDAR: &[&str] = &["jan", "mar", "april", "may", "june", "july", "august", "mon", "sun"];

/// One way to write someone's name.
pub(crate) struct Name {
    /// In the order written. Never empty.
    pub parts: Vec<String>,
    /// Whether these words, in full, mean this person, who has a row to link to.
    pub identifies: bool,
    pub learned: Epoch,
}

impl Person {
    /// Every personal name that the aliases hold. A bot has none, unless it posts for people.
    pub(crate) fn names(&self) -> impl Iterator<Item = Name> {
        let is_personal = |alias: &&Alias| !self.status.is_bot || alias.kind == AliasKind::PostedAs;
        self.aliases.iter().filter(is_personal).flat_map(|alias| {
            let identifies = self.status.standing != Standing::Named
                && !matches!(alias.kind, AliasKind::NamePart | AliasKind::PostedAs);
            let names = names_in(alias.kind, &alias.value).into_iter();
            names.filter(|parts| !parts.is_empty()).map(move |parts| Name {
                parts,
                identifies,
                learned: alias.learned,
            })
        })
    }
}

fn names_in(kind: AliasKind, value: &str) -> Vec<Vec<String>> {
    match kind {
        AliasKind::Id => Vec::new(),
        AliasKind::Address => {
            let mut parts = account_parts(value.split(['@', '+']).next().unwrap_or_default());
            parts.retain(|part| !entry(part).is_only_a_word());
            vec![parts]
        }
        AliasKind::Handle => {
            let mut parts = account_parts(value);
            if parts.len() > 1 {
                parts.retain(|part| !entry(part).is_only_a_word());
            }
            vec![parts]
        }
        AliasKind::RealName | AliasKind::DisplayName | AliasKind::NamePart => written_names(value),
        AliasKind::PostedAs => {
            let mut names = written_names(value);
            names.retain(|parts| could_be_a_person(parts));
            names
        }
    }
}

fn account_parts(account: &str) -> Vec<String> {
    parts_of(account, |c| !is_in_word(c))
}

/// The name that leads the field, then any other name that stands among the extras.
fn written_names(field: &str) -> Vec<Vec<String>> {
    let field = without_pronouns_and_emoji(field);
    let mut names: Vec<Vec<String>> = Vec::new();
    let mut asides = Vec::new();
    for segment in segments(&field) {
        let parts = without_status_and_titles(segment.text);
        match names.first_mut() {
            _ if parts.is_empty() => {}
            None if !segment.is_bracketed => names.push(parts),
            // "Robert (Bob) Smith" and "Lee, Ann".
            Some(lead) if segment.may_continue && continues(lead, &parts) => lead.extend(parts),
            _ => asides.push(parts),
        }
    }
    for mut aside in asides {
        let is_former = FORMERLY.contains(&&*simplified(&aside[0]));
        aside.drain(..usize::from(is_former));
        if is_former || is_another_name(&aside, names.first().map_or(&[], Vec::as_slice)) {
            names.push(aside);
        }
    }
    names
}

fn without_pronouns_and_emoji(field: &str) -> Cow<'_, str> {
    static EXTRAS: LazyLock<Regex> = LazyLock::new(|| {
        let pronouns = r"(?i:\b(?:s?he|they|[xz]e|el[ae]|[eé]l|ell[ae]|er|sie|il)(?: ?/ ?\w+)+)";
        Regex::new(&format!("{pronouns}|:[a-z0-9_+-]+:")).expect("the pattern is valid")
    });
    if field.contains(['/', ':']) { EXTRAS.replace_all(field, "|") } else { field.into() }
}

struct Segment<'a> {
    text: &'a str,
    is_bracketed: bool,
    /// It follows a comma or a closing bracket, rather than a divider.
    may_continue: bool,
}

fn segments(field: &str) -> Vec<Segment<'_>> {
    let mut segments = Vec::new();
    let (mut start, mut is_bracketed, mut may_continue) = (0, false, false);
    for (at, c) in field.char_indices().chain([(field.len(), '|')]) {
        let is_spaced_dash =
            c == '-' && (field[..at].ends_with(' ') || field[at + 1..].starts_with(' '));
        let joins = is_in_word(c) || c.is_whitespace() || c.is_numeric() || "-‐._・·".contains(c);
        if is_spaced_dash || !(joins || letters::is_apostrophe(c)) {
            segments.push(Segment { text: &field[start..at], is_bracketed, may_continue });
            start = at + c.len_utf8();
            let closes = ")]}>）】」”".contains(c) || (c == '"' && is_bracketed);
            is_bracketed = !closes && (is_bracketed || "([{<（【「“\"".contains(c));
            may_continue = !is_bracketed && (closes || c == ',');
        }
    }
    segments
}

fn without_status_and_titles(segment: &str) -> Vec<String> {
    let mut parts = parts_of(segment, |c| c.is_whitespace() || "._・·".contains(c));
    let is = |list: &[&str], part: &String| list.contains(&&*simplified(part));
    let status = (0..parts.len()).find(|&i| {
        let next_is_common =
            parts.get(i + 1).map_or(parts[i].starts_with(char::is_lowercase), |next| {
                entry(next).is_only_a_word() || is(STATUS, next)
            });
        is(STATUS, &parts[i]) || (i > 0 && is(STATUS_OPENERS, &parts[i]) && next_is_common)
    });
    parts.truncate(status.unwrap_or(parts.len()));
    if parts.len() > 1 && is(TITLES, &parts[0]) {
        parts.remove(0);
    }
    while parts.len() > 1 && parts.pop_if(|last| is(SUFFIXES, last)).is_some() {}
    parts
}

/// Splits at separators, and where a script with spaces meets one without.
fn parts_of(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for piece in text.split(is_separator) {
        let (mut start, mut script) = (0, None);
        for (at, c) in piece.char_indices().filter(|&(_, c)| c.is_alphabetic()) {
            let is_unspaced = Unspaced::of(c).is_some();
            if script.replace(is_unspaced) == Some(!is_unspaced) {
                parts.push(piece[std::mem::replace(&mut start, at)..at].to_owned());
            }
        }
        parts.extend(script.map(|_| piece[start..].to_owned()));
    }
    parts
}

fn continues(lead: &[String], next: &[String]) -> bool {
    let is_suffix = SUFFIXES.contains(&&*simplified(&next[0]));
    let is_name = |part: &String| !entry(part).is_only_a_word();
    !is_suffix && if lead.len() == 1 { next.iter().any(is_name) } else { is_given_name(next) }
}

/// Whether an aside is a nickname or another spelling, rather than a team, a place or a status.
fn is_another_name(aside: &[String], lead: &[String]) -> bool {
    let is_latin = |parts: &[String]| parts.iter().all(|part| simplified(part).is_ascii());
    let are_words = |parts: &[String]| parts.iter().all(|part| entry(part).is_only_a_word());
    let is_acronym = |part: &String| part.len() < 6 && part.bytes().all(|b| b.is_ascii_uppercase());
    if are_words(aside) || aside.iter().all(is_acronym) {
        return false;
    }
    match (is_latin(lead), is_latin(aside)) {
        // "Sales | Ann Lee": what leads is no name, so this must be.
        _ if are_words(lead) => true,
        (true, true) => could_be_a_person(aside) && !CALENDAR.contains(&&*simplified(&aside[0])),
        (lead, aside) => lead != aside,
    }
}

fn is_given_name(parts: &[String]) -> bool {
    entry(&parts[0]).given() > 0 && could_be_a_person(parts)
}

fn could_be_a_person(parts: &[String]) -> bool {
    let words: Vec<String> = parts.iter().flat_map(|part| account_parts(part)).collect();
    let fits = |(place, word): (usize, &String)| {
        let entry = entry(word);
        let is_listed =
            entry.given() > 0 || (entry.surname() > 0 && (place > 0 || !entry.is_word()));
        let is_tool = entry.is_technical() || simplified(word).ends_with("bot");
        let is_initial = word.len() == 1;
        (is_listed || is_initial || entry.is_unknown()) && !(is_tool && (place == 0 || !is_listed))
    };
    (1..=4).contains(&words.len()) && words.iter().enumerate().all(fits)
}

fn is_in_word(c: char) -> bool {
    letters::is_letter(c) || letters::is_invisible(c)
}

fn entry(part: &str) -> Entry {
    Entry::of(simplified(part))
}

/// Near enough to the lexicon's spelling to look a word up.
fn simplified(part: &str) -> String {
    if part.is_ascii() {
        return part.to_ascii_lowercase();
    }
    part.nfkd().filter(|&c| !letters::is_accent(c)).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(kind: AliasKind, field: &str, expected: &[&str]) {
        let names: Vec<_> = names_in(kind, field).iter().map(|parts| parts.join(" ")).collect();
        let names: Vec<_> = names.iter().filter(|name| !name.is_empty()).collect();
        assert_eq!(names, expected, "{field}");
    }

    #[test]
    fn extras_are_not_names() {
        for field in [
            "Ann Lee (she/her) | OOO until May",
            "Ann Lee she/her",
            "Dr. Ann Lee, PhD",
            "Ann Lee - Platform Team",
            "Ann Lee 🌴 back Monday",
            ":palm_tree: Ann Lee",
            "[OOO] Ann Lee",
            "Ann Lee on parental leave",
            "Ann Lee, Head of Sales (EMEA)",
            "Ann Lee (May 3)",
            "ann.lee",
        ] {
            let expected = if field == "ann.lee" { "ann lee" } else { "Ann Lee" };
            check(AliasKind::DisplayName, field, &[expected]);
        }
    }

    #[test]
    fn names_among_the_extras_are_names() {
        check(AliasKind::RealName, "Robert (Bob) Smith", &["Robert Smith", "Bob"]);
        check(AliasKind::RealName, "Lee, Ann", &["Lee Ann"]);
        check(AliasKind::RealName, "Ann Lee (née Baker)", &["Ann Lee", "Baker"]);
        check(AliasKind::RealName, "田中 太郎 / Taro Tanaka", &["田中 太郎", "Taro Tanaka"]);
        check(AliasKind::DisplayName, "Support | Oyelaran Wu", &["Support", "Oyelaran Wu"]);
        check(AliasKind::RealName, "Seán O'Brien-Ng", &["Seán O'Brien-Ng"]);
        check(AliasKind::RealName, "He On Yu", &["He On Yu"]);
    }

    #[test]
    fn accounts_give_their_names_and_not_their_roles() {
        check(AliasKind::Address, "ann.lee+jira@example.com", &["ann lee"]);
        check(AliasKind::Address, "billing@example.com", &[]);
        check(AliasKind::Handle, "alee2.contractor", &["alee"]);
        check(AliasKind::Handle, "coffee", &["coffee"]);
    }

    #[test]
    fn a_bridge_username_counts_if_it_could_be_a_person() {
        check(AliasKind::PostedAs, "Ann Lee (IRC)", &["Ann Lee"]);
        check(AliasKind::PostedAs, "zorblat99", &["zorblat99"]);
        for tool in ["Jenkins", "deploybot", "incoming-webhook", "GitHub", "Build Monitor"] {
            check(AliasKind::PostedAs, tool, &[]);
        }
    }
}
