//! Takes pages from a source, and keeps a fair sample of their records.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Mutex, MutexGuard, PoisonError},
};

use crate::{
    error::Result,
    roster::Profile,
    source::{Body, Channel, Listing, Page, Record, Sink, in_turn, spread},
    sync::Screen,
    table::Table,
    time::{DAY, Moment},
};

/// Records beyond the limit that may be held, so that they are not thinned after every page.
const HEADROOM: usize = 50_000;
/// How many messages of a thread go in together, before another thread has its turn.
const EXCHANGE: usize = 3;

pub struct Pool<'a> {
    screen: &'a Screen<'a>,
    channels: &'a [Channel],
    limit: usize,
    held: Mutex<Held>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    /// An index into the pool's channels.
    channel: usize,
    thread: Moment,
    sent: Moment,
}

#[derive(Default)]
struct Held {
    records: BTreeMap<Place, Record>,
    /// By channel and the time of sending.
    deleted: BTreeSet<(usize, Moment)>,
    people: Vec<Profile>,
    is_thinned: bool,
}

pub struct Picked<'a> {
    /// In order of thread and time, for each channel that has any.
    pub records: Vec<(&'a Channel, Vec<Record>)>,
    /// Everyone whom any page brought, picked or not.
    pub people: Vec<Profile>,
    pub is_whole: bool,
}

impl<'a> Pool<'a> {
    pub fn new(screen: &'a Screen<'a>, channels: &'a [Channel], limit: usize) -> Self {
        Self { screen, channels, limit, held: Mutex::default() }
    }

    pub fn finish(self) -> Picked<'a> {
        let mut held = std::mem::take(&mut *self.held());
        self.thin(&mut held);
        let mut records = BTreeMap::<usize, Vec<Record>>::new();
        for (place, record) in held.records {
            records.entry(place.channel).or_default().push(record);
        }
        Picked {
            records: records
                .into_iter()
                .map(|(index, list)| (&self.channels[index], list))
                .collect(),
            people: held.people,
            is_whole: !held.is_thinned,
        }
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notices, and what lies outside the dates, get only the room that is left over.
    fn thin(&self, Held { records, deleted, is_thinned, .. }: &mut Held) {
        records.retain(|place, _| !deleted.contains(&(place.channel, place.sent)));
        let is_telling = |place: &Place| {
            matches!(records[place].body, Body::Post(_))
                && self.screen.policy.skip_by_date(place.thread, place.sent).is_none()
        };
        let (telling, rest): (Vec<Place>, Vec<Place>) =
            records.keys().copied().partition(is_telling);
        let kept: BTreeSet<Place> =
            fair_order(&telling).into_iter().chain(fair_order(&rest)).take(self.limit).collect();
        *is_thinned |= kept.len() < records.len();
        records.retain(|place, _| kept.contains(place));
    }
}

/// Channels take turns; within a channel, days do; and within a day, threads and lone messages.
fn fair_order(places: &[Place]) -> Vec<Place> {
    let day = |place: &Place| place.thread.since(Moment::START).as_secs() / DAY.as_secs();
    let has_thread = |day: &&[Place]| day.iter().any(|place| place.sent != place.thread);
    let of_channel = |places: &[Place]| {
        let mut days = spread(places.chunk_by(|a, b| day(a) == day(b)));
        // Even the smallest sample shows replies.
        if let Some(first) = days.iter().position(has_thread) {
            days[..=first].rotate_right(1);
        }
        in_turn(days.into_iter().map(exchanges)).concat()
    };
    in_turn(spread(places.chunk_by(|a, b| a.channel == b.channel)).into_iter().map(of_channel))
}

fn exchanges(day: &[Place]) -> Vec<&[Place]> {
    let (threads, lone): (Vec<_>, Vec<_>) = spread(day.chunk_by(|a, b| a.thread == b.thread))
        .into_iter()
        .partition(|thread| thread.len() > 1);
    in_turn([in_turn(threads.into_iter().map(|thread| thread.chunks(EXCHANGE))), lone])
}

impl Sink for Pool<'_> {
    fn accept(&self, channel: &Channel, page: Page) -> Result<()> {
        let Some(channel) = self.channels.iter().position(|it| it.id == channel.id) else {
            return Ok(());
        };
        let mut held = self.held();
        held.people.extend(page.people.into_iter().filter(|it| !self.screen.roster.knows(it)));
        held.deleted.extend(page.withdrawn.into_iter().map(|sent| (channel, sent)));
        for record in page.records {
            let place = Place { channel, thread: record.thread, sent: record.sent };
            if matches!(record.body, Body::Deleted) {
                held.deleted.insert((channel, record.sent));
            } else if held.records.get(&place).is_none_or(|old| old.edited <= record.edited) {
                held.records.insert(place, record);
            }
        }
        if held.records.len() > self.limit + HEADROOM {
            self.thin(&mut held);
        }
        Ok(())
    }

    fn list(&self, _: Option<&Channel>, _: Listing) -> Result<()> {
        Ok(())
    }

    fn holds(&self, _: &Channel, _: &Table, _: &str, _: &str) -> Result<bool> {
        Ok(false)
    }

    fn meet(&self, people: Vec<Profile>) -> Result<()> {
        self.held().people.extend(people);
        Ok(())
    }

    fn label(&self, channel: &Channel) -> String {
        self.screen.label(channel)
    }
}
