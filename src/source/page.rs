//! The unit of reading: one response or one day file, which commits whole.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Item;
use crate::{roster::Profile, text::RawText, time::Moment};

#[derive(Debug, Default)]
pub struct Page {
    /// Senders and mentioned people, with any names that the page gives them.
    pub people: Vec<Profile>,
    pub records: Vec<Record>,
    /// What those messages carry for the optional tables.
    pub items: Vec<Item>,
    /// When the messages were sent that the source says have been deleted.
    pub withdrawn: Vec<Moment>,
    /// Records that are not messages, or that say nothing of when they were sent.
    pub unplaced: Vec<Skip>,
    pub scope: Scope,
}

/// What a page covers. Absence means deletion only where a scope says so.
#[derive(Debug, Default)]
pub enum Scope {
    /// Part of a snapshot of unknown age, such as an export.
    #[default]
    Snapshot,
    /// The first messages of the threads begun in `covered`.
    History {
        covered: Range<Moment>,
        /// The part in which the source hid nothing.
        complete: Range<Moment>,
        /// Threads whose replies have changed and are yet to be read.
        owed: Vec<Moment>,
        read_at: Moment,
    },
    /// The replies of one thread.
    Thread { thread: Moment, replies: Replies, is_complete: bool, read_at: Moment },
    /// A thread that the source would not show, though history says that it has replies.
    ThreadUnavailable { thread: Moment, asked_at: Moment },
    /// A thread that the source would not show, and of which history shows no replies either.
    ThreadGone(Moment),
}

#[derive(Debug)]
pub struct Record {
    /// When the thread's first message was sent, which identifies the thread.
    pub thread: Moment,
    pub sent: Moment,
    pub edited: Option<Moment>,
    /// What a first message says of its replies.
    pub replies: Option<Replies>,
    /// A reply that the channel's history shows too.
    pub is_broadcast: bool,
    pub body: Body,
}

/// Moves whenever a reply is posted or deleted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Replies {
    pub count: u32,
    pub latest: Moment,
}

#[derive(Debug)]
pub enum Body {
    Post(Post),
    Skipped(Skip),
    /// The marker that a deleted message left.
    Deleted,
}

#[derive(Debug)]
pub struct Post {
    /// The source's id for the person or bot.
    pub sender: String,
    pub is_from_app: bool,
    pub text: RawText,
    /// One entry a file, each from [`crate::table::FILE_TYPES`].
    pub file_types: Vec<&'static str>,
    pub is_forward: bool,
}

/// Why a message is not shared. The store keeps the numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Skip {
    Notice = 1,
    UnknownSubtype = 2,
    /// The source shows that a message is there, but not what it says.
    Withheld = 3,
    EditLog = 4,
    NoTimestamp = 5,
    Bot = 6,
    Domain = 7,
    Date = 8,
    Pattern = 9,
    Channel = 10,
    Forgotten = 11,
    TooLarge = 12,
}

impl Skip {
    pub const ALL: [Self; 12] = [
        Self::Notice,
        Self::UnknownSubtype,
        Self::Withheld,
        Self::EditLog,
        Self::NoTimestamp,
        Self::Bot,
        Self::Domain,
        Self::Date,
        Self::Pattern,
        Self::Channel,
        Self::Forgotten,
        Self::TooLarge,
    ];

    pub fn reason(self) -> &'static str {
        match self {
            Self::Notice => "join, leave and other notices",
            Self::UnknownSubtype => "of an unknown subtype",
            Self::Withheld => "withheld by Slack",
            Self::EditLog => "edit-log records",
            Self::NoTimestamp => "without a timestamp",
            Self::Bot => "from bots (excludeBots)",
            Self::Domain => "by the domain rules",
            Self::Date => "outside since and until",
            Self::Pattern => "by excludeMatching",
            Self::Channel => "in channels no longer chosen",
            Self::Forgotten => "forgotten, or by excludePeople",
            Self::TooLarge => "past the limit of 16 MiB for a message",
        }
    }
}
