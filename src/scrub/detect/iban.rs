//! International bank account numbers, by their checksum.

use std::sync::LazyLock;

use regex::Regex;

use super::{Finds, Found, pattern};
use crate::text::Token;

/// In one piece, or in groups of four. This may take in a word that follows the last group.
static CANDIDATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u)\b[a-z]{2}[0-9]{2}(?:[a-z0-9]{11,30}|(?:[ -][a-z0-9]{4}){2,7}(?:[ -][a-z0-9]{1,3})?)\b",
    )
});

pub fn find(text: &str, finds: &mut Finds) {
    for candidate in CANDIDATE.find_iter(text) {
        let whole = candidate.as_str();
        // One hash in 97 would pass the check.
        let is_hash = whole.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
            && whole[2..].contains(char::is_alphabetic);
        let mut ends = whole.rmatch_indices([' ', '-']).map(|(at, _)| at);
        let end = Some(whole.len())
            .filter(|_| is_valid(whole))
            .or_else(|| ends.find(|&end| is_valid(&whole[..end])));
        if let Some(end) = end.filter(|_| !is_hash) {
            finds.push((candidate.start()..candidate.start() + end, Found::Other(Token::Iban)));
        }
    }
}

fn is_valid(iban: &str) -> bool {
    let (head, account) = iban.split_at(4);
    let values = || account.chars().chain(head.chars()).filter_map(|c| c.to_digit(36));
    let remainder =
        values().fold(0, |rest, value| (rest * if value > 9 { 100 } else { 10 } + value) % 97);
    (15..=34).contains(&values().count()) && remainder == 1
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scrub::detect::check;

    #[test]
    fn only_a_right_checksum_counts() {
        check(
            Found::Other(Token::Iban),
            &[
                "pay «DE89370400440532013000» or «GB82 WEST 1234 5698 7654 32».",
                "«BE68 5390 0754 7034» from now on, «nl91abna0417164300»",
                "DE89370400440532013001 and GB82WEST12345698765433",
            ],
        );
    }
}
