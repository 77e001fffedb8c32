//! A workspace as the files of Slack's export, which a test may then rearrange or damage.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use jiff::tz;
use serde_json::{Value, json};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::render;
use super::workspace::{Channel, Kind, Ts, Workspace};

/// The secret that an export puts in the address of every file.
pub const FILE_TOKEN: &str = "xoxe-fictional-file-token";

#[derive(Clone, Default)]
pub struct Export {
    pub files: BTreeMap<String, Vec<u8>>,
}

impl Export {
    /// A full export, with private channels and direct messages.
    pub fn of(workspace: &Workspace) -> Self {
        Self::of_dates(workspace, |_| true)
    }

    /// An export of the messages whose time is `included`.
    pub fn of_dates(workspace: &Workspace, included: impl Fn(Ts) -> bool) -> Self {
        let members = workspace.members.iter().filter(|member| !member.is_outsider);
        let members = members.map(|member| render::member(member, workspace.team_id, true));
        let mut arrays = BTreeMap::from([("users.json".to_owned(), Vec::from_iter(members))]);
        let profiles = user_profiles(workspace);
        for channel in &workspace.channels {
            let (index, folder) = match channel.kind {
                Kind::Public => ("channels.json", &channel.name),
                Kind::Private => ("groups.json", &channel.name),
                Kind::Group => ("mpims.json", &channel.name),
                Kind::Direct => ("dms.json", &channel.id),
            };
            let mut entry = render::channel(channel);
            let pin = |(ts, user): &(Ts, &str)| json!({"id": ts.to_string(), "type": "C", "created": 1_700_000_000, "user": user});
            (entry["members"], entry["pins"]) =
                (json!(channel.members), channel.pins.iter().map(pin).collect());
            arrays.entry(index.into()).or_default().push(entry);
            for &ts in channel.messages.keys().filter(|&&ts| included(ts)) {
                // Slack dates the files by US Pacific time.
                let day = tz::offset(-8).to_datetime(ts.0).date();
                let file = arrays.entry(format!("{folder}/{day}.json")).or_default();
                file.push(message(channel, ts, &profiles));
            }
        }
        let mut export = Self::default();
        for (name, items) in arrays {
            export.put(&name, &Value::from(items));
        }
        export
    }

    pub fn put(&mut self, name: &str, json: &Value) {
        self.files.insert(name.into(), serde_json::to_vec_pretty(json).unwrap());
    }

    pub fn renamed(self, rename: impl Fn(&str) -> String) -> Self {
        Self { files: self.files.into_iter().map(|(name, bytes)| (rename(&name), bytes)).collect() }
    }

    pub fn write_folder(&self, folder: &Path) {
        for (name, bytes) in &self.files {
            let file = folder.join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, bytes).unwrap();
        }
    }

    pub fn zip(&self) -> Vec<u8> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in &self.files {
            zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
            zip.write_all(bytes).unwrap();
        }
        without_utf8_flags(zip.finish().unwrap().into_inner())
    }
}

fn user_profiles(workspace: &Workspace) -> BTreeMap<&str, Value> {
    let people = workspace.members.iter().filter(|member| !member.is_bot);
    people
        .map(|member| {
            let profile = json!({
                "name": member.handle, "real_name": member.real_name,
                "display_name": member.display_name,
                "first_name": member.real_name.split(' ').next(),
                "team": render::member(member, workspace.team_id, false)["team_id"],
            });
            (member.id.as_str(), profile)
        })
        .collect()
}

fn message(channel: &Channel, ts: Ts, profiles: &BTreeMap<&str, Value>) -> Value {
    let mut json = render::message(channel, ts);
    if let Some(profile) = json["user"].as_str().and_then(|user| profiles.get(user)) {
        json.as_object_mut().unwrap().entry("user_profile").or_insert_with(|| profile.clone());
    }
    if let Some(replies) = channel.threads.get(&ts) {
        let entry =
            |ts: &Ts| json!({"user": channel.messages[ts].fields["user"], "ts": ts.to_string()});
        json["replies"] = replies.iter().map(entry).collect();
    }
    for file in json.get_mut("files").and_then(Value::as_array_mut).into_iter().flatten() {
        file["url_private"] = json!(format!("https://files.slack.test/f?t={FILE_TOKEN}"));
    }
    json
}

/// Slack writes entry names in UTF-8 without setting the flag that says so.
fn without_utf8_flags(mut zip: Vec<u8>) -> Vec<u8> {
    const UTF8_BIT: u8 = 1 << 3;
    let mut archive = ZipArchive::new(Cursor::new(zip.clone())).unwrap();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).unwrap();
        for high_flag_byte in [entry.header_start() + 7, entry.central_header_start() + 9] {
            zip[high_flag_byte as usize] &= !UTF8_BIT;
        }
    }
    zip
}
