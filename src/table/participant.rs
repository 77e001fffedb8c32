//! `chat_participant`: who sent each message, and whom it mentions.

use super::{Cell, Kind, Table, column};
use crate::pseudonym::{PersonId, RecordId};

const ROLES: [&str; 2] = ["sender", "mentioned"];

pub static TABLE: Table = Table {
    name: "chat_participant",
    meaning: "One row for the sender of each message, and one for each person whom it mentions: \
              anyone with a `[PERSON_<id>]` token in its text.",
    id: Kind::RecordId,
    fields: &[
        column("message_id", Kind::RecordId, "The message").refers_to("chat_message"),
        column("user_id", Kind::PersonId, "The person").refers_to("chat_user"),
        column("role", Kind::Word(&ROLES), "Their part in it"),
    ],
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Sender,
    Mentioned,
}

impl Role {
    pub fn word(self) -> &'static str {
        ROLES[self as usize]
    }
}

pub struct Row {
    pub message_id: RecordId,
    pub user_id: PersonId,
    pub role: Role,
}

impl Row {
    pub fn cells<'a>(self) -> impl IntoIterator<Item = Cell<'a>> {
        [self.message_id.into(), self.user_id.into(), Cell::Word(self.role.word())]
    }
}
