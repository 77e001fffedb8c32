//! The one retry policy.

use std::time::Duration;

use super::Pacer;
use crate::progress::{Event, Observer};

const FEWEST_TRIES: u32 = 3;
const MOST_TRIES: u32 = 6;
const FIRST_BACKOFF: Duration = Duration::from_millis(400);
/// Once the fewest tries are made, time-outs may not stretch a request past this.
const PATIENCE: Duration = Duration::from_secs(30);
/// Pauses in a row, with no call answered, after which a limit counts as a fault.
const MOST_PAUSES: u32 = 20;
/// The same, where the server does not say how long to pause.
const MOST_GUESSED_PAUSES: u32 = 8;

/// Why one try failed.
pub enum Fault<E> {
    /// A rate limit, with the pause that the server asked for.
    Limited(Option<Duration>),
    Passing {
        cause: String,
        wait: Option<Duration>,
    },
    /// Trying again would not help.
    Lasting(E),
}

impl<E> Fault<E> {
    pub fn passing(cause: impl Into<String>) -> Self {
        Self::Passing { cause: cause.into(), wait: None }
    }
}

/// Why a request failed for good.
pub enum Failure<E> {
    /// With the last passing fault.
    GaveUp(String),
    Lasting(E),
}

pub struct Retrier<'a> {
    /// Who is being waited for, in words for the owner.
    pub server: &'a str,
    pub pacer: &'a Pacer,
    pub observer: &'a dyn Observer,
}

impl Retrier<'_> {
    pub async fn run<T, E>(
        &self,
        attempt: impl AsyncFn() -> Result<T, Fault<E>>,
    ) -> Result<T, Failure<E>> {
        let (mut faults, mut limits, mut spent) = (0, 0, Duration::ZERO);
        loop {
            let turn = self.pacer.turn().await;
            // Real time, since a request takes no longer on a fast clock.
            let started = tokio::time::Instant::now();
            match attempt().await {
                Ok(value) => {
                    self.pacer.answered(turn);
                    return Ok(value);
                }
                Err(Fault::Lasting(error)) => {
                    self.pacer.answered(turn);
                    return Err(Failure::Lasting(error));
                }
                Err(Fault::Limited(asked)) => {
                    limits += 1;
                    let wait = asked.unwrap_or_else(|| backoff(limits.min(4)));
                    let most = if asked.is_some() { MOST_PAUSES } else { MOST_GUESSED_PAUSES };
                    if self.pacer.refused(turn, wait) >= most && limits >= FEWEST_TRIES {
                        return Err(Failure::GaveUp(
                            "a rate limit (HTTP 429) that does not lift".to_owned(),
                        ));
                    }
                    self.observer.on(Event::Waiting { server: self.server, wait });
                }
                Err(Fault::Passing { cause, wait }) => {
                    faults += 1;
                    spent += started.elapsed();
                    if faults >= MOST_TRIES || (faults >= FEWEST_TRIES && spent >= PATIENCE) {
                        return Err(Failure::GaveUp(cause));
                    }
                    let wait = wait.unwrap_or_default().max(backoff(faults));
                    tracing::info!("{}: {cause}; trying again in {wait:.1?}", self.server);
                    self.pacer.clock().sleep(wait).await;
                }
            }
        }
    }
}

/// Doubles with each fault, with jitter so that requests do not return together.
fn backoff(faults: u32) -> Duration {
    (FIRST_BACKOFF * 2u32.pow(faults - 1)).mul_f64(0.75 + fastrand::f64() / 2.0)
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::net::Clock;

    /// The tries made and the seconds taken before a fault is given up.
    async fn give_up_on(fault: impl Fn() -> Fault<()>) -> (u32, u64) {
        let (pacer, tries) = (Pacer::new(Clock::real(), 50), Cell::new(0));
        let retrier = Retrier { server: "test", pacer: &pacer, observer: &() };
        let outcome = retrier.run(async || -> Result<(), _> {
            tries.set(tries.get() + 1);
            Err(fault())
        });
        assert!(outcome.await.is_err());
        (tries.get(), pacer.clock().elapsed().as_secs())
    }

    #[tokio::test(start_paused = true)]
    async fn each_kind_of_fault_gets_its_own_patience() {
        assert!(matches!(give_up_on(|| Fault::passing("HTTP 500")).await, (6, 9..=16)));
        assert!(matches!(give_up_on(|| Fault::Limited(None)).await, (8, ..=30)));
        assert_eq!(give_up_on(|| Fault::Limited(Some(Duration::from_secs(100)))).await, (20, 1900));
        assert_eq!(give_up_on(|| Fault::Lasting(())).await, (1, 0));
    }
}
