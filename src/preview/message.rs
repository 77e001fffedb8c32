//! One message, as Slack has it and as a sync would send it.

use foldhash::HashMap;
use serde::Serialize;

use super::{
    ChannelNames,
    align::{self, Part},
    minute,
    reveal::{name_of, reveal},
};
use crate::{
    gate::Gate,
    pseudonym::PersonId,
    roster::{Person, Roster},
    scrub::Scrubber,
    source::{Body, Channel, Record, Skip},
    store::{Content, Copy},
    sync::Screen,
    text::Scrubbed,
};

#[derive(Serialize)]
pub struct Message {
    /// An index into the preview's channels.
    pub channel: usize,
    /// To the minute, in UTC.
    pub sent: String,
    pub is_reply: bool,
    /// The sender's real name. A notice has none.
    pub sender: Option<String>,
    /// Empty for a notice, whose text is never read.
    pub before: Vec<Part>,
    #[serde(flatten)]
    pub verdict: Verdict,
}

#[derive(Serialize)]
#[serde(tag = "verdict", rename_all = "snake_case")]
pub enum Verdict {
    Sent(Row),
    /// The gate would stop the whole sync here.
    Stopped(Row),
    Skipped {
        reason: &'static str,
    },
}

/// What a message's row holds that the owner would want to see.
#[derive(Serialize)]
pub struct Row {
    pub sender_id: String,
    /// `None` if no text is sent.
    pub after: Option<Vec<Part>>,
    pub is_truncated: bool,
    pub file_types: Vec<&'static str>,
}

impl Message {
    pub fn row(&self) -> Option<&Row> {
        match &self.verdict {
            Verdict::Sent(row) | Verdict::Stopped(row) => Some(row),
            Verdict::Skipped { .. } => None,
        }
    }

    /// The text that would be sent, if any.
    pub fn after(&self) -> &[Part] {
        self.row().and_then(|row| row.after.as_deref()).unwrap_or_default()
    }
}

/// Takes a record through reading and sealing.
pub struct Judge<'a> {
    pub screen: &'a Screen<'a>,
    /// These four know the people whom the reading brought, as the screen does not.
    pub roster: &'a Roster,
    pub people: HashMap<PersonId, &'a Person>,
    pub scrubber: &'a Scrubber,
    pub gate: &'a Gate,
    pub longest_text: Option<usize>,
}

impl Judge<'_> {
    pub fn channel(
        &self,
        index: usize,
        channel: &Channel,
        records: &[Record],
    ) -> (ChannelNames, Vec<Message>) {
        let name = channel.name.as_deref().map(|name| self.scrubber.scrub_plain(name));
        let stops_all = name.as_ref().is_some_and(|name| self.stops(name));
        let names = ChannelNames {
            before: channel.name.as_ref().map_or_else(|| channel.describe(), |it| format!("#{it}")),
            after: name.map(|name| format!("#{name}")),
        };
        (
            names,
            records.iter().filter_map(|it| self.message(index, channel, it, stops_all)).collect(),
        )
    }

    fn message(
        &self,
        index: usize,
        channel: &Channel,
        record: &Record,
        is_stopped: bool,
    ) -> Option<Message> {
        let copy = match self.screen.content(&channel.id, record) {
            Content::Deleted => return None,
            Content::Skipped(skip) => Err(skip),
            Content::Post(copy) => self.seal(copy),
        };
        let (sender, before) = match &record.body {
            Body::Post(post) => {
                let text = reveal(&post.text, self.roster, self.screen);
                let places = copy.as_ref().ok().and_then(|copy| align::replaced(&text, &copy.text));
                let sender = name_of(&post.sender, self.roster).to_owned();
                (Some(sender), align::split(&text.text, places.unwrap_or_default()))
            }
            _ => (None, Vec::new()),
        };
        Some(Message {
            channel: index,
            sent: minute(record.sent),
            is_reply: record.thread != record.sent,
            sender,
            before,
            verdict: match copy {
                Ok(copy) => self.verdict(copy, is_stopped),
                Err(skip) => Verdict::Skipped { reason: skip.reason() },
            },
        })
    }

    fn seal(&self, mut copy: Copy) -> Result<Copy, Skip> {
        if copy.epoch < self.roster.epoch() {
            copy.text = self.scrubber.catch_up(&copy.text, copy.epoch).unwrap_or(copy.text);
        }
        let skip = self.screen.policy.skip_by_people(&copy, |id| self.people.get(&id).copied());
        copy.text = self.screen.absent.unlink(&copy.text).unwrap_or(copy.text);
        skip.map_or(Ok(copy), Err)
    }

    fn verdict(&self, copy: Copy, is_stopped: bool) -> Verdict {
        let cut = self.longest_text.and_then(|longest| self.scrubber.cut(&copy.text, longest));
        let text = self.longest_text.map(|_| cut.as_ref().unwrap_or(&copy.text));
        let is_stopped = is_stopped || text.is_some_and(|text| self.stops(text));
        let row = Row {
            sender_id: copy.sender.to_string(),
            after: text.map(|text| align::split(text.as_str(), align::tokens(text))),
            is_truncated: cut.is_some(),
            file_types: copy.file_types,
        };
        if is_stopped { Verdict::Stopped(row) } else { Verdict::Sent(row) }
    }

    fn stops(&self, text: &Scrubbed) -> bool {
        self.gate.names().survive_in(text.as_str())
    }
}
