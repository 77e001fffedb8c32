//! Text that the scrubber made, and the tokens that stand in it.

use std::{fmt, ops::Range};

use crate::pseudonym::PersonId;

/// The scrubber's output. It may be stored, but only the gate lets it leave.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scrubbed(String);

impl Scrubbed {
    /// For the scrubber, and for the store reading back what the scrubber made.
    pub(crate) fn new(text: String) -> Self {
        Self(text)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Every token, with its place. Source text that imitates a token gets
    /// round brackets on entry, so these are exactly the replacements.
    pub fn tokens(&self) -> impl Iterator<Item = (Range<usize>, Token<'_>)> {
        Token::find_all(&self.0)
    }

    /// The people who have a linked token here, as often as they have one.
    pub fn mentions(&self) -> impl Iterator<Item = PersonId> {
        self.tokens().filter_map(|(_, token)| match token {
            Token::Person(id) => id,
            _ => None,
        })
    }
}

impl fmt::Display for Scrubbed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What stands in the place of something that was taken out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// Linked to a `chat_user` row only when it is certain who is meant.
    Person(Option<PersonId>),
    /// With the registrable domain, unless that holds a name.
    Link(Option<&'a str>),
    Channel,
    File,
    Email,
    Phone,
    Card,
    Iban,
    NationalId,
    Ip,
    Handle,
    Secret,
    Redacted,
}

impl<'a> Token<'a> {
    /// Every kind of token, without a link or a domain.
    pub const KINDS: [Token<'static>; 13] = [
        Token::Person(None),
        Token::Link(None),
        Token::Channel,
        Token::File,
        Token::Email,
        Token::Phone,
        Token::Card,
        Token::Iban,
        Token::NationalId,
        Token::Ip,
        Token::Handle,
        Token::Secret,
        Token::Redacted,
    ];

    /// `[LINK `, the longest domain name, and `]`.
    const LONGEST: usize = 260;

    pub fn label(&self) -> &'static str {
        match self {
            Self::Person(_) => "PERSON",
            Self::Link(_) => "LINK",
            Self::Channel => "CHANNEL",
            Self::File => "FILE",
            Self::Email => "EMAIL",
            Self::Phone => "PHONE",
            Self::Card => "CARD",
            Self::Iban => "IBAN",
            Self::NationalId => "NATIONAL_ID",
            Self::Ip => "IP",
            Self::Handle => "HANDLE",
            Self::Secret => "SECRET",
            Self::Redacted => "REDACTED",
        }
    }

    pub(crate) fn find_all(text: &'a str) -> impl Iterator<Item = (Range<usize>, Token<'a>)> {
        memchr::memchr_iter(b'[', text.as_bytes()).filter_map(|open| {
            let ahead = &text.as_bytes()[open + 1..text.len().min(open + Self::LONGEST)];
            let close = open + 1 + memchr::memchr2(b']', b'[', ahead)?;
            let token = Self::parse(text[open..=close].strip_prefix('[')?.strip_suffix(']')?)?;
            Some((open..close + 1, token))
        })
    }

    fn parse(inside: &'a str) -> Option<Self> {
        if let Some(id) = inside.strip_prefix("PERSON_") {
            return PersonId::parse(id).map(|id| Self::Person(Some(id)));
        }
        if let Some(domain) = inside.strip_prefix("LINK ") {
            let is_domain = !domain.is_empty() && !domain.contains(char::is_whitespace);
            return is_domain.then_some(Self::Link(Some(domain)));
        }
        Token::KINDS.into_iter().find(|kind| kind.label() == inside)
    }
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Person(Some(id)) => write!(f, "[PERSON_{id}]"),
            Self::Link(Some(domain)) => write!(f, "[LINK {domain}]"),
            _ => write!(f, "[{}]", self.label()),
        }
    }
}
