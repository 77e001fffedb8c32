//! Second readings of a text, for names that the plain one cannot see.
//!
//! One parts words that run together (`getAnnLee`, `%2Fann`). The other joins
//! and respells (`A*nn*`, a Cyrillic `а` in a Latin word, Müller for Mueller).
//! Each is made only for a text that shows a sign of needing it.

use unicode_security::skeleton;

use super::{
    fold::{Case, Folded, Folder},
    known::digraph,
    words::Reading,
};
use crate::lexicon::{Entry, letters};

/// The other ways to read the text of `plain`.
pub fn readings<'a>(plain: &Reading<'a>) -> impl Iterator<Item = Reading<'a>> {
    let source = plain.text.source;
    let words = || 0..plain.words.len();
    let before = |word: usize| &plain.text.bytes[..plain.words[word].start];
    let has_any =
        |marks: &[u8]| marks.iter().any(|&mark| memchr::memchr(mark, &plain.text.bytes).is_some());

    // YouTube and McDonald are words in their own right.
    let is_camel_case = |word: usize| {
        plain.case(word) == Case::Mixed && Entry::of(plain.spelling(word)).frequency() == 0
    };
    let is_escaped =
        |word| matches!(before(word), [.., b'%' | b'\\'] | [.., b'%', _] | [.., b'%', _, _]);
    let is_styled = |word| match before(word) {
        [.., b'a'..=b'z', b'*' | b'~' | b'`']
        | [.., b'a'..=b'z', b'*' | b'_' | b'~', b'*' | b'_' | b'~'] => true,
        // Unlike the others, an underscore inside a word is common, and means a space.
        [.., b'a'..=b'z', b'_'] => is_italic(plain, word),
        _ => false,
    };
    let mut parts = words().any(is_camel_case) || has_any(b"%\\") && words().any(is_escaped);
    parts |= has_any(b"&")
        && words().any(|word| matches!(before(word), [.., b'&' | b';'] | [.., b'&', b'#']));
    parts |= has_any(b"\x1b");
    let mut joins = has_any(b"*_~`") && words().any(is_styled);
    if !source.is_ascii() {
        let mut previous = ' ';
        for c in source.chars() {
            parts |= letters::is_invisible(c) && previous.is_alphabetic();
            joins |= digraph(c).is_some()
                || c.is_ascii_alphabetic() && may_look_latin(previous)
                || previous.is_ascii_alphabetic() && may_look_latin(c);
            previous = c;
        }
    }
    let readings = [parts.then(|| parted(source)), joins.then(|| joined(source))];
    readings.into_iter().flatten().map(|text| Reading::new(text.without_tokens()))
}

/// Whether the underscore before `word` opens or closes italics, as in `A_nn_` or `_An_n`.
fn is_italic(plain: &Reading<'_>, word: usize) -> bool {
    let closes = matches!(plain.gap_before(word + 1), [b'_', _, ..])
        || word + 1 == plain.words.len() && plain.gap_before(word + 1) == b"_";
    closes
        || word > 0 && matches!(plain.gap_before(word - 1), [.., b' ', b'_'])
        || word == 1 && plain.gap_before(0) == b"_"
}

fn parted(source: &str) -> Folded<'_> {
    let mut folder = Folder::new(source);
    let (mut at, mut previous) = (0, ' ');
    while let Some((c, length)) = unescape(&source[at..]) {
        let next_is_lower = source[at + length..].starts_with(char::is_lowercase);
        let starts_hump = c.is_uppercase()
            && (previous.is_lowercase() || previous.is_uppercase() && next_is_lower);
        if starts_hump || letters::is_invisible(c) {
            folder.push_joint(at);
        }
        folder.push(at, c);
        (at, previous) = (at + length, c);
    }
    folder.finish()
}

/// The first character of `text` and the bytes that it takes, seen through `%C3%A9`,
/// `\u00e9`, `\n` and `&eacute;`.
fn unescape(text: &str) -> Option<(char, usize)> {
    let hex = |digits: Option<&str>| {
        let digits = digits.filter(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit()))?;
        u32::from_str_radix(digits, 16).ok()
    };
    let escaped = match text.as_bytes() {
        [b'%', ..] => {
            let byte =
                |n: usize| hex(text.get(3 * n..3 * n + 3)?.strip_prefix('%')).map(|b| b as u8);
            let bytes: Vec<u8> = (0..4).map_while(byte).collect();
            let first = bytes.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
            first.map(|c| (c, 3 * c.len_utf8()))
        }
        [b'\\', b'u', ..] => hex(text.get(2..6)).and_then(char::from_u32).map(|c| (c, 6)),
        [b'\\', b'n' | b'r' | b't', ..] => Some(('\n', 2)),
        [b'&', ..] => entity(text),
        // A terminal's colour code ends in a letter, which would join the word after it.
        [0x1b, b'[', rest @ ..] => {
            rest.iter().take(20).position(u8::is_ascii_alphabetic).map(|end| (' ', end + 3))
        }
        _ => None,
    };
    escaped.or_else(|| text.chars().next().map(|c| (c, c.len_utf8())))
}

/// An HTML entity for a letter. Accents fold away, so `&ouml;` may as well be its first letter.
fn entity(text: &str) -> Option<(char, usize)> {
    const ACCENTS: [&str; 10] =
        ["acute", "grave", "circ", "uml", "tilde", "ring", "cedil", "slash", "caron", "strok"];
    let end = text.bytes().take(10).position(|byte| byte == b';')?;
    let letter = match text[1..end].split_at_checked(1)? {
        ("#", number) => char::from_u32(match number.strip_prefix(['x', 'X']) {
            Some(digits) => u32::from_str_radix(digits, 16).ok()?,
            None => number.parse().ok()?,
        })?,
        ("s", "zlig") => 'ß',
        ("a", "elig") => 'æ',
        (letter, accent) => letter.chars().next().filter(|_| ACCENTS.contains(&accent))?,
    };
    Some((letter, end + 1))
}

fn joined(source: &str) -> Folded<'_> {
    let mut folder = Folder::new(source);
    for (at, c) in source.char_indices() {
        match (c, digraph(c)) {
            ('*' | '_' | '~' | '`', _) => {}
            (_, Some(letters)) => letters.chars().for_each(|letter| folder.push(at, letter)),
            _ => folder.push(at, latin_look_alike(c).unwrap_or(c)),
        }
    }
    folder.finish()
}

/// Phonetic letters, Greek, Cyrillic, Armenian and Cherokee.
fn may_look_latin(c: char) -> bool {
    matches!(c, '\u{250}'..='\u{2af}' | '\u{370}'..='\u{58f}' | '\u{13a0}'..='\u{13ff}' | '\u{1d00}'..='\u{1d7f}')
}

fn latin_look_alike(c: char) -> Option<char> {
    if !may_look_latin(c) {
        return None;
    }
    let latin = skeleton(c.encode_utf8(&mut [0; 4])).next().filter(char::is_ascii_alphabetic)?;
    // Unicode files every upright stroke under `l`.
    Some(if latin == 'l' && c.is_uppercase() { 'I' } else { latin })
}
