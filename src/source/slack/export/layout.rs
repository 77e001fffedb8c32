//! Works out which files of an export are what, and which channel each folder is.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::{
    super::{channel, is_channel_id, is_group_message},
    archive::{Archive, Entry, parse_list},
};
use crate::{
    error::{Error, Result},
    json::Object,
    source::{Channel, ChannelKind},
};

const MEMBER_LISTS: [&str; 2] = ["users.json", "org_users.json"];
const INDEXES: [(&str, ChannelKind); 4] = [
    ("channels.json", ChannelKind::PublicChannel),
    ("groups.json", ChannelKind::PrivateChannel),
    ("mpims.json", ChannelKind::Mpim),
    ("dms.json", ChannelKind::Im),
];

pub struct Layout {
    pub member_lists: Vec<Entry>,
    pub indexes: Vec<Entry>,
    /// By channel id.
    pub channels: BTreeMap<String, Listed>,
}

pub struct Listed {
    pub channel: Channel,
    /// In order of date.
    pub days: Vec<Entry>,
    /// JSON files beside the days that are neither days nor known to be something else.
    pub strays: usize,
    /// The folder's name, if no index lists it.
    pub unlisted_folder: Option<String>,
}

impl Layout {
    pub fn read(archive: &mut Archive) -> Result<Self> {
        let mut entries = archive.entries()?;
        entries.sort_by(|a, b| (&a.folder, &a.name).cmp(&(&b.folder, &b.name)));
        let is_member_list =
            |entry: &&Entry| MEMBER_LISTS.contains(&entry.name.to_lowercase().as_str());
        let member_lists: Vec<Entry> = entries.iter().filter(is_member_list).cloned().collect();
        check_one_export(&member_lists)?;

        let mut layout = Self { member_lists, indexes: Vec::new(), channels: BTreeMap::new() };
        let folders = layout.read_indexes(archive, &entries)?;
        for files in entries.chunk_by(|a, b| a.folder == b.folder) {
            let (parent, folder) = split(&files[0].folder);
            let days: Vec<Entry> =
                files.iter().filter(|entry| is_day(&entry.name)).cloned().collect();
            let id = match folders.get(&(parent.to_owned(), Channel::comparable(folder))) {
                Some(id) => id.clone(),
                // `FC:` folders hold the comments on files; unpacking may change the colon.
                None if days.is_empty()
                    || (folder.starts_with("FC") && folder.contains([':', '_', '\u{f03a}'])) =>
                {
                    continue;
                }
                None => layout.add_unlisted(folder, &files[0].folder),
            };
            if let Some(listed) = layout.channels.get_mut(&id) {
                listed.strays += files.iter().filter(|entry| is_stray(&entry.name)).count();
                listed.days.extend(days);
            }
        }
        Ok(layout)
    }

    /// Returns each listed channel's id, by its index's folder and its own folder's name.
    fn read_indexes(
        &mut self,
        archive: &mut Archive,
        entries: &[Entry],
    ) -> Result<HashMap<(String, String), String>> {
        let (mut folders, mut buffer) = (HashMap::default(), Vec::new());
        // Public ones go first, so that a folder or an id claimed twice ends up private.
        for (index, kind) in INDEXES {
            for entry in entries.iter().filter(|entry| entry.name.eq_ignore_ascii_case(index)) {
                let label = || format!("the export's {index}");
                let text = archive.read(entry, &mut buffer, label)?;
                self.indexes.push(entry.clone());
                for object in parse_list::<Object<'_>>(&text, label)? {
                    let Some(channel) = channel(&object, kind) else { continue };
                    for folder in
                        object.text("name").as_deref().into_iter().chain([channel.id.as_str()])
                    {
                        folders.insert(
                            (entry.folder.clone(), Channel::comparable(folder)),
                            channel.id.clone(),
                        );
                    }
                    let listed =
                        Listed { channel, days: Vec::new(), strays: 0, unlisted_folder: None };
                    self.channels.insert(listed.channel.id.clone(), listed);
                }
            }
        }
        Ok(folders)
    }

    fn add_unlisted(&mut self, folder: &str, path: &str) -> String {
        let is_id = folder.len() >= 9 && is_channel_id(folder);
        // The id must outlast a change of wrapper folder, and must not spell out a name.
        let place = path.rsplit_once("teams/").map_or(folder, |(_, within)| within);
        let digest = blake3::hash(Channel::comparable(place).as_bytes()).to_hex();
        let id = if is_id && !self.channels.contains_key(folder) {
            folder.to_owned()
        } else {
            format!("folder-{}", &digest[..10])
        };
        let name =
            (!is_id && !is_group_message(folder) && !folder.is_empty()).then(|| folder.to_owned());
        let channel = Channel { id: id.clone(), name, kind: ChannelKind::Unknown };
        let listed = Listed {
            channel,
            days: Vec::new(),
            strays: 0,
            unlisted_folder: Some(folder.to_owned()),
        };
        self.channels.entry(id.clone()).or_insert(listed);
        id
    }
}

/// Several exports side by side may be of several workspaces.
fn check_one_export(member_lists: &[Entry]) -> Result<()> {
    // A Grid export keeps each workspace under `teams/<name>/`.
    let root = |entry: &Entry| match split(split(&entry.folder).0) {
        (root, "teams") => root.to_owned(),
        _ => entry.folder.clone(),
    };
    match member_lists.iter().map(root).collect::<BTreeSet<_>>().len() {
        0 => Err(Error::usage(
            "the export has no users.json, and without the member list no name can be removed",
            "Give the whole export, as Slack made it: the ZIP, or the folder that it unpacks to.",
        )),
        1 => Ok(()),
        count => Err(Error::usage(
            format!("the path holds {count} exports, each with its own users.json"),
            "Give the ZIP or folder of just one.",
        )),
    }
}

/// A path's parent and its last part.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// `2024-01-31.json`, or a copy of one such as `2024-01-31 (1).json`.
fn is_day(name: &str) -> bool {
    let fits =
        |(byte, shape): (u8, u8)| if shape == b'0' { byte.is_ascii_digit() } else { byte == shape };
    name.len() >= 15 && name.bytes().zip(*b"0000-00-00").all(fits) && is_json(name)
}

fn is_stray(name: &str) -> bool {
    is_json(name) && !is_day(name) && name != "canvas_in_the_conversation.json"
}

fn is_json(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("json"))
}
