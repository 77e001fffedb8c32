//! A walk down one channel's history, from newer messages to older.

use std::ops::Range;

use super::{
    Method,
    client::{Answer, Arguments},
    refusal::Refusal,
};
use crate::{source::Record, time::Moment};

const LARGEST_PAGE: u32 = 999;
/// Empty pages with a cursor are normal, but not this many in a row.
const MOST_EMPTY_PAGES: u32 = 200;

#[derive(Clone, Debug)]
pub struct Walk {
    /// The bounds that the cursor belongs to.
    asked: Range<Moment>,
    cursor: Option<String>,
    /// The part of `asked` that is still to be read.
    pub left: Range<Moment>,
    empty_pages: u32,
    restarts: u32,
}

/// What one page showed.
pub struct Step {
    pub covered: Range<Moment>,
    /// The part of `covered` in which a message that is absent has been deleted.
    pub complete: Range<Moment>,
}

impl Walk {
    pub fn new(range: Range<Moment>) -> Self {
        Self { asked: range.clone(), cursor: None, left: range, empty_pages: 0, restarts: 0 }
    }

    /// Both bounds always go, since with `oldest` alone Slack may page from the other end.
    pub fn arguments(&self, channel: &str) -> Arguments {
        let mut arguments = vec![
            ("channel", channel.to_owned()),
            ("oldest", self.asked.start.previous().to_decimal()),
            ("latest", self.asked.end.to_decimal()),
            ("limit", LARGEST_PAGE.to_string()),
        ];
        arguments.extend(self.cursor.clone().map(|cursor| ("cursor", cursor)));
        arguments
    }

    pub fn advance(&mut self, answer: &Answer, records: &[Record]) -> Result<Step, Refusal> {
        let top = self.left.end;
        let oldest_shown = records
            .iter()
            .map(|record| record.sent)
            .min()
            .unwrap_or(top)
            .clamp(self.left.start, top);
        let is_last = answer.cursor.is_none() && !answer.has_more;
        self.empty_pages = if oldest_shown == top { self.empty_pages + 1 } else { 0 };
        if !is_last && self.empty_pages > if answer.cursor.is_some() { MOST_EMPTY_PAGES } else { 1 }
        {
            return Err(Refusal::endless(Method::HISTORY));
        }
        let bottom = if is_last { self.left.start } else { oldest_shown };
        self.left.end = bottom;
        self.cursor.clone_from(&answer.cursor);
        if self.cursor.is_none() {
            self.asked = self.left.clone();
        }
        Ok(Step {
            covered: bottom..top,
            complete: if answer.is_limited { oldest_shown } else { bottom }..top,
        })
    }

    /// Whether the last page was empty with more to come, so that stopping here would waste it.
    pub fn has_stalled(&self) -> bool {
        self.empty_pages > 0 && !self.left.is_empty()
    }

    /// Goes on by time rather than by cursor. False once that has been tried too often.
    pub fn restart(&mut self) -> bool {
        *self = Self { restarts: self.restarts + 1, ..Self::new(self.left.clone()) };
        self.restarts <= Refusal::MOST_RESTARTS
    }
}
