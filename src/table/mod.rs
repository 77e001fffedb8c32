//! The tables that leave, each a constant list of columns.
//!
//! The encoder, the reader, the gate and the reference page all walk that
//! list, so a field that is not on it cannot be written.

mod batch;
pub mod episode;
pub mod message;
pub mod participant;
pub mod user;

pub use batch::{Batch, Cell, Origin};
pub use message::FILE_TYPES;

/// The store keeps positions in this list, so a new table goes last.
pub static TABLES: [&Table; 4] =
    [&message::TABLE, &participant::TABLE, &user::TABLE, &episode::TABLE];

#[derive(Debug)]
pub struct Table {
    pub name: &'static str,
    /// The kind of the `id` column.
    pub id: Kind,
    /// The columns that follow `id`, `synced_at` and `deleted`.
    pub fields: &'static [Column],
}

#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub name: &'static str,
    pub kind: Kind,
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
    /// The only kind that can hold a name.
    Text,
    List(&'static Kind),
    /// Found only in lists.
    Object(&'static [Column]),
}

const fn column(name: &'static str, kind: Kind) -> Column {
    Column { name, kind }
}

impl Table {
    pub fn named(name: &str) -> Option<&'static Self> {
        TABLES.into_iter().find(|table| table.name == name)
    }

    pub fn index(&self) -> usize {
        TABLES.iter().take_while(|table| !std::ptr::eq(**table, self)).count()
    }

    /// Every column, the three that all tables share first.
    pub fn columns(&self) -> Vec<Column> {
        let shared =
            [column("id", self.id), column("synced_at", Kind::Time), column("deleted", Kind::Flag)];
        shared.iter().chain(self.fields).copied().collect()
    }

    pub fn width(&self) -> usize {
        3 + self.fields.len()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_format_page_names_every_column_and_word() {
        fn check(section: &str, kind: Kind) {
            match kind {
                Kind::Word(words) => words
                    .iter()
                    .for_each(|word| assert!(section.contains(&format!("`{word}`")), "{word}")),
                Kind::List(item) => check(section, *item),
                Kind::Object(columns) => columns.iter().for_each(|column| {
                    assert!(section.contains(&format!("| `{}` |", column.name)), "{}", column.name);
                    check(section, column.kind);
                }),
                _ => {}
            }
        }
        let page = include_str!("../../docs/format.md");
        for table in TABLES {
            let section = page
                .split("\n### ")
                .find(|section| section.starts_with(&format!("`{}`", table.name)));
            check(section.expect(table.name), Kind::Object(table.fields));
        }
    }
}
