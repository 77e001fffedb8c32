//! What a person wrote, free of any source's markup.

use std::fmt;

/// Unscrubbed text. It has no `Display` and no `Serialize`, and its `Debug`
/// shows only a length, so it cannot slip into a log, an error or a row.
/// The one way to show it is `preview::reveal`, for a preview that the owner asks for.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct RawText {
    text: String,
    /// Each mark stands at a byte offset of `text`, in order.
    marks: Vec<(usize, Mark)>,
}

/// Something that the source marked up, rather than left as typed.
#[derive(Clone, PartialEq, Eq)]
pub enum Mark {
    /// A mention, by the source's id for the person.
    Person(String),
    /// A mention, by the source's id for the channel.
    Channel(String),
    /// An address of any scheme, `mailto:` and `tel:` included. The label may be empty.
    Link { address: String, label: String },
    /// A file, whose name is already gone.
    File,
}

#[derive(Clone, Copy)]
pub enum Piece<'a> {
    Text(&'a str),
    Mark(&'a Mark),
}

impl RawText {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), marks: Vec::new() }
    }

    pub fn push_str(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn push_mark(&mut self, mark: Mark) {
        self.marks.push((self.text.len(), mark));
    }

    /// Ends the current line, unless nothing stands on it.
    pub fn end_line(&mut self) {
        let ends_in_mark = self.marks.last().is_some_and(|(at, _)| *at == self.text.len());
        if ends_in_mark || !(self.text.is_empty() || self.text.ends_with('\n')) {
            self.text.push('\n');
        }
    }

    /// Adds `other` on a line of its own, unless it is empty.
    pub fn push_line(&mut self, other: RawText) {
        if !other.is_empty() {
            self.end_line();
            let shift = self.text.len();
            self.marks.extend(other.marks.into_iter().map(|(at, mark)| (at + shift, mark)));
            self.text.push_str(&other.text);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.marks.is_empty()
    }

    /// The content, in order. No text piece is empty, and no two are adjacent.
    pub(crate) fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let marks = self.marks.iter().map(|(at, mark)| (*at, Some(Piece::Mark(mark))));
        let mut start = 0;
        marks.chain([(self.text.len(), None)]).flat_map(move |(end, mark)| {
            let text = &self.text[std::mem::replace(&mut start, end)..end];
            (!text.is_empty()).then_some(Piece::Text(text)).into_iter().chain(mark)
        })
    }

    /// The source's ids of the people whom the text mentions.
    pub fn mentions(&self) -> impl Iterator<Item = &str> {
        self.marks.iter().filter_map(|(_, mark)| match mark {
            Mark::Person(id) => Some(id.as_str()),
            _ => None,
        })
    }
}

impl From<&str> for RawText {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), marks: Vec::new() }
    }
}

impl fmt::Debug for RawText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RawText({} bytes)", self.text.len())
    }
}
