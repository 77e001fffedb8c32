//! Where one channel stands during a reading, and which of its threads a page
//! of history shows to have changed.

use std::ops::Range;

use foldhash::HashSet;

use super::history::Walk;
use crate::{
    source::{Body, HeldChannel, HeldThread, Record, ThreadState},
    time::Moment,
};

#[derive(Default)]
pub struct Position {
    pub held: HeldChannel,
    /// Where the last walk stopped, for the sweep to go on from.
    pub parked: Option<Walk>,
    pub is_walking: bool,
    pub failures_in_a_row: u32,
    /// Why some part could not be read.
    pub gap: Option<String>,
    /// The threads that this run has read or is to read.
    visited: HashSet<Moment>,
    /// The threads of which history showed no replies, or no first message.
    emptied: HashSet<Moment>,
}

impl Position {
    pub fn new(held: HeldChannel) -> Self {
        Self { held, ..Self::default() }
    }

    /// False if this run has the thread in hand already.
    pub fn visit(&mut self, thread: Moment) -> bool {
        self.visited.insert(thread)
    }

    pub fn is_visited(&self, thread: Moment) -> bool {
        self.visited.contains(&thread)
    }

    pub fn is_emptied(&self, thread: Moment) -> bool {
        self.emptied.contains(&thread)
    }

    /// The threads whose replies are not as held. `complete` is the range in
    /// which `records` are all the first messages that there are.
    pub fn changed_threads(&mut self, records: &[Record], complete: Range<Moment>) -> Vec<Moment> {
        let mut changed = Vec::new();
        let mut shown = HashSet::default();
        for record in records {
            let held = self.held.threads.get(&record.thread);
            let HeldThread { state, replies: held_replies, .. } = held.copied().unwrap_or_default();
            let has_changed = if record.thread != record.sent {
                // A broadcast tells of a new reply even when its thread is beyond the lookback.
                state != ThreadState::Gone && record.sent > held_replies.latest
            } else {
                shown.insert(record.thread);
                if record.replies.is_none_or(|replies| replies.count == 0) {
                    self.emptied.insert(record.thread);
                }
                match record.replies {
                    Some(replies) => replies != held_replies,
                    // A tombstone is left only where there are replies, whether or not it counts them.
                    None => {
                        held_replies.count > 0
                            || (held.is_none() && matches!(record.body, Body::Deleted))
                    }
                }
            };
            changed.extend(has_changed.then_some(record.thread));
        }
        for (&thread, held) in self.held.threads.range(complete) {
            if !shown.contains(&thread)
                && (held.replies.count > 0 || held.state == ThreadState::Owed)
            {
                self.emptied.insert(thread);
                changed.push(thread);
            }
        }
        changed
    }
}
