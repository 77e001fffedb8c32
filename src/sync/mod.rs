//! The one place that knows the order of a sync.
//!
//! 1. Finish any delivery that was cut short, with the same bytes.
//! 2. Read the whole member list, and then the pages, each committed whole.
//! 3. Seal what changed into the outbox, through the gate. The ledger and the
//!    run commit together, and only if every row passed.
//! 4. Deliver the files and then the manifest, and keep the receipt.
//!
//! A process killed at any point leaves a store from which the next goes on.

pub mod compact;
mod feed;
mod fetching;
mod fingerprint;
pub mod forget;
mod intake;
mod reading;
mod screen;
mod summaries;
mod summary;

use std::borrow::Cow;

pub(crate) use reading::seeded_people;
pub(crate) use screen::Screen;
pub use summary::{ChannelNote, Summary};

use crate::{
    connection::{Connection, Locked, Settings},
    destination::Destination,
    error::Result,
    format::run_name,
    gate::{Gate, Passed},
    outbox::{Account, Outbox, Run},
    progress::{Event, Observer, Stage},
    pseudonym::Key,
    roster::Roster,
    scrub::{Rules, Scrubber},
    seal::{self, Purpose, Tally, Terms},
    source::Survey,
    store::{Attempt, Delivery, State, Store, StoredRun},
    time::Moment,
};

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Do everything but upload. What is read is kept, and sent by the next sync.
    pub is_dry_run: bool,
    /// Read and send everything again.
    pub is_full: bool,
}

pub fn run(connection: &Locked, options: Options, observer: &dyn Observer) -> Result<Summary> {
    let outcome = Job::new(connection, options, observer).and_then(Job::run);
    if !options.is_dry_run {
        // On a full disk this fails too, and the first error is the one to report.
        let _ = connection.store.update_state(|state| state.last_attempt = Some(attempt(&outcome)));
    }
    outcome
}

/// The owner's rules, with every id of the source's that must not leave.
pub(crate) fn scrub_rules(
    Connection { saved, store, .. }: &Connection,
    settings: &Settings,
    survey: &Survey,
) -> Result<Rules> {
    let mut rules = settings.scrub.clone();
    rules.workspace_ids.clone_from(&survey.workspace_ids);
    rules.channel_ids = store.channels()?.into_iter().map(|stored| stored.channel.id).collect();
    let excluded = saved.selection.excluded.iter().map(|excluded| &excluded.id);
    let chosen = survey.channels.iter().map(|channel| &channel.id);
    rules.channel_ids.extend(excluded.chain(chosen).chain(&survey.channel_ids).cloned());
    rules.channel_ids.sort();
    rules.channel_ids.dedup();
    Ok(rules)
}

/// What is kept for `status` of a sync that has just ended.
pub fn attempt(outcome: &Result<Summary>) -> Attempt {
    let fault = match outcome {
        Ok(summary) => {
            (!summary.unread.is_empty()).then(|| "some part could not be read".to_owned())
        }
        Err(error) => Some(error.cause().to_owned()),
    };
    Attempt { ended_at: Moment::now(), fault }
}

struct Job<'a> {
    connection: &'a Connection,
    store: &'a Store,
    options: Options,
    settings: Settings,
    key: Key,
    rules_hash: String,
    destination: Destination<'a>,
    observer: &'a dyn Observer,
}

impl<'a> Job<'a> {
    fn new(
        connection: &'a Connection,
        options: Options,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let Connection { saved, store, .. } = connection;
        let (settings, key) = (saved.settings()?, saved.key()?);
        let rules_hash = settings.rules_hash(&saved.selection, &key);
        let destination = saved.open_destination(observer)?;
        Ok(Self { connection, store, options, settings, key, rules_hash, destination, observer })
    }

    fn run(self) -> Result<Summary> {
        let saved = &self.connection.saved;
        let mut summary = self.new_summary()?;
        saved.check_no_foreign_runs(&self.destination, &self.store.runs()?)?;
        self.take_up_pending(&mut summary)?;
        if let Some(feed) = &self.settings.feed {
            return self.run_feed(feed, &mut summary).map(|()| summary);
        }

        self.observer.on(Event::Began(Stage::Members));
        let source = saved.open_source(&self.settings, self.observer)?;
        let survey = saved.survey(&*source, &self.settings)?;
        let reading = self.begin_reading(&*source, &survey)?;
        let rules = scrub_rules(self.connection, &self.settings, &survey)?;
        let scrubber = Scrubber::new(&reading.roster, &rules)?;

        self.observer.on(Event::Began(Stage::Reading));
        let mut roster = Cow::Borrowed(&reading.roster);
        let gaps = self.read(&*source, &survey, &reading, &scrubber, &mut roster, &mut summary)?;
        drop(source);

        self.observer.on(Event::Began(Stage::Checking));
        let scrubber = if roster.epoch() > reading.roster.epoch() {
            Scrubber::new(&roster, &rules)?
        } else {
            scrubber
        };
        let send =
            |summary: &mut Summary| self.send(Purpose::Share, &roster, &scrubber, &rules, summary);
        let unsummarised = send(&mut summary)?;
        if !self.options.is_dry_run && self.summarise(&unsummarised, &scrubber, &mut summary)? {
            self.store.update_state(|state| state.sync += 1)?;
            send(&mut summary)?;
        }
        let access_changes = summary.report_channels(
            &self.store.channels()?,
            &saved.selection,
            survey,
            gaps,
            &scrubber,
        );
        if !self.options.is_dry_run {
            let transaction = self.store.begin()?;
            access_changes
                .into_iter()
                .try_for_each(|(channel, access)| self.store.set_access(channel, access))?;
            self.store.update_state(|state| state.unfinished_since = None)?;
            transaction.commit()?;
        }
        Ok(summary)
    }

    /// Delivers the run that an earlier sync sealed, unless the rules or the
    /// destination have changed since, or its files have.
    fn take_up_pending(&self, summary: &mut Summary) -> Result<()> {
        let Some(StoredRun { manifest, destination, .. }) = self.store.pending_run()? else {
            return Ok(());
        };
        let is_current = destination == self.connection.saved.destination
            && manifest.rules_hash == self.rules_hash;
        if let Some(run) =
            is_current.then(|| Run::reopen(&self.connection.outbox(), manifest.clone())).flatten()
        {
            summary.notes.push(format!(
                "The counts include run {}, which an earlier sync left undelivered.",
                manifest.run
            ));
            return self.deliver(&run, summary);
        }
        self.give_up_pending()
    }

    /// Abandons the run that is waiting, unless it turns out to have arrived.
    fn give_up_pending(&self) -> Result<()> {
        let Some(StoredRun { manifest, destination, .. }) = self.store.pending_run()? else {
            return Ok(());
        };
        let is_for_here = destination == self.connection.saved.destination;
        match is_for_here.then(|| self.destination.find_receipt(&manifest)).flatten() {
            Some(receipt) => self.store.confirm(receipt)?,
            None => self.store.abandon_pending()?,
        }
        Outbox::clear(&self.connection.outbox())
    }

    fn new_summary(&self) -> Result<Summary> {
        Summary::new(&self.connection.saved, &self.settings, self.options)
    }

    /// Seals what has changed, and delivers it. Returns the rows that lack a summary.
    fn send(
        &self,
        purpose: Purpose,
        roster: &Roster,
        scrubber: &Scrubber,
        rules: &Rules,
        summary: &mut Summary,
    ) -> Result<Vec<(i64, Passed<'static>)>> {
        let saved = &self.connection.saved;
        let transaction = self.store.begin()?;
        let state = self.review_exclusions(roster)?;
        let (run, tally) = self.seal_run(&state, purpose == Purpose::Share, |outbox, terms| {
            let context = seal::Context {
                outbox,
                key: &self.key,
                people: roster.people().iter().map(|person| (person.pseudonym, person)).collect(),
                epoch: roster.epoch(),
                scrubber,
                gate: &Gate::new(roster, rules)?,
                policy: &self.settings.policy,
                absent: &saved.absent(&self.settings, roster)?,
                purpose,
                resources: &self.settings.resources,
                wants_summaries: self.settings.summaries.is_some(),
                selection: &saved.selection,
                longest_text: self.settings.longest_text,
                state: &state,
                terms,
                observer: self.observer,
            };
            seal::seal(self.store, &context)
        })?;
        summary.count_skipped(tally.skipped);
        self.store.update_state(|state| {
            state.owes_withdrawal = false;
            if purpose == Purpose::Share {
                (state.sealed, state.needs_review) = (state.sync, false);
            }
        })?;
        if !self.options.is_dry_run {
            transaction.commit()?;
        }
        run.iter().try_for_each(|run| self.deliver(run, summary))?;
        Ok(tally.unsummarised)
    }

    /// Makes the next run of what `fill` puts in the outbox, and records it as pending. Call this in
    /// a transaction. `can_be_full` is false for a run that never sends everything.
    fn seal_run(
        &self,
        state: &State,
        can_be_full: bool,
        fill: impl FnOnce(&Outbox, Terms) -> Result<Tally>,
    ) -> Result<(Option<Run>, Tally)> {
        let (destination, runs) = (&self.connection.saved.destination, self.store.runs()?);
        let here = || runs.iter().filter(|run| run.destination == *destination);
        let previous = here().rfind(|run| run.delivery != Delivery::Abandoned);
        let Options { is_dry_run, is_full } = self.options;
        let terms = Terms {
            sync: state.sync,
            synced_at: next_synced_at(&runs),
            resend_from: if is_full && is_dry_run { state.sync } else { state.resend_from },
            delivered: previous.map_or(0, |run| run.sync),
            is_first_run: here().next().is_none(),
        };
        let outbox = self.open_outbox(terms.synced_at)?;
        let sealed = fill(&outbox, terms).and_then(|tally| {
            let account = Account {
                previous: previous.map(|run| run.manifest.run.clone()),
                replaces: Vec::new(),
                rules_hash: self.rules_hash.clone(),
                replacements: tally.replacements(),
            };
            Ok((outbox.finish(account)?, tally))
        });
        match &sealed {
            Ok((Some(run), _)) if !is_dry_run => self.store.add_run(&StoredRun {
                synced_at: terms.synced_at,
                sync: state.sync,
                destination: destination.clone(),
                is_full: can_be_full && terms.resend_from > terms.delivered,
                delivery: Delivery::Pending,
                manifest: run.manifest().clone(),
            })?,
            _ => Outbox::clear(&self.outbox_folder())?,
        }
        sealed
    }

    /// When someone's address brings them under the domain rules, or out, any thread may change.
    fn review_exclusions(&self, roster: &Roster) -> Result<State> {
        let policy = &self.settings.policy;
        let excluded = roster.people().iter().filter(|person| policy.excludes(Some(person)));
        let digest =
            excluded.fold(0, |digest, person| digest ^ self.key.digest(person.id.as_bytes()));
        self.store.update_state(|state| {
            state.needs_review |= state.excluded_people != digest;
            state.excluded_people = digest;
        })
    }

    fn deliver(&self, run: &Run, summary: &mut Summary) -> Result<()> {
        if !self.options.is_dry_run {
            let receipt = self.destination.deliver(run)?;
            // A crash here sends the same bytes under the same names again, which is harmless.
            self.store.confirm(receipt)?;
            Outbox::clear(&self.outbox_folder())?;
        }
        summary.count_run(run.manifest());
        Ok(())
    }

    fn open_outbox(&self, synced_at: Moment) -> Result<Outbox> {
        let name = run_name(synced_at) + self.destination.tag();
        Outbox::create(&self.outbox_folder(), &name, self.settings.format)
    }

    /// A dry run must not touch a run that is waiting.
    fn outbox_folder(&self) -> std::path::PathBuf {
        let outbox = self.connection.outbox();
        if self.options.is_dry_run { outbox.with_extension("dry-run") } else { outbox }
    }
}

/// Later than every run, whatever the clock says.
fn next_synced_at(runs: &[StoredRun]) -> Moment {
    runs.last().map_or(Moment::START, |last| last.synced_at.next()).max(Moment::now())
}
