//! Signs a request as its cloud requires.
//!
//! A builder of `object_store` that has no credentials falls back to the instance metadata
//! address. Only [`Signer::of_instance`] makes such a builder.

use std::sync::Arc;

use object_store::{
    CredentialProvider, RetryConfig, StaticCredentialProvider,
    aws::{AmazonS3Builder, AwsAuthorizer, AwsCredentialProvider},
    azure::{AzureAuthorizer, AzureCredentialProvider, MicrosoftAzureBuilder},
    client::{HttpRequest, HttpRequestBody},
    gcp::GoogleCloudStorageBuilder,
};
use reqwest::Request;

use super::{
    aws, azure,
    google::Tokens,
    site::{CREDENTIALS, Credentials, Site, unusable},
};
use crate::{
    destination::link::Tried,
    error::{Error, Result},
    net::{self, Fault},
};

pub enum Signer {
    S3 { provider: AwsCredentialProvider, region: String },
    Google(Tokens),
    Azure { provider: AzureCredentialProvider, account: String },
}

impl Signer {
    pub fn new(site: &Site, credentials: &Credentials) -> Result<Self> {
        let Credentials::Secret(secret) = credentials else {
            return Self::of_instance(site).map_err(|_| {
                Error::usage(
                    "`instanceCredentials` cannot be used with the cloud's variables as they are set",
                    "Check those variables, or unset them.",
                )
            });
        };
        Ok(match site {
            Site::S3 { region, .. } => Self::S3 {
                provider: Arc::new(StaticCredentialProvider::new(aws::credential(secret)?)),
                region: region.clone(),
            },
            Site::Google { .. } => Self::Google(Tokens::new(secret)?),
            Site::Azure { account, .. } => Self::Azure {
                provider: Arc::new(StaticCredentialProvider::new(azure::credential(secret)?)),
                account: account.clone(),
            },
        })
    }

    /// The variables that are read are those by which a container is told its identity.
    fn of_instance(site: &Site) -> object_store::Result<Self> {
        // The request that needs the credentials is what gets tried again.
        let once = RetryConfig { max_retries: 0, ..RetryConfig::default() };
        Ok(match site {
            Site::S3 { region, .. } => {
                let builder = AmazonS3Builder::from_env().with_region(region).with_retry(once);
                let provider = builder.with_bucket_name("unused").build()?.credentials().clone();
                Self::S3 { provider, region: region.clone() }
            }
            Site::Google { .. } => {
                let builder = GoogleCloudStorageBuilder::new().with_retry(once);
                let provider = builder.with_bucket_name("unused").build()?.credentials().clone();
                Self::Google(Tokens::Provided(provider))
            }
            Site::Azure { account, .. } => {
                let builder =
                    MicrosoftAzureBuilder::from_env().with_account(account).with_retry(once);
                let provider = builder.with_container_name("unused").build()?.credentials().clone();
                Self::Azure { provider, account: account.clone() }
            }
        })
    }

    /// `digest` is the SHA-256 of a body yet to be added. S3 refuses one that differs from it.
    pub async fn sign(&self, request: &mut Request, digest: Option<&[u8]>) -> Tried<()> {
        match self {
            Self::S3 { provider, region } => {
                let credential = ask(provider).await?;
                let authorizer = AwsAuthorizer::new(&credential, "s3", region);
                authorize(request, |request| authorizer.try_authorize(request, digest))
            }
            Self::Google(tokens) => net::bearer(&tokens.current().await?, CREDENTIALS)
                .map(|header| request.headers_mut().extend(header)),
            Self::Azure { provider, account } => {
                let credential = ask(provider).await?;
                let authorizer = AzureAuthorizer::new(&credential, account);
                authorize(request, |request| authorizer.try_authorize(request))
            }
        }
        .map_err(Fault::Lasting)
    }
}

/// A provider's own error is not shown, since it may quote a server's answer.
pub async fn ask<T>(provider: &Arc<dyn CredentialProvider<Credential = T>>) -> Tried<Arc<T>> {
    provider.get_credential().await.map_err(|_| Fault::passing("this machine gives no credentials"))
}

/// Lends the request to one of `object_store`'s authorizers, which have a request type of their own.
fn authorize(
    request: &mut Request,
    authorizer: impl FnOnce(&mut HttpRequest) -> object_store::Result<()>,
) -> Result<()> {
    let mut lend = || {
        let mut lent = HttpRequest::new(HttpRequestBody::empty());
        *lent.method_mut() = request.method().clone();
        *lent.uri_mut() = request.url().as_str().parse().ok()?;
        *lent.headers_mut() = std::mem::take(request.headers_mut());
        Some(lent)
    };
    let signed = lend().and_then(|mut lent| {
        authorizer(&mut lent).ok()?;
        Some((lent.uri().to_string().parse().ok()?, lent.into_parts().0.headers))
    });
    let (url, headers) =
        signed.ok_or_else(|| unusable("hold a character that no key has", "Copy them again."))?;
    *request.url_mut() = url;
    *request.headers_mut() = headers;
    Ok(())
}
