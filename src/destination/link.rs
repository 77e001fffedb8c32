//! What the destinations behind a web address share: retries, streamed uploads and time-outs.
//!
//! A time-out is on silence, never on a whole transfer, so a slow link only takes longer.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use futures_util::{StreamExt, TryStreamExt, stream};
use reqwest::{Body, Method, RequestBuilder, Response, header};
use tokio::runtime::Runtime;
use url::Url;

use super::{Content, Upload};
use crate::{
    error::{Error, OnDisk, Result},
    net::{self, Endpoint, Failure, Fault, Pacer, Retrier},
    progress::{Event, Observer},
};

const SIDE_BY_SIDE: usize = 4;
const SILENCE: Duration = Duration::from_secs(30);
/// What buffers may hold after we have handed it over, and the slowest speed at which it leaves.
const BUFFERED_BYTES: u64 = 1 << 20;
const SLOWEST_BYTES_PER_SECOND: u64 = 16 << 10;
const CHUNK_BYTES: u64 = 64 << 10;
const LARGEST_DOWNLOAD: usize = 128 << 20;
/// Used only to pace requests once the server has refused some.
const CALLS_PER_MINUTE: u32 = 600;

/// The outcome of one try.
pub type Tried<T> = Result<T, Fault<Error>>;

pub struct Link<'a> {
    http: reqwest::Client,
    runtime: Runtime,
    endpoint: Endpoint,
    pacer: Pacer,
    observer: &'a dyn Observer,
}

impl<'a> Link<'a> {
    pub fn new(endpoint: Endpoint, observer: &'a dyn Observer) -> Result<Self> {
        Ok(Self {
            http: endpoint.client()?,
            runtime: net::runtime()?,
            pacer: Pacer::new(endpoint.clock(), CALLS_PER_MINUTE),
            endpoint,
            observer,
        })
    }

    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// Tries `attempt` until it succeeds or is given up.
    pub fn call<T>(&self, attempt: impl AsyncFn() -> Tried<T>) -> Result<T> {
        self.runtime.block_on(self.retry(attempt))
    }

    /// The same for each upload, side by side.
    pub fn call_for_each(
        &self,
        uploads: &[Upload<'_>],
        attempt: impl AsyncFn(&Upload<'_>) -> Tried<()>,
    ) -> Result<()> {
        let calls = stream::iter(uploads).map(async |upload| -> Result<()> {
            self.retry(async || attempt(upload).await).await?;
            self.observer.on(Event::Done(1));
            Ok(())
        });
        self.runtime.block_on(calls.buffer_unordered(SIDE_BY_SIDE).try_collect())
    }

    pub fn request(&self, method: Method, url: Url) -> RequestBuilder {
        self.http.request(method, url)
    }

    /// A `PUT` that lacks only its body, which [`Link::send`] adds.
    pub fn put_request(&self, url: Url, upload: &Upload<'_>) -> RequestBuilder {
        let content_type = match upload.content {
            Content::Bytes(_) => "application/json",
            Content::File(_) => "application/octet-stream",
        };
        self.request(Method::PUT, url)
            .header(header::CONTENT_TYPE, content_type)
            .header(header::CONTENT_LENGTH, upload.bytes)
    }

    /// Returns any response but one that stands for a passing fault.
    pub async fn send(
        &self,
        mut request: reqwest::Request,
        upload: Option<&Upload<'_>>,
    ) -> Tried<Response> {
        // The query stays out of the log, since it may hold a signature.
        let call = format!("{} {}", request.method(), &request.url()[..url::Position::AfterPath]);
        let bytes_sent = Arc::new(AtomicU64::new(0));
        *request.body_mut() = match upload.map(|upload| &upload.content) {
            None => None,
            Some(Content::Bytes(bytes)) => Some(bytes.to_vec().into()),
            Some(Content::File(path)) => {
                Some(stream_file(path, Arc::clone(&bytes_sent)).map_err(Fault::Lasting)?)
            }
        };
        let buffered = upload.map_or(0, |upload| upload.bytes.min(BUFFERED_BYTES));
        let silence = SILENCE + Duration::from_secs(buffered / SLOWEST_BYTES_PER_SECOND);
        let silence = self.pacer.clock().timeout(silence);
        let response = unless_stalled(silence, &bytes_sent, self.http.execute(request)).await??;
        tracing::info!("{call}: {}", response.status());
        net::passing_fault(&response).map_or(Ok(response), Err)
    }

    pub async fn read(&self, response: Response) -> Tried<Vec<u8>> {
        let too_large = || {
            Error::failed(
                "a file at the destination is larger than any that was sent",
                "Check the server.",
            )
        };
        let silence = self.pacer.clock().timeout(SILENCE);
        net::read_body(response, LARGEST_DOWNLOAD, silence, too_large).await
    }

    async fn retry<T>(&self, attempt: impl AsyncFn() -> Tried<T>) -> Result<T> {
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
}

fn stream_file(path: &Path, bytes_sent: Arc<AtomicU64>) -> Result<Body> {
    let file = File::open(path).on_disk("read", path)?;
    let next_chunk = move || -> io::Result<Option<Vec<u8>>> {
        let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize);
        let size = (&file).take(CHUNK_BYTES).read_to_end(&mut chunk)?;
        bytes_sent.fetch_add(size as u64, Ordering::Relaxed);
        Ok((size > 0).then_some(chunk))
    };
    Ok(Body::wrap_stream(stream::iter(std::iter::from_fn(move || next_chunk().transpose()))))
}

/// Waits for `step` for as long as `progress` grows in each spell of `silence`.
async fn unless_stalled<T>(
    silence: Duration,
    progress: &AtomicU64,
    step: impl Future<Output = T>,
) -> Tried<T> {
    let mut step = pin!(step);
    loop {
        let before = progress.load(Ordering::Relaxed);
        let outcome = net::within(silence, &mut step).await;
        if outcome.is_ok() || progress.load(Ordering::Relaxed) == before {
            return outcome;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether an upload of a hundred chunks, with `gap` before each, gets through.
    async fn completes(gap: Duration) -> bool {
        let progress = AtomicU64::new(0);
        let upload = async {
            for _ in 0..100 {
                tokio::time::sleep(gap).await;
                progress.fetch_add(1, Ordering::Relaxed);
            }
        };
        unless_stalled(SILENCE, &progress, upload).await.is_ok()
    }

    #[tokio::test(start_paused = true)]
    async fn a_slow_upload_goes_on_and_a_stalled_one_is_cut() {
        assert!(completes(SILENCE * 9 / 10).await);
        assert!(!completes(SILENCE * 2).await);
    }
}
