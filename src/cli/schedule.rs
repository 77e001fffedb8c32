//! `datayield schedule`

use super::{
    Outcome,
    output::{say, section},
    status::show_schedule,
};
use crate::{
    connection::Connection,
    error::Result,
    home::{Home, Name},
    schedule::{self, Definition, Interval, Job, Scheduler},
    status::Schedule,
    text::printable,
};

const EXAMPLES: &str = "With no option, shows the schedule.

Examples:
  datayield schedule slack --every 1h
  datayield schedule slack --every 1d --print --scheduler cron
  datayield schedule slack --off";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("job").multiple(true))]
pub struct Args {
    /// The connection [default: each]
    name: Option<String>,
    /// How often to sync, such as 15m, 1h or 1d
    #[arg(long, value_name = "INTERVAL", group = "job")]
    every: Option<Interval>,
    /// Show what would be installed, and change nothing
    #[arg(long, group = "job")]
    print: bool,
    /// Who starts the syncs [default: the system's own, else cron]
    #[arg(long, requires = "job")]
    scheduler: Option<Scheduler>,
    /// Remove the schedule
    #[arg(long, conflicts_with_all = ["job", "scheduler"])]
    off: bool,
}

pub fn run(args: &Args) -> Result<Outcome> {
    super::for_each_connection(args.name.as_deref(), |home, name| {
        match args.every {
            _ if args.off => turn_off(home, name),
            _ if args.print => print(&job(args, home, name)?),
            Some(_) => turn_on(home, name, &job(args, home, name)?),
            None => {
                Connection::open(home, name)?;
                say(name);
                show(home, name)
            }
        }
        .map(Ok)
    })
}

/// What is not given stays as it is in the connection's present schedule.
fn job(args: &Args, home: &Home, name: &Name) -> Result<Job> {
    let connection = Connection::open(home, name)?;
    let present = schedule::find(home, name).ok().flatten();
    let every = args.every.or(present.as_ref().map(|job| job.every)).unwrap_or(Interval::HOURLY);
    let working = present.filter(|job| job.obstacle(home).is_none());
    let scheduler = args.scheduler.or(working.map(|job| job.scheduler));
    Job::new(home, &connection.saved, every, scheduler.unwrap_or_else(Scheduler::detect))
}

fn turn_on(home: &Home, name: &Name, job: &Job) -> Result<()> {
    schedule::turn_on(home, name, job)?;
    say(format_args!("Scheduled `{name}`."));
    show(home, name)?;
    let condition = match job.scheduler {
        Scheduler::Systemd => "you are logged in, or always after `loginctl enable-linger`",
        Scheduler::Launchd | Scheduler::Windows => "you are logged in",
        Scheduler::Cron => "the cron service does",
    };
    section("Note", [format!("It runs while {condition}, and catches up after sleep.")]);
    say(format_args!("See how the runs go with `datayield status {name}`."));
    Ok(())
}

fn turn_off(home: &Home, name: &Name) -> Result<()> {
    match schedule::turn_off(home, name)? {
        Some(_) => say(format_args!("`{name}` is no longer scheduled.")),
        None => say(format_args!("`{}` has no schedule.", Connection::open(home, name)?.name())),
    }
    Ok(())
}

fn show(home: &Home, name: &Name) -> Result<()> {
    show_schedule(name.as_str(), Schedule::of(home, name)?.as_ref());
    Ok(())
}

/// Several files are each headed by their path. One is printed bare, ready to be saved.
fn print(job: &Job) -> Result<()> {
    let definitions = job.definitions();
    for Definition { path, text } in &definitions {
        match path.as_ref().filter(|_| definitions.len() > 1) {
            Some(path) => say(format_args!("# {}\n{text}", printable(&path.to_string_lossy()))),
            None => say(text.trim_end()),
        }
    }
    Ok(())
}
