//! `episode`: a whole thread in one row.

use super::{Cell, Column, Kind, Table, column};
use crate::{
    pseudonym::{PersonId, RecordId},
    text::Scrubbed,
    time::Moment,
};

const TURN: &[Column] = &[
    column("message_id", Kind::RecordId, "The message").refers_to("chat_message"),
    column("sender_id", Kind::PersonId, "Who sent it").refers_to("chat_user"),
    column("sent_at", Kind::Time, "When it was sent"),
    column("text", Kind::Text, "As in `chat_message`").or_null(),
    column("file_count", Kind::Number, "How many files were attached"),
];

pub static TABLE: Table = Table {
    name: "episode",
    meaning: "One row for each thread that has a shared reply. Its `id` is the `thread_id`, and it \
              is sent whole again when the thread changes. A deleted reply drops out. It is \
              incomplete if the first message is absent, or a reply is skipped, unread or past the \
              cap of 8 MiB.",
    id: Kind::RecordId,
    fields: &[
        column("channel_id", Kind::RecordId, "The channel"),
        column("channel_name", Kind::Text, "As in `chat_message`").or_null(),
        column("started_at", Kind::Time, "When the first turn was sent"),
        column("ended_at", Kind::Time, "When the last turn was sent"),
        column("is_complete", Kind::Flag, "No message of the thread is missing"),
        column("turns", Kind::List(&Kind::Object(TURN)), "The first message, then each reply"),
    ],
};

/// Warehouses refuse a value much larger than this.
const LARGEST: usize = 8 << 20;
/// What a turn takes in JSON beside its text.
const TURN_OVERHEAD: usize = 144;

pub struct Row<'a> {
    pub channel_id: RecordId,
    pub channel_name: Option<&'a Scrubbed>,
    pub is_complete: bool,
    pub turns: Vec<Turn<'a>>,
}

pub struct Turn<'a> {
    pub message_id: RecordId,
    pub sender_id: PersonId,
    pub sent_at: Moment,
    pub text: Option<&'a Scrubbed>,
    pub file_count: usize,
}

impl<'a> Row<'a> {
    /// Leaves out the turns past the size cap, which makes the episode incomplete.
    pub fn cells(mut self) -> impl IntoIterator<Item = Cell<'a>> {
        let mut size = 0;
        let fitting = self.turns.iter().take_while(|turn| {
            size += TURN_OVERHEAD + turn.text.map_or(0, |text| escaped_len(text.as_str()));
            size <= LARGEST
        });
        let fitting = fitting.count().max(1);
        let is_complete = self.is_complete && fitting >= self.turns.len();
        self.turns.truncate(fitting);
        [
            self.channel_id.into(),
            self.channel_name.into(),
            self.turns.first().map(|turn| turn.sent_at).into(),
            self.turns.last().map(|turn| turn.sent_at).into(),
            is_complete.into(),
            Cell::Nested(self.turns.into_iter().map(Turn::cell).collect()),
        ]
    }
}

impl<'a> Turn<'a> {
    fn cell(self) -> Cell<'a> {
        let Self { message_id, sender_id, sent_at, text, file_count } = self;
        Cell::Nested(vec![
            message_id.into(),
            sender_id.into(),
            sent_at.into(),
            text.into(),
            file_count.into(),
        ])
    }
}

/// The length in JSON.
fn escaped_len(text: &str) -> usize {
    let width = |byte| match byte {
        b'"' | b'\\' | b'\x08' | b'\t' | b'\n' | b'\x0c' | b'\r' => 2,
        ..b' ' => 6,
        _ => 1,
    };
    text.bytes().map(width).sum()
}
