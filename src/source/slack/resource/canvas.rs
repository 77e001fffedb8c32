//! `canvas`: canvases and huddle notes. The API's `canvases` finds and downloads them.

use std::collections::BTreeSet;

use super::*;
use crate::time::Moment;

pub static RESOURCE: Resource = Resource {
    word: "canvases",
    table: Table {
        name: "canvas",
        meaning: "With `include=canvases`: one row for each canvas in each shared channel that has \
                  it. Its summary comes in a later run than its text.",
        id: Kind::RecordId,
        fields: &[
            CHANNEL_ID,
            column("thread_id", Kind::RecordId, "The thread in which it was shared").or_null(),
            text("title", "Its title"),
            text("text", "Headings, lists, checkboxes and tables are as in Markdown"),
            column("is_truncated", Kind::Flag, "The text was cut to `maxBodyLength`"),
            people("attendees", "Those under a heading Attendees, or else all whom it mentions"),
            column("is_huddle_notes", Kind::Flag, "Slack wrote it from a huddle"),
            time("created_at", "When it was made"),
            time("updated_at", "When it was last edited"),
            text("summary", "By the model in `summaryModel`"),
            text("summary_title", "A short title, by the same model"),
        ],
    },
    scope: Some("files:read"),
    place: Place::Canvases,
};

/// What Slack says of a canvas, short of its text.
pub struct Canvas<'a>(pub Object<'a>);

impl<'a> Canvas<'a> {
    /// `files.list` also gives other files, and those of other channels. In doubt it is not one.
    pub fn is_in(&self, channel: &str) -> bool {
        let has = |key, value: &str| self.0.text(key).is_some_and(|text| text == value);
        let is_canvas = has("filetype", "quip") || has("filetype", "canvas") || has("mode", "quip");
        let mut listed =
            ["channels", "groups", "ims"].into_iter().flat_map(|key| self.0.texts(key));
        let is_shared = listed.any(|id| id == channel) || self.share(channel).is_some();
        is_canvas && (is_shared || has("linked_channel_id", channel))
    }

    /// `None` if Slack does not say when it was edited.
    pub fn revision(&self, channel: &str) -> Option<String> {
        let shared_at = self.share(channel).and_then(|share| share.moment("ts"));
        Some(format!("{} {:?} {shared_at:?}", self.updated()?, self.0.text("title")))
    }

    pub fn item(
        &self,
        identity: &str,
        channel: &str,
        text: RawText,
        attendees: Vec<String>,
    ) -> Item {
        let (file, share) = (&self.0, self.share(channel).unwrap_or_default());
        let values = [
            Value::Channel,
            Value::Thread(share.moment("thread_ts").or_else(|| share.moment("ts"))),
            markup(file, "title"),
            Value::Text(Some(text)),
            Value::IsCut,
            Value::People(BTreeSet::from_iter(attendees).into_iter().collect()),
            Value::Flag(file.flag("is_huddle_canvas")),
            Value::Time(file.moment("created")),
            Value::Time(self.updated()),
            Value::Summary,
            Value::SummaryTitle,
        ];
        let (owner, made) = (id(file, "user"), file.moment("created"));
        file.log_dropped(RESOURCE.table.name);
        Item {
            message: share.moment("ts"),
            owner,
            made,
            ..Item::new(&RESOURCE.table, identity, values)
        }
    }

    fn updated(&self) -> Option<Moment> {
        self.0.moment("updated").max(self.0.moment("edit_timestamp"))
    }

    /// The first message that shared it in the channel.
    fn share(&self, channel: &str) -> Option<Object<'a>> {
        let shares = self.0.object("shares")?;
        let kinds = ["public", "private"].into_iter().filter_map(|kind| shares.object(kind));
        kinds.flat_map(|kind| kind.objects(channel)).min_by_key(|share| share.moment("ts"))
    }
}
