//! Keys, region and endpoint as the AWS CLI finds them: in variables, and then in a profile.

use std::{
    collections::BTreeMap,
    env, fmt,
    path::{Path, PathBuf},
};

use object_store::aws::AwsCredential;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};

use super::site::{CREDENTIALS, Lookup, Site, server, unusable, variable};
use crate::{
    connection::{read_file, tidy},
    destination::absolute,
    error::{Error, Result},
    text::printable,
};

pub const ADVICE: &str = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or name a profile that holds keys in AWS_PROFILE.";
const DEFAULT_PROFILE: &str = "default";
const KEYS: [&str; 3] = ["access_key_id", "secret_access_key", "session_token"];

/// Settings by name, in lower case and without `aws_`, so that variables and files agree.
type Values = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    name: String,
    credentials_file: PathBuf,
    config_file: PathBuf,
}

impl Profile {
    pub fn chosen() -> Self {
        let file = |name: &str, usual: &str| {
            absolute(variable(&[name]).as_deref().unwrap_or(usual)).unwrap_or_default()
        };
        Self {
            name: variable(&["AWS_PROFILE", "AWS_DEFAULT_PROFILE"])
                .unwrap_or_else(|| DEFAULT_PROFILE.to_owned()),
            credentials_file: file("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"),
            config_file: file("AWS_CONFIG_FILE", "~/.aws/config"),
        }
    }

    pub fn check_exists(&self) -> Result<()> {
        if self.name == DEFAULT_PROFILE || !self.values()?.is_empty() {
            return Ok(());
        }
        let (credentials, config) = (self.credentials_file.display(), self.config_file.display());
        Err(Error::usage(
            printable(&format!("{self} is in neither {credentials} nor {config}")),
            "Check AWS_PROFILE against `aws configure list-profiles`.",
        ))
    }

    pub fn keys(&self) -> Result<Option<SecretString>> {
        let values = self.values()?;
        let keys = keys_in(&values)?;
        let has = |setting: &str| values.contains_key(setting);
        let method = match keys {
            // Any keys beside a role are only the means of assuming it.
            _ if has("role_arn") => "assumes a role",
            None if has("sso_session") || has("sso_start_url") => "signs in with SSO",
            None if has("login_session") => "signs in with `aws login`",
            None if has("credential_process") => "runs a credential_process",
            keys => return Ok(keys),
        };
        Err(Error::usage(
            printable(&format!("{self} {method}, which datayield cannot do")),
            "Put its temporary keys in the environment with \
             `eval \"$(aws configure export-credentials --format env)\"`, and run this again. \
             A scheduled sync needs keys that last, such as those of an IAM user who may only write there.",
        ))
    }

    fn values(&self) -> Result<Values> {
        let (mut config, mut credentials) =
            (read(&self.config_file)?, read(&self.credentials_file)?);
        let mut values = config
            .remove(&format!("profile {}", self.name))
            .or_else(|| config.remove(&self.name).filter(|_| self.name == DEFAULT_PROFILE))
            .unwrap_or_default();
        values.extend(credentials.remove(&self.name).unwrap_or_default());
        let services =
            values.get("services").and_then(|name| config.remove(&format!("services {name}")));
        values.extend(services.unwrap_or_default());
        Ok(values)
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the AWS profile `{}`", self.name)
    }
}

pub fn places() -> Vec<Lookup> {
    vec![Lookup::AwsVariables, Lookup::AwsProfile(Profile::chosen())]
}

pub fn keys_in_variables() -> Result<Option<SecretString>> {
    keys_in(&variables())
}

pub fn find_site(bucket: &str, secret: Option<&SecretString>) -> Result<Site> {
    let layers =
        [secret.map(values_in).unwrap_or_default(), variables(), Profile::chosen().values()?];
    let setting = |names: &[&str]| {
        layers.iter().find_map(|values| names.iter().find_map(|name| values.get(*name))).cloned()
    };
    let region = setting(&["region", "default_region"]).unwrap_or_else(|| "us-east-1".to_owned());
    // It becomes part of a host's name.
    if !region.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c)) {
        return Err(Error::usage(
            "the AWS region is not a region's name",
            "Give one like eu-west-1.",
        ));
    }
    let endpoint = setting(&["endpoint_url_s3", "s3.endpoint_url", "endpoint_url", "endpoint"])
        .map(|typed| server(&typed, "the S3 endpoint"))
        .transpose()?;
    let is_virtual_hosted = match setting(&["s3.addressing_style"]).as_deref() {
        Some("virtual") => true,
        Some("path") => false,
        // Amazon's certificate does not cover a bucket with dots in its name.
        _ => endpoint.is_none() && !bucket.contains(['.', '_']),
    };
    Ok(Site::S3 { endpoint, region, is_virtual_hosted })
}

pub fn endpoint_in(region: &str) -> String {
    let suffix = if region.starts_with("cn-") { ".cn" } else { "" };
    format!("https://s3.{region}.amazonaws.com{suffix}")
}

pub fn credential(secret: &SecretString) -> Result<AwsCredential> {
    let mut values = values_in(secret);
    match KEYS.map(|key| values.remove(key)) {
        [Some(key_id), Some(secret_key), token] => Ok(AwsCredential { key_id, secret_key, token }),
        _ => Err(unusable(
            "hold no AWS keys",
            "Give the lines `aws_access_key_id = …` and `aws_secret_access_key = …`, for one profile.",
        )),
    }
}

fn keys_in(values: &Values) -> Result<Option<SecretString>> {
    match KEYS.map(|key| values.contains_key(key)) {
        [false, false, _] => Ok(None),
        [true, true, _] => {
            let line = |key: &&str| Some(format!("aws_{key} = {}\n", values.get(*key)?));
            Ok(Some(KEYS.iter().filter_map(line).collect::<String>().into()))
        }
        _ => Err(unusable("have only one of the AWS key's id and its secret", ADVICE)),
    }
}

fn variables() -> Values {
    let variables = env::vars_os().filter_map(|(name, value)| {
        setting(name.to_str().filter(|name| name.starts_with("AWS_"))?, value.to_str()?)
    });
    variables.collect()
}

/// A secret is a file of variables, or of one profile, or of several with a default.
fn values_in(secret: &SecretString) -> Values {
    let mut sections = sections(secret.expose_secret());
    let only = if sections.len() == 1 { sections.pop_first() } else { None };
    only.map(|(_, values)| values).or_else(|| sections.remove(DEFAULT_PROFILE)).unwrap_or_default()
}

fn read(file: &Path) -> Result<BTreeMap<String, Values>> {
    Ok(if file.exists() { sections(&read_file(file, CREDENTIALS)?) } else { BTreeMap::new() })
}

/// AWS's dialect of INI, in which `a =` followed by an indented `b = c` sets `a.b`.
fn sections(text: &str) -> BTreeMap<String, Values> {
    let (mut sections, mut section, mut parent) = (BTreeMap::new(), String::new(), None);
    for whole in text.lines() {
        let line = whole.trim();
        if let Some((heading, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            let words: Vec<_> = heading.split_whitespace().collect();
            (section, parent) = (words.join(" ").replace(['"', '\''], ""), None);
        } else if let Some((name, value)) =
            line.split_once('=').filter(|_| !line.starts_with(['#', ';']))
        {
            let name = name.trim().trim_start_matches("export ");
            let name = match parent.filter(|_| whole.starts_with([' ', '\t'])) {
                Some(parent) => format!("{parent}.{name}"),
                None => {
                    parent = value.is_empty().then_some(name);
                    name.to_owned()
                }
            };
            sections
                .entry(section.clone())
                .or_insert_with(Values::new)
                .extend(setting(&name, value));
        }
    }
    sections
}

fn setting(name: &str, value: &str) -> Option<(String, String)> {
    let name = name.to_ascii_lowercase();
    Some((name.trim_start_matches("aws_").to_owned(), tidy(value)?.expose_secret().to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_read_from_each_kind_of_file() {
        for text in [
            "aws_access_key_id=id\naws_secret_access_key=a=b",
            "[only]\r\n  aws_access_key_id = id\r\n  aws_secret_access_key = a=b\r\n",
            "export AWS_ACCESS_KEY_ID=id\n# AWS_ACCESS_KEY_ID=old\nexport AWS_SECRET_ACCESS_KEY='a=b'",
            "[a]\naws_access_key_id=other\n[default]\naws_access_key_id=id\naws_secret_access_key=a=b",
        ] {
            let AwsCredential { key_id, secret_key, token } = credential(&text.into()).unwrap();
            assert_eq!((&*key_id, &*secret_key, token), ("id", "a=b", None), "{text}");
        }
    }

    #[test]
    fn an_indented_setting_belongs_to_the_one_above() {
        let config = "[profile  a] ; note\nsts =\n  endpoint_url = x\nregion = y";
        let expected = [("region", "y"), ("sts.endpoint_url", "x")];
        let expected = Values::from(expected.map(|(name, value)| (name.into(), value.into())));
        assert_eq!(sections(config)["profile a"], expected);
    }
}
