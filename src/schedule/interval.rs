//! How often to sync, and what that means on the clock.

use std::{fmt, str::FromStr, time::Duration};

use jiff::{Span, SpanRelativeTo, Unit};
use serde::{Deserialize, Serialize};

use crate::time::Moment;

const HOUR: u32 = 60;
const DAY: u32 = 24 * HOUR;
const LONGEST: u32 = 30 * DAY;
/// A timer may fire a moment before the minute that it was set for.
const EARLINESS: Duration = Duration::from_secs(5);

/// Whole minutes, from one minute to 30 days. It cuts time into periods, counted from 1970.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Interval(u32);

impl Interval {
    pub const HOURLY: Self = Self(HOUR);

    pub fn minutes(self) -> u32 {
        self.0
    }

    pub fn duration(self) -> Duration {
        Duration::from_mins(self.0.into())
    }

    /// The longest step, of at most `minutes`, that lands on every hour and on every period.
    pub(super) fn tick(self, minutes: u32) -> Self {
        let fits = |step: &u32| HOUR.is_multiple_of(*step) && self.0.is_multiple_of(*step);
        Self((1..=minutes).rfind(fits).unwrap_or(1))
    }

    /// When the period after that of `moment` begins.
    pub(super) fn next_after(self, moment: Moment) -> Moment {
        let length = i64::from(self.0) * 60_000_000;
        Moment::from_micros((moment.micros() / length + 1) * length)
    }

    pub(super) fn is_same_period(self, one: Moment, other: Moment) -> bool {
        self.next_after(one.plus(EARLINESS)) == self.next_after(other.plus(EARLINESS))
    }
}

impl FromStr for Interval {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let in_minutes =
            |span: Span| span.total((Unit::Minute, SpanRelativeTo::days_are_24_hours()));
        let minutes = text.trim().to_lowercase().parse().and_then(in_minutes).ok();
        minutes
            .filter(|minutes| minutes.fract() == 0.0 && (1.0..=LONGEST.into()).contains(minutes))
            .map(|minutes| Self(minutes as u32))
            .ok_or("give whole minutes, from 1m to 30d, such as 15m, 1h or 1d")
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            minutes if minutes.is_multiple_of(DAY) => write!(f, "{}d", minutes / DAY),
            minutes if minutes.is_multiple_of(HOUR) => write!(f, "{}h", minutes / HOUR),
            minutes => write!(f, "{minutes}m"),
        }
    }
}

impl TryFrom<String> for Interval {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Interval> for String {
    fn from(interval: Interval) -> Self {
        interval.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interval_is_read_as_people_write_it() {
        for (typed, meant) in [
            ("15m", "15m"),
            ("60min", "1h"),
            ("1H", "1h"),
            ("1.5h", "90m"),
            ("2 hours", "2h"),
            ("24h", "1d"),
            ("1w", "7d"),
        ] {
            assert_eq!(typed.parse::<Interval>().unwrap().to_string(), meant);
        }
        for typed in ["", "5", "0m", "30s", "90s", "-1h", "31d", "1mo", "often"] {
            assert!(typed.parse::<Interval>().is_err(), "{typed}");
        }
    }

    #[test]
    fn a_tick_divides_both_the_hour_and_the_interval() {
        for (minutes, tick) in [(15, 15), (45, 15), (60, 60), (90, 30), (7, 1), (DAY, 60)] {
            assert_eq!(Interval(minutes).tick(HOUR), Interval(tick));
        }
        assert_eq!(Interval(HOUR).tick(5), Interval(5));
    }

    #[test]
    fn a_timer_that_fires_a_moment_early_is_in_the_new_period() {
        let at = |time: &str| Moment::from_rfc3339(&format!("2026-03-02T{time}.000000Z")).unwrap();
        assert!(Interval::HOURLY.is_same_period(at("09:00:00"), at("09:55:00")));
        assert!(!Interval::HOURLY.is_same_period(at("09:00:00"), at("09:59:59")));
        assert!(Interval::HOURLY.is_same_period(at("09:59:59"), at("10:05:00")));
    }
}
