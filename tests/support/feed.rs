//! A partner's API, which checks each signature with an HMAC of its own, written from RFC 2104.

use std::collections::BTreeMap;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::Digest;

use super::server::{Request, Service};

pub const FEED_SECRET: &str = "fictional-feed-secret";

pub struct Partner {
    /// The value of `auth` that it expects.
    pub auth: &'static str,
    /// The content type and the body, by path. Any other path gets a small object.
    pub answers: BTreeMap<String, (&'static str, Vec<u8>)>,
}

fn hmac<D: Digest>(message: &[u8]) -> String {
    let pad = |with: u8| {
        Vec::from_iter(FEED_SECRET.bytes().chain([0; 64]).take(64).map(|byte| byte ^ with))
    };
    let inner = D::new().chain_update(pad(0x36)).chain_update(message).finalize();
    BASE64_STANDARD.encode(D::new().chain_update(pad(0x5c)).chain_update(inner).finalize())
}

impl Service for Partner {
    fn answer(&mut self, request: &Request) -> Response {
        let date = request.header("date").unwrap_or_default();
        let signed = [request.target.as_bytes(), date.as_bytes(), &request.body].join(&b'\n');
        let is_dated = jiff::fmt::strtime::parse("%a, %d %b %Y %H:%M:%S GMT", date).is_ok();
        let expected = match self.auth {
            "none" => None,
            "bearer" => Some(format!("Bearer {FEED_SECRET}")),
            "hmac-sha1" if is_dated => {
                Some(format!("RTK partner-7:{}", hmac::<sha1::Sha1>(&signed)))
            }
            "hmac-sha256" if is_dated => {
                Some(format!("RTK partner-7:{}", hmac::<sha2::Sha256>(&signed)))
            }
            _ => Some("never".to_owned()),
        };
        if request.header("authorization") != expected.as_deref() {
            return StatusCode::UNAUTHORIZED.into_response();
        }
        let usual = serde_json::json!({"verb": request.verb.as_str(), "note": "sold by Okonkwo"});
        let (kind, body) = self
            .answers
            .get(&request.path)
            .cloned()
            .unwrap_or(("application/json", usual.to_string().into()));
        ([(header::CONTENT_TYPE, kind)], body).into_response()
    }
}
