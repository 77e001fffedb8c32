//! Reads a few day files of an export, spread over channels and time.

use super::{DayReader, Export};
use crate::{
    error::Result,
    source::{Gaps, Sample, Sampled, Sink, in_turn, spread},
    time::{DAY, Moment},
};

/// One busy day could fill a sample, so a file is opened for every few posts, up to a point.
const POSTS_PER_FILE: usize = 4;
const MOST_FILES_FOR_SPREAD: usize = 300;

impl Export<'_> {
    pub(super) fn sample_days(&self, sample: &Sample<'_>, sink: &dyn Sink) -> Result<Sampled> {
        // Slack dates its files in another time zone.
        let date = |moment: Moment| moment.timestamp().strftime("%F").to_string();
        let wanted = date(sample.dates.start.minus(DAY))..date(sample.dates.end.plus(DAY));
        let days = |is_wanted: bool| {
            in_turn(spread(sample.channels).into_iter().map(|channel| {
                let days = self.channels.get(&channel.id).into_iter().flat_map(|it| &it.days);
                let days = days.filter(|day| wanted.contains(&day.name) == is_wanted);
                spread(days.map(|day| (channel, day)))
            }))
        };
        let (within, outside) = (days(true), days(false));
        let fewest_files = (sample.posts / POSTS_PER_FILE)
            .max(sample.channels.len().min(sample.posts))
            .min(within.len().min(MOST_FILES_FOR_SPREAD));

        let (mut reader, mut posts) = (DayReader::new(&self.archive), 0);
        for (files, (channel, day)) in within.into_iter().chain(outside).enumerate() {
            if posts >= sample.posts && files >= fewest_files {
                return Ok(Sampled { is_whole: false, gaps: Gaps::default() });
            }
            let page = reader.read(channel, day, sink)?;
            posts += page.posts();
            sink.accept(channel, page)?;
        }
        Ok(Sampled { is_whole: true, gaps: Gaps::default() })
    }
}
