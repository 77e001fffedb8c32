//! How the gate reads: what it ignores in a text, and where it sees words.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use crate::lexicon::letters::{self, Unspaced};

/// Stands for any character that is neither a letter nor ASCII.
const SYMBOL: char = '\u{1}';

/// `text` without accents, width or invisible characters, and with a space around each
/// character of a script that has none. Case is kept. All that is not ASCII is a letter.
pub fn plain(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len());
    let mut in_unspaced = false;
    let mut push = |c: char| {
        let is_unspaced = Unspaced::of(c).is_some();
        if !letters::continues_character(c) {
            if is_unspaced || in_unspaced {
                plain.push(' ');
            }
            in_unspaced = is_unspaced;
        }
        plain.push(c);
    };
    for typed in text.chars().filter(|&c| !letters::is_invisible(c)) {
        if typed.is_ascii() {
            push(typed);
        } else if letters::is_apostrophe(typed) {
            push('\'');
        } else {
            for c in typed.nfkd().filter(|&c| !letters::is_accent(c)) {
                // The letters of a symbol such as ™ are no part of the word before it.
                let is_kept =
                    if letters::is_letter(c) { letters::is_letter(typed) } else { c.is_ascii() };
                push(if is_kept { c } else { SYMBOL });
            }
        }
    }
    plain.into()
}

/// The spelling under which a piece of plain text is looked up.
pub fn key(text: &str) -> String {
    let mut key = String::with_capacity(text.len());
    push_key(text, &mut key);
    key
}

pub fn push_key(text: &str, key: &mut String) {
    if text.is_ascii() {
        let start = key.len();
        key.push_str(text);
        key[start..].make_ascii_lowercase();
        return;
    }
    for c in text.chars() {
        letters::lower(c, |c| match letters::plain_spelling(c) {
            Some(spelling) => key.push_str(spelling),
            None => key.push(c),
        });
    }
}

/// Each run of letters and each run of digits in plain text.
pub fn atoms(text: &str) -> impl Iterator<Item = &str> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = skip(text, end, |byte| !is_alphanumeric(byte));
        let is_number = text.as_bytes().get(start)?.is_ascii_digit();
        end = skip(
            text,
            start,
            |byte| if is_number { byte.is_ascii_digit() } else { is_letter(byte) },
        );
        Some(&text[start..end])
    })
}

pub enum Item<'a> {
    Word {
        before: &'a str,
        word: &'a str,
    },
    /// A run of letters and digits that could be an id. Its words follow.
    Code(&'a str),
    /// Something that is not searched, and that no name reaches across.
    Gap,
}

/// Visits the items of plain text in order, until `found` accepts one.
pub fn items<'a>(text: &'a str, mut found: impl FnMut(Item<'a>) -> bool) -> bool {
    let mut end = 0;
    loop {
        let mut start = skip(text, end, |byte| !is_alphanumeric(byte));
        if start == text.len() {
            return false;
        }
        let letters_end = skip(text, start, is_letter);
        end = skip(text, letters_end, is_alphanumeric);
        let run = &text[start..end];
        let has_digit = letters_end < end;
        if could_be_id(run, has_digit) && found(Item::Code(run)) {
            return true;
        }
        if starts_with_uuid(&text.as_bytes()[start..]) {
            (start, end) = (start + UUID.len(), start + UUID.len());
            found(Item::Gap);
        } else if (has_digit && is_hash(run)) || is_negated(run, &text[end..]) {
            start = end;
            found(Item::Gap);
        }
        while start < end {
            let word_end = if has_digit { skip(text, start, is_letter) } else { end };
            let (before, word) = (&text[..start], &text[start..word_end]);
            if !word.is_empty() && found(Item::Word { before, word }) {
                return true;
            }
            start = skip(text, word_end, |byte| byte.is_ascii_digit());
        }
    }
}

/// A short number or a lower-case word is too likely to be there by chance.
fn could_be_id(run: &str, has_digit: bool) -> bool {
    if has_digit {
        run.len() >= 6 || !run.bytes().all(|byte| byte.is_ascii_digit())
    } else {
        run.len() >= 4 && run.bytes().all(|byte| byte.is_ascii_uppercase())
    }
}

/// `3ada9f1` is a hash. `ada1985` is a name and a year.
fn is_hash(run: &str) -> bool {
    let bytes = run.as_bytes();
    let changes = bytes.windows(2).filter(|two| two[0].is_ascii_digit() != two[1].is_ascii_digit());
    bytes.len() >= 7
        && bytes.iter().all(u8::is_ascii_hexdigit)
        && (bytes.len() >= 16 || changes.count() >= 2)
}

const UUID: &[u8] = b"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";

fn starts_with_uuid(text: &[u8]) -> bool {
    let fits = |(&shape, byte): (&u8, &u8)| {
        if shape == b'x' { byte.is_ascii_hexdigit() } else { *byte == shape }
    };
    text.len() >= UUID.len()
        && text[8] == b'-'
        && UUID.iter().zip(text).all(fits)
        && !text.get(UUID.len()).is_some_and(|&byte| is_alphanumeric(byte))
}

/// The `don` of "don't" is not Don.
fn is_negated(run: &str, after: &str) -> bool {
    let [b'\'', b't' | b'T', rest @ ..] = after.as_bytes() else { return false };
    run.ends_with(['n', 'N']) && !rest.first().is_some_and(|&byte| is_alphanumeric(byte))
}

fn skip(text: &str, from: usize, accepts: impl Fn(u8) -> bool) -> usize {
    from + text.as_bytes()[from..].iter().take_while(|&&byte| accepts(byte)).count()
}

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || !byte.is_ascii()
}

fn is_alphanumeric(byte: u8) -> bool {
    is_letter(byte) || byte.is_ascii_digit()
}
