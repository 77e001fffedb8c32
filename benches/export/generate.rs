//! Writes an export ZIP of any size, a day at a time, so that memory stays small.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use fastrand::Rng;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::ser::PrettyFormatter;
use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::body::Body;
use crate::people::{Person, TEAM, anyone};
use crate::{Result, fiction};

const DAY: i64 = 86_400_000_000;
/// 2024-01-01, in microseconds like every time here.
const START: i64 = 19_723 * DAY;
/// One top-level message in seven starts a thread of three replies on average, which makes a tenth
/// of all messages the start of a thread.
const THREAD_ODDS: u8 = 7;
const MOST_REPLIES: usize = 5;

#[derive(clap::Args)]
pub struct Shape {
    #[arg(long, default_value_t = 100_000)]
    pub messages: usize,
    #[arg(long, default_value_t = 1_000)]
    pub members: usize,
    #[arg(long, default_value_t = 40)]
    pub channels: usize,
    #[arg(long, default_value_t = 180)]
    pub days: usize,
    /// The mean length of a message's text.
    #[arg(long, default_value_t = 150)]
    pub text_bytes: usize,
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
}

#[derive(Default)]
pub struct Totals {
    pub messages: usize,
    pub threads: usize,
    pub json_bytes: usize,
    pub text_bytes: usize,
}

pub fn write(shape: &Shape, path: &Path) -> Result<Totals> {
    let mut rng = Rng::with_seed(shape.seed);
    let people: Vec<_> = (0..shape.members).map(|index| Person::invent(&mut rng, index)).collect();
    let mut sizes = vec![0; shape.channels];
    (0..shape.messages).for_each(|_| sizes[fiction::skewed(&mut rng, shape.channels)] += 1);

    let zip = ZipWriter::new(BufWriter::new(File::create(path)?));
    let mut export = Generator { shape, people: &people, rng, zip, totals: Totals::default() };
    export.write_file("users.json", people.iter().map(Person::member))?;
    let mut channels = Vec::new();
    for (index, size) in sizes.into_iter().enumerate() {
        let name = format!("{}-{index}", fiction::word(&mut export.rng).to_lowercase());
        export.write_channel(&name, size)?;
        channels.push(json!({"id": format!("C0{index:09X}"), "name": name, "is_archived": false}));
    }
    export.write_file("channels.json", channels)?;
    export.zip.finish()?.flush()?;
    Ok(export.totals)
}

struct Generator<'a> {
    shape: &'a Shape,
    people: &'a [Person],
    rng: Rng,
    zip: ZipWriter<BufWriter<File>>,
    totals: Totals,
}

/// Messages by time that wait for their day's file. A reply may come days after its parent.
type Pending = BTreeMap<i64, Value>;

impl Generator<'_> {
    fn write_channel(&mut self, name: &str, size: usize) -> Result<()> {
        let mut pending = Pending::new();
        let mut made = 0;
        for day in 0.. {
            let midnight = START + day as i64 * DAY;
            while made < size.min(size * (day + 1) / self.shape.days) {
                made += self.add_conversation(&mut pending, midnight, size - made);
            }
            let later = pending.split_off(&(midnight + DAY));
            let today = std::mem::replace(&mut pending, later);
            if !today.is_empty() {
                let date = Timestamp::from_microsecond(midnight)?.strftime("%F");
                let file = format!("{name}/{date}.json");
                self.totals.json_bytes += self.write_file(&file, today.into_values())?;
            }
            if made == size && pending.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Adds a message and perhaps replies, `room` in all at most, and returns how many.
    fn add_conversation(&mut self, pending: &mut Pending, midnight: i64, room: usize) -> usize {
        let (start, mut first) = self.add_message(pending, midnight, DAY);
        let starts_thread = self.rng.u8(..THREAD_ODDS) == 0;
        let count = if starts_thread { self.rng.usize(1..=MOST_REPLIES).min(room - 1) } else { 0 };
        let mut replies = Vec::new();
        let mut latest = start;
        for _ in 0..count {
            let (time, mut reply) = self.add_message(pending, latest + 1, DAY / 3);
            reply["thread_ts"] = first["ts"].clone();
            reply["parent_user_id"] = first["user"].clone();
            replies.push(json!({"user": reply["user"], "ts": reply["ts"]}));
            pending.insert(time, reply);
            latest = time;
        }
        if count > 0 {
            self.totals.threads += 1;
            first["thread_ts"] = first["ts"].clone();
            first["reply_count"] = json!(count);
            first["latest_reply"] = json!(ts(latest));
            first["reply_users"] = replies.iter().map(|reply| reply["user"].clone()).collect();
            first["replies"] = json!(replies);
        }
        pending.insert(start, first);
        count + 1
    }

    /// Invents a message, and reserves for it a time within `span` of `earliest`.
    fn add_message(&mut self, pending: &mut Pending, earliest: i64, span: i64) -> (i64, Value) {
        let rng = &mut self.rng;
        let mut time = earliest + rng.i64(0..span);
        while pending.contains_key(&time) {
            time += 1;
        }
        pending.insert(time, Value::Null);

        let sender = anyone(rng, self.people);
        let body = Body::invent(rng, self.people, self.shape.text_bytes);
        let mut message = json!({
            "type": "message", "user": sender.id, "ts": ts(time), "text": body.text,
            "client_msg_id": uuid(rng), "team": TEAM,
            "user_profile": sender.user_profile(), "blocks": body.blocks(rng),
        });
        if rng.u8(..6) == 0 {
            let users = [&anyone(rng, self.people).id];
            message["reactions"] = json!([{"name": "+1", "users": users, "count": 1}]);
        }
        if rng.u8(..20) == 0 {
            message["edited"] = json!({"user": sender.id, "ts": ts(time + 60_000_000)});
        }
        self.totals.messages += 1;
        self.totals.text_bytes += body.text.len();
        (time, message)
    }

    /// Writes an array, indented and with `/` escaped as Slack does it, and returns its size.
    fn write_file(&mut self, name: &str, items: impl IntoIterator<Item = Value>) -> Result<usize> {
        let mut json = Vec::new();
        let formatter = PrettyFormatter::with_indent(b" ");
        Vec::from_iter(items)
            .serialize(&mut serde_json::Serializer::with_formatter(&mut json, formatter))?;
        let json = String::from_utf8(json)?.replace('/', "\\/");
        self.zip.start_file(name, SimpleFileOptions::default())?;
        self.zip.write_all(json.as_bytes())?;
        Ok(json.len())
    }
}

fn ts(micros: i64) -> String {
    format!("{}.{:06}", micros / 1_000_000, micros % 1_000_000)
}

fn uuid(rng: &mut Rng) -> String {
    let hex = format!("{:032x}", rng.u128(..));
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}
