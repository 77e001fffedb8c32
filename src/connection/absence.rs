//! Works out who and what must be in no row, and records what the owner forgets.

use super::{Locked, Saved, Settings, name_list::Aliases};
use crate::{
    error::{Error, Result},
    policy::Absent,
    pseudonym::PersonId,
    roster::{AliasKind, Person, Roster},
    source::slack,
    time::Moment,
};

/// One thing to forget.
#[derive(Clone, Debug)]
pub enum Subject {
    Person(PersonId),
    Message { channel: String, sent: Moment },
    Channel(String),
}

impl Saved {
    /// An entry of `excludePeople` that matches nobody is an error, since a typo would leak. One
    /// that matches several people leaves them all out.
    pub fn absent(&self, settings: &Settings, roster: &Roster) -> Result<Absent> {
        let mut absent = self.forgotten.clone();
        for (index, aliases) in settings.excluded_people.iter().enumerate() {
            let found = meant_by(aliases, roster).into_iter().map(|person| person.pseudonym);
            // Someone from another workspace is on no list until they are met.
            let ids = aliases.iter().filter(|(_, value)| slack::is_person_id(value));
            let people: Vec<_> = found.chain(ids.map(|(_, id)| roster.pseudonym(id))).collect();
            if people.is_empty() {
                return Err(Error::usage(
                    format!("entry {} of `excludePeople` matches nobody", index + 1),
                    "Check its spelling, or give the member ID from their Slack profile. An \
                     address needs the scope users:read.email.",
                ));
            }
            absent.people.extend(people);
        }
        Ok(absent)
    }
}

/// A row of a spreadsheet may say several things of one person. The surest that matches counts.
fn meant_by<'r>(aliases: &Aliases, roster: &'r Roster) -> Vec<&'r Person> {
    let kinds =
        [AliasKind::Address, AliasKind::Handle, AliasKind::RealName, AliasKind::DisplayName];
    let lone = aliases.first().filter(|_| aliases.len() == 1);
    let ranked = kinds.iter().flat_map(|kind| aliases.iter().filter(move |(it, _)| it == kind));
    let mut found = ranked.chain(lone).map(|(_, value)| roster.search(value));
    found.find(|people| !people.is_empty()).unwrap_or_default()
}

impl Locked {
    /// Keeps `subjects` out for good, and erases the store's copies. Returns how many messages
    /// that was. The next seal withdraws their rows, whichever command it belongs to.
    pub(crate) fn forget(&mut self, subjects: &[Subject]) -> Result<usize> {
        let super::Connection { saved, store, .. } = &mut self.connection;
        let transaction = store.begin()?;
        let mut erased = 0;
        for subject in subjects {
            erased += match subject {
                Subject::Person(id) => {
                    saved.forgotten.people.insert(*id);
                    saved.forgotten.items.extend(store.forget_items_of(*id)?);
                    store.forget_sender(*id)?
                }
                Subject::Message { channel, sent } => {
                    saved.forgotten.messages.entry(channel.clone()).or_default().insert(*sent);
                    saved.forgotten.items.extend(store.forget_items_in(channel, *sent..=*sent)?);
                    store.forget_messages(channel, *sent..=*sent)?
                }
                Subject::Channel(id) => {
                    saved.selection.forgotten.insert(id.clone());
                    store.forget_items_in(id, Moment::START..=Moment::END)?;
                    store.forget_messages(id, Moment::START..=Moment::END)?
                }
            };
        }
        saved.save(store)?;
        store.update_state(|state| (state.needs_review, state.owes_withdrawal) = (true, true))?;
        transaction.commit()?;
        Ok(erased)
    }
}
