//! Fetches one endpoint, under the one retry policy.

use std::{cell::Cell, time::Duration};

use jiff::Timestamp;
use reqwest::{Response, StatusCode, header::CONTENT_TYPE};

use super::{Feed, Part, Request, Signer, split::Splitter};
use crate::{
    error::{Error, Result},
    net::{self, Failure, Fault, Pacer, Retrier},
    progress::Observer,
};

/// On each silence, not on the whole answer.
const TIMEOUT: Duration = Duration::from_secs(60);
/// No limit is documented, so a pause that the server asks for is nearly all the pacing there is.
const CALLS_PER_MINUTE: u32 = 600_000;

/// So that an answer which never ends does not fill the disk.
const MOST_PARTS: usize = 10_000;

pub struct Client<'a> {
    http: reqwest::Client,
    signer: Signer,
    pacer: Pacer,
    observer: &'a dyn Observer,
}

/// Why an endpoint gave nothing. It quotes nothing of the request or the answer.
pub enum Refusal {
    /// Nothing answered, or only to say that the server is busy or down.
    Unreachable(String),
    Unauthorised(StatusCode),
    Other(String),
}

impl<'a> Client<'a> {
    pub fn new(feed: &Feed, signer: Signer, observer: &'a dyn Observer) -> Result<Self> {
        Ok(Self {
            http: feed.base.client()?,
            signer,
            pacer: Pacer::new(feed.base.clock(), CALLS_PER_MINUTE),
            observer,
        })
    }

    /// Gives each part of the answer to `take`, with its number, and returns the status and what
    /// became of them. A retry begins again from part 0. A part that `take` finds damaged is a
    /// passing fault, since that is how a cut-off answer looks.
    pub async fn fetch<T>(
        &self,
        request: &Request,
        take: impl AsyncFn(usize, Part) -> Result<T, &'static str>,
    ) -> Result<(u16, Vec<T>), Refusal> {
        let has_answered = Cell::new(false);
        let retrier = Retrier { server: "the server", pacer: &self.pacer, observer: self.observer };
        let outcome = retrier.run(async || {
            let response = self.send(request).await?;
            has_answered.set(!matches!(response.status().as_u16(), 429 | 502..=504));
            self.read(response, &take).await
        });
        outcome.await.map_err(|failure| match failure {
            Failure::Lasting(refusal) => refusal,
            Failure::GaveUp(cause) if has_answered.get() => Refusal::Other(cause),
            Failure::GaveUp(cause) => Refusal::Unreachable(cause),
        })
    }

    async fn send(&self, request: &Request) -> Result<Response, Fault<Refusal>> {
        let builder = match &request.body {
            Some(body) => self
                .http
                .post(request.url.clone())
                .header(CONTENT_TYPE, "application/json")
                .body(body.clone()),
            None => self.http.get(request.url.clone()),
        };
        let sending = builder.headers(self.signer.headers(request, Timestamp::now())).send();
        let response = net::within(self.pacer.clock().timeout(TIMEOUT), sending).await??;
        tracing::info!("line {} of the endpoints: {}", request.line, response.status());
        Ok(response)
    }

    async fn read<T>(
        &self,
        mut response: Response,
        take: &impl AsyncFn(usize, Part) -> Result<T, &'static str>,
    ) -> Result<(u16, Vec<T>), Fault<Refusal>> {
        let refuse = |cause: &str| Fault::Lasting(Refusal::Other(cause.to_owned()));
        let status = response.status();
        if let Some(fault) = net::passing_fault(&response) {
            return Err(fault);
        } else if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            return Err(Fault::Lasting(Refusal::Unauthorised(status)));
        } else if !status.is_success() {
            return Err(refuse(&format!("HTTP {status}")));
        }
        let content_type =
            response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let mut splitter = Splitter::new(content_type.unwrap_or_default()).ok_or_else(|| {
            refuse("an answer that is neither JSON nor text, and so cannot be scrubbed")
        })?;
        let mut taken = Vec::new();
        while let Some(chunk) =
            net::within(self.pacer.clock().timeout(TIMEOUT), response.chunk()).await??
        {
            if taken.len() >= MOST_PARTS {
                return Err(refuse("an answer past the limit of about 10 GiB"));
            }
            splitter.push(&chunk);
            while let Some(part) = splitter.next_part().map_err(refuse)? {
                taken.push(take(taken.len(), part).await.map_err(Fault::passing)?);
            }
        }
        taken.push(take(taken.len(), splitter.finish()).await.map_err(Fault::passing)?);
        Ok((status.as_u16(), taken))
    }
}

impl Refusal {
    pub fn cause(&self) -> String {
        match self {
            Self::Unreachable(cause) | Self::Other(cause) => cause.clone(),
            Self::Unauthorised(status) => format!("HTTP {status}"),
        }
    }

    /// The error to end with, if this is what the whole server does.
    pub fn as_general(&self) -> Option<Error> {
        match self {
            Self::Unreachable(cause) => Some(Error::failed(
                format!("the server at `baseUrl` is unavailable: {cause}"),
                "Check it and the network, and run the command again. Nothing is lost.",
            )),
            Self::Unauthorised(status) => Some(Error::usage(
                format!("the server refused the credentials (HTTP {status})"),
                "Check `auth`, `keyId`, the secret, and this machine's clock.",
            )),
            Self::Other(_) => None,
        }
    }
}
