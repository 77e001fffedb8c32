//! Text before and after scrubbing.
//!
//! A source makes [`RawText`], which cannot be printed or serialised. The
//! scrubber turns it into [`Scrubbed`] text, where [`Token`]s stand for what
//! was taken out.

mod raw;
mod scrubbed;

pub use raw::{Mark, Piece, RawText};
pub use scrubbed::{Scrubbed, Token};

/// Decodes a file that a person saved: UTF-8, or what its byte order mark says.
/// Anything else is refused, since a misread name would not be found in text.
pub(crate) fn decode(bytes: &[u8]) -> Option<std::borrow::Cow<'_, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    (!is_malformed).then_some(text)
}

/// Makes text from a source safe to print: a terminal acts on control characters.
pub fn printable(text: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.replace(steers, "\u{fffd}")
}
