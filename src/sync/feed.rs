//! The order of a feed's sync: instalment after instalment, each fetched into the store, sealed
//! through the gate, and delivered as a run of its own.
//!
//! A *round* is one pass over the endpoints. A sync that was cut short goes on with its round.

use std::time::Duration;

use foldhash::HashSet;

use super::{
    ChannelNote, Job, Options, Summary,
    fetching::{Fetcher, Terms},
};
use crate::{
    error::{Exit, Result},
    gate::Gate,
    progress::{Event, Stage},
    pseudonym::RecordId,
    roster::Roster,
    scrub::Scrubber,
    seal::responses,
    source::http::Feed,
    store::State,
    time::Moment,
};

/// What an older round fetched is too stale to count as done.
const LONGEST_ROUND: Duration = Duration::from_secs(12 * 60 * 60);

impl Job<'_> {
    pub(super) fn run_feed(&self, feed: &Feed, summary: &mut Summary) -> Result<()> {
        self.observer.on(Event::Began(Stage::Members));
        // A fault in the list is found before anything is fetched.
        let mut left = feed.requests(&self.key)?.try_fold(0, |count, it| it.map(|_| count + 1))?;
        let roster = self.connection.roster(&self.settings)?;
        let (scrubber, gate) = (
            Scrubber::new(&roster, &self.settings.scrub)?,
            Gate::new(&roster, &self.settings.scrub)?,
        );
        let state = self.begin_round(&roster)?;

        let client = self.connection.saved.open_feed(feed, self.observer)?;
        let terms = Terms {
            key: &self.key,
            scrubber: &scrubber,
            state: &state,
            store: self.connection.store_path(),
        };
        let mut fetcher = Fetcher::new(feed, client, terms, self.observer)?;
        self.send_instalment(&gate, &state, summary)?;
        while !fetcher.is_done() {
            self.observer.on(Event::Began(Stage::Reading));
            self.observer.on(Event::Planned(left));
            left -= fetcher.fetch_instalment()?.min(left);
            self.send_instalment(&gate, &state, summary)?;
        }
        let (failures, failed) = fetcher.finish()?;
        if state.is_refreshing {
            self.prune(&failed, &gate, &state, summary)?;
        }
        summary
            .unread
            .extend(failures.into_iter().map(|(channel, reason)| ChannelNote { channel, reason }));
        if !self.options.is_dry_run {
            self.store.update_state(|state| {
                (state.unfinished_since, state.sealed) = (None, state.sync)
            })?;
        }
        Ok(())
    }

    fn begin_round(&self, roster: &Roster) -> Result<State> {
        let (transaction, now, before) = (self.store.begin()?, Moment::now(), self.store.state()?);
        let Options { is_dry_run, is_full } = self.options;
        // An abandoned run may or may not have arrived, so all is sent again.
        let was_abandoned = before.needs_review;
        let is_recent = before.unfinished_since.is_some_and(|at| now.since(at) < LONGEST_ROUND);
        let can_go_on = is_recent && !was_abandoned && !is_dry_run;
        let (_, interrupted_at) =
            self.begin_sync(Some(now), is_full && !(can_go_on && before.is_refreshing))?;
        let goes_on = can_go_on && interrupted_at.is_some();

        let names = roster.people().iter().map(|person| person.aliases.len()).sum::<usize>() as i64;
        if !goes_on || before.fetched_under != names {
            self.store.drop_fetched()?;
        }
        let state = self.store.update_state(|state| {
            if !goes_on {
                (state.round, state.unfinished_since) = (state.sync, (!is_dry_run).then_some(now));
                state.is_refreshing = is_full && !is_dry_run;
            }
            if was_abandoned {
                state.resend_from = state.sync;
            }
            (state.needs_review, state.fetched_under) = (false, names);
        })?;
        transaction.commit()?;
        Ok(State {
            resend_from: if is_full && is_dry_run { state.sync } else { state.resend_from },
            ..state
        })
    }

    /// Deletes the rows of the endpoints that this round neither fetched nor failed at.
    fn prune(
        &self,
        failed: &HashSet<RecordId>,
        gate: &Gate,
        state: &State,
        summary: &mut Summary,
    ) -> Result<()> {
        let mut after = None;
        loop {
            let transaction = self.store.begin()?;
            after = self.store.stage_removals(state.round, after, failed)?;
            transaction.commit()?;
            if after.is_none() {
                return Ok(());
            }
            self.send_instalment(gate, state, summary)?;
        }
    }

    fn send_instalment(&self, gate: &Gate, state: &State, summary: &mut Summary) -> Result<()> {
        self.observer.on(Event::Began(Stage::Checking));
        let transaction = self.store.begin()?;
        let sealed = self.seal_run(state, true, |outbox, terms| {
            responses::seal(self.store, &self.key, gate, outbox, terms.synced_at)
        });
        let is_stopped = sealed.as_ref().is_err_and(|error| error.exit() == Exit::NameSurvived);
        if is_stopped || self.options.is_dry_run {
            self.store.drop_fetched()?;
            transaction.commit()?;
        } else if sealed.is_ok() {
            self.store.settle_fetched(state.round, state.sync)?;
            transaction.commit()?;
        }
        sealed?.0.iter().try_for_each(|run| self.deliver(run, summary))
    }
}
