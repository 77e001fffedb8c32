//! A small neural network that says how likely a word is to be a person's name.
//!
//! Each cue adds one row of weights to a hidden layer. Two outputs read that
//! layer: one for a word that is also a member's name, and one for any other.
//! The arithmetic is in integers, so every machine gives the same answer.
//! `scripts/lexicon/train.py` writes `model.bin`.

use super::cues::{ROWS, Scene};

const WIDTH: usize = 16;

/// Signed bytes: a row for each cue, then a row for each output.
static WEIGHTS: &[[u8; WIDTH]; ROWS + 2] = match include_bytes!("model.bin").as_chunks() {
    (rows, []) => rows.first_chunk().expect("model.bin has a row for each cue and output"),
    _ => panic!("model.bin is made of whole rows"),
};

/// The natural logarithm of the odds that a word is a name, times [`ONE`].
pub type Odds = i32;
pub const ONE: Odds = 128 * 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Suspect {
    Stranger = 0,
    Member = 1,
}

pub fn odds(scene: &Scene<'_>, word: usize, suspect: Suspect) -> Odds {
    let mut hidden = [0_i16; WIDTH];
    scene.cues(word, |row| {
        for (sum, weight) in hidden.iter_mut().zip(WEIGHTS[row]) {
            *sum += i16::from(weight.cast_signed());
        }
    });
    let output = WEIGHTS[ROWS + suspect as usize].map(|weight| i32::from(weight.cast_signed()));
    hidden.iter().zip(output).map(|(&sum, weight)| i32::from(sum.max(0)) * weight).sum()
}
