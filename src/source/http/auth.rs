//! Proves who is asking.

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use jiff::{Timestamp, fmt::rfc2822::DateTimePrinter};
use reqwest::header::{AUTHORIZATION, DATE, HeaderMap, HeaderValue};
use secrecy::{ExposeSecret, SecretString};

use super::Request;
use crate::{
    error::{Error, Result},
    net,
};

pub enum Auth {
    None,
    Bearer,
    /// `prefix` is `<authScheme> <keyId>`.
    HmacSha1 {
        prefix: String,
    },
    HmacSha256 {
        prefix: String,
    },
}

/// An [`Auth`] with its secret.
pub enum Signer {
    Fixed(HeaderMap),
    Hmac { prefix: String, secret: SecretString, sign: fn(&[u8], &[u8]) -> Vec<u8> },
}

impl Signer {
    /// `secret` looks an option up.
    pub fn new(
        auth: &Auth,
        secret: impl Fn(&'static str) -> Result<Option<SecretString>>,
    ) -> Result<Self> {
        let required = |option| {
            secret(option)?.ok_or_else(|| {
                Error::usage(
                    format!("that `auth` needs the option `{option}`"),
                    format!("Add -o {option}=env:VAR."),
                )
            })
        };
        let hmac = |prefix: &String, sign| {
            Ok(Self::Hmac { prefix: prefix.clone(), secret: required("secret")?, sign })
        };
        match auth {
            Auth::None if secret("secret")?.or(secret("token")?).is_some() => Err(Error::usage(
                "a secret is given, but `auth` does not use one",
                "Add -o auth=bearer, hmac-sha1 or hmac-sha256, or clear the secret.",
            )),
            Auth::None => Ok(Self::Fixed(HeaderMap::new())),
            Auth::Bearer => {
                let token = secret("secret")?.map_or_else(|| required("token"), Ok)?;
                net::bearer(&token, "token").map(Self::Fixed)
            }
            Auth::HmacSha1 { prefix } => hmac(prefix, sign::<Hmac<sha1::Sha1>>),
            Auth::HmacSha256 { prefix } => hmac(prefix, sign::<Hmac<sha2::Sha256>>),
        }
    }

    /// Call this for each try, since a server refuses an old date.
    pub fn headers(&self, request: &Request, now: Timestamp) -> HeaderMap {
        match self {
            Self::Fixed(headers) => headers.clone(),
            Self::Hmac { prefix, secret, sign } => {
                let date =
                    DateTimePrinter::new().timestamp_to_rfc9110_string(&now).unwrap_or_default();
                let message = [&request.target, &date, request.body.as_deref().unwrap_or_default()]
                    .join("\n");
                let signature = sign(secret.expose_secret().as_bytes(), message.as_bytes());
                let proof = format!("{prefix}:{}", BASE64_STANDARD.encode(signature));
                let header = |(name, value): (_, String)| {
                    let mut value = HeaderValue::try_from(value).ok()?;
                    value.set_sensitive(true);
                    Some((name, value))
                };
                [(DATE, date), (AUTHORIZATION, proof)].into_iter().filter_map(header).collect()
            }
        }
    }
}

fn sign<M: Mac + KeyInit>(secret: &[u8], message: &[u8]) -> Vec<u8> {
    // HMAC takes a key of any length.
    let mac = M::new_from_slice(secret).map(|mac| mac.chain_update(message).finalize());
    mac.map(|mac| mac.into_bytes().to_vec()).unwrap_or_default()
}
