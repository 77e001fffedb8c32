//! The recipient's end of an HTTP destination: `PUT` stores a file and `GET` returns it.

use std::fs;
use std::path::PathBuf;

use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use sha2::{Digest, Sha256};

use super::server::{Request, Service};

pub struct Receiver {
    pub root: PathBuf,
    /// The bearer token that every request must have.
    pub token: Option<&'static str>,
}

impl Service for Receiver {
    fn answer(&mut self, request: &Request) -> Response {
        if self.token.is_some() && request.bearer() != self.token {
            return StatusCode::UNAUTHORIZED.into_response();
        }
        let file = self.root.join(request.path.trim_start_matches('/'));
        match request.verb {
            Method::PUT => put(file, request).into_response(),
            Method::GET | Method::HEAD => {
                fs::read(file).map_err(|_| StatusCode::NOT_FOUND).into_response()
            }
            _ => StatusCode::METHOD_NOT_ALLOWED.into_response(),
        }
    }
}

/// Refuses a wrong `Content-Digest`, and any change to a file that is already there.
fn put(file: PathBuf, request: &Request) -> StatusCode {
    let digest = format!("sha-256=:{}:", BASE64_STANDARD.encode(Sha256::digest(&request.body)));
    if request.header("content-digest") != Some(&digest) {
        return StatusCode::BAD_REQUEST;
    }
    if fs::read(&file).is_ok_and(|stored| stored != request.body) {
        return StatusCode::CONFLICT;
    }
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, &request.body).unwrap();
    StatusCode::CREATED
}
