//! Which parts of a channel's history have been read, and when.
//!
//! This, not a cursor, is a channel's position. A part is *settled* once it
//! has been read a whole lookback after it was written. Every run reads what
//! is not settled, so a long pause, a late invitation and a killed run need no
//! case of their own.

use std::{ops::Range, time::Duration};

use serde::{Deserialize, Serialize};

use crate::time::Moment;

/// Every run leaves a sliver behind, so neighbours are merged past this many.
const MOST_PARTS: usize = 256;

/// In order, and without overlaps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage(Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub range: Range<Moment>,
    pub read_at: Moment,
}

impl Coverage {
    pub fn parts(&self) -> &[Part] {
        &self.0
    }

    pub fn record(&mut self, range: Range<Moment>, read_at: Moment) {
        // What was still the future has not been read.
        let new = range.start..range.end.min(read_at);
        if new.is_empty() {
            return;
        }
        let remains = self.0.iter().flat_map(|Part { range, read_at }| {
            [range.start..range.end.min(new.start), range.start.max(new.end)..range.end]
                .map(|range| Part { range, read_at: *read_at })
        });
        let mut parts: Vec<Part> = remains.filter(|part| !part.range.is_empty()).collect();
        let place = parts.partition_point(|part| part.range.start < new.start);
        parts.insert(place, Part { range: new, read_at });
        self.0 = parts;
        if self.0.len() > MOST_PARTS {
            self.merge_closest_neighbours();
        }
    }

    /// The latest unbroken stretch of `within` that is not settled. Whatever
    /// was read at or after `fresh_since` counts as settled too.
    pub fn latest_unsettled(
        &self,
        within: Range<Moment>,
        lookback: Duration,
        fresh_since: Moment,
    ) -> Option<Range<Moment>> {
        let mut end = within.end;
        for Part { range, read_at } in self.0.iter().rev() {
            let settled_end = if *read_at >= fresh_since {
                range.end
            } else {
                range.end.min(read_at.minus(lookback))
            };
            if range.start >= settled_end.min(end) {
                continue;
            }
            if settled_end < end {
                return Some(settled_end.max(within.start)..end).filter(|range| !range.is_empty());
            }
            end = range.start;
        }
        Some(within.start..end).filter(|range| !range.is_empty())
    }

    /// The merged part takes the earlier time, so nothing seems fresher than it is.
    fn merge_closest_neighbours(&mut self) {
        let touching =
            (1..self.0.len()).filter(|&i| self.0[i - 1].range.end == self.0[i].range.start);
        let closest = touching
            .min_by_key(|&i| self.0[i - 1].read_at.micros().abs_diff(self.0[i].read_at.micros()));
        if let Some(index) = closest {
            let later = self.0.remove(index);
            let earlier = &mut self.0[index - 1];
            earlier.range.end = later.range.end;
            earlier.read_at = earlier.read_at.min(later.read_at);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(micros: i64) -> Moment {
        Moment::from_micros(micros)
    }

    /// What is unsettled below `end` under a lookback of 30.
    fn unsettled(coverage: &Coverage, end: i64, fresh_since: i64) -> Option<(i64, i64)> {
        let range = coverage.latest_unsettled(
            at(0)..at(end),
            Duration::from_micros(30),
            at(fresh_since),
        )?;
        Some((range.start.micros(), range.end.micros()))
    }

    #[test]
    fn the_lookback_counts_from_the_last_read_however_long_ago() {
        let mut coverage = Coverage::default();
        assert_eq!(unsettled(&coverage, 9000, 9000), Some((0, 9000)));
        coverage.record(at(0)..Moment::END, at(100));
        assert_eq!(unsettled(&coverage, 9000, 9000), Some((70, 9000)));
        assert_eq!(unsettled(&coverage, 70, 9000), None);
    }

    #[test]
    fn a_walk_that_was_cut_short_goes_on_below_what_it_read() {
        let mut coverage = Coverage::default();
        coverage.record(at(80)..Moment::END, at(100));
        coverage.record(at(40)..at(80), at(101));
        assert_eq!(unsettled(&coverage, 200, 100), Some((100, 200)));
        assert_eq!(unsettled(&coverage, 100, 100), Some((0, 40)));
        assert_eq!(unsettled(&coverage, 200, 200), Some((71, 200)));
        assert_eq!(unsettled(&coverage, 71, 200), Some((0, 40)));
    }

    #[test]
    fn slivers_merge_without_leaving_holes() {
        let mut coverage = Coverage::default();
        for run in 0..1000 {
            coverage.record(at(run * 10)..Moment::END, at(run * 10 + 50));
        }
        assert_eq!(coverage.parts().len(), MOST_PARTS);
        assert!(coverage.parts().windows(2).all(|pair| pair[0].range.end == pair[1].range.start));
    }
}
