//! Which words go together. "will be" does, so that `will` is hardly a name.
//!
//! `pairs.bin` is a hash table with open addressing. A slot is two bytes: a
//! 13-bit fingerprint of the pair, and its affinity in the low 3 bits.

use super::entry::{hash, home};

static SLOTS: &[[u8; 2]] = include_bytes!("data/pairs.bin").as_chunks().0;

/// How much more often than by chance one folded word follows another, from 1 to 7.
/// 0 if the pair is rare.
pub fn affinity(first: &[u8], second: &[u8]) -> u8 {
    let hash = hash([first, b" ", second]);
    let (before, after) = SLOTS.split_at(home(hash, SLOTS.len()));
    let slots = after.iter().chain(before).map(|&slot| u16::from_le_bytes(slot));
    let slot =
        slots.take_while(|&slot| slot != 0).find(|slot| slot >> 3 == (hash >> 16) as u16 >> 3);
    slot.map_or(0, |slot| slot as u8 & 7)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn set_phrases_have_more_affinity_than_chance_pairs() {
        assert!(affinity(b"question", b"mark") > affinity(b"and", b"mark"));
        assert_eq!(affinity(b"thanks", b"grace"), 0);
    }
}
