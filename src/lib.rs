//! Shares an organisation's Slack conversations without sharing who is in them.

pub mod error;
pub mod gate;
mod lexicon;
pub mod pseudonym;
pub mod roster;
pub mod scrub;
pub mod text;
