//! What is never read, what is never sent, and the rules in force, in words for the owner.

use serde::Serialize;

use crate::{
    connection::{Connector, Saved, Settings},
    error::Result,
    source::{Channel, Survey},
    time::Moment,
};

#[derive(Serialize)]
pub struct Scope {
    never_read: Vec<String>,
    never_sent: Vec<&'static str>,
    destination: String,
    channels: Vec<String>,
    options: Vec<(&'static str, String)>,
}

impl Scope {
    pub fn new(saved: &Saved, settings: &Settings, survey: &Survey) -> Result<Self> {
        Ok(Self {
            never_read: never_read(saved, settings, survey),
            never_sent: never_sent(settings),
            destination: saved.address()?.describe(&saved.name),
            channels: survey.channels.iter().map(Channel::describe).collect(),
            options: saved.describe_options(),
        })
    }
}

fn never_read(saved: &Saved, settings: &Settings, survey: &Survey) -> Vec<String> {
    let excluded: Vec<String> = (saved.selection.excluded.iter())
        .map(|it| it.name.as_ref().map_or_else(|| it.id.clone(), |name| format!("#{name}")))
        .collect();
    let private: Vec<String> =
        survey.channels.iter().filter(|it| !it.is_public()).map(Channel::describe).collect();
    let is_api = saved.connector == Connector::Slack;
    let lines = [
        (!excluded.is_empty()).then(|| format!("Excluded channels: {}", excluded.join(", "))),
        Some(match private.as_slice() {
            [] => "Private channels and direct messages".to_owned(),
            _ => format!("Private channels and direct messages, except {}", private.join("; ")),
        }),
        match saved.selection.included.as_slice() {
            [] => is_api.then(|| "Public channels that the bot is not in".to_owned()),
            _ => Some("Any channel that the option `channels` does not list".to_owned()),
        },
        Some(format!(
            "The contents of files{}",
            if settings.includes("canvases") { ", but for canvases" } else { " and canvases" }
        )),
    ];
    lines.into_iter().flatten().collect()
}

fn never_sent(settings: &Settings) -> Vec<&'static str> {
    let is_dated = settings.policy.dates != (Moment::START..Moment::END);
    let by_option = [
        settings.longest_text.is_none().then_some("The text of any message"),
        is_dated.then_some("Messages outside the dates in the options"),
        (!settings.includes("reactions")).then_some("Reactions"),
    ];
    let always = [
        "The known names, handles, email addresses and Slack ids of people",
        "Profiles: photos, job titles, phone numbers and statuses",
        "File names, link previews and quoted messages",
        "Join, leave, topic and other notices",
    ];
    by_option.into_iter().flatten().chain(always).collect()
}
