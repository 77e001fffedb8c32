//! US social security numbers.

use super::number::Number;

pub fn is_social_security(number: &Number<'_>) -> bool {
    let is_introduced = || number.is_introduced_by(&["ssn", "social", "itin", "ss"]);
    match number.lengths()[..] {
        [3, 2, 4] => {
            // No number is issued with a group of zeros.
            let has_zeros =
                number.as_str().split(['-', ' ']).any(|group| group.bytes().all(|b| b == b'0'));
            (number.as_str().matches('-').count() == 2 && !has_zeros) || is_introduced()
        }
        [9] => is_introduced(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use crate::{
        scrub::detect::{Found, check},
        text::Token,
    };

    #[test]
    fn the_layout_or_the_word_gives_one_away() {
        check(
            Found::Other(Token::NationalId),
            &[
                "it is «123-45-6789».",
                "SSN: «123456789», social security number «123 45 6789»",
                "order 123456789, 123 45 6789, 123-00-6789, PART-123-45-6789",
            ],
        );
    }
}
