//! Threads: as a source needs to know them, and whole, as sealing needs them.

use std::collections::BTreeMap;

use super::{
    ChannelNumber, Ledger, Message, State, Store, StoredItem, SyncNumber,
    messages::{COLUMNS, DELETED},
};
use crate::{
    error::Result,
    source::{HeldThread, Replies, ThreadState},
    time::Moment,
};

/// Sealing takes threads in lots of about this many messages, or this much text.
const LOT_MESSAGES: usize = 2048;
const LOT_BYTES: usize = 2 << 20;

#[derive(Debug)]
pub struct Thread {
    pub start: Moment,
    /// In the order sent.
    pub messages: Vec<Message>,
    /// What those carry for the optional tables.
    pub items: Vec<StoredItem>,
    pub note: ThreadNote,
    pub ledger: Ledger,
}

/// What the source has said of a thread's replies.
#[derive(Clone, Copy, Debug, Default)]
pub struct ThreadNote {
    pub state: ThreadState,
    pub replies: Replies,
    pub written: SyncNumber,
}

impl Thread {
    pub fn is_written_after(&self, sync: SyncNumber) -> bool {
        self.note.written > sync
            || self.items.iter().any(|item| item.written > sync)
            || self.messages.iter().any(|message| message.written > sync)
    }

    pub fn has_unread_replies(&self) -> bool {
        match self.note.state {
            ThreadState::Owed => true,
            ThreadState::Read | ThreadState::Gone => false,
            ThreadState::Unconfirmed => {
                let replies = || {
                    self.messages
                        .iter()
                        .map(|message| message.sent)
                        .filter(|&sent| sent != self.start)
                };
                let announced = self.note.replies;
                replies().count() < announced.count as usize
                    || replies().max().unwrap_or_default() < announced.latest
            }
        }
    }
}

impl Store {
    /// The next lot of whole threads that begin at or after `from`.
    pub fn threads_from(&self, channel: ChannelNumber, from: Moment) -> Result<Vec<Thread>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM message WHERE channel = ? AND thread >= ? ORDER BY thread, sent"
        );
        let mut scan = self.db.prepare_cached(&sql)?;
        let mut threads: Vec<Thread> = Vec::new();
        let mut bytes = 0;
        for (count, message) in scan.query_map((channel, from), Message::from_row)?.enumerate() {
            let message = message?;
            if let super::Content::Post(copy) = &message.content {
                bytes += copy.text.as_str().len();
            }
            match threads.last_mut() {
                Some(thread) if thread.start == message.thread => thread.messages.push(message),
                Some(_) if count >= LOT_MESSAGES || bytes >= LOT_BYTES => break,
                _ => {
                    let (start, (items, note, ledger)) = (message.thread, Default::default());
                    threads.push(Thread { start, messages: vec![message], items, note, ledger });
                }
            }
        }
        let Some(range) = threads.last().map(|last| (channel, from, last.start)) else {
            return Ok(threads);
        };

        let sql = "SELECT thread, state, reply_count, latest_reply, written FROM thread
                   WHERE channel = ? AND thread BETWEEN ? AND ?";
        let notes: Vec<(Moment, ThreadNote)> = self.query(sql, range, |row| {
            let replies = Replies { count: row.get(2)?, latest: row.get(3)? };
            Ok((row.get(0)?, ThreadNote { state: row.get(1)?, replies, written: row.get(4)? }))
        })?;
        attach(&mut threads, notes, |thread, note| thread.note = note);
        attach(&mut threads, self.ledgers(range)?, |thread, ledger| thread.ledger = ledger);
        let items =
            self.items_of_threads(range)?.into_iter().filter_map(|item| Some((item.thread?, item)));
        attach(&mut threads, items, |thread, item| thread.items.push(item));
        Ok(threads)
    }

    pub fn held_threads(
        &self,
        channel: ChannelNumber,
        state: &State,
    ) -> Result<BTreeMap<Moment, HeldThread>> {
        let sql = "SELECT thread, state, reply_count, latest_reply, read_at FROM thread WHERE channel = ?";
        let mut threads: BTreeMap<Moment, HeldThread> = self.query(sql, [channel], |row| {
            let replies = Replies { count: row.get(2)?, latest: row.get(3)? };
            Ok((row.get(0)?, HeldThread { state: row.get(1)?, replies, read_at: row.get(4)? }))
        })?;
        // Until the API confirms a thread, only the replies that are really held count.
        // One that must be scrubbed again gives a time that no thread matches.
        let mut count = self.db.prepare_cached(&format!(
            "SELECT count(*), coalesce(max(iif(written >= ?, sent, ?)), 0) FROM message
             WHERE channel = ? AND thread = ? AND sent != thread AND state != {DELETED}"
        ))?;
        for (start, thread) in
            threads.iter_mut().filter(|(_, thread)| thread.state == ThreadState::Unconfirmed)
        {
            thread.replies = count
                .query_row((state.rescrub_from, Moment::END, channel, start), |row| {
                    Ok(Replies { count: row.get(0)?, latest: row.get(1)? })
                })?;
        }
        Ok(threads)
    }

    /// When the thread that has gone unchecked longest was read. [`Moment::START`] is never.
    pub fn stalest_thread(&self, channel: ChannelNumber) -> Result<Option<Moment>> {
        let sql = "SELECT min(read_at) FROM thread WHERE channel = ? AND reply_count > 0";
        Ok(self.db.query_row(sql, [channel], |row| row.get(0))?)
    }

    /// Makes the next reading take nothing for granted.
    pub fn forget_positions(&self) -> Result<()> {
        self.execute("UPDATE channel SET coverage = NULL", [])?;
        self.execute(
            "UPDATE thread SET state = ?, read_at = 0 WHERE state != ?",
            (ThreadState::Unconfirmed, ThreadState::Owed),
        )?;
        // An export can hold replies without their first message.
        let sql = "INSERT OR IGNORE INTO thread (channel, thread) SELECT channel, thread FROM message WHERE sent != thread";
        self.execute(sql, []).map(drop)
    }
}

fn attach<T>(
    threads: &mut [Thread],
    values: impl IntoIterator<Item = (Moment, T)>,
    give: impl Fn(&mut Thread, T),
) {
    for (start, value) in values {
        if let Ok(index) = threads.binary_search_by_key(&start, |thread| thread.start) {
            give(&mut threads[index], value);
        }
    }
}
