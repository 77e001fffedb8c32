//! Every form in which a known name may be typed.
//!
//! These are the forms that the gate checks, and more. The result does not
//! depend on the order in which names are added.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::{
    phrases::{Symbol, Vocabulary},
    variants,
};
use crate::{
    lexicon::{self, Entry, letters::Unspaced},
    pseudonym::PersonId,
    roster::{Epoch, Name},
    scrub::{
        Rules,
        fold::{fold, is_letter},
        words::{atoms, unspaced_script},
    },
};

/// How sure it is that a spelling is a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    /// A short form that nobody is known to use, and that is a word too. Context decides.
    Possible,
    /// A known name that is also an ordinary word, or very short. Context decides.
    Doubtful,
    /// Always replaced.
    Certain,
}

#[derive(Clone, Copy)]
pub struct Form {
    pub grade: Grade,
    /// When it reached that grade.
    pub learned: Epoch,
    /// Set if it is the full name of exactly one person.
    pub owner: Option<PersonId>,
}

impl Form {
    fn merge(&mut self, other: Self) {
        let owner = self.owner.filter(|_| self.owner == other.owner);
        let strength = |form: &Self| (form.grade, Reverse(form.learned));
        *self = Self { owner, ..std::cmp::max_by_key(*self, other, strength) };
    }
}

/// The folded words of one part of a name: `o` and `brien`, or each character of `田中`.
type Part = Vec<String>;

#[derive(Default)]
pub struct Forms {
    pub vocabulary: Vocabulary,
    /// The forms of one word, by symbol.
    pub words: Vec<Option<Form>>,
    pub phrases: HashMap<Vec<Symbol>, Form>,
    /// The owner's `keepWords`, folded, with nothing between their words.
    pub kept: HashSet<Box<[u8]>>,
    strict: bool,
}

impl Forms {
    pub fn new(rules: &Rules) -> Self {
        let kept = rules.keep_words.iter().map(|word| words_of(word).concat().into_bytes().into());
        Self { kept: kept.collect(), strict: rules.strict_names, ..Self::default() }
    }

    pub fn add(&mut self, name: &Name, person: PersonId) {
        let owner = name.identifies.then_some(person);
        let form = Form { grade: Grade::Certain, learned: name.learned, owner };
        self.add_spelling(&name.parts, form);
        if let Some(parts) = variants::transliterated(&name.parts) {
            self.add_spelling(&parts, form);
        }
        if name.identifies {
            self.add_short_forms(&fold(&name.parts[0]), name.learned);
        }
    }

    fn add_short_forms(&mut self, given_name: &str, learned: Epoch) {
        for short in lexicon::short_forms(given_name) {
            let entry = Entry::of(short);
            let is_only_a_name = entry.given() >= 8 && !entry.is_word();
            let grade = if is_only_a_name { Grade::Certain } else { Grade::Possible };
            self.add_word(&[short.to_owned()], Form { grade, learned, owner: None });
        }
    }

    fn add_spelling(&mut self, parts: &[String], form: Form) {
        let parts = parts.iter().map(|part| words_of(part));
        let parts: Vec<Part> = parts.filter(|words| !words.is_empty()).collect();
        let unlinked = Form { owner: None, ..form };
        match parts.as_slice() {
            [] => {}
            // Chinese, Japanese and Korean full names are often written as one part.
            [only] if let (3.., Some(script)) = (only.len(), script_of(only)) => {
                self.add_word(only, if script.weight() > 1 { form } else { unlinked });
                for &length in variants::family_name_lengths(script, only.len()) {
                    self.add_word(&only[..length], unlinked);
                    self.add_word(&only[length..], unlinked);
                }
            }
            [only] => self.add_part(only, unlinked),
            [first, middle @ .., last] => {
                parts.iter().for_each(|part| self.add_part(part, unlinked));
                self.add_full_name(first, &middle.concat(), last, form);
                self.add_glued_names(first, last, unlinked);
            }
        }
    }

    fn add_part(&mut self, part: &[String], form: Form) {
        if script_of(part).is_some() {
            return self.add_word(part, form);
        }
        for word in part.chunks(1) {
            self.add_word(word, form);
            variants::declined(&word[0]).for_each(|declined| self.add_word(&[declined], form));
        }
        if part.len() > 1 {
            self.add_glued(part.concat(), form);
            if !part.iter().all(|word| lexicon::is_ordinary(word)) {
                self.add_phrase(part, form);
            }
        }
    }

    fn add_full_name(&mut self, first: &[String], middle: &[String], last: &[String], form: Form) {
        self.add_phrase(&[first, last].concat(), form);
        self.add_phrase(&[last, first].concat(), form);
        if !middle.is_empty() {
            self.add_phrase(&[first, middle, last].concat(), form);
            self.add_phrase(&[last, first, middle].concat(), form);
            self.add_phrase(&[middle, last, first].concat(), form);
        }
    }

    fn add_glued_names(&mut self, first: &[String], last: &[String], form: Form) {
        if script_of(last).is_some() {
            return;
        }
        let (first, last) = (first.concat(), last.concat());
        let initial = |word: &str| word.chars().take(1).collect::<String>();
        self.add_glued(format!("{first}{last}"), form);
        self.add_glued(initial(&first) + &last, form);
        // These are rarer, so they count only if they mean nothing else.
        for glued in [format!("{last}{first}"), format!("{first}{}", initial(&last))] {
            if Entry::of(&glued).is_unknown() {
                self.add_glued(glued, form);
            }
        }
    }

    /// A spelling that we derived. If it happens to be a word (Sam Lack's `slack`), it is no name.
    fn add_glued(&mut self, word: String, form: Form) {
        if word.chars().count() >= 4 && !Entry::of(&word).is_word() {
            self.add_word(&[word], form);
        }
    }

    /// One word: which, in a script without spaces, is several characters.
    fn add_word(&mut self, word: &[String], form: Form) {
        let spelling = word.concat();
        let length: usize = word.iter().map(|piece| weight(piece)).sum();
        if length < 2 || self.kept.contains(spelling.as_bytes()) {
            return;
        }
        let is_doubtful = !self.strict && (length == 2 || lexicon::is_ordinary(&spelling));
        let grade = if is_doubtful { Grade::Doubtful } else { Grade::Certain };
        self.file(word, Form { grade: grade.min(form.grade), ..form });
    }

    fn add_phrase(&mut self, words: &[String], form: Form) {
        if words.iter().filter(|word| weight(word) > 1).count() > 1 || script_of(words).is_some() {
            let is_ordinary =
                script_of(words).is_none() && words.iter().all(|word| lexicon::is_ordinary(word));
            self.file(words, Form { owner: form.owner.filter(|_| !is_ordinary), ..form });
        }
    }

    fn file(&mut self, words: &[String], form: Form) {
        if let [word] = words {
            let index = self.vocabulary.add(word).index();
            self.words.resize(self.words.len().max(index + 1), None);
            self.words[index].get_or_insert(form).merge(form);
        } else {
            let symbols = words.iter().map(|word| self.vocabulary.add(word)).collect();
            self.phrases.entry(symbols).or_insert(form).merge(form);
        }
    }
}

fn words_of(text: &str) -> Part {
    let folded = fold(text);
    let words = atoms(folded.as_bytes()).filter(|atom| is_letter(folded.as_bytes()[atom.start]));
    words.map(|word| folded[word].to_owned()).collect()
}

fn script_of(words: &[String]) -> Option<Unspaced> {
    unspaced_script(words.first()?.as_bytes())
}

/// The length of a word, in letters of an alphabet.
fn weight(word: &str) -> usize {
    unspaced_script(word.as_bytes()).map_or_else(|| word.chars().count(), Unspaced::weight)
}
