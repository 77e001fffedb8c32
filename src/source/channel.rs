//! Channels, and the owner's choice among them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::Source;
use crate::{
    error::{Error, Result},
    text::printable,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChannelKind {
    PublicChannel,
    PrivateChannel,
    Im,
    Mpim,
    /// Treated as private.
    Unknown,
}

impl ChannelKind {
    pub const ALL: [Self; 5] =
        [Self::PublicChannel, Self::PrivateChannel, Self::Im, Self::Mpim, Self::Unknown];
    pub const WORDS: [&str; 5] = ["public_channel", "private_channel", "im", "mpim", "unknown"];

    pub fn word(self) -> &'static str {
        Self::WORDS[self as usize]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Channel {
    pub id: String,
    /// A direct message has none: Slack names those after the people in them.
    pub name: Option<String>,
    pub kind: ChannelKind,
}

impl Channel {
    pub fn is_public(&self) -> bool {
        self.kind == ChannelKind::PublicChannel
    }

    /// Whether `entry`, as the owner typed it, is this channel's id or name.
    pub fn answers_to(&self, entry: &str) -> bool {
        self.id.eq_ignore_ascii_case(entry) || self.is_named(entry.trim_start_matches('#'))
    }

    fn is_named(&self, other: &str) -> bool {
        self.name.as_deref().is_some_and(|name| Self::comparable(name) == Self::comparable(other))
    }

    /// Names are equal whatever their case and Unicode form.
    pub fn comparable(name: &str) -> String {
        name.to_lowercase().nfc().collect()
    }

    /// For the owner's eyes, with `name` standing for the channel's own.
    pub fn describe_as(&self, name: Option<&str>) -> String {
        let kind = match self.kind {
            ChannelKind::PublicChannel => "",
            ChannelKind::PrivateChannel => ", private",
            ChannelKind::Im => ", direct message",
            ChannelKind::Mpim => ", group message",
            ChannelKind::Unknown => ", may be private",
        };
        printable(&match name {
            Some(name) => format!("#{name} ({}{kind})", self.id),
            None => format!("{}{kind}", self.id),
        })
    }

    pub fn describe(&self) -> String {
        self.describe_as(self.name.as_deref())
    }
}

/// The `channels` and `excludeChannels` options, resolved against the source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Selection {
    /// Empty for "every public channel".
    pub included: Vec<Inclusion>,
    pub excluded: Vec<Exclusion>,
    /// The ids of channels that no option brings back.
    pub forgotten: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Inclusion {
    pub id: String,
    /// Choosing a public channel is no consent to reading it once it is private.
    pub was_public: bool,
}

/// Matches by either, since both can change.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Exclusion {
    pub id: String,
    pub name: Option<String>,
}

impl Selection {
    pub fn covers(&self, channel: &Channel) -> bool {
        let is_included = match self.included.iter().find(|chosen| chosen.id == channel.id) {
            Some(chosen) => channel.is_public() || !chosen.was_public,
            None => self.included.is_empty() && channel.is_public(),
        };
        is_included && !self.excludes(channel)
    }

    pub fn excludes(&self, channel: &Channel) -> bool {
        self.forgotten.contains(&channel.id)
            || self.excluded.iter().any(|excluded| {
                excluded.id == channel.id
                    || excluded.name.as_deref().is_some_and(|name| channel.is_named(name))
            })
    }

    /// The inclusions that no exclusion overrules by id.
    pub fn wanted(&self) -> impl Iterator<Item = &Inclusion> {
        self.included
            .iter()
            .filter(|chosen| !self.forgotten.contains(&chosen.id))
            .filter(|chosen| self.excluded.iter().all(|excluded| excluded.id != chosen.id))
    }

    pub fn exclude(&mut self, entries: &[String], source: &dyn Source) -> Result<()> {
        let found = matched(source.find_channels(entries, false)?, entries, "excludeChannels")?;
        self.excluded = found
            .into_iter()
            .flatten()
            .map(|Channel { id, name, .. }| Exclusion { id, name })
            .collect();
        self.excluded.sort();
        self.excluded.dedup();
        Ok(())
    }

    /// Call this after [`Self::exclude`], so that no excluded channel is tested.
    pub fn include(&mut self, entries: &[String], source: &dyn Source) -> Result<()> {
        let is_excluded =
            |entry: &String| self.excluded.iter().any(|excluded| excluded.id == *entry);
        let (overruled, wanted): (Vec<String>, Vec<String>) =
            entries.iter().cloned().partition(is_excluded);
        let mut found = matched(source.find_channels(&wanted, true)?, &wanted, "channels")?;
        if let Some((entry, several)) =
            wanted.iter().zip(&found).find(|(_, channels)| channels.len() > 1)
        {
            let ids: Vec<String> =
                several.iter().map(|channel| channel.describe_as(None)).collect();
            let cause =
                format!("`{}` in `channels` is the name of several channels", printable(entry));
            return Err(Error::usage(
                cause,
                format!("Give the one that you mean by id: {}.", ids.join("; ")),
            ));
        }
        found.extend(source.find_channels(&overruled, false)?);
        let inclusion =
            |channel: Channel| Inclusion { was_public: channel.is_public(), id: channel.id };
        self.included = found.into_iter().flatten().map(inclusion).collect();
        // An empty list means every public channel, so an overruled choice must stay on it.
        let unseen: Vec<String> =
            overruled.into_iter().filter(|id| self.included.iter().all(|c| c.id != *id)).collect();
        self.included.extend(unseen.into_iter().map(|id| Inclusion { id, was_public: true }));
        self.included.sort();
        self.included.dedup();
        Ok(())
    }
}

/// An entry that matches nothing is an error, since a typo in an exclusion would leak.
fn matched(
    found: Vec<Vec<Channel>>,
    entries: &[String],
    option: &str,
) -> Result<Vec<Vec<Channel>>> {
    match entries.iter().zip(&found).find(|(_, channels)| channels.is_empty()) {
        None => Ok(found),
        Some((entry, _)) => Err(Error::usage(
            format!("`{}` in `{option}` matches no channel", printable(entry)),
            "Check its spelling. For a private channel or a direct message give the id, which \
             Slack shows at the foot of its details; a bot sees one only after it is invited.",
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn channel(id: &str, name: &str, kind: ChannelKind) -> Channel {
        Channel { id: id.into(), name: Some(name.into()), kind }
    }

    #[test]
    fn a_channel_chosen_while_public_is_not_covered_once_private() {
        let included = vec![Inclusion { id: "C1".into(), was_public: true }];
        let selection = Selection { included, ..Selection::default() };
        assert!(selection.covers(&channel("C1", "plans", ChannelKind::PublicChannel)));
        assert!(!selection.covers(&channel("C1", "plans", ChannelKind::PrivateChannel)));
        assert!(!selection.covers(&channel("C2", "other", ChannelKind::PublicChannel)));
    }

    #[test]
    fn an_exclusion_outlives_a_change_of_name_or_of_id() {
        let excluded = vec![Exclusion { id: "C1".into(), name: Some("caf\u{e9}".into()) }];
        let selection = Selection { excluded, ..Selection::default() };
        assert!(!selection.covers(&channel("C1", "renamed", ChannelKind::PublicChannel)));
        assert!(!selection.covers(&channel("C9", "Cafe\u{301}", ChannelKind::PublicChannel)));
        assert!(selection.covers(&channel("C2", "other", ChannelKind::PublicChannel)));
    }
}
