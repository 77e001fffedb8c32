//! The scrubbed copy of each message.

use std::{ops::RangeInclusive, path::Path};

use rusqlite::{Connection, OptionalExtension, Row, params};

use super::{ChannelNumber, State, Store, SyncNumber};
use crate::{
    error::Result, pseudonym::PersonId, roster::Epoch, source::Skip, table::FILE_TYPES,
    text::Scrubbed, time::Moment,
};

const POST: i64 = 0;
pub(super) const DELETED: i64 = -1;

/// Read from the API, and so at least as new as any export's copy.
const LIVE: u8 = 1;
pub(super) const BROADCAST: u8 = 2;
const FROM_APP: u8 = 4;
const FORWARD: u8 = 8;

/// What deleting sets. `?1` is the sync.
pub(super) const ERASE: &str = "UPDATE message SET written = ?1, state = -1, fingerprint = 0, sender = NULL, file_types = NULL, text = NULL";
const FORGET: &str =
    "UPDATE message SET state = ?, sender = NULL, file_types = NULL, text = NULL WHERE state = 0";
pub(super) const COLUMNS: &str =
    "thread, sent, edited, fingerprint, written, state, flags, sender, epoch, file_types, text";

#[derive(Debug)]
pub struct Message {
    pub thread: Moment,
    pub sent: Moment,
    pub edited: Option<Moment>,
    /// A keyed digest of the content at the source.
    pub fingerprint: i64,
    pub written: SyncNumber,
    pub is_broadcast: bool,
    pub content: Content,
}

#[derive(Debug)]
pub enum Content {
    Post(Copy),
    Skipped(Skip),
    Deleted,
}

#[derive(Debug)]
pub struct Copy {
    pub sender: PersonId,
    pub is_from_app: bool,
    pub is_forward: bool,
    pub file_types: Vec<&'static str>,
    pub text: Scrubbed,
    /// How far the roster had grown when the text was scrubbed.
    pub epoch: Epoch,
}

impl Content {
    /// The value of the `state` column, and the copy if there is one.
    fn parts(&self) -> (i64, Option<&Copy>) {
        match self {
            Self::Post(copy) => (POST, Some(copy)),
            Self::Skipped(skip) => (*skip as i64, None),
            Self::Deleted => (DELETED, None),
        }
    }
}

impl Message {
    pub(super) fn from_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        let flags: u8 = row.get(6)?;
        let content = match row.get(5)? {
            DELETED => Content::Deleted,
            POST => {
                let words =
                    row.get_ref(9)?.as_str_or_null()?.unwrap_or_default().split_terminator(',');
                Content::Post(Copy {
                    sender: row.get(7)?,
                    is_from_app: flags & FROM_APP != 0,
                    is_forward: flags & FORWARD != 0,
                    file_types: words
                        .map(|word| {
                            *FILE_TYPES.iter().find(|known| **known == word).unwrap_or(&"other")
                        })
                        .collect(),
                    text: Scrubbed::new(row.get(10)?),
                    epoch: Epoch(row.get(8)?),
                })
            }
            state => {
                let skip = Skip::ALL.into_iter().find(|skip| *skip as i64 == state);
                Content::Skipped(skip.ok_or(rusqlite::Error::IntegralValueOutOfRange(5, state))?)
            }
        };
        Ok(Self {
            thread: row.get(0)?,
            sent: row.get(1)?,
            edited: Some(row.get(2)?).filter(|edited| *edited != Moment::START),
            fingerprint: row.get(3)?,
            written: row.get(4)?,
            is_broadcast: flags & BROADCAST != 0,
            content,
        })
    }
}

impl Store {
    /// Writes each message unless the store's version is newer. Returns the
    /// earliest thread that changed.
    ///
    /// A later edit always wins. At the same edit, the API wins over an export,
    /// and only the API revives a deleted message. A withheld message replaces
    /// nothing, and a deletion replaces anything.
    pub(super) fn put_messages(
        &self,
        channel: ChannelNumber,
        messages: &[Message],
        is_live: bool,
        state: &State,
    ) -> Result<Option<Moment>> {
        let mut upsert = self.db.prepare_cached(&format!(
            "INSERT INTO message (channel, {COLUMNS}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12)
             ON CONFLICT DO UPDATE SET edited = max(edited, ?4), fingerprint = ?5, written = ?6, state = ?7,
                 flags = ?8, sender = ?9, epoch = ?10, file_types = ?11, text = ?12
             WHERE CASE
                 WHEN ?7 = {withheld} THEN FALSE
                 WHEN ?7 = {DELETED} THEN state != {DELETED}
                 WHEN ?4 < edited OR (fingerprint = ?5 AND written >= ?13) THEN FALSE
                 WHEN ?8 & {LIVE} THEN TRUE
                 ELSE state != {DELETED} AND (?4 > edited OR NOT flags & {LIVE} OR written < ?13)
             END",
            withheld = Skip::Withheld as i64
        ))?;
        let mut changed_from: Option<Moment> = None;
        for message in messages {
            let (kind, copy) = message.content.parts();
            let flags = [
                (is_live, LIVE),
                (message.is_broadcast, BROADCAST),
                (copy.is_some_and(|copy| copy.is_from_app), FROM_APP),
                (copy.is_some_and(|copy| copy.is_forward), FORWARD),
            ];
            let changes = upsert.execute(params![
                channel,
                message.thread,
                message.sent,
                message.edited.unwrap_or_default(),
                message.fingerprint,
                message.written,
                kind,
                flags.iter().filter(|(is_set, _)| *is_set).map(|(_, bit)| bit).sum::<u8>(),
                copy.map(|copy| copy.sender.as_str()),
                copy.map(|copy| copy.epoch.0),
                copy.filter(|copy| !copy.file_types.is_empty())
                    .map(|copy| copy.file_types.join(",")),
                copy.map(|copy| copy.text.as_str()),
                state.rescrub_from,
            ])?;
            if changes > 0 {
                changed_from =
                    Some(changed_from.map_or(message.thread, |from| from.min(message.thread)));
            }
        }
        Ok(changed_from)
    }

    /// How many posts a channel has, and when the first and the last were sent.
    pub fn extent(&self, channel: ChannelNumber) -> Result<(u64, Option<Moment>, Option<Moment>)> {
        let sql =
            "SELECT count(*), min(sent), max(sent) FROM message WHERE channel = ? AND state = ?";
        let (count, first, last): (i64, _, _) =
            self.db.query_row(sql, (channel, POST), |row| row.try_into())?;
        Ok((count.unsigned_abs(), first, last))
    }

    /// Erases the copy of each of someone's posts. Returns how many there were.
    pub fn forget_sender(&self, sender: PersonId) -> Result<usize> {
        self.execute(&format!("{FORGET} AND sender = ?"), (Skip::Forgotten as i64, sender.as_str()))
    }

    /// The same for the posts of a channel, which is given by the source's id.
    pub fn forget_messages(&self, channel: &str, sent: RangeInclusive<Moment>) -> Result<usize> {
        let sql = format!(
            "{FORGET} AND channel = (SELECT number FROM channel WHERE id = ?) AND sent BETWEEN ? AND ?"
        );
        self.execute(&sql, (Skip::Forgotten as i64, channel, sent.start(), sent.end()))
    }

    /// Why the message sent at `sent` was not kept, if it is known and was not.
    pub fn skip_of(&self, channel: ChannelNumber, sent: Moment) -> Result<Option<Skip>> {
        let sql = "SELECT state FROM message WHERE channel = ? AND thread = ? AND sent = ?";
        let states: Vec<i64> =
            self.query(sql, (channel, self.thread_of(channel, sent)?, sent), |row| row.get(0))?;
        Ok(Skip::ALL.into_iter().find(|skip| states.contains(&(*skip as i64))))
    }

    pub(super) fn thread_of(&self, channel: ChannelNumber, sent: Moment) -> Result<i64> {
        // Most begin their thread, which spares the search.
        let sql = "SELECT coalesce((SELECT thread FROM message WHERE channel = ?1 AND thread = ?2 AND sent = ?2),
                   (SELECT thread FROM message WHERE channel = ?1 AND sent = ?2), ?2)";
        Ok(self.db.query_row(sql, (channel, sent), |row| row.get(0))?)
    }

    /// Keeps what sealing made of a message: text with late names removed, or no text at all.
    pub fn rewrite(&self, channel: ChannelNumber, message: &Message) -> Result<()> {
        let (state, copy) = message.content.parts();
        let (text, epoch) = copy.map(|copy| (copy.text.as_str(), copy.epoch.0)).unzip();
        let sql = "UPDATE message SET state = ?, text = ?, epoch = ? WHERE channel = ? AND thread = ? AND sent = ?";
        self.execute(sql, (state, text, epoch, channel, message.thread, message.sent)).map(drop)
    }
}

/// A worker's own view of the store, to learn which messages need no scrubbing.
pub struct Lookup(pub(super) Connection);

impl Lookup {
    pub fn open(store: &Path) -> Result<Self> {
        super::connect(store).map(Self)
    }

    /// For each message, given as its thread, its time and its fingerprint,
    /// whether a copy of just that content has been written since `since`.
    pub fn holds(
        &mut self,
        channel: ChannelNumber,
        since: SyncNumber,
        messages: impl Iterator<Item = (Moment, Moment, i64)>,
    ) -> Result<Vec<bool>> {
        // One transaction spares a lock for each message.
        let snapshot = self.0.transaction()?;
        let mut find = snapshot.prepare_cached(
            "SELECT 1 FROM message WHERE channel = ? AND thread = ? AND sent = ? AND fingerprint = ? AND written >= ?",
        )?;
        let holds = |(thread, sent, fingerprint)| {
            Ok(find
                .query_row((channel, thread, sent, fingerprint, since), |_| Ok(()))
                .optional()?
                .is_some())
        };
        messages.map(holds).collect()
    }
}
