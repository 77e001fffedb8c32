//! Chooses what to check again beyond the lookback.
//!
//! Slack tells of no edit or deletion, so the only way to find one is to read
//! again. The stalest part goes first, and recent activity weighs up to four
//! times as much. Staleness grows without bound, so everything gets its turn.

use std::ops::Range;

use super::position::Position;
use crate::{
    source::HeldChannel,
    time::{DAY, Moment},
};

pub struct Sweep {
    pub dates: Range<Moment>,
    pub now: Moment,
    /// Whatever was read at or after this needs no checking.
    pub fresh_since: Moment,
}

impl Sweep {
    /// The most urgent stretch of a channel's history, with its urgency. It
    /// runs down to the next fresh part, so that pages come back full.
    pub fn history(&self, channel: &HeldChannel) -> Option<(f64, Range<Moment>)> {
        let mut best: Option<(f64, Range<Moment>)> = None;
        let mut floor = self.dates.start;
        for part in channel.coverage.parts() {
            let top = part.range.end.min(self.dates.end);
            if part.read_at >= self.fresh_since {
                floor = floor.max(top);
            } else if floor < top && part.range.start < top {
                let urgency = self.urgency(part.read_at, top);
                if best.as_ref().is_none_or(|(most, _)| urgency >= *most) {
                    best = Some((urgency, floor..top));
                }
            }
        }
        best
    }

    /// The `count` most urgent threads, each as its channel's index and its own time.
    pub fn threads<'a>(
        &self,
        channels: impl Iterator<Item = (usize, &'a Position)>,
        count: usize,
    ) -> Vec<(usize, Moment)> {
        let mut stale = Vec::new();
        for (index, position) in channels {
            for (&start, thread) in position.held.threads.range(self.dates.clone()) {
                if thread.replies.count > 0
                    && thread.read_at < self.fresh_since
                    && !position.is_visited(start)
                {
                    stale.push((self.urgency(thread.read_at, thread.replies.latest), index, start));
                }
            }
        }
        stale.sort_by(|a, b| b.0.total_cmp(&a.0));
        stale.into_iter().take(count).map(|(_, index, start)| (index, start)).collect()
    }

    fn urgency(&self, read_at: Moment, last_activity: Moment) -> f64 {
        let quiet_weeks = self.now.since(last_activity).div_duration_f64(DAY * 7);
        self.now.since(read_at).as_secs_f64() * (1.0 + 3.0 / (1.0 + quiet_weeks))
    }
}
