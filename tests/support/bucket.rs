//! A bucket that speaks the XML API which S3 and Google share, and Google's token server.
//! It checks who calls but no signature: that is left to the tests against real servers.

use std::fs;
use std::path::PathBuf;

use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::agent::{BUCKET_SECRET, files_under};
use super::scene::Scene;
use super::server::{Request, Server, Service, json_response};

/// Its files are where [`Scene::output`] looks.
pub const BUCKET: &str = "out";
pub const KEY_ID: &str = "FICTIONALKEYID";
const PAGE: usize = 2;

pub struct Bucket {
    root: PathBuf,
    /// What `Authorization` must hold.
    pub caller: &'static str,
    pub is_write_only: bool,
}

impl Scene {
    /// Makes the destination a bucket, and points every cloud's endpoint at its server.
    pub fn deliver_to_bucket(&mut self, scheme: &str) -> Server<Bucket> {
        fs::create_dir(self.agent.path(BUCKET)).unwrap();
        let root = self.agent.path("");
        let server = Server::start(Bucket { root, caller: KEY_ID, is_write_only: false });
        self.destination = format!("{scheme}://{BUCKET}");
        self.point_clouds_at(&server.url(""));
        server
    }

    pub fn point_clouds_at(&mut self, url: &str) {
        let names = ["AWS_ENDPOINT_URL", "STORAGE_EMULATOR_HOST", "AZURE_STORAGE_SERVICE_ENDPOINT"];
        self.agent.env.extend(names.map(|name| (name, url.into())));
        // Should a bug pass over an endpoint, its request still ends on loopback.
        self.agent.env.insert("ALL_PROXY", self.slack.url("").into());
    }

    pub fn set_aws_keys(&mut self, id: &str, secret: &str) {
        self.agent.env.insert("AWS_ACCESS_KEY_ID", id.into());
        self.agent.env.insert("AWS_SECRET_ACCESS_KEY", secret.into());
    }
}

impl Service for Bucket {
    fn answer(&mut self, request: &Request) -> Response {
        if request.path == "/token" {
            return match request.arg("refresh_token") {
                Some(BUCKET_SECRET) => {
                    json_response(&json!({"access_token": self.caller, "expires_in": 3599}))
                }
                _ => StatusCode::BAD_REQUEST.into_response(),
            };
        }
        if !request.header("authorization").unwrap_or_default().contains(self.caller) {
            return refusal(StatusCode::FORBIDDEN, "InvalidAccessKeyId");
        }
        let (bucket, key) = request.path[1..].split_once('/').unwrap_or((&request.path[1..], ""));
        let (bucket, file) = (self.root.join(bucket), self.root.join(bucket).join(key));
        if !bucket.is_dir() {
            return refusal(StatusCode::NOT_FOUND, "NoSuchBucket");
        }
        let no_file = |_| refusal(StatusCode::NOT_FOUND, "NoSuchKey");
        let is_google_replacing = request.bearer().is_some() && file.exists();
        match request.verb {
            Method::PUT
                if is_google_replacing
                    && request.header("x-goog-if-generation-match") == Some("0") =>
            {
                refusal(StatusCode::PRECONDITION_FAILED, "PreconditionFailed")
            }
            Method::PUT if !(is_google_replacing && self.is_write_only) => {
                fs::create_dir_all(file.parent().unwrap()).unwrap();
                fs::write(file, &request.body).unwrap();
                StatusCode::OK.into_response()
            }
            _ if self.is_write_only => refusal(StatusCode::FORBIDDEN, "AccessDenied"),
            Method::DELETE => {
                fs::remove_file(file).map_or_else(no_file, IntoResponse::into_response)
            }
            _ if key.is_empty() => list(bucket, request),
            _ => fs::read(file).map_or_else(no_file, IntoResponse::into_response),
        }
    }
}

fn list(bucket: PathBuf, request: &Request) -> Response {
    let prefix = request.arg("prefix").unwrap_or_default();
    let after = request.arg("continuation-token").and_then(|token| token.strip_prefix("+/="));
    let files = files_under(&bucket.join(prefix));
    let keys = files.iter().map(|file| file.strip_prefix(&bucket).unwrap().to_str().unwrap());
    let keys = keys.filter(|key| !key[prefix.len()..].contains('/') && Some(*key) > after);
    let keys: Vec<_> = keys.take(PAGE).collect();
    let entries = keys.iter().map(|key| format!("<Contents><Key>{key}</Key></Contents>"));
    let next = keys.get(PAGE - 1);
    let next = next.map(|key| format!("<NextContinuationToken>+/={key}</NextContinuationToken>"));
    format!("<ListBucketResult>{}</ListBucketResult>", String::from_iter(entries.chain(next)))
        .into_response()
}

/// Like a real one, its message quotes what it must not be trusted with.
fn refusal(status: StatusCode, code: &str) -> Response {
    let body = format!("<Error><Code>{code}</Code><Message>{BUCKET_SECRET}</Message></Error>");
    (status, body).into_response()
}
