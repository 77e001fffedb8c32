//! Where conversations come from.
//!
//! A [`Source`] first gives a [`Survey`]: who is in the workspace, and which
//! of the chosen channels it can read. It then hands [`Page`]s to a [`Sink`].
//! It knows nothing of scrubbing or of the store.

mod channel;
mod coverage;
mod held;
pub mod http;
mod item;
mod page;
mod sample;
pub mod slack;

use std::{ops::Range, time::Duration};

pub use channel::{Channel, ChannelKind, Selection};
pub use coverage::Coverage;
pub use held::{Held, HeldChannel, HeldThread, ThreadState};
pub use item::{Item, Listing, Value};
pub use page::{Body, Page, Post, Record, Replies, Scope, Skip};
pub use sample::{Sample, Sampled};
pub(crate) use sample::{in_turn, spread};

use self::slack::Resource;
use crate::{error::Result, roster::Profile, table::Table, time::Moment};

pub trait Source {
    /// Identifies the workspace, if the source says.
    fn workspace(&self) -> Option<&str>;

    /// Refuses if the source is known not to show people's email addresses.
    fn check_addresses(&self) -> Result<()>;

    /// Refuses if the token lacks a scope for one of them. Says which this source never holds.
    fn check_resources(&self, resources: &[&Resource]) -> Result<Option<String>>;

    /// The channels that `entries`, each an id or a name, stand for. Those in
    /// `to_read` are tested for reading; the others are never touched.
    fn find_channels(&self, entries: &[String], to_read: bool) -> Result<Vec<Vec<Channel>>>;

    /// Which of the selected channels can be read today.
    fn survey(&self, selection: &Selection) -> Result<Survey>;

    /// The whole member list, or an error: never a part of it.
    fn members(&self) -> Result<Vec<Profile>>;

    /// The time at a live source. A snapshot has none.
    fn now(&self) -> Option<Moment>;

    fn read(&self, plan: Plan<'_>, sink: &dyn Sink) -> Result<Gaps>;

    /// Reads a little, quickly. The pages have no scope: they are for showing, not for storing.
    fn sample(&self, sample: &Sample<'_>, sink: &dyn Sink) -> Result<Sampled>;
}

#[derive(Debug, Default)]
pub struct Survey {
    pub channels: Vec<Channel>,
    /// Chosen by the owner but out of reach, by id, with the reason.
    pub out_of_reach: Vec<(String, String)>,
    /// Every channel id that the source showed, chosen or not.
    pub channel_ids: Vec<String>,
    pub workspace_ids: Vec<String>,
    /// What the owner should know, each with its next step.
    pub notes: Vec<String>,
}

/// What one reading is to cover.
pub struct Plan<'a> {
    pub channels: &'a [Channel],
    pub resources: &'a [&'static Resource],
    pub dates: Range<Moment>,
    pub lookback: Duration,
    pub sweep_calls: u32,
    /// Empty for a snapshot, which is read whole.
    pub held: Held,
}

/// What a reading left out.
#[derive(Debug, Default)]
pub struct Gaps {
    /// Channels of which some part could not be read, by id, with the reason.
    pub unread: Vec<(String, String)>,
    pub notes: Vec<String>,
}

pub trait Sink: Sync {
    /// Takes a page. Pages from one thread are committed in the order given.
    fn accept(&self, channel: &Channel, page: Page) -> Result<()>;

    /// Takes the rows of an optional table, for a channel or else for the workspace.
    fn list(&self, channel: Option<&Channel>, listing: Listing) -> Result<()>;

    /// Whether an item is held at this revision, and so need not be read.
    fn holds(
        &self,
        channel: &Channel,
        table: &Table,
        identity: &str,
        revision: &str,
    ) -> Result<bool>;

    /// Takes people who were looked up.
    fn meet(&self, people: Vec<Profile>) -> Result<()>;

    /// What to call a channel in an error, since its name may hold a person's.
    fn label(&self, channel: &Channel) -> String;
}
