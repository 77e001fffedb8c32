//! Payment cards: a network's prefix and length, a card's layout, and the Luhn check digit.

use super::number::Number;

pub fn is_card(number: &Number<'_>) -> bool {
    let digits = number.digits();
    // Times in milliseconds and most generated ids begin with 1, as no card does.
    let is_issued = matches!(
        (digits.len(), digits.as_slice()),
        (13 | 16 | 19, [4, ..])
            | (16, [5, ..] | [2, 2..=7, ..])
            | (15, [3, 4 | 7, ..])
            | (14, [3, 0 | 6 | 8, ..])
            | (16 | 19, [6, ..] | [3, 5, ..])
    );
    is_issued
        && matches!(number.lengths()[..], [_] | [4, 6, 4 | 5] | [4, 4, 4, 1..=4] | [4, 4, 4, 4, 3])
        && luhn_sum(&digits).is_multiple_of(10)
}

fn luhn_sum(digits: &[u8]) -> u32 {
    let value = |(place, &digit): (usize, &u8)| match place % 2 {
        0 => u32::from(digit),
        _ => u32::from(digit * 2 % 10 + digit / 5),
    };
    digits.iter().rev().enumerate().map(value).sum()
}

#[cfg(test)]
mod tests {
    use crate::{
        scrub::detect::{Found, check},
        text::Token,
    };

    #[test]
    fn cards_are_found_and_other_long_numbers_stay() {
        check(
            Found::Other(Token::Card),
            &[
                "«4111 1111 1111 1111» 12/27, «5555-5555-5555-4444», «378282246310005».",
                "«3714 496353 98431» and «6011111111111117»",
                "4111 1111 1111 1112 fails the check",
                "1704067200123452 is a time, 0.4111111111111111 a ratio",
            ],
        );
    }
}
