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
pub(crate) fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}
