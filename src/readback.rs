//! Reads a table back from a destination, and tells which rows a reader would take.
//!
//! Runs are read newest first, so a row whose id has been seen is superseded.
//! Only the ids are held, and when there are too many the table is read in
//! several passes, each for a share of them.

use std::{
    collections::BTreeSet,
    fmt,
    sync::{Mutex, PoisonError},
};

use foldhash::HashSet;

use crate::{
    destination::Destination,
    error::Result,
    format::{Decoded, Decoder, FileEntry, Lot, Manifest},
    progress::{Event, Observer},
    table::{Cell, Table},
    text::printable,
    workers,
};

/// So many ids take about 70 MB.
const IDS_IN_MEMORY: u64 = 3_500_000;
/// A manifest may claim any number of rows.
const MOST_PASSES: u64 = 256;

pub struct Readback<'a> {
    destination: &'a Destination<'a>,
    /// Oldest first.
    manifests: &'a [Manifest],
    observer: &'a dyn Observer,
    ids_in_memory: u64,
}

/// Some rows of one file.
pub struct Found<'a> {
    pub run: &'a str,
    pub file: &'a FileEntry,
    /// Whether the file matches its checksum.
    pub is_intact: bool,
    pub latest: Vec<Vec<Cell<'a>>>,
    pub superseded: Vec<Vec<Cell<'a>>>,
    /// What could be made out of anything that is not a row of the table.
    pub malformed: Vec<String>,
}

/// A file that is not as its manifest says.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Damage {
    pub run: String,
    pub path: String,
    pub fault: &'static str,
}

impl<'a> Readback<'a> {
    pub fn new(
        destination: &'a Destination<'a>,
        manifests: &'a [Manifest],
        observer: &'a dyn Observer,
    ) -> Self {
        let files = manifests.iter().map(|manifest| manifest.files.len() as u64);
        observer.on(Event::Planned(files.sum()));
        Self { destination, manifests, observer, ids_in_memory: IDS_IN_MEMORY }
    }

    /// Gives each row of `table` once to `work`, on any core, and its results to `collect`.
    pub fn walk<Done: Send>(
        &self,
        table: &'static Table,
        work: impl Fn(Found<'_>) -> Result<Done> + Sync,
        mut collect: impl FnMut(Done) -> Result<()>,
    ) -> Result<BTreeSet<Damage>> {
        let runs = self.manifests.iter().map(|manifest| {
            let files = manifest.files.iter().filter(|file| file.table == table.name);
            (manifest.run.as_str(), Vec::from_iter(files))
        });
        let runs: Vec<_> = runs.filter(|(_, files)| !files.is_empty()).collect();
        // The oldest run supersedes nothing, so its ids, which are most of them, are not held.
        let held = runs.iter().skip(1).flat_map(|(_, files)| files).map(|file| file.rows);
        let passes =
            held.fold(1, u64::saturating_add).div_ceil(self.ids_in_memory).min(MOST_PASSES);

        let mut damage = BTreeSet::new();
        for number in 0..passes {
            let pass = Pass { table, number, of: passes, seen: Mutex::default() };
            for (age, (run, files)) in runs.iter().enumerate().rev() {
                let mut lots =
                    Lots { of: self, table, run, files: files.iter(), open: None, damage: vec![] };
                workers::spread(
                    || lots.next(),
                    || (),
                    |(), (file, is_intact, lot)| {
                        let (latest, superseded, malformed) = Default::default();
                        let mut found =
                            Found { run, file, is_intact, latest, superseded, malformed };
                        pass.sort(&lot, age > 0, &mut found);
                        work(found)
                    },
                    &mut collect,
                )?;
                damage.extend(lots.damage);
                self.observer.on(Event::Done(if number == 0 { files.len() as u64 } else { 0 }));
            }
        }
        Ok(damage)
    }
}

/// One reading of a table, for a share of its ids.
struct Pass {
    table: &'static Table,
    number: u64,
    of: u64,
    seen: Mutex<HashSet<u128>>,
}

impl Pass {
    fn sort<'a>(&self, lot: &'a Lot, holds_ids: bool, found: &mut Found<'a>) {
        let rows = lot.rows(self.table);
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        for row in rows {
            match row {
                Decoded::Malformed(text) => {
                    found.malformed.extend((self.number == 0).then(|| text.into_owned()))
                }
                Decoded::Row(cells) => {
                    let id = packed_id(&cells[0]);
                    if id as u64 % self.of == self.number {
                        let is_new = if holds_ids { seen.insert(id) } else { !seen.contains(&id) };
                        if is_new { &mut found.latest } else { &mut found.superseded }.push(cells);
                    }
                }
            }
        }
    }
}

/// An id as a number, of five bits a character.
pub fn packed_id(cell: &Cell<'_>) -> u128 {
    let digit = |letter: u8| if letter >= b'a' { letter - b'a' } else { letter - b'2' + 26 };
    let letters = cell.as_id().unwrap_or_default().bytes();
    letters.fold(0, |packed, letter| packed << 5 | u128::from(digit(letter)))
}

/// The files of one table in one run, a lot at a time.
struct Lots<'a> {
    of: &'a Readback<'a>,
    table: &'static Table,
    run: &'a str,
    files: std::slice::Iter<'a, &'a FileEntry>,
    open: Option<Open<'a>>,
    damage: Vec<Damage>,
}

struct Open<'a> {
    file: &'a FileEntry,
    is_intact: bool,
    decoder: Option<Decoder>,
    rows: u64,
}

impl<'a> Lots<'a> {
    fn next(&mut self) -> Result<Option<(&'a FileEntry, bool, Lot)>> {
        loop {
            let Some(mut open) = self.open.take() else {
                let Some(file) = self.files.next() else { return Ok(None) };
                self.open(file)?;
                continue;
            };
            let Open { file, is_intact, .. } = open;
            match open.decoder.as_mut().map(Decoder::next_lot) {
                Some(Ok(Some(lot))) => {
                    open.rows += lot.row_count() as u64;
                    self.open = Some(open);
                    return Ok(Some((file, is_intact, lot)));
                }
                _ if !is_intact => self.note(file, "does not match its checksum"),
                Some(Ok(None)) if open.rows == file.rows => {}
                _ => self.note(file, "does not hold the rows that its manifest says"),
            }
        }
    }

    fn open(&mut self, file: &'a FileEntry) -> Result<()> {
        match (file.name(), self.of.destination.get(&file.path)?) {
            (None, _) => self.note(file, "is not the name of a data file"),
            (_, None) => self.note(file, "is missing"),
            (Some(name), Some(bytes)) => {
                let is_intact = file.describes(&bytes);
                let decoder = Decoder::new(name.format, self.table, bytes).ok();
                self.open = Some(Open { file, is_intact, decoder, rows: 0 });
            }
        }
        Ok(())
    }

    fn note(&mut self, file: &FileEntry, fault: &'static str) {
        self.damage.push(Damage::new(self.run, &file.path, fault));
    }
}

impl Damage {
    pub fn new(run: &str, path: &str, fault: &'static str) -> Self {
        Self { run: run.to_owned(), path: path.to_owned(), fault }
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", printable(&self.path), self.fault)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        format::Format,
        gate::Gate,
        outbox::{Account, Outbox},
        pseudonym::Key,
        roster::Roster,
        scrub::Rules,
        table::{Batch, Origin, participant},
        time::Moment,
    };

    #[test]
    fn the_latest_rows_are_the_same_however_many_passes_find_them() {
        let (folder, key) = (tempfile::tempdir().unwrap(), Key::derive("test"));
        let place = folder.path().join("out").display().to_string();
        let destination = Destination::open_published(&place, &()).unwrap();
        let gate = Gate::new(&Roster::new(key.clone()), &Rules::default()).unwrap();
        let deliver = |(run, ids): (i64, std::ops::Range<u8>)| {
            let mut batch = Batch::new(&participant::TABLE);
            for id in ids.map(|id| key.record("row", &[&[id]])) {
                batch.push(Origin::default(), [id.into(), Moment::from_micros(run).into()]);
            }
            let outbox = folder.path().join("outbox");
            let outbox = Outbox::create(&outbox, &run.to_string(), Format::default()).unwrap();
            outbox.append(&gate.check(batch).unwrap(), &mut Vec::new()).unwrap();
            let run = outbox.finish(Account::default()).unwrap().unwrap();
            destination.deliver(&run).unwrap();
            run.manifest().clone()
        };
        let manifests = [(1, 0..100), (2, 50..150), (3, 90..110)].map(deliver);

        for ids_in_memory in [1000, 60, 7] {
            let readback =
                Readback { ids_in_memory, ..Readback::new(&destination, &manifests, &()) };
            let mut counts = [(0, 0); 3];
            let count = |found: Found<'_>| {
                Ok((
                    found.run.parse::<usize>().unwrap(),
                    found.latest.len(),
                    found.superseded.len(),
                ))
            };
            let add = |(run, latest, superseded): (usize, _, _)| {
                counts[run - 1] = (counts[run - 1].0 + latest, counts[run - 1].1 + superseded);
                Ok(())
            };
            assert!(readback.walk(&participant::TABLE, count, add).unwrap().is_empty());
            assert_eq!(counts, [(50, 50), (80, 20), (20, 0)]);
        }
    }
}
