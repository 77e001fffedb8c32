//! `chat_pin`

use super::*;

pub static RESOURCE: Resource = Resource {
    word: "pins",
    table: Table {
        name: "chat_pin",
        meaning: "With `include=pins`: one row for each shared message that is pinned.",
        id: Kind::RecordId,
        fields: &[
            MESSAGE_ID,
            CHANNEL_ID,
            person("user_id", "Who pinned it").or_null(),
            time("created_at", "When"),
        ],
    },
    scope: Some("pins:read"),
    place: Place::EachChannel {
        method: Method::listing("pins.list", "items", 20),
        argument: "channel",
        in_export: InExport::Field("pins"),
        read,
    },
};

/// The API gives the message, and an export its timestamp as `id`.
fn read(pin: &Object<'_>) -> Vec<Item> {
    let sent =
        pin.object("message").map_or_else(|| pin.moment("id"), |message| message.moment("ts"));
    let values = [Value::Message, Value::Channel, Value::Owner, Value::Time(pin.moment("created"))];
    Vec::from_iter(sent.map(|sent| Item {
        message: Some(sent),
        owner: id(pin, "created_by").or_else(|| id(pin, "user")),
        ..Item::new(&RESOURCE.table, sent.to_decimal(), values)
    }))
}
