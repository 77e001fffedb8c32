//! What `include` can add: a file for each resource, with its table and how Slack gives it.
//!
//! Everything after that is shared. The sources fetch a resource by its [`Place`], and the rest of
//! the pipeline sees only [`Item`]s.

mod bookmark;
pub(super) mod canvas;
mod channel;
mod file;
mod group;
mod member;
mod pin;
mod reaction;
mod workspace;

use super::{api::Method, markup::Draft, user};
use crate::{
    json::{Json, Object},
    source::{Item, Listing, Value},
    table::{Column, Kind, Table, column},
    text::RawText,
};

/// A new one goes last, since the store keeps the positions of tables.
pub const RESOURCES: &[&Resource] = &[
    &workspace::RESOURCE,
    &channel::RESOURCE,
    &member::RESOURCE,
    &group::RESOURCE,
    &reaction::RESOURCE,
    &file::RESOURCE,
    &pin::RESOURCE,
    &bookmark::RESOURCE,
    &canvas::RESOURCE,
];

pub struct Resource {
    /// What `include` calls it.
    pub word: &'static str,
    pub table: Table,
    /// What the token needs, beyond the scopes that every sync does.
    pub scope: Option<&'static str>,
    pub(super) place: Place,
}

/// Makes the rows of one of Slack's objects.
type Read = fn(&Object<'_>) -> Vec<Item>;

pub(super) enum Place {
    /// In these fields of a message, so it costs no call.
    Messages(&'static [&'static str], Read),
    /// One listing, with these arguments.
    Workspace(Method, &'static [(&'static str, &'static str)], Read),
    EachChannel {
        method: Method,
        /// The argument that names the channel.
        argument: &'static str,
        in_export: InExport,
        read: Read,
    },
    Canvases,
}

/// Where a channel's entry in an export's index has it.
pub(super) enum InExport {
    Nowhere,
    Entry,
    Field(&'static str),
}

const CHANNEL_ID: Column = column("channel_id", Kind::RecordId, "The channel");
const MESSAGE_ID: Column =
    column("message_id", Kind::RecordId, "The message").refers_to("chat_message");

const fn person(name: &'static str, meaning: &'static str) -> Column {
    column(name, Kind::PersonId, meaning).refers_to("chat_user")
}

const fn people(name: &'static str, meaning: &'static str) -> Column {
    column(name, Kind::List(&Kind::PersonId), meaning).refers_to("chat_user")
}

/// Null where Slack has none, and under `text=none`.
const fn text(name: &'static str, meaning: &'static str) -> Column {
    column(name, Kind::Text, meaning).or_null()
}

const fn time(name: &'static str, meaning: &'static str) -> Column {
    column(name, Kind::Time, meaning).or_null()
}

/// A field that holds `mrkdwn`.
fn markup(object: &Object<'_>, key: &str) -> Value<String, RawText> {
    Value::Text(object.text(key).map(|markup| {
        let mut draft = Draft::default();
        draft.push_markup(&markup);
        draft.text
    }))
}

fn id(object: &Object<'_>, key: &str) -> Option<String> {
    object.text(key).map(String::from)
}

impl Resource {
    /// The rows in a list of Slack's objects, or in a single one.
    pub(super) fn items_in(&self, value: Json<'_>, read: Read) -> impl Iterator<Item = Item> {
        value.entries().flat_map(move |object| {
            let items = read(&object);
            object.log_dropped(self.table.name);
            items
        })
    }

    /// A complete listing, from the API.
    pub(super) fn listing(&'static self, items: Vec<Item>) -> Listing {
        let people = items.iter().flat_map(Item::people).map(user::met).collect();
        Listing {
            table: &self.table,
            items,
            unread: Vec::new(),
            is_complete: true,
            is_live: true,
            people,
        }
    }

    pub(super) fn is_in_exports(&self) -> bool {
        match &self.place {
            Place::Messages(..) => true,
            Place::EachChannel { in_export, .. } => !matches!(in_export, InExport::Nowhere),
            Place::Workspace(..) | Place::Canvases => false,
        }
    }
}
