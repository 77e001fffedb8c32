//! What the black-box tests and the API benchmark share. None of it uses the `datayield` library:
//! it is written from Slack's documentation and from the published output format.
//!
//! A [`Workspace`] is the truth. A fake Slack [`Server`] and an [`Export`] are two views of it. An
//! [`Agent`] runs the real binary, and [`Output`] reads what arrived. A [`Scene`] holds one of each.

pub mod agent;
pub mod bucket;
pub mod busy;
pub mod cast;
pub mod data_file;
pub mod export;
pub mod feed;
pub mod fiction;
#[allow(dead_code, reason = "the API benchmark uses the rest")]
pub mod limiter;
pub mod output;
pub mod receiver;
pub mod relay;
pub mod render;
pub mod scene;
pub mod server;
pub mod slack;
pub mod workspace;

pub use agent::{Agent, Outcome};
pub use cast::*;
pub use export::Export;
pub use output::Output;
pub use receiver::Receiver;
pub use scene::{NAME, Scene};
pub use serde_json::{Value, json};
pub use server::{Fault, Request, Server};
pub use slack::{HISTORY, MEMBERS, Paging, REPLIES, USER_INFO};
pub use workspace::{DAY, Kind, Member, Posted, Ts, Workspace};
