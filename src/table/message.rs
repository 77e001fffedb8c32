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
    id: Kind::RecordId,
    fields: &[
        column("channel_id", Kind::RecordId),
        column("channel_name", Kind::Text),
        column("channel_type", Kind::Word(&ChannelKind::WORDS)),
        column("thread_id", Kind::RecordId),
        column("position_in_thread", Kind::Number),
        column("sent_at", Kind::Time),
        column("edited_at", Kind::Time),
        column("sender_id", Kind::PersonId),
        column("text", Kind::Text),
        column("is_truncated", Kind::Flag),
        column("file_count", Kind::Number),
        column("file_types", Kind::List(&Kind::Word(FILE_TYPES))),
        column("is_reply", Kind::Flag),
        column("is_shared", Kind::Flag),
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
