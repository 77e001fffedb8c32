//! Finds whom the owner means.

use super::{AliasKind, Person, Roster, Standing};
use crate::{pseudonym::PersonId, scrub::fold};

impl Roster {
    /// Everyone who answers to `who`: a token, a source's id, an address, an `@handle`, or any
    /// name or part of a name that they have had.
    pub fn search(&self, who: &str) -> Vec<&Person> {
        let who = who.trim();
        let accounts =
            || self.people.iter().filter(|person| person.status.standing > Standing::Named);
        let (token, id) =
            (token_in(who), self.get(&who.to_uppercase()).map(|person| person.pseudonym));
        if let Some(person) =
            accounts().find(|person| [token, id].contains(&Some(person.pseudonym)))
        {
            return vec![person];
        }
        let (wanted, is_handle) = (words(who.trim_start_matches('@')), who.starts_with('@'));
        let answers = |person: &&Person| {
            let aliases = person.aliases.iter();
            aliases.filter(|alias| !is_handle || alias.kind == AliasKind::Handle).any(|alias| {
                let is_name = matches!(alias.kind, AliasKind::RealName);
                let known = words(&alias.value);
                known == wanted || (is_name && wanted.iter().all(|word| known.contains(word)))
            })
        };
        accounts().filter(|_| !wanted.is_empty()).filter(answers).collect()
    }
}

/// Reads `[PERSON_<id>]`, `PERSON_<id>` and the id alone.
fn token_in(who: &str) -> Option<PersonId> {
    let who = who.trim().trim_matches(['[', ']']).to_lowercase();
    PersonId::parse(who.strip_prefix("person_").unwrap_or(&who))
}

fn words(name: &str) -> Vec<String> {
    let words = name.split([' ', ',', '\u{a0}']).filter(|word| !word.is_empty());
    words.map(fold).collect()
}

#[cfg(test)]
mod tests {
    use crate::{
        pseudonym::Key,
        roster::{AliasKind::*, Profile, Roster, Status},
    };

    #[test]
    fn a_person_is_found_however_they_are_given() {
        let mut roster = Roster::new(Key::derive("test"));
        let person = |id, name| Profile::new(id, Status::default()).with(RealName, name);
        roster.learn([
            person("U1", "Zoë Lee").with(Handle, "zoe").with(Address, "zl@example.com"),
            person("U2", "Zoe Ray"),
        ]);
        let found = |who: &str| Vec::from_iter(roster.search(who).iter().map(|it| it.id.clone()));
        let token = format!("[PERSON_{}]", roster.pseudonym("U1"));
        for who in ["u1", "LEE, zoe", "@zoe", "ZL@example.com", "lee", &token] {
            assert_eq!(found(who), ["U1"], "{who}");
        }
        assert_eq!(found("zoe"), ["U1", "U2"]);
        assert!(found("le").is_empty() && found(" ").is_empty());
    }
}
