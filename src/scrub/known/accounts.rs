//! Known ids, addresses and `@handles`, which are matched whole.

use foldhash::HashMap;

use crate::{
    roster::{AliasKind, Roster, Standing},
    scrub::{
        Rules,
        edits::{Edits, PERSON},
        fold::{fold, is_alphanumeric},
        words::{Reading, end_of, start_of},
    },
    text::Token,
};

/// By folded spelling. A handle is filed with its `@`.
pub struct Accounts(HashMap<Box<[u8]>, Token<'static>>);

impl Accounts {
    pub fn new(roster: &Roster, rules: &Rules) -> Self {
        let mut tokens = HashMap::default();
        let mut add = |spelling: &str, token| {
            let filed = tokens.entry(fold(spelling).into_bytes().into()).or_insert(token);
            if *filed != token && matches!(token, Token::Person(_)) {
                *filed = PERSON;
            }
        };
        rules.channel_ids.iter().for_each(|id| add(id, Token::Channel));
        rules.workspace_ids.iter().for_each(|id| add(id, Token::Redacted));
        for person in roster.people() {
            let has_row = person.status.standing != Standing::Named;
            let token = Token::Person(has_row.then_some(person.pseudonym));
            for alias in &person.aliases {
                match (alias.kind, person.status.is_bot) {
                    (AliasKind::Id, _) | (AliasKind::Address, false) => add(&alias.value, token),
                    (AliasKind::Handle, false) => add(&format!("@{}", alias.value), token),
                    _ => {}
                }
            }
        }
        Self(tokens)
    }

    pub fn get(&self, spelling: &str) -> Option<Token<'static>> {
        self.0.get(fold(spelling).as_bytes()).copied()
    }

    pub fn find(&self, reading: &Reading<'_>, edits: &mut Edits) {
        let bytes = reading.text.bytes.as_slice();
        let around_at_signs = memchr::memchr_iter(b'@', bytes).filter_map(|at| {
            let start = start_of(bytes, at, |b| is_alphanumeric(b) || b"._-+".contains(&b));
            let end = end_of(bytes, at + 1, |b| is_alphanumeric(b) || b"._-".contains(&b));
            let start = (start..at).find(|&i| is_alphanumeric(bytes[i])).unwrap_or(at);
            Some(start..(at + 1..end).rfind(|&i| is_alphanumeric(bytes[i]))? + 1)
        });
        for place in reading.codes.iter().cloned().chain(around_at_signs) {
            if let Some(&token) = self.0.get(&bytes[place.clone()]) {
                edits.push(reading.text.origin(place), token);
            }
        }
    }
}
