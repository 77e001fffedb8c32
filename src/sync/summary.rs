//! What a sync did. It holds no message text, and channel names only scrubbed.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Options;
use crate::{
    connection::{Saved, Settings},
    error::Result,
    format::{Counts, Manifest},
    scrub::Scrubber,
    source::{Gaps, Selection, Skip, Survey},
    store::{Access, ChannelNumber, StoredChannel},
    text::printable,
};

#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    pub connection: String,
    pub destination: String,
    pub dry_run: bool,
    /// The last run delivered. `None` if nothing was new, and in a dry run.
    pub run: Option<String>,
    /// By table, deleted rows included.
    pub rows: Counts,
    /// By kind of token, in the messages sent.
    pub replacements: Counts,
    pub skipped: BTreeMap<Skip, u64>,
    /// Channels shared for the first time.
    pub new_channels: Vec<String>,
    /// What could not be read, and will be tried again.
    pub unread: Vec<ChannelNote>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ChannelNote {
    pub channel: String,
    pub reason: String,
}

impl Summary {
    pub(super) fn new(saved: &Saved, settings: &Settings, options: Options) -> Result<Self> {
        let (run, replacements, skipped, new_channels, unread, notes) = Default::default();
        Ok(Self {
            connection: saved.name.to_string(),
            destination: saved.address()?.describe(&saved.name),
            dry_run: options.is_dry_run,
            rows: settings.tables().map(|table| (table.name.to_owned(), 0)).collect(),
            run,
            replacements,
            skipped,
            new_channels,
            unread,
            notes,
        })
    }

    pub(super) fn count_run(&mut self, manifest: &Manifest) {
        self.run = (!self.dry_run).then(|| manifest.run.clone());
        add(&mut self.rows, manifest.rows_by_table());
        add(&mut self.replacements, manifest.replacements.clone());
    }

    pub(super) fn count_skipped(&mut self, skipped: impl IntoIterator<Item = (Skip, u64)>) {
        add(&mut self.skipped, skipped);
    }

    /// Calls out what is new, lost or unread. Returns the changes of access to keep.
    pub(super) fn report_channels(
        &mut self,
        stored: &[StoredChannel],
        selection: &Selection,
        survey: Survey,
        gaps: Gaps,
        scrubber: &Scrubber,
    ) -> Vec<(ChannelNumber, Access)> {
        let by_id: BTreeMap<&str, &StoredChannel> =
            stored.iter().map(|stored| (stored.channel.id.as_str(), stored)).collect();
        let describe = |id: &str| match by_id.get(id).map(|stored| &stored.channel) {
            Some(channel) => channel.describe_as(
                channel
                    .name
                    .as_deref()
                    .map(|name| scrubber.scrub_plain(name).to_string())
                    .as_deref(),
            ),
            None => printable(id),
        };
        let is_read: foldhash::HashSet<&str> =
            survey.channels.iter().map(|channel| channel.id.as_str()).collect();
        let is_among =
            |channels: &[(String, String)], id: &str| channels.iter().any(|(other, _)| other == id);

        let mut changes = Vec::new();
        for StoredChannel { number, channel, access, has_messages, .. } in stored {
            let id = channel.id.as_str();
            match (access, is_read.contains(id)) {
                (Access::Shared, true) | (Access::New | Access::Lost, false) => {}
                (Access::New, true) if !has_messages && is_among(&gaps.unread, id) => {}
                (_, true) => {
                    self.new_channels.push(describe(id));
                    changes.push((*number, Access::Shared));
                }
                (Access::Shared, false) => {
                    if selection.covers(channel) && !is_among(&survey.out_of_reach, id) {
                        self.notes.push(format!(
                            "{} is no longer read: it has turned private, lost the bot, or is gone. What was sent of it stays.",
                            describe(id)
                        ));
                    }
                    changes.push((*number, Access::Lost));
                }
            }
        }
        self.notes.extend(
            survey
                .out_of_reach
                .iter()
                .map(|(id, reason)| format!("{} is not read: {reason}.", describe(id))),
        );
        self.notes.extend(survey.notes.into_iter().chain(gaps.notes));
        self.unread.extend(
            gaps.unread
                .into_iter()
                .map(|(id, reason)| ChannelNote { channel: describe(&id), reason }),
        );
        changes
    }
}

fn add<K: Ord>(total: &mut BTreeMap<K, u64>, counts: impl IntoIterator<Item = (K, u64)>) {
    counts.into_iter().for_each(|(key, count)| *total.entry(key).or_default() += count);
}
