//! Judges the words that the roster alone cannot settle.
//!
//! Two kinds of word come here: a member's name that is also an ordinary word
//! ("thanks will", but "we will"), and any word that may be a stranger's name.
//! A model weighs both. Where it was not trained, in other languages and
//! scripts, plain rules take over.

mod cues;
mod model;
mod unspaced;

use std::ops::Range;

use self::{
    cues::Scene,
    model::{ONE, Odds, Suspect},
};
use super::{
    edits::{Edits, PERSON},
    fold::Case,
    known::{Grade, Known, Verdict, name_place},
    words::{Reading, unspaced_script},
};
use crate::{lexicon::Entry, roster::Epoch};

/// A leaked name is worse than a lost word, so both lie below even odds.
const MEMBER_THRESHOLD: Odds = -ONE * 15 / 4;
const STRANGER_THRESHOLD: Odds = -ONE * 3 / 4;
/// The model sees the words around a word, but not which of them are known to be names.
const BESIDE_A_NAME: Odds = ONE * 2;

const GREETINGS: &[&str] = &[
    "cc", "thanks", "thx", "hi", "hey", "hello", "dear", "ping", "merci", "danke", "gracias",
    "grazie", "obrigado", "obrigada", "bedankt", "hola", "hallo", "bonjour", "salut", "ciao",
    "hej",
];
const GREETED_GROUPS: &[&str] = &[
    "all", "team", "there", "again", "me", "you", "him", "her", "us", "them", "it", "man", "guys",
];
/// A bare noun is seldom their subject, and a modal verb never.
const SINGULAR_VERBS: &[&str] =
    &["is", "was", "has", "does", "did", "said", "says", "wants", "thinks", "asked"];
/// These take a person as their object.
const ADDRESSING_VERBS: &[&str] =
    &["ask", "asked", "tell", "told", "thank", "met", "emailed", "pinged", "invite", "remind"];
const CLAUSE_OPENERS: &[&str] = &["and", "but", "so", "if", "when", "since", "because", "think"];
const AUXILIARIES: &[&str] = &["can", "could", "should", "would", "did", "does", "has"];
const SUBJECTS: &[&str] = &["i", "you", "we", "it", "they", "the", "this", "that", "there"];
const MODALS: &[&str] = &["will", "may"];
const TITLES: &[&str] = &[
    "mr", "mrs", "ms", "dr", "prof", "herr", "herrn", "frau", "monsieur", "madame", "mme", "senor",
    "senora", "sr", "sra", "senhor", "senhora", "signor", "signora", "meneer", "mevrouw",
];

pub struct Judge<'a> {
    scene: Scene<'a>,
    known: &'a Known,
    verdicts: Vec<Verdict>,
    /// By how many function words another language leads English.
    lean: isize,
    has_english: bool,
    /// A word votes for another language, or two belong to one and are uncommon in English.
    has_foreign: bool,
}

impl<'a> Judge<'a> {
    pub fn new(reading: &'a Reading<'a>, known: &'a Known, verdicts: Vec<Verdict>) -> Self {
        let scene = Scene::new(reading);
        let lean: isize = scene.entries.iter().map(|entry| entry.leans_foreign()).sum();
        let has_english = scene.entries.iter().any(|entry| entry.leans_foreign() < 0);
        let mut foreign =
            scene.entries.iter().filter(|entry| entry.is_foreign() && entry.frequency() < 10);
        let has_foreign =
            foreign.nth(1).is_some() || scene.entries.iter().any(|entry| entry.leans_foreign() > 0);
        Self { scene, known, verdicts, lean, has_english, has_foreign }
    }

    /// Judges every word.
    pub fn find_all(mut self, edits: &mut Edits) {
        let mut names = self.find(|_| true);
        // "Zorblat said no. I asked zorblat why."
        names.extend(self.repeats_of(&names));
        self.push(&names, edits);
        unspaced::find_strangers(self.scene.reading, self.known, edits);
    }

    /// Judges only the names that were learned after `epoch`.
    pub fn find_newer(mut self, epoch: Epoch, edits: &mut Edits) {
        let names = self.find(|verdict| verdict.is_newer(epoch));
        self.push(&names, edits);
    }

    fn find(&mut self, is_open: impl Fn(Verdict) -> bool) -> Vec<usize> {
        let mut names = Vec::new();
        for word in 0..self.verdicts.len() {
            let verdict = self.verdicts[word];
            if !verdict.is_replaced && is_open(verdict) && self.is_name(word) {
                self.verdicts[word].is_replaced = true;
                names.push(word);
            }
        }
        names
    }

    fn is_name(&self, word: usize) -> bool {
        let (reading, entry) = (self.scene.reading, self.scene.entries[word]);
        let grade = self.verdicts[word].form.map(|form| form.grade);
        let is_member = grade == Some(Grade::Doubtful);
        if !is_member && !self.scene.could_be_stranger(word) {
            return false;
        }
        let spelling = reading.spelling(word);
        if reading.text.is_in_domain(reading.words[word].start) || self.known.keeps(spelling) {
            return false;
        }
        if unspaced_script(spelling).is_some() {
            return is_member && unspaced::is_used_as_name(reading, &self.verdicts, word);
        }
        if !is_member && (is_listed(TITLES, spelling) || is_listed(GREETINGS, spelling)) {
            return false;
        }
        if reading.case(word) == Case::Title && !entry.is_word() && self.follows(word, TITLES) {
            return true;
        }
        if is_member && self.is_greeted(word) || entry.is_unknown() && is_glued_name(spelling) {
            return true;
        }
        // One vote is enough beside a word that casts it, or where nothing votes for English.
        let is_abroad_here = entry.is_foreign()
            || !self.has_english
            || word > 0 && self.scene.entries[word - 1].is_foreign();
        if self.lean > isize::from(!is_abroad_here) || !spelling.is_ascii() {
            return self.is_name_abroad(word, is_member);
        }
        if is_member && entry.is_function_word() && reading.case(word) == Case::Lower {
            return false;
        }
        if is_member && self.opens_a_question(word) {
            return false;
        }
        if is_member && entry.given() >= 7 && self.stands_as_a_person(word) {
            return true;
        }
        // Ordinary only in another language, and this is English. "de facto" is English too.
        let is_loan = spelling.len() <= 3 && entry.given() < 7;
        let is_particle = (is_loan || spelling.len() <= 2)
            && entry.is_foreign()
            && reading.case(word) == Case::Lower;
        if is_member && is_particle && self.has_foreign {
            return false;
        }
        if is_member && self.lean < 0 && entry.is_foreign() && !entry.is_english() && !is_loan {
            return true;
        }
        let (suspect, threshold) = match grade {
            Some(Grade::Possible) => (Suspect::Member, STRANGER_THRESHOLD),
            Some(_) => (Suspect::Member, MEMBER_THRESHOLD),
            None => (Suspect::Stranger, STRANGER_THRESHOLD),
        };
        let bonus = if self.is_beside_a_name(word) { BESIDE_A_NAME } else { 0 };
        model::odds(&self.scene, word, suspect) + bonus > threshold
    }

    /// The model knows only English. Here an unknown word is most likely just a word, and
    /// German gives every noun a capital.
    fn is_name_abroad(&self, word: usize, is_member: bool) -> bool {
        let (reading, entry) = (self.scene.reading, self.scene.entries[word]);
        if entry.is_foreign() || reading.spelling(word).len() < 3 && !is_member {
            return false;
        }
        let is_title_case = reading.case(word) == Case::Title;
        if is_member {
            return is_title_case || entry.given() >= 7 || !reading.spelling(word).is_ascii();
        }
        let is_placed_as_name = self.follows(word, TITLES)
            || self.is_beside_a_name(word) && (entry.surname() > 0 || !entry.is_word());
        let is_given_name = match reading.is_inside_sentence(word) {
            true => entry.given() >= 3 && entry.impersonal() < 10,
            false => entry.given() >= 8 || entry.given() >= 3 && entry.frequency() == 0,
        };
        // A short name is more often a word of that language too.
        let least = if reading.spelling(word).len() >= 6 { 8 } else { 11 };
        let is_plainly_a_name = entry.given() >= least && !entry.is_word();
        is_plainly_a_name
            || is_title_case && (is_placed_as_name || is_given_name && !entry.is_common_english())
    }

    /// "thanks an!", but not "thanks to you": nothing more follows in the clause.
    fn is_greeted(&self, word: usize) -> bool {
        let ends_clause =
            word + 1 == self.verdicts.len() || self.scene.reading.gap_before(word + 1) != b" ";
        let is_group = is_listed(GREETED_GROUPS, self.scene.reading.spelling(word));
        ends_clause && self.follows(word, GREETINGS) && !is_group
    }

    /// "Will the backfill finish?"
    fn opens_a_question(&self, word: usize) -> bool {
        let reading = self.scene.reading;
        let mut gaps =
            (word + 1..=self.verdicts.len()).take(30).map(|next| reading.gap_before(next));
        is_listed(MODALS, reading.spelling(word))
            && !reading.is_inside_sentence(word)
            && word + 1 < self.verdicts.len()
            && reading.gap_before(word + 1) == b" "
            && is_listed(SUBJECTS, reading.spelling(word + 1))
            && gaps.find(|gap| *gap != b" ").is_some_and(|gap| gap.starts_with(b"?"))
    }

    /// "will has it", "asked may" and "will: done", but not "the bill is due" or "I will."
    fn stands_as_a_person(&self, word: usize) -> bool {
        let (reading, is_last) = (self.scene.reading, word + 1 == self.verdicts.len());
        let is_led = word > 0 && reading.gap_before(word) == b" ";
        if is_led && self.follows(word, ADDRESSING_VERBS) {
            return true;
        }
        let goes_on = !is_last && reading.gap_before(word + 1) == b" ";
        let is_subject = goes_on && is_listed(SINGULAR_VERBS, reading.spelling(word + 1));
        let ends_clause = is_last
            || reading.gap_before(word + 1).first().is_some_and(|mark| b".!?:".contains(mark));
        match is_listed(MODALS, reading.spelling(word)) {
            true => {
                is_subject || if is_led { self.follows(word, AUXILIARIES) } else { ends_clause }
            }
            false => is_subject && (!is_led || self.follows(word, CLAUSE_OPENERS)),
        }
    }

    fn follows(&self, word: usize, list: &[&str]) -> bool {
        let reading = self.scene.reading;
        word > 0
            && matches!(reading.gap_before(word), b" " | b". " | b": " | b", ")
            && is_listed(list, reading.spelling(word - 1))
    }

    /// Whether `word` and a name next to it, written alike, could be one full name.
    fn is_beside_a_name(&self, word: usize) -> bool {
        let reading = self.scene.reading;
        let is_name = |other: usize, gap: usize| {
            self.verdicts.get(other).is_some_and(|verdict| verdict.is_replaced)
                && matches!(reading.gap_before(gap), b" " | b"-")
                && reading.case(other) == reading.case(word)
        };
        is_name(word.wrapping_sub(1), word) || is_name(word + 1, word + 1)
    }

    fn repeats_of(&self, names: &[usize]) -> Vec<usize> {
        let reading = self.scene.reading;
        let is_rare = |word: &usize| {
            !self.scene.entries[*word].is_word() && self.verdicts[*word].form.is_none()
        };
        let spellings: foldhash::HashSet<&[u8]> =
            names.iter().copied().filter(is_rare).map(|word| reading.spelling(word)).collect();
        let words = 0..if spellings.is_empty() { 0 } else { self.verdicts.len() };
        words
            .filter(|&w| !self.verdicts[w].is_replaced && spellings.contains(reading.spelling(w)))
            .collect()
    }

    /// A stranger's given name and surname become one token.
    fn push(&self, names: &[usize], edits: &mut Edits) {
        let reading = self.scene.reading;
        for &word in names {
            let joins = |other: usize, gap: usize| {
                let is_one_name = match reading.gap_before(gap) {
                    b" " | b"-" => self.verdicts[word].form.is_none(),
                    _ => {
                        unspaced_script(reading.spelling(word)).is_some() && reading.is_joined(gap)
                    }
                };
                is_one_name
                    && self.verdicts.get(other).is_some_and(|v| v.is_replaced && !v.is_in_phrase)
            };
            let start = word - usize::from(joins(word.wrapping_sub(1), word));
            let end = word + 1 + usize::from(joins(word + 1, word + 1));
            edits.push(name_place(reading, start..end), PERSON);
        }
    }
}

fn is_listed(list: &[&str], word: &[u8]) -> bool {
    list.iter().any(|listed| listed.as_bytes() == word)
}

/// Whether a word is a common given name and a surname, run together.
pub fn is_glued_name(word: &[u8]) -> bool {
    (7..=20).contains(&word.len())
        && (3..word.len() - 2).any(|split| {
            let given = Entry::of(&word[..split]);
            given.given() >= 10 && !given.is_common_english() && {
                let surname = Entry::of(&word[split..]);
                surname.surname() >= 7 && !surname.is_common_english()
            }
        })
}

/// A word of a training text, as the model sees it.
#[doc(hidden)]
pub struct Sample {
    /// In bytes.
    pub place: Range<usize>,
    pub could_be_stranger: bool,
    pub cues: Vec<usize>,
}

/// For `scripts/lexicon/train.py`.
#[doc(hidden)]
pub fn samples(text: &str) -> Vec<Sample> {
    let reading = super::read(text);
    let scene = Scene::new(&reading);
    let sample = |word| {
        let mut cues = Vec::new();
        scene.cues(word, |row| cues.push(row));
        let could_be_stranger = scene.could_be_stranger(word);
        Sample { place: reading.origin(word..word + 1), could_be_stranger, cues }
    };
    (0..reading.words.len()).map(sample).collect()
}
