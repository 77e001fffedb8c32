//! Withdraws what the owner forgets. It works from the store, and asks no source.

use std::collections::BTreeSet;

use super::{Job, Options, Summary, scrub_rules};
use crate::{
    connection::{Locked, Subject},
    error::{Error, Result},
    progress::{Event, Observer, Stage},
    scrub::Scrubber,
    seal::Purpose,
    source::Survey,
};

pub struct Withdrawal {
    /// How many messages the store held.
    pub messages: usize,
    /// Whether any run has gone to the destination, whose files may then hold it.
    pub has_files: bool,
    pub summary: Summary,
    /// Where runs went before the destination was changed. They get no deletions.
    pub former_destinations: BTreeSet<String>,
}

pub fn run(
    connection: &mut Locked,
    subjects: &[Subject],
    observer: &dyn Observer,
) -> Result<Withdrawal> {
    // A run that is waiting may hold what is forgotten.
    Job::new(connection, Options::default(), observer)?.give_up_pending()?;
    let messages = connection.forget(subjects)?;

    let mut summary =
        Summary::new(&connection.saved, &connection.saved.settings()?, Options::default())?;
    let mut destinations: BTreeSet<_> =
        connection.store.runs()?.into_iter().map(|run| run.destination).collect();
    let has_files = destinations.remove(&connection.saved.destination);
    if has_files {
        Job::new(connection, Options::default(), observer)?.withdraw(&mut summary).map_err(
            |error| {
                let advice = format!(
                    "{} It is forgotten here, and the next sync withdraws it.",
                    error.advice()
                );
                Error::new(error.exit(), error.cause(), advice)
            },
        )?;
    }
    Ok(Withdrawal { messages, has_files, summary, former_destinations: destinations })
}

impl Job<'_> {
    pub(super) fn withdraw(&self, summary: &mut Summary) -> Result<()> {
        let transaction = self.store.begin()?;
        self.begin_sync(None, false)?;
        transaction.commit()?;

        self.observer.on(Event::Began(Stage::Checking));
        let roster = self.connection.roster(&self.settings)?;
        let rules = scrub_rules(self.connection, &self.settings, &Survey::default())?;
        let scrubber = Scrubber::new(&roster, &rules)?;
        self.send(Purpose::Withdraw, &roster, &scrubber, &rules, summary).map(drop)
    }
}
