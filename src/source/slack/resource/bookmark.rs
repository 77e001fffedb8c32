//! `chat_bookmark`

use super::*;
use crate::{
    scrub::repeats_address,
    text::{Mark, Piece},
};

pub static RESOURCE: Resource = Resource {
    word: "bookmarks",
    table: Table {
        name: "chat_bookmark",
        meaning: "With `include=bookmarks`: one row for each bookmark of a shared channel.",
        id: Kind::RecordId,
        fields: &[
            CHANNEL_ID,
            text("title", "Its title. Null for a file, and if it only repeats the link"),
            text("link", "A token, unless `keepLinks` keeps it"),
        ],
    },
    scope: Some("bookmarks:read"),
    place: Place::EachChannel {
        method: Method::listing("bookmarks.list", "bookmarks", 50),
        argument: "channel_id",
        in_export: InExport::Nowhere,
        read,
    },
};

fn read(bookmark: &Object<'_>) -> Vec<Item> {
    let (address, mut link) = (bookmark.text("link"), Draft::default());
    address.iter().for_each(|address| link.push_link(address, ""));
    let is_file = bookmark.text("type").is_some_and(|kind| kind == "file")
        || link.text.pieces().any(|piece| matches!(piece, Piece::Mark(Mark::File)));
    let repeats = bookmark.text("title").zip(address.as_ref());
    let repeats = repeats.is_some_and(|(title, address)| repeats_address(&title, address));
    let title = if is_file || repeats { Value::Text(None) } else { markup(bookmark, "title") };
    let values = [Value::Channel, title, Value::Text(address.map(|_| link.text))];
    Vec::from_iter(id(bookmark, "id").map(|id| Item::new(&RESOURCE.table, id, values)))
}
