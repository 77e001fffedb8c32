//! What each released version stored still opens, and syncs on.
//!
//! `testdata/stored/VERSION` holds a data folder and a destination. To add this version's, run
//! `STORE_VERSION=1 cargo test --test cli stored::`. Never change one that is there.

use std::path::Path;
use std::{env, fs};

use crate::resources::add_canvas;
use crate::support::*;

const VERSIONS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/stored");
/// Stands for the folder in the store's absolute paths.
const ROOT: &str = "@ROOT@";
const OPTIONS: [&str; 1] = ["include=reactions,canvases"];

/// The stored versions were made from just this workspace.
fn workspace() -> (Scene, Posted) {
    let scene = Scene::new();
    scene.grant("files:read");
    let [first, _] = scene.workspace().thread(GENERAL, ANNIKA, ["ask Okonkwo", "answer"]);
    scene.workspace().message(first).fields["reactions"] =
        json!([{"name": "eyes", "users": [PRIYANKA]}]);
    scene.workspace().reply(first, TOBIAH, "forgotten");
    add_canvas(&scene, "F0NOTES", RANDOM, "<p>notes</p>");
    (scene, first)
}

fn copy(from: &Path, to: &Path, old_root: &str, new_root: &str) {
    for file in agent::files_under(from) {
        let copy = to.join(file.strip_prefix(from).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file, copy).unwrap();
    }
    let store = rusqlite::Connection::open(to.join("home/acme/store.sqlite")).unwrap();
    store.execute("UPDATE meta SET value = replace(value, ?, ?)", [old_root, new_root]).unwrap();
    store
        .execute("UPDATE run SET destination = replace(destination, ?, ?)", [old_root, new_root])
        .unwrap();
    store.execute("VACUUM", []).unwrap();
}

fn root(scene: &Scene) -> String {
    scene.agent.path("").canonicalize().unwrap().display().to_string()
}

#[cfg(unix)]
#[test]
fn every_stored_version_opens_and_syncs_on() {
    if env::var_os("STORE_VERSION").is_some() {
        let (scene, _) = workspace();
        scene.share(&OPTIONS);
        scene.agent.run(&["forget", "--yes", "--person", TOBIAH]).succeeds();
        copy(
            &scene.agent.path(""),
            &Path::new(VERSIONS).join(env!("CARGO_PKG_VERSION")),
            &root(&scene),
            ROOT,
        );
    }
    let versions = Vec::from_iter(fs::read_dir(VERSIONS).unwrap().flatten());
    assert!(!versions.is_empty());
    for version in versions {
        let (scene, first) = workspace();
        copy(&version.path(), &scene.agent.path(""), ROOT, &root(&scene));
        scene.reconnect(&[]).succeeds().never_says("full");
        scene.agent.run(&["verify"]).succeeds();
        scene.sync().succeeds().says("nothing new");

        scene.workspace().reply(first, MARISOL, "later");
        let output = scene.synced();
        assert_eq!(output.last_run().texts(), ["later"]);
        assert_eq!(output.turns(), ["ask [PERSON]", "answer", "later"]);
        assert_eq!(output.cells("chat_reaction", "emoji"), ["eyes"]);
        assert_eq!(output.cells("canvas", "text"), ["notes"]);
        scene.agent.run(&["compact"]).succeeds();
    }
}
