//! The command line: a file for each command.

mod bars;
mod compact;
mod confirm;
mod connect;
mod demo;
mod disconnect;
mod forget;
mod manual;
mod output;
mod preview;
mod schedule;
mod schema;
mod scrub;
mod sql;
mod status;
mod sync;
mod verify;
mod whois;

use std::process::ExitCode;

use clap::{
    Parser, Subcommand,
    error::{ContextKind, ContextValue},
};
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use crate::{
    error::{Error, Exit, Result},
    home::{Home, Name},
};

const EXIT_CODES: &str = "Start with `datayield demo`.

Exit codes: 0 done; 1 failed; 2 wrong usage, option, token, scope or file; 3 a name survived;
4 delivered, but some part could not be read; 130 interrupted.";

/// Shares Slack conversations without sharing who is in them.
#[derive(Parser)]
#[command(name = "datayield", version, after_help = EXIT_CODES)]
struct Cli {
    /// Log each request, and never its content
    #[arg(short, long, global = true)]
    verbose: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the whole job on a fictional workspace; needs no account
    Demo(demo::Args),
    /// Test a source and a destination, and save them as a connection
    Connect(connect::Args),
    /// Show a sample of messages before and after scrubbing; uploads nothing
    Preview(preview::Args),
    /// Read what is new, replace the names, check that none is left, and upload
    Sync(sync::Args),
    /// Sync on a timer, with the system's own scheduler
    Schedule(schedule::Args),
    /// Read the destination back, and check it for names and damage
    Verify(verify::Args),
    /// Rewrite the destination to its latest rows, so that deleted and edited text is gone
    Compact(compact::Args),
    /// Show what is shared, under which rules, where, and how the runs went
    Status(status::Args),
    /// Withdraw a person, a message or a channel, and keep it out of every later run
    Forget(forget::Args),
    /// Tell who a token is, or which token a person has
    Whois(whois::Args),
    /// Remove a connection, its store and its secrets
    Disconnect(disconnect::Args),
    /// Scrub standard input to standard output
    Scrub(scrub::Args),
    /// Print the JSON Schema of the rows
    Schema(schema::Args),
    /// Print a script that makes the delivered files ready to query
    Sql(sql::Args),
    /// Print the completion script for a shell
    Completions(manual::Completions),
    /// Print or write the manual pages
    Man(manual::Man),
}

/// How a command ended. `Err` has been reported already.
type Outcome = std::result::Result<(), Exit>;

pub fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| without_secrets(error).exit());
    if cli.verbose {
        let ours = Targets::new().with_target("datayield", tracing::Level::INFO);
        let format = tracing_subscriber::fmt::layer()
            .with_writer(std::io::stderr)
            .with_target(false)
            .with_level(false);
        tracing_subscriber::registry().with(format).with(ours).init();
    }
    // Its panics on a damaged file are caught, and reported as damage.
    let report_panic = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|place| place.file().contains("parquet-")) {
            report_panic(panic);
        }
    }));
    // Every step is safe to kill, so there is nothing to wind down.
    let is_sync = matches!(cli.command, Command::Sync(_));
    let _ = ctrlc::set_handler(move || {
        output::warn(if is_sync {
            "\nInterrupted. Nothing is lost: the next sync will resume from here."
        } else {
            "\nInterrupted."
        });
        std::process::exit(Exit::Interrupted as i32);
    });

    let outcome = match &cli.command {
        Command::Demo(args) => demo::run(args),
        Command::Connect(args) => connect::run(args),
        Command::Preview(args) => preview::run(args, cli.verbose),
        Command::Sync(args) => sync::run(args, cli.verbose),
        Command::Schedule(args) => schedule::run(args),
        Command::Verify(args) => verify::run(args, cli.verbose),
        Command::Compact(args) => compact::run(args, cli.verbose),
        Command::Status(args) => status::run(args),
        Command::Forget(args) => forget::run(args, cli.verbose),
        Command::Whois(args) => whois::run(args),
        Command::Disconnect(args) => disconnect::run(args),
        Command::Scrub(args) => scrub::run(args),
        Command::Schema(args) => schema::run(args),
        Command::Sql(args) => sql::run(args),
        Command::Completions(args) => manual::completions(args),
        Command::Man(args) => manual::man(args),
    };
    match outcome.unwrap_or_else(|error| Err(output::report(None, &error))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(exit) => ExitCode::from(exit as u8),
    }
}

/// Runs `command` on the named connection, or on each. One that fails does not
/// hold back the rest, and the gravest ending is the one returned.
fn for_each_connection(
    name: Option<&str>,
    command: impl Fn(&Home, &Name) -> Result<Outcome>,
) -> Result<Outcome> {
    let home = Home::locate()?;
    let names = name.map_or_else(|| home.names(), |name| Ok(vec![name.parse()?]))?;
    if names.is_empty() {
        return Err(no_connection());
    }
    let run = |name| {
        command(&home, name)
            .unwrap_or_else(|error| Err(output::report((names.len() > 1).then_some(name), &error)))
    };
    let gravity = |exit: &Exit| {
        [Exit::Partial, Exit::Failed, Exit::Usage, Exit::NameSurvived]
            .iter()
            .position(|other| other == exit)
    };
    Ok(names.iter().map(run).filter_map(Outcome::err).max_by_key(gravity).map_or(Ok(()), Err))
}

/// The connection that was named, or else the only one.
fn one_connection(home: &Home, name: Option<&str>) -> Result<Name> {
    match &name.map_or_else(|| home.names(), |name| Ok(vec![name.parse()?]))?[..] {
        [] => Err(no_connection()),
        [name] => Ok(name.clone()),
        names => {
            let names: Vec<&str> = names.iter().map(Name::as_str).collect();
            Err(Error::usage(
                "there are several connections",
                format!("Name one: {}.", names.join(", ")),
            ))
        }
    }
}

fn no_connection() -> Error {
    Error::usage(
        "there is no connection yet",
        "Make one with `datayield connect slack` or `datayield connect slack-export -o path=export.zip`.",
    )
}

/// Clap repeats an argument that it does not expect, and `token=…` without its `-o` is one.
fn without_secrets(mut error: clap::Error) -> clap::Error {
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidValue, ContextKind::InvalidSubcommand]
    {
        if let Some(ContextValue::String(typed)) = error.get(kind) {
            let shown = match typed.split_once('=') {
                Some((key, _)) if !typed.ends_with('>') => format!("{key}=…"),
                None if typed.len() > 24 && !typed.starts_with("--") => "…".to_owned(),
                _ => continue,
            };
            error.insert(kind, ContextValue::String(shown));
        }
    }
    error
}
