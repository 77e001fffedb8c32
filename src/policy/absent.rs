//! People and messages that must be in no row: forgotten since, or opted out beforehand.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{
    pseudonym::{PersonId, RecordId},
    text::{Scrubbed, Token},
    time::Moment,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Absent {
    pub people: BTreeSet<PersonId>,
    /// When each was sent, by the source's id for its channel.
    pub messages: BTreeMap<String, BTreeSet<Moment>>,
    /// What those messages shared, since a canvas outlasts its message.
    pub items: BTreeSet<RecordId>,
}

impl Absent {
    pub fn has_message(&self, channel: &str, sent: Moment) -> bool {
        self.messages.get(channel).is_some_and(|messages| messages.contains(&sent))
    }

    /// How many tokens in `text` are linked to someone absent.
    pub fn links_in(&self, text: &Scrubbed) -> usize {
        if self.people.is_empty() {
            return 0;
        }
        text.mentions().filter(|id| self.people.contains(id)).count()
    }

    /// What others wrote of someone absent stays, but no longer points at them. `None` if
    /// nothing changes.
    pub fn unlink(&self, text: &Scrubbed) -> Option<Scrubbed> {
        if self.links_in(text) == 0 {
            return None;
        }
        let (mut unlinked, mut done) = (String::new(), 0);
        for (place, token) in text.tokens() {
            if matches!(token, Token::Person(Some(id)) if self.people.contains(&id)) {
                unlinked.push_str(&text.as_str()[done..place.start]);
                unlinked.push_str(&Token::Person(None).to_string());
                done = place.end;
            }
        }
        Some(Scrubbed::new(unlinked + &text.as_str()[done..]))
    }
}
