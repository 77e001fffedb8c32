//! Reads a destination back, and checks its checksums, its schema, its chain of
//! runs and its references. For the owner it also runs the gate, with today's roster.

mod manifests;
mod names;
mod shape;

use std::collections::BTreeSet;

use self::{names::NameCheck, shape::ShapeCheck};
pub use crate::readback::Damage;
use crate::{
    connection::Connection,
    destination::Destination,
    error::Result,
    format::Manifest,
    progress::{Event, Observer, Stage},
    readback::{Found, Readback},
    table::Table,
};

#[derive(Debug, Default)]
pub struct Report {
    pub runs: usize,
    pub files: usize,
    pub rows: u64,
    /// Where a name stands in a row that a reader takes.
    pub names: Vec<String>,
    /// How many rows hold a name but have been replaced by later ones.
    pub superseded_names: usize,
    /// What is missing, or is not as it was sent.
    pub damage: BTreeSet<Damage>,
}

/// For the owner, whose store knows what was sent and who must not be named.
pub fn as_owner(connection: &Connection, observer: &dyn Observer) -> Result<Report> {
    let Connection { saved, store, .. } = connection;
    let names = NameCheck::new(connection)?;
    let destination = saved.open_destination(observer)?;
    let mut sent = store.runs()?;
    sent.retain(|run| run.destination == saved.destination);
    let (manifests, damage) = manifests::as_sent(&destination, &sent)?;
    check(&destination, &manifests, damage, Some(&names), observer)
}

/// For a recipient, who has only `DEST/NAME`.
pub fn as_recipient(place: &str, observer: &dyn Observer) -> Result<Report> {
    let destination = Destination::open_published(place, observer)?;
    let (manifests, damage) = manifests::as_published(&destination)?;
    check(&destination, &manifests, damage, None, observer)
}

fn check(
    destination: &Destination<'_>,
    manifests: &[Manifest],
    damage: BTreeSet<Damage>,
    names: Option<&NameCheck>,
    observer: &dyn Observer,
) -> Result<Report> {
    let mut report = Report { runs: manifests.len(), damage, ..Report::default() };
    for Manifest { run, files, .. } in manifests {
        report.files += files.len();
        let unknown = files.iter().filter(|file| Table::named(&file.table).is_none());
        report.damage.extend(unknown.map(|f| Damage::new(run, &f.path, "is of an unknown table")));
    }

    observer.on(Event::Began(Stage::Verifying));
    let readback = Readback::new(destination, manifests, observer);
    let (mut shapes, mut dangling) = (ShapeCheck::default(), BTreeSet::new());
    for table in shape::referred_to_first() {
        let mut live_ids = Vec::new();
        let check = |found: Found<'_>| {
            let rows = found.latest.len() + found.superseded.len() + found.malformed.len();
            let shape = shapes.check(table, &found);
            Ok((rows, shape, names.map(|names| names.check(table, found)).unwrap_or_default()))
        };
        let damage = readback.walk(table, check, |(rows, shape, names)| {
            report.rows += rows as u64;
            report.damage.extend(shape.misshapen);
            dangling.extend(shape.dangling);
            live_ids.extend(shape.live_ids);
            report.names.extend(names.in_latest);
            report.superseded_names += names.in_superseded;
            Ok(())
        })?;
        report.damage.extend(damage);
        shapes.learn(table, live_ids);
    }
    // Any other damage leaves references dangling, and is the cause to name.
    if report.damage.is_empty() {
        report.damage = dangling;
    }
    report.names.sort();
    Ok(report)
}
