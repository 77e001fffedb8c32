//! `chat_message`: one row a message.

use super::{Cell, Kind, Table, column};
use crate::{
    pseudonym::{PersonId, RecordId},
    source::ChannelKind,
    text::Scrubbed,
    time::Moment,
};

/// Slack's file type is free text, so only these are passed on.
pub const FILE_TYPES: &[&str] = &[
    "png",
    "jpg",
    "gif",
    "heic",
    "webp",
    "svg",
    "pdf",
    "doc",
    "docx",
    "xls",
    "xlsx",
    "ppt",
    "pptx",
    "csv",
    "tsv",
    "text",
    "markdown",
    "html",
    "json",
    "xml",
    "yaml",
    "python",
    "javascript",
    "shell",
    "sql",
    "diff",
    "zip",
    "gzip",
    "tar",
    "mp3",
    "m4a",
    "wav",
    "mp4",
    "mov",
    "webm",
    "gdoc",
    "gsheet",
    "gpres",
    "email",
    "quip",
    "other",
];

pub static TABLE: Table = Table {
    name: "chat_message",
    meaning: "One row for each message, sent again when its content or its position changes. A new \
              channel name or a new reaction is no such change. The first message of a thread may \
              not be shared, so a `thread_id` need not have a row. The text of an app's post \
              includes its blocks or attachments. A canvas has the file type `quip`.",
    id: Kind::RecordId,
    fields: &[
        column("channel_id", Kind::RecordId, "The channel"),
        column("channel_name", Kind::Text, "Null for direct and group messages, or if unknown")
            .or_null(),
        column("channel_type", Kind::Word(&ChannelKind::WORDS), "The kind of channel"),
        column("thread_id", Kind::RecordId, "The `id` of the thread's first message, else its own"),
        column("position_in_thread", Kind::Number, "0, and from 1 over the shared replies"),
        column("sent_at", Kind::Time, "When it was sent"),
        column("edited_at", Kind::Time, "When it was last edited").or_null(),
        column("sender_id", Kind::PersonId, "Who sent it").refers_to("chat_user"),
        column("text", Kind::Text, "What it says. Null only under `text=none`").or_null(),
        column("is_truncated", Kind::Flag, "The text was cut to `maxBodyLength`"),
        column("file_count", Kind::Number, "How many files were attached"),
        column("file_types", Kind::List(&Kind::Word(FILE_TYPES)), "The type of each file"),
        column("is_reply", Kind::Flag, "It is a reply in a thread"),
        column("is_shared", Kind::Flag, "It forwards another message, whose text is not included"),
    ],
};

pub struct Row<'a> {
    pub channel_id: RecordId,
    pub channel_name: Option<&'a Scrubbed>,
    pub channel_type: ChannelKind,
    pub thread_id: RecordId,
    pub position_in_thread: usize,
    pub sent_at: Moment,
    pub edited_at: Option<Moment>,
    pub sender_id: PersonId,
    pub text: Option<&'a Scrubbed>,
    pub is_truncated: bool,
    pub file_types: &'a [&'static str],
    pub is_shared: bool,
}

impl<'a> Row<'a> {
    pub fn cells(self) -> impl IntoIterator<Item = Cell<'a>> {
        [
            self.channel_id.into(),
            self.channel_name.into(),
            Cell::Word(self.channel_type.word()),
            self.thread_id.into(),
            self.position_in_thread.into(),
            self.sent_at.into(),
            self.edited_at.into(),
            self.sender_id.into(),
            self.text.into(),
            self.is_truncated.into(),
            self.file_types.len().into(),
            Cell::Nested(self.file_types.iter().map(|word| Cell::Word(word)).collect()),
            (self.position_in_thread > 0).into(),
            self.is_shared.into(),
        ]
    }
}
