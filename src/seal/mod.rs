//! Turns what has changed in the store into gated files in the outbox.
//!
//! One ordered scan visits each thread that changed. A worker removes the names
//! learned since its text was scrubbed, derives the rows that should exist, and
//! compares them with the ledger. New messages, edits, deletions, renumbering
//! and changed rules are all just differences found there.

mod diff;
mod item;
pub mod responses;
mod thread;
mod users;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

pub use diff::Terms;

use self::{
    diff::Rows,
    thread::{Derived, SharedChannel},
};
use crate::{
    error::{Error, Exit, Result},
    format::Counts,
    gate::{Gate, Passed, Survivor},
    outbox::Outbox,
    policy::{Absent, Policy},
    progress::{Event, Observer},
    pseudonym::{Key, PersonId, RecordId},
    roster::{Epoch, Person, Standing},
    scrub::Scrubber,
    source::{Selection, Skip, slack::Resource},
    store::{
        ChannelNumber, Content, Copy, Ledger, Message, State, Store, StoredChannel, Thread,
        WORKSPACE,
    },
    text::{Scrubbed, Token, printable},
    time::Moment,
    workers,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Share,
    /// What has been read and never sent stays in the store, for the next sync.
    Withdraw,
}

pub struct Context<'a> {
    pub key: &'a Key,
    pub people: HashMap<PersonId, &'a Person>,
    /// The epoch of the roster that the scrubber and the gate were built from.
    pub epoch: Epoch,
    pub scrubber: &'a Scrubber,
    pub gate: &'a Gate,
    pub outbox: &'a Outbox,
    pub policy: &'a Policy,
    pub absent: &'a Absent,
    pub purpose: Purpose,
    pub resources: &'a [&'static Resource],
    pub wants_summaries: bool,
    pub selection: &'a Selection,
    pub longest_text: Option<usize>,
    pub state: &'a State,
    pub terms: Terms,
    pub observer: &'a dyn Observer,
}

#[derive(Default)]
pub struct Tally {
    replacements: BTreeMap<&'static str, u64>,
    pub skipped: BTreeMap<Skip, u64>,
    /// The digests of the texts that have a summary, or may get one.
    summarised: HashSet<i64>,
    /// The rows that have none yet, each with its digest.
    pub unsummarised: Vec<(i64, Passed<'static>)>,
}

/// What a worker found in a lot of threads, for the store to keep.
struct Sealed {
    channel: ChannelNumber,
    ledgers: Vec<(Moment, Ledger)>,
    rewritten: Vec<Message>,
    tally: Tally,
}

/// Call this in a transaction, and commit it only together with the run.
pub fn seal(store: &Store, context: &Context<'_>) -> Result<Tally> {
    store.apply_withdrawals(context.state.sync)?;
    let channels = store.channels()?;
    let from = |stored: &StoredChannel| {
        if context.state.needs_review { Some(Moment::START) } else { stored.changed_from }
    };
    let changed: Vec<_> = channels
        .iter()
        .filter_map(|stored| Some((stored.number, context.share(stored), from(stored)?)))
        .collect();
    context.observer.on(Event::Planned(changed.len() as u64));

    let mut tally = Tally::default();
    let mut left = changed.iter().map(|(number, channel, from)| (*number, channel, *from));
    let mut current = left.next();
    let next_lot = || loop {
        let Some((number, channel, from)) = current else { return Ok(None) };
        let mut threads = store.threads_from(number, from)?;
        current = threads
            .last()
            .filter(|last| last.start < Moment::END)
            .map(|last| (number, channel, last.start.next()))
            .or_else(|| {
                context.observer.on(Event::Done(1));
                left.next()
            });
        threads.retain(|thread| {
            context.state.needs_review || thread.is_written_after(context.state.sealed)
        });
        if !threads.is_empty() {
            return Ok(Some((number, channel, threads)));
        }
    };
    workers::spread(
        next_lot,
        Vec::new,
        |scratch, (number, channel, threads)| context.seal_lot(number, channel, threads, scratch),
        |sealed: Sealed| {
            store.put_ledgers(sealed.channel, &sealed.ledgers)?;
            sealed
                .rewritten
                .iter()
                .try_for_each(|message| store.rewrite(sealed.channel, message))?;
            tally.add(sealed.tally);
            Ok(())
        },
    )?;

    for stored in channels.iter().map(Some).chain([None]) {
        let number = stored.map_or(WORKSPACE, |stored| stored.number);
        let items = store.loose_items(number)?;
        if !items.is_empty() {
            let channel = stored.map(|stored| context.share(stored));
            context.seal_loose_items(store, number, channel.as_ref(), &items, &mut tally)?;
        }
    }
    store.keep_only_summaries(&tally.summarised)?;

    let mut rows = Rows::new();
    if let Some(ledger) = users::diff(context, &store.user_ledger()?, store.guests()?, &mut rows) {
        store.put_user_ledger(ledger)?;
    }
    context.pass(rows, None, &mut Vec::new())?;
    if context.purpose == Purpose::Share {
        store.clear_changes()?;
    }
    Ok(tally)
}

impl Context<'_> {
    fn person(&self, id: PersonId) -> Option<&Person> {
        self.people.get(&id).copied()
    }

    /// Whether they have a `chat_user` row only while another row refers to them.
    fn is_guest(&self, id: PersonId) -> bool {
        self.person(id).is_none_or(|person| person.status.standing != Standing::Member)
    }

    fn message_id(&self, channel: &SharedChannel<'_>, sent: Moment) -> RecordId {
        self.key.record("message", &[channel.source.id.as_bytes(), &sent.micros().to_le_bytes()])
    }

    /// `None` if the text fits.
    fn cut(&self, text: &Scrubbed) -> Option<Scrubbed> {
        self.scrubber.cut(text, self.longest_text?)
    }

    fn share<'c>(&self, stored: &'c StoredChannel) -> SharedChannel<'c> {
        let source = &stored.channel;
        let name = source.name.as_deref().map(|name| self.scrubber.scrub_plain(name));
        SharedChannel {
            source,
            unlinked: name.as_ref().map_or(0, |name| self.absent.links_in(name)),
            id: self.key.channel(&source.id),
            name: name.map(|name| self.absent.unlink(&name).unwrap_or(name)),
            is_chosen: self.selection.covers(source),
        }
    }

    fn seal_lot(
        &self,
        number: ChannelNumber,
        channel: &SharedChannel<'_>,
        mut threads: Vec<Thread>,
        scratch: &mut Vec<u8>,
    ) -> Result<Sealed> {
        let messages = threads.iter_mut().flat_map(|thread| &mut thread.messages);
        let is_rewritten: Vec<bool> = messages
            .map(|message| self.erase_if_excluded(channel, message) || self.catch_up(message))
            .collect();

        let (mut tally, mut rows) = (Tally::default(), Rows::new());
        let derived: Vec<Derived<'_>> =
            threads.iter().map(|thread| Derived::new(self, channel, thread, &mut tally)).collect();
        let ledgers =
            derived.iter().filter_map(|thread| thread.diff(self, &mut rows, &mut tally)).collect();
        self.pass(rows, channel.name.as_ref(), scratch)?;

        let messages = threads.into_iter().flat_map(|thread| thread.messages).zip(is_rewritten);
        let rewritten = messages
            .filter_map(|(message, is_rewritten)| is_rewritten.then_some(message))
            .collect();
        Ok(Sealed { channel: number, ledgers, rewritten, tally })
    }

    /// Why the options leave out a message that was not skipped on reading.
    fn skip(&self, channel: &SharedChannel<'_>, message: &Message, copy: &Copy) -> Option<Skip> {
        if !channel.is_chosen {
            return Some(Skip::Channel);
        }
        // An outdated copy cannot be sent again without its link to someone absent.
        if self.absent.people.contains(&copy.sender)
            || (self.is_outdated(message) && self.absent.links_in(&copy.text) > 0)
        {
            return Some(Skip::Forgotten);
        }
        let by_people = self.policy.skip_by_people(copy, |id| self.person(id));
        by_people.or_else(|| self.policy.skip_by_date(message.thread, message.sent))
    }

    /// Scrubbed under rules that have changed since, and not read again.
    fn is_outdated(&self, message: &Message) -> bool {
        message.written < self.state.rules_from
    }

    /// An outdated copy is never sent, so once the rules exclude it there is no reason to keep it.
    fn erase_if_excluded(&self, channel: &SharedChannel<'_>, message: &mut Message) -> bool {
        let Content::Post(copy) = &message.content else { return false };
        let skip = self.is_outdated(message).then(|| self.skip(channel, message, copy)).flatten();
        skip.map(|skip| message.content = Content::Skipped(skip)).is_some()
    }

    /// Removes the names learned since a message was scrubbed. True if it had any.
    fn catch_up(&self, message: &mut Message) -> bool {
        let Content::Post(copy) = &mut message.content else { return false };
        let caught_up = (copy.epoch < self.epoch)
            .then(|| self.scrubber.catch_up(&copy.text, copy.epoch))
            .flatten();
        caught_up.map(|text| (copy.text, copy.epoch) = (text, self.epoch)).is_some()
    }

    fn pass(
        &self,
        rows: Rows<'_>,
        channel_name: Option<&Scrubbed>,
        scratch: &mut Vec<u8>,
    ) -> Result<()> {
        // The channel's own name may be where the survivor is.
        let stopped_by = |survivor| {
            stopped_by(
                &survivor,
                channel_name.filter(|name| !self.gate.names().survive_in(name.as_str())),
            )
        };
        rows.into_batches().try_for_each(|batch| {
            self.outbox.append(&self.gate.check(batch).map_err(stopped_by)?, scratch)
        })
    }
}

impl Tally {
    pub fn replacements(&self) -> Counts {
        self.replacements.iter().map(|(kind, count)| ((*kind).to_owned(), *count)).collect()
    }

    fn count_replacement(&mut self, token: Token<'_>) {
        *self.replacements.entry(token.label()).or_default() += 1;
    }

    fn add(&mut self, other: Self) {
        other
            .replacements
            .into_iter()
            .for_each(|(kind, count)| *self.replacements.entry(kind).or_default() += count);
        other
            .skipped
            .into_iter()
            .for_each(|(skip, count)| *self.skipped.entry(skip).or_default() += count);
    }
}

fn stopped_by(survivor: &Survivor, channel_name: Option<&Scrubbed>) -> Error {
    let place =
        channel_name.map(|name| format!(" in #{}", printable(name.as_str()))).unwrap_or_default();
    let way_past = match (&survivor.channel, survivor.sent) {
        (Some(channel), Some(sent)) => {
            format!("`datayield forget --message {}/{}`", printable(channel), sent.to_decimal())
        }
        _ => "excludeMatching or excludeChannels".to_owned(),
    };
    Error::new(
        Exit::NameSurvived,
        format!("a name survived scrubbing{place}, so nothing was uploaded: {survivor}"),
        format!(
            "Run `datayield sync --full` to scrub everything again. If it stops here again, this \
             is a fault in datayield: please report it, and meanwhile leave that out with {way_past}."
        ),
    )
}
