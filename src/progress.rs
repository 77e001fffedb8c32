//! How a long job tells its caller what it is doing.

use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Members,
    Reading,
    Checking,
    Delivering,
    Verifying,
    Compacting,
    Removing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event<'a> {
    /// Ends the stage before, and starts the count of steps again.
    Began(Stage),
    /// This many more steps turned out to be needed.
    Planned(u64),
    Done(u64),
    /// `server` asked for a pause.
    Waiting {
        server: &'a str,
        wait: Duration,
    },
    /// Something that the owner should hear now, not at the end.
    Notice(&'a str),
}

pub trait Observer: Sync {
    fn on(&self, event: Event<'_>);
}

/// Watches nothing.
impl Observer for () {
    fn on(&self, _: Event<'_>) {}
}
