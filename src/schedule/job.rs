//! What a scheduler is to run, and when.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
    time::Duration,
};

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::{
    Definition, Interval, Scheduler, Turn,
    environment::{self, as_text},
    remove_file, write_file,
};
use crate::{
    connection::Saved,
    error::{Error, OnDisk, Result},
    home::{self, Home},
    time::Moment,
};

/// No text in it has a control character, so each scheduler can quote all of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    pub scheduler: Scheduler,
    /// The scheduler's name for it, which differs from one data folder to another.
    pub label: String,
    pub every: Interval,
    /// The absolute path of this binary.
    pub program: String,
    pub(super) connection: String,
    /// The data folder and the network settings. Never a secret.
    pub(super) environment: BTreeMap<String, String>,
    /// Where the scheduler's files go.
    pub(super) folder: PathBuf,
    pub(super) made_at: Moment,
}

impl Job {
    /// Refuses a job whose runs could not get their secrets.
    pub fn new(home: &Home, saved: &Saved, every: Interval, scheduler: Scheduler) -> Result<Self> {
        let name = &saved.name;
        let missing = saved.secrets_out_of_reach(scheduler.backend().opens_keychain());
        if !missing.is_empty() {
            let remedies: Vec<String> = missing.iter().map(Error::to_string).collect();
            let command = format!("datayield connect {} --name {name}", saved.connector);
            return Err(Error::usage(
                format!("a scheduled sync of `{name}` could not get its secrets"),
                format!("{}\nTo connect again, add that to `{command}`.", remedies.join("\n")),
            ));
        }
        let root = absolute(home.root())?;
        let program = env::current_exe().on_disk("find", Path::new("this program"))?;
        let mut environment = environment::network_settings()?;
        let root_text = as_text(root.as_os_str(), "the data folder's path")?;
        let digest = blake3::hash(root_text.as_bytes()).to_hex();
        environment.insert(home::VARIABLE.to_owned(), root_text);
        Ok(Self {
            scheduler,
            label: format!("datayield-{name}-{}", &digest[..6]),
            every,
            program: as_text(program.as_os_str(), "this program's path")?,
            connection: name.to_string(),
            environment,
            folder: scheduler.backend().folder(&Home::at(root).folder(name))?,
            made_at: Moment::now(),
        })
    }

    pub fn definitions(&self) -> Vec<Definition> {
        self.scheduler.backend().definitions(self)
    }

    /// Why no run will start, if none will.
    pub fn obstacle(&self, home: &Home) -> Option<String> {
        if !self.is_for(home) {
            return Some("it was set for a data folder in another place".to_owned());
        }
        match self.scheduler.backend().has(self) {
            Ok(true) if Path::new(&self.program).exists() => None,
            Ok(true) => Some(format!("the program {} is gone", self.program)),
            Ok(false) => Some(format!("its {} is gone or disabled", self.scheduler.noun())),
            Err(error) => Some(error.cause().to_owned()),
        }
    }

    /// The first tick at which a sync is due. It is in the past if that tick was missed.
    pub fn next_run(&self, last: Option<&Turn>) -> Moment {
        let idle_from = last.map_or(self.made_at, Turn::latest).max(self.made_at);
        let due_at = last.and_then(|turn| turn.next_period(self.every)).unwrap_or(idle_from);
        // Ticks follow the local clock, which may be a part of an hour off UTC.
        let offset = TimeZone::system().to_offset(due_at.timestamp()).seconds();
        let offset = Duration::from_secs(offset.rem_euclid(3600).unsigned_abs().into());
        self.tick().next_after(due_at.previous().max(idle_from).plus(offset)).minus(offset)
    }

    /// Takes the job out of the scheduler, unless `home` is only a copy of the
    /// data folder that it serves.
    pub fn uninstall_for(&self, home: &Home) -> Result<()> {
        let serves_another = !self.is_for(home) && self.root().join(&self.connection).exists();
        if serves_another {
            return Ok(());
        }
        let backend = self.scheduler.backend();
        let stopped =
            backend.has(self).and_then(|has| if has { backend.stop(self) } else { Ok(()) });
        let mut files = self.definitions().into_iter().filter_map(|definition| definition.path);
        files.try_for_each(|path| remove_file(&path))?;
        stopped.map_err(|error| {
            let (noun, label) = (self.scheduler.noun(), &self.label);
            Error::failed(
                error.cause(),
                format!("The {noun} {label} may still run. {}", backend.by_hand(self)),
            )
        })
    }

    pub(super) fn install(&self) -> Result<()> {
        let definitions = self.definitions();
        fs::create_dir_all(&self.folder).on_disk("create", &self.folder)?;
        for definition in &definitions {
            definition.path.iter().try_for_each(|path| write_file(path, &definition.bytes()))?;
        }
        self.scheduler.backend().start(self)
    }

    /// How often the scheduler starts the program.
    pub fn tick(&self) -> Interval {
        self.every.tick(self.scheduler.backend().longest_tick())
    }

    /// None of them needs quoting.
    pub(super) fn arguments(&self) -> [String; 4] {
        ["sync", &self.connection, "--scheduled", &self.every.to_string()].map(str::to_owned)
    }

    pub(super) fn file(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", self.label))
    }

    fn root(&self) -> &Path {
        Path::new(self.environment.get(home::VARIABLE).map_or("", String::as_str))
    }

    fn is_for(&self, home: &Home) -> bool {
        let [ours, theirs] = [self.root(), home.root()].map(|root| root.canonicalize().ok());
        ours.is_some() && ours == theirs
    }
}

fn absolute(path: &Path) -> Result<PathBuf> {
    Ok(std::path::absolute(path).on_disk("find", path)?.components().collect())
}
