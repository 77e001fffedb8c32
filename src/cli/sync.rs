//! `datayield sync`

use super::{
    Outcome,
    bars::Bars,
    output::{counted, counts, say, section, warn},
};
use crate::{
    connection::Locked,
    error::{Exit, Result},
    schedule::{self, Interval},
    sync::{self, Options, Summary},
};

/// The rest are counted. `status` lists them all.
const NEW_CHANNELS_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Args {
    /// The connection [default: each in turn]
    name: Option<String>,
    /// Do everything but upload
    #[arg(long)]
    dry_run: bool,
    /// Read and send everything again, and delete the rows that the options now exclude
    #[arg(long)]
    full: bool,
    /// Print the summary alone, as one line of JSON for each connection
    #[arg(long)]
    json: bool,
    /// For schedulers: sync unless that was done in this period, and keep the outcome for `status`
    #[arg(long, value_name = "INTERVAL", conflicts_with = "dry_run")]
    scheduled: Option<Interval>,
}

pub fn run(args: &Args, is_verbose: bool) -> Result<Outcome> {
    let options = Options { is_dry_run: args.dry_run, is_full: args.full };
    super::for_each_connection(args.name.as_deref(), |home, name| {
        let sync = || sync::run(&Locked::open(home, name)?, options, &Bars::new(is_verbose));
        let summary = match args.scheduled {
            Some(every) => schedule::run_if_due(home, name, every, sync)?,
            None => Some(sync()?),
        };
        let Some(summary) = summary else {
            warn(format_args!("{name}: no sync is due"));
            return Ok(Ok(()));
        };
        if args.json {
            say(serde_json::to_string(&summary).unwrap_or_default());
        } else {
            show(&summary);
        }
        Ok(if summary.unread.is_empty() { Ok(()) } else { Err(Exit::Partial) })
    })
}

pub fn show(summary: &Summary) {
    let Summary { connection, destination, .. } = summary;
    let has_rows = summary.rows.values().any(|count| *count > 0);
    say(match &summary.run {
        Some(run) => format!("{connection}: delivered run {run} to {destination}"),
        None if has_rows => format!(
            "{connection}: dry run, so nothing was uploaded. This would go to {destination}"
        ),
        None => format!("{connection}: nothing new for {destination}"),
    });
    section("Rows", counts(summary.rows.clone()).filter(|_| has_rows));
    section(
        "Replaced",
        counts(summary.replacements.iter().map(|(kind, count)| (format!("[{kind}]"), *count))),
    );
    section(
        "Skipped",
        summary.skipped.iter().filter_map(|(skip, count)| counts([(skip.reason(), *count)])),
    );
    let more = summary.new_channels.len().saturating_sub(NEW_CHANNELS_SHOWN);
    let more = (more > 0)
        .then(|| format!("and {}; see `datayield status`", counted(more, "more channel")));
    section(
        "Newly shared",
        summary.new_channels.iter().take(NEW_CHANNELS_SHOWN).cloned().chain(more),
    );
    section(
        "Not read",
        summary
            .unread
            .iter()
            .map(|note| format!("{}: {}. The next sync tries again.", note.channel, note.reason)),
    );
    section("Note", &summary.notes);
}
