//! The text of Block Kit blocks and of attachments.

use super::markup::Draft;
use crate::{
    json::{Json, Object},
    text::Mark,
};

/// Slack's own blocks nest four deep. Anything below this is left out.
const DEEPEST: usize = 16;

/// Whether the blocks hold more than the `rich_text` that repeats `text`.
pub fn has_layout(message: &Object<'_>) -> bool {
    message
        .objects("blocks")
        .any(|block| block.text("type").is_some_and(|kind| kind != "rich_text"))
}

pub fn push_blocks(draft: &mut Draft, holder: &Object<'_>) {
    for block in holder.objects("blocks") {
        match block.text("type").as_deref() {
            Some("rich_text") => push_rich_text(draft, &block, 0),
            Some("table") => push_table(draft, &block),
            // Buttons and pictures say nothing, and may carry a file's name.
            Some("actions" | "input" | "image" | "file") => {}
            _ => {
                let own = ["title", "text"].into_iter().filter_map(|key| block.get(key));
                let lists =
                    ["fields", "elements"].into_iter().filter_map(|key| block.get(key)?.list());
                for value in own.chain(lists.flatten()) {
                    let text = value.text().or_else(|| value.object()?.text("text"));
                    draft.push_line(&text.unwrap_or_default());
                }
            }
        }
    }
}

/// Adds an app's attachment, unless it previews a link or quotes a message.
pub fn push_attachment(draft: &mut Draft, attachment: &Object<'_>) {
    const FLAGS: [&str; 5] =
        ["is_share", "is_msg_unfurl", "is_reply_unfurl", "is_app_unfurl", "is_file_attachment"];
    const FIELDS: [&str; 5] =
        ["from_url", "original_url", "app_unfurl_url", "channel_id", "message_blocks"];
    if FLAGS.iter().any(|key| attachment.flag(key)) || FIELDS.iter().any(|key| attachment.has(key))
    {
        return;
    }
    let mut own = Draft::default();
    for key in ["pretext", "title", "text"] {
        own.push_line(&attachment.text(key).unwrap_or_default());
    }
    for field in attachment.objects("fields") {
        let value = field.text("value").or_else(|| number(field.get("value")?).map(Into::into));
        let parts: Vec<_> = [field.text("title"), value].into_iter().flatten().collect();
        own.push_line(&parts.join(": "));
    }
    push_blocks(&mut own, attachment);
    if own.text.is_empty() {
        own.push_line(&attachment.text("fallback").unwrap_or_default());
    }
    draft.text.push_line(own.text);
    draft.handles.append(&mut own.handles);
}

fn number(value: Json<'_>) -> Option<&str> {
    Some(value.source()).filter(|source| source.parse::<f64>().is_ok())
}

fn push_table(draft: &mut Draft, table: &Object<'_>) {
    for row in table.get("rows").and_then(Json::list).into_iter().flatten() {
        draft.text.end_line();
        for (column, cell) in row.objects().into_iter().flatten().enumerate() {
            draft.text.push_str(if column == 0 { "" } else { " | " });
            draft.text.push_str(&cell.text("text").unwrap_or_default());
            cell.objects("elements").for_each(|section| push_children(draft, &section, 0));
        }
    }
}

fn push_children(draft: &mut Draft, parent: &Object<'_>, depth: usize) {
    if depth < DEEPEST {
        parent.objects("elements").for_each(|child| push_rich_text(draft, &child, depth + 1));
    }
}

fn push_rich_text(draft: &mut Draft, element: &Object<'_>, depth: usize) {
    let field = |key| element.text(key).unwrap_or_default();
    let mut on_own_line = |before: &str, content: &Object<'_>, after: &str| {
        draft.text.end_line();
        draft.text.push_str(before);
        push_children(draft, content, depth);
        draft.text.push_str(after);
    };
    match &*field("type") {
        "rich_text_section" => on_own_line("", element, ""),
        "rich_text_quote" => on_own_line("> ", element, ""),
        "rich_text_preformatted" => on_own_line("```", element, "```"),
        "rich_text_list" => {
            element.objects("elements").for_each(|item| on_own_line("• ", &item, ""))
        }
        "user" if element.has("user_id") => {
            draft.text.push_mark(Mark::Person(field("user_id").into()))
        }
        "channel" => draft.text.push_mark(Mark::Channel(field("channel_id").into())),
        "link" | "message_mention" => draft.push_link(&field("url"), &field("text")),
        "usergroup" => draft.text.push_str("@group"),
        "broadcast" => draft.text.push_str(&format!("@{}", field("range"))),
        "emoji" => draft.text.push_str(&format!(":{}:", field("name"))),
        "date" => draft.text.push_str(&field("fallback")),
        "color" => draft.text.push_str(&field("value")),
        _ => {
            draft.text.push_str(&field("text"));
            push_children(draft, element, depth);
        }
    }
}
