//! Reads Slack's message objects into records. Only the fields named here are
//! ever looked at.

use foldhash::HashMap;

use super::{Resource, blocks, markup::Draft, resource::Place, user};
use crate::{
    json::{Json, Object},
    roster::{AliasKind, Profile, Standing},
    source::{Body, Item, Page, Post, Record, Replies, Skip},
    table::FILE_TYPES,
    time::Moment,
};

/// Stands in for the sender of a message that names none.
const NOBODY: &str = "unknown-sender";

/// In bytes of JSON. Slack allows 40,000 characters of text.
const LARGEST_MESSAGE: usize = 16 << 20;

enum Class {
    Content,
    Skipped(Skip),
    Tombstone,
    LoggedEdit,
    LoggedDeletion,
}

fn classify(subtype: &str) -> Class {
    const NOTICE_FAMILIES: [&str; 5] =
        ["channel_", "group_", "bot_", "sh_room_", "joiner_notification"];
    match subtype {
        ""
        | "thread_broadcast"
        | "bot_message"
        | "me_message"
        | "file_share"
        | "file_comment"
        | "reply_broadcast"
        | "assistant_app_thread"
        | "slackbot_response" => Class::Content,
        "tombstone" => Class::Tombstone,
        "message_changed" | "message_replied" => Class::LoggedEdit,
        "message_deleted" => Class::LoggedDeletion,
        "ekm_access_denied" => Class::Skipped(Skip::Withheld),
        "pinned_item"
        | "unpinned_item"
        | "reminder_add"
        | "file_mention"
        | "document_mention"
        | "tabbed_canvas_updated"
        | "welcome_party"
        | "huddle_thread" => Class::Skipped(Skip::Notice),
        _ if NOTICE_FAMILIES.iter().any(|family| subtype.starts_with(family)) => {
            Class::Skipped(Skip::Notice)
        }
        _ => Class::Skipped(Skip::UnknownSubtype),
    }
}

/// Reads messages into pages, and reports each person once rather than on
/// every message. Its pages must therefore be committed in order.
#[derive(Default)]
pub struct MessageReader {
    /// What was last reported of each id: a `user_profile`, as Slack wrote it.
    reported: HashMap<String, String>,
    resources: Vec<&'static Resource>,
}

impl MessageReader {
    pub fn new(resources: &[&'static Resource]) -> Self {
        Self { resources: resources.to_vec(), ..Self::default() }
    }

    pub fn read<'a>(&mut self, messages: impl IntoIterator<Item = Object<'a>>) -> Page {
        let mut page = Page::default();
        messages.into_iter().for_each(|message| self.add(&message, &mut page));
        page
    }

    fn add(&mut self, message: &Object<'_>, page: &mut Page) {
        // Even a notice can carry a name that the member list no longer has.
        if let Some(id) = message.text("user") {
            self.report(&id, message.get("user_profile"), &mut page.people);
        }
        let subtype = message.text("subtype").unwrap_or_default();
        let body = match classify(&subtype) {
            Class::Content
                if message.fields().map(|(_, value)| value.source().len()).sum::<usize>()
                    > LARGEST_MESSAGE =>
            {
                Body::Skipped(Skip::TooLarge)
            }
            Class::Content => Body::Post(self.post(message, &subtype, &mut page.people)),
            Class::Skipped(skip) => Body::Skipped(skip),
            Class::Tombstone => Body::Deleted,
            Class::LoggedEdit => return page.unplaced.push(Skip::EditLog),
            Class::LoggedDeletion => {
                let sent = message.moment("original_ts").or_else(|| message.moment("deleted_ts"));
                page.withdrawn
                    .extend(sent.or_else(|| message.object("previous_message")?.moment("ts")));
                return page.unplaced.push(Skip::EditLog);
            }
        };
        let Some(sent) = message.moment("ts") else {
            return page.unplaced.push(Skip::NoTimestamp);
        };
        // Slack writes a `thread_ts` of zero on some messages that are in no thread.
        let thread =
            message.moment("thread_ts").filter(|thread| thread.micros() > 0).unwrap_or(sent);
        if matches!(body, Body::Post(_)) {
            self.add_items(message, thread, sent, page);
        }
        page.records.push(Record {
            thread,
            sent,
            edited: message.object("edited").and_then(|edit| edit.moment("ts")),
            replies: if thread == sent { replies(message) } else { None },
            is_broadcast: thread != sent && subtype.ends_with("_broadcast"),
            body,
        });
        message.log_dropped("message");
    }

    fn add_items(&mut self, message: &Object<'_>, thread: Moment, sent: Moment, page: &mut Page) {
        for index in 0..self.resources.len() {
            let resource = self.resources[index];
            let Place::Messages(fields, read) = resource.place else { continue };
            let values = fields.iter().filter_map(|field| message.get(field));
            for item in values.flat_map(|value| resource.items_in(value, read)) {
                item.people().for_each(|id| self.report(id, None, &mut page.people));
                page.items.push(Item { thread: Some(thread), message: Some(sent), ..item });
            }
        }
    }

    fn post(&mut self, message: &Object<'_>, subtype: &str, people: &mut Vec<Profile>) -> Post {
        let is_from_app = message.has("bot_id") || subtype == "bot_message";
        let files: Vec<Object<'_>> =
            message.objects("files").chain(message.object("file")).collect();
        let attachments: Vec<Object<'_>> = message.objects("attachments").collect();

        let mut draft = Draft::default();
        if let Some(file) = message.object("file") {
            // Slack wrote the file's name into the text of messages in this old form.
            draft.file_names.extend(
                ["name", "title"].iter().filter_map(|key| file.text(key)).map(String::from),
            );
        }
        let text = message.text("text");
        if text.is_none() || (is_from_app && blocks::has_layout(message)) {
            blocks::push_blocks(&mut draft, message);
        }
        if draft.text.is_empty() {
            let text = text.or_else(|| message.object("comment")?.text("comment"));
            draft.push_markup(&text.unwrap_or_default());
        }
        if is_from_app {
            attachments
                .iter()
                .for_each(|attachment| blocks::push_attachment(&mut draft, attachment));
        }

        draft.text.mentions().for_each(|id| self.report(id, None, people));
        people.extend(
            draft.handles.iter().map(|(id, handle)| user::met(id).with(AliasKind::Handle, handle)),
        );
        Post {
            sender: self.sender(message, subtype, people),
            is_from_app,
            text: draft.text,
            file_types: files.iter().map(file_type).collect(),
            is_forward: attachments.iter().any(|attachment| attachment.flag("is_share")),
        }
    }

    fn sender(&mut self, message: &Object<'_>, subtype: &str, people: &mut Vec<Profile>) -> String {
        let bot = message.text("bot_id").or_else(|| (subtype == "bot_message").then(|| "B".into()));
        let commenter = message.object("comment").and_then(|comment| comment.text("user"));
        match (commenter.or_else(|| message.text("user")), bot, message.text("username")) {
            // A bridge posts for many people, so each username is a sender of its own.
            (_, Some(bot), Some(username)) => {
                let id = format!("{bot}/{username}");
                self.report_bot(&id, AliasKind::PostedAs, || Some(username.into_owned()), people);
                id
            }
            (Some(user), ..) => {
                self.report(&user, None, people);
                user.into_owned()
            }
            (None, Some(bot), None) => {
                let name = || Some(message.object("bot_profile")?.text("name")?.into_owned());
                self.report_bot(&bot, AliasKind::RealName, name, people);
                bot.into_owned()
            }
            (None, None, _) => {
                let mut nobody = user::met(NOBODY);
                nobody.status.standing = Standing::NotFound;
                people.push(nobody);
                NOBODY.to_owned()
            }
        }
    }

    fn report(&mut self, id: &str, profile: Option<Json<'_>>, people: &mut Vec<Profile>) {
        if self.is_news(id, profile.map_or("", Json::source)) {
            people.push(user::with_names(
                user::met(id),
                &profile.and_then(Json::object).unwrap_or_default(),
            ));
        }
    }

    fn report_bot(
        &mut self,
        id: &str,
        kind: AliasKind,
        name: impl FnOnce() -> Option<String>,
        people: &mut Vec<Profile>,
    ) {
        let name = name().unwrap_or_default();
        if self.is_news(id, &name) {
            let mut bot = user::met("B").with(kind, &name);
            bot.id = id.to_owned();
            people.push(bot);
        }
    }

    fn is_news(&mut self, id: &str, details: &str) -> bool {
        let is_news =
            self.reported.get(id).is_none_or(|last| !details.is_empty() && last != details);
        if is_news {
            self.reported.insert(id.to_owned(), details.to_owned());
        }
        is_news
    }
}

/// An export lists the replies, and its `reply_count` can be off.
fn replies(parent: &Object<'_>) -> Option<Replies> {
    let latest = parent.moment("latest_reply");
    let listed: Vec<_> = parent.objects("replies").filter_map(|reply| reply.moment("ts")).collect();
    let count = if listed.is_empty() {
        parent.count("reply_count")?
    } else {
        listed.len().try_into().ok()?
    };
    let latest = listed.into_iter().max().or(latest).filter(|_| count > 0);
    Some(Replies { count, latest: latest.unwrap_or_default() })
}

pub(super) fn file_type(file: &Object<'_>) -> &'static str {
    let given = file.text("filetype").unwrap_or_default();
    FILE_TYPES.iter().find(|known| known.eq_ignore_ascii_case(&given)).unwrap_or(&"other")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{super::markup::shown, *};

    fn read(mut message: Value) -> Page {
        message["ts"] = json!("10.000100");
        MessageReader::default().read([serde_json::from_str(&message.to_string()).unwrap()])
    }

    fn post(message: Value) -> Post {
        match read(message).records.remove(0).body {
            Body::Post(post) => post,
            other => panic!("not a post: {other:?}"),
        }
    }

    #[test]
    fn an_apps_blocks_and_attachments_are_its_text() {
        let post = post(json!({"bot_id": "B1", "text": "fallback",
            "blocks": [{"type": "header", "text": {"text": "Deploy"}}, {"type": "context", "elements": [{"text": "by <@U1>"}]}],
            "attachments": [
                {"title": "Result", "fields": [{"title": "Tests", "value": 12}], "fallback": "unused"},
                {"text": "a preview", "from_url": "https://a.test"},
                {"text": "a private quote", "is_msg_unfurl": true}]}));
        assert_eq!(shown(&post.text), "Deploy\nby {U1}\nResult\nTests: 12");
        assert_eq!((post.sender.as_str(), post.is_forward), ("B1", false));
    }

    #[test]
    fn rich_text_is_read_only_when_there_is_no_text() {
        let leaves = json!([{"type": "text", "text": "An"}, {"type": "text", "text": "n &amp; "}, {"type": "user", "user_id": "U2"}]);
        let blocks = json!([{"type": "rich_text", "elements": [{"type": "rich_text_quote", "elements": leaves}]}]);
        assert_eq!(shown(&post(json!({"user": "U1", "blocks": blocks})).text), "> Ann &amp; {U2}");
        assert_eq!(shown(&post(json!({"user": "U1", "text": "hi", "blocks": blocks})).text), "hi");
    }

    #[test]
    fn an_old_upload_loses_its_file_name_and_teaches_a_handle() {
        let message = json!({"subtype": "file_share", "user": "U1", "file": {"name": "cv.pdf", "title": "My CV", "filetype": "pdf"},
            "text": "<@U1|old.ann> uploaded a file: <https://a.test/x|My CV> (cv.pdf)"});
        assert_eq!(shown(&post(message.clone()).text), "{U1} uploaded a file: {file} ({file})");
        assert_eq!(read(message).people[1].aliases, [(AliasKind::Handle, "old.ann".to_owned())]);
    }

    #[test]
    fn a_message_past_the_limit_is_counted_and_not_read() {
        let page = read(json!({"user": "U1", "text": "a".repeat(LARGEST_MESSAGE)}));
        assert!(matches!(page.records[0].body, Body::Skipped(Skip::TooLarge)));
    }

    #[test]
    fn each_username_of_a_bridge_is_its_own_sender() {
        let sender = |name| {
            post(json!({"subtype": "bot_message", "bot_id": "B1", "username": name, "text": "hi"}))
                .sender
        };
        assert_ne!(sender("Ann"), sender("Bo"));
    }
}
