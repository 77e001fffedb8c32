//! Derives one thread's rows: its messages, their participants, and its episode.

use foldhash::HashSet;

use super::{
    Context, Purpose, Tally,
    diff::{Diff, Rows, version},
    item::SharedItem,
};
use crate::{
    pseudonym::{PersonId, RecordId},
    source::Channel,
    store::{Content, Copy, Ledger, Message, RowId, Thread},
    table::{
        Origin, episode, message,
        participant::{self, Role},
    },
    text::Scrubbed,
    time::Moment,
};

/// A channel as its rows show it.
pub struct SharedChannel<'a> {
    pub source: &'a Channel,
    pub id: RecordId,
    pub name: Option<Scrubbed>,
    /// How many links to absent people that has lost.
    pub unlinked: usize,
    /// False if the options now exclude it, so that its rows are to be deleted.
    pub is_chosen: bool,
}

/// A message that the options let through.
pub struct Shared<'a> {
    message: &'a Message,
    copy: &'a Copy,
    id: RecordId,
    position: usize,
    /// The text, if it is cut or has lost a link.
    altered: Option<Scrubbed>,
    is_cut: bool,
    /// Changes when the content does, or when someone whom it mentions is forgotten.
    revision: i64,
}

/// What is shared of a thread. The rows borrow from it.
pub struct Derived<'a> {
    thread: &'a Thread,
    channel: &'a SharedChannel<'a>,
    shared: Vec<Shared<'a>>,
    has_skipped: bool,
}

impl<'a> Derived<'a> {
    pub fn new(
        context: &Context<'_>,
        channel: &'a SharedChannel<'a>,
        thread: &'a Thread,
        tally: &mut Tally,
    ) -> Self {
        let mut derived = Self {
            thread,
            channel,
            shared: Vec::with_capacity(thread.messages.len()),
            has_skipped: false,
        };
        let mut replies = 0;
        for message in &thread.messages {
            let was_sent = || {
                let id = RowId::Record(context.message_id(channel, message.sent));
                thread.ledger.live(&message::TABLE, id).is_some()
            };
            let verdict = match &message.content {
                Content::Deleted => continue,
                Content::Skipped(skip) => Err(*skip),
                Content::Post(copy) => context.skip(channel, message, copy).map_or(Ok(copy), Err),
            };
            match verdict {
                Ok(_) if context.purpose == Purpose::Withdraw && !was_sent() => {}
                Ok(copy) => {
                    let is_reply = message.sent != thread.start;
                    replies += usize::from(is_reply);
                    let unlinked = context.absent.unlink(&copy.text);
                    let cut = context.cut(unlinked.as_ref().unwrap_or(&copy.text));
                    let revision = message.fingerprint
                        ^ (context.absent.links_in(&copy.text) + channel.unlinked) as i64;
                    let (is_cut, altered) = (cut.is_some(), cut.or(unlinked));
                    let (id, position) = (
                        context.message_id(channel, message.sent),
                        if is_reply { replies } else { 0 },
                    );
                    derived.shared.push(Shared {
                        message,
                        copy,
                        id,
                        position,
                        altered,
                        is_cut,
                        revision,
                    });
                }
                Err(skip) => {
                    let is_news = message.written > context.state.sealed || was_sent();
                    derived.has_skipped = true;
                    // Each is counted once: when it is read, or when new rules take back its row.
                    if is_news {
                        *tally.skipped.entry(skip).or_default() += 1;
                    }
                }
            }
        }
        derived.shared.sort_by_key(|shared| shared.position);
        derived
    }

    /// Adds the rows that the recipient lacks to `rows`. Returns the thread's ledger if that has changed.
    pub fn diff(
        &'a self,
        context: &Context<'_>,
        rows: &mut Rows<'a>,
        tally: &mut Tally,
    ) -> Option<(Moment, Ledger)> {
        let mut diff = Diff::new(context.terms, &self.thread.ledger, rows);
        let thread_id = match self.shared.first() {
            Some(first) if first.position == 0 => first.id,
            _ => context.message_id(self.channel, self.thread.start),
        };
        let mut guests = Vec::new();
        for shared in &self.shared {
            self.diff_message(context, shared, thread_id, &mut diff, tally);
            self.diff_participants(context, shared, &mut diff, &mut guests);
        }
        self.diff_episode(context, thread_id, &mut diff);
        self.diff_items(context, &mut diff, &mut guests);
        guests.sort_unstable();
        guests.dedup();
        let ledger = Ledger { entries: diff.finish(), guests };
        (ledger != self.thread.ledger).then_some((self.thread.start, ledger))
    }

    fn diff_message(
        &self,
        context: &Context<'_>,
        shared: &'a Shared<'a>,
        thread_id: RecordId,
        diff: &mut Diff<'_, 'a>,
        tally: &mut Tally,
    ) {
        let (Shared { message, copy, position, .. }, id) = (shared, RowId::Record(shared.id));
        if context.is_outdated(shared.message) {
            return diff.leave(&message::TABLE, id);
        }
        let text = shared.text_to_send(context);
        let row = message::Row {
            channel_id: self.channel.id,
            channel_name: self.channel.name.as_ref(),
            channel_type: self.channel.source.kind,
            thread_id,
            position_in_thread: *position,
            sent_at: message.sent,
            edited_at: message.edited,
            sender_id: copy.sender,
            text,
            is_truncated: shared.is_cut,
            file_types: &copy.file_types,
            is_shared: copy.is_forward,
        };
        if diff.put(
            &message::TABLE,
            id,
            version([shared.revision, *position as i64]),
            self.origin(message.sent),
            || row.cells(),
        ) {
            text.iter()
                .flat_map(|text| text.tokens())
                .for_each(|(_, token)| tally.count_replacement(token));
        }
    }

    fn diff_participants(
        &self,
        context: &Context<'_>,
        shared: &Shared<'a>,
        diff: &mut Diff<'_, 'a>,
        guests: &mut Vec<PersonId>,
    ) {
        let mut mentions: Vec<PersonId> = shared.text().mentions().collect();
        mentions.sort_unstable();
        mentions.dedup();
        let mentions = mentions.into_iter().map(|user_id| (user_id, Role::Mentioned));
        for (user_id, role) in [(shared.copy.sender, Role::Sender)].into_iter().chain(mentions) {
            if context.is_guest(user_id) {
                guests.push(user_id);
            }
            let id = RowId::Record(
                context.key.record(role.word(), &[shared.id.as_bytes(), user_id.as_bytes()]),
            );
            if context.is_outdated(shared.message) {
                diff.leave(&participant::TABLE, id);
            } else {
                let (row, message) =
                    (participant::Row { message_id: shared.id, user_id, role }, shared.message);
                diff.put(
                    &participant::TABLE,
                    id,
                    version([message.fingerprint]),
                    self.origin(message.sent),
                    || row.cells(),
                );
            }
        }
    }

    fn diff_items(
        &'a self,
        context: &Context<'_>,
        diff: &mut Diff<'_, 'a>,
        guests: &mut Vec<PersonId>,
    ) {
        if self.thread.items.is_empty() {
            return;
        }
        let shared: HashSet<_> =
            self.shared.iter().map(|shared| Some(shared.message.sent)).collect();
        let items = self.thread.items.iter().filter(|item| shared.contains(&item.message));
        for item in items.filter_map(|item| SharedItem::new(context, Some(self.channel), item)) {
            item.diff(context, diff, guests);
        }
    }

    fn diff_episode(&'a self, context: &Context<'_>, thread_id: RecordId, diff: &mut Diff<'_, 'a>) {
        if self.shared.last().is_none_or(|last| last.position == 0) {
            return;
        }
        let id = RowId::Record(thread_id);
        let version_of = |turns: &[&Shared<'_>], is_complete: bool| {
            let turns =
                turns.iter().flat_map(|shared| [shared.message.sent.micros(), shared.revision]);
            version(turns.chain([is_complete.into()]))
        };
        let mut turns: Vec<&Shared<'_>> = self.shared.iter().collect();
        let mut is_complete =
            turns[0].position == 0 && !self.has_skipped && !self.thread.has_unread_replies();

        // Text scrubbed under other rules is never sent. A thread that could not be
        // read again keeps the episode that it has; any other loses those turns.
        let held = self.thread.ledger.live(&episode::TABLE, id).and_then(|entry| entry.version);
        if turns.iter().all(|shared| context.is_outdated(shared.message))
            && held == Some(version_of(&turns, is_complete))
        {
            return diff.leave(&episode::TABLE, id);
        }
        turns.retain(|shared| !context.is_outdated(shared.message));
        is_complete &= turns.len() == self.shared.len();
        if turns.last().is_none_or(|last| last.position == 0) {
            return;
        }
        diff.put(
            &episode::TABLE,
            id,
            version_of(&turns, is_complete),
            self.origin(self.thread.start),
            || {
                let turn = |shared: &&'a Shared<'a>| episode::Turn {
                    message_id: shared.id,
                    sender_id: shared.copy.sender,
                    sent_at: shared.message.sent,
                    text: shared.text_to_send(context),
                    file_count: shared.copy.file_types.len(),
                };
                let (channel_id, channel_name) = (self.channel.id, self.channel.name.as_ref());
                episode::Row {
                    channel_id,
                    channel_name,
                    is_complete,
                    turns: turns.iter().map(turn).collect(),
                }
                .cells()
            },
        );
    }

    fn origin(&self, sent: Moment) -> Origin<'a> {
        Origin { channel: Some(&self.channel.source.id), sent: Some(sent) }
    }
}

impl Shared<'_> {
    fn text(&self) -> &Scrubbed {
        self.altered.as_ref().unwrap_or(&self.copy.text)
    }

    fn text_to_send(&self, context: &Context<'_>) -> Option<&Scrubbed> {
        context.longest_text.map(|_| self.text())
    }
}
