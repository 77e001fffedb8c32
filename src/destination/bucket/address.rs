//! `s3://bucket/prefix` and its like. What could be read in two ways is refused.

use std::fmt;

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cloud {
    S3,
    Google,
    Azure,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BucketAddress {
    pub cloud: Cloud,
    /// In Azure, the container.
    pub bucket: String,
    /// Empty, or folders that each end in `/`.
    pub prefix: String,
}

impl Cloud {
    /// The cloud that a scheme means, to us or to other tools.
    pub fn meant_by(scheme: &str) -> Option<Self> {
        match scheme.to_ascii_lowercase().as_str() {
            "s3" | "s3a" | "s3n" | "r2" | "arn" => Some(Self::S3),
            "gs" | "gcs" => Some(Self::Google),
            "az" | "azure" | "abfs" | "abfss" | "wasb" | "wasbs" => Some(Self::Azure),
            _ => None,
        }
    }

    pub fn scheme(self) -> &'static str {
        match self {
            Self::S3 => "s3",
            Self::Google => "gs",
            Self::Azure => "az",
        }
    }

    fn form(self) -> &'static str {
        match self {
            Self::S3 => {
                "Write it as s3://BUCKET/PREFIX. A server other than Amazon's goes in AWS_ENDPOINT_URL."
            }
            Self::Google => "Write it as gs://BUCKET/PREFIX.",
            Self::Azure => {
                "Write it as az://CONTAINER/PREFIX. The account goes in AZURE_STORAGE_ACCOUNT, or in the connection string."
            }
        }
    }

    fn allows(self, bucket: &str) -> bool {
        let (longest, marks) = if self == Self::Azure { (63, "-") } else { (222, "-_.") };
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        (3..=longest).contains(&bucket.len())
            && bucket.starts_with(is_plain)
            && bucket.ends_with(is_plain)
            && bucket.chars().all(|c| is_plain(c) || marks.contains(c))
    }
}

impl BucketAddress {
    /// An error never quotes `text`, which may hold a key or a signature.
    pub fn parse(cloud: Cloud, text: &str) -> Result<Self> {
        let refuse =
            |fault: &str| Err(Error::usage(format!("the bucket's address {fault}"), cloud.form()));
        let start = text.split_once("://");
        let Some((_, rest)) = start.filter(|start| start.0.eq_ignore_ascii_case(cloud.scheme()))
        else {
            return refuse(&format!("does not begin with {}://", cloud.scheme()));
        };
        let rest = rest.trim_end_matches('/');
        let mut parts = rest.split('/');
        let (bucket, folders) = (parts.next().unwrap_or_default(), parts.collect::<Vec<_>>());
        if bucket.contains('@') || rest.contains('?') {
            return refuse("holds a user name, a key or a query, which would be saved and shown");
        }
        if is_server(bucket) {
            return refuse("names a server where the bucket belongs");
        }
        if !cloud.allows(bucket) {
            return refuse(
                "has no valid name: that takes 3 to 63 small letters, digits and dashes",
            );
        }
        if folders
            .iter()
            .any(|folder| matches!(*folder, "" | "." | "..") || folder.trim() != *folder)
        {
            return refuse("has a folder that is empty, is `.` or `..`, or has a space at one end");
        }
        if rest.contains(|c: char| c.is_control() || "#%*\\".contains(c)) {
            return refuse("holds one of # % * \\, or a control character");
        }
        let prefix = folders.iter().map(|folder| format!("{folder}/")).collect();
        Ok(Self { cloud, bucket: bucket.to_owned(), prefix })
    }

    pub fn below(&self, folder: &str) -> Self {
        let slash = if folder.is_empty() { "" } else { "/" };
        Self { prefix: format!("{}{folder}{slash}", self.prefix), ..self.clone() }
    }
}

impl fmt::Display for BucketAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { cloud, bucket, prefix } = self;
        let path = format!("{bucket}/{prefix}");
        write!(f, "{}://{}", cloud.scheme(), path.trim_end_matches('/'))
    }
}

/// A bucket's name may have dots, so only what cannot be one counts.
fn is_server(name: &str) -> bool {
    let hosts = [".amazonaws.com", ".googleapis.com", ".windows.net", ".r2.cloudflarestorage.com"];
    name.contains(':')
        || name.parse::<std::net::Ipv4Addr>().is_ok()
        || hosts.iter().any(|host| name.ends_with(host))
}

#[cfg(test)]
mod tests {
    use crate::destination::Address;

    #[test]
    fn an_address_has_one_spelling() {
        for (typed, kept) in [
            ("s3://acme", "s3://acme"),
            ("S3://acme.example/in/", "s3://acme.example/in"),
            ("gs://acme_data/team=a b/é", "gs://acme_data/team=a b/é"),
            ("az://acme/", "az://acme"),
        ] {
            assert_eq!(Address::parse(typed).unwrap().to_string(), kept);
        }
    }

    #[test]
    fn an_odd_address_is_refused_with_its_fault() {
        for (typed, fault) in [
            ("s3:/acme/in", "begin with s3://"),
            ("s3:acme", "begin with s3://"),
            ("s3//acme", "begin with s3://"),
            (" s3://acme", "begin with s3://"),
            ("s3a://acme", "begin with s3://"),
            ("arn:aws:s3:::acme", "begin with s3://"),
            ("gcs://acme", "begin with gs://"),
            ("abfss://in@acme.dfs.core.windows.net/", "begin with az://"),
            ("s3://", "no valid name"),
            ("s3:///acme", "no valid name"),
            ("s3://Acme", "no valid name"),
            ("az://acme.in", "no valid name"),
            ("s3://id:hunter2@acme", "a key"),
            ("az://acme/in?sig=hunter2", "a query"),
            ("s3://localhost:9000/acme", "a server"),
            ("s3://127.0.0.1/acme", "a server"),
            ("s3://acme.s3.amazonaws.com/in", "a server"),
            ("az://acme.blob.core.windows.net/in", "a server"),
            ("s3://acme//in", "is empty"),
            ("s3://acme/in/../out", "`..`"),
            ("s3://acme/in ", "a space"),
            ("s3://acme/a%20b", "holds one of"),
            ("s3://acme/*", "holds one of"),
        ] {
            let error = Address::parse(typed).unwrap_err().to_string();
            assert!(error.contains(fault) && !error.contains("hunter2"), "{typed}: {error}");
        }
    }

    #[test]
    fn a_folder_may_be_called_after_a_cloud() {
        for typed in ["s3", "s3/out", "./s3:out", "azure"] {
            assert!(matches!(Address::parse(typed), Ok(Address::Folder(_))), "{typed}");
        }
    }
}
