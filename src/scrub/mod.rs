//! Takes people out of text.
//!
//! A [`Scrubber`] is built from a roster and the owner's [`Rules`]. It knows
//! nothing of where text comes from or goes. It works in three steps:
//!
//! 1. Marks, links and identifiers with a shape of their own become tokens.
//! 2. Names become tokens: those that must go, and those that context gives away.
//! 3. The search for what must go is repeated until it finds nothing, since a
//!    replacement can lay a new word bare. That search covers all that the gate
//!    checks, so the result passes the gate.

mod detect;
mod draft;
mod edits;
mod fold;
mod known;
mod link;
mod rules;
mod words;

use regex::Regex;

pub use self::rules::Rules;
use self::{
    draft::Draft,
    edits::{Edits, PERSON},
    fold::Folded,
    known::Known,
    words::{Case, Reading},
};
use crate::{
    error::Result,
    lexicon::letters::{self, Unspaced},
    pseudonym::PersonId,
    roster::{Epoch, Roster},
    text::{Mark, Piece, RawText, Scrubbed},
};

/// What the marks in a text refer to.
pub trait References {
    /// The pseudonym of a mentioned person, known or not.
    fn person(&self, source_id: &str) -> PersonId;

    /// The name of a mentioned channel, if that channel is shared.
    fn shared_channel(&self, source_id: &str) -> Option<&str>;
}

pub struct Scrubber {
    known: Known,
    keep_links: Vec<String>,
    patterns: Vec<Regex>,
}

impl Scrubber {
    pub fn new(roster: &Roster, rules: &Rules) -> Result<Self> {
        Ok(Self {
            known: Known::new(roster, rules)?,
            keep_links: rules.keep_links.clone(),
            patterns: rules.redact_patterns.clone(),
        })
    }

    pub fn scrub(&self, text: &RawText, references: &dyn References) -> Scrubbed {
        let mut draft = Draft::new(self);
        for piece in text.pieces() {
            match piece {
                Piece::Text(text) => draft.push_text(text),
                Piece::Mark(mark) => draft.push_mark(mark, references),
            }
        }
        self.finish(draft)
    }

    /// Scrubs text that has no marks, such as a channel's name.
    pub fn scrub_plain(&self, text: &str) -> Scrubbed {
        let mut draft = Draft::new(self);
        draft.push_text(text);
        self.finish(draft)
    }

    /// Removes the names learned since `text` was scrubbed, when the roster stood at `known`.
    ///
    /// It adds only `[PERSON]`, and may drop a link's domain. Other tokens stay whole, and
    /// words that were judged then are not judged again. `None` if nothing changes.
    pub fn catch_up(&self, text: &Scrubbed, known: Epoch) -> Option<Scrubbed> {
        let mut edits = self.find_names(text.as_str(), Some(known));
        edits.unlink_people();
        edits.apply(text.as_str()).map(|text| self.settle(text))
    }

    /// Shortens `text` to at most `max_chars` characters, never inside a token or so as to
    /// make a name. `None` if it already fits.
    pub fn cut(&self, text: &Scrubbed, max_chars: usize) -> Option<Scrubbed> {
        let whole = text.as_str();
        let (mut end, _) = whole.char_indices().nth(max_chars)?;
        // "Willing" must not become "Will", though the gate would let that pass.
        let is_in_word = |c: char| c.is_alphabetic() && Unspaced::of(c).is_none();
        let before_word = whole[..end].trim_end_matches(is_in_word).len();
        if whole[end..].starts_with(is_in_word) && self.known.has_word(&whole[before_word..end]) {
            end = before_word;
        }
        loop {
            let split_token = text.tokens().find(|(place, _)| place.end > end);
            end = split_token.map_or(end, |(place, _)| place.start.min(end));
            let mut edits = Edits::default();
            self.known.find(&read(&whole[..end]), &mut edits);
            match edits.first_start() {
                Some(start) => end = start,
                None => return Some(Scrubbed::new(whole[..end].to_owned())),
            }
        }
    }

    fn finish(&self, draft: Draft<'_>) -> Scrubbed {
        let text = draft.finish();
        match self.find_names(&text, None).apply(&text) {
            Some(edited) => self.settle(edited),
            None => Scrubbed::new(text),
        }
    }

    /// With `judged`, context is weighed only for the names learned after that epoch.
    fn find_names(&self, text: &str, judged: Option<Epoch>) -> Edits {
        let (reading, mut edits) = (read(text), Edits::default());
        for (word, verdict) in self.known.find(&reading, &mut edits).into_iter().enumerate() {
            let is_new = verdict.form.is_some_and(|form| Some(form.learned) > judged);
            let is_word = crate::lexicon::Entry::of(reading.spelling(word)).is_only_a_word();
            if is_new && !is_word && reading.case(word) == Case::Title {
                edits.push(reading.origin(word..word + 1), PERSON);
            }
        }
        edits
    }

    /// Replaces what earlier replacements laid bare. Each round leaves fewer letters, so it ends.
    fn settle(&self, mut text: String) -> Scrubbed {
        loop {
            let mut edits = Edits::default();
            self.known.find(&read(&text), &mut edits);
            edits.unlink_people();
            match edits.apply(&text) {
                Some(edited) => text = edited,
                None => return Scrubbed::new(text),
            }
        }
    }

    /// The search for names looks inside a link's token later. This is what it cannot see.
    fn may_show_domain(&self, domain: &str) -> bool {
        !self.patterns.iter().any(|pattern| pattern.is_match(domain))
    }
}

fn read(text: &str) -> Reading<'_> {
    Reading::new(Folded::new(text).without_tokens())
}

/// The domain, in lower case, of every email address in `text`, its links and their labels.
pub fn address_domains(text: &RawText) -> Vec<String> {
    let mut domains = Vec::new();
    let mut search = |text: &str| {
        let addresses = detect::address::find(text).filter_map(|place| text[place].split_once('@'));
        domains.extend(
            addresses.map(|(_, domain)| domain.replace(letters::is_invisible, "").to_lowercase()),
        );
    };
    for piece in text.pieces() {
        match piece {
            Piece::Text(text) => search(text),
            Piece::Mark(Mark::Link { address, label }) => {
                search(&link::decoded(address));
                search(label);
            }
            Piece::Mark(_) => {}
        }
    }
    domains
}
