//! `chat_channel_member`

use super::*;

pub static RESOURCE: Resource = Resource {
    word: "channels",
    table: Table {
        name: "chat_channel_member",
        meaning: "With `include=channels`: one row for each person in each shared channel.",
        id: Kind::RecordId,
        fields: &[CHANNEL_ID, person("user_id", "Who is in it")],
    },
    scope: None,
    place: Place::EachChannel {
        method: Method::listing("conversations.members", "members", 100),
        argument: "channel",
        in_export: InExport::Field("members"),
        read,
    },
};

fn read(member: &Object<'_>) -> Vec<Item> {
    Vec::from_iter(id(member, "id").map(|user| Item {
        owner: Some(user.clone()),
        ..Item::new(&RESOURCE.table, user, [Value::Channel, Value::Owner])
    }))
}
