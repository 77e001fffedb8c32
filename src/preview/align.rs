//! Works out what each token took the place of.
//!
//! The scrubber keeps no such record, as a sync has no use for one. But the text
//! between its tokens is the original's, in order, so the gaps are what it replaced.

use std::ops::Range;

use serde::Serialize;

use super::reveal::Revealed;
use crate::text::Scrubbed;

/// A stretch of a message. It has no `Debug`, since it may be unscrubbed.
#[derive(Serialize)]
pub struct Part {
    pub text: String,
    /// The label of the token that this is, or that took its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<&'static str>,
}

/// `text` in parts, with each of `places` as a part of its own.
pub fn split(
    text: &str,
    places: impl IntoIterator<Item = (Range<usize>, &'static str)>,
) -> Vec<Part> {
    let (mut parts, mut done) = (Vec::new(), 0);
    for (place, kind) in places {
        parts.push(Part { text: text[done..place.start].to_owned(), kind: None });
        done = place.end;
        parts.push(Part { text: text[place].to_owned(), kind: Some(kind) });
    }
    parts.push(Part { text: text[done..].to_owned(), kind: None });
    parts.retain(|part| !part.text.is_empty());
    parts
}

pub fn tokens(text: &Scrubbed) -> impl Iterator<Item = (Range<usize>, &'static str)> {
    text.tokens().map(|(place, token)| (place, token.label()))
}

/// The place in `before` of each token of `after`. `None` if the two do not line up.
pub fn replaced(before: &Revealed, after: &Scrubbed) -> Option<Vec<(Range<usize>, &'static str)>> {
    // Text that imitates a token has been given round brackets.
    let level = |text: &str| text.replace('[', "(").replace(']', ")");
    let (source, target) = (level(&before.text), level(after.as_str()));
    let tokens: Vec<_> = tokens(after).collect();
    let opening = &target[..tokens.first().map_or(target.len(), |(place, _)| place.start)];
    let mut start = source.starts_with(opening).then_some(opening.len())?;

    let mut places = Vec::with_capacity(tokens.len());
    for (index, (token, kind)) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1);
        let kept = &target[token.end..next.map_or(target.len(), |(next, _)| next.start)];
        let shortest = shortest_end(before, start, kept.is_empty())?;
        let end = shortest
            + match next {
                Some(_) => source[shortest..].find(kept)?,
                None => source[shortest..].strip_suffix(kept)?.len(),
            };
        places.push((start..end, *kind));
        start = end + kept.len();
    }
    Some(places)
}

/// Where a replacement that begins at `start` ends at the earliest.
fn shortest_end(before: &Revealed, start: usize, is_joined_to_next: bool) -> Option<usize> {
    let mark = before.marks.get(before.marks.partition_point(|mark| mark.start < start));
    match mark {
        Some(mark) if mark.start == start => Some(mark.end),
        Some(mark) if is_joined_to_next && !before.text[start..mark.start].contains(' ') => {
            Some(mark.start)
        }
        _ => Some(start + before.text[start..].chars().next()?.len_utf8()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Braces in `before` stand around marks.
    fn replaced_in(before: &str, after: &str) -> Option<Vec<String>> {
        let mut revealed = Revealed { text: String::new(), marks: Vec::new() };
        for (index, piece) in before.split(['{', '}']).enumerate() {
            let start = revealed.text.len();
            revealed.text.push_str(piece);
            revealed.marks.extend((index % 2 == 1).then_some(start..start + piece.len()));
        }
        let places = replaced(&revealed, &Scrubbed::new(after.into()))?;
        Some(places.into_iter().map(|(place, _)| revealed.text[place].to_owned()).collect())
    }

    #[test]
    fn each_token_finds_what_it_replaced() {
        for (before, after, expected) in [
            ("ask Ann Lee or Bo.", "ask [PERSON] or [PERSON].", &["Ann Lee", "Bo"][..]),
            ("{@Ann Lee} {@Bo Ray} hi", "[PERSON] [PERSON] hi", &["@Ann Lee", "@Bo Ray"]),
            ("{@Ann Lee}{@Bo Ray}", "[PERSON][PERSON]", &["@Ann Lee", "@Bo Ray"]),
            ("Jörg{@Bo Ray}", "[PERSON][PERSON]", &["Jörg", "@Bo Ray"]),
            ("at a.b@c.test.", "at [EMAIL].", &["a.b@c.test"]),
            ("[EMAIL] from 田中です", "(EMAIL) from [PERSON]です", &["田中"]),
            ("nothing", "nothing", &[]),
        ] {
            assert_eq!(replaced_in(before, after).unwrap(), expected, "{before}");
        }
    }

    #[test]
    fn texts_that_do_not_line_up_are_not_guessed_at() {
        assert_eq!(replaced_in("ask Ann now", "tell [PERSON] now"), None);
        assert_eq!(replaced_in("ask ", "ask [PERSON]"), None);
    }
}
