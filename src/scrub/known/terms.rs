//! The owner's `redactTerms`. Unlike a name, a term may depend on its digits.

use super::phrases::{Phrases, Vocabulary};
use crate::{
    error::{Error, Result},
    scrub::{
        edits::Edits,
        fold::{Folded, fold},
        words::{Reading, atoms},
    },
    text::Token,
};

pub struct Terms {
    vocabulary: Vocabulary,
    phrases: Phrases<()>,
}

impl Terms {
    pub fn new(terms: &[String]) -> Result<Self> {
        let (mut vocabulary, mut phrases) = (Vocabulary::default(), Vec::new());
        for term in terms.iter().map(|term| fold(term)) {
            let words: Vec<&str> = atoms(term.as_bytes()).map(|atom| &term[atom]).collect();
            if words.is_empty() {
                let cause = "one of redactTerms has no letter or digit";
                return Err(Error::usage(cause, "Move it to redactPatterns."));
            }
            phrases.push((words.iter().map(|word| vocabulary.add(word)).collect(), ()));
            // "Blue Heron" is also typed as BlueHeron.
            phrases.push((vec![vocabulary.add(&words.concat())], ()));
        }
        Ok(Self { vocabulary, phrases: Phrases::new(phrases)? })
    }

    pub fn find(&self, text: &Folded<'_>, edits: &mut Edits) {
        if self.phrases.is_empty() {
            return;
        }
        let reading = Reading::with_numbers(text.clone());
        for (words, ()) in self.phrases.find(&reading, &self.vocabulary.symbols(&reading)) {
            edits.push(reading.origin(words), Token::Redacted);
        }
    }
}
