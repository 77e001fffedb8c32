//! Links that were typed as text, with no markup around them.

use std::sync::LazyLock;

use regex::Regex;

use super::{Finds, Found, pattern};

/// With no scheme, `main.rs/x` could be a link too. So it takes `www.`, or one of the
/// endings that are rarely a file's, and a path.
static URL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x)
        (?i-u: [a-z][a-z0-9+]{1,19}:// | \bwww\.[a-z0-9]
          | \b(?:[a-z0-9-]+\.)+
            (?:com|org|net|edu|gov|io|co|me|ly|gl|gg|ai|app|dev|tv|us|uk|de|fr|es|nl|jp|br|ru|cn|in
              |ca|au|eu|be|so|to|site|link|social|test|example|internal)
            (?::[0-9]+)?/ )
        [^\s<>"`|\u{3000}-\u{303f}\u{ff01}-\u{ff1f}]*"#,
    )
});

pub fn has_www(text: &str) -> bool {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b'.', bytes)
        .any(|dot| bytes[dot.saturating_sub(3)..dot].eq_ignore_ascii_case(b"www"))
}

pub fn find(text: &str, finds: &mut Finds) {
    for link in URL.find_iter(text) {
        let address = without_trailing_punctuation(link.as_str());
        let is_framework = address.to_ascii_lowercase().starts_with("asp.net/");
        if !address.ends_with("://") && !is_framework {
            finds.push((link.start()..link.start() + address.len(), Found::Link));
        }
    }
}

/// A closing bracket belongs to the link only if the link opened one.
fn without_trailing_punctuation(link: &str) -> &str {
    let (round, square) = (link.contains('('), link.contains('['));
    link.trim_end_matches(|c| match c {
        ')' => !round,
        ']' => !square,
        _ => ".,;:!?'*_~}".contains(c),
    })
}

#[cfg(test)]
mod tests {
    use crate::scrub::detect::{Found, check};

    #[test]
    fn typed_links_are_found() {
        check(
            Found::Link,
            &[
                "see «https://example.com/a?b=c#d».",
                "(«http://example.com/x») and «https://example.com/A_(b)»",
                "`«postgres://app:pw@db.example.com:5432/main»`",
                "*«www.example.org/a»* or «github.com/someone/repo»!",
            ],
        );
    }

    #[test]
    fn paths_and_file_names_stay() {
        check(
            Found::Link,
            &["src/main.rs", "Node.js/React", "and/or", "use https:// there", "a.b"],
        );
    }
}
