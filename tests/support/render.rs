//! The JSON that Slack makes of members, channels and messages, in the API and in exports alike.

use serde_json::{Value, json};

use super::workspace::{Channel, Kind, Member, Ts};

const OTHER_TEAM: &str = "T09ZW3V8N";

pub fn member(member: &Member, team_id: &str, with_email: bool) -> Value {
    let (first, last) = member.real_name.split_once(' ').unwrap_or((&member.real_name, ""));
    let mut user = json!({
        "id": member.id,
        "team_id": if member.is_outsider { OTHER_TEAM } else { team_id },
        "name": member.handle,
        "deleted": member.is_deactivated,
        "is_bot": member.is_bot,
        "profile": {
            "real_name": member.real_name, "display_name": member.display_name,
            "first_name": first, "last_name": last, "title": "Head of Llamas", "fields": null,
        },
    });
    if !member.is_deactivated {
        user["real_name"] = json!(member.real_name);
    }
    if member.is_bot {
        user["profile"]["bot_id"] = json!(member.id.replacen('U', "B", 1));
    }
    if let Some(email) = member.email.as_ref().filter(|_| with_email) {
        user["profile"]["email"] = json!(email);
    }
    user
}

/// What an export's index says of a channel. The API adds the privacy flags.
pub fn channel(channel: &Channel) -> Value {
    if channel.kind == Kind::Direct {
        return json!({"id": channel.id, "created": 1_600_000_000});
    }
    json!({
        "id": channel.id, "name": channel.name, "created": 1_600_000_000,
        "is_archived": channel.is_archived, "topic": {"value": channel.topic, "last_set": 0},
    })
}

pub fn message(channel: &Channel, ts: Ts) -> Value {
    let message = &channel.messages[&ts];
    let mut json = message.fields.clone();
    json["type"] = json!("message");
    json["ts"] = json!(ts.to_string());
    if let Some(replies) = channel.threads.get(&ts) {
        json["thread_ts"] = json["ts"].clone();
        json["reply_count"] = json!(replies.len());
        json["latest_reply"] = json!(replies.last().map(Ts::to_string));
        json["reply_users"] =
            replies.iter().map(|reply| channel.messages[reply].fields["user"].clone()).collect();
    }
    if let Some(parent) = message.parent {
        json["thread_ts"] = json!(parent.to_string());
        json["parent_user_id"] = channel.messages[&parent].fields["user"].clone();
        if message.is_in_history() {
            json["root"] = self::message(channel, parent);
        }
    }
    json
}
