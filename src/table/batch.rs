//! Rows of one table, on their way to the gate.

use std::borrow::Cow;

use super::Table;
use crate::{
    pseudonym::{PersonId, RecordId},
    text::Scrubbed,
    time::Moment,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cell<'a> {
    Null,
    PersonId(PersonId),
    RecordId(RecordId),
    Time(Moment),
    Number(u64),
    Flag(bool),
    Word(&'static str),
    Text(Cow<'a, str>),
    /// The items of a list, or the fields of an object.
    Nested(Vec<Cell<'a>>),
}

/// What a row was made from, so that the gate can say where to look. It never leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin<'a> {
    /// The source's id for the channel.
    pub channel: Option<&'a str>,
    pub sent: Option<Moment>,
}

#[derive(Debug)]
pub struct Batch<'a> {
    table: &'static Table,
    /// Row after row, each as wide as the table.
    cells: Vec<Cell<'a>>,
    origins: Vec<Origin<'a>>,
}

impl<'a> Batch<'a> {
    pub fn new(table: &'static Table) -> Self {
        Self { table, cells: Vec::new(), origins: Vec::new() }
    }

    pub fn table(&self) -> &'static Table {
        self.table
    }

    pub fn len(&self) -> usize {
        self.origins.len()
    }

    pub fn is_empty(&self) -> bool {
        self.origins.is_empty()
    }

    /// Adds a row from its cells in column order. Those left out are null.
    pub fn push(&mut self, origin: Origin<'a>, cells: impl IntoIterator<Item = Cell<'a>>) {
        self.origins.push(origin);
        self.cells.extend(cells);
        self.cells.resize(self.origins.len() * self.table.width(), Cell::Null);
    }

    pub fn rows(&self) -> impl Iterator<Item = (Origin<'a>, &[Cell<'a>])> {
        self.origins.iter().copied().zip(self.cells.chunks_exact(self.table.width()))
    }
}

impl From<PersonId> for Cell<'_> {
    fn from(id: PersonId) -> Self {
        Self::PersonId(id)
    }
}

impl From<RecordId> for Cell<'_> {
    fn from(id: RecordId) -> Self {
        Self::RecordId(id)
    }
}

impl From<Moment> for Cell<'_> {
    fn from(moment: Moment) -> Self {
        Self::Time(moment)
    }
}

impl From<usize> for Cell<'_> {
    fn from(number: usize) -> Self {
        Self::Number(number as u64)
    }
}

impl From<bool> for Cell<'_> {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl<'a> From<&'a Scrubbed> for Cell<'a> {
    fn from(text: &'a Scrubbed) -> Self {
        Self::Text(Cow::Borrowed(text.as_str()))
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl Cell<'_> {
    pub fn as_id(&self) -> Option<&str> {
        match self {
            Self::PersonId(id) => Some(id.as_str()),
            Self::RecordId(id) => Some(id.as_str()),
            _ => None,
        }
    }
}
