//! Finds identifiers by their shape, with no help from the roster.
//!
//! Each detector has a file, with what it must and must not match. One pass
//! over the text gathers [`Signs`], so that most detectors never run.

pub mod address;
mod source_id;
mod url;

use std::{cmp::Reverse, ops::Range};

use regex::Regex;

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
    if signs.has(Signs::SLASH) || signs.has(Signs::DOT_IN_WORD) {
        url::find(text, &mut finds);
    }
    find_all_but_links(text, signs, patterns, finds)
}

/// The same for the address of a link that is kept.
pub fn in_link(address: &str, patterns: &[Regex]) -> Finds {
    find_all_but_links(address, Signs::of(address), patterns, Vec::new())
}

fn find_all_but_links(text: &str, signs: Signs, patterns: &[Regex], mut finds: Finds) -> Finds {
    if signs.has(Signs::AT) {
        finds.extend(address::find(text).map(|place| (place, Found::Address)));
    }
    if signs.digits > 0 {
        source_id::find(text, &mut finds);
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

/// What a text holds that some detector needs.
#[derive(Clone, Copy)]
struct Signs {
    marks: u8,
    digits: usize,
}

impl Signs {
    const AT: u8 = 1;
    const SLASH: u8 = 1 << 1;
    const DOT_IN_WORD: u8 = 1 << 2;

    fn of(text: &str) -> Self {
        let (mut signs, mut previous) = (Self { marks: 0, digits: 0 }, 0);
        for byte in text.bytes() {
            signs.digits += usize::from(byte.is_ascii_digit());
            signs.marks |= match byte {
                b'@' => Self::AT,
                b'/' => Self::SLASH,
                b'0'..=b'z' if previous == b'.' => Self::DOT_IN_WORD,
                _ => 0,
            };
            previous = byte;
        }
        signs
    }

    fn has(self, mark: u8) -> bool {
        self.marks & mark != 0
    }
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
