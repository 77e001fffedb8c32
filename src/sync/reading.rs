//! The reading half of a sync: the roster first, then pages into the store.

use std::{borrow::Cow, path::Path, sync::PoisonError, thread};

use foldhash::HashSet;

use super::{
    Job, Screen, Summary,
    intake::{self, Intake},
};
use crate::{
    connection::Connector,
    error::Result,
    policy::Absent,
    roster::{AliasKind, Profile, Roster, Standing},
    scrub::Scrubber,
    source::{Gaps, Held, HeldChannel, Plan, Source, Survey, slack::Export},
    store::State,
    time::Moment,
    workers,
};

/// A reading that has begun: the members are known, and no page has been read.
pub struct Reading<'a> {
    pub roster: Roster,
    absent: Absent,
    state: State,
    /// When the unfinished reading began that this one takes up.
    interrupted_at: Option<Moment>,
    seed: Option<Seed<'a>>,
    notes: Vec<String>,
}

/// An export that the API's history starts from.
struct Seed<'a> {
    export: Export<'a>,
    identity: String,
}

impl<'a> Job<'a> {
    pub(super) fn begin_reading(
        &self,
        source: &dyn Source,
        survey: &Survey,
    ) -> Result<Reading<'a>> {
        let saved = &self.connection.saved;
        let members = source.members()?;
        let mut roster = self.store.roster(&self.key)?;
        saved.check_members(source, &members, &roster)?;

        let transaction = self.store.begin()?;
        let (state, interrupted_at) = self.begin_sync(source.now(), self.options.is_full)?;
        self.store.note_channels(&survey.channels)?;
        self.store.learn(&mut roster, members)?;
        let mut notes = Vec::new();
        let seed = self.open_seed(&state, &mut notes)?;
        if let Some(seed) = &seed {
            let people = seeded_people(&seed.export, &roster)?;
            self.store.learn(&mut roster, people)?;
        }
        transaction.commit()?;
        self.settings.add_extra_names(&mut roster);
        let absent = saved.absent(&self.settings, &roster)?;
        Ok(Reading { roster, absent, state, interrupted_at, seed, notes })
    }

    /// Numbers this sync. A full one outdates what is held by raising the marks
    /// in the state, so it stays a full one if it is killed and taken up again.
    pub(super) fn begin_sync(
        &self,
        now: Option<Moment>,
        is_full: bool,
    ) -> Result<(State, Option<Moment>)> {
        let (destination, format) = (&self.connection.saved.destination, self.settings.format);
        let before = self.store.state()?;
        let has_new_rules = before.rules_hash != self.rules_hash;
        let must_resend =
            has_new_rules || before.destination != *destination || before.format != format;
        let is_full = must_resend || is_full;
        if is_full {
            self.store.forget_positions()?;
        }
        let interrupted_at = before.unfinished_since.filter(|_| !is_full);
        let state = self.store.update_state(|state| {
            state.sync += 1;
            state.unfinished_since = interrupted_at.or(now).filter(|_| !self.options.is_dry_run);
            if has_new_rules {
                (state.rules_from, state.rules_hash) = (state.sync, self.rules_hash.clone());
            }
            if is_full {
                (state.rescrub_from, state.needs_review, state.seed) = (state.sync, true, None);
            }
            if must_resend || (is_full && !self.options.is_dry_run) {
                state.resend_from = state.sync;
                (state.destination, state.format) = (destination.clone(), format);
            }
        })?;
        Ok((state, interrupted_at))
    }

    fn open_seed(&self, state: &State, notes: &mut Vec<String>) -> Result<Option<Seed<'a>>> {
        let saved = &self.connection.saved;
        let Some(path) =
            self.settings.export.as_ref().filter(|_| saved.connector == Connector::Slack)
        else {
            return Ok(None);
        };
        // An export holds raw text, so its owner does well to delete it once it has been read.
        let Some(identity) = identify(path) else {
            if state.seed.is_none() {
                notes.push(
                    "The file in `export` is gone, so all history came from the API.".to_owned(),
                );
            }
            return Ok(None);
        };
        if state.seed.as_ref() == Some(&identity) {
            return Ok(None);
        }
        let export = Export::open(path, self.observer)?;
        saved.check_workspace(&export)?;
        Ok(Some(Seed { export, identity }))
    }

    /// `roster` grows with the people whom the pages bring.
    pub(super) fn read(
        &self,
        source: &dyn Source,
        survey: &Survey,
        reading: &Reading<'_>,
        scrubber: &Scrubber,
        roster: &mut Cow<'_, Roster>,
        summary: &mut Summary,
    ) -> Result<Gaps> {
        summary.notes.extend(reading.notes.iter().cloned());
        if let Some(Seed { export, identity }) = &reading.seed {
            self.read_from(export, survey, reading, scrubber, roster, summary)?;
            // The export may hold what Slack has deleted since, so the API must confirm all of it.
            let transaction = self.store.begin()?;
            self.store.forget_positions()?;
            self.store.update_state(|state| state.seed = Some(identity.clone()))?;
            transaction.commit()?;
        }
        self.read_from(source, survey, reading, scrubber, roster, summary)
    }

    fn read_from(
        &self,
        source: &dyn Source,
        survey: &Survey,
        reading: &Reading<'_>,
        scrubber: &Scrubber,
        roster: &mut Cow<'_, Roster>,
        summary: &mut Summary,
    ) -> Result<Gaps> {
        let chosen: HashSet<&str> =
            survey.channels.iter().map(|channel| channel.id.as_str()).collect();
        let mut channels = self.store.channels()?;
        channels.retain(|stored| chosen.contains(stored.channel.id.as_str()));
        let plan = Plan {
            channels: &survey.channels,
            resources: &self.settings.resources,
            dates: self.settings.policy.dates.clone(),
            lookback: self.settings.lookback,
            sweep_calls: self.settings.sweep_calls,
            held: if source.now().is_some() {
                self.held(&channels, reading, roster)?
            } else {
                Held::default()
            },
        };

        let (store_path, state) = (self.connection.store_path(), &reading.state);
        let (writer, queue) = crossbeam_channel::bounded(intake::QUEUE);
        let intake = Intake {
            key: &self.key,
            screen: Screen {
                roster: &reading.roster,
                scrubber,
                policy: &self.settings.policy,
                absent: &reading.absent,
                channels: survey.channels.iter().map(|channel| (&*channel.id, channel)).collect(),
            },
            state,
            channels: channels.iter().map(|stored| (stored.channel.id.as_str(), stored)).collect(),
            store_path: &store_path,
            lookups: Default::default(),
            unplaced: Default::default(),
            writer,
        };
        thread::scope(|scope| {
            let store_path = &store_path;
            let writing = scope.spawn(move || intake::write_all(store_path, &queue, state, roster));
            let gaps = source.read(plan, &intake);
            let Intake { unplaced, writer, .. } = intake;
            drop(writer);
            workers::join(writing)?;
            let unplaced = unplaced.into_inner().unwrap_or_else(PoisonError::into_inner);
            summary.count_skipped(unplaced.into_iter().map(|skip| (skip, 1)));
            gaps
        })
    }

    fn held(
        &self,
        channels: &[crate::store::StoredChannel],
        reading: &Reading<'_>,
        roster: &Roster,
    ) -> Result<Held> {
        let mut held = Held { interrupted_at: reading.interrupted_at, ..Held::default() };
        for stored in channels {
            let threads = self.store.held_threads(stored.number, &reading.state)?;
            held.channels.insert(
                stored.channel.id.clone(),
                HeldChannel { coverage: stored.coverage.clone(), threads },
            );
        }
        let is_full = reading.state.rescrub_from == reading.state.sync && reading.state.sync > 1;
        for person in roster.people() {
            match person.status.standing {
                Standing::Seen => held.unknown_people.push(person.id.clone()),
                // A full sync looks up again whomever it meets, since names and addresses change.
                Standing::Found | Standing::NotFound if is_full => {}
                Standing::Listed => {}
                _ => held.known_people.extend(person.aliases_of(AliasKind::Id).map(str::to_owned)),
            }
        }
        Ok(held)
    }
}

/// The people whom only a seed knows. Who is a member today is for the API to say.
pub fn seeded_people(export: &Export<'_>, roster: &Roster) -> Result<Vec<Profile>> {
    let mut people = export.members()?;
    people.iter_mut().for_each(|person| person.status.standing = Standing::Listed);
    people.retain(|person| !roster.knows(person));
    Ok(people)
}

/// Changes when the file does.
fn identify(path: &Path) -> Option<String> {
    let details = path.metadata().ok()?;
    Some(format!("{} {} {:?}", path.display(), details.len(), details.modified().ok()))
}
