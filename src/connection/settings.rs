//! A connection's options, read once into typed values.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    time::Duration,
};

use serde_json::json;

use super::{
    name_list::{self, Aliases},
    values::{Values, invalid, read_file},
};
use crate::{
    error::{Error, Result},
    format::Format,
    net::Endpoint,
    policy::{Domains, Policy},
    pseudonym::Key,
    roster::Roster,
    scrub,
    source::{
        Selection,
        http::Feed,
        slack::{RESOURCES, Resource},
    },
    summarise::Model,
    table::{CHAT, Table, response},
    time::{DAY, Moment},
};

const SLACK_API: &str = "https://slack.com/api/";

pub struct Settings {
    pub api: Endpoint,
    /// `path` or `export`, whichever the connector has.
    pub export: Option<PathBuf>,
    pub feed: Option<Feed>,
    pub channels: Vec<String>,
    pub excluded_channels: Vec<String>,
    pub resources: Vec<&'static Resource>,
    pub summaries: Option<Model>,
    pub lookback: Duration,
    pub sweep_calls: u32,
    pub policy: Policy,
    /// Without the source's ids, which each sync adds.
    pub scrub: scrub::Rules,
    pub extra_names: Vec<Aliases>,
    /// In the order given.
    pub excluded_people: Vec<Aliases>,
    /// In characters. `None` if no text is sent.
    pub longest_text: Option<usize>,
    pub format: Format,
}

impl Settings {
    /// Reads any files that the options name, so each sync sees them as they are then.
    pub fn parse(options: &BTreeMap<String, String>) -> Result<Self> {
        let values = Values(options);
        let dates = values.day("since")?.unwrap_or(Moment::START)
            ..values.day("until")?.map_or(Moment::END, |day| day.plus(DAY));
        if dates.is_empty() {
            return Err(Error::usage("`since` is later than `until`", "Swap them, or clear one."));
        }
        let longest_text = values.number("maxBodyLength", 1..=u32::MAX, 20_000)? as usize;
        let resources = resources(&values)?;
        Ok(Self {
            feed: super::feed::parse(&values)?,
            summaries: summaries(&values, &resources)?,
            resources,
            api: Endpoint::parse(values.text("apiUrl").unwrap_or(SLACK_API), "`apiUrl`")?,
            export: values.text("path").or(values.text("export")).map(PathBuf::from),
            channels: values.list("channels")?,
            excluded_channels: values.list("excludeChannels")?,
            lookback: DAY * values.number("threadLookbackDays", 0..=100_000, 30)?,
            sweep_calls: values.number("sweepCalls", 0..=1_000_000, 50)?,
            policy: Policy {
                dates,
                excludes_bots: values.flag("excludeBots")?,
                domains: Domains {
                    listed: values.domains("excludeDomains", false)?,
                    includes_personal: values.flag("excludePersonalDomains")?,
                },
                patterns: values.patterns("excludeMatching", true)?,
            },
            scrub: scrub::Rules {
                keep_links: values.domains("keepLinks", true)?,
                keep_words: values.lines("keepWords")?,
                strict_names: values.flag("strictNames")?,
                redact_terms: values.lines("redactTerms")?,
                redact_patterns: values.patterns("redactPatterns", false)?,
                ..scrub::Rules::default()
            },
            extra_names: values.people("extraNames")?,
            excluded_people: values.people("excludePeople")?,
            format: values
                .text("format")
                .map_or(Some(Format::default()), Format::named)
                .ok_or_else(|| invalid("format", "Give jsonl.zst, jsonl.gz or parquet."))?,
            longest_text: match values.text("text").map(str::to_ascii_lowercase).as_deref() {
                None | Some("scrubbed") => Some(longest_text),
                Some("none") => None,
                Some(_) => return Err(invalid("text", "Give scrubbed or none.")),
            },
        })
    }

    pub fn includes(&self, word: &str) -> bool {
        self.resources.iter().any(|resource| resource.word == word)
    }

    /// The tables that the connection sends.
    pub fn tables(&self) -> impl Iterator<Item = &'static Table> {
        let own = if self.feed.is_some() { vec![&response::TABLE] } else { CHAT.to_vec() };
        own.into_iter().chain(self.resources.iter().map(|resource| &resource.table))
    }

    /// The defaults, with the people in a file as `extraNames`.
    pub fn with_names_from(file: Option<&Path>) -> Result<Self> {
        let mut settings = Self::parse(&BTreeMap::new())?;
        if let Some(file) = file {
            settings.extra_names = name_list::from_file(&read_file(file, "--names")?, "--names")?;
        }
        Ok(settings)
    }

    /// Adds the people whom the owner names. They are rules, not history, so the store never keeps them.
    pub fn add_extra_names(&self, roster: &mut Roster) {
        roster.add_named(self.extra_names.iter().cloned());
    }

    /// Changes when, and only when, what is shared or how it is scrubbed does.
    /// It is keyed, since a recipient could otherwise guess the rules from it.
    pub fn rules_hash(&self, selection: &Selection, key: &Key) -> String {
        let (Policy { dates, excludes_bots, domains, patterns }, scrub) =
            (&self.policy, &self.scrub);
        let sources = |patterns: &[regex::Regex]| {
            patterns.iter().map(ToString::to_string).collect::<Vec<_>>()
        };
        let people = |people: &[Aliases]| {
            BTreeSet::from_iter(people.iter().map(|aliases| json!(aliases).to_string()))
        };
        let rules = [
            ("channels", json!(selection.included)),
            (
                "excludeChannels",
                json!(selection.excluded.iter().map(|excluded| &excluded.id).collect::<Vec<_>>()),
            ),
            ("include", json!(Vec::from_iter(self.resources.iter().map(|it| it.table.name)))),
            (
                "feed",
                json!(Vec::from_iter(self.feed.iter().map(|it| (it.base.as_str(), &it.roster)))),
            ),
            ("dates", json!(dates)),
            ("excludeBots", json!(excludes_bots)),
            ("excludeDomains", json!(domains.listed)),
            ("excludePersonalDomains", json!(domains.includes_personal)),
            ("excludeMatching", json!(sources(patterns))),
            ("maxBodyLength", json!(self.longest_text)),
            ("keepLinks", json!(scrub.keep_links)),
            ("extraNames", json!(people(&self.extra_names))),
            ("excludePeople", json!(people(&self.excluded_people))),
            ("keepWords", json!(scrub.keep_words)),
            ("strictNames", json!(scrub.strict_names)),
            ("redactTerms", json!(scrub.redact_terms)),
            ("redactPatterns", json!(sources(&scrub.redact_patterns))),
        ];
        // Leaving out what is unset lets a release add an option without forcing a full sync.
        let set: Vec<_> = rules
            .iter()
            .filter(|(_, value)| *value != json!([]) && *value != json!(false))
            .collect();
        key.record("rules", &[json!(set).to_string().as_bytes()]).to_string()
    }
}

fn resources(values: &Values<'_>) -> Result<Vec<&'static Resource>> {
    let words = values.list("include")?.join(" ").to_ascii_lowercase();
    let mut known: Vec<&str> = RESOURCES.iter().map(|resource| resource.word).collect();
    known.dedup();
    if words.split_whitespace().any(|word| !known.contains(&word)) {
        return Err(invalid("include", format!("Give some of {}.", known.join(", "))));
    }
    let is_included =
        |resource: &&Resource| words.split_whitespace().any(|word| word == resource.word);
    Ok(RESOURCES.iter().copied().filter(is_included).collect())
}

fn summaries(values: &Values<'_>, resources: &[&Resource]) -> Result<Option<Model>> {
    match (values.text("summaryUrl"), values.text("summaryModel")) {
        (None, None) => Ok(None),
        (Some(url), Some(name)) if resources.iter().any(|resource| resource.word == "canvases") => {
            Ok(Some(Model {
                endpoint: Endpoint::parse(url, "`summaryUrl`")?,
                name: name.to_owned(),
            }))
        }
        _ => Err(Error::usage(
            "summaries need `summaryUrl`, `summaryModel` and `include=canvases`",
            "Give all three, or clear the first two.",
        )),
    }
}
