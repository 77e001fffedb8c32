//! One call to the Web API: paced by method, retried, and with Slack's errors
//! sorted by what to do about them.

use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::Rc,
    time::{Duration, Instant},
};

use foldhash::HashMap;
use reqwest::header::{self, HeaderMap};
use secrecy::SecretString;
use url::Url;

use super::{Method, refusal::Refusal};
use crate::{
    error::Result,
    json::{Json, Object},
    net::{self, Clock, Endpoint, Failure, Fault, Pacer, Retrier},
    progress::Observer,
    time::Moment,
};

const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);
/// For the whole of a response, which may arrive slowly but steadily.
const CALL_TIMEOUT: Duration = Duration::from_secs(300);
const LARGEST_RESPONSE: usize = 256 << 20;
const FILE_HOSTS: [&str; 2] = ["files.slack.com", "files.slack-gov.com"];

pub type Arguments = Vec<(&'static str, String)>;

/// A response that said `ok`, and held what its method promises.
pub struct Answer {
    method: Method,
    body: String,
    /// Where the next page starts. A short or empty page can have one too.
    pub cursor: Option<String>,
    pub has_more: bool,
    /// The workspace's plan hides older messages.
    pub is_limited: bool,
}

impl Answer {
    pub fn fields(&self) -> Object<'_> {
        serde_json::from_str(&self.body).unwrap_or_default()
    }

    pub fn item(&self) -> Object<'_> {
        self.fields().object(self.method.payload).unwrap_or_default()
    }

    pub fn items(&self) -> impl Iterator<Item = Object<'_>> {
        self.fields().objects(self.method.payload)
    }

    /// What was asked for. For `auth.test` that is the whole answer.
    pub fn payload(&self) -> Option<Json<'_>> {
        if self.method == Method::AUTH_TEST {
            serde_json::from_str(&self.body).ok()
        } else {
            self.fields().get(self.method.payload)
        }
    }
}

pub struct Client<'a> {
    http: reqwest::Client,
    endpoint: Endpoint,
    authorization: HeaderMap,
    clock: Clock,
    pacers: RefCell<HashMap<&'static str, Rc<Pacer>>>,
    scopes: OnceCell<Vec<String>>,
    /// Slack's time, and when we heard it.
    date: Cell<Option<(Moment, Instant)>>,
    pub observer: &'a dyn Observer,
}

impl<'a> Client<'a> {
    pub fn new(
        endpoint: &Endpoint,
        token: &SecretString,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let clock = endpoint.clock();
        Ok(Self {
            http: endpoint.client()?,
            endpoint: endpoint.clone(),
            authorization: net::bearer(token, "token")?,
            clock,
            pacers: RefCell::default(),
            scopes: OnceCell::new(),
            date: Cell::new(None),
            observer,
        })
    }

    /// `None` if Slack has not said which scopes the token has.
    pub fn has_scope(&self, scope: &str) -> Option<bool> {
        self.scopes.get().map(|scopes| scopes.iter().any(|held| held == scope))
    }

    /// Slack's time, so that a wrong local clock cannot skip messages.
    pub fn now(&self) -> Moment {
        self.date.get().map_or_else(Moment::now, |(date, heard)| date.plus(heard.elapsed()))
    }

    pub fn has_crawled(&self) -> bool {
        [Method::HISTORY, Method::REPLIES].iter().any(|method| self.pacer(*method).has_crawled())
    }

    pub async fn call(&self, method: Method, arguments: &Arguments) -> Result<Answer, Refusal> {
        self.retry(method, async || self.attempt(method, arguments).await).await
    }

    /// A file's contents. The token goes only to Slack's file host, or to that of `apiUrl`.
    pub async fn download(&self, address: &str, limit: usize) -> Result<Vec<u8>, Refusal> {
        let refusal = |cause: String| Refusal::Item(Method::DOWNLOAD, cause);
        let is_slack = |url: &Url| {
            url.scheme() == "https" && url.host_str().is_some_and(|host| FILE_HOSTS.contains(&host))
        };
        let is_trusted = |url: &Url| {
            self.endpoint.shares_origin(url) || (is_slack(url) && !self.endpoint.is_loopback())
        };
        let url = Url::parse(address)
            .ok()
            .filter(is_trusted)
            .ok_or_else(|| refusal("a canvas is not on Slack's file host".to_owned()))?;
        self.retry(Method::DOWNLOAD, async || {
            let request = self.http.get(url.clone()).headers(self.authorization.clone());
            let timeout = self.clock.timeout(ANSWER_TIMEOUT);
            let response = net::within(timeout, request.timeout(CALL_TIMEOUT).send()).await??;
            let status = response.status();
            tracing::info!("GET a canvas: {status}");
            if let Some(fault) = net::passing_fault(&response) {
                return Err(fault);
            }
            if !status.is_success() {
                return Err(Fault::Lasting(refusal(format!("HTTP {status}"))));
            }
            let too_large =
                || refusal(format!("a canvas is past the limit of {} MiB", limit >> 20));
            net::read_body(response, limit, timeout, too_large).await
        })
        .await
    }

    fn pacer(&self, method: Method) -> Rc<Pacer> {
        let new = || Rc::new(Pacer::new(self.clock, method.calls_per_minute));
        Rc::clone(self.pacers.borrow_mut().entry(method.name).or_insert_with(new))
    }

    async fn retry<T>(
        &self,
        method: Method,
        attempt: impl AsyncFn() -> Result<T, Fault<Refusal>>,
    ) -> Result<T, Refusal> {
        let retrier =
            Retrier { server: "Slack", pacer: &self.pacer(method), observer: self.observer };
        retrier.run(attempt).await.map_err(|failure| match failure {
            Failure::GaveUp(cause) => Refusal::Unanswered { method, cause },
            Failure::Lasting(refusal) => refusal,
        })
    }

    /// Every page of a listing. If a cursor goes bad, the walk starts again.
    pub async fn call_all(
        &self,
        method: Method,
        arguments: &Arguments,
    ) -> Result<Vec<Answer>, Refusal> {
        let mut pages: Vec<Answer> = Vec::new();
        let mut restarts = 0;
        loop {
            let cursor = pages.last().and_then(|page| page.cursor.clone());
            let arguments =
                arguments.iter().cloned().chain(cursor.map(|cursor| ("cursor", cursor))).collect();
            match self.call(method, &arguments).await {
                Ok(page) if page.cursor.is_none() => {
                    pages.push(page);
                    return Ok(pages);
                }
                Ok(page) if pages.iter().any(|earlier| earlier.cursor == page.cursor) => {
                    return Err(Refusal::endless(method));
                }
                Ok(page) => pages.push(page),
                Err(Refusal::BadCursor(_)) if restarts < Refusal::MOST_RESTARTS => {
                    restarts += 1;
                    pages.clear();
                }
                Err(refusal) => return Err(refusal),
            }
        }
    }

    async fn attempt(
        &self,
        method: Method,
        arguments: &Arguments,
    ) -> Result<Answer, Fault<Refusal>> {
        let started = Instant::now();
        let request = self.http.get(self.endpoint.join(method.name)).query(arguments);
        let request = request.headers(self.authorization.clone()).timeout(CALL_TIMEOUT);
        let timeout = self.clock.timeout(ANSWER_TIMEOUT);
        let response = net::within(timeout, request.send()).await??;
        let status = response.status();
        tracing::info!(
            "GET {} {}: {status} in {:.0?}",
            method.name,
            loggable(arguments),
            started.elapsed()
        );
        self.note(response.headers());
        if let Some(fault) = net::passing_fault(&response) {
            return Err(fault);
        }
        let wait = net::retry_after(response.headers());
        let too_large = || Refusal::Unanswered {
            method,
            cause: format!("a response past the limit of {} MiB", LARGEST_RESPONSE >> 20),
        };
        let body = net::read_body(response, LARGEST_RESPONSE, timeout, too_large).await?;

        let body = String::from_utf8_lossy(&body).into_owned();
        let fields =
            serde_json::from_str::<Object<'_>>(&body).ok().filter(|fields| fields.has("ok"));
        let fields = match fields {
            Some(fields) if fields.flag("ok") => fields,
            Some(fields) => return Err(Refusal::sort(method, &fields, wait)),
            None if status.is_success() => {
                return Err(Fault::passing("an answer that is not Slack's JSON"));
            }
            None => return Err(Fault::Lasting(Refusal::not_slack(method, status))),
        };
        // Taking a missing list for an empty one would delete messages, or miss names.
        let payload = fields.get(method.payload).map(|payload| payload.source());

        if !payload.is_some_and(|payload| payload.starts_with(method.opener)) {
            return Err(Fault::passing("an answer with its content missing"));
        }
        let cursor =
            fields.object("response_metadata").and_then(|metadata| metadata.text("next_cursor"));
        let (cursor, has_more, is_limited) =
            (cursor.map(String::from), fields.flag("has_more"), fields.flag("is_limited"));
        Ok(Answer { method, body, cursor, has_more, is_limited })
    }

    fn note(&self, headers: &HeaderMap) {
        if let Some(scopes) = headers.get("x-oauth-scopes").and_then(|scopes| scopes.to_str().ok())
        {
            self.scopes
                .get_or_init(|| scopes.split(',').map(|scope| scope.trim().to_owned()).collect());
        }
        // The header has whole seconds only, and must not make the time step back.
        if let Some(date) = net::date(headers, header::DATE)
            && (self.date.get().is_none() || date > self.now())
        {
            self.date.set(Some((date, Instant::now())));
        }
    }
}

/// Leaves out who is being looked up, and cursors, which encode ids.
fn loggable(arguments: &Arguments) -> String {
    let shown = |(name, value): &(&str, String)| match *name {
        "user" | "file" | "cursor" => format!("{name}=…"),
        _ => format!("{name}={}", crate::text::printable(value)),
    };
    arguments.iter().map(shown).collect::<Vec<_>>().join(" ")
}
