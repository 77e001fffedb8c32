//! Google's application default credentials: a service account's key, or gcloud's sign-in.

use std::time::Duration;

use object_store::gcp::{GcpCredentialProvider, GoogleCloudStorageBuilder};
use reqwest::{StatusCode, header};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use tokio::{sync::Mutex, time::Instant};
use url::form_urlencoded;

use super::site::{Lookup, Site, server, unusable, variable};
use crate::{
    destination::{absolute, link::Tried},
    error::{Error, Result},
    net::{self, Endpoint, Fault},
};

pub const ENDPOINT: &str = "https://storage.googleapis.com";
pub const ADVICE: &str = "Name a service account's key file in GOOGLE_APPLICATION_CREDENTIALS, or run `gcloud auth application-default login`.";
const TOKEN_SERVER: &str = "https://oauth2.googleapis.com/token";
const TOKEN_TIMEOUT: Duration = Duration::from_secs(30);
/// A token must outlast the request that it is fetched for.
const TOKEN_MARGIN: Duration = Duration::from_secs(300);

/// Where access tokens come from.
pub enum Tokens {
    Given(SecretString),
    Provided(GcpCredentialProvider),
    SignIn(SignIn),
}

/// `object_store` reads a sign-in only from a file, and ours may come from the keychain.
pub struct SignIn {
    server: Endpoint,
    form: SecretString,
    token: Mutex<Option<(SecretString, Instant)>>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum KeyFile {
    ServiceAccount,
    AuthorizedUser {
        client_id: String,
        client_secret: String,
        refresh_token: String,
        token_uri: Option<String>,
    },
    #[serde(other)]
    Other,
}

pub fn places() -> Result<Vec<Lookup>> {
    let token = Lookup::Variable("GOOGLE_OAUTH_ACCESS_TOKEN".to_owned());
    if let Some(named) = variable(&["GOOGLE_APPLICATION_CREDENTIALS"]) {
        // It is not quoted: people put the key itself there.
        let file = Some(absolute(&named)?).filter(|file| file.exists()).ok_or_else(|| {
            Error::usage("GOOGLE_APPLICATION_CREDENTIALS is not the path of a file", ADVICE)
        })?;
        return Ok(vec![token, Lookup::File(file)]);
    }
    let usual = variable(&["APPDATA"]).filter(|_| cfg!(windows));
    let usual = || format!("{}/gcloud", usual.as_deref().unwrap_or("~/.config"));
    let folder = absolute(&variable(&["CLOUDSDK_CONFIG"]).unwrap_or_else(usual))?;
    Ok(vec![token, Lookup::File(folder.join("application_default_credentials.json"))])
}

pub fn find_site() -> Result<Site> {
    let name = "STORAGE_EMULATOR_HOST";
    let url = |host: String| if host.contains("://") { host } else { format!("http://{host}") };
    let endpoint = variable(&[name]).map(|host| server(&url(host), name)).transpose()?;
    Ok(Site::Google { endpoint })
}

impl Tokens {
    pub fn new(secret: &SecretString) -> Result<Self> {
        let text = secret.expose_secret();
        if text.chars().all(|c| c.is_ascii_alphanumeric() || "-._~+/=".contains(c)) {
            return Ok(Self::Given(secret.clone()));
        }
        let damaged = || unusable("are not a whole Google key file", ADVICE);
        match serde_json::from_str(text).map_err(|_| damaged())? {
            // Given a key, the builder signs its own tokens and asks no server for one.
            KeyFile::ServiceAccount => GoogleCloudStorageBuilder::new()
                .with_bucket_name("unused")
                .with_service_account_key(text)
                .build()
                .map(|store| Self::Provided(store.credentials().clone()))
                .map_err(|_| damaged()),
            KeyFile::AuthorizedUser { client_id, client_secret, refresh_token, token_uri } => {
                let form = form_urlencoded::Serializer::new(String::new())
                    .append_pair("grant_type", "refresh_token")
                    .append_pair("client_id", &client_id)
                    .append_pair("client_secret", &client_secret)
                    .append_pair("refresh_token", &refresh_token)
                    .finish();
                let server =
                    Endpoint::parse(token_uri.as_deref().unwrap_or(TOKEN_SERVER), "`token_uri`")?;
                Ok(Self::SignIn(SignIn { server, form: form.into(), token: Mutex::default() }))
            }
            KeyFile::Other => Err(unusable(
                "are federated or impersonate an account, which datayield cannot do",
                "Set GOOGLE_OAUTH_ACCESS_TOKEN to what `gcloud auth print-access-token` prints. \
                 A scheduled sync needs a service account's key file.",
            )),
        }
    }

    pub async fn current(&self) -> Tried<SecretString> {
        match self {
            Self::Given(token) => Ok(token.clone()),
            Self::Provided(provider) => {
                Ok(super::signer::ask(provider).await?.bearer.clone().into())
            }
            Self::SignIn(sign_in) => {
                let mut held = sign_in.token.lock().await;
                let token = match held.take().filter(|(_, expiry)| Instant::now() < *expiry) {
                    Some(token) => token,
                    None => sign_in.refresh().await?,
                };
                Ok(held.insert(token).0.clone())
            }
        }
    }
}

impl SignIn {
    async fn refresh(&self) -> Tried<(SecretString, Instant)> {
        #[derive(Deserialize)]
        struct Answer {
            access_token: String,
            expires_in: u32,
        }
        let client = self.server.client().map_err(Fault::Lasting)?;
        let response = client
            .post(self.server.as_str().trim_end_matches('/'))
            .header(header::CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(self.form.expose_secret().to_owned())
            .timeout(TOKEN_TIMEOUT)
            .send()
            .await?;
        if let Some(fault) = net::passing_fault(&response) {
            return Err(fault);
        }
        if response.status() != StatusCode::OK {
            return Err(Fault::Lasting(Error::usage(
                format!("Google no longer accepts gcloud's sign-in (HTTP {})", response.status()),
                "Run `gcloud auth application-default login`, and then this again.",
            )));
        }
        let answer: Answer = serde_json::from_slice(&response.bytes().await?)
            .map_err(|_| Fault::passing("Google's answer holds no token"))?;
        let life = Duration::from_secs(answer.expires_in.into()).saturating_sub(TOKEN_MARGIN);
        Ok((answer.access_token.into(), Instant::now() + life))
    }
}
