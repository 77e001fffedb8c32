//! Where raw text ends: takes pages from a source, scrubs them on the source's
//! own threads, and queues them for the one thread that writes the store.

use std::{
    borrow::Cow,
    path::Path,
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, Sender};
use foldhash::HashMap;

use super::{Screen, fingerprint};
use crate::{
    error::{Error, Result},
    pseudonym::{Key, RecordId},
    roster::{Profile, Roster},
    source::{Channel, Item, Listing, Page, Record, Scope, Sink, Skip},
    store::{
        Lookup, Message, ScrubbedListing, ScrubbedPage, State, Store, StoredChannel, StoredItem,
        WORKSPACE,
    },
    table::Table,
    time::Moment,
};

/// How many pages may wait for the writer. A page is at most one file or response.
pub const QUEUE: usize = 16;
/// An export's pages are cheap to read again, so they share commits.
const SNAPSHOT_COMMIT_EVERY: Duration = Duration::from_secs(1);

pub struct Write {
    people: Vec<Profile>,
    content: Content,
}

enum Content {
    Nothing,
    Page(ScrubbedPage),
    Listing(ScrubbedListing),
}

pub struct Intake<'a> {
    pub key: &'a Key,
    pub screen: Screen<'a>,
    pub state: &'a State,
    /// The channels being shared, by id.
    pub channels: HashMap<&'a str, &'a StoredChannel>,
    pub store_path: &'a Path,
    pub lookups: Mutex<Vec<Lookup>>,
    pub unplaced: Mutex<Vec<Skip>>,
    pub writer: Sender<Write>,
}

impl Intake<'_> {
    /// Which of the records the store holds already, just as they are.
    fn unchanged(
        &self,
        channel: &StoredChannel,
        records: &[Record],
        fingerprints: &[i64],
    ) -> Result<Vec<bool>> {
        if !channel.has_messages || self.state.rescrub_from == self.state.sync {
            return Ok(vec![false; records.len()]);
        }
        let keys = records
            .iter()
            .zip(fingerprints)
            .map(|(record, fingerprint)| (record.thread, record.sent, *fingerprint));
        self.look_up(|lookup| lookup.holds(channel.number, self.state.rescrub_from, keys))
    }

    fn look_up<T>(&self, question: impl FnOnce(&mut Lookup) -> Result<T>) -> Result<T> {
        let pool = || self.lookups.lock().unwrap_or_else(PoisonError::into_inner);
        let idle = pool().pop();
        let mut lookup = idle.map_or_else(|| Lookup::open(self.store_path), Ok)?;
        let answer = question(&mut lookup);
        pool().push(lookup);
        answer
    }

    /// `channel` is empty for the workspace. `message` is given if the item is part of one.
    fn item_id(
        &self,
        channel: &str,
        table: &Table,
        message: Option<Moment>,
        identity: &str,
    ) -> RecordId {
        if identity.is_empty() {
            return self.key.channel(channel);
        }
        let message = message.unwrap_or_default().micros().to_le_bytes();
        self.key.record(table.name, &[channel.as_bytes(), &message, identity.as_bytes()])
    }

    fn scrub_item(&self, channel: &str, item: Item) -> StoredItem {
        let Item { table, thread, message, .. } = item;
        let id = self.item_id(channel, table, thread.and(message), &item.identity);
        StoredItem {
            table,
            id,
            thread,
            message,
            owner: item.owner.as_deref().map(|id| self.screen.roster.pseudonym(id)),
            fingerprint: fingerprint::of_item(&item, self.key),
            revision: self.key.digest(item.revision.as_bytes()),
            written: self.state.sync,
            content: self
                .screen
                .item(channel, &item)
                .filter(|_| !self.screen.absent.items.contains(&id)),
        }
    }

    fn scrub(&self, channel: &Channel, record: Record, fingerprint: i64) -> Message {
        let Record { thread, sent, edited, is_broadcast, .. } = record;
        let content = self.screen.content(&channel.id, &record);
        Message {
            thread,
            sent,
            edited,
            fingerprint,
            written: self.state.sync,
            is_broadcast,
            content,
        }
    }

    fn send(&self, people: Vec<Profile>, content: Content) -> Result<()> {
        // The writer's own error is the one that gets reported.
        self.writer
            .send(Write { people, content })
            .map_err(|_| Error::failed("the store stopped taking pages", "Sync again."))
    }
}

impl Sink for Intake<'_> {
    fn accept(&self, channel: &Channel, page: Page) -> Result<()> {
        let Page { mut people, records, items, withdrawn, unplaced, scope } = page;
        let Some(channel) = self.channels.get(channel.id.as_str()) else { return Ok(()) };
        if !unplaced.is_empty() {
            self.unplaced.lock().unwrap_or_else(PoisonError::into_inner).extend(unplaced);
        }
        people.retain(|profile| !self.screen.roster.knows(profile));
        let mut bytes = Vec::with_capacity(512);
        let fingerprints: Vec<i64> = records
            .iter()
            .map(|record| fingerprint::of_record(record, self.key, &mut bytes))
            .collect();
        let unchanged = self.unchanged(channel, &records, &fingerprints)?;
        let shown = records.iter().map(|record| record.sent).collect();
        let threads = || records.iter().map(|record| record.thread);
        let threads = threads().min().zip(threads().max());
        let items =
            items.into_iter().map(|item| self.scrub_item(&channel.channel.id, item)).collect();
        let announced =
            records.iter().filter_map(|record| Some((record.thread, record.replies?))).collect();

        let changed = records
            .into_iter()
            .zip(fingerprints)
            .zip(unchanged)
            .filter(|(_, is_unchanged)| !is_unchanged);
        let mut messages: Vec<Message> = changed
            .map(|((record, fingerprint), _)| self.scrub(&channel.channel, record, fingerprint))
            .collect();
        messages.sort_by_key(|message| (message.thread, message.sent));
        self.send(
            people,
            Content::Page(ScrubbedPage {
                channel: channel.number,
                messages,
                shown,
                threads,
                items,
                announced,
                withdrawn,
                scope,
            }),
        )
    }

    fn list(&self, channel: Option<&Channel>, listing: Listing) -> Result<()> {
        let Listing { table, items, unread, is_complete, is_live, mut people } = listing;
        let (id, channel) = match channel.map(|channel| self.channels.get(channel.id.as_str())) {
            None => ("", WORKSPACE),
            Some(Some(stored)) => (stored.channel.id.as_str(), stored.number),
            Some(None) => return Ok(()),
        };
        people.retain(|profile| !self.screen.roster.knows(profile));
        let items = items.into_iter().map(|item| self.scrub_item(id, item)).collect();
        let unread =
            unread.iter().map(|identity| self.item_id(id, table, None, identity)).collect();
        self.send(
            people,
            Content::Listing(ScrubbedListing {
                channel,
                table,
                items,
                unread,
                is_complete,
                is_live,
            }),
        )
    }

    fn holds(
        &self,
        channel: &Channel,
        table: &Table,
        identity: &str,
        revision: &str,
    ) -> Result<bool> {
        let Some(stored) = self.channels.get(channel.id.as_str()) else { return Ok(false) };
        let (id, revision) = (
            self.item_id(&channel.id, table, None, identity),
            self.key.digest(revision.as_bytes()),
        );
        self.look_up(|lookup| {
            lookup.holds_item(stored.number, table, id, revision, self.state.rescrub_from)
        })
    }

    fn meet(&self, people: Vec<Profile>) -> Result<()> {
        self.send(people, Content::Nothing)
    }

    fn label(&self, channel: &Channel) -> String {
        self.screen.label(channel)
    }
}

/// Writes until the queue closes. `roster` is copied only if it has to grow.
pub fn write_all(
    store: &Path,
    queue: &Receiver<Write>,
    state: &State,
    roster: &mut Cow<'_, Roster>,
) -> Result<()> {
    // A power cut may cost the last pages, which are then read again.
    let store = Store::open(store)?;
    store.stop_waiting_for_disk()?;
    while let Ok(first) = queue.recv() {
        let (transaction, deadline) = (store.begin()?, Instant::now() + SNAPSHOT_COMMIT_EVERY);
        let mut next = Some(first);
        while let Some(Write { people, content }) = next {
            if !people.is_empty() {
                store.learn(roster.to_mut(), people)?;
            }
            let is_snapshot = match content {
                Content::Nothing => false,
                Content::Page(page) => {
                    store.put_page(&page, state)?;
                    matches!(page.scope, Scope::Snapshot)
                }
                Content::Listing(listing) => {
                    store.put_listing(&listing, state)?;
                    !listing.is_live
                }
            };
            let can_wait = is_snapshot && Instant::now() < deadline;
            next = can_wait.then(|| queue.recv_deadline(deadline).ok()).flatten();
        }
        transaction.commit()?;
    }
    Ok(())
}
