//! Runs the gate over delivered rows.

use foldhash::HashMap;

use crate::{
    connection::Connection,
    error::Result,
    gate::Gate,
    json::Json,
    pseudonym::RecordId,
    readback::Found,
    table::{Batch, Cell, Origin, Table},
    text::printable,
};

/// Below this a malformed row is searched as plain text.
const DEEPEST: usize = 8;

pub struct NameCheck {
    gate: Gate,
    /// The source's id for each channel, by its pseudonym.
    channels: HashMap<RecordId, String>,
}

#[derive(Default)]
pub struct Names {
    /// Where each stands.
    pub in_latest: Vec<String>,
    pub in_superseded: usize,
}

impl NameCheck {
    pub fn new(connection: &Connection) -> Result<Self> {
        let key = connection.saved.key()?;
        let channels = connection.store.channels()?.into_iter().map(|stored| stored.channel.id);
        let channels = channels.map(|id| (key.channel(&id), id)).collect();
        Ok(Self { gate: connection.gate(&connection.saved.settings()?)?, channels })
    }

    pub fn check(&self, table: &'static Table, found: Found<'_>) -> Names {
        let file = || printable(&found.file.path);
        let [latest, superseded] = [found.latest, found.superseded].map(|rows| {
            let mut batch = Batch::new(table);
            rows.into_iter().for_each(|cells| batch.push(self.origin(&cells), cells));
            batch
        });
        let survivors = self.gate.survivors(&latest).map(|place| format!("{place}, in {}", file()));
        let malformed = found.malformed.iter().filter(|text| {
            let row = serde_json::from_str(text);
            row.map_or_else(|_| self.gate.names().survive_in(text), |row| self.has_name(row, 0))
        });
        let malformed = malformed.map(|_| format!("a malformed row, in {}", file()));
        Names {
            in_latest: survivors.chain(malformed).collect(),
            in_superseded: self.gate.survivors(&superseded).count(),
        }
    }

    fn origin(&self, cells: &[Cell<'_>]) -> Origin<'_> {
        let channel = cells.iter().find_map(|cell| match cell {
            Cell::RecordId(id) => self.channels.get(id).map(String::as_str),
            _ => None,
        });
        Origin { channel, sent: None }
    }

    /// In a row of the wrong shape, any string could hold a name.
    fn has_name(&self, value: Json<'_>, depth: usize) -> bool {
        let inner = value
            .list()
            .or_else(|| Some(value.object()?.fields().map(|(_, value)| value).collect()));
        match inner.filter(|_| depth < DEEPEST) {
            Some(values) => values.into_iter().any(|value| self.has_name(value, depth + 1)),
            None => self.gate.names().survive_in(&value.text().unwrap_or(value.source().into())),
        }
    }
}
