//! Phone numbers.
//!
//! Chat is full of other long numbers, so a phone number needs a `+`, a layout
//! that only phone numbers have, or a word such as "call" before it.

use std::ops::Range;

use super::number::Number;

#[rustfmt::skip]
const INTRODUCTIONS: &[&str] = &[
    "phone", "telephone", "tel", "ph", "call", "calling", "cell", "mobile", "mob", "fax", "dial", "sms",
    "text", "whatsapp", "ring", "reach", "telefon", "handy", "telefono", "telefone", "celular",
    "portable", "téléphone", "teléfono", "電話", "电话", "手机", "携帯", "전화", "тел",
];

/// The place of `number`, with its `+` or opening bracket, if it is a phone number.
pub fn place(number: &Number<'_>) -> Option<Range<usize>> {
    let (digits, lengths, place) = (number.digits(), number.lengths(), number.place());
    let before = number.before();
    let is_international = before.ends_with('+') && digits[0] != 0 && !is_amount(number, &lengths);
    let is_phone = match digits.len() {
        8..=15 if is_international => true,
        7..=15 if !is_other_number(number, &lengths) => {
            has_national_layout(number, &digits, &lengths)
                || number.is_introduced_by(INTRODUCTIONS)
                    && !number.is_introduced_by(&["id", "api", "function", "took", "port", "ports"])
        }
        _ => false,
    };
    let lead = before.strip_suffix('+').unwrap_or(before);
    let opens = number.as_str().split('(').next().is_some_and(|head| head.contains(')'));
    let lead = lead.strip_suffix('(').filter(|_| opens).unwrap_or(lead);
    is_phone.then_some(lead.len()..place.end)
}

fn has_national_layout(number: &Number<'_>, digits: &[u8], lengths: &[usize]) -> bool {
    let has_area_code = number.before().ends_with('(') && number.as_str().contains(')');
    // Three columns of a table are no phone number, but three groups after a bracket are.
    let is_punctuated = number.as_str().contains(|c: char| !c.is_ascii_digit() && c != ' ');
    match (lengths, digits) {
        // North America.
        ([3, 3, 4], [2..=9, ..]) | ([1, 3, 3, 4], [1, 2..=9, ..]) => true,
        // A trunk zero or an international prefix, as in most other countries.
        ([2..=5, _, ..], [0, 1..=9, ..]) => (9..=12).contains(&digits.len()),
        ([2..=5, _, ..], [0, 0, 1..=9, ..]) => digits.len() >= 11,
        // British mobiles, and Chinese ones.
        ([11], [0, 7, ..]) | ([3, 4, 4], [1, 3..=9, ..]) => true,
        // India and Brazil.
        ([5, 5], [6..=9, ..]) => true,
        ([2, 4 | 5, 4], _) => is_punctuated && has_area_code,
        _ => has_area_code && digits.len() >= 9,
    }
}

/// Dates, times, addresses, versions and decimals.
fn is_other_number(number: &Number<'_>, lengths: &[usize]) -> bool {
    let has_dots = number.as_str().contains('.');
    let is_year =
        |group: usize| matches!(&number.text[number.groups[group].clone()][..2], "19" | "20");
    match lengths {
        [4, 1 | 2, 1 | 2, ..] if is_year(0) => true,
        [1 | 2, 1 | 2, 4, ..] if is_year(2) => true,
        [2, 2, 2, rest @ ..] if !number.as_str().as_bytes()[..8].contains(&b' ') => {
            rest != [2, 2] || number.as_str().contains(' ')
        }
        [4, 4] => is_year(0) && is_year(1) || has_dots,
        [_, _] | [_, _, _, _] => has_dots && lengths != [1, 3, 3, 4],
        _ => false,
    }
}

/// `+1234567.89` and `+12 345 678` are gains, not calls abroad.
fn is_amount(number: &Number<'_>, lengths: &[usize]) -> bool {
    let before = number.before().trim_end_matches('+');
    let is_sum = before.ends_with(|c: char| c.is_ascii_digit());
    is_sum || matches!(lengths, [_, _] if number.as_str().contains('.') && lengths[1] < 9)
}

#[cfg(test)]
mod tests {
    use crate::{
        scrub::detect::{Found, check},
        text::Token,
    };

    const PHONE: Found = Found::Other(Token::Phone);

    #[test]
    fn national_and_international_forms_are_found() {
        check(
            PHONE,
            &[
                "«+1 415 555 0134», «+14155550134» or «+44 (0)20 7946 0958».",
                "«(415) 555-0134» / «415.555.0134» / «1-800-555-0199»",
                "«020 7946 0958», «07700 900123», «07700900123», «030/1234567»",
                "«06 12 34 56 78» et «01.23.45.67.89», «0049 30 123456»",
                "«(+49) 30 123456», «(11) 91234-5678», «03-1234-5678», «98765 43210»",
                "call me on «555-0134», cell: «4155550134», 电话«13800138000»",
                "«415-555-0134» 24 hours a day, «415-555-0135»x12",
            ],
        );
    }

    #[test]
    fn other_numbers_stay() {
        check(
            PHONE,
            &[
                "call on 2024-01-15 10:30:00, 01/02/2024 1030 or 03-04-24 1200",
                "ts 1704067200.000100 and 1704067200123, order 4155550134",
                "$1,234,567.89 and 12 345 678 rows, +1234567.89, 0.123456789",
                "v10.0.19045.3803, 10.100.200.250, PROJ-415-555-0134, #41555501",
                "call in 2023-2024, ports 8080-8090, 550e8400-0123-4567-8901-446655440000",
                "2024-01-15T10:30:00+01:00 and 1 2 3 4 5 6 7 8 9 10",
            ],
        );
    }
}
