//! The one door through which raw text becomes something that can be shown.

use std::ops::Range;

use crate::{
    roster::{Person, Roster},
    scrub::{References, repeats_address},
    text::{Mark, Piece, RawText},
};

/// Unscrubbed text, much as Slack shows it.
pub struct Revealed {
    pub text: String,
    /// The places of mentions and files, each of which is replaced whole. In order.
    pub marks: Vec<Range<usize>>,
}

/// What the scrubber keeps of a mark is spelled here as it is there, so that the two line up.
pub fn reveal(raw: &RawText, roster: &Roster, references: &dyn References) -> Revealed {
    let (mut text, mut marks) = (String::new(), Vec::new());
    for piece in raw.pieces() {
        let start = text.len();
        match piece {
            Piece::Text(plain) => text.push_str(plain),
            Piece::Mark(Mark::Link { address, label }) => {
                if !repeats_address(label, address) {
                    text.extend([label, " "]);
                }
                let bare = ["mailto:", "tel:"].iter().find_map(|it| address.strip_prefix(it));
                text.push_str(bare.filter(|bare| !bare.is_empty()).unwrap_or(address));
            }
            Piece::Mark(Mark::Channel(id)) => {
                text.extend(["#", references.shared_channel(id).unwrap_or(id)]);
            }
            Piece::Mark(Mark::Person(id)) => {
                text.extend(["@", name_of(id, roster)]);
                marks.push(start..text.len());
            }
            Piece::Mark(Mark::File) => {
                text.push_str("(a file)");
                marks.push(start..text.len());
            }
        }
    }
    Revealed { text, marks }
}

/// The best name that the roster has for someone, or else their id.
pub fn name_of<'a>(id: &'a str, roster: &'a Roster) -> &'a str {
    roster.get(id).and_then(Person::name).unwrap_or(id)
}
