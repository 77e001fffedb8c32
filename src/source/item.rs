//! A row of an optional table, as a source gives it.

use serde::{Deserialize, Serialize};

use crate::{roster::Profile, table::Table, text::RawText, time::Moment};

#[derive(Debug)]
pub struct Item {
    pub table: &'static Table,
    /// Tells it from the table's other rows in its channel, or on its message. Empty for the row
    /// that stands for the channel itself.
    pub identity: String,
    /// The thread, if it is part of a message and is read with it.
    pub thread: Option<Moment>,
    /// When the message was sent that it belongs to.
    pub message: Option<Moment>,
    /// The source's id for the person with whom it is withdrawn.
    pub owner: Option<String>,
    /// The time that `since` and `until` apply to.
    pub made: Option<Moment>,
    /// What shows that it has changed, if reading it is costly.
    pub revision: String,
    /// One for each of the table's fields.
    pub values: Vec<Value<String, RawText>>,
}

/// A field, with people and text as the source or as the store has them. The store keeps the
/// order of the variants.
#[derive(Debug, Serialize, Deserialize)]
pub enum Value<Person, Text> {
    /// The id of the item's channel.
    Channel,
    /// The id of the item's message. The row exists only while that message is shared.
    Message,
    Owner,
    People(Vec<Person>),
    /// The id of the thread that began then.
    Thread(Option<Moment>),
    Time(Option<Moment>),
    Number(Option<u64>),
    Flag(bool),
    Word(String),
    Text(Option<Text>),
    /// Whether a text of the row was cut to `maxBodyLength`.
    IsCut,
    /// A model's summary of the row's texts, once there is one.
    Summary,
    SummaryTitle,
}

/// The rows of one table, for a channel or for the workspace.
pub struct Listing {
    pub table: &'static Table,
    pub items: Vec<Item>,
    /// The identities of those that are still there, and were not read again.
    pub unread: Vec<String>,
    /// Whether whatever it lacks has been deleted.
    pub is_complete: bool,
    /// From the API, and so at least as new as any export.
    pub is_live: bool,
    pub people: Vec<Profile>,
}

impl Item {
    pub fn new(
        table: &'static Table,
        identity: impl Into<String>,
        values: impl Into<Vec<Value<String, RawText>>>,
    ) -> Self {
        let (thread, message, owner, made, revision) = Default::default();
        let (identity, values) = (identity.into(), values.into());
        Self { table, identity, thread, message, owner, made, revision, values }
    }

    /// The source's id for everyone in it.
    pub fn people(&self) -> impl Iterator<Item = &str> {
        let lists = self.values.iter().flat_map(Value::people).map(String::as_str);
        let mentions = self.values.iter().filter_map(Value::text).flat_map(RawText::mentions);
        lists.chain(mentions).chain(self.owner.as_deref())
    }
}

impl<Person, Text> Value<Person, Text> {
    pub fn people(&self) -> &[Person] {
        if let Self::People(people) = self { people } else { &[] }
    }

    pub fn text(&self) -> Option<&Text> {
        if let Self::Text(text) = self { text.as_ref() } else { None }
    }

    pub fn map<P, T>(
        &self,
        person: impl Fn(&Person) -> P,
        text: impl Fn(&Text) -> T,
    ) -> Value<P, T> {
        match self {
            Self::People(people) => Value::People(people.iter().map(person).collect()),
            Self::Text(value) => Value::Text(value.as_ref().map(text)),
            Self::Channel => Value::Channel,
            Self::Message => Value::Message,
            Self::Owner => Value::Owner,
            Self::Thread(start) => Value::Thread(*start),
            Self::Time(time) => Value::Time(*time),
            Self::Number(number) => Value::Number(*number),
            Self::Flag(flag) => Value::Flag(*flag),
            Self::Word(word) => Value::Word(word.clone()),
            Self::IsCut => Value::IsCut,
            Self::Summary => Value::Summary,
            Self::SummaryTitle => Value::SummaryTitle,
        }
    }
}
