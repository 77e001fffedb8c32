//! Keeps the calls that share a rate limit to the pace that the server allows.
//!
//! Nothing is throttled until the server refuses a call. A lone refusal is
//! forgotten within seconds. A second one soon after shows a real limit, and
//! the calls answered between the two measure it.

use std::{cell::Cell, time::Duration};

use super::Clock;

/// Two refusals this close belong to one limit. It spans a per-minute window.
const MEMORY: Duration = Duration::from_secs(75);
/// A measured pace quickens, gently at first, to full speed over this many
/// calls, so that a limit which has gone is noticed.
const STEADY_CALLS: u32 = 400;
const RECOVERY_CALLS: u32 = 8;
const CRAWL_CALLS: u32 = 10;
const CRAWL_GAP: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Pace {
    #[default]
    Full,
    /// After a lone refusal.
    Recovering,
    /// Under a limit of one call in this long.
    Steady(Duration),
    /// Under a limit of one call a minute.
    Crawling,
}

/// Times are readings of the [`Clock`].
#[derive(Clone, Copy, Default)]
struct State {
    pace: Pace,
    refused_at: Option<Duration>,
    paused_until: Duration,
    last_start: Duration,
    answers_since_refusal: u32,
    refusals_in_a_row: u32,
    has_crawled: bool,
}

pub struct Pacer {
    clock: Clock,
    /// The time between calls at the server's documented limit.
    documented_gap: Duration,
    state: Cell<State>,
}

/// Leave to make one call.
#[derive(Clone, Copy)]
pub struct Turn {
    started: Duration,
}

impl Pacer {
    pub fn new(clock: Clock, calls_per_minute: u32) -> Self {
        Self {
            clock,
            documented_gap: Duration::from_secs(60) / calls_per_minute,
            state: Cell::default(),
        }
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// Whether the server has held us to one call a minute.
    pub fn has_crawled(&self) -> bool {
        self.state.get().has_crawled
    }

    pub async fn turn(&self) -> Turn {
        loop {
            let (state, now) = (self.state.get(), self.clock.elapsed());
            let gap = self.gap(&state);
            let due = state.paused_until.max(state.last_start + gap);
            if due <= now {
                // Counting from when it was due keeps late wake-ups from adding up.
                let last_start = if now - due < gap { due } else { now };
                self.state.set(State { last_start, ..state });
                return Turn { started: now };
            }
            self.clock.sleep(due - now).await;
        }
    }

    pub fn answered(&self, turn: Turn) {
        let mut state = self.state.get();
        state.refusals_in_a_row = 0;
        if state.refused_at.is_none_or(|at| turn.started >= at) {
            state.answers_since_refusal += 1;
        }
        self.state.set(state);
    }

    /// Pauses every call for `wait`. Returns how many pauses have now passed
    /// without an answer.
    pub fn refused(&self, turn: Turn, wait: Duration) -> u32 {
        let (mut state, now) = (self.state.get(), self.clock.elapsed());
        // A call that was already under way adds nothing to the refusal before it.
        if state.refused_at.is_none_or(|at| turn.started >= at) {
            state.pace = self.pace_after_refusal(&state, now, wait);
            state.has_crawled |= state.pace == Pace::Crawling;
            state.refused_at = Some(now);
            state.answers_since_refusal = 0;
            state.refusals_in_a_row += 1;
        }
        state.paused_until = state.paused_until.max(now + wait);
        self.state.set(state);
        state.refusals_in_a_row
    }

    fn pace_after_refusal(&self, state: &State, now: Duration, wait: Duration) -> Pace {
        let is_recent = state.refused_at.is_some() && now < state.paused_until + MEMORY;
        if !is_recent && self.gap(state).is_zero() {
            return Pace::Recovering;
        }
        let measured =
            (now + wait).saturating_sub(state.paused_until) / state.answers_since_refusal.max(1);
        if state.answers_since_refusal > 0 && measured >= CRAWL_GAP * 3 / 4 {
            Pace::Crawling
        } else {
            Pace::Steady(measured.min(self.documented_gap))
        }
    }

    fn gap(&self, state: &State) -> Duration {
        let calls = state.answers_since_refusal;
        let easing = |over: u32| (1.0 - (f64::from(calls) / f64::from(over)).powi(2)).max(0.0);
        match state.pace {
            Pace::Full => Duration::ZERO,
            Pace::Recovering => (self.documented_gap / 4).mul_f64(easing(RECOVERY_CALLS)),
            Pace::Steady(gap) => gap.mul_f64(easing(STEADY_CALLS)),
            Pace::Crawling if (1..CRAWL_CALLS).contains(&calls) => CRAWL_GAP,
            Pace::Crawling => self.documented_gap.mul_f64(easing(STEADY_CALLS)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gets `calls` answers from a server that says how long to wait, if at
    /// all. Returns the seconds taken and the refusals met.
    async fn drive(
        pacer: &Pacer,
        calls: u32,
        mut server: impl FnMut(f64) -> Option<f64>,
    ) -> (f64, u32) {
        let (started, mut answers, mut refusals) = (pacer.clock.elapsed(), 0, 0);
        while answers < calls {
            let turn = pacer.turn().await;
            let wait = server(pacer.clock.elapsed().as_secs_f64());
            pacer.clock.sleep(Duration::from_millis(10)).await;
            if let Some(wait) = wait {
                pacer.refused(turn, Duration::from_secs_f64(wait.ceil()));
                refusals += 1;
            } else {
                pacer.answered(turn);
                answers += 1;
            }
        }
        ((pacer.clock.elapsed() - started).as_secs_f64(), refusals)
    }

    fn per_minute(limit: u32) -> impl FnMut(f64) -> Option<f64> {
        let (mut window_end, mut used) = (60.0, 0);
        move |now| {
            if now >= window_end {
                (window_end, used) = ((now / 60.0).floor() * 60.0 + 60.0, 0);
            }
            used += 1;
            (used > limit).then_some(window_end - now)
        }
    }

    fn bucket(per_second: f64, size: f64) -> impl FnMut(f64) -> Option<f64> {
        let (mut tokens, mut last) = (size, 0.0);
        move |now| {
            (tokens, last) = (size.min(tokens + (now - last) * per_second), now);
            let wait = (tokens < 1.0).then_some((1.0 - tokens) / per_second);
            tokens -= f64::from(wait.is_none());
            wait
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_lone_refusal_is_soon_forgotten() {
        let mut once = Some(3.0);
        let (seconds, _) = drive(&Pacer::new(Clock::real(), 50), 200, |_| once.take()).await;
        assert!((5.0..8.0).contains(&seconds), "{seconds}");
    }

    #[tokio::test(start_paused = true)]
    async fn a_real_limit_is_kept_with_few_refusals_and_no_idling() {
        let window = drive(&Pacer::new(Clock::real(), 50), 1000, per_minute(50)).await;
        let drip = drive(&Pacer::new(Clock::real(), 50), 1000, bucket(50.0 / 60.0, 5.0)).await;
        let generous = drive(&Pacer::new(Clock::real(), 50), 4000, per_minute(200)).await;
        for (seconds, refusals) in [window, drip, generous] {
            assert!(seconds < 1230.0 && refusals < 30, "{seconds} s, {refusals} refusals");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn one_call_a_minute_is_recognised() {
        let pacer = Pacer::new(Clock::real(), 50);
        let (seconds, refusals) = drive(&pacer, 30, per_minute(1)).await;
        assert!(pacer.has_crawled());
        assert!(seconds < 30.0 * 61.0 && refusals < 8, "{seconds} s, {refusals} refusals");
    }
}
