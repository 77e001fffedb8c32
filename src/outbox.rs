//! The files of a run, between the gate and the destination.
//!
//! The [`Outbox`] takes only rows that [`Passed`] the gate, and a destination
//! takes only a [`Run`] made here. The files are not synced to disk: after a
//! crash their checksums decide whether they can be delivered.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use sha2::{Digest, Sha256};

use crate::{
    error::{OnDisk, Result},
    format::{Counts, Encoder, FileEntry, FileName, Format, Manifest},
    gate::Passed,
    home,
    table::{TABLES, Table},
};

/// Leaves room for the last rows within about 64 MiB.
const FULL_PART: u64 = 60 << 20;

pub struct Outbox {
    folder: PathBuf,
    run: String,
    format: Format,
    tables: [Mutex<Parts>; TABLES.len()],
}

/// The files of one table.
#[derive(Default)]
struct Parts {
    closed: Vec<FileEntry>,
    open: Option<Part>,
}

/// What a run's manifest says beside its files.
#[derive(Default)]
pub struct Account {
    pub previous: Option<String>,
    pub replaces: Vec<String>,
    pub rules_hash: String,
    pub replacements: Counts,
}

/// A whole run that passed the gate, ready to deliver.
pub struct Run {
    folder: PathBuf,
    manifest: Manifest,
}

impl Outbox {
    /// Whatever an earlier attempt left in `folder` is removed.
    pub fn create(folder: &Path, run: &str, format: Format) -> Result<Self> {
        Self::clear(folder)?;
        home::create_private_folder(folder)?;
        let tables = std::array::from_fn(|_| Mutex::default());
        Ok(Self { folder: folder.to_owned(), run: run.to_owned(), format, tables })
    }

    pub fn clear(folder: &Path) -> Result<()> {
        if folder.exists() { fs::remove_dir_all(folder).on_disk("remove", folder) } else { Ok(()) }
    }

    /// `scratch` is the caller's own, so that threads wait for each other only to compress.
    pub fn append(&self, rows: &Passed<'_>, scratch: &mut Vec<u8>) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        self.write(rows, scratch).on_disk("write to", &self.folder)
    }

    /// `None` if no row was written.
    pub fn finish(self, account: Account) -> Result<Option<Run>> {
        let Account { previous, replaces, rules_hash, replacements } = account;
        let mut files = Vec::new();
        for parts in self.tables {
            let Parts { closed, open } = parts.into_inner().unwrap_or_else(PoisonError::into_inner);
            files.extend(closed);
            files.extend(open.map(Part::close).transpose().on_disk("write to", &self.folder)?);
        }
        let manifest = Manifest {
            format: Manifest::FORMAT,
            run: self.run,
            previous,
            replaces,
            tool_version: env!("CARGO_PKG_VERSION").to_owned(),
            rules_hash,
            replacements,
            files,
        };
        Ok((!manifest.files.is_empty()).then_some(Run { folder: self.folder, manifest }))
    }

    fn write(&self, rows: &Passed<'_>, scratch: &mut Vec<u8>) -> io::Result<()> {
        let (table, staged) = (rows.table(), self.format.stage(rows, scratch));
        let mut parts = self.tables[table.index()].lock().unwrap_or_else(PoisonError::into_inner);
        let mut part =
            parts.open.take().map_or_else(|| Part::create(self, table, parts.closed.len()), Ok)?;
        part.encoder.write(&staged)?;
        part.rows += rows.len() as u64;
        if part.encoder.file().bytes < FULL_PART {
            parts.open = Some(part);
        } else {
            parts.closed.push(part.close()?);
        }
        Ok(())
    }
}

impl Run {
    /// Takes up a run that was sealed earlier. `None` unless every file is as it left the gate.
    pub(crate) fn reopen(folder: &Path, manifest: Manifest) -> Option<Self> {
        let run = Self { folder: folder.to_owned(), manifest };
        let is_intact = |file: &FileEntry| {
            fs::read(run.place_of(file)).is_ok_and(|bytes| file.describes(&bytes))
        };
        run.manifest.files.iter().all(is_intact).then_some(run)
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub fn place_of(&self, file: &FileEntry) -> PathBuf {
        place(&self.folder, &file.path)
    }
}

fn place(folder: &Path, path: &str) -> PathBuf {
    folder.join(path.replace('/', "."))
}

/// One file of a table.
struct Part {
    table: &'static Table,
    path: String,
    rows: u64,
    encoder: Encoder<Measured>,
}

impl Part {
    fn create(outbox: &Outbox, table: &'static Table, part: usize) -> io::Result<Self> {
        let Outbox { run, format, .. } = outbox;
        let path = format!("{}/{}", table.name, FileName { run, part, format: *format });
        let file = home::create_private_file(&place(&outbox.folder, &path))?;
        let encoder =
            Encoder::new(*format, table, Measured { file, bytes: 0, digest: Sha256::new() })?;
        Ok(Self { table, path, rows: 0, encoder })
    }

    fn close(self) -> io::Result<FileEntry> {
        let Measured { bytes, digest, .. } = self.encoder.finish()?;
        let (table, sha256) = (self.table.name.to_owned(), hex::encode(digest.finalize()));
        Ok(FileEntry { path: self.path, table, rows: self.rows, bytes, sha256 })
    }
}

/// A file that counts and hashes what is written to it.
struct Measured {
    file: File,
    bytes: u64,
    digest: Sha256,
}

impl Write for Measured {
    fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
        let written = self.file.write(buffer)?;
        self.digest.update(&buffer[..written]);
        self.bytes += written as u64;
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
