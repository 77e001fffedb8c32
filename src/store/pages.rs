//! Applies a page: its messages, its deletions and what it covers.

use std::ops::Range;

use foldhash::HashSet;

use super::{
    ChannelNumber, Message, State, Store, StoredItem, SyncNumber,
    messages::{BROADCAST, DELETED, ERASE},
};
use crate::{
    error::Result,
    source::{Replies, Scope, ThreadState},
    time::Moment,
};

/// A [`crate::source::Page`] whose text has been through the scrubber.
pub struct ScrubbedPage {
    pub channel: ChannelNumber,
    /// Only those that the store may not hold yet.
    pub messages: Vec<Message>,
    /// When every message on the page was sent, changed or not.
    pub shown: Vec<Moment>,
    /// The first and the last thread of those.
    pub threads: Option<(Moment, Moment)>,
    pub items: Vec<StoredItem>,
    /// What first messages say of their replies.
    pub announced: Vec<(Moment, Replies)>,
    pub withdrawn: Vec<Moment>,
    pub scope: Scope,
}

impl Store {
    /// Call this in a transaction, so that the page commits whole.
    pub fn put_page(&self, page: &ScrubbedPage, state: &State) -> Result<()> {
        let writer = PageWriter { store: self, page, sync: state.sync };
        let is_live = !matches!(page.scope, Scope::Snapshot);
        if let Some(thread) = self.put_messages(page.channel, &page.messages, is_live, state)? {
            self.note_change(page.channel, thread)?;
        }
        self.put_items(page.channel, &page.items, is_live, state)?;
        if let Some(threads) = page.threads.filter(|_| is_live) {
            self.erase_absent_items(page.channel, threads, &page.shown, &page.items, state.sync)?;
        }
        for &sent in &page.withdrawn {
            if self
                .execute("INSERT OR IGNORE INTO withdrawn VALUES (?, ?)", (page.channel, sent))?
                > 0
            {
                self.note_change(page.channel, sent)?;
            }
        }
        match page.scope {
            Scope::Snapshot => page
                .announced
                .iter()
                .try_for_each(|&(thread, replies)| writer.announce(thread, replies)),
            Scope::History { ref covered, ref complete, ref owed, read_at } => {
                writer.erase_absent_from_history(complete)?;
                for &thread in owed {
                    let replies = page
                        .announced
                        .iter()
                        .find(|(start, _)| *start == thread)
                        .map(|(_, replies)| *replies);
                    writer.set_thread(thread, ThreadState::Owed, replies, None)?;
                }
                self.cover(page.channel, |coverage| coverage.record(covered.clone(), read_at))
            }
            Scope::Thread { thread, replies, is_complete, read_at } => {
                if is_complete {
                    writer.erase_absent_replies(thread, 0)?;
                }
                writer.set_thread(thread, ThreadState::Read, Some(replies), Some(read_at))
            }
            Scope::ThreadUnavailable { thread, asked_at } => {
                writer.set_thread(thread, ThreadState::Unconfirmed, None, Some(asked_at))
            }
            Scope::ThreadGone(thread) => {
                writer.erase_absent_replies(thread, BROADCAST)?;
                writer.set_thread(thread, ThreadState::Gone, Some(Replies::default()), None)
            }
        }
    }

    /// Applies the deletions in exports' edit logs, once every page is in.
    pub fn apply_withdrawals(&self, sync: SyncNumber) -> Result<()> {
        let sql = format!(
            "{ERASE} WHERE channel IN (SELECT number FROM channel WHERE changed_from IS NOT NULL
                                       INTERSECT SELECT channel FROM withdrawn)
                 AND state != {DELETED} AND (channel, sent) IN withdrawn
             RETURNING channel, thread"
        );
        let erased: Vec<(ChannelNumber, Moment)> =
            self.query(&sql, [sync], |row| row.try_into())?;
        erased.into_iter().try_for_each(|(channel, thread)| self.note_change(channel, thread))
    }
}

struct PageWriter<'a> {
    store: &'a Store,
    page: &'a ScrubbedPage,
    sync: SyncNumber,
}

impl PageWriter<'_> {
    /// History speaks for first messages, and for the broadcasts of a thread that is otherwise gone.
    fn erase_absent_from_history(&self, range: &Range<Moment>) -> Result<()> {
        let sql = format!(
            "SELECT thread, sent FROM message
             WHERE channel = ?1 AND thread >= ?2 AND thread < ?3 AND sent = thread AND state != {DELETED}
             UNION
             SELECT thread, sent FROM thread t CROSS JOIN message m USING (channel, thread)
             WHERE channel = ?1 AND t.state = ?4 AND sent >= ?2 AND sent < ?3 AND m.state != {DELETED}"
        );
        let parameters = (self.page.channel, range.start, range.end, ThreadState::Gone);
        self.erase_absent(self.store.query(&sql, parameters, |row| row.try_into())?)
    }

    fn erase_absent_replies(&self, thread: Moment, unless_flagged: u8) -> Result<()> {
        let sql = format!(
            "SELECT thread, sent FROM message
             WHERE channel = ? AND thread = ? AND sent != thread AND state != {DELETED} AND NOT flags & ?"
        );
        self.erase_absent(self.store.query(
            &sql,
            (self.page.channel, thread, unless_flagged),
            |row| row.try_into(),
        )?)
    }

    fn erase_absent(&self, held: Vec<(Moment, Moment)>) -> Result<()> {
        let shown: HashSet<Moment> = self.page.shown.iter().copied().collect();
        for (thread, sent) in held.into_iter().filter(|(_, sent)| !shown.contains(sent)) {
            let sql = format!("{ERASE} WHERE channel = ?2 AND thread = ?3 AND sent = ?4");
            self.store.execute(&sql, (self.sync, self.page.channel, thread, sent))?;
            self.store.note_change(self.page.channel, thread)?;
        }
        Ok(())
    }

    /// A snapshot's word counts only where the API has not spoken, and no later snapshot has.
    fn announce(&self, thread: Moment, replies: Replies) -> Result<()> {
        let sql = "INSERT INTO thread (channel, thread, reply_count, latest_reply, written) VALUES (?1, ?2, ?3, ?4, ?5)
                   ON CONFLICT DO UPDATE SET reply_count = ?3, latest_reply = ?4, written = ?5
                   WHERE state = ?6 AND (?4, ?3) > (latest_reply, reply_count)";
        let parameters = (
            self.page.channel,
            thread,
            replies.count,
            replies.latest,
            self.sync,
            ThreadState::Unconfirmed,
        );
        if self.store.execute(sql, parameters)? > 0 {
            self.store.note_change(self.page.channel, thread)?;
        }
        Ok(())
    }

    /// What is `None` stays as it was.
    fn set_thread(
        &self,
        thread: Moment,
        state: ThreadState,
        replies: Option<Replies>,
        read_at: Option<Moment>,
    ) -> Result<()> {
        let channel = self.page.channel;
        self.store.execute(
            "INSERT OR IGNORE INTO thread (channel, thread) VALUES (?, ?)",
            (channel, thread),
        )?;
        self.store.execute(
            "UPDATE thread SET state = ?3, reply_count = coalesce(?4, reply_count),
                 latest_reply = coalesce(?5, latest_reply), read_at = coalesce(?6, read_at), written = ?7
             WHERE channel = ?1 AND thread = ?2",
            (channel, thread, state, replies.map(|r| r.count), replies.map(|r| r.latest), read_at, self.sync),
        )?;
        self.store.note_change(channel, thread)
    }
}
