//! The scrubbed rows of the optional tables, and the summaries made of them.

use std::ops::RangeInclusive;

use foldhash::HashSet;
use rusqlite::{OptionalExtension, Row, params};
use serde::{Deserialize, Serialize};

use super::{ChannelNumber, Lookup, State, Store, SyncNumber, codec::Packed};
use crate::{
    error::Result,
    pseudonym::{PersonId, RecordId},
    roster::Epoch,
    source::Value,
    table::{TABLES, Table},
    text::Scrubbed,
    time::Moment,
};

/// The channel of what belongs to none.
pub const WORKSPACE: ChannelNumber = 0;
/// The thread of what belongs to none.
pub(super) const NO_THREAD: i64 = -1;

const COLUMNS: &str = "thread, kind, id, message, owner, fingerprint, revision, written, content";

#[derive(Debug)]
pub struct StoredItem {
    pub table: &'static Table,
    pub id: RecordId,
    pub thread: Option<Moment>,
    pub message: Option<Moment>,
    pub owner: Option<PersonId>,
    /// Keyed digests of the content, and of the revision, at the source.
    pub fingerprint: i64,
    pub revision: i64,
    pub written: SyncNumber,
    /// `None` if it is deleted or left out.
    pub content: Option<ItemCopy>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ItemCopy {
    /// The texts are scrubbed.
    pub values: Vec<Value<PersonId, String>>,
    pub made: Option<Moment>,
    pub epoch: Epoch,
}

/// A [`crate::source::Listing`] whose text has been through the scrubber.
pub struct ScrubbedListing {
    pub channel: ChannelNumber,
    pub table: &'static Table,
    pub items: Vec<StoredItem>,
    pub unread: Vec<RecordId>,
    pub is_complete: bool,
    pub is_live: bool,
}

pub struct Abstract {
    pub title: Scrubbed,
    pub text: Scrubbed,
}

impl StoredItem {
    fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        let (thread, kind): (i64, u8) = (row.get(0)?, row.get(1)?);
        Ok(Self {
            table: TABLES
                .get(usize::from(kind))
                .ok_or(rusqlite::Error::IntegralValueOutOfRange(1, kind.into()))?,
            id: row.get(2)?,
            thread: (thread != NO_THREAD).then(|| Moment::from_micros(thread)),
            message: row.get(3)?,
            owner: row.get(4)?,
            fingerprint: row.get(5)?,
            revision: row.get(6)?,
            written: row.get(7)?,
            content: row.get::<_, Option<Packed<_>>>(8)?.map(|packed| packed.0),
        })
    }

    fn key(&self, channel: ChannelNumber) -> (ChannelNumber, i64, u8, &str) {
        (
            channel,
            self.thread.map_or(NO_THREAD, Moment::micros),
            self.table.index() as u8,
            self.id.as_str(),
        )
    }
}

impl Store {
    pub fn put_listing(&self, listing: &ScrubbedListing, state: &State) -> Result<()> {
        let ScrubbedListing { channel, table, items, unread, is_complete, is_live } = listing;
        self.put_items(*channel, items, *is_live, state)?;
        if *is_complete {
            let shown: HashSet<_> = items.iter().map(|item| &item.id).chain(unread).collect();
            let sql = "SELECT id FROM item WHERE channel = ? AND thread = ? AND kind = ? AND content IS NOT NULL";
            let held: Vec<RecordId> =
                self.query(sql, (channel, NO_THREAD, table.index() as u8), |row| row.get(0))?;
            for id in held.iter().filter(|id| !shown.contains(id)) {
                self.erase((*channel, NO_THREAD, table.index() as u8, id.as_str()), state.sync)?;
            }
        }
        Ok(())
    }

    /// An export neither replaces what the API said nor revives what it deleted.
    pub(super) fn put_items(
        &self,
        channel: ChannelNumber,
        items: &[StoredItem],
        is_live: bool,
        state: &State,
    ) -> Result<()> {
        let mut upsert = self.db.prepare_cached(
            "INSERT INTO item VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11)
             ON CONFLICT DO UPDATE SET message = ?5, owner = ?6, fingerprint = ?7, revision = ?8,
                 written = ?9, is_live = ?10, content = ?11
             WHERE (fingerprint != ?7 OR revision != ?8 OR written < ?12 OR ?10 > is_live)
                 AND (?10 OR NOT is_live OR (written < ?12 AND fingerprint != 0))",
        )?;
        for item in items {
            let (channel, thread, kind, id) = item.key(channel);
            let StoredItem { message, owner, fingerprint, revision, written, content, .. } = item;
            let (owner, content) =
                (owner.as_ref().map(PersonId::as_str), content.as_ref().map(Packed));
            let values = params![
                channel,
                thread,
                kind,
                id,
                message,
                owner,
                fingerprint,
                revision,
                written,
                is_live,
                content,
                state.rescrub_from
            ];
            if let (1, Some(thread)) = (upsert.execute(values)?, item.thread) {
                self.note_change(channel, thread)?;
            }
        }
        Ok(())
    }

    /// Deletes the items that the messages sent at `shown`, in `threads`, no longer carry.
    pub(super) fn erase_absent_items(
        &self,
        channel: ChannelNumber,
        (first, last): (Moment, Moment),
        shown: &[Moment],
        items: &[StoredItem],
        sync: SyncNumber,
    ) -> Result<()> {
        let shown: HashSet<_> = shown.iter().collect();
        let carried: HashSet<_> = items.iter().map(|item| item.id).collect();
        for held in self.items_of_threads((channel, first, last))? {
            let is_shown = held.message.is_some_and(|sent| shown.contains(&sent));
            if held.content.is_some() && is_shown && !carried.contains(&held.id) {
                self.erase(held.key(channel), sync)?;
                self.note_change(channel, held.thread.unwrap_or_default())?;
            }
        }
        Ok(())
    }

    pub(super) fn items_of_threads(
        &self,
        range: (ChannelNumber, Moment, Moment),
    ) -> Result<Vec<StoredItem>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM item WHERE channel = ? AND thread BETWEEN ? AND ? ORDER BY thread"
        );
        self.query(&sql, range, StoredItem::from_row)
    }

    /// Those of a channel, or of the workspace, that are part of no message.
    pub fn loose_items(&self, channel: ChannelNumber) -> Result<Vec<StoredItem>> {
        let sql = format!("SELECT {COLUMNS} FROM item WHERE channel = ? AND thread = ?");
        self.query(&sql, (channel, NO_THREAD), StoredItem::from_row)
    }

    /// Erases what is someone's own, and what their posts shared. Returns the loose ones among those.
    pub fn forget_items_of(&self, person: PersonId) -> Result<Vec<RecordId>> {
        self.forget_items("owner = ?1 OR (channel, message) IN (SELECT channel, sent FROM message WHERE sender = ?1)", [person.as_str()])
    }

    /// The same for the messages of a channel, which is given by the source's id.
    pub fn forget_items_in(
        &self,
        channel: &str,
        sent: RangeInclusive<Moment>,
    ) -> Result<Vec<RecordId>> {
        let condition = "channel = (SELECT number FROM channel WHERE id = ?) AND coalesce(message, 0) BETWEEN ? AND ?";
        self.forget_items(condition, (channel, sent.start(), sent.end()))
    }

    fn forget_items(
        &self,
        condition: &str,
        parameters: impl rusqlite::Params,
    ) -> Result<Vec<RecordId>> {
        let sql = format!("UPDATE item SET content = NULL WHERE {condition} RETURNING id, thread");
        let erased: Vec<(RecordId, i64)> = self.query(&sql, parameters, |row| row.try_into())?;
        Ok(erased
            .into_iter()
            .filter(|(_, thread)| *thread == NO_THREAD)
            .map(|(id, _)| id)
            .collect())
    }

    /// Drops a copy that the options leave out. A full sync reads it again.
    pub fn discard_item(&self, channel: ChannelNumber, item: &StoredItem) -> Result<()> {
        let sql = "UPDATE item SET content = NULL WHERE (channel, thread, kind, id) = (?, ?, ?, ?)";
        self.execute(sql, item.key(channel)).map(drop)
    }

    fn erase(
        &self,
        (channel, thread, kind, id): (ChannelNumber, i64, u8, &str),
        sync: SyncNumber,
    ) -> Result<()> {
        let sql = "UPDATE item SET written = ?, fingerprint = 0, revision = 0, is_live = 1, content = NULL
                   WHERE (channel, thread, kind, id) = (?, ?, ?, ?)";
        self.execute(sql, (sync, channel, thread, kind, id)).map(drop)
    }

    pub fn summary(&self, digest: i64) -> Result<Option<Abstract>> {
        let read = |row: &Row<'_>| {
            Ok(Abstract { title: Scrubbed::new(row.get(0)?), text: Scrubbed::new(row.get(1)?) })
        };
        let sql = "SELECT title, text FROM summary WHERE digest = ?";
        Ok(self.db.prepare_cached(sql)?.query_row([digest], read).optional()?)
    }

    pub fn put_summary(&self, digest: i64, Abstract { title, text }: &Abstract) -> Result<()> {
        self.execute(
            "REPLACE INTO summary VALUES (?, ?, ?)",
            (digest, title.as_str(), text.as_str()),
        )
        .map(drop)
    }

    /// A summary goes with the text that it was made from.
    pub fn keep_only_summaries(&self, digests: &HashSet<i64>) -> Result<()> {
        let held: Vec<i64> = self.query("SELECT digest FROM summary", [], |row| row.get(0))?;
        let mut stale = held.into_iter().filter(|digest| !digests.contains(digest));
        stale.try_for_each(|digest| {
            self.execute("DELETE FROM summary WHERE digest = ?", [digest]).map(drop)
        })
    }
}

impl Lookup {
    /// Whether a loose item has been written at this revision since `since`.
    pub fn holds_item(
        &self,
        channel: ChannelNumber,
        table: &Table,
        id: RecordId,
        revision: i64,
        since: SyncNumber,
    ) -> Result<bool> {
        let sql = "SELECT 1 FROM item WHERE (channel, thread, kind, id, revision) = (?, ?, ?, ?, ?) AND written >= ?";
        let key = (channel, NO_THREAD, table.index() as u8, id.as_str(), revision, since);
        Ok(self.0.prepare_cached(sql)?.exists(key)?)
    }
}
