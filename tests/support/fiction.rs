//! Invented people and words, for workspaces too large to write by hand.

use std::sync::LazyLock;

use fastrand::Rng;

/// Workplace words, the most frequent first.
static WORDS: LazyLock<Vec<&str>> =
    LazyLock::new(|| include_str!("../../testdata/fiction/words.txt").lines().collect());

static GIVEN_NAMES: LazyLock<Vec<&str>> =
    LazyLock::new(|| include_str!("../../testdata/fiction/given-names.txt").lines().collect());

const SYLLABLES: [&str; 40] = [
    "bar", "bek", "cal", "dor", "dun", "el", "fal", "fen", "gar", "gov", "hal", "hin", "is", "jor",
    "kan", "kov", "lam", "lud", "mar", "mi", "nak", "nov", "or", "pel", "pra", "quin", "ras",
    "rik", "sal", "sko", "tan", "tor", "ul", "val", "vik", "wen", "wol", "yam", "zar", "zu",
];

/// A given name and a family name.
pub fn full_name(rng: &mut Rng) -> (&'static str, String) {
    let given = GIVEN_NAMES[rng.usize(..GIVEN_NAMES.len())];
    (given, capitalised(&coined(rng, 3)))
}

/// A word of running text: a few are very common, and there is no end to the rare ones.
pub fn word(rng: &mut Rng) -> String {
    if rng.u8(..25) == 0 {
        return coined(rng, 2) + ["ify", "ctl", "ing", "er", "db", "ed", "s", "ly"][rng.usize(..8)];
    }
    let rank = (WORDS.len() as f64).powf(rng.f64().sqrt()) as usize;
    WORDS[rank - 1].to_owned()
}

pub fn sentence(rng: &mut Rng, words: usize) -> String {
    (0..words).map(|_| word(rng)).collect::<Vec<_>>().join(" ")
}

pub fn capitalised(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// An index below `len`, low ones far more often: a few people and channels do most of the talking.
pub fn skewed(rng: &mut Rng, len: usize) -> usize {
    (rng.f64().powi(3) * len as f64) as usize
}

fn coined(rng: &mut Rng, syllables: usize) -> String {
    (0..syllables).map(|_| SYLLABLES[rng.usize(..SYLLABLES.len())]).collect()
}
