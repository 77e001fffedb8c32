//! Runs one piece of work on every core.

use std::{num::NonZero, panic, thread};

use crossbeam_channel::{bounded, unbounded};

use crate::error::Result;

/// Past this, the one thread that writes SQLite is the limit.
const MOST: usize = 8;

fn count() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get).min(MOST)
}

/// Runs `work` on [`count`] threads, and gives the first error.
pub fn on_each_core(work: impl Fn() -> Result<()> + Sync) -> Result<()> {
    thread::scope(|scope| {
        let workers: Vec<_> = (0..count()).map(|_| scope.spawn(&work)).collect();
        workers.into_iter().try_for_each(join)
    })
}

/// Takes jobs from `next` and gives their results to `collect`, both on this
/// thread and in no set order, while `work` runs on each core. Each worker
/// keeps a state of its own.
pub fn spread<Job: Send, Done: Send, State>(
    mut next: impl FnMut() -> Result<Option<Job>>,
    start: impl Fn() -> State + Sync,
    work: impl Fn(&mut State, Job) -> Result<Done> + Sync,
    mut collect: impl FnMut(Done) -> Result<()>,
) -> Result<()> {
    thread::scope(|scope| {
        let ((jobs, waiting), (finished, results)) = (bounded(1), unbounded());
        let (start, work) = (&start, &work);
        for _ in 0..count() {
            let (waiting, finished) = (waiting.clone(), finished.clone());
            scope.spawn(move || {
                let mut state = start();
                while waiting.recv().is_ok_and(|job| finished.send(work(&mut state, job)).is_ok()) {
                }
            });
        }
        drop((waiting, finished));
        while next()?.is_some_and(|job| jobs.send(job).is_ok()) {
            results.try_iter().try_for_each(|done| collect(done?))?;
        }
        drop(jobs);
        results.iter().try_for_each(|done| collect(done?))
    })
}

pub fn join<T>(thread: thread::ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
}
