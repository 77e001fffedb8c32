//! Replacements to make in a text, and what happens where they overlap.

use std::{cmp::Reverse, fmt::Write, ops::Range};

use crate::text::Token;

pub const PERSON: Token<'static> = Token::Person(None);

/// Places in one text, each with the token that takes its place.
#[derive(Default)]
pub struct Edits(Vec<(Range<usize>, Token<'static>)>);

impl Edits {
    pub fn push(&mut self, place: Range<usize>, token: Token<'static>) {
        self.0.push((place, token));
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn first_start(&self) -> Option<usize> {
        self.0.iter().map(|(place, _)| place.start).min()
    }

    pub fn unlink_people(&mut self) {
        for (_, token) in &mut self.0 {
            if let Token::Person(id) = token {
                *id = None;
            }
        }
    }

    /// The edited text, or `None` if there is nothing to do. The tokens that `text` already
    /// has stay whole: an edit inside one can only be in a link's domain, which is dropped.
    pub fn apply(mut self, text: &str) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        self.merge();
        let mut tokens = Token::find_all(text).map(|(place, _)| place).peekable();
        let (mut edited, mut done) = (String::with_capacity(text.len() + 32), 0);
        for (place, token) in self.0 {
            while tokens.next_if(|old| old.end <= place.start).is_some() {}
            let (place, token) = match tokens.peek() {
                Some(old) if old.start < place.end => (old.clone(), Token::Link(None)),
                _ => (place, token),
            };
            if place.start >= done {
                edited.push_str(&text[done..place.start]);
                push_token(&mut edited, token);
                done = place.end;
            }
        }
        edited.push_str(&text[done..]);
        Some(edited)
    }

    /// Makes one edit of each group that overlaps. An edit that covers the others decides the
    /// token. If none does, it is not certain who is meant.
    fn merge(&mut self) {
        self.0.sort_by_key(|(place, token)| (place.start, Reverse(place.end), vagueness(*token)));
        self.0.dedup_by(|(next, _), (place, token)| {
            let overlaps = next.start < place.end;
            if overlaps && next.end > place.end {
                place.end = next.end;
                if let Token::Person(id) = token {
                    *id = None;
                }
            }
            overlaps
        });
    }
}

/// Of two tokens for the same place, the one that says more wins.
fn vagueness(token: Token<'_>) -> u8 {
    match token {
        Token::Person(Some(_)) => 0,
        Token::Person(None) => 2,
        Token::Handle => 3,
        _ => 1,
    }
}

pub fn push_token(text: &mut String, token: Token<'_>) {
    // Writing to a string cannot fail.
    let _ = write!(text, "{token}");
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pseudonym::PersonId;

    fn apply(text: &str, list: &[(Range<usize>, Token<'static>)]) -> String {
        Edits(list.to_vec()).apply(text).unwrap()
    }

    #[test]
    fn a_link_survives_only_if_it_covers_what_it_overlaps() {
        let ann = Token::Person(PersonId::parse("aaaaaaaaaa"));
        assert_eq!(apply("ann lee!", &[(0..3, PERSON), (0..7, ann)]), "[PERSON_aaaaaaaaaa]!");
        assert_eq!(apply("ann lee ray!", &[(0..7, ann), (4..11, PERSON)]), "[PERSON]!");
    }

    #[test]
    fn an_edit_in_a_domain_drops_the_domain() {
        assert_eq!(apply("[LINK ann-lee.com]!", &[(6..9, PERSON), (10..13, PERSON)]), "[LINK]!");
    }
}
