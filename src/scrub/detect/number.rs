//! Splits out the numbers that the phone, card and national id detectors then judge.

use std::ops::Range;

use crate::scrub::words::end_of;

/// No number that we look for has fewer digits.
pub const FEWEST_DIGITS: usize = 7;

/// Groups of digits that are written as one number: `+44 (0)20 7946-0958`.
pub struct Number<'a> {
    pub text: &'a str,
    /// The places of its groups of digits. Never empty.
    pub groups: &'a [Range<usize>],
}

impl Number<'_> {
    pub fn place(&self) -> Range<usize> {
        self.groups[0].start..self.groups[self.groups.len() - 1].end
    }

    pub fn lengths(&self) -> Vec<usize> {
        self.groups.iter().map(Range::len).collect()
    }

    pub fn digits(&self) -> Vec<u8> {
        let digits = self.groups.iter().flat_map(|group| self.text[group.clone()].bytes());
        digits.map(|digit| digit - b'0').collect()
    }

    pub fn as_str(&self) -> &str {
        &self.text[self.place()]
    }

    pub fn before(&self) -> &str {
        &self.text[..self.place().start]
    }

    /// Whether one of `words`, which are in lower case, stands shortly before.
    pub fn is_introduced_by(&self, words: &[&str]) -> bool {
        let before = self.before();
        let near =
            before[before.floor_char_boundary(before.len().saturating_sub(32))..].to_lowercase();
        let mut nearest =
            near.rsplit(|c: char| !c.is_alphabetic()).filter(|w| !w.is_empty()).take(4);
        nearest.any(|word| {
            words
                .iter()
                .any(|listed| word == *listed || !listed.is_ascii() && word.contains(listed))
        })
    }

    /// Whether it is part of something longer: a hash, a ticket, a price, a decimal, a path.
    pub fn is_embedded(&self) -> bool {
        let (bytes, place) = (self.text.as_bytes(), self.place());
        let opens = match &bytes[..place.start] {
            [.., b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9', b'-' | b'_'] => true,
            [.., b'0'..=b'9', b'.' | b':'] => true,
            // The rest of a date, rather than a second number.
            [.., b'0'..=b'9', b'/'] => self.groups[0].len() < 3,
            [.., last] => last.is_ascii_alphanumeric() || b"$#".contains(last),
            [] => false,
        };
        let closes = match &bytes[place.end..] {
            [b'.' | b':', b'0'..=b'9', ..] | [b'-', b'a'..=b'f' | b'0'..=b'9', _, ..] => true,
            // An extension: 555-0134x12.
            [b'x', b'0'..=b'9', ..] | [] => false,
            [next, ..] => next.is_ascii_alphanumeric() || *next == b'%',
        };
        opens || closes
    }
}

/// Calls `judge` with each stretch of groups in `text`, the longest first. It returns
/// whether it took that number. So a phone number is found though another number follows it.
pub fn each(text: &str, mut judge: impl FnMut(&Number<'_>) -> bool) {
    const MOST_GROUPS: usize = 8;
    let (bytes, mut groups) = (text.as_bytes(), Vec::<Range<usize>>::new());
    let mut at = 0;
    while at < bytes.len() || !groups.is_empty() {
        let start = end_of(bytes, at, |byte| !byte.is_ascii_digit());
        if start == bytes.len() || !groups.is_empty() && !joins_groups(&text[at..start]) {
            let mut rest = groups.as_slice();
            while !rest.is_empty() {
                let is_long = |count: &usize| {
                    rest[..*count].iter().map(Range::len).sum::<usize>() >= FEWEST_DIGITS
                };
                let mut counts = (1..=rest.len().min(MOST_GROUPS)).rev().take_while(is_long);
                let taken = counts.find(|&count| {
                    let number = Number { text, groups: &rest[..count] };
                    !number.is_embedded() && judge(&number)
                });
                rest = &rest[taken.unwrap_or(1)..];
            }
            groups.clear();
        }
        at = end_of(bytes, start, |byte| byte.is_ascii_digit());
        groups.extend((start < at).then_some(start..at));
    }
}

fn joins_groups(gap: &str) -> bool {
    let is_dash = |mark: &str| matches!(mark, "" | "-" | "." | "/" | "‐" | "‑" | "–");
    gap.len() <= 5 && is_dash(gap.trim_matches([' ', '\u{a0}', '\u{202f}', '(', ')']))
}
