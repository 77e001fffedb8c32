//! `chat_file`. A message describes its own files, so none is listed or opened.

use super::*;
use crate::{source::slack::message::file_type, table::FILE_TYPES};

pub static RESOURCE: Resource = Resource {
    word: "files",
    table: Table {
        name: "chat_file",
        meaning: "With `include=files`: one row for each file on each shared message. It has no \
                  name, address or contents.",
        id: Kind::RecordId,
        fields: &[
            MESSAGE_ID,
            CHANNEL_ID,
            person("user_id", "Who uploaded it").or_null(),
            column("file_type", Kind::Word(FILE_TYPES), "Its type"),
            column("size", Kind::Number, "In bytes").or_null(),
            time("created_at", "When it was uploaded"),
        ],
    },
    scope: None,
    place: Place::Messages(&["files", "file"], read),
};

fn read(file: &Object<'_>) -> Vec<Item> {
    let values = [
        Value::Message,
        Value::Channel,
        Value::Owner,
        Value::Word(file_type(file).to_owned()),
        Value::Number(file.count("size")),
        Value::Time(file.moment("created").or_else(|| file.moment("timestamp"))),
    ];
    let is_deleted = file.text("mode").is_some_and(|mode| mode == "tombstone");
    let item =
        |identity| Item { owner: id(file, "user"), ..Item::new(&RESOURCE.table, identity, values) };
    Vec::from_iter(id(file, "id").filter(|_| !is_deleted).map(item))
}
