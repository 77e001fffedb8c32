//! One of several processes that divide a list of endpoints between them.

use crate::pseudonym::{Key, RecordId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Shard {
    /// From 1.
    number: u32,
    of: u32,
}

impl Shard {
    pub fn parse(text: &str) -> Option<Self> {
        let (number, of) = text.split_once('/')?;
        let (number, of) = (number.trim().parse().ok()?, of.trim().parse().ok()?);
        (1..=of).contains(&number).then_some(Self { number, of })
    }

    /// The id is a keyed hash, so it spreads endpoints evenly, and alike under one key.
    pub fn has(self, endpoint: RecordId) -> bool {
        crate::readback::packed_id(&endpoint.into()) % u128::from(self.of)
            == u128::from(self.number - 1)
    }

    /// Ends the name of each of its runs. Shards that belong together differ only before `of`.
    pub fn tag(self, key: &Key) -> String {
        format!("_{}of{}_{:.6}", self.number, self.of, key.record("shards", &[]).as_str())
    }
}
