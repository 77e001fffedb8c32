//! The runs that have been sealed, and what became of each.

use std::collections::BTreeSet;

use super::{Store, SyncNumber, codec::Json};
use crate::{destination::Receipt, error::Result, format::Manifest, time::Moment};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// Waiting in the outbox.
    Pending = 0,
    Delivered = 1,
    /// Given up. Its rows may or may not have arrived.
    Abandoned = 2,
}

impl Delivery {
    pub(super) const ALL: [Self; 3] = [Self::Pending, Self::Delivered, Self::Abandoned];
}

#[derive(Clone, Debug)]
pub struct StoredRun {
    pub synced_at: Moment,
    pub sync: SyncNumber,
    pub destination: String,
    /// Whether it sent everything, so that a reader needs no earlier run.
    pub is_full: bool,
    pub delivery: Delivery,
    pub manifest: Manifest,
}

impl StoredRun {
    /// Of the runs at one destination, those that a reader cannot do without. A full run
    /// sent everything again, and so makes up for all before it.
    pub fn needed(runs: &[Self]) -> BTreeSet<&str> {
        let delivered: Vec<_> =
            runs.iter().filter(|run| run.delivery == Delivery::Delivered).collect();
        let from = delivered.iter().rposition(|run| run.is_full).unwrap_or_default();
        delivered[from..].iter().map(|run| run.manifest.run.as_str()).collect()
    }
}

impl Store {
    /// Oldest first.
    pub fn runs(&self) -> Result<Vec<StoredRun>> {
        let sql = "SELECT synced_at, sync, destination, is_full, delivery, manifest FROM run ORDER BY synced_at";
        self.query(sql, [], |row| {
            let (synced_at, sync, destination, is_full, delivery, Json(manifest)) =
                row.try_into()?;
            Ok(StoredRun { synced_at, sync, destination, is_full, delivery, manifest })
        })
    }

    pub fn pending_run(&self) -> Result<Option<StoredRun>> {
        Ok(self.runs()?.into_iter().find(|run| run.delivery == Delivery::Pending))
    }

    pub fn add_run(&self, run: &StoredRun) -> Result<()> {
        let values = (
            run.synced_at,
            run.sync,
            &run.destination,
            run.is_full,
            run.delivery,
            Json(&run.manifest),
        );
        self.execute("INSERT INTO run VALUES (?, ?, ?, ?, ?, ?)", values).map(drop)
    }

    pub fn confirm(&self, receipt: Receipt) -> Result<()> {
        let sql = "UPDATE run SET delivery = ? WHERE delivery = ? AND manifest ->> 'run' = ?";
        self.execute(sql, (Delivery::Delivered, Delivery::Pending, receipt.run())).map(drop)
    }

    /// Gives up the pending run. The next seal finds its rows in the ledger, and sends them anew.
    pub fn abandon_pending(&self) -> Result<()> {
        let transaction = self.begin()?;
        self.execute(
            "UPDATE run SET delivery = ? WHERE delivery = ?",
            (Delivery::Abandoned, Delivery::Pending),
        )?;
        self.update_state(|state| state.needs_review = true)?;
        transaction.commit()
    }
}
