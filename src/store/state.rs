//! What one sync leaves for the next.

use serde::{Deserialize, Serialize};

use super::Store;
use crate::{error::Result, format::Format, time::Moment};

const KEY: &str = "state";

/// Counts the syncs of a connection, from 1. Stamping a message or a row with
/// it lets one number in [`State`] outdate everything older.
pub type SyncNumber = u32;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct State {
    /// The latest sync to have begun.
    pub sync: SyncNumber,
    pub rules_hash: String,
    pub destination: String,
    pub format: Format,
    /// Copies written before this were made under other rules, and are never sent.
    pub rules_from: SyncNumber,
    /// Copies written before this are scrubbed again when they are read.
    pub rescrub_from: SyncNumber,
    /// Rows sent before this are sent again.
    pub resend_from: SyncNumber,
    /// Threads written after this are yet to be sealed.
    pub sealed: SyncNumber,
    /// Whether the next seal must look at every thread, changed or not.
    pub needs_review: bool,
    /// A digest of the people whom the domain rules exclude.
    pub excluded_people: i64,
    /// Identifies the export that the API's history was started from.
    pub seed: Option<String>,
    /// The source's time when a sync began that has not finished.
    pub unfinished_since: Option<Moment>,
    /// For a feed: the sync that began the current pass over its endpoints.
    pub round: SyncNumber,
    /// For a feed: how many names the waiting answers were scrubbed of. A roster only grows.
    pub fetched_under: i64,
    /// For a feed: this round is `sync --full`, and ends by deleting what the list no longer has.
    pub is_refreshing: bool,
    /// Something was forgotten, and no seal has followed.
    pub owes_withdrawal: bool,
    pub last_attempt: Option<Attempt>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub ended_at: Moment,
    /// What went wrong, if anything did.
    pub fault: Option<String>,
}

impl Store {
    pub fn state(&self) -> Result<State> {
        Ok(self.load(KEY)?.unwrap_or_default())
    }

    pub fn update_state(&self, change: impl FnOnce(&mut State)) -> Result<State> {
        let mut state = self.state()?;
        change(&mut state);
        self.save(KEY, &state)?;
        Ok(state)
    }
}
