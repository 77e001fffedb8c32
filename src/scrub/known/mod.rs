//! Finds what the roster and the rules list: names, accounts and terms.
//!
//! [`Known::find`] reports at least everything that the gate would. So a text in
//! which it finds nothing passes the gate, however that text came about.

mod accounts;
mod forms;
mod phrases;
mod terms;
mod variants;

use std::ops::Range;

use foldhash::HashSet;

use self::{
    accounts::Accounts,
    forms::Forms,
    phrases::{Phrases, Symbol, Vocabulary},
    terms::Terms,
};
pub use self::{
    forms::{Form, Grade},
    variants::digraph,
};
use super::{
    Rules,
    edits::{Edits, PERSON},
    fold::{Case, JOINT},
    words::Reading,
};
use crate::{
    error::Result,
    roster::{Epoch, Roster},
    text::Token,
};

pub struct Known {
    vocabulary: Vocabulary,
    words: Vec<Option<Form>>,
    phrases: Phrases<Form>,
    pub accounts: Accounts,
    terms: Terms,
    kept: HashSet<Box<[u8]>>,
}

/// What the roster says of one word of a text.
#[derive(Clone, Copy, Default)]
pub struct Verdict {
    /// The name that this word is, or is a character of.
    pub form: Option<Form>,
    pub is_replaced: bool,
    /// It is replaced as part of a name of several words.
    pub is_in_phrase: bool,
}

impl Verdict {
    /// Whether the word became a name after `epoch`, and has yet to be judged as one.
    pub fn is_newer(self, epoch: Epoch) -> bool {
        !self.is_replaced && self.form.is_some_and(|form| form.learned > epoch)
    }
}

impl Known {
    pub fn new(roster: &Roster, rules: &Rules) -> Result<Self> {
        let mut forms = Forms::new(rules);
        for person in roster.people() {
            person.names().for_each(|name| forms.add(&name, person.pseudonym));
        }
        Ok(Self {
            phrases: Phrases::new(forms.phrases)?,
            vocabulary: forms.vocabulary,
            words: forms.words,
            kept: forms.kept,
            accounts: Accounts::new(roster, rules),
            terms: Terms::new(&rules.redact_terms)?,
        })
    }

    /// Adds to `edits` all that must go, and returns a verdict for each word.
    pub fn find(&self, reading: &Reading<'_>, edits: &mut Edits) -> Vec<Verdict> {
        self.accounts.find(reading, edits);
        self.terms.find(&reading.text, edits);

        let symbols = self.vocabulary.symbols(reading);
        let judge = |(word, symbol): (usize, &Option<Symbol>)| {
            let form = symbol.and_then(|symbol| self.form(symbol));
            let is_replaced = form.is_some_and(|form| match form.grade {
                Grade::Certain => true,
                Grade::Doubtful => {
                    reading.case(word) == Case::Title && reading.is_inside_sentence(word)
                }
                Grade::Possible => false,
            });
            Verdict { form, is_replaced, is_in_phrase: false }
        };
        let mut verdicts: Vec<Verdict> = symbols.iter().enumerate().map(judge).collect();
        self.find_phrases(reading, &symbols, &mut verdicts, edits);
        for word in (0..verdicts.len()).filter(|&word| verdicts[word].is_replaced) {
            edits.push(name_place(reading, word..word + 1), PERSON);
        }
        verdicts
    }

    /// How sure it is that a folded word is a known name.
    pub fn grade(&self, word: &[u8]) -> Option<Grade> {
        self.form(self.vocabulary.get(word)?).map(|form| form.grade)
    }

    /// Whether the owner keeps this folded word.
    pub fn keeps(&self, word: &[u8]) -> bool {
        self.kept.contains(word)
    }

    fn form(&self, symbol: Symbol) -> Option<Form> {
        self.words.get(symbol.index()).copied().flatten()
    }

    fn find_phrases(
        &self,
        reading: &Reading<'_>,
        symbols: &[Option<Symbol>],
        verdicts: &mut [Verdict],
        edits: &mut Edits,
    ) {
        let mut found = self.phrases.find(reading, symbols);
        found.retain(|(words, form)| {
            if form.grade < Grade::Certain {
                verdicts[words.clone()].iter_mut().for_each(|verdict| verdict.form = Some(**form));
            }
            form.grade == Grade::Certain
        });
        if found.is_empty() {
            return;
        }
        let mut phrases_at = vec![0_u32; verdicts.len()];
        for word in found.iter().flat_map(|(words, _)| words.clone()) {
            verdicts[word] = Verdict { is_replaced: true, is_in_phrase: true, ..verdicts[word] };
            phrases_at[word] += 1;
        }
        for (words, form) in found {
            // "Lee, Ann" is one name, but not in "Bob Lee, Ann Ray".
            let may_have_comma = phrases_at[words.start] == 1 && phrases_at[words.end - 1] == 1;
            let is_one_name = (words.start + 1..words.end)
                .all(|word| is_inside_name(reading, word, may_have_comma));
            // In "Mary Ann Lee", Ann Lee may be someone else.
            let extends = |neighbour: usize, gap: usize| {
                verdicts.get(neighbour).is_some_and(|verdict| verdict.is_replaced)
                    && phrases_at[neighbour] == 0
                    && matches!(reading.gap_before(gap), b" " | b"-")
            };
            let is_whole = !extends(words.start.wrapping_sub(1), words.start)
                && !extends(words.end, words.end);
            if is_one_name {
                // AnnLee is glued, like annlee.
                let is_glued =
                    reading.is_joined(words.start + 1) && reading.spelling(words.start).is_ascii();
                let owner = form.owner.filter(|_| is_whole && !is_glued);
                edits.push(name_place(reading, words), Token::Person(owner));
            }
        }
    }
}

/// Whether what stands before `word` may stand inside a name, and go with it.
fn is_inside_name(reading: &Reading<'_>, word: usize, may_have_comma: bool) -> bool {
    let gap = reading.gap_before(word);
    let ends_sentence = gap.starts_with(b". ") && reading.spelling(word - 1).len() > 1;
    let fits = |byte: &u8| match byte {
        b',' => may_have_comma,
        _ => b" ._-+'*~".contains(byte) || *byte == JOINT,
    };
    gap.len() <= 4 && gap.iter().all(fits) && !ends_sentence
}

/// Where a name stands in the source, with the `@` or the `O'` before it.
pub fn name_place(reading: &Reading<'_>, words: Range<usize>) -> Range<usize> {
    let (start, end) = (reading.words[words.start].start, reading.words[words.end - 1].end);
    let lead = match &reading.text.bytes[..start] {
        [b'@'] | [.., b' ' | b'\n' | b'(', b'@'] => 1,
        [b'o', b'\''] | [.., b' ', b'o', b'\''] => 2,
        _ => 0,
    };
    reading.text.origin(start - lead..end)
}
