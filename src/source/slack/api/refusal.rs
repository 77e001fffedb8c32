//! Why a call gave no answer, and what the owner can do about it.

use std::time::Duration;

use reqwest::StatusCode;

use super::Method;
use crate::{error::Error, json::Object, net::Fault};

#[derive(Debug)]
pub enum Refusal {
    /// The token will not do for any call.
    Stop(Error),
    /// The token lacks these scopes.
    Scope(String),
    /// This one channel, thread or person is out of reach, says Slack's error code.
    Item(Method, String),
    BadCursor(Method),
    /// A passing fault that did not pass.
    Unanswered {
        method: Method,
        cause: String,
    },
}

impl Refusal {
    /// How often a walk may start again on a bad cursor.
    pub const MOST_RESTARTS: u32 = 3;

    /// Sorts a response that said `"ok": false`.
    pub fn sort(method: Method, fields: &Object<'_>, wait: Option<Duration>) -> Fault<Self> {
        let code = quotable(&fields.text("error").unwrap_or_default());
        let stop = |advice: &str| {
            Self::Stop(Error::usage(format!("Slack refused the token ({code})"), advice))
        };
        Fault::Lasting(match code.as_str() {
            "ratelimited" | "rate_limited" => return Fault::Limited(wait),
            "internal_error" | "fatal_error" | "service_unavailable" | "request_timeout" => {
                return Fault::Passing { cause: code, wait };
            }
            "invalid_cursor" => Self::BadCursor(method),
            "missing_scope" => Self::Scope(quotable(&fields.text("needed").unwrap_or_default())),
            "org_login_required" | "team_added_to_org" => Self::Stop(Error::failed(
                format!("the workspace is being moved to an Enterprise Grid ({code})"),
                "Try again when Slack has finished.",
            )),
            "not_authed" | "invalid_auth" | "not_allowed_token_type" => stop(
                "Copy the Bot User OAuth Token (xoxb-…) from the app's OAuth & Permissions page, \
                 and give it to `datayield connect slack -o token=env:VAR`.",
            ),
            "account_inactive" | "token_revoked" | "token_expired" => stop(
                "Install the app again, with token rotation off, and give its new token to \
                 `datayield connect slack -o token=env:VAR`.",
            ),
            "team_access_not_granted" | "accesslimited" | "ekm_access_denied" => {
                stop("Ask a workspace admin to let the app in, from this network.")
            }
            _ => Self::Item(method, code),
        })
    }

    pub fn not_slack(method: Method, status: StatusCode) -> Self {
        let advice = "Check `apiUrl`, and any proxy. A redirect is never followed, since it would carry the token.";
        match status {
            _ if method != Method::AUTH_TEST => {
                Self::Unanswered { method, cause: format!("HTTP {status}") }
            }
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => Self::Stop(Error::usage(
                format!("the token was refused (HTTP {status})"),
                "Check `token`, and any proxy.",
            )),
            _ => Self::Stop(Error::usage(
                format!("`apiUrl` does not answer as Slack does (HTTP {status})"),
                advice,
            )),
        }
    }

    pub fn endless(method: Method) -> Self {
        Self::Unanswered { method, cause: "pages that never end".to_owned() }
    }

    pub fn is(&self, codes: &[&str]) -> bool {
        matches!(self, Self::Item(_, code) if codes.contains(&code.as_str()))
    }

    /// The reason to report if the run can go on without this call, or else the error that ends it.
    pub fn into_gap(self) -> Result<String, Error> {
        match self {
            Self::Stop(_) | Self::Scope(_) => Err(self.into()),
            _ if self.is(&["not_in_channel"]) => {
                Ok("the bot is not in it (not_in_channel); type /invite @datayield there"
                    .to_owned())
            }
            _ => Ok(Error::from(self).cause().to_owned()),
        }
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        let (method, cause) = match refusal {
            Refusal::Stop(error) => return error,
            Refusal::Scope(scopes) => return missing_scope(&scopes),
            Refusal::Item(method, code) => (method, code),
            Refusal::BadCursor(method) => (method, "invalid_cursor".to_owned()),
            Refusal::Unanswered { method, cause } => (method, cause),
        };
        Error::failed(
            format!("Slack's {} failed: {cause}", method.name),
            "Check the network and Slack's status, and run the command again. Nothing is lost.",
        )
    }
}

pub fn missing_scope(scopes: &str) -> Error {
    Error::usage(
        format!("the token lacks the scope {scopes}"),
        "At https://api.slack.com/apps open the app, add it under OAuth & Permissions > \
         Bot Token Scopes, choose Reinstall to Workspace, and run this again.",
    )
}

/// Only what looks like an error code or a list of scopes is repeated to the owner.
fn quotable(text: &str) -> String {
    let is_plain = (1..120).contains(&text.len())
        && text.bytes().all(|b| b.is_ascii_lowercase() || b"_:.,".contains(&b));
    if is_plain { text.to_owned() } else { "(not named by Slack)".to_owned() }
}
