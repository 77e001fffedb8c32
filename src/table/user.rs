//! `chat_user`: every member, and everyone else whom another table refers to.

use super::{Cell, Kind, Table, column};
use crate::{pseudonym::RecordId, roster::Status, text::Scrubbed};

pub static TABLE: Table = Table {
    name: "chat_user",
    meaning: "One row for every member, and for every other `sender_id` and `user_id`. Each name \
              under which a bot posts is a sender of its own.",
    id: Kind::PersonId,
    fields: &[
        column("name", Kind::Text, "The token `[PERSON_<id>]`. A bot keeps its name, scrubbed"),
        column("display_name", Kind::Text, "Like `name`"),
        column("email", Kind::RecordId, "A pseudonym of the address").or_null(),
        column("is_bot", Kind::Flag, "A bot or an app"),
        column("is_deactivated", Kind::Flag, "The account is deactivated"),
        column("is_external", Kind::Flag, "From outside the workspace, or unknown to it"),
    ],
};

pub struct Row {
    pub name: Scrubbed,
    pub display_name: Scrubbed,
    pub email: Option<RecordId>,
    pub status: Status,
}

impl Row {
    pub fn cells<'a>(self) -> impl IntoIterator<Item = Cell<'a>> {
        [
            Cell::Text(self.name.to_string().into()),
            Cell::Text(self.display_name.to_string().into()),
            self.email.into(),
            self.status.is_bot.into(),
            self.status.is_deactivated.into(),
            self.status.is_external.into(),
        ]
    }
}
