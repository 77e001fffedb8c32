//! The four schedulers, and what they have in common.

use std::{
    io::{self, Seek, Write},
    path::{Path, PathBuf},
    process::{Command, Output},
};

use etcetera::base_strategy::Xdg;
use serde::{Deserialize, Serialize};

use super::{Job, cron::Cron, launchd::Launchd, systemd::Systemd, windows::Windows};
use crate::{
    error::{Error, Result},
    text::printable,
};

const ALTERNATIVES: &str =
    "Choose another with --scheduler, or add --print and install what it shows by hand.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Scheduler {
    Systemd,
    Launchd,
    Windows,
    Cron,
}

impl Scheduler {
    /// The system's own. Cron is for a system on which systemd does not serve this user.
    pub fn detect() -> Self {
        match std::env::consts::OS {
            "macos" => Self::Launchd,
            "windows" => Self::Windows,
            _ if Systemd::is_running() => Self::Systemd,
            _ => Self::Cron,
        }
    }

    /// What it calls a job.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Systemd => "systemd user timer",
            Self::Launchd => "launchd agent",
            Self::Windows => "Windows scheduled task",
            Self::Cron => "cron line",
        }
    }

    pub(super) fn backend(self) -> &'static dyn Backend {
        match self {
            Self::Systemd => &Systemd,
            Self::Launchd => &Launchd,
            Self::Windows => &Windows,
            Self::Cron => &Cron,
        }
    }
}

/// Text in a scheduler's own format.
pub struct Definition {
    /// `None` for a line of the crontab.
    pub path: Option<PathBuf>,
    pub text: String,
}

impl Definition {
    pub(super) fn file(path: PathBuf, text: String) -> Self {
        Self { path: Some(path), text }
    }

    /// Task Scheduler takes its XML in UTF-16.
    pub(super) fn bytes(&self) -> Vec<u8> {
        if self.path.as_ref().and_then(|path| path.extension()).is_some_and(|end| end == "xml") {
            format!("\u{feff}{}", self.text).encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else {
            self.text.clone().into_bytes()
        }
    }
}

pub(super) trait Backend {
    /// Where its files go. Those that it does not look for itself stay with the connection.
    fn folder(&self, connection: &Path) -> Result<PathBuf> {
        Ok(connection.to_owned())
    }

    fn opens_keychain(&self) -> bool {
        true
    }

    /// In minutes.
    fn longest_tick(&self) -> u32 {
        60
    }

    fn definitions(&self, job: &Job) -> Vec<Definition>;

    /// Takes up a job whose files have been written.
    fn start(&self, job: &Job) -> Result<()>;

    fn has(&self, job: &Job) -> Result<bool>;

    /// Drops a job whose files are about to be removed.
    fn stop(&self, job: &Job) -> Result<()>;

    /// How the owner can do what `stop` could not.
    fn by_hand(&self, job: &Job) -> String;
}

pub(super) fn user_folders() -> Result<Xdg> {
    Xdg::new().map_err(|_| Error::usage("there is no home folder to put a timer in", "Set HOME."))
}

/// A call of one of the system's programs.
pub(super) struct Call<'a> {
    pub program: &'a str,
    pub arguments: &'a [&'a str],
    pub input: &'a [u8],
}

pub(super) fn call<'a>(program: &'a str, arguments: &'a [&'a str]) -> Call<'a> {
    Call { program, arguments, input: b"" }
}

impl Call<'_> {
    /// What it printed, if it succeeded.
    pub fn run(&self) -> Result<Vec<u8>> {
        self.check(self.output())
    }

    pub fn output(&self) -> io::Result<Output> {
        let mut input = tempfile::tempfile()?;
        input.write_all(self.input)?;
        input.rewind()?;
        // Some failures are told apart by their wording.
        Command::new(self.program).args(self.arguments).env("LC_ALL", "C").stdin(input).output()
    }

    pub fn check(&self, output: io::Result<Output>) -> Result<Vec<u8>> {
        let program = self.program;
        let output = output.map_err(|error| {
            Error::failed(format!("cannot run the scheduler's `{program}`: {error}"), ALTERNATIVES)
        })?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        let complaint = printable(&complaint.split_whitespace().collect::<Vec<_>>().join(" "));
        let cause = format!("`{program} {}` failed: {complaint}", self.arguments.join(" "));
        Err(Error::failed(cause, ALTERNATIVES))
    }
}

/// For the content of an element.
pub(super) fn xml(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
