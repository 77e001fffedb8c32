//! Email addresses.

use std::ops::Range;

use crate::lexicon::letters::{self, Unspaced};

/// Endings that make `icon@2x.png` a file, and no address.
const FILE_TYPES: &[&str] = &["png", "jpg", "jpeg", "gif", "svg", "webp", "service", "js", "ts"];

pub fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices('@').filter_map(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let local = before.rsplit(|c| !is_in_address(c) && !"._%+-'".contains(c)).next()?;
        let local = local.trim_start_matches(|c| !is_in_address(c));
        let domain = after.split(|c| !is_in_address(c) && !".-".contains(c)).next()?;
        let domain = domain.split("..").next()?.trim_end_matches(['.', '-']);
        let (_, ending) = domain.rsplit_once('.')?;
        let is_domain = ending.len() >= 2
            && ending.starts_with(char::is_alphabetic)
            && !FILE_TYPES.contains(&ending);
        (is_domain && !local.is_empty()).then(|| at - local.len()..at + 1 + domain.len())
    })
}

/// A script without spaces is left out, or an address would take its sentence with it.
fn is_in_address(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || (!c.is_ascii()
            && (letters::is_letter(c) || letters::is_invisible(c))
            && Unspaced::of(c).is_none())
}

#[cfg(test)]
mod tests {
    use crate::scrub::detect::{Found, check};

    #[test]
    fn addresses_are_found() {
        check(
            Found::Address,
            &[
                "write to «a.b+c@mail.example.co.uk».",
                "_«o'neil@example.com»_, '«josé@bücher.example»'",
                "请发到«ab@example.cn»谢谢",
            ],
        );
    }

    #[test]
    fn other_uses_of_the_at_sign_stay() {
        check(Found::Address, &["react@18.2.0", "icon@2x.png", "meet @ 5.30", "root@localhost"]);
    }
}
