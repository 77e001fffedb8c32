//! Keyed pseudonyms: stable under one key, and unlinkable without it.

use std::fmt;

use serde::{Deserialize, Serialize, de::Error as _};

const ALPHABET: &[u8; 32] = b"abcdefghijklmnopqrstuvwxyz234567";

/// The pseudonym of a person or a bot.
pub type PersonId = Pseudonym<10>;
/// The pseudonym of anything else.
pub type RecordId = Pseudonym<20>;

/// `N` characters of `a-z2-7`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pseudonym<const N: usize>([u8; N]);

impl<const N: usize> Pseudonym<N> {
    pub fn parse(text: impl AsRef<[u8]>) -> Option<Self> {
        let letters: [u8; N] = text.as_ref().try_into().ok()?;
        let in_alphabet = |letter: &u8| matches!(letter, b'a'..=b'z' | b'2'..=b'7');
        letters.iter().all(in_alphabet).then_some(Self(letters))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }

    fn from_hash(hash: &blake3::Hash) -> Self {
        Self(std::array::from_fn(|i| ALPHABET[usize::from(hash.as_bytes()[i] % 32)]))
    }
}

impl<const N: usize> fmt::Display for Pseudonym<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl<const N: usize> fmt::Debug for Pseudonym<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl<const N: usize> Serialize for Pseudonym<N> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de, const N: usize> Deserialize<'de> for Pseudonym<N> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(<&str>::deserialize(deserializer)?)
            .ok_or_else(|| D::Error::custom("not a pseudonym"))
    }
}

/// The secret from which every pseudonym of a connection is derived.
#[derive(Clone)]
pub struct Key([u8; 32]);

impl Key {
    pub fn derive(secret: &str) -> Self {
        Self(blake3::derive_key("datayield 2027-01-04 pseudonym key", secret.as_bytes()))
    }

    /// Tells two keys apart without revealing either.
    pub fn fingerprint(&self) -> String {
        self.record("key", &[]).to_string()
    }

    pub fn person(&self, source_id: &str) -> PersonId {
        Pseudonym::from_hash(&self.hash("person", &[source_id.as_bytes()]))
    }

    pub fn channel(&self, source_id: &str) -> RecordId {
        self.record("channel", &[source_id.as_bytes()])
    }

    /// The id of the one thing of this `kind` that `parts` identify.
    pub fn record(&self, kind: &str, parts: &[&[u8]]) -> RecordId {
        Pseudonym::from_hash(&self.hash(kind, parts))
    }

    /// A keyed digest for telling whether content changed, safe to store.
    pub fn digest(&self, content: &[u8]) -> i64 {
        let hash = blake3::keyed_hash(&self.0, content);
        i64::from_le_bytes(std::array::from_fn(|i| hash.as_bytes()[i]))
    }

    /// Each part is preceded by its length, so no two lists of parts collide.
    fn hash(&self, kind: &str, parts: &[&[u8]]) -> blake3::Hash {
        let mut input = Vec::with_capacity(64);
        for part in [kind.as_bytes()].iter().chain(parts) {
            input.extend_from_slice(&(part.len() as u32).to_le_bytes());
            input.extend_from_slice(part);
        }
        blake3::keyed_hash(&self.0, &input)
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(hidden)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pseudonyms_depend_on_the_key_the_kind_and_where_parts_divide() {
        let (key, other) = (Key::derive("one"), Key::derive("two"));
        assert_eq!(key.person("U1"), Key::derive("one").person("U1"));
        assert_ne!(key.person("U1"), other.person("U1"));
        assert_ne!(key.record("a", &[b"x"]), key.record("b", &[b"x"]));
        assert_ne!(key.record("a", &[b"xy", b"z"]), key.record("a", &[b"x", b"yz"]));
    }

    #[test]
    fn only_the_right_length_and_alphabet_parse() {
        assert!(PersonId::parse("abcdefg234").is_some());
        for wrong in ["abcdefg23", "abcdefg2345", "Abcdefg234", "abcdefg231"] {
            assert!(PersonId::parse(wrong).is_none(), "{wrong}");
        }
    }
}
