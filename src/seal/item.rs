//! Derives the rows of the optional tables. One path serves them all.

use std::borrow::Cow;

use super::{
    Context, Purpose, Tally,
    diff::{Diff, Rows, version},
    thread::SharedChannel,
};
use crate::{
    error::Result,
    pseudonym::PersonId,
    source::{Skip, Value},
    store::{Abstract, ChannelNumber, ItemCopy, Ledger, RowId, Store, StoredItem},
    table::{Batch, Cell, Kind, Origin, message},
    text::Scrubbed,
};

/// An item that the options let through.
pub struct SharedItem<'i> {
    item: &'i StoredItem,
    copy: &'i ItemCopy,
    channel: Option<&'i SharedChannel<'i>>,
    /// Without the people who are absent or excluded, and without links to them.
    values: Vec<Value<PersonId, Scrubbed>>,
    /// How many people and links that took out.
    removed: usize,
    summary: Option<Abstract>,
}

impl Context<'_> {
    /// Seals the items of a channel, or of the workspace, that are part of no message. Call it
    /// after the threads, whose ledgers say which messages are shared.
    pub(super) fn seal_loose_items(
        &self,
        store: &Store,
        number: ChannelNumber,
        channel: Option<&SharedChannel<'_>>,
        items: &[StoredItem],
        tally: &mut Tally,
    ) -> Result<()> {
        let (old, mut rows, mut guests) = (store.loose_ledger(number)?, Rows::new(), Vec::new());
        let mut diff = Diff::new(self.terms, &old, &mut rows);
        for item in items {
            let Some(mut shared) = SharedItem::new(self, channel, item) else {
                if item.content.is_some() && item.written < self.state.rules_from {
                    store.discard_item(number, item)?;
                }
                continue;
            };
            if let Some((channel, sent)) = channel.zip(item.message) {
                let is_left_out = if shared.has(&Value::Message) {
                    let id = RowId::Record(self.message_id(channel, sent));
                    store.ledger_of_message(number, sent)?.live(&message::TABLE, id).is_none()
                } else {
                    // Huddle notes are shared by a notice, so not every skip counts.
                    matches!(
                        store.skip_of(number, sent)?,
                        Some(Skip::Forgotten | Skip::Pattern | Skip::Domain)
                    )
                };
                if is_left_out {
                    continue;
                }
            }
            let digest = shared.has(&Value::Summary).then(|| shared.digest(self));
            tally.summarised.extend(digest);
            shared.summary = digest.map(|digest| store.summary(digest)).transpose()?.flatten();
            let is_current = shared.diff(self, &mut diff, &mut guests);
            if let Some(digest) =
                digest.filter(|_| is_current && shared.summary.is_none() && self.wants_summaries)
            {
                let mut batch = Batch::new(item.table);
                let marker = [item.id.into(), self.terms.synced_at.into(), false.into()];
                batch.push(Origin::default(), marker.into_iter().chain(shared.cells(self)));
                tally.unsummarised.extend(self.gate.check(batch).ok().map(|row| (digest, row)));
            }
        }
        guests.sort_unstable();
        guests.dedup();
        let ledger = Ledger { entries: diff.finish(), guests };
        self.pass(rows, channel.and_then(|channel| channel.name.as_ref()), &mut Vec::new())?;
        if ledger == old { Ok(()) } else { store.put_loose_ledger(number, ledger) }
    }
}

impl<'i> SharedItem<'i> {
    pub fn new(
        context: &Context<'_>,
        channel: Option<&'i SharedChannel<'i>>,
        item: &'i StoredItem,
    ) -> Option<Self> {
        let copy = item.content.as_ref()?;
        let is_excluded = |id: PersonId| context.policy.excludes(context.person(id));
        let is_out = |id: &PersonId| context.absent.people.contains(id) || is_excluded(*id);
        let mut values: Vec<_> = copy
            .values
            .iter()
            .map(|value| value.map(|id| *id, |text| Scrubbed::new(text.clone())))
            .collect();
        let is_shared = channel.is_none_or(|channel| channel.is_chosen)
            && context.resources.iter().any(|resource| std::ptr::eq(&resource.table, item.table))
            && copy.made.is_none_or(|made| context.policy.dates.contains(&made))
            && !item.owner.as_ref().is_some_and(is_out)
            && !values.iter().filter_map(Value::text).flat_map(Scrubbed::mentions).any(is_excluded);

        let mut removed = 0;
        for value in &mut values {
            match value {
                Value::People(people) => removed += people.extract_if(.., |id| is_out(id)).count(),
                Value::Text(Some(text)) => {
                    removed += context.absent.links_in(text);
                    if let Some(unlinked) = context.absent.unlink(text) {
                        *text = unlinked;
                    }
                }
                _ => {}
            }
        }
        // An outdated copy cannot be sent again without them.
        let can_be_sent = removed == 0 || item.written >= context.state.rules_from;
        (is_shared && can_be_sent).then_some(Self {
            item,
            copy,
            channel,
            values,
            removed,
            summary: None,
        })
    }

    /// Returns whether the recipient has this version once the run is delivered.
    pub fn diff<'a>(
        &self,
        context: &Context<'_>,
        diff: &mut Diff<'_, 'a>,
        guests: &mut Vec<PersonId>,
    ) -> bool
    where
        'i: 'a,
    {
        let (item, id) = (self.item, RowId::Record(self.item.id));
        if context.purpose == Purpose::Withdraw && !diff.was_sent(item.table, id) {
            return false;
        }
        let owner = item.owner.filter(|_| self.has(&Value::Owner));
        let mentions = self.values.iter().filter_map(Value::text).flat_map(Scrubbed::mentions);
        let people =
            self.values.iter().flat_map(Value::people).copied().chain(owner).chain(mentions);
        guests.extend(people.filter(|id| context.is_guest(*id)));
        if item.written < context.state.rules_from {
            diff.leave(item.table, id);
            return false;
        }
        let version =
            version([item.fingerprint, self.removed as i64, self.summary.is_some().into()]);
        let origin = Origin {
            channel: self.channel.map(|channel| channel.source.id.as_str()),
            sent: item.message,
        };
        diff.put(item.table, id, version, origin, || self.cells(context));
        true
    }

    fn has(&self, wanted: &Value<PersonId, Scrubbed>) -> bool {
        self.values
            .iter()
            .any(|value| std::mem::discriminant(value) == std::mem::discriminant(wanted))
    }

    /// Of the texts alone, so that a summary outlasts any other change.
    fn digest(&self, context: &Context<'_>) -> i64 {
        let texts: Vec<&str> =
            self.values.iter().filter_map(Value::text).map(Scrubbed::as_str).collect();
        context.key.digest(texts.join("\0").as_bytes())
    }

    fn cells(&self, context: &Context<'_>) -> Vec<Cell<'static>> {
        let mut is_cut = false;
        let mut text = |text: Option<Scrubbed>| {
            let Some(text) = text.filter(|_| context.longest_text.is_some()) else {
                return Cell::Null;
            };
            let cut = context.cut(&text);
            is_cut |= cut.is_some();
            Cell::Text(Cow::Owned(cut.unwrap_or(text).to_string()))
        };
        let caught_up = |text: &Scrubbed| {
            let is_behind = self.copy.epoch < context.epoch;
            is_behind
                .then(|| context.scrubber.catch_up(text, self.copy.epoch))
                .flatten()
                .unwrap_or_else(|| text.clone())
        };
        // It may be older than today's rules and today's roster.
        let again = |text: &Scrubbed| {
            let text = context.scrubber.scrub_derived(text.as_str(), text.as_str());
            context.absent.unlink(&text).unwrap_or(text)
        };
        let message = |sent: Option<_>| {
            self.channel.zip(sent).map(|(channel, sent)| context.message_id(channel, sent))
        };
        let cell = |(value, column): (&Value<PersonId, Scrubbed>, &crate::table::Column)| match (
            value,
            column.kind,
        ) {
            (Value::Channel, _) => self.channel.map(|channel| channel.id).into(),
            (Value::Message, _) => message(self.item.message).into(),
            (Value::Thread(start), _) => message(*start).into(),
            (Value::Owner, _) => self.item.owner.into(),
            (Value::People(people), _) => {
                // In the order of their pseudonyms, so that a place says nothing of who it is.
                let sorted = std::collections::BTreeSet::from_iter(people.iter().copied());
                Cell::Nested(sorted.into_iter().map(Cell::from).collect())
            }
            (Value::Time(time), _) => (*time).into(),
            (Value::Number(number), _) => number.map_or(Cell::Null, Cell::Number),
            (Value::Flag(flag), _) => (*flag).into(),
            (Value::Word(word), Kind::Word(words)) => words
                .iter()
                .find(|known| *known == word)
                .map_or(Cell::Null, |word| Cell::Word(word)),
            (Value::Text(value), _) => text(value.as_ref().map(caught_up)),
            (Value::Summary, _) => text(self.summary.as_ref().map(|summary| again(&summary.text))),
            (Value::SummaryTitle, _) => {
                text(self.summary.as_ref().map(|summary| again(&summary.title)))
            }
            (Value::IsCut | Value::Word(_), _) => Cell::Null,
        };
        let mut cells: Vec<_> = self.values.iter().zip(self.item.table.fields).map(cell).collect();
        if let Some(place) = self.values.iter().position(|value| matches!(value, Value::IsCut)) {
            cells[place] = is_cut.into();
        }
        cells
    }
}
