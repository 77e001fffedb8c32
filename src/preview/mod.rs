//! Shows the owner a sample of messages, as Slack has them and as a sync would send them.
//!
//! It takes each step that a sync takes, through the same code, but holds the
//! result in memory: it reads the store, and never writes to it or locks it.
//! A [`Preview`] is the one value that carries unscrubbed text out to a screen
//! or a file, and [`reveal`] is the one place where that text is let out.

mod align;
mod message;
pub mod page;
mod pool;
mod reveal;
mod scope;
mod tuning;

use std::collections::BTreeMap;

use serde::Serialize;

pub use self::{
    align::Part,
    message::{Message, Verdict},
    tuning::{Remedy, Tuning},
};
use self::{message::Judge, pool::Pool, scope::Scope};
use crate::{
    connection::{Connection, Connector, Settings},
    error::{Error, Result},
    gate::Gate,
    progress::{Event, Observer, Stage},
    roster::{Roster, Standing},
    scrub::Scrubber,
    source::{Channel, Sample, Source, Survey, slack::Export},
    sync::{self, Screen},
    text::printable,
    time::Moment,
};

pub struct Request<'a> {
    pub limit: usize,
    /// Each an id or a name. Empty for every channel that is shared.
    pub channels: &'a [String],
}

/// It has no `Debug`, since it holds unscrubbed text.
#[derive(Serialize)]
pub struct Preview {
    pub connection: String,
    pub made_at: String,
    /// Says in a sentence what the messages are a sample of.
    pub extent: String,
    pub is_whole: bool,
    /// The channels that `messages` refer to by index.
    pub channels: Vec<ChannelNames>,
    /// By channel, thread and time.
    pub messages: Vec<Message>,
    pub names_left: Tuning,
    pub words_replaced: Tuning,
    pub scope: Scope,
    /// The channels that could not be read, each with the reason.
    pub unread: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct ChannelNames {
    pub before: String,
    /// `None` if no name is sent.
    pub after: Option<String>,
}

pub fn run(
    connection: &Connection,
    request: &Request<'_>,
    observer: &dyn Observer,
) -> Result<Preview> {
    let saved = &connection.saved;
    let settings = saved.settings()?;
    observer.on(Event::Began(Stage::Members));
    let source = saved.open_source(&settings, observer)?;
    let survey = source.survey(&saved.selection)?;
    let channels = choose(&survey, request.channels)?;
    let members = roster_before_reading(connection, &settings, &*source)?;
    let rules = sync::scrub_rules(connection, &settings, &survey)?;
    let scrubber = Scrubber::new(&members, &rules)?;
    let absent = saved.absent(&settings, &members)?;
    let screen = Screen {
        absent: &absent,
        roster: &members,
        scrubber: &scrubber,
        policy: &settings.policy,
        channels: survey.channels.iter().map(|channel| (&*channel.id, channel)).collect(),
    };

    observer.on(Event::Began(Stage::Reading));
    let is_known = |id: &str| {
        let standing = members.get(id).map(|person| person.status.standing);
        standing.is_some_and(|standing| standing > Standing::Seen)
    };
    let dates = settings.policy.dates.clone();
    let sample = Sample { channels: &channels, dates, posts: request.limit, is_known: &is_known };
    let pool = Pool::new(&screen, &channels, request.limit);
    let sampled = source.sample(&sample, &pool)?;
    let picked = pool.finish();

    observer.on(Event::Began(Stage::Checking));
    let mut roster = members.clone();
    roster.learn(picked.people);
    let has_grown = roster.epoch() > members.epoch();
    let late_scrubber = has_grown.then(|| Scrubber::new(&roster, &rules)).transpose()?;
    let gate = Gate::new(&roster, &rules)?;
    let judge = Judge {
        screen: &screen,
        roster: &roster,
        people: roster.people().iter().map(|person| (person.pseudonym, person)).collect(),
        scrubber: late_scrubber.as_ref().unwrap_or(&scrubber),
        gate: &gate,
        longest_text: settings.longest_text,
    };
    let mut preview_channels = Vec::new();
    let mut messages = Vec::new();
    for (index, (channel, records)) in picked.records.into_iter().enumerate() {
        let (names, shown) = judge.channel(index, channel, &records);
        preview_channels.push(names);
        messages.extend(shown);
    }

    let is_whole = sampled.is_whole && picked.is_whole;
    let describe = |(id, reason): &(String, String)| {
        let channel = screen.channels.get(id.as_str());
        format!("{}: {reason}", channel.map_or_else(|| printable(id), |it| it.describe()))
    };
    let unshown = (!settings.resources.is_empty()).then(|| {
        "The tables that `include` adds are scrubbed alike, and not shown here.".to_owned()
    });
    Ok(Preview {
        connection: saved.name.to_string(),
        made_at: minute(Moment::now()),
        extent: extent(saved.connector, is_whole, preview_channels.len(), request, &survey),
        is_whole,
        channels: preview_channels,
        names_left: Tuning::names_left(&messages, saved, &rules.keep_words),
        words_replaced: Tuning::words_replaced(&messages, saved, &gate),
        messages,
        scope: Scope::new(saved, &settings, &survey)?,
        unread: sampled.gaps.unread.iter().map(describe).collect(),
        notes: survey
            .out_of_reach
            .iter()
            .map(describe)
            .chain(survey.notes.clone())
            .chain(unshown)
            .collect(),
    })
}

impl Preview {
    pub fn count(&self, is_counted: impl Fn(&Verdict) -> bool) -> usize {
        self.messages.iter().filter(|message| is_counted(&message.verdict)).count()
    }

    /// Tokens by kind, in the text that would be sent.
    pub fn replacements(&self) -> BTreeMap<&'static str, u64> {
        let mut counts = BTreeMap::new();
        for kind in self.messages.iter().flat_map(Message::after).filter_map(|part| part.kind) {
            *counts.entry(kind).or_default() += 1;
        }
        counts
    }
}

/// A channel that is not shared is never read, not even for a preview.
fn choose(survey: &Survey, entries: &[String]) -> Result<Vec<Channel>> {
    let is_shared = |entry: &&String| survey.channels.iter().any(|it| it.answers_to(entry.trim()));
    if let Some(entry) = entries.iter().find(|entry| !is_shared(entry)) {
        return Err(Error::usage(
            format!("`{}` is not a channel that this connection shares", printable(entry)),
            "Check its spelling. `datayield status` lists the channels that are shared.",
        ));
    }
    let is_chosen = |channel: &&Channel| {
        entries.is_empty() || entries.iter().any(|entry| channel.answers_to(entry.trim()))
    };
    Ok(survey.channels.iter().filter(is_chosen).cloned().collect())
}

fn roster_before_reading(
    Connection { saved, store, .. }: &Connection,
    settings: &Settings,
    source: &dyn Source,
) -> Result<Roster> {
    let members = source.members()?;
    let mut roster = store.roster(&saved.key()?)?;
    saved.check_members(source, &members, &roster)?;
    roster.learn(members);
    let is_seed = |path: &&std::path::Path| saved.connector == Connector::Slack && path.exists();
    if let Some(path) = settings.export.as_deref().filter(is_seed) {
        let export = Export::open(path, &())?;
        saved.check_workspace(&export)?;
        roster.learn(sync::seeded_people(&export, &roster)?);
    }
    settings.add_extra_names(&mut roster);
    Ok(roster)
}

fn extent(
    connector: Connector,
    is_whole: bool,
    channels_shown: usize,
    request: &Request<'_>,
    survey: &Survey,
) -> String {
    let channels = match survey.channels.len() {
        _ if is_whole && !request.channels.is_empty() => "the channels asked for".to_owned(),
        1 => "the one shared channel".to_owned(),
        all if is_whole || channels_shown == all => format!("all {all} shared channels"),
        all => format!("{channels_shown} of the {all} shared channels"),
    };
    match connector {
        _ if survey.channels.is_empty() => "No channel is shared.".to_owned(),
        _ if is_whole => format!("Every message in {channels}."),
        Connector::Slack => format!("A sample: recent messages and some threads of {channels}."),
        Connector::SlackExport | Connector::Http => {
            format!("A sample, spread over time in {channels}.")
        }
    }
}

fn minute(moment: Moment) -> String {
    moment.timestamp().strftime("%Y-%m-%d %H:%M").to_string()
}
