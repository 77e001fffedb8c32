//! An HTTPS server as the destination: one `PUT` a file.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::{
    Method, RequestBuilder, Response, StatusCode,
    header::{self, HeaderMap},
};
use secrecy::SecretString;
use tokio::runtime::Runtime;

use super::{Backend, Content, PROBE, Upload};
use crate::{
    error::{Error, Result},
    net::{self, Endpoint, Failure, Fault, Pacer, Retrier},
    progress::{Event, Observer},
};

const SIDE_BY_SIDE: usize = 4;
/// A request may take this long, and then as long as its body needs at the slowest speed.
const BASE_TIMEOUT: Duration = Duration::from_secs(30);
const SLOWEST_BYTES_PER_SECOND: u64 = 32 << 10;
const LARGEST_DOWNLOAD: u64 = 128 << 20;
/// Used only to pace requests once the server has refused some.
const CALLS_PER_MINUTE: u32 = 600;

pub struct Https<'a> {
    http: reqwest::Client,
    runtime: Runtime,
    endpoint: Endpoint,
    headers: HeaderMap,
    pacer: Pacer,
    observer: &'a dyn Observer,
}

impl<'a> Https<'a> {
    pub fn new(
        endpoint: Endpoint,
        token: Option<&SecretString>,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        Ok(Self {
            http: endpoint.client()?,
            runtime: net::runtime()?,
            headers: token
                .map(|token| net::bearer(token, "uploadToken"))
                .transpose()?
                .unwrap_or_default(),
            pacer: Pacer::new(endpoint.clock(), CALLS_PER_MINUTE),
            endpoint,
            observer,
        })
    }

    fn request(&self, method: Method, path: &str, bytes: u64) -> RequestBuilder {
        let timeout = self.pacer.clock().timeout(BASE_TIMEOUT)
            + Duration::from_secs(bytes / SLOWEST_BYTES_PER_SECOND);
        let url = self.endpoint.join(path);
        self.http.request(method, url).headers(self.headers.clone()).timeout(timeout)
    }

    async fn send(&self, request: RequestBuilder) -> Result<Response, Fault<Error>> {
        let request = request.build()?;
        let call = format!("{} {}", request.method(), request.url());
        let response = self.http.execute(request).await?;
        tracing::info!("{call}: {}", response.status());
        net::passing_fault(&response).map_or(Ok(response), Err)
    }

    async fn retry<T>(&self, attempt: impl AsyncFn() -> Result<T, Fault<Error>>) -> Result<T> {
        let retrier =
            Retrier { server: "the destination", pacer: &self.pacer, observer: self.observer };
        retrier.run(attempt).await.map_err(|failure| match failure {
            Failure::Lasting(error) => error,
            Failure::GaveUp(cause) => Error::failed(
                format!("cannot reach the destination {}: {cause}", self.endpoint.as_str()),
                "Check the server and the network, and run the command again. Nothing is lost.",
            ),
        })
    }

    async fn upload(&self, upload: &Upload<'_>) -> Result<(), Fault<Error>> {
        let (body, content_type): (reqwest::Body, _) = match &upload.content {
            Content::Bytes(bytes) => (bytes.to_vec().into(), "application/json"),
            Content::File(path) => {
                let file = tokio::fs::File::open(path).await;
                (
                    file.map_err(|error| Fault::Lasting(Error::disk("read", path, &error)))?.into(),
                    "application/octet-stream",
                )
            }
        };
        let digest = STANDARD.encode(hex::decode(&upload.sha256).unwrap_or_default());
        let request = self
            .request(Method::PUT, &upload.path, upload.bytes)
            .header(header::CONTENT_TYPE, content_type)
            .header(header::CONTENT_LENGTH, upload.bytes)
            .header("content-digest", format!("sha-256=:{digest}:"));
        self.check(self.send(request.body(body)).await?.status(), "PUT")?;
        self.observer.on(Event::Done(1));
        Ok(())
    }

    async fn download(&self, path: &str) -> Result<Option<Vec<u8>>, Fault<Error>> {
        let sending = self.send(self.request(Method::GET, path, LARGEST_DOWNLOAD));
        let timeout = self.pacer.clock().timeout(BASE_TIMEOUT);
        let response = net::within(timeout, sending).await??;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        self.check(response.status(), "GET")?;
        let too_large = || {
            Error::failed(
                "a file at the destination is larger than any that was sent",
                "Check the server.",
            )
        };
        net::read_body(response, LARGEST_DOWNLOAD as usize, timeout, too_large).await.map(Some)
    }

    fn check(&self, status: StatusCode, method: &str) -> Result<(), Fault<Error>> {
        let cause = format!(
            "the destination {} refused a {method} (HTTP {status})",
            self.endpoint.as_str()
        );
        Err(Fault::Lasting(match status {
            _ if status.is_success() => return Ok(()),
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Error::usage(
                cause,
                format!(
                    "Give a token that may {method} there, with `datayield connect … -o uploadToken=env:VAR`."
                ),
            ),
            StatusCode::PAYLOAD_TOO_LARGE => {
                Error::failed(cause, "Let the server take bodies of 70 MiB, and sync again.")
            }
            _ if status.is_redirection() => Error::failed(
                cause,
                "Redirects are not followed. Give the final address with --to.",
            ),
            _ => Error::failed(
                cause,
                format!(
                    "Check the address, and that the server allows {method} at any path below it."
                ),
            ),
        }))
    }
}

impl Backend for Https<'_> {
    fn probe(&self) -> Result<()> {
        self.put(&[Upload::of_bytes(PROBE.to_owned(), b"")])
    }

    fn put(&self, uploads: &[Upload<'_>]) -> Result<()> {
        let uploads =
            stream::iter(uploads).map(|upload| self.retry(async move || self.upload(upload).await));
        self.runtime.block_on(uploads.buffer_unordered(SIDE_BY_SIDE).try_collect())
    }

    fn get(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.runtime.block_on(self.retry(async || self.download(path).await))
    }

    /// Plain HTTP has no listing.
    fn list(&self, _: &str) -> Result<Option<Vec<String>>> {
        Ok(None)
    }

    fn remove(&self, _: &str) -> Result<()> {
        Err(Error::usage("files cannot be removed over HTTPS", "Remove them on the server."))
    }
}
