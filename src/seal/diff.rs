//! Compares the rows that should exist with those that the ledger says were sent.

use crate::{
    store::{Entry, Ledger, RowId, SyncNumber},
    table::{Batch, Cell, Origin, TABLES, Table},
    time::Moment,
};

/// What holds for every row of a run.
#[derive(Clone, Copy)]
pub struct Terms {
    pub sync: SyncNumber,
    pub synced_at: Moment,
    /// Rows sent before this are sent again.
    pub resend_from: SyncNumber,
    /// Rows sent after this went elsewhere, or in a run that was abandoned.
    pub delivered: SyncNumber,
    /// Nothing has gone to this destination, so it has nothing to delete.
    pub is_first_run: bool,
}

impl Terms {
    fn has_reached(&self, entry: &Entry) -> bool {
        (self.resend_from..=self.delivered).contains(&entry.sent_in)
    }
}

pub type Version = [u8; 8];

/// A digest of what a row is made from. The text that it ends up with is left
/// out, so a row is not sent again just because the roster grew.
pub fn version(parts: impl IntoIterator<Item = i64>) -> Version {
    // The finaliser of SplitMix64. The parts are keyed digests already.
    let mix = |mut x: u64| {
        x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        x ^ (x >> 31)
    };
    parts.into_iter().fold(1, |digest, part| mix(mix(digest) ^ part.cast_unsigned())).to_le_bytes()
}

/// The rows to send, by table.
pub struct Rows<'a>([Batch<'a>; TABLES.len()]);

impl<'a> Rows<'a> {
    pub fn new() -> Self {
        Self(TABLES.map(Batch::new))
    }

    pub fn into_batches(self) -> impl Iterator<Item = Batch<'a>> {
        self.0.into_iter()
    }
}

pub struct Diff<'r, 'a> {
    terms: Terms,
    rows: &'r mut Rows<'a>,
    old: &'r Ledger,
    new: Vec<Entry>,
}

impl<'r, 'a> Diff<'r, 'a> {
    pub fn new(terms: Terms, old: &'r Ledger, rows: &'r mut Rows<'a>) -> Self {
        Self { terms, rows, old, new: Vec::with_capacity(old.entries.len().max(4)) }
    }

    /// Says that a row should exist, and sends it unless the recipient has this version.
    pub fn put<C>(
        &mut self,
        table: &Table,
        id: RowId,
        version: Version,
        origin: Origin<'a>,
        cells: impl FnOnce() -> C,
    ) -> bool
    where
        C: IntoIterator<Item = Cell<'a>>,
    {
        let held = self
            .old
            .live(table, id)
            .filter(|entry| entry.version == Some(version) && self.terms.has_reached(entry));
        let entry =
            held.unwrap_or_else(|| self.send(table.index(), id, Some(version), origin, cells()));
        self.new.push(entry);
        held.is_none()
    }

    pub fn was_sent(&self, table: &Table, id: RowId) -> bool {
        self.old.live(table, id).is_some()
    }

    /// Leaves a row as the recipient has it, if they have it.
    pub fn leave(&mut self, table: &Table, id: RowId) {
        self.new.extend(self.old.live(table, id));
    }

    /// Deletes every row that was neither put nor left, and returns the new entries.
    pub fn finish(mut self) -> Vec<Entry> {
        self.new.sort_unstable_by_key(Entry::key);
        let kept = self.new.len();
        for old in &self.old.entries {
            if self.new[..kept].binary_search_by_key(&old.key(), Entry::key).is_ok() {
                continue;
            }
            let is_told = old.version.is_none() && self.terms.has_reached(old);
            let entry = if is_told {
                *old
            } else {
                self.send(old.table.into(), old.id, None, Origin::default(), [])
            };
            self.new.push(entry);
        }
        if self.new.len() > kept {
            self.new.sort_unstable_by_key(Entry::key);
        }
        self.new
    }

    fn send(
        &mut self,
        table: usize,
        id: RowId,
        version: Option<Version>,
        origin: Origin<'a>,
        fields: impl IntoIterator<Item = Cell<'a>>,
    ) -> Entry {
        let is_deleted = version.is_none();
        if let Some(batch) =
            self.rows.0.get_mut(table).filter(|_| !(is_deleted && self.terms.is_first_run))
        {
            let id = match id {
                RowId::Person(id) => id.into(),
                RowId::Record(id) => id.into(),
            };
            batch.push(
                origin,
                [id, self.terms.synced_at.into(), is_deleted.into()].into_iter().chain(fields),
            );
        }
        Entry { table: table as u8, id, version, sent_in: self.terms.sync }
    }
}
