//! Keyed digests of what rows are made from, by which an unchanged one is known.

use crate::{
    pseudonym::Key,
    source::{Body, Item, Record},
    text::{Mark, Piece, RawText},
};

/// Leaves out reactions, channel names and the roster. `bytes` is scratch space.
pub fn of_record(record: &Record, key: &Key, bytes: &mut Vec<u8>) -> i64 {
    bytes.clear();
    bytes.extend(record.edited.unwrap_or_default().micros().to_le_bytes());
    match &record.body {
        Body::Deleted => return 0,
        Body::Skipped(skip) => bytes.push(*skip as u8),
        Body::Post(post) => {
            push_part(bytes, 0, &post.sender);
            post.file_types.iter().for_each(|file_type| push_part(bytes, 1, file_type));
            push_text(bytes, &post.text);
            bytes.extend([u8::from(post.is_from_app), u8::from(post.is_forward)]);
        }
    }
    key.digest(bytes)
}

pub fn of_item(item: &Item, key: &Key) -> i64 {
    let spelled = |text: &RawText| {
        let mut bytes = Vec::new();
        push_text(&mut bytes, text);
        bytes
    };
    let values: Vec<_> =
        item.values.iter().map(|value| value.map(String::clone, spelled)).collect();
    // Strings and numbers always serialise.
    key.digest(&postcard::to_stdvec(&(values, &item.owner, item.message)).unwrap_or_default())
}

fn push_text(bytes: &mut Vec<u8>, text: &RawText) {
    for piece in text.pieces() {
        match piece {
            Piece::Text(text) => push_part(bytes, 2, text),
            Piece::Mark(Mark::Person(id)) => push_part(bytes, 3, id),
            Piece::Mark(Mark::Channel(id)) => push_part(bytes, 4, id),
            Piece::Mark(Mark::Link { address, label }) => {
                [address, label].iter().for_each(|text| push_part(bytes, 5, text))
            }
            Piece::Mark(Mark::File) => push_part(bytes, 6, ""),
        }
    }
}

/// No UTF-8 text holds a byte above 0xf4, so those mark where parts begin.
fn push_part(bytes: &mut Vec<u8>, tag: u8, text: &str) {
    bytes.push(0xf5 + tag);
    bytes.extend_from_slice(text.as_bytes());
}
