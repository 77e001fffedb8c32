//! Points in time, to the microsecond.

use std::{fmt, time::Duration};

use jiff::{Timestamp, fmt::temporal::DateTimePrinter};
use serde::{Deserialize, Serialize};

const MICROS_PER_SECOND: i64 = 1_000_000;
const PRINTER: DateTimePrinter = DateTimePrinter::new().precision(Some(6));

pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Microseconds since 1970, which is also how Slack tells messages apart.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Moment(i64);

impl Moment {
    pub const START: Self = Self(0);
    /// Later than any message, and still ten digits of seconds.
    pub const END: Self = Self(9_999_999_999 * MICROS_PER_SECOND);

    pub fn now() -> Self {
        Timestamp::now().into()
    }

    pub fn from_micros(micros: i64) -> Self {
        Self(micros.clamp(Self::START.0, Self::END.0))
    }

    pub fn micros(self) -> i64 {
        self.0
    }

    /// Reads `1700000000.000100` as two integers: a float would lose the last digit.
    pub fn from_decimal(text: &str) -> Option<Self> {
        let (seconds, fraction) = text.split_once('.').unwrap_or((text, ""));
        if seconds.len() > 10
            || !seconds.bytes().chain(fraction.bytes()).all(|b| b.is_ascii_digit())
        {
            return None;
        }
        let digits = fraction.bytes().chain([b'0'; 6]).take(6);
        let micros = digits.fold(0, |sum, digit| sum * 10 + i64::from(digit - b'0'));
        Some(Self::from_micros(seconds.parse::<i64>().ok()? * MICROS_PER_SECOND + micros))
    }

    pub fn to_decimal(self) -> String {
        format!("{}.{:06}", self.0 / MICROS_PER_SECOND, self.0 % MICROS_PER_SECOND)
    }

    /// Reads exactly what `Display` writes.
    pub fn from_rfc3339(text: &str) -> Option<Self> {
        let moment = Self::from(text.parse::<Timestamp>().ok()?);
        (moment.to_string() == text).then_some(moment)
    }

    pub fn write_rfc3339(self, out: &mut Vec<u8>) {
        // Writing to memory cannot fail.
        let _ = PRINTER.print_timestamp(&self.timestamp(), out);
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_microsecond(self.0).unwrap_or_default()
    }

    pub fn next(self) -> Self {
        Self::from_micros(self.0 + 1)
    }

    pub fn previous(self) -> Self {
        Self::from_micros(self.0 - 1)
    }

    pub fn plus(self, duration: Duration) -> Self {
        Self::from_micros(self.0.saturating_add(micros_of(duration)))
    }

    pub fn minus(self, duration: Duration) -> Self {
        Self::from_micros(self.0.saturating_sub(micros_of(duration)))
    }

    /// Zero if `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_micros((self.0 - earlier.0).try_into().unwrap_or(0))
    }
}

fn micros_of(duration: Duration) -> i64 {
    duration.as_micros().try_into().unwrap_or(i64::MAX)
}

impl From<Timestamp> for Moment {
    fn from(timestamp: Timestamp) -> Self {
        Self::from_micros(timestamp.as_microsecond())
    }
}

/// RFC 3339 in UTC, with six decimals.
impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&PRINTER.timestamp_to_string(&self.timestamp()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decimal_keeps_its_last_microsecond() {
        let moment = Moment::from_decimal("1700000000.999999").unwrap();
        assert_eq!(moment.to_string(), "2023-11-14T22:13:20.999999Z");
        assert_eq!(moment.to_decimal(), "1700000000.999999");
        assert_eq!(Moment::from_decimal("10.5").unwrap().to_decimal(), "10.500000");
        assert_eq!(Moment::from_decimal("10").unwrap().to_string(), "1970-01-01T00:00:10.000000Z");
    }

    #[test]
    fn what_is_not_a_decimal_is_refused() {
        for text in ["", ".5", "-1.0", "1e9", "1.2.3", "99999999999999999999"] {
            assert_eq!(Moment::from_decimal(text), None, "{text}");
        }
    }
}
