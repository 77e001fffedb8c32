//! Which messages the owner's options leave out.
//!
//! What depends on the raw text is decided on reading, while there is any.
//! What depends on people is decided on sealing, once all have been looked up.

mod absent;
mod domains;

use std::ops::Range;

use regex::Regex;

pub use absent::Absent;
pub use domains::Domains;

use crate::{
    pseudonym::PersonId,
    roster::{AliasKind, Person},
    scrub,
    source::{Post, Skip},
    store::Copy,
    text::{Mark, Piece, RawText},
    time::Moment,
};

#[derive(Clone, Debug)]
pub struct Policy {
    pub dates: Range<Moment>,
    pub excludes_bots: bool,
    pub domains: Domains,
    pub patterns: Vec<Regex>,
}

impl Policy {
    /// A thread begun before the first date is left out whole.
    pub fn skip_by_date(&self, thread: Moment, sent: Moment) -> Option<Skip> {
        (!self.dates.contains(&thread) || !self.dates.contains(&sent)).then_some(Skip::Date)
    }

    pub fn skip_by_content(&self, post: &Post) -> Option<Skip> {
        (self.excludes_bots && post.is_from_app)
            .then_some(Skip::Bot)
            .or_else(|| self.skip_by_text(&post.text))
    }

    pub fn skip_by_text(&self, text: &RawText) -> Option<Skip> {
        let has_address =
            || scrub::address_domains(text).iter().any(|domain| self.domains.contains(domain));
        if !self.domains.is_empty() && has_address() {
            Some(Skip::Domain)
        } else {
            (!self.patterns.is_empty() && self.matches(text)).then_some(Skip::Pattern)
        }
    }

    /// `person` looks someone up in the roster, as it stands after the reading.
    pub fn skip_by_people<'p>(
        &self,
        copy: &Copy,
        person: impl Fn(PersonId) -> Option<&'p Person>,
    ) -> Option<Skip> {
        let is_bot =
            || copy.is_from_app || person(copy.sender).is_some_and(|person| person.status.is_bot);
        let has_excluded =
            || copy.text.mentions().chain([copy.sender]).any(|id| self.excludes(person(id)));
        if self.excludes_bots && is_bot() {
            Some(Skip::Bot)
        } else {
            (!self.domains.is_empty() && has_excluded()).then_some(Skip::Domain)
        }
    }

    /// Whether the domain rules exclude what this person sends or is mentioned
    /// in. They fail closed: a hidden address counts, and so does a former one.
    pub fn excludes(&self, person: Option<&Person>) -> bool {
        let is_excluded = |person: &Person| {
            let mut domains = person
                .aliases_of(AliasKind::Address)
                .filter_map(|address| address.rsplit_once('@'))
                .peekable();
            let is_hidden = domains.peek().is_none() && !person.status.is_bot;
            is_hidden || domains.any(|(_, domain)| self.domains.contains(&domain.to_lowercase()))
        };
        !self.domains.is_empty() && person.is_none_or(is_excluded)
    }

    fn matches(&self, text: &RawText) -> bool {
        let mut plain = String::new();
        for piece in text.pieces() {
            match piece {
                Piece::Text(text) => plain.push_str(text),
                Piece::Mark(Mark::Link { address, label }) => plain.extend([label, " ", address]),
                Piece::Mark(_) => {}
            }
        }
        self.patterns.iter().any(|pattern| pattern.is_match(&plain))
    }
}
