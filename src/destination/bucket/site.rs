//! Which server holds a bucket, and where its credentials are found.
//!
//! Credentials are one secret text, whatever the cloud, so that they are kept as a token is.

use std::{fmt, path::PathBuf};

use secrecy::SecretString;
use serde::{Deserialize, Serialize};

use super::{BucketAddress, Cloud, aws, azure, google};
use crate::{
    connection::{read_file, tidy},
    error::{Error, Result},
    net::Endpoint,
    text::printable,
};

/// The option that holds a bucket's credentials.
pub const CREDENTIALS: &str = "bucketCredentials";

/// `connect` settles this, so that a variable set for other work cannot send a run elsewhere.
/// An endpoint of `None` is the cloud's own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Site {
    S3 { endpoint: Option<String>, region: String, is_virtual_hosted: bool },
    Google { endpoint: Option<String> },
    Azure { endpoint: String, account: String },
}

pub enum Credentials {
    Secret(SecretString),
    /// The machine's own identity. Nothing else leads to the instance metadata address.
    Instance,
}

/// A place where a cloud's users keep their credentials.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lookup {
    Variable(String),
    File(PathBuf),
    AwsVariables,
    AwsProfile(aws::Profile),
}

impl Site {
    /// From the environment, and from `secret` if that names a server too.
    pub fn find(address: &BucketAddress, secret: Option<&SecretString>) -> Result<Self> {
        match address.cloud {
            Cloud::S3 => aws::find_site(&address.bucket, secret),
            Cloud::Google => google::find_site(),
            Cloud::Azure => azure::find_site(&address.bucket, secret),
        }
    }

    /// The server, unless the bucket's name alone says which it is.
    pub fn server(&self) -> Option<&str> {
        match self {
            Self::S3 { endpoint, .. } | Self::Google { endpoint } => endpoint.as_deref(),
            Self::Azure { endpoint, .. } => Some(endpoint),
        }
    }

    pub(super) fn endpoint_of(&self, bucket: &str) -> Result<Endpoint> {
        let server = match self {
            Self::S3 { endpoint, region, .. } => {
                endpoint.clone().unwrap_or_else(|| aws::endpoint_in(region))
            }
            Self::Google { endpoint } => endpoint.as_deref().unwrap_or(google::ENDPOINT).to_owned(),
            Self::Azure { endpoint, .. } => endpoint.clone(),
        };
        let url = match self {
            Self::S3 { is_virtual_hosted: true, .. } => {
                server.replacen("://", &format!("://{bucket}."), 1)
            }
            _ => format!("{server}/{bucket}"),
        };
        Endpoint::parse(&url, "the bucket's server")
    }
}

impl Lookup {
    /// The first of the cloud's usual places that holds credentials, and what it holds.
    pub fn first(cloud: Cloud) -> Result<(Self, SecretString)> {
        let (places, advice) = match cloud {
            Cloud::S3 => (aws::places(), aws::ADVICE),
            Cloud::Google => (google::places()?, google::ADVICE),
            Cloud::Azure => (azure::places(), azure::ADVICE),
        };
        for place in places {
            if let Some(secret) = place.read()? {
                return Ok((place, secret));
            }
        }
        if cloud == Cloud::S3 {
            aws::Profile::chosen().check_exists()?;
        }
        Err(Error::usage(
            format!("found no credentials for {}://", cloud.scheme()),
            format!(
                "{advice} `connect` also takes -o {CREDENTIALS}=file:PATH or, \
                 on a machine in that cloud, -o instanceCredentials=true."
            ),
        ))
    }

    pub fn read(&self) -> Result<Option<SecretString>> {
        match self {
            Self::Variable(name) => Ok(variable(&[name]).and_then(|value| tidy(&value))),
            Self::File(path) if path.exists() => Ok(tidy(&read_file(path, CREDENTIALS)?)),
            Self::File(_) => Ok(None),
            Self::AwsVariables => aws::keys_in_variables(),
            Self::AwsProfile(profile) => profile.keys(),
        }
    }

    pub fn needs_shell(&self) -> bool {
        matches!(self, Self::Variable(_) | Self::AwsVariables)
    }
}

impl fmt::Display for Lookup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&match self {
            Self::Variable(name) => format!("the variable {name}"),
            Self::File(path) => format!("the file {}", path.display()),
            Self::AwsVariables => {
                "the variables AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY".into()
            }
            Self::AwsProfile(profile) => profile.to_string(),
        }))
    }
}

/// The first of these variables that is set and not blank.
pub(super) fn variable(names: &[&str]) -> Option<String> {
    let values = names.iter().filter_map(|name| std::env::var(name).ok());
    values.map(|value| value.trim().to_owned()).find(|value| !value.is_empty())
}

/// A server's address, checked and in one spelling.
pub(super) fn server(typed: &str, what: &str) -> Result<String> {
    Ok(Endpoint::parse(typed, what)?.as_str().trim_end_matches('/').to_owned())
}

/// `fault` never quotes the credentials, and nor may a parser's own message.
pub(super) fn unusable(fault: &str, advice: &str) -> Error {
    Error::usage(format!("the bucket's credentials {fault}"), advice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bucket_is_addressed_as_its_cloud_expects() {
        let s3 = |endpoint: Option<&str>, region: &str, is_virtual_hosted| Site::S3 {
            endpoint: endpoint.map(Into::into),
            region: region.into(),
            is_virtual_hosted,
        };
        for (site, url) in [
            (s3(None, "eu-west-1", true), "https://acme.s3.eu-west-1.amazonaws.com/"),
            (s3(None, "cn-north-1", false), "https://s3.cn-north-1.amazonaws.com.cn/acme/"),
            (s3(Some("https://a.test:9000"), "auto", false), "https://a.test:9000/acme/"),
            (s3(Some("https://a.test"), "auto", true), "https://acme.a.test/"),
            (Site::Google { endpoint: None }, "https://storage.googleapis.com/acme/"),
        ] {
            assert_eq!(site.endpoint_of("acme").unwrap().as_str(), url);
        }
    }

    #[test]
    fn plain_http_is_refused_beyond_loopback() {
        assert_eq!(server("http://127.0.0.1:9000/", "it").unwrap(), "http://127.0.0.1:9000");
        assert!(server("http://minio.test:9000", "it").is_err());
    }
}
