//! Reads the latest messages of some channels, and the replies of a few threads.
//!
//! The calls of each kind stay below what Slack allows in a minute, so a sample
//! does not wait, and leaves room for a sync.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use futures_util::{StreamExt, stream};

use super::{
    super::message::MessageReader,
    Api, Method,
    client::{Answer, Arguments},
    history::Walk,
    reading::looked_up,
};
use crate::{
    error::Result,
    roster::Standing,
    source::{Channel, Gaps, Sample, Sampled, Sink, in_turn, spread},
    time::Moment,
};

const MOST_CHANNELS: usize = 25;
const MOST_HISTORY_CALLS: usize = 35;
const MOST_REPLIES_CALLS: usize = 20;
const POSTS_PER_THREAD: usize = 5;
const SMALLEST_PAGE: usize = 20;
const LARGEST_PAGE: usize = 999;
const IN_FLIGHT: usize = 4;

/// The next page of a channel's history or of a thread.
struct Call<'a> {
    channel: &'a Channel,
    arguments: Arguments,
}

struct Sampling<'a> {
    api: &'a Api<'a>,
    sample: &'a Sample<'a>,
    sink: &'a dyn Sink,
    messages: MessageReader,
    /// The threads that have replies, by channel id, the latest first.
    threads: BTreeMap<&'a str, Vec<(&'a Channel, Moment)>>,
    strangers: BTreeSet<String>,
    unread: BTreeMap<String, String>,
    is_whole: bool,
}

impl Api<'_> {
    pub(super) async fn sample_latest(
        &self,
        sample: &Sample<'_>,
        sink: &dyn Sink,
    ) -> Result<Sampled> {
        let (messages, threads, strangers, unread) = Default::default();
        let mut sampling = Sampling {
            api: self,
            sample,
            sink,
            messages,
            threads,
            strangers,
            unread,
            is_whole: true,
        };
        sampling.read_history().await?;
        sampling.read_threads().await?;
        sampling.look_up_strangers().await?;
        let gaps = Gaps { unread: sampling.unread.into_iter().collect(), notes: Vec::new() };
        Ok(Sampled { is_whole: sampling.is_whole && gaps.unread.is_empty(), gaps })
    }
}

impl<'a> Sampling<'a> {
    async fn read_history(&mut self) -> Result<()> {
        let Sample { channels, dates, posts, .. } = self.sample;
        let channels = self.first(spread(*channels), MOST_CHANNELS.min(*posts));
        let page = posts.div_ceil(channels.len().max(1)).clamp(SMALLEST_PAGE, LARGEST_PAGE);
        let call = |channel: &'a Channel| {
            let arguments = Walk::new(dates.clone()).arguments(&channel.id);
            Call { channel, arguments: with(arguments, "limit", page.to_string()) }
        };
        self.follow(Method::HISTORY, channels.into_iter().map(call), MOST_HISTORY_CALLS).await
    }

    async fn read_threads(&mut self) -> Result<()> {
        let threads = in_turn(std::mem::take(&mut self.threads).into_values());
        let most = self.sample.posts.div_ceil(POSTS_PER_THREAD).min(MOST_REPLIES_CALLS / 2);
        let page = (self.sample.posts / most.max(1)).clamp(SMALLEST_PAGE, LARGEST_PAGE);
        let call = |(channel, thread): (&'a Channel, Moment)| Call {
            channel,
            arguments: vec![
                ("channel", channel.id.clone()),
                ("ts", thread.to_decimal()),
                ("limit", page.to_string()),
            ],
        };
        let threads = self.first(threads, most);
        self.follow(Method::REPLIES, threads.into_iter().map(call), MOST_REPLIES_CALLS).await
    }

    fn first<T>(&mut self, mut items: Vec<T>, most: usize) -> Vec<T> {
        self.is_whole &= items.len() <= most;
        items.truncate(most);
        items
    }

    /// Makes every call, and then asks for further pages while the sample is short.
    async fn follow(
        &mut self,
        method: Method,
        calls: impl Iterator<Item = Call<'a>>,
        mut calls_left: usize,
    ) -> Result<()> {
        let (client, mut posts) = (&self.api.client, 0);
        let mut waiting: VecDeque<Call<'a>> = calls.collect();
        while !waiting.is_empty() && calls_left > 0 && posts < self.sample.posts {
            let round: Vec<Call<'a>> = waiting.drain(..waiting.len().min(calls_left)).collect();
            calls_left -= round.len();
            let mut answers = stream::iter(round)
                .map(async |call| (client.call(method, &call.arguments).await, call))
                .buffered(IN_FLIGHT);
            while let Some((outcome, Call { channel, arguments })) = answers.next().await {
                let answer = match outcome {
                    Ok(answer) => answer,
                    Err(refusal) if refusal.is(&["thread_not_found"]) => continue,
                    Err(refusal) => {
                        self.unread.insert(channel.id.clone(), refusal.into_gap()?);
                        continue;
                    }
                };
                posts += self.take(channel, method, &answer)?;
                match answer.cursor {
                    Some(cursor) => waiting
                        .push_back(Call { channel, arguments: with(arguments, "cursor", cursor) }),
                    None => self.is_whole &= !answer.has_more,
                }
                // At one call a minute, the rest would take most of an hour.
                if client.has_crawled() {
                    self.is_whole = false;
                    return Ok(());
                }
            }
        }
        self.is_whole &= waiting.is_empty();
        Ok(())
    }

    /// Returns how many posts the answer held.
    fn take(&mut self, channel: &'a Channel, method: Method, answer: &Answer) -> Result<usize> {
        let page = self.messages.read(answer.items());
        let met = page.people.iter().filter(|person| person.status.standing == Standing::Seen);
        let ids = met.map(|person| &person.id).filter(|id| !(self.sample.is_known)(id));
        self.strangers.extend(ids.cloned());
        if method == Method::HISTORY {
            let threads = page.records.iter().filter(|it| it.replies.is_some_and(|r| r.count > 0));
            let threads = threads.map(|record| (channel, record.thread));
            self.threads.entry(&channel.id).or_default().extend(threads);
        }
        let posts = page.posts();
        self.sink.accept(channel, page).map(|()| posts)
    }

    /// Their names could be in any message, so there is no budget for this.
    async fn look_up_strangers(&self) -> Result<()> {
        let look_up = async |id: &String| {
            let answer = self.api.client.call(Method::PERSON, &vec![("user", id.clone())]).await;
            looked_up(id, answer.map(|answer| vec![answer]), self.api.team.as_deref())
        };
        let mut people = stream::iter(&self.strangers).map(look_up).buffered(IN_FLIGHT);
        while let Some(person) = people.next().await {
            self.sink.meet(vec![person?])?;
        }
        Ok(())
    }
}

fn with(mut arguments: Arguments, name: &'static str, value: String) -> Arguments {
    arguments.retain(|(other, _)| *other != name);
    arguments.push((name, value));
    arguments
}
