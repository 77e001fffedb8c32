//! One person or bot: as a source describes them, and as the roster keeps them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::pseudonym::PersonId;

/// A stage in the roster's growth. Text scrubbed at one epoch may still hold
/// the names that were learned at a later one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Epoch(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AliasKind {
    /// An id at the source.
    Id,
    /// An email address.
    Address,
    /// What follows the `@` in a typed mention.
    Handle,
    /// The full-name field, as typed. It may be one word, or carry extras.
    RealName,
    /// The display-name field, as typed. It often carries extras.
    DisplayName,
    /// The first-name or the last-name field.
    NamePart,
    /// The name under which a bot posted, which may or may not be a person's.
    PostedAs,
}

/// Something that a person is, or once was, called.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Alias {
    pub kind: AliasKind,
    pub value: String,
    pub learned: Epoch,
}

/// How the roster came to know someone, from the least to the best informed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Standing {
    /// Named by the owner, and not in the workspace. Has no row and no linked token.
    Named,
    /// In the export that the API's history began from, and not met in any message.
    Listed,
    /// Met in a message, and not yet looked up.
    #[default]
    Seen,
    /// Looked up, in vain.
    NotFound,
    /// Looked up.
    Found,
    /// On the member list.
    Member,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Status {
    pub standing: Standing,
    pub is_bot: bool,
    pub is_deactivated: bool,
    pub is_external: bool,
}

/// What a source says of someone at one moment.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Profile {
    pub id: String,
    pub status: Status,
    pub aliases: Vec<(AliasKind, String)>,
}

impl Profile {
    pub fn new(id: impl Into<String>, status: Status) -> Self {
        Self { id: id.into(), status, aliases: Vec::new() }
    }

    pub fn has_address(&self) -> bool {
        self.aliases.iter().any(|(kind, _)| *kind == AliasKind::Address)
    }

    /// Adds an alias, unless it is blank or already there.
    pub fn with(mut self, kind: AliasKind, value: &str) -> Self {
        let value = value.trim();
        if !value.is_empty() && !self.aliases.iter().any(|(k, v)| *k == kind && v == value) {
            self.aliases.push((kind, value.to_owned()));
        }
        self
    }
}

/// Everything that the roster has ever learned of someone.
#[derive(Clone)]
pub struct Person {
    pub id: String,
    pub pseudonym: PersonId,
    pub status: Status,
    /// The id is among them. Of each kind, the current one comes first.
    pub aliases: Vec<Alias>,
}

impl Person {
    pub fn aliases_of(&self, kind: AliasKind) -> impl Iterator<Item = &str> {
        self.aliases
            .iter()
            .filter(move |alias| alias.kind == kind)
            .map(|alias| alias.value.as_str())
    }

    /// The fullest name that they have now, for the owner's eyes.
    pub fn name(&self) -> Option<&str> {
        let kinds =
            [AliasKind::RealName, AliasKind::DisplayName, AliasKind::PostedAs, AliasKind::Handle];
        kinds.into_iter().find_map(|kind| self.aliases_of(kind).next())
    }

    pub(super) fn has(&self, kind: AliasKind, value: &str) -> bool {
        self.aliases_of(kind).any(|known| known == value)
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Profile({} aliases)", self.aliases.len())
    }
}

impl fmt::Debug for Person {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Person({})", self.pseudonym)
    }
}
