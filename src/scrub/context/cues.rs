//! What the model sees of a word: its shape, its entry in the lexicon, and its neighbours.
//!
//! Training gets its cues from here too, so the two cannot drift apart. After
//! any change, run `scripts/lexicon/train.py` again.

use crate::{
    lexicon::{self, Entry},
    scrub::{
        fold::{Case, JOINT},
        words::Reading,
    },
};

/// A cue is hashed to one of this many rows of the model.
pub const ROWS: usize = 1 << 15;

/// Words rarer than this are seen only through their cluster, so the model
/// cannot learn by heart the names in its training text.
const COMMON: u8 = 8;

/// A text, with what the lexicon knows of each of its words.
pub struct Scene<'a> {
    pub reading: &'a Reading<'a>,
    pub entries: Vec<Entry>,
    /// How freely the writer uses capitals, from 0 (never) to 4 (on most words).
    style: u64,
    /// How much of the text is English, from 0 to 4.
    english: u64,
}

impl<'a> Scene<'a> {
    pub fn new(reading: &'a Reading<'a>) -> Self {
        let words = &reading.words;
        let entries: Vec<Entry> =
            (0..words.len()).map(|word| Entry::of(reading.spelling(word))).collect();
        let capitals = words.iter().filter(|word| reading.text.is_capital(word.start)).count();
        let style = match capitals * 10 / words.len().max(1) {
            _ if capitals == 0 => 0,
            0 | 1 => 1,
            2 | 3 => 2,
            4 | 5 => 3,
            _ => 4,
        };
        let common = entries.iter().filter(|entry| entry.is_common_english()).count();
        let english = ((common + 2) * 5 / (words.len() + 3)) as u64;
        Self { reading, entries, style, english }
    }

    /// Whether `word` is worth the model's time, though nobody on the roster is called that.
    pub fn could_be_stranger(&self, word: usize) -> bool {
        let (entry, place) = (self.entries[word], self.reading.words[word]);
        if place.end - place.start < 2 || entry.is_technical() {
            return false;
        }
        let is_lower_case = !self.reading.text.is_capital(place.start);
        match (entry.is_word(), is_lower_case) {
            (false, _) => true,
            (true, true) => entry.given() >= 7 || (entry.titled() >= 7 && entry.personal() >= 6),
            (true, false) => entry.given() >= 5 || entry.frequency() < 11,
        }
    }

    /// Calls `add` with the row of each cue of `word`.
    pub fn cues(&self, word: usize, add: impl FnMut(usize)) {
        let mut cues = Cues { add, kind: 0 };
        let (reading, entry) = (self.reading, self.entries[word]);
        let (spelling, case) = (reading.spelling(word), reading.case(word) as u64);
        let shape = case * 2 + u64::from(reading.is_inside_sentence(word));
        let shape = shape * 2 + u64::from(self.style == 0 || self.style == 4);

        cues.add(shape, self.style);
        cues.add(case, self.english);
        cues.add(shape, entry.titled());
        cues.add(shape, entry.personal());
        cues.add(shape, entry.lists());
        cues.add(case, entry.given());
        cues.add(case, entry.surname());
        cues.add(case, entry.frequency());
        cues.add(case, entry.shouted());
        cues.add(case, entry.impersonal());
        cues.add(case, spelling.len().min(12) as u64);
        cues.add(case, reading.text.is_in_code(reading.words[word].start));
        cues.add(0, entry.personal());
        cues.add(0, entry.lower_cluster());
        cues.add(0, entry.title_cluster());
        cues.add(0, self.identity(word, COMMON + 2));
        cues.add(0, packed(&spelling[..spelling.len().min(3)]));
        cues.add(0, packed(&spelling[spelling.len().saturating_sub(2)..]));
        cues.add(0, packed(&spelling[spelling.len().saturating_sub(3)..]));

        let (before, after) =
            (Gap::new(reading.gap_before(word)), Gap::new(reading.gap_before(word + 1)));
        cues.add(before.is_spaced_after, before.last);
        cues.add(after.is_spaced_before, after.first);
        cues.add(before.last.into(), after.first);

        let beside =
            |distance| word.checked_add_signed(distance).filter(|&w| w < self.entries.len());
        for (distance, gap) in [(-1, before), (1, after)] {
            self.neighbour_cues(beside(distance), gap, &mut cues);
        }
        // 8 stands for no pair: the text ends, or a mark comes between.
        let affinity = |second: usize| match (1..self.entries.len()).contains(&second)
            && reading.gap_before(second) == b" "
        {
            true => lexicon::affinity(reading.spelling(second - 1), reading.spelling(second)),
            false => 8,
        };
        let (left, right) = (affinity(word), affinity(word + 1));
        cues.add((entry.frequency() / 2).into(), left);
        cues.add((entry.frequency() / 2).into(), right);
        cues.add(left.into(), right);
        for far in [beside(-2), beside(2)] {
            let entry = far.map(|far| self.entries[far]).unwrap_or_default();
            let case = far.map_or(9, |far| reading.case(far) as u64);
            cues.add(0, far.map_or(1, |far| self.identity(far, COMMON + 3)));
            cues.add(0, entry.lower_cluster() / 16);
            cues.add(case, entry.personal() / 3);
        }
    }

    fn neighbour_cues(&self, word: Option<usize>, gap: Gap, cues: &mut Cues<impl FnMut(usize)>) {
        let entry = word.map(|word| self.entries[word]).unwrap_or_default();
        let case = word.map(|word| self.reading.case(word));
        let is_close = u64::from(matches!(gap.first, b' ' | b'-' | b'\''));
        let shape = case.map_or(9, |case| case as u64) * 2 + is_close;
        let cluster = match case {
            Some(Case::Title) if entry.title_cluster() != 0 => entry.title_cluster(),
            _ => entry.lower_cluster(),
        };
        cues.add(is_close, word.map_or(1, |word| self.identity(word, COMMON)));
        cues.add(is_close, cluster);
        cues.add(is_close, cluster / 8);
        cues.add(is_close, cluster / 64);
        cues.add(shape, entry.personal());
        cues.add(shape, entry.impersonal() / 2);
        cues.add(shape, entry.given() / 2);
        cues.add(shape, entry.surname() / 2);
        cues.add(shape, entry.lists());
    }

    fn identity(&self, word: usize, least_frequency: u8) -> u64 {
        let entry = self.entries[word];
        let is_common = entry.frequency() >= least_frequency || entry.is_common_english();
        let spelling = self.reading.spelling(word);
        if is_common { packed(&spelling[..spelling.len().min(7)]) } else { 0 }
    }
}

/// What stands between two words: its first and last marks, or a space if it has none.
#[derive(Clone, Copy)]
struct Gap {
    first: u8,
    last: u8,
    is_spaced_before: u64,
    is_spaced_after: u64,
}

impl Gap {
    fn new(bytes: &[u8]) -> Self {
        let is_space = |byte: &u8| matches!(*byte, b' ' | JOINT);
        let mut marks = bytes.iter().filter(|byte| !is_space(byte)).map(|&byte| match byte {
            b'0'..=b'9' => b'0',
            _ => byte,
        });
        let first = marks.next().unwrap_or(if bytes.is_empty() { b'\n' } else { b' ' });
        Self {
            first,
            last: marks.next_back().unwrap_or(first),
            is_spaced_before: bytes.first().is_some_and(is_space).into(),
            is_spaced_after: bytes.last().is_some_and(is_space).into(),
        }
    }
}

/// Numbers each kind of cue by the order in which it is added, which is always the same.
struct Cues<F> {
    add: F,
    kind: u64,
}

impl<F: FnMut(usize)> Cues<F> {
    fn add(&mut self, condition: u64, value: impl Into<u64>) {
        const MIX: u64 = 0x9e37_79b9_7f4a_7c15;
        self.kind += 1;
        let key = (self.kind << 8 | condition).wrapping_mul(MIX) ^ value.into();
        let hash = (key ^ key >> 29).wrapping_mul(MIX);
        (self.add)((hash >> (64 - ROWS.ilog2())) as usize);
    }
}

fn packed(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |packed, &byte| packed << 8 | u64::from(byte))
}
