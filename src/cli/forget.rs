//! `datayield forget`

use super::{
    Outcome,
    bars::Bars,
    confirm::Confirmation,
    output::{counted, counts, say, section},
};
use crate::{
    connection::{Connection, Connector, Locked, Subject},
    destination::Address,
    error::{Error, Result},
    home::Home,
    roster::Roster,
    source::{Channel, slack},
    sync::forget::{self, Withdrawal},
    text::printable,
};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
pub struct Args {
    /// The connection [default: the only one]
    name: Option<String>,
    /// Everything that someone sent: a name, @handle, address, member ID or token
    #[arg(long, value_name = "WHO", group = "what")]
    person: Vec<String>,
    /// One message: the address from Slack's "Copy link", or CHANNEL/TIMESTAMP
    #[arg(long, value_name = "LINK", group = "what")]
    message: Vec<String>,
    /// A whole channel, by id or name
    #[arg(long, value_name = "ID", group = "what")]
    channel: Vec<String>,
    #[command(flatten)]
    confirmation: Confirmation,
}

/// With what to call it when asking.
type Found = (Subject, String);

pub fn run(args: &Args, is_verbose: bool) -> Result<Outcome> {
    let home = Home::locate()?;
    let name = super::one_connection(&home, args.name.as_deref())?;
    let mut connection = Locked::open(&home, &name)?;
    let (subjects, described): (Vec<_>, Vec<_>) = find(args, &connection)?.into_iter().unzip();
    args.confirmation.ask(&format!(
        "This withdraws from `{name}`, and keeps out of every later run:\n  {}",
        described.join("\n  ")
    ))?;
    let Withdrawal { messages, has_files, summary, former_destinations } =
        forget::run(&mut connection, &subjects, &Bars::new(is_verbose))?;

    say(format_args!(
        "{name}: forgot {}. No later run will send them.",
        counted(messages, "message")
    ));
    let place = &summary.destination;
    section(
        "Withdrawn",
        [match &summary.run {
            Some(run) => format!("by run {run} at {place}"),
            None => format!("nothing, since {place} has no live row of it"),
        }],
    );
    section("Rows", summary.run.as_ref().and_then(|_| counts(summary.rows.clone())));
    let removal = match connection.saved.address()? {
        Address::Https(_) => "Ask its recipient to drop them once they are loaded.".to_owned(),
        _ => format!("`datayield compact {name}` removes them."),
    };
    let remains = [
        has_files.then(|| format!("Earlier files there still hold what was sent of it. {removal}")),
        has_files.then(|| "Copies that the recipient made are theirs to delete.".into()),
        (!args.person.is_empty())
            .then(|| "What others wrote of them stays, with a plain [PERSON].".into()),
    ];
    let former = former_destinations.iter().map(|former| {
        format!(
            "The former destination {} was not told. Remove its files yourself.",
            printable(former)
        )
    });
    section("Remains", remains.into_iter().flatten().chain(former));
    Ok(Ok(()))
}

fn find(args: &Args, connection: &Connection) -> Result<Vec<Found>> {
    if connection.saved.connector == Connector::Http {
        return Err(connection.saved.not_slack());
    }
    let channels: Vec<Channel> =
        connection.store.channels()?.into_iter().map(|stored| stored.channel).collect();
    let mut found = Vec::new();
    if !args.person.is_empty() {
        let roster = connection.roster_or_members(&connection.saved.settings()?)?;
        for who in &args.person {
            found.push(person(who, &roster)?);
        }
    }
    for link in &args.message {
        let (entry, sent) = slack::locate_message(link).ok_or_else(|| {
            let advice = "In Slack, open the message's menu and choose Copy link.";
            Error::usage("--message is not a link to a message", advice)
        })?;
        let channel = channel(&entry, &channels)?;
        let described = format!("the message of {sent} in {}", channel.describe());
        found.push((Subject::Message { channel: channel.id.clone(), sent }, described));
    }
    for entry in &args.channel {
        let channel = channel(entry, &channels)?;
        found
            .push((Subject::Channel(channel.id.clone()), format!("all of {}", channel.describe())));
    }
    Ok(found)
}

fn person(who: &str, roster: &Roster) -> Result<Found> {
    match roster.search(who)[..] {
        [person] => {
            let name = printable(person.name().unwrap_or(&person.id));
            Ok((Subject::Person(person.pseudonym), format!("everything that {name} sent")))
        }
        [] => Err(Error::usage(
            "--person matches nobody whom this connection knows",
            "Check its spelling, or give the member ID from their Slack profile.",
        )),
        ref several => Err(Error::usage(
            format!("--person matches {} people", several.len()),
            "`datayield whois` lists them. Give the token or the member ID of one.",
        )),
    }
}

fn channel<'c>(entry: &str, channels: &'c [Channel]) -> Result<&'c Channel> {
    let advice = "`datayield status` lists its channels. Give one by id.";
    match channels.iter().filter(|channel| channel.answers_to(entry.trim())).collect::<Vec<_>>()[..]
    {
        [channel] => Ok(channel),
        [] => Err(Error::usage("this connection has never shared that channel", advice)),
        _ => Err(Error::usage("several channels have had that name", advice)),
    }
}
