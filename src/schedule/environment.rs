//! The part of the owner's environment that a scheduled run needs, and would lack.

use std::{collections::BTreeMap, env, ffi::OsStr, path};

use crate::error::{Error, Result};

const PROXIES: [&str; 6] =
    ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"];
const PLAIN: [&str; 2] = ["NO_PROXY", "no_proxy"];
const PATH_LISTS: [&str; 2] = ["SSL_CERT_FILE", "SSL_CERT_DIR"];

pub fn network_settings() -> Result<BTreeMap<String, String>> {
    let mut settings = BTreeMap::new();
    for name in [&PROXIES[..], &PLAIN, &PATH_LISTS].concat() {
        let Some(mut value) = env::var_os(name).filter(|value| !value.is_empty()) else { continue };
        if PATH_LISTS.contains(&name) {
            let paths = env::split_paths(&value).flat_map(path::absolute);
            value = env::join_paths(paths).unwrap_or(value);
        }
        let value = as_text(&value, name)?;
        if PROXIES.contains(&name) && value.contains('@') {
            return Err(Error::usage(
                format!("{name} holds a password, which a schedule would have to write to a file"),
                "Run this with that variable unset, and set it in the scheduler's own environment \
                 (`systemctl --user set-environment`, `launchctl setenv`), or use a proxy that needs no password.",
            ));
        }
        settings.insert(name.to_owned(), value);
    }
    Ok(settings)
}

/// No scheduler's format can quote a line break.
pub fn as_text(value: &OsStr, what: &str) -> Result<String> {
    let text = value.to_str().filter(|text| !text.contains(char::is_control));
    text.map(str::to_owned).ok_or_else(|| {
        Error::usage(
            format!(
                "{what} has a control character or is not Unicode, so no scheduler can take it"
            ),
            "Change it, and run this again.",
        )
    })
}
