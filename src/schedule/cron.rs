//! One line in the user's crontab. Every other line is kept byte for byte.

use std::io::ErrorKind;

use super::{
    Definition, Job,
    scheduler::{Backend, Call, call},
};
use crate::error::{Error, Result};

/// In bytes. Some crons cut a longer command short without a word.
const LONGEST_LINE: usize = 990;

pub struct Cron;

impl Backend for Cron {
    /// Cron's jobs are outside the login session.
    fn opens_keychain(&self) -> bool {
        false
    }

    /// Cron forgets what it missed while asleep, so it has to ask often.
    fn longest_tick(&self) -> u32 {
        5
    }

    fn definitions(&self, job: &Job) -> Vec<Definition> {
        vec![Definition { path: None, text: line(job) }]
    }

    fn start(&self, job: &Job) -> Result<()> {
        let line = line(job);
        if line.len() > LONGEST_LINE {
            return Err(Error::usage(
                format!("the cron line would be longer than {LONGEST_LINE} bytes"),
                "Shorten the longest of the settings that --print shows, such as NO_PROXY.",
            ));
        }
        replace_line(job, &line)
    }

    fn has(&self, job: &Job) -> Result<bool> {
        Ok(lines(&crontab()?).any(|line| is_of(job, line) && !line.starts_with(b"#")))
    }

    fn stop(&self, job: &Job) -> Result<()> {
        replace_line(job, "")
    }

    fn by_hand(&self, _: &Job) -> String {
        "Delete it with `crontab -e`.".to_owned()
    }
}

fn line(job: &Job) -> String {
    let environment: String =
        job.environment.iter().map(|(name, value)| format!("{name}={} ", quoted(value))).collect();
    format!(
        "*/{} * * * * {environment}{} {} >/dev/null 2>&1 # {}\n",
        job.tick().minutes(),
        quoted(&job.program),
        job.arguments().join(" "),
        job.label
    )
}

/// Cron reads the line before the shell does. Most crons end it at a bare `%`, and some halve
/// `\\`. Outside the quotes `\%` is right either way, and `''` keeps two backslashes apart.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\0").replace('\'', r"'\''").replace('\0', "''"))
        .replace('%', r"'\%'")
}

fn replace_line(job: &Job, new: &str) -> Result<()> {
    let old = crontab()?;
    let mut table = lines(&old).filter(|line| !is_of(job, line)).collect::<Vec<_>>().concat();
    if table.last().is_some_and(|byte| *byte != b'\n') {
        table.push(b'\n');
    }
    table.extend(new.as_bytes());
    Call { input: &table, ..call("crontab", &["-"]) }.run().map(drop)
}

/// Only a table that is known not to exist counts as empty: any other would be overwritten.
fn crontab() -> Result<Vec<u8>> {
    let list = call("crontab", &["-l"]);
    let output = list.output();
    let is_absent = match &output {
        Ok(output) => {
            let complaint = String::from_utf8_lossy(&output.stderr);
            let says_so =
                ["no crontab", "No such file"].iter().any(|words| complaint.contains(words));
            !output.status.success() && says_so
        }
        Err(error) => error.kind() == ErrorKind::NotFound,
    };
    if is_absent { Ok(Vec::new()) } else { list.check(output) }
}

fn lines(table: &[u8]) -> impl Iterator<Item = &[u8]> {
    table.split_inclusive(|byte| *byte == b'\n')
}

fn is_of(job: &Job, line: &[u8]) -> bool {
    line.trim_ascii_end().ends_with(format!("# {}", job.label).as_bytes())
}
