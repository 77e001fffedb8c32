//! Folds the runs at a destination into one, and then removes them.
//!
//! The new run is like any other: it passes the gate, waits in the outbox, and
//! counts once its manifest is there. It has the latest row of every id, so
//! from then on the old runs change nothing, however many of them are left.

use std::collections::BTreeSet;

use super::{Job, Options};
use crate::{
    connection::Locked,
    error::{Error, Exit, Result},
    format::{FileName, Manifest},
    gate::Survivor,
    outbox::{Account, Outbox, Run},
    progress::{Event, Observer, Stage},
    readback::{Damage, Found, Readback},
    store::{Delivery, StoredRun},
    table::{Batch, Origin, TABLES},
    time::Moment,
};

#[derive(Debug, Default)]
pub struct Compaction {
    /// The one run that is left. `None` if nothing has been delivered.
    pub manifest: Option<Manifest>,
    /// How many runs were folded into it just now.
    pub folded: usize,
    pub removed_files: usize,
}

pub fn run(connection: &Locked, observer: &dyn Observer) -> Result<Compaction> {
    Job::new(connection, Options::default(), observer)?.compact()
}

impl Job<'_> {
    fn compact(&self) -> Result<Compaction> {
        let saved = &self.connection.saved;
        // Asked first, so that a destination that cannot list gets nothing more.
        self.visible_runs()?;
        saved.check_no_foreign_runs(&self.destination, &self.store.runs()?)?;
        self.take_up_pending(&mut self.new_summary()?)?;
        if self.store.state()?.owes_withdrawal && !self.visible_runs()?.is_empty() {
            self.withdraw(&mut self.new_summary()?)?;
        }

        let (visible, mut runs) = (self.visible_runs()?, self.store.runs()?);
        let synced_at = super::next_synced_at(&runs);
        runs.retain(|run| run.destination == saved.destination);
        let needed = StoredRun::needed(&runs);
        let delivered = || runs.iter().filter(|run| run.delivery == Delivery::Delivered);
        let replaced: BTreeSet<_> = delivered().flat_map(|run| &run.manifest.replaces).collect();
        let mut standing: Vec<Manifest> = (runs.iter().map(|run| &run.manifest))
            .filter(|Manifest { run, .. }| visible.contains(run) || needed.contains(run.as_str()))
            .filter(|manifest| !replaced.contains(&manifest.run))
            .cloned()
            .collect();

        let mut compaction = Compaction::default();
        if let Some(last) = delivered().next_back().filter(|_| !self.is_compact(&standing)) {
            let run = self.fold(&standing, &needed, last, &visible, synced_at)?;
            self.store.add_run(&StoredRun {
                synced_at,
                is_full: true,
                delivery: Delivery::Pending,
                manifest: run.manifest().clone(),
                ..last.clone()
            })?;
            self.deliver(&run, &mut self.new_summary()?)?;
            (compaction.folded, standing) = (standing.len(), vec![run.manifest().clone()]);
        }
        compaction.removed_files = self.remove_all_but(&standing, &runs)?;
        compaction.manifest = standing.pop();
        Ok(compaction)
    }

    fn is_compact(&self, standing: &[Manifest]) -> bool {
        let [Manifest { previous, replaces, files, .. }] = standing else { return false };
        let mut formats = files.iter().map(|file| file.name().map(|name| name.format));
        previous.as_ref().is_none_or(|previous| replaces.contains(previous))
            && formats.all(|format| format == Some(self.settings.format))
    }

    /// The checksums are the store's own, so only rows that this connection sent are sent again.
    fn fold(
        &self,
        standing: &[Manifest],
        needed: &BTreeSet<&str>,
        last: &StoredRun,
        visible: &BTreeSet<String>,
        synced_at: Moment,
    ) -> Result<Run> {
        let name = self.connection.name();
        if !self.has_applied_rules(last)? {
            return Err(Error::usage(
                "the options have changed since the last run, whose rows may no longer be shared",
                format!("Run `datayield sync {name}` first."),
            ));
        }
        let gate = self.connection.gate(&self.settings)?;
        let outbox = self.open_outbox(synced_at)?;
        self.observer.on(Event::Began(Stage::Compacting));
        let readback = Readback::new(&self.destination, standing, self.observer);
        let fold_table = |table| {
            let keep = |found: Found<'_>| {
                let mut batch = Batch::new(table);
                for mut cells in found.latest.into_iter().filter(|_| found.is_intact) {
                    cells[1] = synced_at.into();
                    batch.push(Origin::default(), cells);
                }
                let passed = gate.check(batch).map_err(|found| survived(&found, name.as_str()))?;
                outbox.append(&passed, &mut Vec::new())
            };
            let damage = readback.walk(table, keep, Ok)?;
            let loss = damage.iter().find(|damage| needed.contains(damage.run.as_str()));
            loss.map_or(Ok(()), |damage| Err(damaged(damage, name.as_str())))
        };
        let standing = standing.iter().map(|manifest| &manifest.run);
        let account = Account {
            previous: Some(last.manifest.run.clone()),
            replaces: BTreeSet::from_iter(standing.chain(visible).cloned()).into_iter().collect(),
            rules_hash: self.rules_hash.clone(),
            ..Account::default()
        };
        let run = TABLES.into_iter().try_for_each(fold_table).and_then(|()| {
            let empty = || Error::failed("the destination holds no row", "Run a full sync.");
            outbox.finish(account)?.ok_or_else(empty)
        });
        if run.is_err() {
            Outbox::clear(&self.outbox_folder())?;
        }
        run
    }

    /// New rules under which there was nothing to send leave no run behind.
    fn has_applied_rules(&self, last: &StoredRun) -> Result<bool> {
        let state = self.store.state()?;
        let is_settled = state.rules_hash == self.rules_hash && !state.needs_review;
        Ok(state.sealed >= state.rules_from
            && (is_settled || last.manifest.rules_hash == self.rules_hash))
    }

    /// Manifests go first, so that none ever lists a file that is gone. A file that no run of this
    /// connection wrote is left alone.
    fn remove_all_but(&self, standing: &[Manifest], runs: &[StoredRun]) -> Result<usize> {
        let mut old: BTreeSet<&str> = runs.iter().map(|run| run.manifest.run.as_str()).collect();
        old.retain(|run| standing.iter().all(|manifest| manifest.run != *run));
        let manifests = self.visible_runs()?.into_iter().filter(|run| old.contains(run.as_str()));
        let mut paths: Vec<String> = manifests.map(|run| Manifest::path_of(&run)).collect();
        for table in TABLES {
            let names = self.destination.list(table.name)?.ok_or_else(cannot_list)?;
            let is_old =
                |name: &&String| FileName::parse(name).is_some_and(|n| old.contains(n.run));
            paths.extend(names.iter().filter(is_old).map(|name| format!("{}/{name}", table.name)));
        }
        self.observer.on(Event::Began(Stage::Removing));
        self.observer.on(Event::Planned(paths.len() as u64));
        for path in &paths {
            self.destination.remove(path)?;
            self.observer.on(Event::Done(1));
        }
        Ok(paths.len())
    }

    fn visible_runs(&self) -> Result<BTreeSet<String>> {
        self.destination.visible_runs()?.ok_or_else(cannot_list)
    }
}

fn cannot_list() -> Error {
    Error::usage(
        "the files at the destination cannot be listed, so they cannot be compacted",
        "A bucket needs permission to list, read and delete. For an HTTPS server, run a full sync, \
         and ask its recipient to remove the earlier runs.",
    )
}

fn survived(survivor: &Survivor, connection: &str) -> Error {
    Error::new(
        Exit::NameSurvived,
        format!("a delivered row holds a name, so nothing was changed: {survivor}"),
        format!(
            "`datayield sync {connection} --full` sends it again, scrubbed with today's roster. Then compact."
        ),
    )
}

fn damaged(damage: &Damage, connection: &str) -> Error {
    Error::failed(
        format!("{damage}, so nothing was changed"),
        format!("`datayield sync {connection} --full` sends every row again. Then compact."),
    )
}
