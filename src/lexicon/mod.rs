//! What is known of words and letters, apart from any roster.
//!
//! This is data, shared by the scrubber and the gate. `scripts/lexicon/build.py`
//! makes the lists, and `docs/credits.md` names their sources. Every word is
//! filed folded: in lower case, decomposed, and without accents.

mod entry;
pub mod letters;
mod pairs;

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

pub use self::{entry::Entry, pairs::affinity};

const ORDINARY: &str = include_str!("data/ordinary.txt");
const SHORT_FORMS: &str = include_str!("data/short-forms.txt");

/// Whether `word` is one of the commonest in English, or a function word of another major
/// language. A name that is also such a word cannot be removed everywhere without ruining text.
pub fn is_ordinary(word: &str) -> bool {
    static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| ORDINARY.lines().collect());
    WORDS.contains(word)
}

/// What someone with this given name may be called for short: `bob` for `robert`.
pub fn short_forms(name: &str) -> impl Iterator<Item = &'static str> + use<> {
    static FORMS: LazyLock<HashMap<&str, &str>> =
        LazyLock::new(|| SHORT_FORMS.lines().filter_map(|line| line.split_once(' ')).collect());
    FORMS.get(name).copied().unwrap_or_default().split_whitespace()
}

#[cfg(test)]
pub fn ordinary_words() -> impl Iterator<Item = &'static str> {
    ORDINARY.lines()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_words_are_ordinary_and_common_names_are_not() {
        for word in ["will", "may", "long", "mark", "the", "de", "la", "van", "der", "deploy"] {
            assert!(is_ordinary(word), "{word}");
        }
        for name in ["ann", "lee", "john", "bob", "smith", "tom", "sam", "sara", "kim", "ali"] {
            assert!(!is_ordinary(name), "{name}");
        }
    }

    #[test]
    fn short_forms_are_listed_by_the_full_name() {
        assert!(short_forms("robert").any(|form| form == "bob"));
        assert_eq!(short_forms("deploy").count(), 0);
    }
}
