//! A bucket as the destination: S3 and its compatibles, Google Cloud Storage, or Azure Blob.
//!
//! `object_store` signs the requests, and our own [`Link`] sends them. Its stores would hold a file
//! in memory or send it in parts, and the parts of a killed upload stay where no listing shows them
//! and no compaction removes them. One streamed `PUT` stores a whole file or nothing.

mod address;
mod answer;
mod aws;
mod azure;
mod google;
mod signer;
mod site;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Method, RequestBuilder, StatusCode};
use url::Url;

pub use self::{
    address::{BucketAddress, Cloud},
    site::{CREDENTIALS, Credentials, Lookup, Site},
};
use self::{
    answer::{Action, Page, Refusal},
    signer::Signer,
};
use super::{
    Backend, PROBE, Upload,
    link::{Link, Tried},
};
use crate::{error::Result, net::Fault, progress::Observer};

/// A server checks a signature against the address escaped in just this way.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const ESCAPED_IN_PATH: &AsciiSet = &ESCAPED.remove(b'/');

pub struct Bucket<'a> {
    address: BucketAddress,
    link: Link<'a>,
    signer: Signer,
}

impl<'a> Bucket<'a> {
    pub fn new(
        address: BucketAddress,
        site: &Site,
        credentials: &Credentials,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let link = Link::new(site.endpoint_of(&address.bucket)?, observer)?;
        Ok(Self { address, link, signer: Signer::new(site, credentials)? })
    }

    fn url_of(&self, path: &str) -> Url {
        let key = format!("{}{path}", self.address.prefix);
        let mut url = self.link.endpoint().join("");
        url.set_path(&format!("{}{}", url.path(), utf8_percent_encode(&key, ESCAPED_IN_PATH)));
        url
    }

    fn url_of_page(&self, prefix: &str, page: Option<&str>) -> Url {
        let (kind, next) = match self.address.cloud {
            Cloud::Azure => ("restype=container&comp=list", "marker"),
            Cloud::S3 | Cloud::Google => ("list-type=2", "continuation-token"),
        };
        let argument = |name, value| format!("&{name}={}", utf8_percent_encode(value, ESCAPED));
        let (prefix, page) = (argument("prefix", prefix), page.map(|page| argument(next, page)));
        let mut url = self.link.endpoint().join("");
        let bucket = url.path().trim_end_matches('/').to_owned();
        url.set_path(&bucket);
        url.set_query(Some(&format!("{kind}&delimiter=%2F{prefix}{}", page.unwrap_or_default())));
        url
    }

    /// The body of the answer, or why there is none.
    async fn send(
        &self,
        request: RequestBuilder,
        upload: Option<&Upload<'_>>,
    ) -> Tried<Result<Vec<u8>, Refusal>> {
        let mut request = request.build()?;
        self.signer.sign(&mut request, upload.map(Upload::digest).as_deref()).await?;
        let response = self.link.send(request, upload).await?;
        let (status, headers) = (response.status(), response.headers().clone());
        let body = self.link.read(response).await?;
        Ok(if status.is_success() {
            Ok(body)
        } else {
            Err(Refusal::parse(status, &headers, &body))
        })
    }

    async fn upload(&self, upload: &Upload<'_>) -> Tried<()> {
        let request = self.link.put_request(self.url_of(&upload.path), upload);
        let request = match self.address.cloud {
            Cloud::S3 => request,
            // There, replacing a file takes the permission to delete.
            Cloud::Google => request.header("x-goog-if-generation-match", 0),
            Cloud::Azure => request.header("x-ms-blob-type", "BlockBlob"),
        };
        let is_there = |refusal: &Refusal| {
            self.address.cloud == Cloud::Google && refusal.status == StatusCode::PRECONDITION_FAILED
        };
        match self.send(request, Some(upload)).await? {
            // A name is never given to other bytes, so a file that is there is this one.
            Err(refusal) if !is_there(&refusal) => {
                Err(refusal.into_fault(Action::Write, &self.address))
            }
            _ => Ok(()),
        }
    }

    /// Reads or removes a file. `None` if it is not there.
    fn call_on_file(&self, action: Action, path: &str) -> Result<Option<Vec<u8>>> {
        let method = if action == Action::Remove { Method::DELETE } else { Method::GET };
        self.link.call(async || {
            match self.send(self.link.request(method.clone(), self.url_of(path)), None).await? {
                Ok(body) => Ok(Some(body)),
                Err(refusal) if refusal.is_missing_file() => Ok(None),
                Err(refusal) => Err(refusal.into_fault(action, &self.address)),
            }
        })
    }

    async fn page(&self, prefix: &str, page: Option<&str>) -> Tried<Option<Page>> {
        match self
            .send(self.link.request(Method::GET, self.url_of_page(prefix, page)), None)
            .await?
        {
            Ok(body) => Page::parse(&body)
                .map(Some)
                .ok_or_else(|| Fault::passing("its answer is not a listing")),
            Err(refusal) if refusal.is_denial() => Ok(None),
            Err(refusal) => Err(refusal.into_fault(Action::List, &self.address)),
        }
    }
}

impl Backend for Bucket<'_> {
    fn probe(&self) -> Result<()> {
        self.put(&[Upload::of_bytes(PROBE.to_owned(), b"")])?;
        // Someone who may only write leaves it there, and readers ignore it.
        let _ = self.remove(PROBE);
        Ok(())
    }

    fn put(&self, uploads: &[Upload<'_>]) -> Result<()> {
        self.link.call_for_each(uploads, async |upload| self.upload(upload).await)
    }

    fn get(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.call_on_file(Action::Read, path)
    }

    fn list(&self, folder: &str) -> Result<Option<Vec<String>>> {
        let prefix = self.address.below(folder).prefix;
        let (mut names, mut next) = (Vec::new(), None);
        loop {
            let page = self.link.call(async || self.page(&prefix, next.as_deref()).await)?;
            let Some(page) = page else { return Ok(None) };
            let found = page.keys.iter().filter_map(|key| key.strip_prefix(&prefix));
            // A console marks a folder with an empty file of the folder's own name.
            names.extend(found.filter(|name| !name.is_empty()).map(str::to_owned));
            if page.next.is_none() {
                return Ok(Some(names));
            }
            next = page.next;
        }
    }

    fn remove(&self, path: &str) -> Result<()> {
        self.call_on_file(Action::Remove, path).map(drop)
    }
}
