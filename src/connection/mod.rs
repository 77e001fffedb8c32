//! A connection: a source, the owner's options, a destination, and their store.

mod absence;
mod connect;
mod delivery;
mod feed;
mod guide;
mod name_list;
mod options;
mod saved;
mod secret;
mod settings;
mod values;

use std::{fs, path::PathBuf};

pub use absence::Subject;
pub use connect::{Connected, DEFAULT_DESTINATION, Request, connect};
pub use guide::TOKEN_VARIABLE;
pub use options::{Change, Connector};
pub use saved::Saved;
pub(crate) use secret::tidy;
pub use settings::Settings;
pub(crate) use values::read_file;

use crate::{
    error::{Error, OnDisk, Result},
    gate::Gate,
    home::{Home, Lock, Name},
    roster::Roster,
    store::Store,
};

pub struct Connection {
    pub saved: Saved,
    pub store: Store,
    home: Home,
}

/// A connection that no other process is changing.
pub struct Locked {
    connection: Connection,
    _lock: Lock,
}

impl Connection {
    /// Opens a connection for looking at, which is safe during a sync.
    pub fn open(home: &Home, name: &Name) -> Result<Self> {
        Self::find(home, name)?.ok_or_else(|| missing(home, name))
    }

    /// Begins a connection whose key is no secret, for `connect` to complete.
    pub(crate) fn with_fixed_key(home: &Home, request: &Request, key: &str) -> Result<Self> {
        let _lock = home.lock(&request.name)?;
        let store = Store::open(&home.store(&request.name))?;
        let mut saved = Saved::new(request.name.clone(), request.connector)?;
        saved.key = Some(saved::KeyRecord::Generated(key.to_owned()));
        saved.save(&store)?;
        Ok(Self { saved, store, home: home.clone() })
    }

    fn find(home: &Home, name: &Name) -> Result<Option<Self>> {
        if !home.store(name).exists() {
            return Ok(None);
        }
        let store = Store::open(&home.store(name))?;
        Ok(Saved::load(&store, name)?.map(|saved| Self { saved, store, home: home.clone() }))
    }

    pub fn name(&self) -> &Name {
        &self.saved.name
    }

    /// The roster as of the last sync. Before the first, the source's member list.
    pub fn roster_or_members(&self, settings: &Settings) -> Result<Roster> {
        let mut roster = self.known_people(settings)?;
        if roster.people().is_empty() && settings.feed.is_none() {
            roster.learn(self.saved.open_source(settings, &())?.members()?);
        }
        Ok(roster)
    }

    /// The roster as of the last sync, with `extraNames`.
    pub fn roster(&self, settings: &Settings) -> Result<Roster> {
        let mut roster = self.known_people(settings)?;
        settings.add_extra_names(&mut roster);
        Ok(roster)
    }

    fn known_people(&self, settings: &Settings) -> Result<Roster> {
        match settings.feed.as_ref().and_then(|feed| feed.roster.as_ref()) {
            Some(lender) => feed::borrow_roster(&self.home, lender),
            None => self.store.roster(&self.saved.key()?),
        }
    }

    pub fn gate(&self, settings: &Settings) -> Result<Gate> {
        Gate::new(&self.roster(settings)?, &settings.scrub)
    }

    pub fn store_path(&self) -> PathBuf {
        self.home.store(self.name())
    }

    pub fn outbox(&self) -> PathBuf {
        self.home.folder(self.name()).join("outbox")
    }
}

impl Locked {
    pub fn open(home: &Home, name: &Name) -> Result<Self> {
        let lock = lock_existing(home, name)?;
        Ok(Self { connection: Connection::open(home, name)?, _lock: lock })
    }
}

impl std::ops::Deref for Locked {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

/// Removes a connection, its store and its secrets, even if the store is
/// damaged. Returns false if the keychain may still hold a secret.
pub fn disconnect(home: &Home, name: &Name) -> Result<bool> {
    let _lock = lock_existing(home, name)?;
    let are_secrets_gone =
        Connection::open(home, name).is_ok_and(|connection| connection.saved.remove_secrets());
    let folder = home.folder(name);
    fs::remove_dir_all(&folder).on_disk("remove", &folder)?;
    Ok(are_secrets_gone)
}

fn lock_existing(home: &Home, name: &Name) -> Result<Lock> {
    if home.store(name).exists() { home.lock(name) } else { Err(missing(home, name)) }
}

fn missing(home: &Home, name: &Name) -> Error {
    let others: Vec<String> = home
        .names()
        .into_iter()
        .flatten()
        .filter(|other| other != name)
        .map(|other| other.to_string())
        .collect();
    let advice = if others.is_empty() {
        "Make one with `datayield connect`.".to_owned()
    } else {
        format!("These exist: {}.", others.join(", "))
    };
    Error::usage(format!("there is no connection called `{name}`"), advice)
}
