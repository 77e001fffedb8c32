//! What the store already holds, so that a source can leave it unread.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::{Coverage, Replies};
use crate::time::Moment;

#[derive(Debug, Default)]
pub struct Held {
    /// By channel id.
    pub channels: HashMap<String, HeldChannel>,
    /// The ids of people who need no looking up.
    pub known_people: HashSet<String>,
    /// The ids of people whom an earlier run met and did not get to look up.
    pub unknown_people: Vec<String>,
    /// When the reading began that this one takes up, if that was cut short.
    pub interrupted_at: Option<Moment>,
}

impl Held {
    pub fn last_read_at(&self) -> Moment {
        let history = self
            .channels
            .values()
            .flat_map(|channel| channel.coverage.parts())
            .map(|part| part.read_at);
        let threads = self
            .channels
            .values()
            .flat_map(|channel| channel.threads.values())
            .map(|thread| thread.read_at);
        history.chain(threads).max().unwrap_or_default()
    }
}

#[derive(Debug, Default)]
pub struct HeldChannel {
    pub coverage: Coverage,
    pub threads: BTreeMap<Moment, HeldThread>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct HeldThread {
    pub state: ThreadState,
    pub replies: Replies,
    pub read_at: Moment,
}

/// The store keeps the numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ThreadState {
    /// Whatever replies are held came from a snapshot, or before a full sync.
    #[default]
    Unconfirmed = 0,
    /// Its replies have changed since they were read.
    Owed = 1,
    Read = 2,
    /// Only broadcasts can be left of it, and history decides their fate.
    Gone = 3,
}

impl ThreadState {
    pub const ALL: [Self; 4] = [Self::Unconfirmed, Self::Owed, Self::Read, Self::Gone];
}
