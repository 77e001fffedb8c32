//! Folding: one spelling for all the ways to type a word, and the way back.
//!
//! Folded text has no capitals, accents, wide forms or invisible characters.
//! Every byte of it that is not ASCII belongs to a letter, so the rest of the
//! scrubber can work on bytes.

use std::{borrow::Cow, ops::Range};

use unicode_normalization::char::decompose_compatible;

use crate::{
    lexicon::letters::{self, Unspaced},
    text::Token,
};

/// Fills the place of a token. No name reaches across it.
pub const BARRIER: u8 = 0;
/// Stands for a character that is neither a letter nor ASCII.
pub const SYMBOL: u8 = 1;
/// Parts two words that were typed with nothing between them.
pub const JOINT: u8 = 2;

pub fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || !byte.is_ascii()
}

pub fn is_alphanumeric(byte: u8) -> bool {
    is_letter(byte) || byte.is_ascii_digit()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Lower,
    /// A capital, then only lower case.
    Title,
    Upper,
    Mixed,
}

#[derive(Clone)]
pub struct Folded<'a> {
    pub source: &'a str,
    pub bytes: Vec<u8>,
    /// As long as `bytes`, with an ASCII capital wherever a byte comes from a capital.
    cases: Cow<'a, [u8]>,
    /// Where in `source` each byte comes from. Empty if every byte kept its place.
    origins: Vec<usize>,
    /// The places of the domains in link tokens, in order.
    domains: Vec<Range<usize>>,
    /// The places of code spans and code blocks, in order.
    code: Vec<Range<usize>>,
}

impl<'a> Folded<'a> {
    pub fn new(source: &'a str) -> Self {
        if source.is_ascii() {
            let bytes = source.bytes().map(fold_ascii).collect();
            return Self::from_parts(source, bytes, source.as_bytes().into(), Vec::new());
        }
        let mut folder = Folder::new(source);
        let mut at = 0;
        while let Some(c) = source[at..].chars().next() {
            folder.push(at, c);
            at += c.len_utf8();
            if c.is_ascii() {
                at = folder.push_ascii_from(at);
            }
        }
        folder.finish()
    }

    fn from_parts(
        source: &'a str,
        bytes: Vec<u8>,
        cases: Cow<'a, [u8]>,
        origins: Vec<usize>,
    ) -> Self {
        Self { code: code_spans(&bytes), source, bytes, cases, origins, domains: Vec::new() }
    }

    /// Hides the source's tokens, but for a link's domain, which may hold a name.
    pub fn without_tokens(mut self) -> Self {
        for (place, token) in Token::find_all(self.source) {
            let shown = match token {
                Token::Link(Some(domain)) => place.end - 1 - domain.len()..place.end - 1,
                _ => place.end..place.end,
            };
            if !shown.is_empty() {
                self.domains.push(self.place_of(shown.start)..self.place_of(shown.end));
            }
            for hidden in [place.start..shown.start, shown.end..place.end] {
                let hidden = self.place_of(hidden.start)..self.place_of(hidden.end);
                self.bytes[hidden].fill(BARRIER);
            }
        }
        self
    }

    pub fn is_capital(&self, at: usize) -> bool {
        self.cases[at].is_ascii_uppercase()
    }

    /// How the word at `place` was typed.
    #[inline]
    pub fn case(&self, place: Range<usize>) -> Case {
        let cases = &self.cases[place.clone()];
        // Only capitals lack this bit, and most words have none.
        if cases.iter().fold(0x20, |all, case| all & case) != 0 {
            return Case::Lower;
        }
        let capitals = cases.iter().filter(|case| case.is_ascii_uppercase()).count();
        // One capital may have folded to several bytes.
        let origins = self.origins.get(place).unwrap_or(&[0]);
        let first_letter = origins.iter().take_while(|&&origin| origin == origins[0]).count();
        match cases[0].is_ascii_uppercase() {
            true if capitals == cases.len() => Case::Upper,
            true if capitals <= first_letter => Case::Title,
            _ => Case::Mixed,
        }
    }

    pub fn is_in_domain(&self, at: usize) -> bool {
        any_contains(&self.domains, at)
    }

    pub fn is_in_code(&self, at: usize) -> bool {
        any_contains(&self.code, at)
    }

    /// The part of the source that folded into `place`, with any accents that trail it.
    pub fn origin(&self, place: Range<usize>) -> Range<usize> {
        if self.origins.is_empty() {
            return place;
        }
        let last = self.origins[place.end - 1];
        let next = self.origins[place.end..].iter().find(|&&origin| origin > last);
        self.origins[place.start]..next.copied().unwrap_or(self.source.len())
    }

    fn place_of(&self, origin: usize) -> usize {
        if self.origins.is_empty() { origin } else { self.origins.partition_point(|&o| o < origin) }
    }
}

/// What stands between one run of backticks and the next.
fn code_spans(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut runs = memchr::memchr_iter(b'`', bytes).filter(|&at| !bytes[..at].ends_with(b"`"));
    std::iter::from_fn(|| Some(runs.next()?..runs.next()?)).collect()
}

fn any_contains(places: &[Range<usize>], at: usize) -> bool {
    let next = places.partition_point(|place| place.end <= at);
    places.get(next).is_some_and(|place| place.start <= at)
}

/// Builds a [`Folded`] from characters, which need not be exactly those of the source.
pub struct Folder<'a> {
    source: &'a str,
    bytes: Vec<u8>,
    cases: Vec<u8>,
    origins: Vec<usize>,
    in_unspaced: bool,
}

impl<'a> Folder<'a> {
    pub fn new(source: &'a str) -> Self {
        let room = source.len() + 8;
        let (bytes, cases) = (Vec::with_capacity(room), Vec::with_capacity(room));
        Self { source, bytes, cases, origins: Vec::with_capacity(room), in_unspaced: false }
    }

    /// Adds `typed`, which stands at `origin` in the source.
    pub fn push(&mut self, origin: usize, typed: char) {
        if typed.is_ascii() {
            self.leave_unspaced(origin);
            self.push_byte(origin, fold_ascii(typed as u8), typed.is_ascii_uppercase());
        } else if letters::is_apostrophe(typed) {
            self.push(origin, '\'');
        } else if !letters::is_invisible(typed) {
            let is_letter = letters::is_letter(typed);
            decompose_compatible(typed, |c| match c {
                _ if letters::is_accent(c) => {}
                _ if is_letter && letters::is_letter(c) => self.push_letter(origin, c),
                // The letters of a symbol such as ™ are no part of the word before it.
                _ if c.is_ascii() && !c.is_ascii_alphabetic() => self.push(origin, c),
                _ => self.push(origin, char::from(SYMBOL)),
            });
        }
    }

    pub fn push_joint(&mut self, origin: usize) {
        self.push_byte(origin, JOINT, false);
    }

    pub fn finish(self) -> Folded<'a> {
        let Self { source, bytes, cases, origins, .. } = self;
        Folded::from_parts(source, bytes, cases.into(), origins)
    }

    /// Adds the source's ASCII from `start` on in one go, and returns where it ends.
    fn push_ascii_from(&mut self, start: usize) -> usize {
        let rest = &self.source.as_bytes()[start..];
        let ascii = &rest[..rest.iter().take_while(|byte| byte.is_ascii()).count()];
        self.bytes.extend(ascii.iter().copied().map(fold_ascii));
        self.cases.extend_from_slice(ascii);
        self.origins.extend(start..start + ascii.len());
        start + ascii.len()
    }

    /// In a script without spaces, each character becomes a word of its own.
    fn push_letter(&mut self, origin: usize, letter: char) {
        if !letters::continues_character(letter) {
            let is_unspaced = Unspaced::of(letter).is_some();
            if std::mem::replace(&mut self.in_unspaced, is_unspaced) || is_unspaced {
                self.push_joint(origin);
            }
        }
        let is_capital = letter.is_uppercase();
        letters::lower(letter, |lower| {
            let mut buffer = [0; 4];
            let spelling = letters::plain_spelling(lower).unwrap_or(lower.encode_utf8(&mut buffer));
            spelling.bytes().for_each(|byte| self.push_byte(origin, byte, is_capital));
        });
    }

    fn leave_unspaced(&mut self, origin: usize) {
        if std::mem::take(&mut self.in_unspaced) {
            self.push_joint(origin);
        }
    }

    fn push_byte(&mut self, origin: usize, byte: u8, is_capital: bool) {
        self.bytes.push(byte);
        self.cases.push(if is_capital { b'A' } else { b'a' });
        self.origins.push(origin);
    }
}

/// Typed control characters must not pass for our own.
fn fold_ascii(byte: u8) -> u8 {
    if byte <= JOINT { SYMBOL } else { byte.to_ascii_lowercase() }
}

/// The folded spelling of a short text, such as an address.
pub fn fold(text: &str) -> String {
    String::from_utf8(Folded::new(text).bytes).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_width_and_invisible_characters_fold_away() {
        for typed in ["JOSÉ", "Jose\u{301}", "Ｊｏｓｅ", "Jo\u{200d}sé", "𝐉𝐨𝐬𝐞"] {
            assert_eq!(fold(typed), "jose", "{typed}");
        }
        assert_eq!(fold("Łukasz Groß İpek"), "lukasz gross ipek");
    }

    #[test]
    fn a_folded_place_leads_back_to_whole_characters() {
        let folded = Folded::new("— Jose\u{301}!");
        assert_eq!(&folded.source[folded.origin(2..6)], "Jose\u{301}");
    }

    #[test]
    fn the_word_lists_are_folded_as_text_is() {
        for word in crate::lexicon::ordinary_words() {
            assert_eq!(fold(word).replace(char::from(JOINT), ""), word);
        }
    }
}
