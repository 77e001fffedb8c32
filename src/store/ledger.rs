//! The ledger: which rows a recipient may hold, and in which version.

use foldhash::HashSet;
use rusqlite::ToSql;
use serde::{Deserialize, Serialize};

use super::{ChannelNumber, Store, SyncNumber, WORKSPACE, codec::Packed, items::NO_THREAD};
use crate::{
    error::Result,
    pseudonym::{PersonId, RecordId},
    table::Table,
    time::Moment,
};

/// The rows of one thread, or those of all users.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ledger {
    /// Sorted by table and id.
    pub entries: Vec<Entry>,
    /// The people in those rows who are not members, and so have a row of their own only while one refers to them.
    pub guests: Vec<PersonId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// A position in [`crate::table::TABLES`].
    pub table: u8,
    pub id: RowId,
    /// A digest of what the row was made from. `None` once it has been deleted.
    pub version: Option<[u8; 8]>,
    pub sent_in: SyncNumber,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum RowId {
    Person(PersonId),
    Record(RecordId),
}

impl Entry {
    pub fn key(&self) -> (u8, RowId) {
        (self.table, self.id)
    }
}

impl Ledger {
    /// The entry for a row, if that has been sent and not deleted since.
    pub fn live(&self, table: &Table, id: RowId) -> Option<Entry> {
        let index =
            self.entries.binary_search_by_key(&(table.index() as u8, id), Entry::key).ok()?;
        Some(self.entries[index]).filter(|entry| entry.version.is_some())
    }
}

impl Store {
    pub(super) fn ledgers(&self, range: impl rusqlite::Params) -> Result<Vec<(Moment, Ledger)>> {
        self.query("SELECT thread, entries, guests FROM ledger WHERE channel = ? AND thread BETWEEN ? AND ?", range, |row| {
            let guests: Option<Packed<_>> = row.get(2)?;
            let ledger = Ledger { entries: row.get::<_, Packed<_>>(1)?.0, guests: guests.map(|packed| packed.0).unwrap_or_default() };
            Ok((row.get(0)?, ledger))
        })
    }

    pub fn put_ledgers(
        &self,
        channel: ChannelNumber,
        ledgers: &[(impl ToSql, Ledger)],
    ) -> Result<()> {
        let mut replace = self.db.prepare_cached("REPLACE INTO ledger VALUES (?, ?, ?, ?)")?;
        for (thread, Ledger { entries, guests }) in ledgers {
            replace.execute((
                channel,
                thread,
                Packed(entries),
                (!guests.is_empty()).then_some(Packed(guests)),
            ))?;
        }
        Ok(())
    }

    pub fn user_ledger(&self) -> Result<Ledger> {
        self.ledger(WORKSPACE, 0)
    }

    /// That of the items which are part of no message.
    pub fn loose_ledger(&self, channel: ChannelNumber) -> Result<Ledger> {
        self.ledger(channel, NO_THREAD)
    }

    pub fn put_loose_ledger(&self, channel: ChannelNumber, ledger: Ledger) -> Result<()> {
        self.put_ledgers(channel, &[(NO_THREAD, ledger)])
    }

    /// That of the thread which holds the message sent at `sent`.
    pub fn ledger_of_message(&self, channel: ChannelNumber, sent: Moment) -> Result<Ledger> {
        self.ledger(channel, self.thread_of(channel, sent)?)
    }

    fn ledger(&self, channel: ChannelNumber, thread: i64) -> Result<Ledger> {
        Ok(self
            .ledgers((channel, thread, thread))?
            .pop()
            .map(|(_, ledger)| ledger)
            .unwrap_or_default())
    }

    pub fn put_user_ledger(&self, ledger: Ledger) -> Result<()> {
        self.put_ledgers(WORKSPACE, &[(Moment::START, ledger)])
    }

    /// Everyone who is not a member, and whom a row refers to.
    pub fn guests(&self) -> Result<HashSet<PersonId>> {
        let sql = "SELECT DISTINCT guests FROM ledger WHERE guests IS NOT NULL";
        let lists: Vec<Packed<Vec<PersonId>>> = self.query(sql, [], |row| row.get(0))?;
        Ok(lists.into_iter().flat_map(|list| list.0).collect())
    }
}
