//! A fictional Slack workspace that a test can change between runs, or during one.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::slack::Api;

pub const DAY: Duration = Duration::from_secs(86_400);

/// A moment on Slack's clock, which is also how a channel names a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ts(pub Timestamp);

impl Ts {
    /// From RFC 3339.
    pub fn at(time: &str) -> Self {
        Self(time.parse().unwrap())
    }

    /// From Slack's `seconds.microseconds`.
    pub fn parse(ts: &str) -> Option<Self> {
        let (seconds, fraction) = ts.split_once('.').unwrap_or((ts, ""));
        let micros = format!("{seconds}{fraction:0<6}").parse().ok()?;
        Timestamp::from_microsecond(micros).ok().filter(|_| fraction.len() <= 6).map(Self)
    }

    pub fn rfc3339(self) -> String {
        format!("{:.6}", self.0)
    }
}

impl fmt::Display for Ts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{:06}", self.0.as_second(), self.0.subsec_microsecond())
    }
}

#[derive(Clone, Default)]
pub struct Member {
    pub id: String,
    pub handle: String,
    pub real_name: String,
    pub display_name: String,
    pub email: Option<String>,
    pub is_bot: bool,
    pub is_deactivated: bool,
    /// From another workspace, so in no member list.
    pub is_outsider: bool,
}

impl Member {
    pub fn new(id: &str, real_name: &str) -> Self {
        let handle = real_name.to_lowercase().replace(' ', ".");
        let email = Some(format!("{handle}@example.com"));
        Self { id: id.into(), real_name: real_name.into(), handle, email, ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Public,
    Private,
    Direct,
    Group,
}

#[derive(Clone)]
pub struct Channel {
    pub id: String,
    pub name: String,
    pub kind: Kind,
    pub has_bot: bool,
    pub is_archived: bool,
    pub topic: String,
    pub members: Vec<&'static str>,
    /// Each message, with who pinned it.
    pub pins: Vec<(Ts, &'static str)>,
    pub bookmarks: Vec<Value>,
    pub messages: BTreeMap<Ts, Message>,
    /// The replies of each thread that has any, oldest first.
    pub threads: BTreeMap<Ts, Vec<Ts>>,
}

#[derive(Clone)]
pub struct Message {
    pub parent: Option<Ts>,
    /// Slack's fields, but for those that follow from the message's place in the channel.
    pub fields: Value,
}

impl Message {
    pub fn is_tombstone(&self) -> bool {
        self.fields["subtype"] == "tombstone"
    }

    pub fn is_in_history(&self) -> bool {
        self.parent.is_none() || self.fields["subtype"] == "thread_broadcast"
    }
}

/// A handle on a message.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Posted {
    channel: usize,
    pub ts: Ts,
}

#[derive(Clone)]
pub struct Workspace {
    pub team_id: &'static str,
    /// Slack's clock. It moves only when something happens, and is years from the machine's.
    pub now: Ts,
    pub members: Vec<Member>,
    pub channels: Vec<Channel>,
    pub groups: Vec<Value>,
    /// What `files.info` says of each, and its contents.
    pub files: Vec<(Value, String)>,
    pub api: Api,
}

impl Workspace {
    pub fn empty() -> Self {
        Self {
            team_id: "T04QX7R2M",
            now: Ts::at("2024-03-04T09:00:00.000100Z"),
            members: Vec::new(),
            channels: Vec::new(),
            groups: Vec::new(),
            files: Vec::new(),
            api: Api::default(),
        }
    }

    pub fn add_channel(&mut self, id: &str, name: &str, kind: Kind) -> &mut Channel {
        self.channels.push_mut(Channel {
            id: id.into(),
            name: name.into(),
            kind,
            has_bot: true,
            is_archived: false,
            topic: "Llamas".into(),
            members: Vec::new(),
            pins: Vec::new(),
            bookmarks: Vec::new(),
            messages: BTreeMap::new(),
            threads: BTreeMap::new(),
        })
    }

    pub fn channel(&mut self, id: &str) -> &mut Channel {
        let index = self.channel_index(id);
        &mut self.channels[index]
    }

    pub fn member(&mut self, id: &str) -> &mut Member {
        self.members.iter_mut().find(|member| member.id == id).expect("no such member")
    }

    pub fn rename_member(&mut self, id: &str, real_name: &str) {
        *self.member(id) = Member::new(id, real_name);
    }

    pub fn pass(&mut self, time: Duration) {
        self.now.0 += time;
    }

    pub fn post(&mut self, channel: &str, user: &str, text: &str) -> Posted {
        self.post_fields(channel, json!({"user": user, "text": text}))
    }

    pub fn post_fields(&mut self, channel: &str, fields: Value) -> Posted {
        self.insert(self.channel_index(channel), Message { parent: None, fields })
    }

    /// Posts the first text, and the others as replies to it.
    pub fn thread<const N: usize>(
        &mut self,
        channel: &str,
        user: &str,
        texts: [&str; N],
    ) -> [Posted; N] {
        let mut first = None;
        texts.map(|text| match first {
            Some(first) => self.reply(first, user, text),
            None => *first.insert(self.post(channel, user, text)),
        })
    }

    /// Adds to the thread that `to` starts or is in.
    pub fn reply(&mut self, to: Posted, user: &str, text: &str) -> Posted {
        let parent = self.message(to).parent.unwrap_or(to.ts);
        let fields = json!({"user": user, "text": text});
        let reply = self.insert(to.channel, Message { parent: Some(parent), fields });
        self.channels[to.channel].threads.entry(parent).or_default().push(reply.ts);
        reply
    }

    /// A reply that is also sent to the channel.
    pub fn broadcast(&mut self, to: Posted, user: &str, text: &str) -> Posted {
        let reply = self.reply(to, user, text);
        self.message(reply).fields["subtype"] = json!("thread_broadcast");
        reply
    }

    pub fn edit(&mut self, message: Posted, text: &str) -> Ts {
        let edited = self.tick();
        let fields = &mut self.message(message).fields;
        fields["text"] = json!(text);
        fields["edited"] = json!({"user": fields["user"], "ts": edited.to_string()});
        edited
    }

    /// A message with replies leaves a tombstone, which goes when its last reply does.
    pub fn delete(&mut self, message: Posted) {
        self.tick();
        let Channel { messages, threads, .. } = &mut self.channels[message.channel];
        if threads.contains_key(&message.ts) {
            messages.get_mut(&message.ts).unwrap().fields = json!({
                "subtype": "tombstone", "user": "USLACKBOT", "hidden": true,
                "text": "This message was deleted.",
            });
        } else if let Some(parent) = messages.remove(&message.ts).unwrap().parent {
            let replies = threads.get_mut(&parent).unwrap();
            replies.retain(|&reply| reply != message.ts);
            if replies.is_empty() {
                threads.remove(&parent);
                if messages[&parent].is_tombstone() {
                    messages.remove(&parent);
                }
            }
        }
    }

    /// Removes the whole thread that a message starts or is in, as a retention rule does.
    pub fn delete_thread(&mut self, message: Posted) {
        let first = self.message(message).parent.unwrap_or(message.ts);
        let channel = &mut self.channels[message.channel];
        channel.threads.remove(&first);
        channel.messages.retain(|&ts, message| message.parent.unwrap_or(ts) != first);
    }

    pub fn message(&mut self, message: Posted) -> &mut Message {
        self.channels[message.channel].messages.get_mut(&message.ts).expect("no such message")
    }

    /// Every message that a person can still read.
    pub fn messages(&self) -> impl Iterator<Item = (Posted, &Message)> {
        self.channels.iter().enumerate().flat_map(|(channel, Channel { messages, .. })| {
            let live = messages.iter().filter(|(_, message)| !message.is_tombstone());
            live.map(move |(&ts, message)| (Posted { channel, ts }, message))
        })
    }

    fn insert(&mut self, channel: usize, message: Message) -> Posted {
        let ts = self.tick();
        self.channels[channel].messages.insert(ts, message);
        Posted { channel, ts }
    }

    /// Returns the time and moves on, by enough for the `Date` header to show it.
    fn tick(&mut self) -> Ts {
        let now = self.now;
        self.pass(Duration::from_micros(2_000_100));
        now
    }

    fn channel_index(&self, id: &str) -> usize {
        self.channels.iter().position(|channel| channel.id == id).expect("no such channel")
    }
}
