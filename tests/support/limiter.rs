//! Slack's rate limits, a method at a time, on a clock that runs fast.
//!
//! Slack publishes the rates but not how it counts, so both usual ways are here.

use std::collections::HashMap;
use std::time::Instant;

use super::slack::{HISTORY, MEMBERS, REPLIES, USER_INFO};

#[derive(Clone, Copy, Debug)]
pub enum Counting {
    /// A minute's calls may all come at once; the minute starts with the first of them.
    Window,
    /// Calls are earned steadily, and this many can be saved up.
    Bucket { burst: u32 },
}

#[derive(Clone)]
pub struct Limiter {
    counting: Counting,
    clock_rate: f64,
    /// Calls a minute to history and to replies.
    message_rate: u32,
    start: Instant,
    allowances: HashMap<String, Allowance>,
}

#[derive(Clone)]
struct Allowance {
    calls: f64,
    since: f64,
}

impl Limiter {
    pub fn new(counting: Counting, clock_rate: u32) -> Self {
        Self {
            counting,
            clock_rate: clock_rate.into(),
            message_rate: 50,
            start: Instant::now(),
            allowances: HashMap::new(),
        }
    }

    /// The regime of apps distributed outside Slack's Marketplace.
    pub fn one_call_a_minute(clock_rate: u32) -> Self {
        Self { message_rate: 1, ..Self::new(Counting::Window, clock_rate) }
    }

    /// Counts a call, or returns the seconds for `Retry-After`.
    pub fn refuse(&mut self, method: &str) -> Option<u64> {
        let now = self.start.elapsed().as_secs_f64() * self.clock_rate;
        let (per_minute, most) = (self.per_minute(method), self.burst(method));
        let full = Allowance { calls: most, since: now };
        let allowance = self.allowances.entry(method.into()).or_insert(full.clone());
        let wait = match self.counting {
            Counting::Window => {
                if now >= allowance.since + 60.0 {
                    *allowance = full;
                }
                allowance.since + 60.0 - now
            }
            Counting::Bucket { .. } => {
                let earned = (now - allowance.since) * per_minute / 60.0;
                *allowance = Allowance { calls: most.min(allowance.calls + earned), since: now };
                (1.0 - allowance.calls) * 60.0 / per_minute
            }
        };
        if allowance.calls < 1.0 {
            return Some(wait.ceil() as u64);
        }
        allowance.calls -= 1.0;
        None
    }

    /// The least time in which any client could make this many calls, in seconds.
    pub fn forced_wait(&self, method: &str, calls: usize) -> f64 {
        let minutes = (calls as f64 - self.burst(method)).max(0.0) / self.per_minute(method);
        match self.counting {
            Counting::Window => 60.0 * minutes.ceil(),
            Counting::Bucket { .. } => 60.0 * minutes,
        }
    }

    fn per_minute(&self, method: &str) -> f64 {
        match method {
            MEMBERS | "conversations.list" => 20.0,
            HISTORY | REPLIES => self.message_rate.into(),
            USER_INFO | "auth.test" => 100.0,
            _ => 50.0,
        }
    }

    fn burst(&self, method: &str) -> f64 {
        match self.counting {
            Counting::Window => self.per_minute(method),
            Counting::Bucket { burst } => burst.into(),
        }
    }
}
