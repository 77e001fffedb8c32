//! Has the canvases summarised that the recipient holds, and keeps the answers for the next seal.

use foldhash::HashSet;

use super::{ChannelNote, Job, Summary};
use crate::{error::Result, gate::Passed, net::Failure, scrub::Scrubber, summarise::Summariser};

impl Job<'_> {
    /// Call this only once `rows` are delivered. Returns whether any has gained a summary.
    pub(super) fn summarise(
        &self,
        rows: &[(i64, Passed<'_>)],
        scrubber: &Scrubber,
        summary: &mut Summary,
    ) -> Result<bool> {
        let Some(model) = self.settings.summaries.as_ref().filter(|_| !rows.is_empty()) else {
            return Ok(false);
        };
        let token = self.connection.saved.secret("summaryToken")?;
        let summariser = Summariser::new(model, token.as_ref(), self.observer)?;
        let (mut asked, mut has_new, mut fault) = (HashSet::default(), false, None);
        for (digest, row) in rows.iter().filter(|(digest, _)| asked.insert(*digest)) {
            match summariser.summarise(row, scrubber) {
                Ok(None) => {}
                Ok(Some(answer)) => {
                    self.store.put_summary(*digest, &answer)?;
                    has_new = true;
                }
                // It may be this one that is too long for the model.
                Err(Failure::Lasting(cause)) => fault = Some(cause),
                Err(Failure::GaveUp(cause)) => {
                    fault = Some(cause);
                    break;
                }
            }
        }
        summary.unread.extend(fault.map(|cause| ChannelNote {
            channel: "summaries".to_owned(),
            reason: format!("`summaryUrl` failed: {cause}"),
        }));
        Ok(has_new)
    }
}
