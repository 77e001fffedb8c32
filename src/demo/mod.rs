//! The whole job on a fictional workspace, through the same code as any export.

use std::{fs, path::Path};

use crate::{
    connection::{self, Connection, Connector, DEFAULT_DESTINATION, Locked, Request},
    destination::{Access, Address, Destination},
    error::{OnDisk, Result},
    format::Manifest,
    home::Home,
    preview::{self, Preview},
    store::{Delivery, StoredRun},
    sync::{self, Summary},
    time::Moment,
};

macro_rules! files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("workspace/", $name, ".json")))),*] };
}

const INDEXES: [(&str, &str); 2] = files!["users", "channels"];
const CHANNELS: [(&str, &str); 5] = files!["general", "launch", "support", "incidents", "hiring"];
const OPTIONS: [&str; 3] =
    ["excludeChannels=hiring", "excludeMatching=confidential", "redactTerms=Larkspur"];
/// The same in every demo, so that a second one's rows replace those of the first.
const KEY: &str = "the demo's people are fictional, so its key is no secret";

pub struct Demo {
    pub preview: Preview,
    pub summary: Summary,
}

pub fn address(destination: Option<&str>) -> Result<Address> {
    Address::parse(destination.unwrap_or(DEFAULT_DESTINATION))
}

pub fn run(address: &Address) -> Result<Demo> {
    let scratch = tempfile::tempdir().on_disk("create a folder in", &std::env::temp_dir())?;
    let (export, home) = (scratch.path().join("export"), Home::at(scratch.path().join("home")));
    write_export(&export)?;

    let path = format!("path={}", export.display());
    let mut request = Request {
        connector: Connector::SlackExport,
        name: "demo".parse()?,
        changes: OPTIONS.into_iter().chain([&*path]).map(str::parse).collect::<Result<_>>()?,
        destination: Some(scratch.path().join("trial").display().to_string()),
    };
    Connection::with_fixed_key(&home, &request, KEY)?;
    // Earlier demos are known by their rules, and saving those takes a destination with no runs.
    adopt_earlier_demos(&connection::connect(&home, &request, &())?.connection, address)?;
    request.destination = Some(address.to_string());
    connection::connect(&home, &request, &())?;
    let demo = Locked::open(&home, &request.name).and_then(|connection| {
        let everything = preview::Request { limit: 1000, channels: &[] };
        let mut preview = preview::run(&connection, &everything, &())?;
        preview.connection.push_str(" (fictional)");
        Ok(Demo { preview, summary: sync::run(&connection, sync::Options::default(), &())? })
    });
    // A bucket's credentials would otherwise stay in the keychain.
    connection::disconnect(&home, &request.name)?;
    demo
}

/// Slack writes a file for each day, but a reader goes by each message's own time.
fn write_export(folder: &Path) -> Result<()> {
    let indexes = INDEXES.map(|(name, content)| (format!("{name}.json"), content));
    let days = CHANNELS.map(|(name, content)| (format!("{name}/2026-01-01.json"), content));
    indexes.iter().chain(&days).try_for_each(|(path, content)| write(&folder.join(path), content))
}

fn write(path: &Path, content: &str) -> Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, content))
        .on_disk("write", path)
}

/// Only a demo has the demo's key, and so its rules hash. Any other run makes `connect` refuse.
fn adopt_earlier_demos(
    Connection { saved, store, .. }: &Connection,
    address: &Address,
) -> Result<()> {
    let rules_hash = saved.settings()?.rules_hash(&saved.selection, &saved.key()?);
    let access = Access::ambient(address)?;
    let destination = Destination::open(address, &saved.name, &access, String::new(), &())?;
    for (order, run) in (1..).zip(destination.visible_runs()?.unwrap_or_default()) {
        let manifest = destination
            .get(&Manifest::path_of(&run))?
            .and_then(|bytes| serde_json::from_slice::<Manifest>(&bytes).ok());
        if let Some(manifest) = manifest.filter(|manifest| manifest.rules_hash == rules_hash) {
            let (synced_at, destination) =
                (Moment::from_micros(order), address.identity(access.site()));
            store.add_run(&StoredRun {
                synced_at,
                sync: 0,
                destination,
                is_full: true,
                delivery: Delivery::Delivered,
                manifest,
            })?;
        }
    }
    Ok(())
}
