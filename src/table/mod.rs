//! The tables that leave, each a constant list of columns.
//!
//! The encoder, the reader, the gate and the reference page all walk that
//! list, so a field that is not on it cannot be written.

mod batch;
pub mod episode;
pub mod message;
pub mod participant;
pub mod response;
pub mod user;

pub use batch::{Batch, Cell, Origin};
pub use message::FILE_TYPES;

use crate::source::slack::RESOURCES;

/// What every Slack connection sends.
pub const CHAT: [&Table; 4] = [&message::TABLE, &participant::TABLE, &user::TABLE, &episode::TABLE];

/// Those, then `http_response`, then the resources. The store keeps positions in this list, so a
/// new table goes last.
pub static TABLES: [&Table; CHAT.len() + 1 + RESOURCES.len()] = {
    let (mut tables, mut index) = ([&response::TABLE; CHAT.len() + 1 + RESOURCES.len()], 0);
    while index < tables.len() {
        if index < CHAT.len() {
            tables[index] = CHAT[index];
        } else if index > CHAT.len() {
            tables[index] = &RESOURCES[index - CHAT.len() - 1].table;
        }
        index += 1;
    }
    tables
};

#[derive(Debug)]
pub struct Table {
    pub name: &'static str,
    /// Whole sentences, with Markdown's backticks around names.
    pub meaning: &'static str,
    /// The kind of the `id` column.
    pub id: Kind,
    /// The columns that follow `id`, `synced_at` and `deleted`.
    pub fields: &'static [Column],
}

#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub name: &'static str,
    pub kind: Kind,
    /// A phrase, with Markdown's backticks around names.
    pub meaning: &'static str,
    /// Whether it may be null in a row that is not deleted.
    pub is_nullable: bool,
    /// The table that is guaranteed to have a live row with this id.
    pub references: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    PersonId,
    RecordId,
    Time,
    Number,
    Flag,
    /// One of a fixed set of words.
    Word(&'static [&'static str]),
    /// This and the next are the only kinds that can hold a name.
    Text,
    /// Text that may be JSON, whose escapes could hide a name.
    Document,
    List(&'static Kind),
    /// Found only in lists.
    Object(&'static [Column]),
}

pub(crate) const fn column(name: &'static str, kind: Kind, meaning: &'static str) -> Column {
    Column { name, kind, meaning, is_nullable: false, references: None }
}

impl Column {
    pub(crate) const fn or_null(self) -> Self {
        Self { is_nullable: true, ..self }
    }

    pub(crate) const fn refers_to(self, table: &'static str) -> Self {
        Self { references: Some(table), ..self }
    }
}

impl Table {
    pub fn named(name: &str) -> Option<&'static Self> {
        TABLES.into_iter().find(|table| table.name == name)
    }

    pub fn index(&self) -> usize {
        TABLES.iter().take_while(|table| !std::ptr::eq(**table, self)).count()
    }

    /// The columns that all tables share, and all that a deleted row has.
    pub fn marker(&self) -> [Column; 3] {
        [
            column("id", self.id, "A run has at most one row for each id in a table"),
            column("synced_at", Kind::Time, "The same throughout a run, and later in each run"),
            column("deleted", Kind::Flag, "The row is withdrawn. A later run can bring it back"),
        ]
    }

    /// Every column, those of the marker first.
    pub fn columns(&self) -> Vec<Column> {
        self.marker().iter().chain(self.fields).copied().collect()
    }

    pub fn width(&self) -> usize {
        3 + self.fields.len()
    }
}

#[cfg(test)]
mod tests {
    use std::mem::discriminant;

    use super::*;

    #[test]
    fn a_reference_names_a_table_with_that_kind_of_id() {
        fn check(kind: Kind) {
            match kind {
                Kind::List(item) => check(*item),
                Kind::Object(columns) => columns.iter().for_each(|column| {
                    if let Some(name) = column.references {
                        let id = Table::named(name).expect(name).id;
                        let kind =
                            if let Kind::List(item) = column.kind { *item } else { column.kind };
                        assert_eq!(discriminant(&id), discriminant(&kind), "{column:?}");
                    }
                    check(column.kind);
                }),
                _ => {}
            }
        }
        TABLES.iter().for_each(|table| check(Kind::Object(table.fields)));
    }
}
