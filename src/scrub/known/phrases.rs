//! Finds phrases in a text with Aho-Corasick, run over words rather than letters.
//!
//! Each distinct word gets a number, and a phrase is a string of numbers. A
//! match therefore starts and ends with a word, and the automaton stays small
//! enough to build for 100,000 people in a moment. Matches overlap: taking the
//! leftmost would hide `lee ray` behind `ann lee`.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use foldhash::HashMap;

use crate::{
    error::{Error, Result},
    scrub::words::Reading,
};

/// The number of a word in a [`Vocabulary`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);

impl Symbol {
    const WIDTH: usize = 4;

    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Only the first byte has its top bit set, so no match can start inside a symbol.
    fn bytes(self) -> [u8; Self::WIDTH] {
        let seven_bits = |shift: u32| (self.0 >> shift) as u8 & 0x7f;
        [0x80 | seven_bits(0), seven_bits(7), seven_bits(14), seven_bits(21)]
    }
}

#[derive(Default)]
pub struct Vocabulary(HashMap<Box<[u8]>, Symbol>);

impl Vocabulary {
    pub fn add(&mut self, word: &str) -> Symbol {
        self.get(word.as_bytes()).unwrap_or_else(|| {
            let symbol = Symbol(self.0.len() as u32);
            self.0.insert(word.as_bytes().into(), symbol);
            symbol
        })
    }

    pub fn get(&self, word: &[u8]) -> Option<Symbol> {
        self.0.get(word).copied()
    }

    /// The symbol of each word of a text.
    pub fn symbols(&self, reading: &Reading<'_>) -> Vec<Option<Symbol>> {
        (0..reading.words.len()).map(|word| self.get(reading.spelling(word))).collect()
    }
}

pub struct Phrases<T> {
    automaton: AhoCorasick,
    meanings: Vec<T>,
    shortest: usize,
}

impl<T> Phrases<T> {
    pub fn new(phrases: impl IntoIterator<Item = (Vec<Symbol>, T)>) -> Result<Self> {
        let encode = |symbols: Vec<Symbol>| symbols.into_iter().flat_map(Symbol::bytes).collect();
        let mut phrases: Vec<(Vec<u8>, T)> =
            phrases.into_iter().map(|(symbols, meaning)| (encode(symbols), meaning)).collect();
        // In order, the build finds in the cache the states that it needs.
        phrases.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
        let (patterns, meanings): (Vec<_>, Vec<_>) = phrases.into_iter().unzip();
        let automaton = AhoCorasick::builder()
            .match_kind(MatchKind::Standard)
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .dense_depth(1)
            .prefilter(false)
            .build(&patterns)
            .map_err(|_| Error::usage("there are too many names to search for", "List fewer."))?;
        let shortest = patterns.iter().map(|pattern| pattern.len() / Symbol::WIDTH).min();
        Ok(Self { automaton, meanings, shortest: shortest.unwrap_or(usize::MAX) })
    }

    pub fn is_empty(&self) -> bool {
        self.meanings.is_empty()
    }

    /// Every phrase in the text, by the words that it spans.
    pub fn find(
        &self,
        reading: &Reading<'_>,
        symbols: &[Option<Symbol>],
    ) -> Vec<(Range<usize>, &T)> {
        let (mut found, mut haystack) = (Vec::new(), Vec::new());
        let mut start = 0;
        while start < symbols.len() {
            // Most words are in no phrase, so only runs of those that may be are searched.
            let continues = |word: &usize| {
                symbols[*word].is_some() && (*word == start || reading.words[*word].follows)
            };
            let length = (start..symbols.len()).take_while(continues).count();
            if length >= self.shortest {
                haystack.clear();
                haystack
                    .extend(symbols[start..][..length].iter().flatten().flat_map(|s| s.bytes()));
                found.extend(self.automaton.find_overlapping_iter(&haystack).map(|hit| {
                    let words =
                        start + hit.start() / Symbol::WIDTH..start + hit.end() / Symbol::WIDTH;
                    (words, &self.meanings[hit.pattern().as_usize()])
                }));
            }
            start += length.max(1);
        }
        found
    }
}
