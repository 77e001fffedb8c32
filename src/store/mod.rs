//! One SQLite file for each connection.
//!
//! It holds the roster, what has been read, a *scrubbed* copy of each message,
//! and a ledger of the rows sent. It never holds raw text or a token, but it
//! does hold names, so only its owner may read it.

mod channels;
mod codec;
mod feed;
mod items;
mod ledger;
mod messages;
mod pages;
mod people;
mod runs;
mod state;
mod threads;

use std::{path::Path, time::Duration};

use rusqlite::{Connection, ErrorCode, OptionalExtension};
use rusqlite_migration::{M, Migrations};
use serde::{Serialize, de::DeserializeOwned};

pub use channels::{Access, ChannelNumber, StoredChannel};
pub use feed::{Fetched, HeldEndpoint, StoredPart, Try};
pub use items::{Abstract, ItemCopy, ScrubbedListing, StoredItem, WORKSPACE};
pub use ledger::{Entry, Ledger, RowId};
pub use messages::{Content, Copy, Lookup, Message};
pub use pages::ScrubbedPage;
pub use runs::{Delivery, StoredRun};
pub use state::{Attempt, State, SyncNumber};
pub use threads::{Thread, ThreadNote};

use crate::{
    error::{Error, OnDisk, Result},
    home,
};

const MIGRATIONS: &[M<'_>] = &[M::up(include_str!("schema.sql"))];

pub struct Store {
    db: Connection,
}

/// Rolls back unless it is committed.
pub struct Transaction<'a>(rusqlite::Transaction<'a>);

impl Transaction<'_> {
    pub fn commit(self) -> Result<()> {
        Ok(self.0.commit()?)
    }
}

impl Store {
    /// Creates the store if it is not there.
    pub fn open(path: &Path) -> Result<Self> {
        // SQLite gives its journal the permissions of the file.
        if !path.exists() {
            home::create_private_file(path).on_disk("create", path)?;
        }
        let mut db = connect(path)?;
        // `secure_delete` overwrites the text of a deleted message rather than just unlinking it.
        db.execute_batch(
            "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
             PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -32768;",
        )?;
        Migrations::from_slice(MIGRATIONS).to_latest(&mut db).map_err(|error| match error {
            rusqlite_migration::Error::RusqliteError { err, .. } => err.into(),
            _ => Error::usage("the store was written by a newer datayield", "Upgrade datayield."),
        })?;
        Ok(Self { db })
    }

    pub fn begin(&self) -> Result<Transaction<'_>> {
        let behaviour = rusqlite::TransactionBehavior::Immediate;
        Ok(Transaction(rusqlite::Transaction::new_unchecked(&self.db, behaviour)?))
    }

    /// After this a power cut can undo the last few commits, but never a part of one.
    pub fn stop_waiting_for_disk(&self) -> Result<()> {
        Ok(self.db.pragma_update(None, "synchronous", "NORMAL")?)
    }

    pub fn load<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let value =
            self.db.query_row("SELECT value FROM meta WHERE key = ?", [key], |row| row.get(0));
        Ok(value.optional()?.map(|codec::Json(value)| value))
    }

    pub fn save(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.db.execute("REPLACE INTO meta VALUES (?, ?)", (key, codec::Json(value)))?;
        Ok(())
    }

    fn execute(&self, sql: &str, parameters: impl rusqlite::Params) -> Result<usize> {
        Ok(self.db.prepare_cached(sql)?.execute(parameters)?)
    }

    fn query<T, C: FromIterator<T>>(
        &self,
        sql: &str,
        parameters: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<C> {
        Ok(self
            .db
            .prepare_cached(sql)?
            .query_map(parameters, read)?
            .collect::<rusqlite::Result<C>>()?)
    }
}

fn connect(path: &Path) -> Result<Connection> {
    // The default flags would read a path that starts with `file:` as a URI.
    let flags =
        rusqlite::OpenFlags::SQLITE_OPEN_READ_WRITE | rusqlite::OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = Connection::open_with_flags(path, flags)?;
    db.busy_timeout(Duration::from_secs(30))?;
    db.set_prepared_statement_cache_capacity(32);
    Ok(db)
}

/// Only SQLite's own description of the fault is repeated: a conversion error could quote a name.
impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        const FOLDER: &str = "the data folder (DATAYIELD_HOME, or the platform's)";
        let fault =
            error.sqlite_error().map(|fault| rusqlite::ffi::code_to_str(fault.extended_code));
        match (error.sqlite_error_code(), fault) {
            (Some(ErrorCode::DiskFull), _) => Self::failed(
                "cannot write the store: the disk is full",
                format!(
                    "Free some space for {FOLDER}, and run the command again. Nothing is lost."
                ),
            ),
            (Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase), _) | (_, None) => {
                Self::failed(
                    "the store is damaged",
                    format!(
                        "Restore {FOLDER} from a backup, or run `datayield disconnect` and connect anew."
                    ),
                )
            }
            (_, Some(fault)) => Self::failed(
                format!("cannot use the store: {fault}"),
                format!(
                    "Check the free space and the permissions of {FOLDER}, and run the command again."
                ),
            ),
        }
    }
}
