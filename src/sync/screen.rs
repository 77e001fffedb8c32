//! What is kept of a record: a scrubbed copy, or the reason why not. A sync and
//! a preview both ask here, so they cannot disagree.

use foldhash::HashMap;

use crate::{
    policy::{Absent, Policy},
    pseudonym::PersonId,
    roster::Roster,
    scrub::{References, Scrubber},
    source::{Body, Channel, Item, Record, Skip, Value},
    store::{Content, Copy, ItemCopy},
    text::printable,
};

pub struct Screen<'a> {
    /// As it stood before the reading, so that no text depends on the order of pages.
    pub roster: &'a Roster,
    pub scrubber: &'a Scrubber,
    pub policy: &'a Policy,
    pub absent: &'a Absent,
    /// The channels being shared, by id.
    pub channels: HashMap<&'a str, &'a Channel>,
}

impl Screen<'_> {
    /// `channel` is the source's id.
    pub fn content(&self, channel: &str, record: &Record) -> Content {
        match &record.body {
            Body::Deleted => Content::Deleted,
            Body::Skipped(skip) => Content::Skipped(*skip),
            Body::Post(post)
                if self.absent.has_message(channel, record.sent)
                    || self.absent.people.contains(&self.roster.pseudonym(&post.sender)) =>
            {
                Content::Skipped(Skip::Forgotten)
            }
            Body::Post(post) => match self
                .policy
                .skip_by_date(record.thread, record.sent)
                .or_else(|| self.policy.skip_by_content(post))
            {
                Some(skip) => Content::Skipped(skip),
                None => Content::Post(Copy {
                    sender: self.roster.pseudonym(&post.sender),
                    is_from_app: post.is_from_app,
                    is_forward: post.is_forward,
                    text: self.scrubber.scrub(&post.text, self),
                    file_types: post.file_types.clone(),
                    epoch: self.roster.epoch(),
                }),
            },
        }
    }

    /// `None` if the options leave it out.
    pub fn item(&self, channel: &str, item: &Item) -> Option<ItemCopy> {
        let is_left_out = item
            .owner
            .as_ref()
            .is_some_and(|id| self.absent.people.contains(&self.roster.pseudonym(id)))
            || item.message.is_some_and(|sent| self.absent.has_message(channel, sent))
            || item
                .values
                .iter()
                .filter_map(Value::text)
                .any(|text| self.policy.skip_by_text(text).is_some());
        let scrub = |value: &Value<String, _>| {
            value.map(
                |id| self.roster.pseudonym(id),
                |text| self.scrubber.scrub(text, self).to_string(),
            )
        };
        (!is_left_out).then(|| ItemCopy {
            values: item.values.iter().map(scrub).collect(),
            made: item.made,
            epoch: self.roster.epoch(),
        })
    }

    /// What to call a channel in an error, since its name may hold a person's.
    pub fn label(&self, channel: &Channel) -> String {
        let is_harmless = |name: &&str| self.scrubber.scrub_plain(name).as_str() == *name;
        printable(channel.name.as_deref().filter(is_harmless).unwrap_or(&channel.id))
    }
}

impl References for Screen<'_> {
    fn person(&self, source_id: &str) -> PersonId {
        self.roster.pseudonym(source_id)
    }

    fn shared_channel(&self, source_id: &str) -> Option<&str> {
        self.channels.get(source_id)?.name.as_deref()
    }
}
