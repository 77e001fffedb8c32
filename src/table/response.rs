//! `http_response`: what an endpoint answered.

use super::{Cell, Kind, Table, column};
use crate::{text::Scrubbed, time::Moment};

pub static TABLE: Table = Table {
    name: "http_response",
    meaning: "From the `http` connector: one row for each part of each endpoint's latest answer. \
              A top-level array, or text, is split into parts of about 1 MiB. A part is sent \
              again only if it has changed.",
    id: Kind::RecordId,
    fields: &[
        column("label", Kind::Text, "The endpoint's `filename`, or else its path, scrubbed"),
        column("status", Kind::Number, "The HTTP status, from 200 to 299"),
        column("fetched_at", Kind::Time, "When this part was fetched"),
        column("part", Kind::Number, "From 0, in the order of the answer"),
        column("body", Kind::Document, "JSON, or text. Each part of an array is an array"),
    ],
};

pub struct Row<'a> {
    pub label: &'a Scrubbed,
    pub status: u16,
    pub fetched_at: Moment,
    pub part: usize,
    pub body: &'a Scrubbed,
}

impl<'a> Row<'a> {
    pub fn cells(self) -> impl IntoIterator<Item = Cell<'a>> {
        let Self { label, status, fetched_at, part, body } = self;
        [label.into(), usize::from(status).into(), fetched_at.into(), part.into(), body.into()]
    }
}
