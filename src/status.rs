//! The record of a connection, for whoever must answer for it.
//!
//! It holds no message text, no member's name and no secret, and is made
//! without a secret or a call to the source. Its fields are those of `status --json`.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

use crate::{
    connection::{Connection, Connector},
    error::Result,
    format::Counts,
    home::{Home, Name},
    schedule::{self, Interval, Scheduler, Turn},
    source::{Channel, ChannelKind},
    store::{Access, Delivery, StoredChannel, StoredRun},
    time::Moment,
};

/// A moment that is serialised in RFC 3339.
#[derive(Clone, Copy, Debug)]
pub struct Time(pub Moment);

#[derive(Debug, Serialize)]
pub struct Status {
    pub connection: String,
    /// False if the last sync failed, or the schedule cannot run.
    pub ok: bool,
    pub source: Connector,
    pub destination: String,
    /// Those that are set, with as much of each as may be shown.
    pub options: BTreeMap<&'static str, String>,
    pub channels: Vec<ChannelRecord>,
    pub forgotten: Forgotten,
    pub last_sync: Option<LastSync>,
    pub stalest: Option<Stalest>,
    pub schedule: Option<Schedule>,
    /// Newest first.
    pub runs: Vec<RunRecord>,
    pub store: String,
}

#[derive(Debug, Serialize)]
pub struct ChannelRecord {
    pub id: String,
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub kind: ChannelKind,
    pub state: Sharing,
    /// Those read and not skipped or deleted.
    pub messages: u64,
    pub first_message_at: Option<Time>,
    pub last_message_at: Option<Time>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sharing {
    /// Chosen, and not yet shared.
    New,
    Shared,
    /// Shared once, and now out of the source's reach.
    Lost,
    /// Shared once, and now left out by the options.
    Excluded,
}

/// How many of each have been given to `forget`.
#[derive(Debug, Serialize)]
pub struct Forgotten {
    pub people: usize,
    pub messages: usize,
    pub channels: usize,
}

#[derive(Debug, Serialize)]
pub struct LastSync {
    pub at: Time,
    pub is_scheduled: bool,
    pub error: Option<String>,
}

/// Since when an edit or a deletion may have gone unseen. `Moment::START` means never checked.
#[derive(Debug, Serialize)]
pub struct Stalest {
    pub history: Option<Time>,
    pub threads: Option<Time>,
}

#[derive(Debug, Serialize)]
pub struct Schedule {
    pub every: Interval,
    pub scheduler: Scheduler,
    pub label: String,
    pub program: String,
    pub running_since: Option<Time>,
    /// `None` if there is an `error`.
    pub next_run_at: Option<Time>,
    /// Whether a tick has gone by since the next run should have begun.
    pub is_overdue: bool,
    /// Why no run will start.
    pub error: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct RunRecord {
    pub run: String,
    pub synced_at: Time,
    pub delivery: Delivery,
    pub destination: String,
    pub is_full: bool,
    pub rules_hash: String,
    pub rows: Counts,
    pub replacements: Counts,
}

impl Status {
    pub fn of(home: &Home, connection: &Connection) -> Result<Self> {
        let Connection { saved, store, .. } = connection;
        let turn = Turn::last(home, &saved.name)?;
        let last_sync = LastSync::of(connection, turn.as_ref())?;
        let schedule = Schedule::of(home, &saved.name)?;
        Ok(Self {
            connection: saved.name.to_string(),
            ok: last_sync.as_ref().is_none_or(|sync| sync.error.is_none())
                && schedule.as_ref().is_none_or(|schedule| schedule.error.is_none()),
            source: saved.connector,
            destination: saved.address()?.describe(&saved.name),
            options: saved.describe_options().into_iter().collect(),
            channels: ChannelRecord::all(connection)?,
            forgotten: Forgotten {
                people: saved.forgotten.people.len(),
                messages: saved.forgotten.messages.values().map(|messages| messages.len()).sum(),
                channels: saved.selection.forgotten.len(),
            },
            last_sync,
            stalest: (saved.connector == Connector::Slack)
                .then(|| Stalest::of(connection))
                .transpose()?,
            schedule,
            runs: store.runs()?.into_iter().rev().map(RunRecord::from).collect(),
            store: connection.store_path().display().to_string(),
        })
    }
}

impl ChannelRecord {
    /// Every channel that is shared, will be, or ever was.
    fn all(Connection { saved, store, .. }: &Connection) -> Result<Vec<Self>> {
        let mut records = Vec::new();
        for StoredChannel { number, channel, access, .. } in store.channels()? {
            let state = match (access, saved.selection.covers(&channel)) {
                (Access::New, false) => continue,
                (_, false) => Sharing::Excluded,
                (Access::New, true) => Sharing::New,
                (Access::Shared, true) => Sharing::Shared,
                (Access::Lost, true) => Sharing::Lost,
            };
            let (messages, first, last) = store.extent(number)?;
            let (first_message_at, last_message_at) = (first.map(Time), last.map(Time));
            let Channel { id, name, kind } = channel;
            records.push(Self {
                id,
                name,
                kind,
                state,
                messages,
                first_message_at,
                last_message_at,
            });
        }
        records.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(records)
    }

    pub fn channel(&self) -> Channel {
        Channel { id: self.id.clone(), name: self.name.clone(), kind: self.kind }
    }
}

impl LastSync {
    /// The store knows nothing of a scheduled run that was killed, or could not open it.
    fn of(connection: &Connection, turn: Option<&Turn>) -> Result<Option<Self>> {
        let stored = connection.store.state()?.last_attempt.map(|attempt| (attempt, false));
        let scheduled = turn.and_then(Turn::attempt).map(|attempt| (attempt, true));
        let last = stored.into_iter().chain(scheduled).max_by_key(|(attempt, _)| attempt.ended_at);
        Ok(last.map(|(attempt, is_scheduled)| Self {
            at: Time(attempt.ended_at),
            is_scheduled,
            error: attempt.fault,
        }))
    }
}

impl Stalest {
    fn of(Connection { saved, store, .. }: &Connection) -> Result<Self> {
        let mut shared = store.channels()?;
        shared.retain(|stored| {
            stored.access == Access::Shared && saved.selection.covers(&stored.channel)
        });
        let parts = shared.iter().flat_map(|stored| stored.coverage.parts());
        let threads = shared.iter().map(|stored| store.stalest_thread(stored.number));
        Ok(Self {
            history: parts.map(|part| part.read_at).min().map(Time),
            threads: threads.collect::<Result<Vec<_>>>()?.into_iter().flatten().min().map(Time),
        })
    }
}

impl Schedule {
    pub fn of(home: &Home, name: &Name) -> Result<Option<Self>> {
        let Some(job) = schedule::find(home, name)? else { return Ok(None) };
        let (turn, error) = (Turn::last(home, name)?, job.obstacle(home));
        let next_run = error.is_none().then(|| job.next_run(turn.as_ref()));
        Ok(Some(Self {
            running_since: turn.filter(|turn| turn.is_running).map(|turn| Time(turn.began_at)),
            next_run_at: next_run.map(Time),
            is_overdue: next_run.is_some_and(|at| at.plus(job.tick().duration()) < Moment::now()),
            error,
            every: job.every,
            scheduler: job.scheduler,
            label: job.label,
            program: job.program,
        }))
    }
}

impl From<StoredRun> for RunRecord {
    fn from(
        StoredRun { synced_at, destination, is_full, delivery, manifest, .. }: StoredRun,
    ) -> Self {
        Self {
            rows: manifest.rows_by_table(),
            run: manifest.run,
            synced_at: Time(synced_at),
            delivery,
            destination,
            is_full,
            rules_hash: manifest.rules_hash,
            replacements: manifest.replacements,
        }
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}
