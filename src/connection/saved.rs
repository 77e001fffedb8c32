//! What `connect` saves, and how the key and the source are opened from it.

use std::collections::BTreeMap;

use foldhash::HashSet;
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};

use super::{
    Connector, Settings,
    options::{Form, OPTIONS},
    secret::{Given, Reference, Slot},
};
use crate::{
    destination::{Destination, Site},
    error::{Error, Result},
    home::Name,
    policy::Absent,
    progress::Observer,
    pseudonym::Key,
    roster::{Profile, Roster, Standing},
    source::{
        Selection, Source, Survey,
        slack::{Api, Export, app_link},
    },
    store::{Store, StoredRun},
};

const META_KEY: &str = "connection";
const SHORTEST_KEY: usize = 32;

/// It has no `Debug`: it may hold a generated key, and names among its options.
#[derive(Serialize, Deserialize)]
pub struct Saved {
    #[serde(skip)]
    pub name: Name,
    /// Keeps the keychain entries of two data folders apart.
    id: String,
    pub connector: Connector,
    /// The destination's identity, which [`Saved::address`] reads.
    pub destination: String,
    /// For a bucket.
    pub site: Option<Site>,
    pub selection: Selection,
    pub forgotten: Absent,
    pub(super) options: BTreeMap<String, String>,
    pub(super) workspace: Option<String>,
    pub(super) secrets: BTreeMap<String, Reference>,
    pub(super) key: Option<KeyRecord>,
    /// Secrets that `connect` is trying out.
    #[serde(skip)]
    pub(super) given: BTreeMap<&'static str, Given>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum KeyRecord {
    Generated(String),
    /// The fingerprint of a key that the owner supplies.
    Supplied(String),
}

impl Saved {
    pub(super) fn new(name: Name, connector: Connector) -> Result<Self> {
        let (destination, selection, options, workspace, secrets, key, given) = Default::default();
        Ok(Self {
            name,
            id: random_hex::<8>()?,
            connector,
            destination,
            site: None,
            forgotten: Absent::default(),
            selection,
            options,
            workspace,
            secrets,
            key,
            given,
        })
    }

    pub(super) fn load(store: &Store, name: &Name) -> Result<Option<Self>> {
        Ok(store.load::<Self>(META_KEY)?.map(|saved| Self { name: name.clone(), ..saved }))
    }

    /// Puts the given secrets in the keychain, and everything else in the store.
    pub(super) fn save(&mut self, store: &Store) -> Result<()> {
        for (option, given) in std::mem::take(&mut self.given) {
            self.secrets.insert(option.to_owned(), given.save(&self.slot(option))?);
        }
        store.save(META_KEY, self)
    }

    pub fn settings(&self) -> Result<Settings> {
        let settings = Settings::parse(&self.options)?;
        if self.connector == Connector::Http && settings.feed.is_none() {
            return Err(Error::usage(
                "http needs the options `endpoints` and `baseUrl`",
                "Add -o endpoints=FILE -o baseUrl=https://…",
            ));
        }
        Ok(settings)
    }

    /// An option as it was given. A secret is never among these, but names may be.
    pub(crate) fn option(&self, name: &str) -> Option<&str> {
        self.options.get(name).map(String::as_str)
    }

    /// Each option that is set, with as much of its value as may be shown.
    pub fn describe_options(&self) -> Vec<(&'static str, String)> {
        let describe = |(option, form, _): (&'static str, Form, _)| {
            let value = match (form, self.options.get(option)) {
                (Form::Secret, _) => self.secrets.get(option)?.describe(),
                (Form::PrivateList, Some(value)) if !value.starts_with("file:") => {
                    "(set, and not shown)".to_owned()
                }
                (_, value) => crate::text::printable(value?),
            };
            Some((option, value))
        };
        OPTIONS.into_iter().filter_map(describe).collect()
    }

    /// Settles which key a new connection has.
    pub(super) fn choose_key(&mut self) -> Result<()> {
        if self.key.is_none() {
            self.key = Some(match self.supplied_key()? {
                Some(key) => KeyRecord::Supplied(key.fingerprint()),
                None => KeyRecord::Generated(random_hex::<32>()?),
            });
        }
        Ok(())
    }

    pub fn key(&self) -> Result<Key> {
        match (&self.key, self.supplied_key()?) {
            (Some(KeyRecord::Generated(secret)), None) => Ok(Key::derive(secret)),
            (Some(KeyRecord::Supplied(fingerprint)), Some(key))
                if key.fingerprint() == *fingerprint =>
            {
                Ok(key)
            }
            _ => Err(Error::usage(
                format!(
                    "`key` is not the pseudonym key that `{}` began with, and another would change every id",
                    self.name
                ),
                "Keep to the first key, or make a new connection with --name.",
            )),
        }
    }

    fn supplied_key(&self) -> Result<Option<Key>> {
        let Some(secret) = self.secret("key")? else { return Ok(None) };
        if secret.expose_secret().chars().count() < SHORTEST_KEY {
            let advice =
                "Make one with `openssl rand -hex 32`, or leave `key` out for a random one.";
            return Err(Error::usage(
                format!("`key` is shorter than {SHORTEST_KEY} characters"),
                advice,
            ));
        }
        Ok(Some(Key::derive(secret.expose_secret())))
    }

    pub fn open_source<'a>(
        &self,
        settings: &Settings,
        observer: &'a dyn Observer,
    ) -> Result<Box<dyn Source + 'a>> {
        let source: Box<dyn Source> = match (self.connector, &settings.export) {
            (Connector::Slack, _) => Box::new(Api::open(
                &settings.api,
                &self.secret("token")?.ok_or_else(|| no_token(settings))?,
                observer,
            )?),
            (Connector::SlackExport, Some(path)) => Box::new(Export::open(path, observer)?),
            (Connector::Http, _) => return Err(self.not_slack()),
            (Connector::SlackExport, None) => {
                return Err(Error::usage(
                    "slack-export needs the option `path`",
                    "Add -o path=export.zip, or the path of its folder.",
                ));
            }
        };
        self.check_workspace(&*source)?;
        if !settings.policy.domains.is_empty() {
            source.check_addresses()?;
        }
        Ok(source)
    }

    pub fn not_slack(&self) -> Error {
        Error::usage(
            format!("`{}` is an http connection, which has no messages or channels", self.name),
            "Name a Slack connection. To try a feed, use `datayield sync --dry-run`.",
        )
    }

    /// What a sync would read today.
    pub fn survey(&self, source: &dyn Source, settings: &Settings) -> Result<Survey> {
        let lacking = source.check_resources(&settings.resources)?;
        let mut survey = source.survey(&self.selection)?;
        survey.notes.extend(lacking);
        Ok(survey)
    }

    pub fn check_workspace(&self, source: &dyn Source) -> Result<()> {
        let differs = self
            .workspace
            .as_deref()
            .zip(source.workspace())
            .is_some_and(|(ours, theirs)| ours != theirs);
        if differs { Err(self.other_workspace()) } else { Ok(()) }
    }

    /// Where a source does not name its workspace, its people must be those whom we know.
    pub fn check_members(
        &self,
        source: &dyn Source,
        members: &[Profile],
        roster: &Roster,
    ) -> Result<()> {
        let known = roster
            .people()
            .iter()
            .filter(|person| person.status.standing == Standing::Member && !person.status.is_bot);
        let known: HashSet<&str> = known.map(|person| person.id.as_str()).collect();
        let is_named = self.workspace.is_some() && source.workspace().is_some();
        let is_same = is_named
            || known.is_empty()
            || members.iter().any(|member| known.contains(member.id.as_str()));
        if is_same { Ok(()) } else { Err(self.other_workspace()) }
    }

    fn other_workspace(&self) -> Error {
        Error::usage(
            format!(
                "that token or export is of another workspace than the connection `{}`",
                self.name
            ),
            "Give it a connection of its own, with --name.",
        )
    }

    /// Rows under another key would be mixed with ours, and no reader could tell them apart.
    pub fn check_no_foreign_runs(
        &self,
        destination: &Destination<'_>,
        runs: &[StoredRun],
    ) -> Result<()> {
        let known: HashSet<&str> = runs.iter().map(|run| run.manifest.run.as_str()).collect();
        if destination.visible_runs()?.iter().flatten().all(|run| known.contains(run.as_str())) {
            return Ok(());
        }
        Err(Error::usage(
            format!(
                "the destination {} already holds runs that this connection did not make",
                self.address()?.describe(&self.name)
            ),
            "Connect with another --name or --to, or move that folder away. Shards can share it only with the same `key` and the same N.",
        ))
    }

    /// Each secret that a scheduled run could not get, with its remedy. Such a run has none of
    /// the shell's variables, and under cron no keychain either.
    pub fn secrets_out_of_reach(&self, has_keychain: bool) -> Vec<Error> {
        let secrets = self.secrets.iter();
        secrets.filter_map(|(option, secret)| secret.out_of_reach(option, has_keychain)).collect()
    }

    pub(super) fn has_secret(&self, option: &str) -> bool {
        self.given.contains_key(option) || self.secrets.contains_key(option)
    }

    /// The keychain's copy stays until the caller removes it.
    pub(super) fn clear_secret(&mut self, option: &'static str) -> Option<(Reference, Slot)> {
        self.given.remove(option);
        self.secrets.remove(option).map(|reference| (reference, self.slot(option)))
    }

    pub(super) fn remove_secrets(&self) -> bool {
        let saved = OPTIONS
            .into_iter()
            .filter_map(|(option, ..)| Some((self.secrets.get(option)?, self.slot(option))));
        saved.filter(|(reference, slot)| !reference.remove(slot)).count() == 0
    }

    pub(crate) fn secret(&self, option: &'static str) -> Result<Option<SecretString>> {
        match self.given.get(option) {
            Some(given) => Ok(Some(given.value.clone())),
            None => self
                .secrets
                .get(option)
                .map(|reference| reference.resolve(&self.slot(option)))
                .transpose(),
        }
    }

    fn slot(&self, option: &'static str) -> Slot {
        Slot { connection: self.id.clone(), option }
    }
}

fn no_token(settings: &Settings) -> Error {
    Error::usage(
        "slack needs the option `token`",
        format!(
            "Make the app with the link below, install it, put its Bot User OAuth Token in a variable, \
             and add -o token=env:SLACK_BOT_TOKEN.\n{}",
            app_link(&settings.resources)
        ),
    )
}

fn random_hex<const BYTES: usize>() -> Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(|error| {
        Error::failed(format!("the system gives no random numbers: {error}"), "Try again.")
    })?;
    Ok(hex::encode(bytes))
}
