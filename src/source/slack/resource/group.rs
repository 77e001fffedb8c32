//! `chat_user_group`

use super::*;

pub static RESOURCE: Resource = Resource {
    word: "groups",
    table: Table {
        name: "chat_user_group",
        meaning: "With `include=groups`: one row for each user group that is in use.",
        id: Kind::RecordId,
        fields: &[text("name", "Its name"), people("members", "Who is in it")],
    },
    scope: Some("usergroups:read"),
    place: Place::Workspace(
        Method::listing("usergroups.list", "usergroups", 20),
        &[("include_users", "true")],
        read,
    ),
};

fn read(group: &Object<'_>) -> Vec<Item> {
    // In Slack's order, the same members could pass for a change.
    let mut members: Vec<String> = group.texts("users").collect();
    members.sort();
    let values = [markup(group, "name"), Value::People(members)];
    Vec::from_iter(id(group, "id").map(|id| Item::new(&RESOURCE.table, id, values)))
}
