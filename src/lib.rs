//! Shares an organisation's Slack conversations without sharing who is in them.
//!
//! ```text
//! source ─pages─> scrub ─> store ─threads─> seal ─> gate ─> outbox ─> destination
//!                            ^─────────────── receipt ───────────────────┘
//! ```
//!
//! [`sync`] alone knows that order, and three types keep it. [`text::RawText`]
//! cannot be printed or serialised. Only the gate makes [`gate::Passed`], the
//! one thing that the outbox takes. Only a destination makes the
//! [`destination::Receipt`] without which no run counts as sent.
//!
//! To scrub text of your own, see [`filter::Filter`].

pub mod cli;
pub mod connection;
mod demo;
pub mod destination;
pub mod error;
pub mod filter;
pub mod format;
pub mod gate;
pub mod home;
mod json;
mod lexicon;
pub mod net;
pub mod outbox;
pub mod policy;
mod preview;
pub mod progress;
pub mod pseudonym;
mod readback;
pub mod roster;
pub mod schedule;
pub mod scrub;
mod seal;
pub mod source;
pub mod status;
pub mod store;
pub mod summarise;
pub mod sync;
pub mod table;
pub mod text;
pub mod time;
pub mod verify;
mod workers;
