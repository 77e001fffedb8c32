//! Syncing on a timer, by whichever scheduler the system has.
//!
//! A [`Job`] is what the scheduler is told: to start `sync NAME --scheduled
//! INTERVAL` at every *tick*, which is an hour at most. That command syncs once
//! in each period of the [`Interval`], and notes how it went in a [`Turn`]. So
//! any interval works on any scheduler, and each catches up after sleep.
//!
//! Both records lie beside the store and not in it, so that a run which cannot
//! open the store is still found by `status`, and its timer by `disconnect`.

mod cron;
mod environment;
mod interval;
mod job;
mod launchd;
mod scheduler;
mod systemd;
mod turn;
mod windows;

use std::{fs, io, path::Path};

pub use interval::Interval;
pub use job::Job;
pub use scheduler::{Definition, Scheduler};
use serde::{Serialize, de::DeserializeOwned};
pub use turn::{Turn, run_if_due};

use crate::{
    error::{Error, OnDisk, Result},
    home::{Home, Name},
};

const RECORD: &str = "schedule.json";

/// The job that was last installed for a connection.
pub fn find(home: &Home, name: &Name) -> Result<Option<Job>> {
    read_record(&home.folder(name).join(RECORD))
}

/// Installs `job`, in place of any that the connection had.
pub fn turn_on(home: &Home, name: &Name, job: &Job) -> Result<()> {
    if let Ok(Some(earlier)) = find(home, name) {
        earlier.uninstall_for(home)?;
    }
    // The record comes first, so that whatever a crash leaves can be turned off.
    write_record(&home.folder(name).join(RECORD), job)?;
    job.install().inspect_err(|_| {
        // The first error is the one to report.
        let _ = job.uninstall_for(home);
        let _ = remove_file(&home.folder(name).join(RECORD));
    })
}

/// Returns the job that was removed, if there was one.
pub fn turn_off(home: &Home, name: &Name) -> Result<Option<Job>> {
    let job = find(home, name)?;
    job.iter().try_for_each(|job| job.uninstall_for(home))?;
    remove_file(&home.folder(name).join(RECORD))?;
    Ok(job)
}

fn read_record<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    if !path.exists() {
        return Ok(None);
    }
    serde_json::from_slice(&fs::read(path).on_disk("read", path)?).map_err(|_| {
        let advice = "Delete it, and set the schedule again with `datayield schedule --every`.";
        Error::failed(format!("{} is damaged", path.display()), advice)
    })
}

fn write_record(path: &Path, record: &impl Serialize) -> Result<()> {
    let json = serde_json::to_vec_pretty(record).map_err(io::Error::from);
    write_file(path, &json.on_disk("write", path)?)
}

/// Replaces a file whole, with one that only its owner can read.
fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        io::Write::write_all(&mut file, bytes)?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(io::Error::from)
    };
    write().on_disk("write", path)
}

fn remove_file(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        outcome => outcome.on_disk("remove", path),
    }
}
