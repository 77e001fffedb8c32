//! The scheduled run itself: whether it is due, and how it went.

use std::{
    fs::{File, TryLockError},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};

use super::{Interval, read_record, write_record};
use crate::{
    error::{Error, Exit, OnDisk, Result},
    home::{Home, Name, create_private_file},
    store::Attempt,
    sync::{self, Summary},
    time::Moment,
};

/// The last sync that a scheduler started.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn {
    pub began_at: Moment,
    /// `None` while it runs, and if it was killed.
    ending: Option<Attempt>,
    /// False if trying again before the next period could help.
    is_settled: bool,
    #[serde(skip)]
    pub is_running: bool,
}

impl Turn {
    pub fn last(home: &Home, name: &Name) -> Result<Option<Self>> {
        let is_locked =
            |file: File| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
        let is_running = || File::open(lock_path(home, name)).is_ok_and(is_locked);
        // Asked before and after, so that a run which begins or ends meanwhile does not seem killed.
        let was_running = is_running();
        Ok(read_record::<Self>(&record_path(home, name))?.map(|turn| Self {
            is_running: turn.ending.is_none() && (was_running || is_running()),
            ..turn
        }))
    }

    /// `None` while it runs.
    pub fn attempt(&self) -> Option<Attempt> {
        let killed = || Attempt {
            ended_at: self.began_at,
            fault: Some("it was stopped before it finished".to_owned()),
        };
        (!self.is_running).then(|| self.ending.clone().unwrap_or_else(killed))
    }

    /// When it was last known to be running.
    pub(super) fn latest(&self) -> Moment {
        self.attempt().map_or_else(Moment::now, |attempt| attempt.ended_at)
    }

    /// When the next sync falls due. `None` if that is at once.
    pub(super) fn next_period(&self, every: Interval) -> Option<Moment> {
        (self.is_settled || self.is_running).then(|| every.next_after(self.began_at))
    }
}

/// Runs `sync`, unless this period has had its turn or the last is still running.
pub fn run_if_due(
    home: &Home,
    name: &Name,
    every: Interval,
    sync: impl FnOnce() -> Result<Summary>,
) -> Result<Option<Summary>> {
    if !home.store(name).exists() {
        // There is nowhere to keep a record, and `sync` says what is wrong.
        return sync().map(Some);
    }
    let (path, lock_path) = (record_path(home, name), lock_path(home, name));
    let lock = create_private_file(&lock_path).on_disk("create", &lock_path)?;
    let began_at = Moment::now();
    let is_done = |last: Turn| last.is_settled && every.is_same_period(last.began_at, began_at);
    match lock.try_lock() {
        Err(TryLockError::Error(error)) => return Err(Error::disk("lock", &lock_path, &error)),
        Err(TryLockError::WouldBlock) => return Ok(None),
        // A damaged record is no reason to stop syncing.
        Ok(()) if read_record(&path).ok().flatten().is_some_and(is_done) => return Ok(None),
        Ok(()) => {}
    }

    let turn = Turn { began_at, ending: None, is_settled: false, is_running: true };
    write_record(&path, &turn)?;
    let outcome = sync();
    // A laptop that has just woken may have no network yet. A refused token stays refused.
    let is_settled = !outcome.as_ref().is_err_and(|error| error.exit() == Exit::Failed);
    let ending = Some(sync::attempt(&outcome));
    let recorded = write_record(&path, &Turn { ending, is_settled, ..turn });
    outcome.and_then(|summary| recorded.map(|()| Some(summary)))
}

fn record_path(home: &Home, name: &Name) -> PathBuf {
    home.folder(name).join("scheduled-run.json")
}

fn lock_path(home: &Home, name: &Name) -> PathBuf {
    home.folder(name).join("scheduled-run.lock")
}
