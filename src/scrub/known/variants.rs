//! Other spellings of a known name, which the roster does not hold and the gate does not check.

use deunicode::deunicode;
use unicode_normalization::UnicodeNormalization;

use crate::lexicon::{Entry, letters::Unspaced};

/// The same name in plain Latin letters: Mueller for Müller, Ivan for Иван.
pub fn transliterated(parts: &[String]) -> Option<Vec<String>> {
    let spell = |c: char| match (digraph(c), c) {
        (Some(digraph), _) => digraph.to_owned(),
        (_, '\u{370}'..='\u{52f}') => deunicode(c.encode_utf8(&mut [0; 4])).replace('\'', ""),
        _ => c.to_string(),
    };
    if parts.iter().all(|part| part.is_ascii()) {
        return None;
    }
    let spelt: Vec<String> = parts.iter().map(|part| part.nfc().map(spell).collect()).collect();
    (spelt != parts).then_some(spelt)
}

/// How German and the Nordic languages write a letter where it cannot be typed.
pub fn digraph(c: char) -> Option<&'static str> {
    Some(match c {
        'ä' => "ae",
        'Ä' => "Ae",
        'ö' | 'ø' => "oe",
        'Ö' | 'Ø' => "Oe",
        'ü' => "ue",
        'Ü' => "Ue",
        'å' => "aa",
        'Å' => "Aa",
        _ => return None,
    })
}

/// The ways to divide a full name that is written without a space, by its number of characters.
pub fn family_name_lengths(script: Unspaced, characters: usize) -> &'static [usize] {
    match (script, characters) {
        (Unspaced::Han, 3) => &[1, 2],
        (Unspaced::Hangul, 3) => &[1],
        (Unspaced::Han | Unspaced::Hangul, 4) => &[2],
        (Unspaced::Han, 5) => &[2, 3],
        _ => &[],
    }
}

/// The cases of a folded Russian or Ukrainian name: Ивану, Анне, Петровой.
pub fn declined(word: &str) -> impl Iterator<Item = String> {
    const ENDINGS: &[&str] = &["а", "я", "у", "ю", "е", "и", "ы", "ом", "ем", "ои", "еи", "ым"];
    let stem = word.strip_suffix(['а', 'я', 'и', 'ь']).unwrap_or(word);
    let declines = stem.chars().count() >= 3 && stem.chars().all(|c| matches!(c, 'а'..='ґ'));
    let endings = if declines { ENDINGS } else { &[] };
    endings.iter().map(move |ending| format!("{stem}{ending}")).filter(|w| !Entry::of(w).is_word())
}
