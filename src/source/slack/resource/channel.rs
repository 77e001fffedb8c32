//! `chat_channel`

use super::*;
use crate::source::{ChannelKind, slack};

pub static RESOURCE: Resource = Resource {
    word: "channels",
    table: Table {
        name: "chat_channel",
        meaning: "With `include=channels`: one row for each shared channel. Its `id` is the \
                  `channel_id` of other tables. Direct and group messages have no text here.",
        id: Kind::RecordId,
        fields: &[
            text("name", "Its name today"),
            text("topic", "Its topic"),
            text("purpose", "Its description"),
            column("is_archived", Kind::Flag, "It is archived"),
        ],
    },
    scope: None,
    place: Place::EachChannel {
        method: Method::CHANNEL,
        argument: "channel",
        in_export: InExport::Entry,
        read,
    },
};

fn read(channel: &Object<'_>) -> Vec<Item> {
    let name = slack::channel(channel, ChannelKind::Unknown).and_then(|channel| channel.name);
    // Slack describes a group message by listing its people.
    let about =
        |key| markup(&channel.object(key).filter(|_| name.is_some()).unwrap_or_default(), "value");
    let values = [
        Value::Text(name.as_deref().map(RawText::from)),
        about("topic"),
        about("purpose"),
        Value::Flag(channel.flag("is_archived")),
    ];
    vec![Item::new(&RESOURCE.table, "", values)]
}
