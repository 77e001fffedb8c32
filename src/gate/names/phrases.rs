//! A set of banned words and phrases, searched a word at a time.

use foldhash::HashMap;

use super::spelling::push_key;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ban {
    #[default]
    Never,
    /// Only where it is written like a name.
    AsName,
    Always,
}

#[derive(Clone, Copy, Default)]
struct Listing {
    ban: Ban,
    begins_a_longer_phrase: bool,
}

/// Filed in lower case, with one space between words.
#[derive(Default)]
pub struct Phrases(HashMap<Box<str>, Listing>);

impl Phrases {
    pub fn ban(&mut self, words: &[String], ban: Ban) {
        for length in 1..=words.len() {
            let listing = self.0.entry(words[..length].join(" ").into()).or_default();
            if length < words.len() {
                listing.begins_a_longer_phrase = true;
            } else {
                listing.ban = listing.ban.max(ban);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn bans_word(&self, word: &str) -> bool {
        self.0.get(word).is_some_and(|listing| listing.ban == Ban::Always)
    }

    pub fn search(&self) -> Search<'_> {
        Search { phrases: self, recent: String::new(), starts: Vec::new() }
    }
}

pub struct Search<'a> {
    phrases: &'a Phrases,
    /// The latest words, spelt as phrases are filed.
    recent: String,
    /// Where in `recent` each phrase that may yet be completed starts.
    starts: Vec<usize>,
}

impl Search<'_> {
    /// The strongest ban on any phrase that ends with `word`.
    pub fn next_word(&mut self, word: &str) -> Ban {
        if self.starts.is_empty() {
            self.recent.clear();
        } else {
            self.recent.push(' ');
        }
        self.starts.push(self.recent.len());
        push_key(word, &mut self.recent);

        let mut ban = Ban::Never;
        self.starts.retain(|&start| {
            let listing = self.phrases.0.get(&self.recent[start..]).copied().unwrap_or_default();
            ban = ban.max(listing.ban);
            listing.begins_a_longer_phrase
        });
        ban
    }

    pub fn restart(&mut self) {
        self.starts.clear();
    }
}
