//! `datayield status`

use indicatif::HumanDuration;

use super::{
    Outcome,
    output::{counted, counts, say, section, warn},
};
use crate::{
    connection::{Connection, Connector},
    error::{Exit, Result},
    home::Home,
    status::{
        ChannelRecord, Forgotten, LastSync, RunRecord, Schedule, Sharing, Stalest, Status, Time,
    },
    store::Delivery,
    text::printable,
    time::Moment,
};

const RUNS_SHOWN: usize = 5;

#[derive(clap::Args)]
#[command(after_help = "Exits 1 if the last sync failed, or if a schedule cannot run.")]
pub struct Args {
    /// The connection [default: all]
    name: Option<String>,
    /// Print the whole record, as one line of JSON for each connection
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Outcome> {
    if args.name.is_none() && Home::locate()?.names()?.is_empty() {
        let line = format!("No connections. {}", super::no_connection().advice());
        if args.json {
            warn(line)
        } else {
            say(line)
        }
        return Ok(Ok(()));
    }
    super::for_each_connection(args.name.as_deref(), |home, name| {
        let connection = Connection::open(home, name)?;
        let status = Status::of(home, &connection)?;
        if args.json {
            say(serde_json::to_string(&status).unwrap_or_default());
        } else {
            say(name);
            show_setup(&connection)?;
            show(&status);
        }
        Ok(if status.ok { Ok(()) } else { Err(Exit::Failed) })
    })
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

fn show(status: &Status) {
    let Status { connection, options, channels, runs, .. } = status;
    let dates = match (options.get("since"), options.get("until")) {
        (None, None) => "all history".to_owned(),
        (Some(since), None) => format!("from {since}"),
        (None, Some(until)) => format!("up to {until}"),
        (Some(since), Some(until)) => format!("from {since} to {until}"),
    };
    let is_slack = status.source != Connector::Http;
    section("Dates", is_slack.then_some(dates));
    section("Channels", channels.iter().map(describe_channel));
    section("Channels", (is_slack && channels.is_empty()).then_some("none"));
    let Forgotten { people, messages, channels } = status.forgotten;
    let forgotten = [(people, "person"), (messages, "message"), (channels, "channel")];
    section(
        "Forgotten",
        forgotten
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, noun)| counted(count, noun)),
    );
    section("Last sync", [status.last_sync.as_ref().map_or("none yet".to_owned(), describe_sync)]);
    section("Stalest part", status.stalest.iter().flat_map(describe_staleness));
    show_schedule(connection, status.schedule.as_ref());

    let earlier = runs.len().saturating_sub(RUNS_SHOWN);
    let earlier = (earlier > 0)
        .then(|| format!("and {}, which --json lists", counted(earlier, "earlier run")));
    section("Runs", runs.iter().take(RUNS_SHOWN).map(describe_run).chain(earlier));
    section("Store", [printable(&status.store)]);
}

pub fn show_schedule(name: &str, schedule: Option<&Schedule>) {
    let Some(schedule @ Schedule { every, scheduler, label, .. }) = schedule else {
        let hint = format!("none; set one with `datayield schedule {name} --every 1h`");
        return section("Schedule", [hint]);
    };
    section("Schedule", [format!("every {every}, by the {} {label}", scheduler.noun())]);
    section("Running", schedule.running_since.map(|since| format!("since {}", minute(since))));
    let remark = if schedule.is_overdue {
        ", overdue: the machine or its scheduler has been off"
    } else {
        ""
    };
    section("Next run", schedule.next_run_at.map(|at| format!("{}{remark}", minute(at))));
    section(
        "Next run",
        schedule.error.iter().flat_map(|error| {
            let remedy = format!("Set it again with `datayield schedule {name} --every {every}`.");
            [format!("never: {}", printable(error)), remedy]
        }),
    );
}

fn describe_channel(record: &ChannelRecord) -> String {
    let remark = match record.state {
        Sharing::New => ", from the next sync",
        Sharing::Shared => "",
        Sharing::Lost => ", no longer read",
        Sharing::Excluded => ", shared once and now left out",
    };
    let day = |time: Time| time.0.timestamp().strftime("%F");
    let extent = record.first_message_at.zip(record.last_message_at).map(|(first, last)| {
        format!(": {}, {} to {}", counted(record.messages, "message"), day(first), day(last))
    });
    format!("{}{remark}{}", record.channel().describe(), extent.unwrap_or_default())
}

fn describe_sync(LastSync { at, is_scheduled, error }: &LastSync) -> String {
    let outcome =
        error.as_ref().map_or("ok".to_owned(), |error| format!("failed: {}", printable(error)));
    format!("{}, {}{outcome}", minute(*at), if *is_scheduled { "scheduled, " } else { "" })
}

fn describe_run(run: &RunRecord) -> String {
    let delivery = match run.delivery {
        Delivery::Pending => "waiting to be delivered",
        Delivery::Delivered => "delivered",
        Delivery::Abandoned => "abandoned",
    };
    format!("{} {delivery}: {}", run.run, counts(run.rows.clone()).unwrap_or_default())
}

fn describe_staleness(stalest: &Stalest) -> impl Iterator<Item = String> {
    let describe = |(what, read_at): (&str, Option<Time>)| match read_at? {
        Time(Moment::START) => Some(format!("{what}: some not yet checked against Slack")),
        read_at => Some(format!(
            "{what}: checked {} ago ({})",
            HumanDuration(Moment::now().since(read_at.0)),
            minute(read_at)
        )),
    };
    [("history", stalest.history), ("threads", stalest.threads)].into_iter().filter_map(describe)
}

fn minute(time: Time) -> String {
    time.0.timestamp().strftime("%Y-%m-%d %H:%M UTC").to_string()
}
