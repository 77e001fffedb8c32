//! Prints what the name model sees of each word, for `train.py`.
//!
//! Reads one JSON string a line. Writes a line of numbers for each word: the
//! text's number, the word's first and last byte, whether it could be a
//! stranger's name, and its cues.

use std::{
    error::Error,
    io::{self, BufWriter, Write},
};

fn main() -> Result<(), Box<dyn Error>> {
    let mut out = BufWriter::new(io::stdout().lock());
    for (number, line) in io::stdin().lines().enumerate() {
        let text: String = serde_json::from_str(&line?)?;
        for word in datayield::scrub::samples(&text) {
            let head = [number, word.place.start, word.place.end, word.could_be_stranger.into()];
            for value in head.iter().chain(&word.cues) {
                write!(out, "{value} ")?;
            }
            writeln!(out)?;
        }
    }
    Ok(out.flush()?)
}
