//! What a feed has fetched: digests for good, and scrubbed bodies until their instalment is sealed.

use foldhash::HashSet;
use rusqlite::OptionalExtension;

use super::{Lookup, Store, SyncNumber, codec::Packed};
use crate::{error::Result, pseudonym::RecordId, text::Scrubbed, time::Moment};

/// Sealing takes parts in lots of about this many bytes.
const LOT_BYTES: usize = 1 << 20;

/// Numbers the tries of one instalment, so that the parts of one that failed are left out.
pub type Try = i64;

#[derive(Default)]
pub struct HeldEndpoint {
    pub round: SyncNumber,
    pub sent_in: SyncNumber,
    pub digests: Vec<i64>,
}

pub struct Fetched {
    pub endpoint: RecordId,
    pub line: i64,
    pub status: u16,
    pub at: Moment,
}

pub struct StoredPart {
    pub number: u32,
    /// The label and the body. `None` for a part that the answer no longer has.
    pub content: Option<(Scrubbed, Scrubbed)>,
}

impl Store {
    pub fn put_part(&self, attempt: Try, part: &StoredPart) -> Result<()> {
        let (label, body) =
            part.content.as_ref().map(|(label, body)| (label.as_str(), body.as_str())).unzip();
        self.execute("INSERT INTO part VALUES (?, ?, ?, ?)", (attempt, part.number, label, body))
            .map(drop)
    }

    pub fn put_fetched(&self, attempt: Try, fetched: &Fetched, digests: &[i64]) -> Result<()> {
        let Fetched { endpoint, line, status, at } = fetched;
        let values = (attempt, endpoint.as_str(), line, status, at, Packed(digests));
        self.execute("INSERT INTO fetched VALUES (?, ?, ?, ?, ?, ?)", values).map(drop)
    }

    /// Has every part deleted of the next endpoints that `round` has not reached, but for the `kept`.
    /// Returns where to go on from, or `None` if there were no more.
    pub fn stage_removals(
        &self,
        round: SyncNumber,
        after: Option<RecordId>,
        kept: &HashSet<RecordId>,
    ) -> Result<Option<RecordId>> {
        let sql =
            "SELECT id, digests FROM endpoint WHERE round != ? AND id > ? ORDER BY id LIMIT 100000";
        let after = after.as_ref().map_or("", RecordId::as_str);
        let unlisted: Vec<(RecordId, Packed<Vec<i64>>)> =
            self.query(sql, (round, after), |row| row.try_into())?;
        for (attempt, (endpoint, Packed(digests))) in
            (0..).zip(&unlisted).filter(|(_, (id, _))| !kept.contains(id))
        {
            (0..digests.len() as u32).try_for_each(|number| {
                self.put_part(attempt, &StoredPart { number, content: None })
            })?;
            let fetched = Fetched { endpoint: *endpoint, line: 0, status: 0, at: Moment::START };
            self.put_fetched(attempt, &fetched, &vec![0; digests.len()])?;
        }
        Ok(unlisted.last().map(|(id, _)| *id))
    }

    /// The next lot of waiting parts. `after` starts at 0, and keeps the place.
    pub fn next_parts(&self, after: &mut i64) -> Result<Vec<(Fetched, StoredPart)>> {
        let mut scan = self.db.prepare_cached(
            "SELECT part.rowid, endpoint, line, status, at, number, label, body
             FROM part CROSS JOIN fetched USING (try) WHERE part.rowid > ? ORDER BY part.rowid",
        )?;
        let (mut rows, mut lot, mut bytes) = (scan.query([*after])?, Vec::new(), 0);
        while bytes < LOT_BYTES
            && let Some(row) = rows.next()?
        {
            let (place, endpoint, line, status, at, number, label, body): (
                _,
                _,
                _,
                _,
                _,
                _,
                Option<String>,
                Option<String>,
            ) = row.try_into()?;
            (*after, bytes) = (place, bytes + 256 + body.as_ref().map_or(0, String::len));
            let content = label.map(Scrubbed::new).zip(body.map(Scrubbed::new));
            lot.push((Fetched { endpoint, line, status, at }, StoredPart { number, content }));
        }
        Ok(lot)
    }

    /// Counts what is waiting as sent. Commit it together with its run.
    pub fn settle_fetched(&self, round: SyncNumber, sync: SyncNumber) -> Result<()> {
        let sql =
            "REPLACE INTO endpoint SELECT endpoint, ?, ?, digests FROM fetched ORDER BY endpoint";
        self.execute(sql, (round, sync))?;
        self.drop_fetched()
    }

    pub fn drop_fetched(&self) -> Result<()> {
        self.execute("DELETE FROM fetched", [])?;
        self.execute("DELETE FROM part", []).map(drop)
    }
}

impl Lookup {
    pub fn endpoint(&self, id: RecordId) -> Result<HeldEndpoint> {
        let mut find =
            self.0.prepare_cached("SELECT round, sent_in, digests FROM endpoint WHERE id = ?")?;
        let held = find.query_row([id.as_str()], |row| {
            let (round, sent_in, Packed(digests)) = row.try_into()?;
            Ok(HeldEndpoint { round, sent_in, digests })
        });
        Ok(held.optional()?.unwrap_or_default())
    }
}
