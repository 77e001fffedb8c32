//! The whole job on a fictional workspace, through the same code as any export.

use std::{collections::BTreeMap, fs, path::Path};

use crate::{
    connection::{self, Connection, Connector, DEFAULT_DESTINATION, Locked, Request},
    destination::{Access, Address, Destination},
    error::{OnDisk, Result},
    format::Manifest,
    home::Home,
    json::Object,
    store::{Content, Delivery, StoredRun},
    sync::{self, Summary},
    time::Moment,
};

macro_rules! files {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("workspace/", $path)))),*] };
}

const EXPORT: [(&str, &str); 4] =
    files!["users.json", "channels.json", "general/2026-03-02.json", "launch/2026-03-03.json"];
/// The same in every demo, so that a second one's rows replace those of the first.
const KEY: &str = "the demo's people are fictional, so its key is no secret";
const EXAMPLES: usize = 4;

pub struct Demo {
    /// Text as the export has it, and as it was sent.
    pub examples: Vec<(String, String)>,
    pub summary: Summary,
}

pub fn run(destination: Option<&str>) -> Result<Demo> {
    let address = Address::parse(destination.unwrap_or(DEFAULT_DESTINATION))?;
    let scratch = tempfile::tempdir().on_disk("create a folder in", &std::env::temp_dir())?;
    let (export, home) = (scratch.path().join("export"), Home::at(scratch.path().join("home")));
    EXPORT.iter().try_for_each(|(path, content)| write(&export.join(path), content))?;

    let request = Request {
        connector: Connector::SlackExport,
        name: "demo".parse()?,
        changes: vec![format!("path={}", export.display()).parse()?],
        destination: Some(address.to_string()),
    };
    adopt_earlier_demos(&Connection::with_fixed_key(&home, &request, KEY)?, &address)?;
    connection::connect(&home, &request, &())?;
    let demo = Locked::open(&home, &request.name).and_then(|connection| {
        let summary = sync::run(&connection, sync::Options::default(), &())?;
        Ok(Demo { examples: examples(&connection)?, summary })
    });
    // A bucket's credentials would otherwise stay in the keychain.
    connection::disconnect(&home, &request.name)?;
    demo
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
    let destination = Destination::open(address, &saved.name, &access, &())?;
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

fn examples(connection: &Connection) -> Result<Vec<(String, String)>> {
    let messages = EXPORT.iter().flat_map(|(_, content)| {
        serde_json::from_str::<Vec<Object<'_>>>(content).unwrap_or_default()
    });
    let before: BTreeMap<_, _> = messages
        .filter_map(|message| Some((message.moment("ts")?, message.text("text")?)))
        .collect();
    let mut examples = Vec::new();
    for channel in connection.store.channels()? {
        let threads = connection.store.threads_from(channel.number, Moment::START)?;
        for message in threads.into_iter().flat_map(|thread| thread.messages) {
            if let (Content::Post(copy), Some(before)) =
                (message.content, before.get(&message.sent))
            {
                examples.push((before.to_string(), copy.text.to_string()));
            }
        }
    }
    examples.truncate(EXAMPLES);
    Ok(examples)
}
