//! Makes or changes a connection. Nothing is saved until every test has passed.

use super::{
    Change, Connection, Connector, Saved, Settings, guide,
    options::Form,
    secret::{Given, Reference, Slot},
};
use crate::{
    destination::{Address, absolute},
    error::{Error, Result},
    home::{Home, Name},
    progress::Observer,
    roster::Roster,
    source::{Source, Survey, http::Shard, slack::Export},
    store::Store,
};

pub const DEFAULT_DESTINATION: &str = "datayield-out";

pub struct Request {
    pub connector: Connector,
    pub name: Name,
    pub changes: Vec<Change>,
    /// `None` keeps the connection's own, or takes the default.
    pub destination: Option<String>,
}

pub struct Connected {
    pub connection: Connection,
    pub survey: Survey,
    /// Whether rows have been sent under other rules or to another place.
    pub needs_full_sync: bool,
}

pub fn connect(home: &Home, request: &Request, observer: &dyn Observer) -> Result<Connected> {
    let name = &request.name;
    let mut lock = home.store(name).exists().then(|| home.lock(name)).transpose()?;
    let (mut saved, store) = match Connection::find(home, name)? {
        Some(Connection { saved, store, .. }) => (saved, Some(store)),
        None => (Saved::new(name.clone(), request.connector)?, None),
    };
    let shard_before = saved.option("shard").and_then(Shard::parse);
    let cleared = apply(request, &mut saved)?;
    let settings = saved.settings()?;
    saved.choose_key()?;
    let key = saved.key()?;
    if saved.connector == Connector::Slack && !saved.has_secret("token") {
        saved.given.extend(
            guide::ask_for_token(&settings.resources, observer)?.map(|token| ("token", token)),
        );
    }

    let runs = store.as_ref().map(Store::runs).transpose()?.unwrap_or_default();
    if !runs.is_empty() && saved.option("shard").and_then(Shard::parse) != shard_before {
        return Err(Error::usage(
            "`shard` cannot change once rows have been sent, since another shard would not know of them",
            "Connect the new shards under another --name.",
        ));
    }
    let survey = match &settings.feed {
        Some(feed) => {
            Survey { notes: saved.test_feed(feed, &settings, home, observer)?, ..Survey::default() }
        }
        None => test_source(request, &mut saved, &settings, store.as_ref(), observer)?,
    };
    let destination = saved.open_destination(observer)?;
    saved.check_no_foreign_runs(&destination, &runs)?;
    destination.probe()?;

    if lock.is_none() {
        lock.replace(home.lock(name)?);
        if Connection::find(home, name)?.is_some() {
            return Err(Error::failed(
                format!("`{name}` was connected by another process meanwhile"),
                "Run this again.",
            ));
        }
    }
    let store = store.map_or_else(|| Store::open(&home.store(name)), Ok)?;
    let transaction = store.begin()?;
    saved.save(&store)?;
    store.note_channels(&survey.channels)?;
    transaction.commit()?;
    // A secret that was cleared and found anew has the same place in the keychain.
    for (reference, slot) in cleared.into_iter().filter(|(_, slot)| !saved.has_secret(slot.option))
    {
        reference.remove(&slot);
    }

    let state = store.state()?;
    let has_changed = state.rules_hash != settings.rules_hash(&saved.selection, &key)
        || state.destination != saved.destination
        || state.format != settings.format;
    let needs_full_sync = has_changed && !runs.is_empty();
    Ok(Connected {
        connection: Connection { saved, store, home: home.clone() },
        survey,
        needs_full_sync,
    })
}

/// Returns the secrets that were cleared, to be taken out of the keychain.
fn apply(request: &Request, saved: &mut Saved) -> Result<Vec<(Reference, Slot)>> {
    if saved.connector != request.connector {
        let cause = format!("the connection `{}` is a {} one", saved.name, saved.connector);
        return Err(Error::usage(
            cause,
            format!("Use `connect {}` to change it, or choose another --name.", saved.connector),
        ));
    }
    let default = saved.destination.is_empty().then_some(DEFAULT_DESTINATION);
    let address = request.destination.as_deref().or(default).map(Address::parse).transpose()?;
    let mut cleared = Vec::new();
    for (index, change @ Change { option, form, value, .. }) in request.changes.iter().enumerate() {
        change.check_applies_to(saved.connector)?;
        // With the last one winning, a second `excludeChannels` would drop the first.
        if request.changes[..index]
            .iter()
            .any(|earlier| earlier.option == *option && earlier.value != *value)
        {
            return Err(Error::usage(
                format!("`{option}` is given twice"),
                "Give it once; a list takes commas.",
            ));
        }
        let kept = match (form, value.strip_prefix("file:")) {
            (Form::Secret, _) if value.is_empty() => {
                cleared.extend(saved.clear_secret(option));
                continue;
            }
            (Form::Secret, _) => {
                saved.given.insert(option, Given::read(option, value)?);
                continue;
            }
            _ if value.is_empty() => {
                saved.options.remove(*option);
                continue;
            }
            (Form::Path, path) => absolute(path.unwrap_or(value))?.display().to_string(),
            _ if *option == "roster" && value.contains(std::path::is_separator) => {
                absolute(value)?.display().to_string()
            }
            (Form::PrivateList, Some(path)) => format!("file:{}", absolute(path)?.display()),
            _ => value.clone(),
        };
        saved.options.insert((*option).to_owned(), kept);
    }
    cleared.extend(saved.settle_destination(address)?);
    Ok(cleared)
}

/// Opens the source, and resolves any new choice of channels against it.
fn test_source(
    request: &Request,
    saved: &mut Saved,
    settings: &Settings,
    store: Option<&Store>,
    observer: &dyn Observer,
) -> Result<Survey> {
    let is_given = |option: &str| request.changes.iter().any(|change| change.option == option);
    let source = saved.open_source(settings, observer)?;
    if let Some(store) = store.filter(|_| saved.workspace.is_none() || source.workspace().is_none())
    {
        saved.check_members(&*source, &source.members()?, &store.roster(&saved.key()?)?)?;
    }
    saved.workspace = source.workspace().map(str::to_owned).or(saved.workspace.take());
    if let Some(path) = settings.export.as_ref().filter(|_| is_given("export")) {
        saved.check_workspace(&Export::open(path, observer)? as &dyn Source)?;
    }
    if is_given("excludePeople") {
        let mut roster = match store {
            Some(store) => store.roster(&saved.key()?)?,
            None => Roster::new(saved.key()?),
        };
        roster.learn(source.members()?);
        saved.absent(settings, &roster)?;
    }
    // A choice that is not given again stands by id, whatever has been renamed since.
    if is_given("excludeChannels") {
        saved.selection.exclude(&settings.excluded_channels, &*source)?;
    }
    if is_given("channels") {
        saved.selection.include(&settings.channels, &*source)?;
    }
    saved.survey(&*source, settings)
}
