//! Makes the calls that the agenda asks for, and turns each answer into a page.
//!
//! All state lives in one loop, and pages go to the sink in the order that
//! their answers came. So the history page that finds a thread changed is
//! stored before the replies that settle the debt, wherever a run is killed.

use std::{collections::BTreeSet, time::Duration};

use futures_util::{StreamExt, stream::FuturesUnordered};

use super::{
    super::{message::MessageReader, user},
    Method,
    agenda::{Agenda, Task},
    client::{Answer, Client},
    history::Walk,
    refusal::Refusal,
};
use crate::{
    error::{Error, Result},
    progress::Event,
    roster::{AliasKind, Profile, Standing},
    source::{Channel, Gaps, Held, Page, Plan, Replies, Scope, Sink},
    time::Moment,
};

const LARGEST_THREAD_PAGE: u32 = 1000;
/// What Slack cuts pages to for the apps that it holds to one call a minute.
const CRAWLING_PAGE: usize = 15;
const CRAWLING_SWEEP_CALLS: u32 = 3;

const CRAWLING: &str = "Slack seems to hold this app to one call a minute and 15 messages a call, as it does \
    apps that are distributed outside its Marketplace. The sync goes on, slowly. The way round is to start \
    from an export: datayield connect slack -o export=FILE.zip";
const LIMITED: &str =
    "The workspace's plan hides older messages from the API. What was sent of them stays.";
const THREAD_UNAVAILABLE: &str = "Slack would not show some threads (thread_not_found). Their episodes \
    are marked incomplete, and they will be asked for again.";

pub struct Reading<'a> {
    client: &'a Client<'a>,
    team: Option<&'a str>,
    channels: &'a [Channel],
    sink: &'a dyn Sink,
    agenda: Agenda<'a>,
    messages: MessageReader,
    /// Keeps reading times rising from run to run, though Slack's clock shows only seconds.
    clock_lead: Duration,
    notes: BTreeSet<&'static str>,
}

impl<'a> Reading<'a> {
    pub fn new(
        client: &'a Client<'a>,
        team: Option<&'a str>,
        plan: &Plan<'a>,
        held: Held,
        sink: &'a dyn Sink,
    ) -> Self {
        let now = client.now();
        let clock_lead = held.last_read_at().next().since(now);
        let agenda = Agenda::new(plan, held, now.plus(clock_lead), client.observer);
        let (messages, notes) = (MessageReader::new(plan.resources), BTreeSet::new());
        Self { client, team, channels: plan.channels, sink, agenda, messages, clock_lead, notes }
    }

    pub async fn run(mut self) -> Result<Gaps> {
        let (client, channels) = (self.client, self.channels);
        let mut calls = FuturesUnordered::new();
        loop {
            while let Some(task) = self.agenda.next_task() {
                let asked_at = client.now().plus(self.clock_lead);
                calls.push(async move { (fetch(client, channels, &task).await, task, asked_at) });
            }
            let Some((outcome, task, asked_at)) = calls.next().await else { break };
            let gap = match self.take(&task, outcome, asked_at)? {
                Err(refusal) => Some(refusal.into_gap()?),
                Ok(()) => None,
            };
            self.agenda.landed(&task, gap);
            if client.has_crawled() {
                self.note_crawling();
                self.agenda.cap_sweeps(CRAWLING_SWEEP_CALLS);
            }
        }
        let gaps = channels.iter().zip(self.agenda.positions);
        Ok(Gaps {
            unread: gaps
                .filter_map(|(channel, position)| Some((channel.id.clone(), position.gap?)))
                .collect(),
            notes: self.notes.into_iter().map(String::from).collect(),
        })
    }

    /// The outer error ends the run; the inner one leaves a gap in a channel.
    fn take(
        &mut self,
        task: &Task,
        outcome: Result<Vec<Answer>, Refusal>,
        asked_at: Moment,
    ) -> Result<Result<(), Refusal>> {
        let (channel, page) = match task {
            Task::Person(id) => {
                return self.sink.meet(vec![looked_up(id, outcome, self.team)?]).map(Ok);
            }
            Task::History { channel, walk, is_sweep } => {
                (*channel, self.history_page(*channel, walk.clone(), *is_sweep, outcome, asked_at))
            }
            Task::Thread { channel, thread } => {
                (*channel, self.thread_page(*channel, *thread, outcome, asked_at))
            }
        };
        let page = match page {
            Ok(page) => page,
            Err(refusal) => return Ok(Err(refusal)),
        };
        for person in page.people.iter().filter(|person| person.status.standing == Standing::Seen) {
            self.agenda.look_up(&person.id);
        }
        self.sink.accept(&self.channels[channel], page).map(Ok)
    }

    fn history_page(
        &mut self,
        channel: usize,
        mut walk: Walk,
        is_sweep: bool,
        outcome: Result<Vec<Answer>, Refusal>,
        read_at: Moment,
    ) -> Result<Page, Refusal> {
        if matches!(outcome, Err(Refusal::BadCursor(_))) && walk.restart() {
            self.agenda.add(Task::History { channel, walk, is_sweep });
            return Ok(Page::default());
        }
        let answer = outcome?.pop().ok_or(Refusal::endless(Method::HISTORY))?;
        let mut page = self.messages.read(answer.items());
        let step = walk.advance(&answer, &page.records)?;
        if answer.is_limited {
            self.notes.insert(LIMITED);
        }
        if page.records.len() == CRAWLING_PAGE && answer.cursor.is_some() {
            self.note_crawling();
        }
        let owed = self.agenda.saw_history(channel, &step, &page.records, read_at);
        self.agenda.resume(channel, walk, is_sweep);
        page.scope =
            Scope::History { covered: step.covered, complete: step.complete, owed, read_at };
        Ok(page)
    }

    fn thread_page(
        &mut self,
        channel: usize,
        thread: Moment,
        outcome: Result<Vec<Answer>, Refusal>,
        read_at: Moment,
    ) -> Result<Page, Refusal> {
        if outcome.as_ref().is_err_and(|refusal| refusal.is(&["thread_not_found"])) {
            // An error alone is no evidence of a deletion. History's silence is.
            let scope = if self.agenda.positions[channel].is_emptied(thread) {
                Scope::ThreadGone(thread)
            } else {
                self.notes.insert(THREAD_UNAVAILABLE);
                Scope::ThreadUnavailable { thread, asked_at: read_at }
            };
            return Ok(Page { scope, ..Page::default() });
        }
        let answers = outcome?;
        let mut page = self.messages.read(answers.iter().flat_map(Answer::items));
        // The parent leads every page. Its first copy is kept, so that a reply
        // posted between two pages still shows as a change next time.
        page.records.sort_by_key(|record| record.sent);
        page.records.dedup_by_key(|record| record.sent);
        page.records.iter_mut().for_each(|record| record.thread = thread);
        page.items.iter_mut().for_each(|item| item.thread = Some(thread));

        let shown = page.records.iter().map(|record| record.sent).filter(|&sent| sent != thread);
        let counted = shown
            .fold(Replies::default(), |so_far, latest| Replies { count: so_far.count + 1, latest });
        let replies = page.records.iter().find_map(|record| record.replies).unwrap_or(counted);
        let is_cut_short =
            answers.last().is_some_and(|last| last.has_more) || page.records.is_empty();
        let is_complete = !is_cut_short && answers.iter().all(|answer| !answer.is_limited);
        page.scope = Scope::Thread { thread, replies, is_complete, read_at };
        Ok(page)
    }

    fn note_crawling(&mut self) {
        if self.notes.insert(CRAWLING) {
            self.client.observer.on(Event::Notice(CRAWLING));
        }
    }
}

/// A look-up that fails ends the run, since that person's name could be in any message.
pub fn looked_up(
    id: &str,
    outcome: Result<Vec<Answer>, Refusal>,
    team: Option<&str>,
) -> Result<Profile> {
    let found = match outcome {
        Ok(answers) => {
            answers.first().and_then(|answer| user::profile(&answer.item(), Standing::Found, team))
        }
        Err(refusal) if refusal.is(&["user_not_found", "user_not_visible"]) => None,
        Err(refusal) => return Err(Error::from(refusal)),
    };
    let mut profile = found.unwrap_or_else(|| {
        let mut unknown = user::met(id);
        unknown.status.standing = Standing::NotFound;
        unknown
    });
    // Messages are already stored under the id that was asked for.
    let answered_id = std::mem::replace(&mut profile.id, id.to_owned());
    Ok(profile.with(AliasKind::Id, &answered_id))
}

async fn fetch(
    client: &Client<'_>,
    channels: &[Channel],
    task: &Task,
) -> Result<Vec<Answer>, Refusal> {
    match task {
        Task::History { channel, walk, .. } => {
            Ok(vec![client.call(Method::HISTORY, &walk.arguments(&channels[*channel].id)).await?])
        }
        Task::Thread { channel, thread } => {
            let arguments = vec![
                ("channel", channels[*channel].id.clone()),
                ("ts", thread.to_decimal()),
                ("limit", LARGEST_THREAD_PAGE.to_string()),
            ];
            client.call_all(Method::REPLIES, &arguments).await
        }
        Task::Person(id) => {
            Ok(vec![client.call(Method::PERSON, &vec![("user", id.clone())]).await?])
        }
    }
}
