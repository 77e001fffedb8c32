//! The export source: a ZIP from Slack, or the folder that it unpacks to.
//!
//! An export is a snapshot of unknown age and extent, so nothing that it lacks
//! is taken to be deleted.

mod archive;
mod layout;
mod resources;
mod sample;

use std::{
    collections::BTreeMap,
    path::Path,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use self::{
    archive::{Archive, Entry, parse_list},
    layout::{Layout, Listed},
};
use super::{Resource, message::MessageReader, user};
use crate::{
    error::{Error, Result},
    json::Object,
    progress::{Event, Observer},
    roster::{Profile, Standing},
    source::{Channel, Gaps, Page, Plan, Sample, Sampled, Selection, Sink, Source, Survey},
    text::printable,
    time::Moment,
    workers,
};

pub struct Export<'a> {
    archive: Archive,
    channels: BTreeMap<String, Listed>,
    indexes: Vec<Entry>,
    members: Vec<Profile>,
    /// The workspace's own first, then any other that a member belongs to.
    teams: Vec<String>,
    observer: &'a dyn Observer,
}

impl<'a> Export<'a> {
    /// Reads the member list and the channel indexes, but no message.
    pub fn open(path: &Path, observer: &'a dyn Observer) -> Result<Self> {
        let mut archive = Archive::open(path)?;
        let Layout { member_lists, indexes, channels } = Layout::read(&mut archive)?;
        let mut export =
            Self { archive, channels, indexes, members: Vec::new(), teams: Vec::new(), observer };
        member_lists.iter().try_for_each(|entry| export.read_members(entry))?;
        if export.members.is_empty() {
            let cause = "the export's users.json lists nobody, so no name can be removed";
            return Err(Error::usage(cause, "Download the export again."));
        }
        Ok(export)
    }

    fn read_members(&mut self, entry: &Entry) -> Result<()> {
        let (label, mut buffer) = (|| format!("the export's {}", entry.name), Vec::new());
        let text = self.archive.read(entry, &mut buffer, label)?;
        let users: Vec<Object<'_>> = parse_list(&text, label)?;

        // An export does not name its workspace. It is the one that most of its people belong to.
        let mut sizes = BTreeMap::<_, (usize, usize)>::new();
        for (place, user) in users.iter().enumerate().filter(|(_, user)| !user.flag("is_stranger"))
        {
            if let Some(team) = user.text("team_id") {
                sizes.entry(team).or_insert((0, place)).0 += 1;
            }
        }
        let mut teams: Vec<_> = sizes.into_iter().collect();
        teams.sort_by_key(|&(_, (size, first_place))| (std::cmp::Reverse(size), first_place));
        let own_team = teams.first().map(|(team, _)| team.as_ref());

        for user in &users {
            self.members.push(user::profile(user, Standing::Member, own_team).ok_or_else(
                || {
                    Error::usage(
                        format!("{} lists someone without an id", label()),
                        "Download the export again.",
                    )
                },
            )?);
        }
        self.teams.extend(teams.into_iter().map(|(team, _)| team.into_owned()));
        Ok(())
    }

    /// Says which folders no index lists, with the option that would add them to what is shared.
    fn unlisted_note(&self, selection: &Selection, shared: &[Channel]) -> Option<String> {
        let is_left_out = |listed: &&Listed| {
            listed.unlisted_folder.is_some()
                && !selection.covers(&listed.channel)
                && !selection.excludes(&listed.channel)
        };
        let unlisted: Vec<&Channel> =
            self.channels.values().filter(is_left_out).map(|listed| &listed.channel).collect();
        let entry = |channel: &Channel| {
            let is_plain =
                |name: &&String| name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
            let is_unique = |name: &&String| self.named(name).count() == 1;
            // The line is meant for a shell, so an odd name gives way to the id.
            let name = channel.name.as_ref().filter(is_plain).filter(is_unique);
            name.unwrap_or(&channel.id)
                .replace(|c: char| !c.is_alphanumeric() && !"-_.".contains(c), "_")
        };
        (!unlisted.is_empty()).then(|| {
            let described: Vec<String> = unlisted.iter().map(|channel| channel.describe()).collect();
            let entries: Vec<String> = shared.iter().chain(unlisted).map(entry).collect();
            format!(
                "Skipped what no index of the export lists: {}. To share that too, connect with -o channels={}",
                described.join("; "),
                entries.join(",")
            )
        })
    }

    fn named(&self, entry: &str) -> impl Iterator<Item = &Channel> {
        let is_meant = move |listed: &&Listed| {
            listed.channel.answers_to(entry) || listed.unlisted_folder.as_deref() == Some(entry)
        };
        self.channels.values().filter(is_meant).map(|listed| &listed.channel)
    }

    /// Takes day files from the shared list until none is left.
    fn read_days(
        &self,
        days: &[(&Channel, &Entry)],
        next: &AtomicUsize,
        resources: &[&'static Resource],
        sink: &dyn Sink,
    ) -> Result<()> {
        let mut reader =
            DayReader { messages: MessageReader::new(resources), ..DayReader::new(&self.archive) };
        while let Some((channel, day)) = days.get(next.fetch_add(1, Relaxed)) {
            sink.accept(channel, reader.read(channel, day, sink)?)?;
            self.observer.on(Event::Done(1));
        }
        Ok(())
    }
}

/// Reads day files one after another, on one thread.
struct DayReader {
    archive: Archive,
    messages: MessageReader,
    buffer: Vec<u8>,
}

impl DayReader {
    fn new(archive: &Archive) -> Self {
        Self { archive: archive.clone(), messages: MessageReader::default(), buffer: Vec::new() }
    }

    fn read(&mut self, channel: &Channel, day: &Entry, sink: &dyn Sink) -> Result<Page> {
        let label = || format!("the export's {}/{}", sink.label(channel), printable(&day.name));
        let text = self.archive.read(day, &mut self.buffer, label)?;
        let list: Vec<Option<Object<'_>>> = parse_list(&text, label)?;
        Ok(self.messages.read(list.into_iter().flatten()))
    }
}

impl Source for Export<'_> {
    fn workspace(&self) -> Option<&str> {
        self.teams.first().map(String::as_str)
    }

    fn check_addresses(&self) -> Result<()> {
        self.members.iter().any(Profile::has_address).then_some(()).ok_or_else(|| {
            Error::usage(
                "the domain rules need email addresses, and the export's users.json has none",
                "Use an export that has them, or clear `excludeDomains` and `excludePersonalDomains`.",
            )
        })
    }

    fn check_resources(&self, resources: &[&Resource]) -> Result<Option<String>> {
        let lacking: Vec<_> =
            resources.iter().filter(|it| !it.is_in_exports()).map(|it| it.word).collect();
        Ok((!lacking.is_empty()).then(|| {
            format!("An export cannot give {}. For that, use `connect slack`.", lacking.join(", "))
        }))
    }

    fn find_channels(&self, entries: &[String], _: bool) -> Result<Vec<Vec<Channel>>> {
        Ok(entries.iter().map(|entry| self.named(entry).cloned().collect()).collect())
    }

    fn survey(&self, selection: &Selection) -> Result<Survey> {
        let shared: Vec<&Listed> =
            self.channels.values().filter(|listed| selection.covers(&listed.channel)).collect();
        let mut channels: Vec<Channel> =
            shared.iter().map(|listed| listed.channel.clone()).collect();
        channels.sort_by(|a, b| a.name.cmp(&b.name));

        let mut notes = Vec::from_iter(self.unlisted_note(selection, &channels));
        let strays: usize = shared.iter().map(|listed| listed.strays).sum();
        if strays > 0 {
            notes.push(format!("JSON files in channel folders that were not read, as they are not named YYYY-MM-DD.json: {strays}."));
        }
        let reason = |id: &String| match self.channels.get(id) {
            None => Some("this export does not have it"),
            Some(listed)
                if selection.covers(&listed.channel) || selection.excludes(&listed.channel) =>
            {
                None
            }
            Some(_) => {
                Some("it has turned private; to go on sharing it, give it in `channels` again")
            }
        };
        let out_of_reach = selection
            .wanted()
            .filter_map(|chosen| Some((chosen.id.clone(), reason(&chosen.id)?.to_owned())));
        Ok(Survey {
            channels,
            out_of_reach: out_of_reach.collect(),
            channel_ids: self.channels.keys().cloned().collect(),
            workspace_ids: self.teams.clone(),
            notes,
        })
    }

    fn members(&self) -> Result<Vec<Profile>> {
        Ok(self.members.clone())
    }

    fn now(&self) -> Option<Moment> {
        None
    }

    fn read(&self, plan: Plan<'_>, sink: &dyn Sink) -> Result<Gaps> {
        let listed = plan
            .channels
            .iter()
            .filter_map(|channel| Some((channel, self.channels.get(&channel.id)?)));
        let days: Vec<_> = listed
            .flat_map(|(channel, listed)| listed.days.iter().map(move |day| (channel, day)))
            .collect();
        self.observer.on(Event::Planned(days.len() as u64));
        let next = AtomicUsize::new(0);
        // Moving the index past the end stops the other workers.
        workers::on_each_core(|| {
            self.read_days(&days, &next, plan.resources, sink)
                .inspect_err(|_| next.store(days.len(), Relaxed))
        })?;
        self.read_resources(&plan, sink)?;
        Ok(Gaps::default())
    }

    fn sample(&self, sample: &Sample<'_>, sink: &dyn Sink) -> Result<Sampled> {
        self.sample_days(sample, sink)
    }
}
