//! `chat_workspace`. The answer to `auth.test` has all of it, so it needs no scope.

use super::*;

pub static RESOURCE: Resource = Resource {
    word: "workspace",
    table: Table {
        name: "chat_workspace",
        meaning: "With `include=workspace`: one row.",
        id: Kind::RecordId,
        fields: &[
            text("name", "The workspace's name"),
            column("is_enterprise", Kind::Flag, "It is part of an Enterprise Grid"),
        ],
    },
    scope: None,
    place: Place::Workspace(Method::AUTH_TEST, &[], read),
};

fn read(identity: &Object<'_>) -> Vec<Item> {
    let values = [markup(identity, "team"), Value::Flag(identity.text("enterprise_id").is_some())];
    vec![Item::new(&RESOURCE.table, "workspace", values)]
}
