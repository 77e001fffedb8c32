//! Fetches an instalment of a feed. This is where its raw text ends.
//!
//! This thread keeps the requests in flight, each core scrubs parts, and one more thread writes
//! them to the store. A request waits for each of its parts, so no queue can grow.

use std::{
    cell::Cell,
    iter::Peekable,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, Sender};
use foldhash::HashSet;
use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::{runtime::Runtime, sync::oneshot};

use crate::{
    error::{Error, Result},
    net,
    progress::{Event, Observer},
    pseudonym::{Key, RecordId},
    scrub::{DocumentScrubber, Scrubber},
    source::http::{Client, Feed, Form, Part, Refusal, Request, Requests},
    store::{Fetched, HeldEndpoint, Lookup, State, Store, StoredPart, Try},
    time::Moment,
    workers,
};

/// An instalment ends at either of these.
const MOST_ENDPOINTS: usize = 100_000;
const MOST_BYTES: usize = 256 << 20;
/// A killed run fetches again at most what finished in this long.
const COMMIT_EVERY: Duration = Duration::from_millis(100);
const WRITES_WAITING: usize = 32;
const FAILURES_LISTED: usize = 20;
/// So many endpoints in a row with the server unavailable, or from the start with a refusal of the
/// credentials, stand for the whole server.
const GENERAL_FAILURE: usize = 50;

pub struct Terms<'a> {
    pub key: &'a Key,
    pub scrubber: &'a Scrubber,
    pub state: &'a State,
    pub store: PathBuf,
}

pub struct Fetcher<'a> {
    requests: Peekable<Requests<'a>>,
    concurrency: usize,
    client: Client<'a>,
    runtime: Runtime,
    terms: Terms<'a>,
    failures: Failures,
    observer: &'a dyn Observer,
}

/// A place in the list, and a cause.
type Failure = (String, String);

#[derive(Default)]
struct Failures {
    /// The first few.
    listed: Vec<Failure>,
    endpoints: HashSet<RecordId>,
    has_succeeded: bool,
    /// How many in a row could stand for the whole server, and the error if they do.
    streak: Option<(usize, Error)>,
}

/// A part on its way to a core.
struct Task {
    attempt: Try,
    number: u32,
    label: String,
    part: Part,
    /// The digest of what the recipient has of it.
    held: Option<i64>,
    /// Takes its digest, and how many bytes were stored.
    reply: oneshot::Sender<Result<(i64, usize), &'static str>>,
}

enum Write {
    Part(Try, StoredPart),
    Fetched(Try, Fetched, Vec<i64>),
}

/// What the requests of one instalment share.
struct Flight<'a> {
    client: &'a Client<'a>,
    state: &'a State,
    tasks: Sender<Task>,
    writes: Sender<Write>,
    tries: Cell<Try>,
    bytes: Cell<usize>,
}

impl<'a> Fetcher<'a> {
    pub fn new(
        feed: &'a Feed,
        client: Client<'a>,
        terms: Terms<'a>,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let (requests, concurrency) = (feed.requests(terms.key)?.peekable(), feed.concurrency);
        Ok(Self {
            requests,
            concurrency,
            client,
            runtime: net::runtime()?,
            terms,
            failures: Failures::default(),
            observer,
        })
    }

    pub fn is_done(&mut self) -> bool {
        self.failures.is_general() || self.requests.peek().is_none()
    }

    /// Returns how many lines of the list it got through.
    pub fn fetch_instalment(&mut self) -> Result<u64> {
        let Self { requests, concurrency, client, runtime, terms, failures, observer } = self;
        let (terms, lookup) = (&*terms, Lookup::open(&terms.store)?);
        let (tasks, waiting) = crossbeam_channel::unbounded();
        let (writes, queue) = crossbeam_channel::bounded(WRITES_WAITING);
        thread::scope(|scope| {
            let writing = scope.spawn(move || write_all(&terms.store, &queue));
            let scrubbed = writes.clone();
            scope.spawn(move || workers::on_each_core(|| scrub_all(terms, &waiting, &scrubbed)));

            let flight = Flight {
                client,
                state: terms.state,
                tasks,
                writes,
                tries: Cell::new(0),
                bytes: Cell::new(0),
            };
            let fetched = runtime.block_on(async {
                let (mut calls, mut begun, mut lines) =
                    (FuturesUnordered::new(), HashSet::default(), 0);
                loop {
                    let is_open =
                        |begun: usize| begun < MOST_ENDPOINTS && flight.bytes.get() < MOST_BYTES;
                    while calls.len() < *concurrency
                        && is_open(begun.len())
                        && !failures.is_general()
                        && !writing.is_finished()
                    {
                        let Some((id, request)) = requests.next().transpose()? else { break };
                        lines += 1;
                        let held = lookup.endpoint(id)?;
                        if held.round == terms.state.round {
                            failures.note_success();
                        }
                        if held.round != terms.state.round && begun.insert(id) {
                            calls.push(flight.fetch(id, request, held));
                        } else {
                            observer.on(Event::Done(1));
                        }
                    }
                    let Some((id, line, outcome)) = calls.next().await else { return Ok(lines) };
                    match outcome {
                        Ok(()) => failures.note_success(),
                        Err(refusal) => failures.note(id, line, &refusal),
                    }
                    observer.on(Event::Done(1));
                }
            });
            drop(flight);
            workers::join(writing).and(fetched)
        })
    }

    /// The endpoints that failed: some with their place in the list and the cause, and all by id.
    pub fn finish(self) -> Result<(Vec<Failure>, HashSet<RecordId>)> {
        let is_general = self.failures.is_general();
        let Failures { mut listed, endpoints, has_succeeded, streak } = self.failures;
        let count = endpoints.len();
        match streak {
            Some((length, error)) if is_general || (length == count && !has_succeeded) => {
                Err(error)
            }
            _ => {
                let more = count.saturating_sub(listed.len());
                listed.extend(
                    (more > 0)
                        .then(|| (format!("{more} more endpoints"), "-v shows each".to_owned())),
                );
                Ok((listed, endpoints))
            }
        }
    }
}

impl Failures {
    fn note_success(&mut self) {
        (self.has_succeeded, self.streak) = (true, None);
    }

    fn note(&mut self, endpoint: RecordId, line: u64, refusal: &Refusal) {
        let length = self.streak.take().map_or(0, |(length, _)| length);

        let is_its_own = self.has_succeeded && matches!(refusal, Refusal::Unauthorised(_));
        self.streak = refusal.as_general().filter(|_| !is_its_own).map(|error| (length + 1, error));
        self.endpoints.insert(endpoint);
        tracing::info!("line {line} of the endpoints failed: {}", refusal.cause());
        if self.listed.len() < FAILURES_LISTED {
            self.listed.push((format!("line {line}"), refusal.cause()));
        }
    }

    fn is_general(&self) -> bool {
        self.streak.as_ref().is_some_and(|(length, _)| *length >= GENERAL_FAILURE)
    }
}

impl Flight<'_> {
    /// A write that fails here is reported by the thread that could not make it.
    async fn fetch(
        &self,
        endpoint: RecordId,
        request: Request,
        held: HeldEndpoint,
    ) -> (RecordId, u64, Result<(), Refusal>) {
        let has_reached = held.sent_in >= self.state.resend_from;
        let attempt = Cell::new(0);
        let take = async |number: usize, part| {
            if number == 0 {
                self.tries.set(self.tries.get() + 1);
                attempt.set(self.tries.get());
            }
            let (reply, answer) = oneshot::channel();
            let held = held.digests.get(number).copied().filter(|_| has_reached);
            let (attempt, number, label) =
                (attempt.get(), number as u32, request.label().to_owned());
            let _ = self.tasks.send(Task { attempt, number, label, part, held, reply });
            let (digest, bytes) = answer.await.unwrap_or(Err("the store stopped"))?;
            self.bytes.set(self.bytes.get() + bytes);
            Ok(digest)
        };
        let outcome = self.client.fetch(&request, take).await.map(|(status, mut digests)| {
            for (number, digest) in held.digests.iter().enumerate().skip(digests.len()) {
                if *digest != 0 || !has_reached {
                    let _ = self.writes.send(Write::Part(
                        attempt.get(),
                        StoredPart { number: number as u32, content: None },
                    ));
                }
                digests.push(0);
            }
            let fetched =
                Fetched { endpoint, line: request.line.cast_signed(), status, at: Moment::now() };
            let _ = self.writes.send(Write::Fetched(attempt.get(), fetched, digests));
        });
        (endpoint, request.line, outcome)
    }
}

fn scrub_all(terms: &Terms<'_>, tasks: &Receiver<Task>, writes: &Sender<Write>) -> Result<()> {
    let mut documents = DocumentScrubber::new(terms.scrubber);
    for Task { attempt, number, label, part, held, reply } in tasks {
        let digest = part.digest(terms.key);
        let mut store = |text: &str, form| {
            let body = match form {
                Form::Json | Form::JsonLines => documents.scrub(text),
                Form::Csv => terms.scrubber.scrub_cells(text),
                Form::Text => terms.scrubber.scrub_plain(text),
            };
            let (bytes, label) = (body.as_str().len(), terms.scrubber.scrub_plain(&label));
            let _ = writes
                .send(Write::Part(attempt, StoredPart { number, content: Some((label, body)) }));
            bytes
        };
        let bytes = if held == Some(digest) { Ok(0) } else { part.open(&mut store) };
        let _ = reply.send(bytes.map(|bytes| (digest, bytes)));
    }
    Ok(())
}

fn write_all(store: &Path, queue: &Receiver<Write>) -> Result<()> {
    let store = Store::open(store)?;
    store.stop_waiting_for_disk()?;
    while let Ok(first) = queue.recv() {
        let (transaction, deadline) = (store.begin()?, Instant::now() + COMMIT_EVERY);
        let more = std::iter::from_fn(|| queue.recv_deadline(deadline).ok());
        for write in [first].into_iter().chain(more) {
            match write {
                Write::Part(attempt, part) => store.put_part(attempt, &part)?,
                Write::Fetched(attempt, fetched, digests) => {
                    store.put_fetched(attempt, &fetched, &digests)?
                }
            }
            if Instant::now() >= deadline {
                break;
            }
        }
        transaction.commit()?;
    }
    Ok(())
}
