//! The roster, kept.

use super::{Store, codec::Json};
use crate::{
    error::Result,
    pseudonym::Key,
    roster::{Alias, Profile, Roster, Status},
};

impl Store {
    pub fn roster(&self, key: &Key) -> Result<Roster> {
        let mut roster = Roster::new(key.clone());
        self.query::<(), ()>("SELECT id, details FROM person ORDER BY rowid", [], |row| {
            let Json((status, aliases)): Json<(Status, Vec<Alias>)> = row.get(1)?;
            roster.restore(row.get(0)?, status, aliases);
            Ok(())
        })?;
        Ok(roster)
    }

    /// Teaches `roster` the profiles, and keeps whatever was new to it.
    pub fn learn(&self, roster: &mut Roster, profiles: Vec<Profile>) -> Result<()> {
        for person in roster.learn(profiles) {
            self.execute(
                "INSERT INTO person VALUES (?1, ?2) ON CONFLICT DO UPDATE SET details = ?2",
                (&person.id, Json((person.status, &person.aliases))),
            )?;
        }
        Ok(())
    }
}
