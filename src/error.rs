//! The one error type: what happened, what to do next, and the exit code.
//!
//! A message never quotes a person's name, a message or a secret. That is why
//! there is no blanket `From` for parser errors, which quote their input.

use std::{fmt, io, path::Path};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// How a command ended, other than well. The values are the exit codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The network, a disk or a checksum failed. Trying again may help.
    Failed = 1,
    /// An argument, option, token, scope or file is wrong.
    Usage = 2,
    /// The gate found a name.
    NameSurvived = 3,
    /// Delivered, but some part could not be read.
    Partial = 4,
    Interrupted = 130,
}

#[derive(Clone, Debug)]
pub struct Error {
    exit: Exit,
    cause: String,
    advice: String,
}

impl Error {
    pub fn new(exit: Exit, cause: impl Into<String>, advice: impl Into<String>) -> Self {
        let (cause, advice) = (cause.into(), advice.into());
        Self { exit, cause, advice }
    }

    pub fn failed(cause: impl Into<String>, advice: impl Into<String>) -> Self {
        Self::new(Exit::Failed, cause, advice)
    }

    pub fn usage(cause: impl Into<String>, advice: impl Into<String>) -> Self {
        Self::new(Exit::Usage, cause, advice)
    }

    /// A failure to `action` (such as "write") one of our own files or folders.
    pub fn disk(action: &str, path: &Path, error: &io::Error) -> Self {
        let advice = match error.kind() {
            io::ErrorKind::StorageFull
            | io::ErrorKind::QuotaExceeded
            | io::ErrorKind::FileTooLarge => {
                "Free some space on that disk and run the command again. Nothing is lost."
            }
            _ => "Check the path and its permissions, and run the command again.",
        };
        Self::failed(format!("cannot {action} {}: {error}", path.display()), advice)
    }

    pub fn exit(&self) -> Exit {
        self.exit
    }

    pub fn cause(&self) -> &str {
        &self.cause
    }

    pub fn advice(&self) -> &str {
        &self.advice
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. {}", self.cause, self.advice)
    }
}

impl std::error::Error for Error {}

/// Names the file and the action that an I/O error belongs to.
pub(crate) trait OnDisk<T> {
    fn on_disk(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> OnDisk<T> for io::Result<T> {
    fn on_disk(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|error| Error::disk(action, path, &error))
    }
}
