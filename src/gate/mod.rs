//! The last check before anything leaves. It has no off switch.
//!
//! Only [`Gate::check`] makes a [`Passed`], and only that can be encoded for a
//! destination. Text cells are searched for names by a matcher that shares no
//! code with the scrubber's. Every other cell is checked for its shape alone,
//! so a member called Sender or Png never trips the gate.

mod names;

use std::ops::Deref;

use foldhash::HashSet;

pub use names::Names;

use crate::{
    error::Result,
    json,
    roster::Roster,
    scrub::Rules,
    table::{Batch, Cell, Column, Kind, Origin},
    time::Moment,
};

pub struct Gate {
    names: Names,
}

/// Rows that the gate let through. They cannot be changed afterwards.
pub struct Passed<'a>(Batch<'a>);

impl<'a> Deref for Passed<'a> {
    type Target = Batch<'a>;

    fn deref(&self) -> &Batch<'a> {
        &self.0
    }
}

/// Where a name survived. It does not hold the name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Survivor {
    pub table: &'static str,
    pub field: &'static str,
    pub row: String,
    pub channel: Option<String>,
    pub sent: Option<Moment>,
}

impl Gate {
    pub fn new(roster: &Roster, rules: &Rules) -> Result<Self> {
        Ok(Self { names: Names::new(roster, rules)? })
    }

    pub fn names(&self) -> &Names {
        &self.names
    }

    pub fn check<'a>(&self, batch: Batch<'a>) -> Result<Passed<'a>, Survivor> {
        let survivor = self.survivors(&batch).next();
        survivor.map_or(Ok(Passed(batch)), Err)
    }

    /// One for each row that may not leave.
    pub fn survivors<'b>(&'b self, batch: &'b Batch<'_>) -> impl Iterator<Item = Survivor> + 'b {
        let columns = batch.table().columns();
        let mut passed: &[Cell<'_>] = &[];
        batch.rows().filter_map(move |(Origin { channel, sent }, cells)| {
            let Some((field, nested_sent)) = self.fault_in(&columns, cells, passed) else {
                passed = cells;
                return None;
            };
            let row = cells[0].as_id().unwrap_or_default().to_owned();
            let (table, channel) = (batch.table().name, channel.map(str::to_owned));
            Some(Survivor { table, field, row, channel, sent: nested_sent.or(sent) })
        })
    }

    /// The field at fault, and when the message that it belongs to was sent.
    /// Text that equals the cell above it, as a channel's name does, has passed already.
    fn fault_in(
        &self,
        columns: &[Column],
        cells: &[Cell<'_>],
        above: &[Cell<'_>],
    ) -> Option<Fault> {
        let (field, sent) =
            columns.iter().zip(cells).enumerate().find_map(|(index, (column, cell))| {
                let has_passed = matches!(cell, Cell::Text(_)) && above.get(index) == Some(cell);
                if has_passed { None } else { self.fault_of(column.name, column.kind, cell) }
            })?;
        let own_sent = columns.iter().zip(cells).find_map(|(column, cell)| match cell {
            Cell::Time(sent) if column.name == "sent_at" => Some(*sent),
            _ => None,
        });
        Some((field, sent.or(own_sent)))
    }

    /// In JSON, each string is read as a parser would read it.
    fn survives_in_document(&self, text: &str) -> bool {
        if !json::is_valid(text) {
            return self.names.survive_in(text);
        }
        let mut seen = HashSet::default();
        let mut strings = json::strings(text).map(|place| &text[place]);
        // Keys and other short strings repeat.
        strings.any(|literal| {
            (literal.len() > 20 || seen.insert(literal))
                && self.names.survive_in(&json::decode_string(literal))
        })
    }

    fn fault_of(&self, field: &'static str, kind: Kind, cell: &Cell<'_>) -> Option<Fault> {
        let is_sound = match (kind, cell) {
            (Kind::Text, Cell::Text(text)) => !self.names.survive_in(text),
            (Kind::Document, Cell::Text(text)) => !self.survives_in_document(text),
            (Kind::Word(words), Cell::Word(word)) => words.contains(word),
            (Kind::List(kind), Cell::Nested(items)) => {
                return items.iter().find_map(|item| self.fault_of(field, *kind, item));
            }
            (Kind::Object(columns), Cell::Nested(cells)) if columns.len() == cells.len() => {
                return self.fault_in(columns, cells, &[]);
            }
            (_, Cell::Null)
            | (Kind::PersonId, Cell::PersonId(_))
            | (Kind::RecordId, Cell::RecordId(_))
            | (Kind::Time, Cell::Time(_))
            | (Kind::Number, Cell::Number(_))
            | (Kind::Flag, Cell::Flag(_)) => true,
            _ => false,
        };
        (!is_sound).then_some((field, None))
    }
}

type Fault = (&'static str, Option<Moment>);

impl std::fmt::Display for Survivor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "field `{}` of {} row {}", self.field, self.table, self.row)?;
        if let Some(channel) = &self.channel {
            write!(f, ", channel {}", crate::text::printable(channel))?;
        }
        if let Some(sent) = self.sent {
            write!(f, ", message {} (sent {sent})", sent.to_decimal())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        pseudonym::Key,
        roster::{AliasKind, Profile, Status},
        table::{message, participant},
    };

    fn verdict(
        table: &'static crate::table::Table,
        column: &str,
        cell: Cell<'static>,
    ) -> Option<&'static str> {
        let mut roster = Roster::new(Key::derive("test"));
        roster.learn([
            Profile::new("U1", Status::default()).with(AliasKind::RealName, "Zelda Sender")
        ]);
        let cells = table
            .columns()
            .into_iter()
            .map(|c| if c.name == column { cell.clone() } else { Cell::Null });
        let mut batch = Batch::new(table);
        batch.push(Origin::default(), cells);
        Gate::new(&roster, &Rules::default())
            .unwrap()
            .check(batch)
            .err()
            .map(|survivor| survivor.field)
    }

    #[test]
    fn text_is_searched_and_every_other_cell_must_have_its_shape() {
        assert_eq!(verdict(&message::TABLE, "text", Cell::Text("ask zelda".into())), Some("text"));
        assert_eq!(verdict(&message::TABLE, "text", Cell::Text("ask [PERSON]".into())), None);
        assert_eq!(
            verdict(&message::TABLE, "sender_id", Cell::Text("harmless".into())),
            Some("sender_id")
        );
        assert_eq!(
            verdict(&message::TABLE, "file_types", Cell::Nested(vec![Cell::Word("cv")])),
            Some("file_types")
        );
        assert_eq!(verdict(&participant::TABLE, "role", Cell::Word("sender")), None);
    }
}
