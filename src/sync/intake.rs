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

use super::Screen;
use crate::{
    error::{Error, Result},
    pseudonym::Key,
    roster::{Profile, Roster},
    source::{Body, Channel, Page, Record, Scope, Sink, Skip},
    store::{Lookup, Message, ScrubbedPage, State, Store, StoredChannel},
    text::{Mark, Piece},
};

/// How many pages may wait for the writer. A page is at most one file or response.
pub const QUEUE: usize = 16;
/// An export's pages are cheap to read again, so they share commits.
const SNAPSHOT_COMMIT_EVERY: Duration = Duration::from_secs(1);

pub struct Write {
    people: Vec<Profile>,
    page: Option<ScrubbedPage>,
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
        let pool = || self.lookups.lock().unwrap_or_else(PoisonError::into_inner);
        let idle = pool().pop();
        let mut lookup = idle.map_or_else(|| Lookup::open(self.store_path), Ok)?;
        let keys = records
            .iter()
            .zip(fingerprints)
            .map(|(record, fingerprint)| (record.thread, record.sent, *fingerprint));
        let unchanged = lookup.holds(channel.number, self.state.rescrub_from, keys);
        pool().push(lookup);
        unchanged
    }

    /// Covers what a row is made from, and not reactions, channel names or the roster.
    fn fingerprint(&self, record: &Record, bytes: &mut Vec<u8>) -> i64 {
        bytes.clear();
        bytes.extend(record.edited.unwrap_or_default().micros().to_le_bytes());
        // No UTF-8 text holds a byte above 0xf4, so those mark where parts begin.
        let mut part = |tag: u8, text: &str| {
            bytes.push(0xf5 + tag);
            bytes.extend_from_slice(text.as_bytes());
        };
        match &record.body {
            Body::Deleted => return 0,
            Body::Skipped(skip) => bytes.push(*skip as u8),
            Body::Post(post) => {
                part(0, &post.sender);
                post.file_types.iter().for_each(|file_type| part(1, file_type));
                for piece in post.text.pieces() {
                    match piece {
                        Piece::Text(text) => part(2, text),
                        Piece::Mark(Mark::Person(id)) => part(3, id),
                        Piece::Mark(Mark::Channel(id)) => part(4, id),
                        Piece::Mark(Mark::Link { address, label }) => {
                            [address, label].iter().for_each(|text| part(5, text))
                        }
                        Piece::Mark(Mark::File) => part(6, ""),
                    }
                }
                bytes.extend([u8::from(post.is_from_app), u8::from(post.is_forward)]);
            }
        }
        self.key.digest(bytes)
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

    fn send(&self, people: Vec<Profile>, page: Option<ScrubbedPage>) -> Result<()> {
        // The writer's own error is the one that gets reported.
        self.writer
            .send(Write { people, page })
            .map_err(|_| Error::failed("the store stopped taking pages", "Sync again."))
    }
}

impl Sink for Intake<'_> {
    fn accept(&self, channel: &Channel, page: Page) -> Result<()> {
        let Page { mut people, records, withdrawn, unplaced, scope } = page;
        let Some(channel) = self.channels.get(channel.id.as_str()) else { return Ok(()) };
        if !unplaced.is_empty() {
            self.unplaced.lock().unwrap_or_else(PoisonError::into_inner).extend(unplaced);
        }
        people.retain(|profile| !self.screen.roster.knows(profile));
        let mut bytes = Vec::with_capacity(512);
        let fingerprints: Vec<i64> =
            records.iter().map(|record| self.fingerprint(record, &mut bytes)).collect();
        let unchanged = self.unchanged(channel, &records, &fingerprints)?;
        let shown = records.iter().map(|record| record.sent).collect();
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
            Some(ScrubbedPage {
                channel: channel.number,
                messages,
                shown,
                announced,
                withdrawn,
                scope,
            }),
        )
    }

    fn meet(&self, people: Vec<Profile>) -> Result<()> {
        self.send(people, None)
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
        while let Some(Write { people, page }) = next {
            if !people.is_empty() {
                store.learn(roster.to_mut(), people)?;
            }
            page.iter().try_for_each(|page| store.put_page(page, state))?;
            let can_wait = page.is_some_and(|page| matches!(page.scope, Scope::Snapshot))
                && Instant::now() < deadline;
            next = can_wait.then(|| queue.recv_deadline(deadline).ok()).flatten();
        }
        transaction.commit()?;
    }
    Ok(())
}
