//! The names of the options, and the `key=value` that sets one.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Connector {
    /// Slack's Web API, with a bot token
    Slack,
    /// An export from Slack: the ZIP, or the folder that it unpacks to
    SlackExport,
    /// A list of endpoints on one server, fetched with signed requests
    Http,
}

impl fmt::Display for Connector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Slack => "slack",
            Self::SlackExport => "slack-export",
            Self::Http => "http",
        })
    }
}

/// How an option's value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    /// Made absolute.
    Path,
    /// A list, or `file:PATH`. It may hold names, so it is never shown.
    PrivateList,
    Secret,
}

/// Which connectors an option means something to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum For {
    Any,
    Slack,
    Http,
}

pub const OPTIONS: [(&str, Form, For); 41] = [
    ("token", Form::Secret, For::Any),
    ("path", Form::Path, For::Slack),
    ("export", Form::Path, For::Slack),
    ("endpoints", Form::Path, For::Http),
    ("baseUrl", Form::Plain, For::Http),
    ("auth", Form::Plain, For::Http),
    ("authScheme", Form::Plain, For::Http),
    ("keyId", Form::Plain, For::Http),
    ("secret", Form::Secret, For::Http),
    ("concurrency", Form::Plain, For::Http),
    ("roster", Form::Plain, For::Http),
    ("shard", Form::Plain, For::Http),
    ("channels", Form::Plain, For::Slack),
    ("excludeChannels", Form::Plain, For::Slack),
    ("include", Form::Plain, For::Slack),
    ("threadLookbackDays", Form::Plain, For::Slack),
    ("sweepCalls", Form::Plain, For::Slack),
    ("excludeDomains", Form::Plain, For::Slack),
    ("excludePersonalDomains", Form::Plain, For::Slack),
    ("excludeBots", Form::Plain, For::Slack),
    ("excludeMatching", Form::PrivateList, For::Slack),
    ("excludePeople", Form::PrivateList, For::Slack),
    ("maxBodyLength", Form::Plain, For::Slack),
    ("since", Form::Plain, For::Slack),
    ("until", Form::Plain, For::Slack),
    ("text", Form::Plain, For::Slack),
    ("keepLinks", Form::Plain, For::Any),
    ("extraNames", Form::PrivateList, For::Any),
    ("keepWords", Form::PrivateList, For::Any),
    ("strictNames", Form::Plain, For::Any),
    ("redactTerms", Form::PrivateList, For::Any),
    ("redactPatterns", Form::PrivateList, For::Any),
    ("summaryUrl", Form::Plain, For::Slack),
    ("summaryModel", Form::Plain, For::Slack),
    ("summaryToken", Form::Secret, For::Slack),
    ("format", Form::Plain, For::Any),
    ("key", Form::Secret, For::Any),
    ("uploadToken", Form::Secret, For::Any),
    ("bucketCredentials", Form::Secret, For::Any),
    ("instanceCredentials", Form::Plain, For::Any),
    ("apiUrl", Form::Plain, For::Any),
];

/// One `-o key=value`. It has no `Debug`, since the value may be a secret.
#[derive(Clone)]
pub struct Change {
    pub option: &'static str,
    pub form: Form,
    is_for: For,
    /// Empty to clear the option.
    pub value: String,
}

impl FromStr for Change {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // What is not plainly an option's name may be a secret, and is not repeated.
        let is_name = |key: &str| {
            (1..=30).contains(&key.len())
                && key.chars().all(|c| c.is_ascii_alphabetic() || "_-".contains(c))
        };
        let Some((key, value)) = text.split_once('=').filter(|(key, _)| is_name(key.trim())) else {
            return Err(Error::usage(
                "an option is not of the form key=value",
                "Write it like -o excludeBots=true.",
            ));
        };
        let key = key.trim();
        match OPTIONS.into_iter().find(|(option, ..)| *option == key) {
            Some((option, form, is_for)) => {
                Ok(Self { option, form, is_for, value: value.trim().to_owned() })
            }
            None => Err(Error::usage(
                format!("there is no option `{key}`"),
                format!("Did you mean `{}`?", nearest(key)),
            )),
        }
    }
}

impl Change {
    pub fn check_applies_to(&self, connector: Connector) -> Result<()> {
        let advice = match (connector, self.option) {
            (Connector::Slack, "path") => {
                "Use `connect slack-export`, or -o export=FILE to start the API's history from it."
            }
            (Connector::SlackExport, "export") => "Give the export as -o path=FILE.",
            (Connector::SlackExport, "token") => {
                "An export needs no token. For the API, use `connect slack`."
            }
            (Connector::Http, _) if self.is_for == For::Slack => "It is for Slack. Leave it out.",
            (Connector::Slack | Connector::SlackExport, _) if self.is_for == For::Http => {
                "It is for `connect http`."
            }
            _ => return Ok(()),
        };
        Err(Error::usage(format!("`{}` is not an option of {connector}", self.option), advice))
    }
}

fn nearest(key: &str) -> &'static str {
    let likeness = |option: &str| {
        let (option, key) = (option.to_lowercase(), key.to_lowercase());
        strsim::normalized_damerau_levenshtein(&option, &key) + strsim::sorensen_dice(&option, &key)
    };
    OPTIONS
        .map(|(option, ..)| option)
        .into_iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_finds_the_option_that_was_meant() {
        for (typed, meant) in [
            ("exclude_channels", "excludeChannels"),
            ("chanels", "channels"),
            ("tokn", "token"),
            ("lookback", "threadLookbackDays"),
            ("excludebot", "excludeBots"),
        ] {
            assert_eq!(nearest(typed), meant);
        }
    }

    #[test]
    fn the_options_page_has_every_option() {
        let page = include_str!("../../docs/options.md");
        OPTIONS.iter().for_each(|(option, ..)| {
            assert!(page.contains(&format!("| `{option}` |")), "{option}")
        });
    }
}
