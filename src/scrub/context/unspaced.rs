//! Short names and strangers' names in Chinese, Japanese, Korean and Thai.
//!
//! With no spaces and no capitals, what gives a name away is the form of
//! address beside it, or that it stands apart from the script around it.

use std::sync::LazyLock;

use crate::{
    lexicon::{Entry, letters::Unspaced},
    scrub::{
        edits::{Edits, PERSON},
        fold::fold,
        known::{Known, Verdict},
        words::{Reading, unspaced_script},
    },
};

#[rustfmt::skip]
const AFTER_A_NAME: &[&str] = &[
    "さん", "さま", "様", "くん", "君", "ちゃん", "氏", "先生", "部長", "課長", "社長",
    "女士", "小姐", "老师", "老師", "经理", "經理", "总", "總", "哥", "姐",
    "님", "씨", "과장", "부장", "팀장", "대리", "선생",
];
const BEFORE_A_NAME: &[&str] = &["小", "老", "阿", "คุณ", "พี่", "น้อง"];

/// Whether the short known name that `word` belongs to is used as a name there.
pub fn is_used_as_name(reading: &Reading<'_>, verdicts: &[Verdict], word: usize) -> bool {
    static BEFORE: LazyLock<Vec<String>> = LazyLock::new(|| folded(BEFORE_A_NAME));
    let script = |word: usize| unspaced_script(reading.spelling(word));
    // One character, or two of a script whose characters count for less.
    let is_pair = |first: usize| {
        script(word).is_some_and(|script| script.weight() == 1)
            && reading.is_joined(first.wrapping_add(1))
            && verdicts[first].form.is_some()
            && verdicts[first + 1].form.is_some()
    };
    let start = word - usize::from(is_pair(word.wrapping_sub(1)));
    let end = start + 1 + usize::from(is_pair(start));

    let runs_on =
        |other: usize, gap: usize| reading.is_joined(gap) && script(other) == script(word);
    let before = &reading.text.bytes[..reading.words[start].start];
    let before = before.split_last().map_or(before, |(_joint, before)| before);
    let is_apart = !runs_on(start.wrapping_sub(1), start) && !runs_on(end, end);
    is_apart
        || is_addressed(reading, end)
        || BEFORE.iter().any(|prefix| before.ends_with(prefix.as_bytes()))
}

/// Finds a listed surname, with or without a given name, before a form of address.
pub fn find_strangers(reading: &Reading<'_>, known: &Known, edits: &mut Edits) {
    if reading.text.source.is_ascii() {
        return;
    }
    let is_name_script = |word| {
        matches!(unspaced_script(reading.spelling(word)), Some(Unspaced::Han | Unspaced::Hangul))
    };
    for end in (1..reading.words.len()).filter(|&end| is_name_script(end - 1)) {
        if !is_addressed(reading, end) {
            continue;
        }
        let continues = |word: &usize| {
            is_name_script(*word) && (word + 1 == end || reading.is_joined(word + 1))
        };
        let run = (end.saturating_sub(5)..end).rev().take_while(continues).count();
        let spelling = |words: std::ops::Range<usize>| {
            words.flat_map(|w| reading.spelling(w)).copied().collect::<Vec<_>>()
        };
        let is_surname = |words| Entry::of(spelling(words)).surname() > 0;
        let is_name = |&start: &usize| {
            // A lone character is too often the end of some other word.
            let is_whole = start == end - run;
            let has_given_name = is_whole && end - start >= 3;
            (is_whole || end - start > 1) && is_surname(start..end)
                || has_given_name
                    && (is_surname(start..start + 2)
                        || end - start == 3 && is_surname(start..start + 1))
        };
        let name = (end - run..end).find(is_name).map(|start| start..end);
        if let Some(name) = name.filter(|name| !known.keeps(&spelling(name.clone()))) {
            edits.push(reading.origin(name), PERSON);
        }
    }
}

fn is_addressed(reading: &Reading<'_>, next: usize) -> bool {
    static AFTER: LazyLock<Vec<String>> = LazyLock::new(|| folded(AFTER_A_NAME));
    reading.words.get(next).is_some_and(|word| {
        let ahead = &reading.text.bytes[word.start..];
        reading.gap_before(next).len() <= 3
            && AFTER.iter().any(|form| ahead.starts_with(form.as_bytes()))
    })
}

fn folded(forms: &[&str]) -> Vec<String> {
    forms.iter().map(|form| fold(form).trim_matches(char::is_control).to_owned()).collect()
}
