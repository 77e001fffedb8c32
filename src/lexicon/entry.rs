//! How a word is used: a table that is read in place, and so takes no time to load.
//!
//! `words.bin` is a hash table with open addressing. A slot is a 4-byte
//! fingerprint of the word (zero if the slot is free) and an 8-byte [`Entry`].

static SLOTS: &[[u8; 12]] = include_bytes!("data/words.bin").as_chunks().0;

const DICTIONARY: u8 = 1;
const FOREIGN: u8 = 1 << 3;
const ENGLISH: u8 = 1 << 4;
const TECHNICAL: u8 = 1 << 5;

/// The facts about one word. A level runs from 1 to 15, and is 0 if nothing is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Entry([u8; 8]);

impl Entry {
    /// The entry of a folded word. It is empty if no list has the word.
    pub fn of(word: impl AsRef<[u8]>) -> Self {
        let fnv1a = word.as_ref().iter().fold(0xcbf2_9ce4_8422_2325, |state: u64, &byte| {
            (state ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
        });
        let mixed = fnv1a.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let fingerprint = (mixed as u32 | 1).to_le_bytes();
        let home = ((mixed >> 32) * SLOTS.len() as u64) >> 32;
        let (before, after) = SLOTS.split_at(home as usize);
        for &[a, b, c, d, ref facts @ ..] in after.iter().chain(before) {
            if [a, b, c, d] == fingerprint {
                return Self(*facts);
            } else if a == 0 {
                break;
            }
        }
        Self::default()
    }

    pub fn is_unknown(self) -> bool {
        self == Self::default()
    }

    /// Whether it is written in lower case as a word, whatever else it may be.
    pub fn is_word(self) -> bool {
        self.0[0] & (DICTIONARY | FOREIGN | ENGLISH | TECHNICAL) != 0
    }

    /// Whether it is a word, and hardly anyone's name.
    pub fn is_only_a_word(self) -> bool {
        self.is_word() && self.given() < 6 && self.surname() < 7
    }

    /// Whether it is the name of a tool or a product, or jargon.
    pub fn is_technical(self) -> bool {
        self.0[0] & TECHNICAL != 0
    }

    /// How common it is as a given name.
    pub fn given(self) -> u8 {
        self.0[1] >> 4
    }

    /// How common it is as a surname.
    pub fn surname(self) -> u8 {
        self.0[1] & 15
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_tells_words_from_names() {
        assert!(Entry::of("because").is_only_a_word());
        assert!(Entry::of("mark").is_word() && !Entry::of("mark").is_only_a_word());
        assert!(Entry::of("jennifer").given() > 10 && !Entry::of("jennifer").is_word());
        assert!(Entry::of("nguyen").surname() > 5);
        assert!(Entry::of("xqzzvk").is_unknown() && Entry::of("").is_unknown());
    }
}
