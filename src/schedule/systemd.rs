//! A systemd user timer, and the service that it starts.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::{
    Definition, Job, remove_file,
    scheduler::{Backend, call, user_folders},
};
use crate::error::Result;

pub struct Systemd;

impl Systemd {
    pub fn is_running() -> bool {
        systemctl(&["show", "--property=Version"]).is_ok()
    }
}

impl Backend for Systemd {
    fn folder(&self, _: &Path) -> Result<PathBuf> {
        Ok(user_folders()?.config_dir().join("systemd/user"))
    }

    fn definitions(&self, job: &Job) -> Vec<Definition> {
        let Job { connection, every, .. } = job;
        let environment: String = job
            .environment
            .iter()
            .map(|(name, value)| format!("Environment={}\n", quoted(&format!("{name}={value}"))))
            .collect();
        let service = format!(
            "[Unit]\nDescription=datayield sync of {connection}\n\n\
             [Service]\nType=oneshot\n{environment}ExecStart={} {}\nNice=10\n",
            program(&job.program),
            job.arguments().join(" ")
        );
        let calendar = match job.tick().minutes() {
            60 => "hourly".to_owned(),
            minutes => format!("*:0/{minutes}"),
        };
        // Only a calendar timer counts the time asleep, and `Persistent` the time switched off.
        let timer = format!(
            "[Unit]\nDescription=datayield sync of {connection}, every {every}\n\n\
             [Timer]\nOnCalendar={calendar}\nPersistent=true\nAccuracySec=10s\n\n\
             [Install]\nWantedBy=timers.target\n"
        );
        vec![
            Definition::file(job.file("service"), service),
            Definition::file(job.file("timer"), timer),
        ]
    }

    fn start(&self, job: &Job) -> Result<()> {
        systemctl(&["daemon-reload"])?;
        systemctl(&["enable", "--now", &timer(job)])
    }

    /// Asks the disk, since a monitor that runs `status` may not reach the user's manager.
    fn has(&self, job: &Job) -> Result<bool> {
        Ok(enabling_link(job).exists() && job.file("service").exists())
    }

    fn stop(&self, job: &Job) -> Result<()> {
        let disabled = systemctl(&["disable", "--now", &timer(job)]);
        // These clear the timer's stamp and a failed service, neither of which need exist.
        let _ = systemctl(&["clean", "--what=state", &timer(job)]);
        let _ = systemctl(&["reset-failed", &format!("{}.service", job.label)]);
        remove_file(&enabling_link(job)).and(disabled)
    }

    fn by_hand(&self, job: &Job) -> String {
        format!("Stop it with `systemctl --user stop {}`, or by logging out.", timer(job))
    }
}

fn systemctl(arguments: &[&str]) -> Result<()> {
    call("systemctl", &[&["--user"], arguments].concat()).run().map(drop)
}

fn timer(job: &Job) -> String {
    format!("{}.timer", job.label)
}

fn enabling_link(job: &Job) -> PathBuf {
    job.folder.join("timers.target.wants").join(timer(job))
}

/// systemd takes no quote or backslash in a program's path, but does in an argument.
fn program(path: &str) -> String {
    if path.contains(['"', '\'', '\\', '$']) {
        format!(r#"/bin/sh -c 'exec "$$0" "$$@"' {}"#, quoted(path).replace('$', "$$"))
    } else {
        quoted(path)
    }
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%"))
}
