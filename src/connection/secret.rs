//! Secrets: where they come from, and how the system keychain keeps them.
//!
//! The store holds only a [`Reference`]. The variable or file that it names
//! wins whenever it is there, so a token can be replaced without connecting
//! again; the keychain's copy serves runs that lack it, such as scheduled ones.

use std::{
    io::{
        ErrorKind::{Interrupted, UnexpectedEof},
        IsTerminal, stdin,
    },
    path::PathBuf,
};

use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};

use super::values::read_file;
use crate::{
    destination::{Cloud, Lookup, absolute},
    error::{Error, Exit, Result},
    text::printable,
};

const SERVICE: &str = "datayield";
/// The value that asks for a hidden prompt.
const PROMPT: &str = "prompt";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reference {
    origin: Origin,
    is_in_keychain: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Origin {
    Env(String),
    File(PathBuf),
    Typed,
    /// Found rather than given: a place where a cloud's users keep their credentials.
    Cloud(Lookup),
}

/// One secret's place in the keychain.
pub struct Slot {
    pub connection: String,
    pub option: &'static str,
}

/// A secret that `connect` has been given and has not yet saved.
pub struct Given {
    origin: Origin,
    pub value: SecretString,
}

impl Given {
    pub fn read(option: &str, typed: &str) -> Result<Self> {
        let origin = match typed.split_once(':') {
            // A token pasted after `env:` must not be saved or shown as a variable's name.
            Some(("env", name))
                if name.is_empty()
                    || name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '_') =>
            {
                let advice = format!("Write it like -o {option}=env:MY_VARIABLE, without a $.");
                return Err(Error::usage(
                    format!("what follows `env:` in `{option}` is not a variable's name"),
                    advice,
                ));
            }
            Some(("env", name)) => Origin::Env(name.to_owned()),
            Some(("file", path)) => Origin::File(absolute(path)?),
            _ => Origin::Typed,
        };
        let value = match &origin {
            Origin::Typed if !has_keychain() => {
                return Err(no_keychain(option));
            }
            Origin::Typed if typed == PROMPT => prompt(option)?,
            Origin::Typed => Some(typed.into()),
            Origin::File(path) => tidy(&read_file(path, option)?),
            Origin::Env(_) | Origin::Cloud(_) => origin.read(option)?,
        };
        let value = value
            .ok_or_else(|| Error::usage(origin.absence(option), "Set it, and run this again."))?;
        Ok(Self { origin, value })
    }

    pub fn find_for(cloud: Cloud) -> Result<Self> {
        let (place, value) = Lookup::first(cloud)?;
        Ok(Self { origin: Origin::Cloud(place), value })
    }

    /// A value from the terminal. Later runs take it from `variable`, or else from the keychain.
    pub fn typed(value: SecretString, variable: Option<&str>) -> Self {
        Self { origin: variable.map_or(Origin::Typed, |name| Origin::Env(name.to_owned())), value }
    }

    pub fn save(&self, slot: &Slot) -> Result<Reference> {
        let is_in_keychain =
            slot.entry().and_then(|entry| entry.set_password(self.value.expose_secret())).is_ok();
        if !is_in_keychain && self.origin == Origin::Typed {
            return Err(no_keychain(slot.option));
        }
        Ok(Reference { origin: self.origin.clone(), is_in_keychain })
    }
}

impl Reference {
    pub fn resolve(&self, slot: &Slot) -> Result<SecretString> {
        let from_keychain =
            || self.is_in_keychain.then(|| slot.entry().ok()?.get_password().ok()).flatten();
        self.origin.read(slot.option)?.or_else(|| from_keychain().map(Into::into)).ok_or_else(
            || {
                let option = slot.option;
                let keychain = if self.is_in_keychain {
                    ", and the system keychain is locked or out of reach"
                } else {
                    ""
                };
                let advice = format!(
                    "Supply it, or connect again with -o {option}=env:VAR or -o {option}=file:PATH."
                );
                Error::usage(format!("{}{keychain}", self.origin.absence(option)), advice)
            },
        )
    }

    /// Whether `connect` found it by itself.
    pub fn was_found(&self) -> bool {
        matches!(self.origin, Origin::Cloud(_))
    }

    /// Why a run that has none of the shell's variables could not resolve this, and the remedy.
    pub fn out_of_reach(&self, option: &str, has_keychain: bool) -> Option<Error> {
        let place = match &self.origin {
            _ if self.is_in_keychain && has_keychain => return None,
            Origin::File(path) if path.exists() => return None,
            Origin::File(_) => "a file that is gone".to_owned(),
            Origin::Cloud(place) if place.needs_shell() => {
                format!("{place}, which a scheduled run lacks")
            }
            Origin::Cloud(place) if matches!(place.read(), Ok(Some(_))) => return None,
            Origin::Cloud(place) => format!("{place}, which no longer holds them"),
            Origin::Env(name) => format!("the variable {name}, which a scheduled run lacks"),
            Origin::Typed => "the system keychain, which the scheduled run cannot open".to_owned(),
        };
        Some(Error::usage(
            format!("`{option}` comes from {place}"),
            format!(
                "Put it in a file that only you can read, and connect again with -o {option}=file:PATH."
            ),
        ))
    }

    /// False if the keychain still holds a copy.
    pub fn remove(&self, slot: &Slot) -> bool {
        let delete = || slot.entry().and_then(|entry| entry.delete_credential());
        !self.is_in_keychain || matches!(delete(), Ok(()) | Err(keyring::Error::NoEntry))
    }

    /// Where the secret is found, in words for the owner.
    pub fn describe(&self) -> String {
        let origin = match &self.origin {
            Origin::Env(name) => format!("env:{name}"),
            Origin::File(path) => printable(&format!("file:{}", path.display())),
            Origin::Cloud(place) => place.to_string(),
            Origin::Typed => return "in the system keychain".to_owned(),
        };
        if self.is_in_keychain {
            format!("{origin}, with a copy in the system keychain")
        } else {
            format!("{origin}, which each run needs: no system keychain took a copy")
        }
    }
}

impl Origin {
    fn read(&self, option: &str) -> Result<Option<SecretString>> {
        Ok(match self {
            Self::Env(name) => std::env::var(name).ok().and_then(|value| tidy(&value)),
            Self::File(path) if path.exists() => tidy(&read_file(path, option)?),
            Self::Cloud(place) => place.read()?,
            Self::File(_) | Self::Typed => None,
        })
    }

    fn absence(&self, option: &str) -> String {
        match self {
            Self::Env(name) if name.chars().any(char::is_lowercase) && name.len() >= 24 => {
                format!("the variable for `{option}` is empty or not set")
            }
            Self::Env(name) => format!("the variable {name} for `{option}` is empty or not set"),
            Self::File(path) => {
                printable(&format!("the file {} for `{option}` is empty or gone", path.display()))
            }
            Self::Cloud(place) => format!("the bucket's credentials are not in {place}"),
            Self::Typed => format!("`{option}` is not at hand"),
        }
    }
}

impl Slot {
    fn entry(&self) -> keyring::Result<keyring::Entry> {
        keyring::Entry::new(SERVICE, &format!("{}/{}", self.connection, self.option))
    }
}

/// Editors add line ends, and `echo` on Windows keeps the quotes.
pub fn tidy(value: &str) -> Option<SecretString> {
    let value = value.trim();
    let unquoted =
        ['"', '\''].iter().find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote));
    Some(unquoted.unwrap_or(value)).filter(|value| !value.is_empty()).map(Into::into)
}

pub fn has_keychain() -> bool {
    keyring::Entry::store_status().is_ok()
}

pub fn prompt(option: &str) -> Result<Option<SecretString>> {
    let ask = || rpassword::prompt_password(format!("{option} (hidden): "));
    match stdin().is_terminal().then(ask) {
        Some(Ok(typed)) => Ok(tidy(&typed)),
        Some(Err(error)) if matches!(error.kind(), Interrupted | UnexpectedEof) => {
            Err(Error::new(Exit::Interrupted, "nothing was saved", "Run this again to go on."))
        }
        _ => Err(Error::usage(
            format!("there is no terminal to ask for `{option}` on"),
            format!("Give it as -o {option}=env:VAR or -o {option}=file:PATH."),
        )),
    }
}

fn no_keychain(option: &str) -> Error {
    Error::usage(
        format!("there is no system keychain to keep `{option}` in"),
        format!(
            "Give it as -o {option}=env:VAR or -o {option}=file:PATH, so that only that reference is saved."
        ),
    )
}
