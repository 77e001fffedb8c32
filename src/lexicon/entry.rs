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
        let hash = hash([word.as_ref()]);
        let fingerprint = (hash as u32 | 1).to_le_bytes();
        let (before, after) = SLOTS.split_at(home(hash, SLOTS.len()));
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

    pub fn is_english(self) -> bool {
        self.0[0] & (DICTIONARY | ENGLISH) != 0
    }

    /// Whether it is among the commonest words of English.
    pub fn is_common_english(self) -> bool {
        self.0[0] & ENGLISH != 0
    }

    /// Whether it is one of the few words that hold every English sentence together.
    pub fn is_function_word(self) -> bool {
        self.frequency() >= 13 && self.given() < 8
    }

    /// Whether it is a function word of another language.
    pub fn is_foreign(self) -> bool {
        self.0[0] & FOREIGN != 0
    }

    /// Its vote on the language of a text: 1 against English, -1 for it, or 0.
    pub fn leans_foreign(self) -> isize {
        match (self.is_foreign(), self.is_common_english()) {
            (true, false) => (self.given() < 7).into(),
            (false, true) => -isize::from(self.frequency() >= 10),
            _ => 0,
        }
    }

    /// How common it is as a given name.
    pub fn given(self) -> u8 {
        self.0[1] >> 4
    }

    /// How common it is as a surname.
    pub fn surname(self) -> u8 {
        self.0[1] & 15
    }

    /// How common it is in English text. Each level is about 2.7 times the one below.
    pub fn frequency(self) -> u8 {
        self.0[2] >> 4
    }

    /// How often it is written with a capital. At 8, as often as without.
    pub fn titled(self) -> u8 {
        self.0[2] & 15
    }

    /// How often it is written all in capitals, on the same scale.
    pub fn shouted(self) -> u8 {
        self.0[3] >> 4
    }

    /// How much it is used as people's names are.
    pub fn personal(self) -> u8 {
        self.0[3] & 15
    }

    /// How much it is used as the names of places, companies and products are.
    pub fn impersonal(self) -> u8 {
        self.0[5] >> 4
    }

    /// Which of 1,000 groups of words that are used alike it falls in, when in lower case.
    /// Groups with near numbers are alike too.
    pub fn lower_cluster(self) -> u16 {
        u16::from_le_bytes([self.0[4], self.0[5] & 15])
    }

    /// The same, when it has a capital.
    pub fn title_cluster(self) -> u16 {
        u16::from_le_bytes([self.0[6], self.0[7]])
    }

    /// A bit for each list that has it.
    pub fn lists(self) -> u8 {
        self.0[0]
    }
}

/// FNV-1a, which is as easy to write in the script that builds the tables, then mixed.
pub fn hash<const N: usize>(pieces: [&[u8]; N]) -> u64 {
    let step = |state: u64, byte: &u8| (state ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
    let fnv1a =
        pieces.iter().fold(0xcbf2_9ce4_8422_2325, |state, piece| piece.iter().fold(state, step));
    fnv1a.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// The slot at which the search for `hash` begins.
pub fn home(hash: u64, slots: usize) -> usize {
    (((hash >> 32) * slots as u64) >> 32) as usize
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
