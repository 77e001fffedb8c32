//! The data folder: a folder for each connection, for its owner's eyes only.

use std::{
    fmt,
    fs::{self, DirBuilder, File, TryLockError},
    io,
    path::{Path, PathBuf},
    str::FromStr,
};

use etcetera::BaseStrategy;

use crate::error::{Error, OnDisk, Result};

pub(crate) const VARIABLE: &str = "DATAYIELD_HOME";

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

/// A connection's name, which is safe as a part of any path or address.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name(String);

/// Held by whoever changes a connection. The system frees it however the process ends.
pub struct Lock(#[expect(dead_code, reason = "held for its lock")] File);

impl Home {
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }

    /// `DATAYIELD_HOME`, or else the platform's data folder.
    pub fn locate() -> Result<Self> {
        if let Some(folder) = std::env::var_os(VARIABLE).filter(|folder| !folder.is_empty()) {
            return Ok(Self::at(folder));
        }
        let platform = etcetera::base_strategy::choose_native_strategy().map_err(|_| {
            Error::usage(
                "there is no home folder to keep data in",
                format!("Set {VARIABLE} to a folder."),
            )
        })?;
        Ok(Self::at(platform.data_dir().join("datayield")))
    }

    pub fn root(&self) -> &Path {
        &self.0
    }

    pub fn names(&self) -> Result<Vec<Name>> {
        if !self.0.exists() {
            return Ok(Vec::new());
        }
        let entries = fs::read_dir(&self.0).on_disk("list", &self.0)?.flatten();
        let names = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let mut names: Vec<Name> = names.filter(|name| self.store(name).exists()).collect();
        names.sort();
        Ok(names)
    }

    pub fn folder(&self, name: &Name) -> PathBuf {
        self.0.join(name.as_str())
    }

    pub fn store(&self, name: &Name) -> PathBuf {
        self.folder(name).join("store.sqlite")
    }

    pub fn lock(&self, name: &Name) -> Result<Lock> {
        create_private_folder(&self.folder(name))?;
        let path = self.folder(name).join("lock");
        let file = create_private_file(&path).on_disk("create", &path)?;
        match file.try_lock() {
            Ok(()) => Ok(Lock(file)),
            Err(TryLockError::Error(error)) => Err(Error::disk("lock", &path, &error)),
            Err(TryLockError::WouldBlock) => Err(Error::failed(
                format!("another sync or change of `{name}` is already running"),
                "Wait for it to end, and run this again.",
            )),
        }
    }
}

impl Name {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Name {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_safe = text.len() <= 64
            && text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        is_safe.then(|| Self(text.to_owned())).ok_or_else(|| {
            let advice = "Use up to 64 of A-Z, a-z, 0-9, `-`, `_` and `.`, starting with a letter or a digit.";
            Error::usage("that is not a connection's name", advice)
        })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub(crate) fn create_private_folder(path: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).on_disk("create", path)
}

/// Opens a file for writing, and keeps what it holds if it is there already.
pub(crate) fn create_private_file(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).truncate(false).write(true).open(path)
}
