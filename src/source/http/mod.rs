//! Bulk feeds: a list of endpoints on one server, each fetched with a signed request.
//!
//! A feed has no people, channels or history, so it is no [`super::Source`]. It gives the raw
//! [`Part`]s of each answer, and knows nothing of scrubbing or of the store.

mod auth;
mod client;
mod list;
mod shard;
mod split;

use std::path::PathBuf;

pub use self::{
    auth::{Auth, Signer},
    client::{Client, Refusal},
    list::Request,
    shard::Shard,
    split::{Form, Part},
};
use crate::{
    error::Result,
    net::Endpoint,
    pseudonym::{Key, RecordId},
};

pub type Requests<'a> = Box<dyn Iterator<Item = Result<(RecordId, Request)>> + 'a>;

pub struct Feed {
    pub list: PathBuf,
    pub base: Endpoint,
    pub auth: Auth,
    pub concurrency: usize,
    /// The connection that knows the names: its name, or its folder.
    pub roster: Option<String>,
    pub shard: Option<Shard>,
}

impl Feed {
    /// The endpoints of this shard, each with its id, in the order of the list.
    pub fn requests<'a>(&'a self, key: &'a Key) -> Result<Requests<'a>> {
        let all = list::List::open(&self.list, &self.base)?
            .map(|request| request.map(|it| (it.id(key), it)));
        let is_other = |id| self.shard.is_some_and(|shard| !shard.has(id));
        Ok(Box::new(
            all.filter(move |request| !request.as_ref().is_ok_and(|(id, _)| is_other(*id))),
        ))
    }
}
