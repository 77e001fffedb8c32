//! Where the words of a folded text are. Anything but a letter separates them.

use std::ops::Range;

use super::fold::{BARRIER, Case, Folded, JOINT, is_alphanumeric, is_letter};
use crate::lexicon::letters::Unspaced;

const UUID_LENGTH: usize = 36;

#[derive(Clone, Copy)]
pub struct Word {
    pub start: usize,
    pub end: usize,
    /// No token or hash stands between this word and the one before, so a name may span both.
    pub follows: bool,
    pub case: Case,
}

impl Word {
    fn new(text: &Folded<'_>, place: Range<usize>, follows: bool) -> Self {
        Self { start: place.start, end: place.end, follows, case: text.case(place) }
    }
}

/// A text, folded and split.
pub struct Reading<'a> {
    pub text: Folded<'a>,
    pub words: Vec<Word>,
    /// Runs of letters and digits that could be ids.
    pub codes: Vec<Range<usize>>,
}

impl<'a> Reading<'a> {
    /// Leaves out hashes, UUIDs, and the `don` of "don't".
    pub fn new(text: Folded<'a>) -> Self {
        let bytes = text.bytes.as_slice();
        let (mut words, mut codes) = (Vec::with_capacity(bytes.len() / 4), Vec::new());
        let (mut at, mut follows) = (0, false);
        while let Some(&byte) = bytes.get(at) {
            if !is_alphanumeric(byte) {
                follows &= byte != BARRIER;
                at += 1;
                continue;
            }
            let start = at;
            let letters_end = end_of(bytes, start, is_letter);
            at = end_of(bytes, letters_end, is_alphanumeric);
            let (run, has_digit) = (&bytes[start..at], letters_end < at);
            let is_code = match has_digit {
                true => run.len() >= 6 || !run.iter().all(u8::is_ascii_digit),
                false => {
                    text.is_capital(start) && run.len() >= 4 && text.case(start..at) == Case::Upper
                }
            };
            if is_code {
                codes.push(start..at);
            }
            if run.len() == 8 && is_uuid(&bytes[start..]) {
                (at, follows) = (start + UUID_LENGTH, false);
            } else if (has_digit && is_hash(run)) || is_before_not(bytes, at) {
                follows = false;
            } else if has_digit {
                for word in atoms(run).filter(|atom| is_letter(run[atom.start])) {
                    words.push(Word::new(&text, start + word.start..start + word.end, follows));
                    follows = true;
                }
            } else {
                words.push(Word::new(&text, start..at, follows));
                follows = true;
            }
        }
        Self { text, words, codes }
    }

    /// Counts numbers as words too, and leaves nothing out.
    pub fn with_numbers(text: Folded<'a>) -> Self {
        let mut previous_end = 0;
        let words = atoms(&text.bytes).map(|Range { start, end }| {
            let gap = &text.bytes[std::mem::replace(&mut previous_end, end)..start];
            Word::new(&text, start..end, !gap.contains(&BARRIER))
        });
        Self { words: words.collect(), text, codes: Vec::new() }
    }

    pub fn spelling(&self, word: usize) -> &[u8] {
        &self.text.bytes[self.words[word].start..self.words[word].end]
    }

    /// What stands between `word` and the one before. `word` may be one past the last.
    pub fn gap_before(&self, word: usize) -> &[u8] {
        let start = word.checked_sub(1).map_or(0, |previous| self.words[previous].end);
        let end = self.words.get(word).map_or(self.text.bytes.len(), |word| word.start);
        &self.text.bytes[start..end]
    }

    /// Whether `word` exists, and was typed right after the one before.
    pub fn is_joined(&self, word: usize) -> bool {
        (1..self.words.len()).contains(&word) && self.gap_before(word) == [JOINT]
    }

    /// The part of the source that these words fill.
    pub fn origin(&self, words: Range<usize>) -> Range<usize> {
        self.text.origin(self.words[words.start].start..self.words[words.end - 1].end)
    }

    pub fn case(&self, word: usize) -> Case {
        self.words[word].case
    }

    /// Whether a word or a comma comes before on the same line, so that grammar asks for no capital.
    pub fn is_inside_sentence(&self, word: usize) -> bool {
        let mut has_space = false;
        for &byte in self.text.bytes[..self.words[word].start].iter().rev() {
            match byte {
                b' ' | JOINT => has_space = true,
                b'*' | b'_' | b'~' => {}
                _ => return has_space && (is_letter(byte) || byte == b','),
            }
        }
        false
    }
}

/// The script of a folded word, if it is one character of a script without spaces.
pub fn unspaced_script(word: &[u8]) -> Option<Unspaced> {
    if word.first()?.is_ascii() {
        return None;
    }
    str::from_utf8(word).ok()?.chars().next().and_then(Unspaced::of)
}

/// The runs of letters, and the runs of digits.
pub fn atoms(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end_of(bytes, end, |byte| !is_alphanumeric(byte));
        end = match bytes.get(start)? {
            b'0'..=b'9' => end_of(bytes, start, |byte| byte.is_ascii_digit()),
            _ => end_of(bytes, start, is_letter),
        };
        Some(start..end)
    })
}

/// Where the run of accepted bytes that begins at `start` ends.
pub fn end_of(bytes: &[u8], start: usize, accepts: impl Fn(u8) -> bool) -> usize {
    bytes[start..].iter().position(|&byte| !accepts(byte)).map_or(bytes.len(), |n| start + n)
}

/// Where the run of accepted bytes that ends at `end` begins.
pub fn start_of(bytes: &[u8], end: usize, accepts: impl Fn(u8) -> bool) -> usize {
    bytes[..end].iter().rposition(|&byte| !accepts(byte)).map_or(0, |at| at + 1)
}

/// A name with a number after it (`ada1985`) can be hexadecimal too, but has only two atoms.
fn is_hash(run: &[u8]) -> bool {
    run.len() >= 7
        && run.iter().all(u8::is_ascii_hexdigit)
        && (run.len() >= 16 || atoms(run).nth(2).is_some())
}

fn is_uuid(bytes: &[u8]) -> bool {
    let Some((uuid, after)) = bytes.split_at_checked(UUID_LENGTH) else { return false };
    let fits = |(at, byte): (usize, &u8)| match at {
        8 | 13 | 18 | 23 => *byte == b'-',
        _ => byte.is_ascii_hexdigit(),
    };
    uuid.iter().enumerate().all(fits) && !after.first().copied().is_some_and(is_alphanumeric)
}

fn is_before_not(bytes: &[u8], end: usize) -> bool {
    bytes[end - 1..].starts_with(b"n't")
        && !bytes.get(end + 2).copied().is_some_and(is_alphanumeric)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<&str> {
        let reading = Reading::new(Folded::new(text).without_tokens());
        (0..reading.words.len()).map(|word| &text[reading.origin(word..word + 1)]).collect()
    }

    #[test]
    fn anything_but_a_letter_separates_words() {
        assert_eq!(words("ann_lee2x /home/Zoë's"), ["ann", "lee", "x", "home", "Zoë", "s"]);
        assert_eq!(words("Annさん김민"), ["Ann", "さ", "ん", "김", "민"]);
    }

    #[test]
    fn hashes_and_tokens_hold_no_words_but_a_domain_does() {
        assert_eq!(words("3ada9f1 [PERSON] 0a1b2c3d-abed-4ada-8ada-0123456789ab"), [""; 0]);
        assert_eq!(words("é [LINK ann.dev] ada1985"), ["é", "ann", "dev", "ada"]);
    }
}
