//! A recipient's reader, written from the published format. It checks every rule of that format as
//! it reads, so each test that looks at a destination is also a test of the format.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::agent::files_under;

pub const TABLES: [&str; 4] = ["chat_message", "chat_participant", "chat_user", "episode"];

fn columns(table: &str) -> BTreeSet<&'static str> {
    let own = match table {
        "chat_message" => {
            "channel_id channel_name channel_type thread_id position_in_thread sent_at edited_at \
             sender_id text is_truncated file_count file_types is_reply is_shared"
        }
        "chat_participant" => "message_id user_id role",
        "chat_user" => "name display_name email is_bot is_deactivated is_external",
        "episode" => "channel_id channel_name started_at ended_at is_complete turns",
        "chat_workspace" => "name is_enterprise",
        "chat_channel" => "name topic purpose is_archived",
        "chat_channel_member" => "channel_id user_id",
        "chat_user_group" => "name members",
        "chat_reaction" => "message_id user_id emoji",
        "chat_file" => "message_id channel_id user_id file_type size created_at",
        "chat_pin" => "message_id channel_id user_id created_at",
        "chat_bookmark" => "channel_id title link",
        "canvas" => {
            "channel_id thread_id title text is_truncated attendees is_huddle_notes created_at \
             updated_at summary summary_title"
        }
        "http_response" => "label status fetched_at part body",
        _ => panic!("unknown table {table}"),
    };
    own.split(' ').chain(["id", "synced_at", "deleted"]).collect()
}

pub struct Run {
    pub manifest: Value,
    /// Each row with its table.
    pub rows: Vec<(String, Value)>,
}

impl Run {
    pub fn rows(&self, table: &str) -> Vec<&Value> {
        self.rows.iter().filter(|(name, _)| name == table).map(|(_, row)| row).collect()
    }

    /// The texts of the messages in this run, sorted. A deleted row has none.
    pub fn texts(&self) -> Vec<&str> {
        let rows = self.rows("chat_message");
        let mut texts: Vec<_> = rows.iter().filter_map(|row| row["text"].as_str()).collect();
        texts.sort_unstable();
        texts
    }

    fn read(folder: &Path, manifest_file: &Path) -> Self {
        let manifest: Value = serde_json::from_slice(&fs::read(manifest_file).unwrap()).unwrap();
        assert_eq!(manifest["format"], 1);
        let name = string(&manifest["run"]);
        assert!(manifest_file.ends_with(format!("{name}.json")));
        let mut rows = Vec::new();
        for file in manifest["files"].as_array().unwrap() {
            let (path, table) = (string(&file["path"]), string(&file["table"]));
            assert!(path.starts_with(&format!("{table}/{name}-")));
            rows.extend(read_file(folder, file).into_iter().map(|row| (table.to_owned(), row)));
        }
        assert!(!rows.is_empty(), "run {name} is empty");
        let mut ids = BTreeSet::new();
        for (table, row) in &rows {
            check_row(table, row);
            assert!(ids.insert((table, string(&row["id"]))), "twice in one run: {row}");
            assert_eq!(row["synced_at"], rows[0].1["synced_at"]);
        }
        Self { manifest, rows }
    }

    fn synced_at(&self) -> &str {
        string(&self.rows[0].1["synced_at"])
    }
}

fn read_file(folder: &Path, entry: &Value) -> Vec<Value> {
    let bytes = fs::read(folder.join(string(&entry["path"]))).unwrap();
    assert_eq!(entry["bytes"], bytes.len());
    assert_eq!(entry["sha256"], hex::encode(Sha256::digest(&bytes)));
    let rows = super::data_file::rows(string(&entry["path"]), &bytes);
    assert_eq!(entry["rows"], rows.len());
    rows
}

fn check_row(table: &str, row: &Value) {
    let cells = row.as_object().unwrap();
    if row["deleted"] == true {
        let set = cells.iter().filter(|(_, cell)| !cell.is_null()).map(|(name, _)| name);
        assert_eq!(Vec::from_iter(set), ["deleted", "id", "synced_at"]);
    } else {
        assert_eq!(BTreeSet::from_iter(cells.keys().map(String::as_str)), columns(table));
    }
    let turns = row["turns"].as_array().into_iter().flatten();
    let turn_cells = turns.flat_map(|turn| turn.as_object().unwrap());
    for (column, cell) in cells.iter().chain(turn_cells).filter(|(_, cell)| !cell.is_null()) {
        let is_valid = match column.as_str() {
            "sender_id" | "user_id" => is_id(cell, 10),
            "id" => is_id(cell, if table == "chat_user" { 10 } else { 20 }),
            _ if column.ends_with("_id") => is_id(cell, 20),
            _ if column.ends_with("_at") => is_time(cell),
            _ if column.starts_with("is_") => cell.is_boolean(),
            _ => true,
        };
        assert!(is_valid, "{table}.{column} has the wrong shape in {row}");
    }
}

fn is_id(cell: &Value, length: usize) -> bool {
    let id = string(cell);
    id.len() == length && id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'2'..=b'7'))
}

fn is_time(cell: &Value) -> bool {
    let time = string(cell);
    time.parse().is_ok_and(|parsed: jiff::Timestamp| format!("{parsed:.6}") == time)
}

#[track_caller]
pub fn string(cell: &Value) -> &str {
    cell.as_str().unwrap_or_else(|| panic!("not a string: {cell}"))
}

/// Everything at `DEST/NAME`.
pub struct Output {
    /// Oldest first.
    pub runs: Vec<Run>,
}

impl Output {
    pub fn read(folder: &Path) -> Self {
        let manifests = files_under(&folder.join("_manifests"));
        let manifests = manifests.iter().filter(|file| file.extension() == Some("json".as_ref()));
        let runs: Vec<_> = manifests.map(|file| Run::read(folder, file)).collect();
        assert!(runs.is_sorted_by(|earlier, later| earlier.synced_at() < later.synced_at()));
        Self { runs }
    }

    /// Holds unless a delivery was abandoned after its manifest had arrived.
    #[track_caller]
    pub fn assert_each_run_names_the_one_before(&self) {
        for [earlier, later] in self.runs.array_windows() {
            assert_eq!(later.manifest["previous"], earlier.manifest["run"]);
        }
    }

    #[track_caller]
    pub fn last_run(&self) -> &Run {
        self.runs.last().expect("nothing was delivered")
    }

    /// The latest row of each id, but for the deleted ones.
    pub fn rows(&self, table: &str) -> Vec<&Value> {
        let rows = self.runs.iter().flat_map(|run| run.rows(table));
        let latest: BTreeMap<_, _> = rows.map(|row| (string(&row["id"]), row)).collect();
        latest.into_values().filter(|row| row["deleted"] == false).collect()
    }

    /// In the order sent.
    pub fn messages(&self) -> Vec<&Value> {
        let mut messages = self.rows("chat_message");
        messages.sort_by_key(|row| string(&row["sent_at"]));
        messages
    }

    /// One cell of each row of a table, sorted.
    pub fn cells(&self, table: &str, column: &str) -> Vec<Value> {
        let mut cells = Vec::from_iter(self.rows(table).iter().map(|row| row[column].clone()));
        cells.sort_by_key(Value::to_string);
        cells
    }

    /// One cell of each message, in the order sent.
    pub fn column(&self, name: &str) -> Vec<Value> {
        self.messages().iter().map(|row| row[name].clone()).collect()
    }

    /// The text of each message in the order sent, with each linked token as `[PERSON_*]`.
    pub fn texts(&self) -> Vec<String> {
        static LINKED: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\[PERSON_[a-z2-7]{10}\]").unwrap());
        let texts = self.column("text");
        texts.iter().map(|text| LINKED.replace_all(string(text), "[PERSON_*]").into()).collect()
    }

    /// The one message whose text starts so.
    #[track_caller]
    pub fn message(&self, start: &str) -> &Value {
        let mut matches = self.messages();
        matches.retain(|row| string(&row["text"]).starts_with(start));
        assert_eq!(matches.len(), 1, "messages that start with {start:?} in {:?}", self.texts());
        matches[0]
    }

    #[track_caller]
    pub fn sender_of(&self, start: &str) -> &Value {
        let id = &self.message(start)["sender_id"];
        self.rows("chat_user").into_iter().find(|row| &row["id"] == id).expect("no row for sender")
    }

    /// The ids of those who have `role` in a message.
    #[track_caller]
    pub fn participants(&self, start: &str, role: &str) -> Vec<&Value> {
        let id = &self.message(start)["id"];
        let rows = self.rows("chat_participant").into_iter();
        let rows = rows.filter(|row| &row["message_id"] == id && row["role"] == role);
        rows.map(|row| &row["user_id"]).collect()
    }

    #[track_caller]
    pub fn only_episode(&self) -> &Value {
        let episodes = self.rows("episode");
        assert_eq!(episodes.len(), 1, "{episodes:?}");
        episodes[0]
    }

    /// The texts of the only episode.
    #[track_caller]
    pub fn turns(&self) -> Vec<&str> {
        let turns = self.only_episode()["turns"].as_array().unwrap();
        turns.iter().map(|turn| string(&turn["text"])).collect()
    }

    /// Whether `text` is anywhere in any run, superseded rows included, in any case.
    pub fn ever_held(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        let mut values = (self.runs.iter())
            .flat_map(|run| run.rows.iter().map(|(_, row)| row).chain([&run.manifest]));
        values.any(|value| value.to_string().to_lowercase().contains(&text))
    }

    /// The latest rows of a table as JSON, without `synced_at` and the columns `ignored`.
    pub fn comparable(&self, table: &str, ignored: &[&str]) -> BTreeSet<String> {
        let strip = |row: &Value| {
            let mut cells = row.as_object().unwrap().clone();
            cells.retain(|column, _| column != "synced_at" && !ignored.contains(&column.as_str()));
            Value::Object(cells).to_string()
        };
        self.rows(table).into_iter().map(strip).collect()
    }

    #[track_caller]
    pub fn assert_same_rows(&self, other: &Output) {
        for table in TABLES {
            self.assert_same_table(other, table, &[]);
        }
    }

    #[track_caller]
    pub fn assert_same_table(&self, other: &Output, table: &str, ignored: &[&str]) {
        let (left, right) = (self.comparable(table, ignored), other.comparable(table, ignored));
        let only = |these: &BTreeSet<String>, those| {
            these.difference(those).take(10).cloned().collect::<Vec<_>>().join("\n")
        };
        assert!(
            left == right,
            "{table} differs\nonly left:\n{}\nonly right:\n{}",
            only(&left, &right),
            only(&right, &left)
        );
    }
}
