//! The channels that have been chosen, and how far each has been read.

use super::{Store, codec::Packed};
use crate::{
    error::Result,
    source::{Channel, Coverage},
    time::Moment,
};

/// Stands for a channel in the keys of other tables.
pub type ChannelNumber = u32;

/// How a channel stood when a sync last finished.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Chosen, and not yet shared.
    New = 0,
    Shared = 1,
    /// Shared once, and no longer read.
    Lost = 2,
}

impl Access {
    pub(super) const ALL: [Self; 3] = [Self::New, Self::Shared, Self::Lost];
}

#[derive(Clone, Debug)]
pub struct StoredChannel {
    pub number: ChannelNumber,
    /// As it was when it could last be read.
    pub channel: Channel,
    pub access: Access,
    pub coverage: Coverage,
    /// The earliest thread that has changed since the last seal.
    pub changed_from: Option<Moment>,
    pub has_messages: bool,
}

impl Store {
    pub fn channels(&self) -> Result<Vec<StoredChannel>> {
        let sql = "SELECT number, id, name, kind, access, coverage, changed_from,
                          EXISTS (SELECT 1 FROM message WHERE channel = number)
                   FROM channel ORDER BY number";
        self.query(sql, [], |row| {
            Ok(StoredChannel {
                number: row.get(0)?,
                channel: Channel { id: row.get(1)?, name: row.get(2)?, kind: row.get(3)? },
                access: row.get(4)?,
                coverage: row
                    .get::<_, Option<Packed<Coverage>>>(5)?
                    .map(|packed| packed.0)
                    .unwrap_or_default(),
                changed_from: row.get(6)?,
                has_messages: row.get(7)?,
            })
        })
    }

    pub fn note_channels(&self, channels: &[Channel]) -> Result<()> {
        for Channel { id, name, kind } in channels {
            self.execute(
                "INSERT INTO channel (id, name, kind) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET name = ?2, kind = ?3",
                (id, name, kind.word()),
            )?;
        }
        Ok(())
    }

    pub fn set_access(&self, channel: ChannelNumber, access: Access) -> Result<()> {
        self.execute("UPDATE channel SET access = ? WHERE number = ?", (access, channel)).map(drop)
    }

    pub(super) fn cover(
        &self,
        channel: ChannelNumber,
        change: impl FnOnce(&mut Coverage),
    ) -> Result<()> {
        let sql = "SELECT coverage FROM channel WHERE number = ? AND coverage IS NOT NULL";
        let found: Vec<Packed<Coverage>> = self.query(sql, [channel], |row| row.get(0))?;
        let mut coverage = found.into_iter().next().map(|packed| packed.0).unwrap_or_default();
        change(&mut coverage);
        self.execute(
            "UPDATE channel SET coverage = ? WHERE number = ?",
            (Packed(coverage), channel),
        )
        .map(drop)
    }

    pub(super) fn note_change(&self, channel: ChannelNumber, thread: Moment) -> Result<()> {
        let sql = "UPDATE channel SET changed_from = ?2 WHERE number = ?1 AND (changed_from IS NULL OR changed_from > ?2)";
        self.execute(sql, (channel, thread)).map(drop)
    }

    pub fn clear_changes(&self) -> Result<()> {
        self.execute("UPDATE channel SET changed_from = NULL WHERE changed_from IS NOT NULL", [])
            .map(drop)
    }
}
