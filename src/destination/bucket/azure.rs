//! An Azure storage account: a connection string, an account key or a shared access signature.

use std::collections::BTreeMap;

use object_store::azure::{AzureAccessKey, AzureCredential, split_sas};
use secrecy::{ExposeSecret, SecretString};

use super::site::{Lookup, Site, server, unusable, variable};
use crate::error::{Error, Result};

pub const ADVICE: &str = "Set AZURE_STORAGE_CONNECTION_STRING, or AZURE_STORAGE_ACCOUNT with AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN.";
const VARIABLES: [&str; 6] = [
    "AZURE_STORAGE_CONNECTION_STRING",
    "AZURE_STORAGE_KEY",
    "AZURE_STORAGE_ACCOUNT_KEY",
    "AZURE_STORAGE_ACCESS_KEY",
    "AZURE_STORAGE_SAS_TOKEN",
    "AZURE_STORAGE_SAS_KEY",
];
const KEY: &str = "accountkey";
const SIGNATURE: &str = "sharedaccesssignature";
const ENDPOINT: &str = "blobendpoint";

pub fn places() -> Vec<Lookup> {
    VARIABLES.map(|name| Lookup::Variable(name.to_owned())).into()
}

pub fn find_site(container: &str, secret: Option<&SecretString>) -> Result<Site> {
    let fields = secret.map(fields).unwrap_or_default();
    let setting = |field: &str, variables: &[&str]| {
        fields.get(field).map(|value| (*value).to_owned()).or_else(|| variable(variables))
    };
    let account = setting("accountname", &["AZURE_STORAGE_ACCOUNT", "AZURE_STORAGE_ACCOUNT_NAME"]);
    let endpoint = setting(ENDPOINT, &["AZURE_STORAGE_SERVICE_ENDPOINT", "AZURE_STORAGE_ENDPOINT"]);
    let endpoint = match (endpoint, &account) {
        (Some(endpoint), _) => endpoint,
        // It becomes part of a host's name.
        (None, Some(account)) if account.chars().all(|c| c.is_ascii_alphanumeric()) => {
            let suffix = fields.get("endpointsuffix").unwrap_or(&"core.windows.net");
            format!("https://{account}.blob.{suffix}")
        }
        (None, _) => {
            return Err(Error::usage(
                "the Azure storage account is not named, or not by its name alone",
                "Set AZURE_STORAGE_ACCOUNT, or use a connection string.",
            ));
        }
    };
    let endpoint = server(&endpoint, "the Azure endpoint")?;
    // The portal gives a container's signature with the container's address.
    let endpoint = endpoint.strip_suffix(&format!("/{container}")).unwrap_or(&endpoint).to_owned();
    let account = account.unwrap_or_else(|| account_in(&endpoint).to_owned());
    Ok(Site::Azure { endpoint, account })
}

pub fn credential(secret: &SecretString) -> Result<AzureCredential> {
    let fields = fields(secret);
    let credential = match (fields.get(KEY), fields.get(SIGNATURE)) {
        (Some(key), _) => AzureAccessKey::try_new(key).ok().map(AzureCredential::AccessKey),
        (None, signature) => {
            signature.and_then(|sas| split_sas(sas).ok()).map(AzureCredential::SASToken)
        }
    };
    credential.ok_or_else(|| {
        unusable(
            "are not an Azure connection string, account key or SAS",
            "Copy one again from the storage account, and quote it, since a shell cuts it at ; or &.",
        )
    })
}

/// The fields of a connection string, by their names in lower case. A key, a signature or a
/// signed address counts as a connection string that holds just that.
fn fields(secret: &SecretString) -> BTreeMap<String, &str> {
    let text = secret.expose_secret();
    let pairs = text.split(';').filter_map(|field| field.split_once('='));
    let mut fields: BTreeMap<_, _> =
        pairs.map(|(name, value)| (name.trim().to_ascii_lowercase(), value.trim())).collect();
    if text.contains(';') || fields.contains_key(KEY) || fields.contains_key(SIGNATURE) {
        return fields;
    }
    fields.clear();
    let (address, rest) = text.split_once('?').unwrap_or(("", text));
    let is_signature = rest.split('&').any(|pair| pair.starts_with("sig=") && pair != rest);
    fields.insert(if is_signature { SIGNATURE } else { KEY }.to_owned(), rest);
    fields.extend((!address.is_empty()).then(|| (ENDPOINT.to_owned(), address)));
    fields
}

/// Azure has the account first in the host's name, and an emulator has it as the path.
fn account_in(endpoint: &str) -> &str {
    let last = endpoint.rsplit('/').next().unwrap_or_default();
    last.split('.').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_secret_gives_its_account_and_its_kind() {
        let site = |suffix: &str| Site::Azure {
            endpoint: format!("https://acme.blob.{suffix}"),
            account: "acme".into(),
        };
        for (text, suffix, is_key) in [
            ("AccountName=acme;AccountKey=a2V5cw==", "core.windows.net", true),
            ("accountname=acme; AccountKey=a2V5cw==;EndpointSuffix=a.test;", "a.test", true),
            (
                "BlobEndpoint=https://acme.blob.a.test/;SharedAccessSignature=sv=1&sig=x",
                "a.test",
                false,
            ),
            ("https://acme.blob.a.test/shared?sp=w&sig=x%3D", "a.test", false),
        ] {
            assert_eq!(find_site("shared", Some(&text.into())).unwrap(), site(suffix), "{text}");
            let credential = credential(&text.into()).unwrap();
            assert_eq!(matches!(credential, AzureCredential::AccessKey(_)), is_key, "{text}");
        }
    }

    #[test]
    fn a_secret_that_a_shell_has_cut_is_refused() {
        for text in ["DefaultEndpointsProtocol=https", "sp=w", "?sv=2024-11-04", "AccountName=a;"] {
            assert!(credential(&text.into()).is_err(), "{text}");
        }
    }
}
