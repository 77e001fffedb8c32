//! Reads a destination back: the gate with today's roster over the latest
//! rows, and then every checksum.

use std::io::Read;

use foldhash::HashSet;

use crate::{
    connection::Connection,
    destination::Destination,
    error::Result,
    format::{FileEntry, Manifest, jsonl},
    gate::{Gate, Survivor},
    json::Json,
    progress::{Event, Observer, Stage},
    store::{Delivery, StoredRun},
    table::{Batch, Cell, Origin, Table},
    text::printable,
    workers,
};

/// An episode may take 8 MiB, and one long message more.
const LONGEST_LINE: u64 = 256 << 20;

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
    pub damage: Vec<String>,
}

/// A table's place in the list, and a row's id padded to the longest.
type RowKey = (u8, [u8; 20]);

pub fn run(connection: &Connection, observer: &dyn Observer) -> Result<Report> {
    let Connection { saved, store, .. } = connection;
    let (settings, key) = (saved.settings()?, saved.key()?);
    let mut roster = store.roster(&key)?;
    settings.add_extra_names(&mut roster);
    let gate = Gate::new(&roster, &settings.scrub)?;
    let channels = store.channels()?.into_iter().map(|stored| stored.channel.id);
    let channels = channels.map(|id| (key.channel(&id), id)).collect();

    let destination = saved.open_destination(observer)?;
    let mut ours = store.runs()?;
    ours.retain(|run| run.destination == saved.destination);
    let mut report = Report::default();
    let manifests = read_manifests(&destination, &ours, &mut report)?;
    observer.on(Event::Began(Stage::Checking));
    observer.on(Event::Planned(manifests.iter().map(|manifest| manifest.files.len() as u64).sum()));

    // Newest first, so that a row whose id has been seen is known to be superseded.
    let mut seen = HashSet::default();
    for (index, manifest) in manifests.iter().enumerate().rev() {
        let checker =
            Checker { gate: &gate, channels: &channels, seen: &seen, keeps_ids: index > 0 };
        let (mut files, mut ids) = (manifest.files.iter(), Vec::new());
        workers::spread(
            || files.next().map(|file| Ok((file, destination.get(&file.path)?))).transpose(),
            || (),
            |(), (file, bytes)| Ok(checker.check(file, bytes.as_deref())),
            |(found, mut found_ids)| {
                observer.on(Event::Done(1));
                report.add(found);
                ids.append(&mut found_ids);
                Ok(())
            },
        )?;
        seen.extend(ids);
    }
    report.runs = manifests.len();
    report.names.sort();
    report.damage.sort();
    Ok(report)
}

/// The manifests that a reader would take, oldest first.
fn read_manifests(
    destination: &Destination<'_>,
    ours: &[StoredRun],
    report: &mut Report,
) -> Result<Vec<Manifest>> {
    let mut names = destination.visible_runs()?.unwrap_or_default();
    names.extend(ours.iter().map(|run| run.manifest.run.clone()));
    // A full run sent everything again, so it makes up for any earlier one that is lost.
    let needed_from = ours
        .iter()
        .rfind(|run| run.is_full && run.delivery == Delivery::Delivered)
        .map_or(0, |run| run.sync);

    let mut manifests = Vec::new();
    for name in names {
        let (path, sent) =
            (Manifest::path_of(&name), ours.iter().find(|run| run.manifest.run == name));
        let found =
            destination.get(&path)?.map(|bytes| serde_json::from_slice::<Manifest>(&bytes).ok());
        let fault = match (&found, sent) {
            (None, Some(sent))
                if sent.delivery != Delivery::Delivered || sent.sync < needed_from =>
            {
                continue;
            }
            (None, _) => Some("is missing"),
            (Some(None), _) => Some("is not a manifest"),
            (Some(Some(_)), None) => Some("is of a run that this connection did not make"),
            (Some(Some(found)), Some(sent)) => {
                (*found != sent.manifest).then_some("is not as it was sent")
            }
        };
        report.damage.extend(fault.map(|fault| format!("{} {fault}", printable(&path))));
        manifests.extend(found.flatten().or_else(|| sent.map(|sent| sent.manifest.clone())));
    }
    Ok(manifests)
}

struct Checker<'a> {
    gate: &'a Gate,
    /// The source's id for each channel, by its pseudonym.
    channels: &'a foldhash::HashMap<crate::pseudonym::RecordId, String>,
    /// The rows of later runs.
    seen: &'a HashSet<RowKey>,
    /// Whether an earlier run is still to come.
    keeps_ids: bool,
}

impl Checker<'_> {
    fn check(&self, file: &FileEntry, bytes: Option<&[u8]>) -> (Report, Vec<RowKey>) {
        let (mut report, mut ids) = (Report { files: 1, ..Report::default() }, Vec::new());
        let fault = match (bytes, Table::named(&file.table)) {
            (None, _) => Some("is missing"),
            (_, None) => Some("is of an unknown table"),
            (Some(bytes), Some(table)) => {
                let is_readable =
                    self.check_rows(table, file, bytes, &mut report, &mut ids).unwrap_or(false);
                if !file.describes(bytes) {
                    Some("does not match its checksum")
                } else {
                    (!is_readable || report.rows != file.rows)
                        .then_some("does not hold the rows that its manifest says")
                }
            }
        };
        report.damage.extend(fault.map(|fault| format!("{} {fault}", printable(&file.path))));
        (report, ids)
    }

    /// False if a line is not a row of the table.
    fn check_rows(
        &self,
        table: &'static Table,
        file: &FileEntry,
        bytes: &[u8],
        report: &mut Report,
        ids: &mut Vec<RowKey>,
    ) -> std::io::Result<bool> {
        let mut reader =
            std::io::BufReader::with_capacity(1 << 17, zstd::Decoder::with_buffer(bytes)?);
        let (columns, mut line, mut is_sound) = (table.columns(), Vec::new(), true);
        while std::io::BufRead::read_until(&mut (&mut reader).take(LONGEST_LINE), b'\n', &mut line)?
            > 0
        {
            report.rows += 1;
            let text = String::from_utf8_lossy(&line);
            let place = || format!("{}, line {}", printable(&file.path), report.rows);
            match jsonl::decode(&columns, &text) {
                Some(cells) => {
                    let key = row_key(table, &cells);
                    ids.extend(self.keeps_ids.then_some(key));
                    match self.survivor(table, cells) {
                        Some(_) if self.seen.contains(&key) => report.superseded_names += 1,
                        Some(survivor) => report.names.push(format!("{survivor}, in {}", place())),
                        None => {}
                    }
                }
                None => {
                    is_sound = false;
                    let has_name = serde_json::from_str(&text).map_or_else(
                        |_| self.gate.names().survive_in(&text),
                        |row| self.has_name(row, 0),
                    );
                    report
                        .names
                        .extend(has_name.then(|| format!("a malformed row, in {}", place())));
                }
            }
            line.clear();
        }
        Ok(is_sound)
    }

    fn survivor(&self, table: &'static Table, cells: Vec<Cell<'_>>) -> Option<Survivor> {
        let channel = cells.iter().find_map(|cell| match cell {
            Cell::RecordId(id) => self.channels.get(id).map(String::as_str),
            _ => None,
        });
        let mut batch = Batch::new(table);
        batch.push(Origin { channel, sent: None }, cells);
        self.gate.check(batch).err()
    }

    /// In a row of the wrong shape, any string could hold a name.
    fn has_name(&self, value: Json<'_>, depth: usize) -> bool {
        let inner = value
            .list()
            .or_else(|| Some(value.object()?.fields().map(|(_, value)| value).collect()));
        match inner.filter(|_| depth < 8) {
            Some(values) => values.into_iter().any(|value| self.has_name(value, depth + 1)),
            None => self.gate.names().survive_in(&value.text().unwrap_or(value.source().into())),
        }
    }
}

fn row_key(table: &Table, cells: &[Cell<'_>]) -> RowKey {
    let mut id = [0; 20];
    id.iter_mut()
        .zip(cells[0].as_id().unwrap_or_default().bytes())
        .for_each(|(slot, byte)| *slot = byte);
    (table.index() as u8, id)
}

impl Report {
    fn add(&mut self, mut other: Self) {
        self.files += other.files;
        self.rows += other.rows;
        self.superseded_names += other.superseded_names;
        self.names.append(&mut other.names);
        self.damage.append(&mut other.damage);
    }
}
