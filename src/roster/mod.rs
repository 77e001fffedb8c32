//! Everyone ever seen, with every name that they have had.
//!
//! The roster only grows. The scrubber and the gate are each built from it.

mod names;
mod person;
mod search;

use foldhash::HashMap;

pub(crate) use names::Name;
pub use person::{Alias, AliasKind, Epoch, Person, Profile, Standing, Status};

use crate::pseudonym::{Key, PersonId};

#[derive(Clone, Debug)]
pub struct Roster {
    key: Key,
    people: Vec<Person>,
    /// Indexes into `people`, by each id that a person has.
    by_id: HashMap<String, usize>,
    epoch: Epoch,
}

impl Roster {
    pub fn new(key: Key) -> Self {
        Self { key, people: Vec::new(), by_id: HashMap::default(), epoch: Epoch::default() }
    }

    /// People known by their names alone. They get no linked token, so no key is needed.
    pub fn of_names<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let mut roster = Self::new(Key::derive(""));
        roster
            .add_named(names.into_iter().map(|name| vec![(AliasKind::RealName, name.to_owned())]));
        roster
    }

    pub fn people(&self) -> &[Person] {
        &self.people
    }

    /// The epoch of the latest alias.
    pub fn epoch(&self) -> Epoch {
        self.epoch
    }

    pub fn get(&self, id: &str) -> Option<&Person> {
        self.by_id.get(id).map(|&index| &self.people[index])
    }

    /// The pseudonym for an id, known or not.
    pub fn pseudonym(&self, id: &str) -> PersonId {
        self.get(id).map_or_else(|| self.key.person(id), |person| person.pseudonym)
    }

    /// Whether `profile` holds no id and no alias that the roster lacks.
    pub fn knows(&self, profile: &Profile) -> bool {
        self.get(&profile.id).is_some_and(|person| {
            person.status.standing >= profile.status.standing
                && profile.aliases.iter().all(|(kind, value)| person.has(*kind, value))
        })
    }

    /// Takes in what a source said, and returns the people who changed. Any
    /// new alias belongs to a new epoch.
    pub fn learn(&mut self, profiles: impl IntoIterator<Item = Profile>) -> Vec<&Person> {
        let epoch = Epoch(self.epoch.0 + 1);
        let changed: Vec<usize> =
            profiles.into_iter().filter_map(|profile| self.merge(profile, epoch)).collect();
        changed.into_iter().map(|index| &self.people[index]).collect()
    }

    /// Adds people who have names but no account, as if they had been known from the start.
    pub fn add_named(&mut self, people: impl IntoIterator<Item = Vec<(AliasKind, String)>>) {
        let status = Status { standing: Standing::Named, ..Status::default() };
        for aliases in people {
            // The id cannot be typed, so it matches no text and no source's id.
            let id = format!("\0{}", self.people.len());
            self.merge(Profile { id, status, aliases }, Epoch::default());
        }
    }

    /// Keeps the names of these people, and gives them no linked token.
    pub fn unlink(&mut self, is_meant: impl Fn(PersonId) -> bool) {
        let meant = self.people.iter_mut().filter(|person| is_meant(person.pseudonym));
        meant.for_each(|person| person.status.standing = Standing::Named);
    }

    /// Puts back a person whom the store kept.
    pub(crate) fn restore(&mut self, id: String, status: Status, aliases: Vec<Alias>) {
        let pseudonym = self.key.person(&id);
        self.by_id.insert(id.clone(), self.people.len());
        self.people.push(Person { id, pseudonym, status, aliases });
        self.index(self.people.len() - 1);
    }

    fn merge(&mut self, profile: Profile, epoch: Epoch) -> Option<usize> {
        let Profile { id, status, aliases } = profile;
        // Someone met under a second id stays one person, unless the source lists that id apart.
        let known = self.by_id.get(&id).copied();
        let known = known
            .filter(|&index| self.people[index].id == id || status.standing < Standing::Member);
        let mut changed = known.is_none();
        let index = known.unwrap_or_else(|| {
            let alias = Alias { kind: AliasKind::Id, value: id.clone(), learned: epoch };
            self.restore(id, status, vec![alias]);
            self.people.len() - 1
        });

        let person = &mut self.people[index];
        let is_current = status.standing >= person.status.standing.max(Standing::Found);
        if (is_current || status.standing > person.status.standing) && status != person.status {
            (person.status, changed) = (status, true);
        }
        let mut front = 0;
        for (kind, value) in aliases {
            let place =
                person.aliases.iter().position(|alias| alias.kind == kind && alias.value == value);
            let place = place.unwrap_or_else(|| {
                person.aliases.push(Alias { kind, value, learned: epoch });
                changed = true;
                person.aliases.len() - 1
            });
            if is_current && place >= front {
                person.aliases[front..=place].rotate_right(1);
                changed |= place > front;
                front += 1;
            }
        }
        changed.then(|| self.index(index))
    }

    fn index(&mut self, index: usize) -> usize {
        for alias in &self.people[index].aliases {
            self.epoch = self.epoch.max(alias.learned);
            if alias.kind == AliasKind::Id && !self.by_id.contains_key(&alias.value) {
                self.by_id.insert(alias.value.clone(), index);
            }
        }
        index
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn member(name: &str) -> Profile {
        let status = Status { standing: Standing::Member, ..Status::default() };
        Profile::new("U1", status).with(AliasKind::RealName, name).with(AliasKind::Id, "W1")
    }

    fn names(roster: &Roster) -> Vec<&str> {
        roster.people()[0].aliases_of(AliasKind::RealName).collect()
    }

    #[test]
    fn former_names_are_kept_behind_the_current_one() {
        let mut roster = Roster::new(Key::derive("test"));
        roster.learn([member("Ann Lee")]);
        roster.learn([member("Ann Ray")]);
        roster.learn([Profile::new("W1", Status::default()).with(AliasKind::RealName, "Ann Fox")]);
        assert_eq!(names(&roster), ["Ann Ray", "Ann Lee", "Ann Fox"]);
        assert_eq!(roster.people().len(), 1);
        assert_eq!(roster.people()[0].status.standing, Standing::Member);
        assert_eq!(roster.pseudonym("W1"), roster.pseudonym("U1"));
    }

    #[test]
    fn the_epoch_moves_only_with_a_new_alias() {
        let mut roster = Roster::new(Key::derive("test"));
        assert_eq!(roster.learn([member("Ann Lee")]).len(), 1);
        assert_eq!(roster.learn([member("Ann Lee")]).len(), 0);
        assert_eq!(roster.epoch(), Epoch(1));
        roster.learn([member("Ann Ray")]);
        assert_eq!(roster.epoch(), Epoch(2));
    }
}
