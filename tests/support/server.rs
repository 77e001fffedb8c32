//! An HTTP server on loopback that logs every request and fails on demand.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;
use std::{future, io, thread};

use axum::Router;
use axum::body::{Body, Bytes, to_bytes};
use axum::extract::{self, State};
use axum::http::{HeaderMap, Method, StatusCode, header};
use axum::response::{Html, IntoResponse, Redirect, Response};
use futures_util::stream;
use serde_json::{Value, json};
use tokio::sync::oneshot;

/// What a [`Server`] serves when no fault intervenes.
pub trait Service: Send + 'static {
    fn answer(&mut self, request: &Request) -> Response;

    /// Adds the headers that every response has, faults included.
    fn add_headers(&self, _headers: &mut HeaderMap) {}
}

#[derive(Clone, Debug)]
pub struct Request {
    pub verb: Method,
    pub path: String,
    /// The path with its query.
    pub target: String,
    pub headers: HeaderMap,
    pub body: Bytes,
    pub received: Instant,
    /// `None` if the request was left hanging.
    pub status: Option<StatusCode>,
    args: BTreeMap<String, String>,
}

impl Request {
    /// Whether the path has this segment: a Slack method, a table, `_manifests`.
    pub fn is(&self, segment: &str) -> bool {
        self.path.split('/').any(|part| part == segment)
    }

    /// An argument from the query or the form.
    pub fn arg(&self, name: &str) -> Option<&str> {
        self.args.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn is_about(&self, channel: &str) -> bool {
        self.arg("channel") == Some(channel)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn bearer(&self) -> Option<&str> {
        self.header("authorization")?.strip_prefix("Bearer ")
    }

    async fn read(request: extract::Request) -> Result<Self, axum::Error> {
        let (head, body) = request.into_parts();
        let body = to_bytes(body, usize::MAX).await?;
        let query = head.uri.query().unwrap_or_default().as_bytes();
        let form = if head.method == Method::POST { &body[..] } else { &[] };
        let args = [query, form].into_iter().flat_map(url::form_urlencoded::parse);
        Ok(Self {
            args: args.map(|(name, value)| (name.into_owned(), value.into_owned())).collect(),
            verb: head.method,
            path: head.uri.path().into(),
            target: head.uri.to_string(),
            headers: head.headers,
            body,
            received: Instant::now(),
            status: None,
        })
    }
}

#[derive(Clone, Debug)]
pub enum Fault {
    Status(u16),
    /// HTTP 429 with this many seconds in `Retry-After`.
    RateLimited(u64),
    /// HTTP 200 with `"ok": false` and this error.
    Slack(&'static str),
    /// HTTP 200 with a proxy's error page.
    Html,
    /// HTTP 200 with half a JSON document.
    HalfJson,
    /// The connection breaks during the response.
    Reset,
    /// The request takes effect, but the client is told that it failed.
    Unacknowledged,
    Redirect(String),
    Hang,
}

impl Fault {
    /// The faults that Slack gets over by itself.
    pub const PASSING: [Fault; 9] = [
        Fault::Status(500),
        Fault::Status(503),
        Fault::RateLimited(2),
        Fault::Slack("internal_error"),
        Fault::Slack("service_unavailable"),
        Fault::Slack("ratelimited"),
        Fault::Html,
        Fault::HalfJson,
        Fault::Reset,
    ];

    fn respond(self, answer: impl FnOnce() -> Response) -> Option<Response> {
        const HALF: &str = r#"{"ok":true,"messages":[{"type":"mess"#;
        Some(match self {
            Fault::Status(code) => StatusCode::from_u16(code).unwrap().into_response(),
            Fault::RateLimited(seconds) => rate_limited(seconds),
            Fault::Slack(error) => json_response(&json!({"ok": false, "error": error})),
            Fault::Html => Html("<html><body>Server Error</body></html>").into_response(),
            Fault::HalfJson => HALF.into_response(),
            Fault::Reset => {
                let chunks = [Ok(HALF), Err(io::Error::other("reset"))];
                Body::from_stream(stream::iter(chunks)).into_response()
            }
            Fault::Unacknowledged => (StatusCode::BAD_GATEWAY, answer()).into_response(),
            Fault::Redirect(url) => Redirect::temporary(&url).into_response(),
            Fault::Hang => return None,
        })
    }
}

pub fn json_response(body: &Value) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], body.to_string()).into_response()
}

pub fn rate_limited(seconds: u64) -> Response {
    let body = json_response(&json!({"ok": false, "error": "ratelimited"}));
    (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, seconds)], body).into_response()
}

type Rule<S> = Box<dyn FnMut(&Request, &mut S) -> Option<Fault> + Send>;

struct Shared<S> {
    service: Mutex<S>,
    rules: Mutex<Vec<Rule<S>>>,
    log: Mutex<Vec<Request>>,
}

/// Stops when dropped.
pub struct Server<S> {
    address: SocketAddr,
    shared: Arc<Shared<S>>,
    _stop: oneshot::Sender<()>,
}

impl<S: Service> Server<S> {
    pub fn start(service: S) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        listener.set_nonblocking(true).unwrap();
        let address = listener.local_addr().unwrap();
        let shared =
            Arc::new(Shared { service: service.into(), rules: vec![].into(), log: vec![].into() });
        let router = Router::new().fallback(handle).with_state(Arc::clone(&shared));
        let (stop, stopped) = oneshot::channel();
        thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.unwrap().block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener).unwrap();
                tokio::spawn(axum::serve(listener, router).into_future());
                stopped.await.ok();
            });
        });
        Self { address, shared, _stop: stop }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.address)
    }

    pub fn service(&self) -> MutexGuard<'_, S> {
        self.shared.service.lock().unwrap()
    }

    /// Runs `rule` before each answer. It may change the service, or return a fault instead.
    pub fn intercept(&self, rule: impl FnMut(&Request, &mut S) -> Option<Fault> + Send + 'static) {
        self.shared.rules.lock().unwrap().push(Box::new(rule));
    }

    pub fn fail_when(&self, fault: Fault, mut when: impl FnMut(&Request) -> bool + Send + 'static) {
        self.intercept(move |request, _| when(request).then(|| fault.clone()));
    }

    pub fn fail_always(&self, segment: &'static str, fault: Fault) {
        self.fail_when(fault, move |request| request.is(segment));
    }

    /// Answers the next requests for `segment` with these faults, one each.
    pub fn fail_next(&self, segment: &'static str, faults: impl IntoIterator<Item = Fault>) {
        let mut faults = Vec::from_iter(faults).into_iter();
        self.intercept(move |request, _| if request.is(segment) { faults.next() } else { None });
    }

    pub fn heal(&self) {
        self.shared.rules.lock().unwrap().clear();
    }

    /// The requests since the last call.
    pub fn take_log(&self) -> Vec<Request> {
        std::mem::take(&mut self.shared.log.lock().unwrap())
    }

    /// How many requests in the log match.
    pub fn count(&self, matches: impl Fn(&Request) -> bool) -> usize {
        self.shared.log.lock().unwrap().iter().filter(|request| matches(request)).count()
    }

    pub fn is_hanging(&self) -> bool {
        self.count(|request| request.status.is_none()) > 0
    }
}

impl<S: Service> Shared<S> {
    fn respond(&self, request: Request) -> Option<Response> {
        let mut service = self.service.lock().unwrap();
        let fault =
            self.rules.lock().unwrap().iter_mut().find_map(|rule| rule(&request, &mut service));
        let mut response = match fault {
            Some(fault) => fault.respond(|| service.answer(&request)),
            None => Some(service.answer(&request)),
        };
        if let Some(response) = &mut response {
            service.add_headers(response.headers_mut());
        }
        let status = response.as_ref().map(Response::status);
        self.log.lock().unwrap().push(Request { status, ..request });
        response
    }
}

async fn handle<S: Service>(
    State(shared): State<Arc<Shared<S>>>,
    request: extract::Request,
) -> Response {
    let Ok(request) = Request::read(request).await else {
        return StatusCode::BAD_REQUEST.into_response();
    };
    match shared.respond(request) {
        Some(response) => response,
        None => future::pending().await,
    }
}
