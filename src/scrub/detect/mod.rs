//! Finds identifiers by their shape, with no help from the roster.
//!
//! Each detector has a file, with what it must and must not match. A quick
//! look at the text gathers [`Signs`], so that most detectors never run.

pub mod address;
mod card;
pub mod handle;
mod iban;
mod ip;
mod national_id;
mod number;
mod phone;
mod secret;
mod source_id;
mod url;

use std::{cmp::Reverse, ops::Range};

use regex::Regex;

use self::number::Number;
use crate::text::Token;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    Link,
    /// An email address, which may be a known person's.
    Address,
    /// An id of the source, with its token if nobody lists it.
    Id(Token<'static>),
    Other(Token<'static>),
}

type Finds = Vec<(Range<usize>, Found)>;

/// Everything in `text`, in order and without overlaps.
pub fn in_text(text: &str, patterns: &[Regex]) -> Finds {
    let (signs, mut finds) = (Signs::of(text), Vec::new());
    if signs.longest_word >= 6 && signs.slashes > 0 || signs.dots >= 2 && url::has_www(text) {
        url::find(text, &mut finds);
    }
    find_all_but_links(text, signs, patterns, finds)
}

/// The same for the address of a link that is kept.
pub fn in_link(address: &str, patterns: &[Regex]) -> Finds {
    let mut finds = Vec::new();
    handle::find_in_link(address, &mut finds);
    secret::find_in_link(address, &mut finds);
    find_all_but_links(address, Signs::of(address), patterns, finds)
}

fn find_all_but_links(text: &str, signs: Signs, patterns: &[Regex], mut finds: Finds) -> Finds {
    if signs.at_signs > 0 {
        finds.extend(address::find(text).map(|place| (place, Found::Address)));
    }
    if signs.longest_word >= secret::SHORTEST_TOKEN {
        secret::find_tokens(text, &mut finds);
    }
    secret::find_labelled(text, &mut finds);
    if signs.digits > 0 && signs.longest_word >= 9 {
        source_id::find(text, &mut finds);
    }
    if signs.digits >= 4 && (signs.dots >= 3 || signs.colons >= 2) {
        ip::find(text, &mut finds);
    }
    if signs.digits >= number::FEWEST_DIGITS {
        iban::find(text, &mut finds);
        number::each(text, |number| {
            let found = identify(number);
            finds.extend(found.clone().map(|(place, token)| (place, Found::Other(token))));
            found.is_some()
        });
    }
    let matches = patterns.iter().flat_map(|pattern| pattern.find_iter(text));
    finds.extend(
        matches.filter(|m| !m.is_empty()).map(|m| (m.range(), Found::Other(Token::Redacted))),
    );

    // Of two that overlap, the first takes in the second.
    finds.sort_by_key(|(place, _)| (place.start, Reverse(place.end)));
    finds.dedup_by(|(next, _), (place, _)| {
        let overlaps = next.start < place.end;
        if overlaps {
            place.end = place.end.max(next.end);
        }
        overlaps
    });
    finds
}

fn identify(number: &Number<'_>) -> Option<(Range<usize>, Token<'static>)> {
    if card::is_card(number) {
        Some((number.place(), Token::Card))
    } else if national_id::is_social_security(number) {
        Some((number.place(), Token::NationalId))
    } else {
        phone::place(number).map(|place| (place, Token::Phone))
    }
}

/// What a text holds that some detector needs.
#[derive(Clone, Copy)]
struct Signs {
    at_signs: usize,
    slashes: usize,
    dots: usize,
    colons: usize,
    digits: usize,
    /// In bytes, between spaces.
    longest_word: usize,
}

impl Signs {
    fn of(text: &str) -> Self {
        let bytes = text.as_bytes();
        let (mut word, mut longest_word) = (0, 0);
        for &byte in bytes {
            word = if byte <= b' ' { 0 } else { word + 1 };
            longest_word = longest_word.max(word);
        }
        Self {
            at_signs: count(bytes, |byte| byte == b'@'),
            slashes: count(bytes, |byte| byte == b'/'),
            dots: count(bytes, |byte| byte == b'.'),
            colons: count(bytes, |byte| byte == b':'),
            digits: count(bytes, |byte| byte.is_ascii_digit()),
            longest_word,
        }
    }
}

/// Sums of one byte let the compiler count 16 bytes or more in a step.
fn count(bytes: &[u8], accepts: impl Fn(u8) -> bool) -> usize {
    let in_chunk = |chunk: &[u8]| chunk.iter().map(|&byte| u8::from(accepts(byte))).sum::<u8>();
    bytes.chunks(u8::MAX.into()).map(|chunk| usize::from(in_chunk(chunk))).sum()
}

/// Compiles one of our own patterns.
fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("built-in patterns are valid, and each has a test")
}

/// Checks examples in which `«` and `»` stand around all that must be found, as `expected`.
#[cfg(test)]
#[track_caller]
fn check(expected: Found, examples: &[&str]) {
    for example in examples {
        let mut text = example.replace(['«', '»'], "");
        for (place, found) in in_text(&text.clone(), &[]).into_iter().rev() {
            assert_eq!(found, expected, "{example}");
            text.insert(place.end, '»');
            text.insert(place.start, '«');
        }
        assert_eq!(&text, example);
    }
}
