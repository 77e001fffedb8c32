//! `datayield status`

use indicatif::HumanDuration;

use super::{
    Outcome,
    output::{counted, counts, say, section},
};
use crate::{
    connection::{Connection, Connector},
    error::Result,
    home::Home,
    store::{Access, Delivery, StoredChannel, StoredRun},
    text::printable,
    time::Moment,
};

const RUNS_SHOWN: usize = 5;

#[derive(clap::Args)]
pub struct Args {
    /// The connection [default: all]
    name: Option<String>,
}

pub fn run(args: &Args) -> Result<Outcome> {
    if args.name.is_none() && Home::locate()?.names()?.is_empty() {
        say(format_args!("No connections. {}", super::no_connection().advice()));
        return Ok(Ok(()));
    }
    super::for_each_connection(args.name.as_deref(), |home, name| {
        show(&Connection::open(home, name)?).map(Ok)
    })
}

fn show(connection: &Connection) -> Result<()> {
    let Connection { saved, store, .. } = connection;
    say(&saved.name);
    show_setup(connection)?;

    let mut channels = store.channels()?;
    channels.retain(|stored| saved.selection.covers(&stored.channel));
    channels.sort_by(|a, b| a.channel.name.cmp(&b.channel.name));
    section("Channels", channels.iter().map(describe_channel));
    section("Channels", channels.is_empty().then_some("none"));

    let last_sync = match store.state()?.last_attempt {
        None => "none yet".to_owned(),
        Some(attempt) => {
            let outcome =
                attempt.fault.map_or_else(|| "ok".to_owned(), |fault| format!("failed: {fault}"));
            format!("{}, {outcome}", minute(attempt.ended_at))
        }
    };
    section("Last sync", [last_sync]);
    if saved.connector == Connector::Slack {
        channels.retain(|stored| stored.access == Access::Shared);
        section("Stalest part", staleness(connection, &channels)?);
    }
    let runs = store.runs()?;
    let earlier = runs.len().saturating_sub(RUNS_SHOWN);
    let earlier = (earlier > 0).then(|| format!("and {}", counted(earlier, "earlier run")));
    section("Runs", runs.iter().rev().take(RUNS_SHOWN).map(describe_run).chain(earlier));
    section("Store", [printable(&connection.store_path().display().to_string())]);
    Ok(())
}

pub fn show_setup(Connection { saved, .. }: &Connection) -> Result<()> {
    section("Source", [saved.connector]);
    section("Destination", [saved.describe_destination()?]);
    section(
        "Options",
        saved.describe_options().iter().map(|(option, value)| format!("{option} = {value}")),
    );
    Ok(())
}

fn describe_channel(stored: &StoredChannel) -> String {
    let remark = match stored.access {
        Access::New => ", from the next sync",
        Access::Shared => "",
        Access::Lost => ", no longer read",
    };
    format!("{}{remark}", stored.channel.describe())
}

fn describe_run(run: &StoredRun) -> String {
    let delivery = match run.delivery {
        Delivery::Pending => "waiting to be delivered",
        Delivery::Delivered => "delivered",
        Delivery::Abandoned => "abandoned",
    };
    format!(
        "{} {delivery}: {}",
        run.manifest.run,
        counts(run.manifest.rows_by_table()).unwrap_or_default()
    )
}

/// How long an edit or a deletion may have gone unseen.
fn staleness(connection: &Connection, channels: &[StoredChannel]) -> Result<Vec<String>> {
    let history =
        channels.iter().flat_map(|stored| stored.coverage.parts()).map(|part| part.read_at).min();
    let threads = channels.iter().map(|stored| connection.store.stalest_thread(stored.number));
    let threads = threads.collect::<Result<Vec<_>>>()?.into_iter().flatten().min();
    let describe = |(what, read_at): (&str, Option<Moment>)| match read_at? {
        Moment::START => Some(format!("{what}: some not yet checked against Slack")),
        read_at => Some(format!(
            "{what}: checked {} ago ({})",
            HumanDuration(Moment::now().since(read_at)),
            minute(read_at)
        )),
    };
    Ok([("history", history), ("threads", threads)].into_iter().filter_map(describe).collect())
}

fn minute(moment: Moment) -> String {
    moment.timestamp().strftime("%Y-%m-%d %H:%M UTC").to_string()
}
