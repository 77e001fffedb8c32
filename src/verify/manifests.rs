//! Finds the manifests that a reader would take, oldest first, and any that are missing.

use std::collections::BTreeSet;

use crate::{
    destination::Destination,
    error::{Error, Result},
    format::Manifest,
    readback::Damage,
    store::StoredRun,
};

type Manifests = (Vec<Manifest>, BTreeSet<Damage>);

/// Compares each with the store's copy.
pub fn as_sent(destination: &Destination<'_>, sent: &[StoredRun]) -> Result<Manifests> {
    let needed = StoredRun::needed(sent);
    let mut names = match destination.visible_runs()? {
        Some(visible) => visible,
        None => sent.iter().map(|run| run.manifest.run.clone()).collect(),
    };
    names.extend(needed.iter().map(|run| (*run).to_owned()));

    let (mut manifests, mut damage) = Manifests::default();
    for name in names {
        let sent = sent.iter().map(|run| &run.manifest).find(|manifest| manifest.run == name);
        let found = read(destination, &name)?;
        let fault = match (&found, sent) {
            (Err(MISSING), _) if !needed.contains(name.as_str()) => continue,
            (Err(fault), _) => Some(*fault),
            (Ok(_), None) => Some("is of a run that this connection did not make"),
            (Ok(found), Some(sent)) => (found != sent).then_some("is not as it was sent"),
        };
        damage.extend(fault.map(|fault| damaged(&name, fault)));
        manifests.extend(found.ok().or_else(|| sent.cloned()));
    }
    Ok((manifests, damage))
}

/// Follows the chain that `previous` and `replaces` make.
pub fn as_published(destination: &Destination<'_>) -> Result<Manifests> {
    let names = destination.visible_runs()?.ok_or_else(|| {
        Error::usage(
            "the files there cannot be listed",
            "Use credentials that may list and read, or copy the files to a folder and give that.",
        )
    })?;
    if names.is_empty() {
        return Err(Error::usage(
            "there is no run at that place",
            "Give the folder that holds `_manifests`: the destination, and then the connection's name.",
        ));
    }
    let (mut manifests, mut damage) = Manifests::default();
    for name in &names {
        match read(destination, name)? {
            Ok(manifest) => manifests.push(manifest),
            Err(fault) => damage.extend([damaged(name, fault)]),
        }
    }
    let replaced: BTreeSet<_> = manifests.iter().flat_map(|manifest| &manifest.replaces).collect();
    let standing = manifests.iter().filter(|manifest| !replaced.contains(&manifest.run));
    let missing = standing
        .filter_map(|manifest| manifest.previous.as_ref())
        .filter(|previous| !names.contains(*previous) && !replaced.contains(previous));
    damage.extend(missing.map(|run| damaged(run, "is missing, though a later run follows it")));
    Ok((manifests, damage))
}

const MISSING: &str = "is missing";

/// A manifest, or what is wrong with it.
fn read(destination: &Destination<'_>, run: &str) -> Result<Result<Manifest, &'static str>> {
    let Some(bytes) = destination.get(&Manifest::path_of(run))? else { return Ok(Err(MISSING)) };
    Ok(match serde_json::from_slice::<Manifest>(&bytes) {
        Ok(manifest) if manifest.format != Manifest::FORMAT => {
            Err("is in a format that this version cannot read")
        }
        Ok(manifest) if manifest.run == run => Ok(manifest),
        Ok(_) => Err("is the manifest of another run"),
        Err(_) => Err("is not a manifest"),
    })
}

fn damaged(run: &str, fault: &'static str) -> Damage {
    Damage::new(run, &Manifest::path_of(run), fault)
}
