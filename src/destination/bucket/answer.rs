//! What a bucket answers in XML: a page of a listing, or the reason for a refusal.

use reqwest::{StatusCode, header::HeaderMap};
use serde::Deserialize;

use super::{BucketAddress, Cloud};
use crate::{error::Error, net::Fault, text::printable};

/// The codes by which the clouds say that they do not know the caller.
const UNKNOWN_CALLER: [&str; 10] = [
    "InvalidAccessKeyId",
    "SignatureDoesNotMatch",
    "InvalidToken",
    "InvalidTokenId",
    "ExpiredToken",
    "TokenRefreshRequired",
    "InvalidSecurity",
    "AuthenticationRequired",
    "AuthenticationFailed",
    "InvalidAuthenticationInfo",
];

pub struct Page {
    pub keys: Vec<String>,
    /// What to ask for the next page with.
    pub next: Option<String>,
}

/// By its root element, so that a proxy's page is not taken for an empty folder.
#[derive(Deserialize)]
#[serde(rename_all_fields = "PascalCase")]
enum Listing {
    ListBucketResult {
        #[serde(default)]
        contents: Vec<Entry>,
        next_continuation_token: Option<String>,
    },
    EnumerationResults {
        blobs: Blobs,
        next_marker: Option<String>,
    },
}

#[derive(Deserialize)]
struct Blobs {
    #[serde(default, rename = "Blob")]
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    #[serde(rename = "Key", alias = "Name")]
    key: String,
}

impl Page {
    pub fn parse(body: &[u8]) -> Option<Self> {
        let (entries, next) = match quick_xml::de::from_reader(body).ok()? {
            Listing::ListBucketResult { contents, next_continuation_token } => {
                (contents, next_continuation_token)
            }
            Listing::EnumerationResults { blobs, next_marker } => (blobs.entries, next_marker),
        };
        let keys = entries.into_iter().map(|entry| entry.key).collect();
        Some(Self { keys, next: next.filter(|next| !next.is_empty()) })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Write,
    Read,
    List,
    Remove,
}

/// It keeps none of the server's prose, which can quote a key or a token.
pub struct Refusal {
    pub status: StatusCode,
    code: String,
    region: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Reason {
    code: Option<String>,
    region: Option<String>,
}

impl Refusal {
    pub fn parse(status: StatusCode, headers: &HeaderMap, body: &[u8]) -> Self {
        let reason: Reason = quick_xml::de::from_reader(body).unwrap_or_default();
        let word = |header: &str, element: Option<String>| {
            let header = headers.get(header).and_then(|value| value.to_str().ok());
            header.map(str::to_owned).or(element).filter(|word| {
                (1..=48).contains(&word.len())
                    && word.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c))
            })
        };
        let code = word("x-ms-error-code", reason.code).unwrap_or_default();
        Self { status, code, region: word("x-amz-bucket-region", reason.region) }
    }

    pub fn is_missing_file(&self) -> bool {
        self.status == StatusCode::NOT_FOUND
            && !matches!(&*self.code, "NoSuchBucket" | "ContainerNotFound")
    }

    /// The caller is known, and may not do this.
    pub fn is_denial(&self) -> bool {
        self.status == StatusCode::FORBIDDEN && !self.is_unknown_caller() && !self.is_wrong_time()
    }

    pub fn into_fault(self, action: Action, address: &BucketAddress) -> Fault<Error> {
        let Self { status, code, region } = &self;
        let answer = format!("HTTP {} {code}", status.as_u16());
        let (answer, place) = (answer.trim_end(), printable(&address.to_string()));
        let is_elsewhere = status.is_redirection() || code == "AuthorizationHeaderMalformed";
        Fault::Lasting(match region {
            _ if code == "RequestTimeout" => return Fault::passing(answer),
            Some(region) if is_elsewhere => Error::usage(
                format!("the bucket of {place} is in the region {region}"),
                format!("Set AWS_REGION={region}, and run `connect` again with --to."),
            ),
            _ if *status == StatusCode::NOT_FOUND => Error::usage(
                format!("the bucket `{}` does not exist ({answer})", address.bucket),
                "Create it, or check its name and the server. Nothing is lost.",
            ),
            _ if self.is_wrong_time() => Error::failed(
                format!("this machine's clock is too far from that of {place} ({answer})"),
                "Set the clock, and run the command again.",
            ),
            _ if self.is_unknown_caller() => Error::usage(
                format!("the credentials for {place} are wrong or have expired ({answer})"),
                "Renew them, and run the command again. `datayield status` says where a connection's come from.",
            ),
            _ if self.is_denial() => Error::usage(
                format!("the credentials may not {} {place} ({answer})", action.verb()),
                format!(
                    "Check that they are right, and allow {}.",
                    action.permission(address.cloud)
                ),
            ),
            _ => Error::failed(
                format!("cannot {} {place} ({answer})", action.verb()),
                "Check the bucket's settings and the server's address. Nothing is lost.",
            ),
        })
    }

    fn is_unknown_caller(&self) -> bool {
        self.status == StatusCode::UNAUTHORIZED || UNKNOWN_CALLER.contains(&&*self.code)
    }

    fn is_wrong_time(&self) -> bool {
        self.code == "RequestTimeTooSkewed"
    }
}

impl Action {
    fn verb(self) -> &'static str {
        match self {
            Self::Write => "write to",
            Self::Read => "read from",
            Self::List => "list",
            Self::Remove => "remove files from",
        }
    }

    fn permission(self, cloud: Cloud) -> &'static str {
        let [s3, google, azure] = match self {
            Self::Write => ["s3:PutObject", "storage.objects.create", "Write (w)"],
            Self::Read => ["s3:GetObject", "storage.objects.get", "Read (r)"],
            Self::List => ["s3:ListBucket", "storage.objects.list", "List (l)"],
            Self::Remove => ["s3:DeleteObject", "storage.objects.delete", "Delete (d)"],
        };
        match cloud {
            Cloud::S3 => s3,
            Cloud::Google => google,
            Cloud::Azure => azure,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_gives_its_files_and_not_its_folders() {
        let s3 = "<ListBucketResult xmlns='x'><Name>b</Name><Contents><Key>a&amp;b</Key></Contents>\
            <CommonPrefixes><Prefix>d/</Prefix></CommonPrefixes><Contents><Key>c</Key></Contents>\
            <NextContinuationToken>n</NextContinuationToken></ListBucketResult>";
        let azure = "\u{feff}<?xml version='1.0'?><EnumerationResults><Blobs>\
            <Blob><Name>a&amp;b</Name></Blob><BlobPrefix><Name>d/</Name></BlobPrefix>\
            <Blob><Name>c</Name></Blob></Blobs><NextMarker /></EnumerationResults>";
        for (body, next) in [(s3, Some("n")), (azure, None)] {
            let page = Page::parse(body.as_bytes()).unwrap();
            assert_eq!(page.keys, ["a&b", "c"]);
            assert_eq!(page.next.as_deref(), next);
        }
    }

    #[test]
    fn only_a_whole_listing_is_one() {
        for body in
            ["", "<html><body/></html>", "<ListBucketResult><Contents><Key>a</Key></Contents>"]
        {
            assert!(Page::parse(body.as_bytes()).is_none(), "{body}");
        }
    }
}
