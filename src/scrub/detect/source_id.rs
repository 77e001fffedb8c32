//! Ids in Slack's shape, typed as text, whether or not anyone lists them.

use std::sync::LazyLock;

use regex::Regex;

use super::{Finds, Found, pattern};
use crate::{scrub::edits::PERSON, text::Token};

/// A letter for the kind, a zero, and 7 to 9 more characters. Ids with no zero there
/// exist too, but cannot be told from part numbers.
static ID: LazyLock<Regex> = LazyLock::new(|| pattern("[UWBCGDTES]0[A-Z0-9]{7,9}"));

pub fn find(text: &str, finds: &mut Finds) {
    let is_in_code = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
    for id in ID.find_iter(text) {
        if !is_in_code(id.start().wrapping_sub(1)) && !is_in_code(id.end()) {
            let token = match id.as_str().as_bytes()[0] {
                b'U' | b'W' | b'B' => PERSON,
                b'C' | b'G' | b'D' => Token::Channel,
                _ => Token::Redacted,
            };
            finds.push((id.range(), Found::Id(token)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scrub::detect::check;

    #[test]
    fn ids_are_found() {
        check(Found::Id(PERSON), &["user=«U024BE7LH»", "id_«W012A3CDE4F»"]);
        check(Found::Id(Token::Channel), &["in «C0123456789»."]);
    }

    #[test]
    fn other_codes_stay() {
        check(Found::Id(PERSON), &["error E0308", "UNDERSTOOD", "SKU0123456789", "B2B2024Q1"]);
    }
}
