//! `chat_reaction`

use super::*;

pub static RESOURCE: Resource = Resource {
    word: "reactions",
    table: Table {
        name: "chat_reaction",
        meaning: "With `include=reactions`: one row for each person's reaction to a shared message. \
                  Where there are very many, Slack lists only some of the people.",
        id: Kind::RecordId,
        fields: &[
            MESSAGE_ID,
            person("user_id", "Who reacted"),
            text("emoji", "Its name, without a skin tone"),
        ],
    },
    scope: None,
    place: Place::Messages(&["reactions"], read),
};

fn read(reaction: &Object<'_>) -> Vec<Item> {
    let name = reaction.text("name").unwrap_or_default();
    let emoji = name.split("::").next().unwrap_or_default();
    let item = |user: String| {
        let values = [Value::Message, Value::Owner, Value::Text(Some(emoji.into()))];
        let identity = format!("{user} {emoji}");
        Item { owner: Some(user), ..Item::new(&RESOURCE.table, identity, values) }
    };
    reaction.texts("users").map(item).collect()
}
