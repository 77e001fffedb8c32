//! An HTTPS server as the destination: one `PUT` a file.

use base64::{Engine, engine::general_purpose::STANDARD};
use reqwest::{Method, StatusCode, header::HeaderMap};
use secrecy::SecretString;

use super::{
    Backend, PROBE, Upload,
    link::{Link, Tried},
};
use crate::{
    error::{Error, Result},
    net::{self, Endpoint, Fault},
    progress::Observer,
};

pub struct Https<'a> {
    link: Link<'a>,
    headers: HeaderMap,
}

impl<'a> Https<'a> {
    pub fn new(
        endpoint: Endpoint,
        token: Option<&SecretString>,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let headers = token.map(|token| net::bearer(token, "uploadToken")).transpose()?;
        Ok(Self { link: Link::new(endpoint, observer)?, headers: headers.unwrap_or_default() })
    }

    async fn upload(&self, upload: &Upload<'_>) -> Tried<()> {
        let digest = STANDARD.encode(upload.digest());
        let request = self
            .link
            .put_request(self.link.endpoint().join(&upload.path), upload)
            .headers(self.headers.clone())
            .header("content-digest", format!("sha-256=:{digest}:"));
        self.check(self.link.send(request.build()?, Some(upload)).await?.status(), "PUT")
    }

    async fn download(&self, path: &str) -> Tried<Option<Vec<u8>>> {
        let request = self.link.request(Method::GET, self.link.endpoint().join(path));
        let response = self.link.send(request.headers(self.headers.clone()).build()?, None).await?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        self.check(response.status(), "GET")?;
        self.link.read(response).await.map(Some)
    }

    fn check(&self, status: StatusCode, method: &str) -> Tried<()> {
        let cause = format!(
            "the destination {} refused a {method} (HTTP {status})",
            self.link.endpoint().as_str()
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
        self.link.call_for_each(uploads, async |upload| self.upload(upload).await)
    }

    fn get(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.link.call(async || self.download(path).await)
    }

    /// Plain HTTP has no listing.
    fn list(&self, _: &str) -> Result<Option<Vec<String>>> {
        Ok(None)
    }

    fn remove(&self, _: &str) -> Result<()> {
        Err(Error::usage("files cannot be removed over HTTPS", "Remove them on the server."))
    }
}
