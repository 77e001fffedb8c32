//! `chat_user`: every member, and everyone else whom another table refers to.

use super::{Cell, Kind, Table, column};
use crate::{pseudonym::RecordId, roster::Status, text::Scrubbed};

pub static TABLE: Table = Table {
    name: "chat_user",
    id: Kind::PersonId,
    fields: &[
        column("name", Kind::Text),
        column("display_name", Kind::Text),
        column("email", Kind::RecordId),
        column("is_bot", Kind::Flag),
        column("is_deactivated", Kind::Flag),
        column("is_external", Kind::Flag),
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
