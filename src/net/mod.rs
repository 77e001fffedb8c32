//! What every use of the network shares: one HTTP set-up, one retry policy,
//! one way to keep to a server's pace, and the clock behind their waits.

mod clock;
mod pace;
mod retry;

use std::{error::Error as _, time::Duration};

use jiff::fmt::rfc2822;
use reqwest::{
    Response, StatusCode,
    header::{self, HeaderMap, HeaderName, HeaderValue},
};
use secrecy::{ExposeSecret, SecretString};
use url::{Host, Url};

pub use clock::Clock;
pub use pace::Pacer;
pub use retry::{Failure, Fault, Retrier};

use crate::{
    error::{Error, Result},
    time::{DAY, Moment},
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const TIMED_OUT: &str = "timed out";

/// The base of a server's addresses. It is HTTPS, or plain HTTP on loopback,
/// and holds no credentials, so it is safe to print and to send a secret to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Endpoint(Url);

impl Endpoint {
    /// `what` names the setting in errors, which never quote the address.
    pub fn parse(text: &str, what: &str) -> Result<Self> {
        let refuse =
            |cause: &str, advice: &str| Err(Error::usage(format!("{what} {cause}"), advice));
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let Some(mut url) = url else {
            return refuse("is not a web address", "Give one such as https://example.com/path.");
        };
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
            let advice =
                "Leave those out: they would be saved and shown. A token has an option of its own.";
            return refuse("holds a user name, a password or a query", advice);
        }
        url.set_fragment(None);
        url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
        let endpoint = Self(url);
        if endpoint.0.scheme() == "http" && !endpoint.is_loopback() {
            return refuse("is plain http://, which is accepted only on loopback", "Use https://.");
        }
        Ok(endpoint)
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// The address of `path`, whose segments are escaped, below this one.
    pub fn join(&self, path: &str) -> Url {
        let mut url = self.0.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path.split('/'));
        }
        url
    }

    /// The address of `target`, which is a path with any query below this one, or a whole address.
    /// `None` if that is on another server.
    pub fn resolve(&self, target: &str) -> Option<Url> {
        let whole = Url::parse(target).ok().filter(Url::has_host);
        let url = whole.or_else(|| {
            Url::parse(&format!("{}{}", self.0, target.strip_prefix('/').unwrap_or(target))).ok()
        })?;
        (self.shares_origin(&url) && url.username().is_empty() && url.password().is_none())
            .then_some(url)
    }

    pub fn below(&self, folder: &str) -> Self {
        Self(self.join(&format!("{folder}/")))
    }

    pub fn shares_origin(&self, url: &Url) -> bool {
        self.0.origin() == url.origin()
    }

    pub fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }

    pub fn clock(&self) -> Clock {
        if self.is_loopback() { Clock::from_environment() } else { Clock::real() }
    }

    /// A client that follows no redirect, so that no secret reaches another host.
    pub fn client(&self) -> Result<reqwest::Client> {
        let mut builder = reqwest::Client::builder()
            .user_agent(concat!("datayield/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT);
        if self.is_loopback() {
            builder = builder.no_proxy();
        }
        if self.0.scheme() == "http" {
            // Plain HTTP must work on a machine with no certificates installed.
            builder = builder.tls_certs_only([]);
        }
        builder.build().map_err(|error| {
            let cause = format!("cannot set up HTTPS: {}", describe(&error));
            Error::failed(
                cause,
                "Install the system's CA certificates, or name a file of them in SSL_CERT_FILE.",
            )
        })
    }
}

/// A runtime for the calling thread. Requests wait far more than they work.
pub fn runtime() -> Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(|error| {
        Error::failed(
            format!("cannot start network I/O: {error}"),
            "Check the limit on open files.",
        )
    })
}

/// The header that presents `token`, marked so that no log shows it.
pub fn bearer(token: &SecretString, option: &str) -> Result<HeaderMap> {
    let mut value =
        HeaderValue::try_from(format!("Bearer {}", token.expose_secret())).map_err(|_| {
            Error::usage(format!("`{option}` has more than one line"), "Give the token alone.")
        })?;
    value.set_sensitive(true);
    Ok(HeaderMap::from_iter([(header::AUTHORIZATION, value)]))
}

pub async fn within<T, E>(timeout: Duration, step: impl Future<Output = T>) -> Result<T, Fault<E>> {
    tokio::time::timeout(timeout, step).await.map_err(|_| Fault::passing(TIMED_OUT))
}

/// Reads up to `limit` bytes, with `timeout` on each silence rather than on the whole.
pub async fn read_body<E>(
    mut response: Response,
    limit: usize,
    timeout: Duration,
    too_large: impl FnOnce() -> E,
) -> Result<Vec<u8>, Fault<E>> {
    let mut body = Vec::new();
    while let Some(chunk) = within(timeout, response.chunk()).await?? {
        if body.len() + chunk.len() > limit {
            return Err(Fault::Lasting(too_large()));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// The passing fault that a response's status stands for, if any.
pub fn passing_fault<E>(response: &Response) -> Option<Fault<E>> {
    let status = response.status();
    let wait = retry_after(response.headers());
    if status == StatusCode::TOO_MANY_REQUESTS {
        return Some(Fault::Limited(wait));
    }
    let passes = status == StatusCode::REQUEST_TIMEOUT || status.is_server_error();
    passes.then(|| Fault::Passing { cause: format!("HTTP {status}"), wait })
}

pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let seconds = headers.get(header::RETRY_AFTER)?.to_str().ok()?.trim().parse::<f64>().ok();
    let wait = match seconds {
        Some(seconds) => Duration::try_from_secs_f64(seconds).ok()?,
        None => {
            let now = date(headers, header::DATE).unwrap_or_else(Moment::now);
            date(headers, header::RETRY_AFTER)?.since(now)
        }
    };
    Some(wait.min(DAY))
}

pub fn date(headers: &HeaderMap, name: HeaderName) -> Option<Moment> {
    rfc2822::DateTimeParser::new()
        .parse_timestamp(headers.get(name)?.as_bytes())
        .ok()
        .map(Moment::from)
}

/// The root cause alone. The outer errors add only the address.
fn describe(error: &reqwest::Error) -> String {
    if error.is_timeout() {
        return TIMED_OUT.to_owned();
    }
    let root = std::iter::successors(error.source(), |cause| (*cause).source()).last();
    root.map_or_else(|| "the connection failed".to_owned(), ToString::to_string)
}

impl<E> From<reqwest::Error> for Fault<E> {
    fn from(error: reqwest::Error) -> Self {
        Self::passing(describe(&error))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_for_loopback_only() {
        for good in
            ["https://a.test/x", "http://127.0.0.1:9/", "http://localhost/", "http://[::1]/"]
        {
            assert!(Endpoint::parse(good, "it").is_ok(), "{good}");
        }
        for bad in [
            "http://a.test/",
            "http://localhost.a.test/",
            "https://u:p@a.test/",
            "https://a.test/?k=1",
            "a",
        ] {
            assert!(Endpoint::parse(bad, "it").is_err(), "{bad}");
        }
    }

    #[test]
    fn a_path_stays_below_its_base() {
        let base = Endpoint::parse("https://a.test/in", "it").unwrap();
        assert_eq!(base.join("x/y z?.json").as_str(), "https://a.test/in/x/y%20z%3F.json");
    }

    #[test]
    fn no_target_leads_to_another_server() {
        let base = Endpoint::parse("https://a.test/in", "it").unwrap();
        for target in [
            "//b.test/x",
            "@b.test",
            ".b.test/x",
            "\\\\b.test",
            "../../x",
            ":1/x",
            "https://b.test",
            "http://a.test/",
            "https://a.test:1/",
            "https://u@a.test/",
        ] {
            assert!(
                base.resolve(target).is_none_or(|url| url.as_str().starts_with("https://a.test/")),
                "{target}"
            );
        }
    }

    #[test]
    fn retry_after_is_seconds_or_a_date_by_the_servers_clock() {
        let wait = |value: &str| {
            let date = (header::DATE, "Mon, 04 Jan 2027 18:00:00 GMT".parse().unwrap());
            retry_after(&HeaderMap::from_iter([
                date,
                (header::RETRY_AFTER, value.parse().unwrap()),
            ]))
        };
        assert_eq!(wait("7"), Some(Duration::from_secs(7)));
        assert_eq!(wait("Mon, 04 Jan 2027 18:00:30 GMT"), Some(Duration::from_secs(30)));
        assert_eq!(wait("soon"), None);
        assert_eq!(wait("-1"), None);
    }
}
