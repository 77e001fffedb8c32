//! The clock behind every wait, which tests can speed up.

use std::time::Duration;

use tokio::time::Instant;

const RATE_VARIABLE: &str = "DATAYIELD_CLOCK_RATE";
/// A fast clock must not turn a busy machine into a time-out.
const SHORTEST_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug)]
pub struct Clock {
    started: Instant,
    rate: u32,
}

impl Clock {
    pub fn real() -> Self {
        Self { started: Instant::now(), rate: 1 }
    }

    /// For loopback servers only: a real one must get the pause that it asks for.
    pub(super) fn from_environment() -> Self {
        let rate = std::env::var(RATE_VARIABLE).ok().and_then(|rate| rate.parse().ok());
        Self { rate: rate.unwrap_or(1).max(1), ..Self::real() }
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed() * self.rate
    }

    pub async fn sleep(&self, duration: Duration) {
        tokio::time::sleep(duration / self.rate).await;
    }

    /// The real time to allow for a time-out of `duration`.
    pub fn timeout(&self, duration: Duration) -> Duration {
        (duration / self.rate).max(SHORTEST_TIMEOUT)
    }
}
