//! Nothing leaves unchecked, and `verify` checks what has left.

use std::fs;
use std::path::PathBuf;

use sha2::{Digest, Sha256};

use crate::support::*;

/// Breaks the scrubber from outside: the store puts a name back into each text as it is written.
fn break_scrubber(scene: &Scene) {
    let body =
        "BEGIN UPDATE message SET text = 'leak by Okonkwo' WHERE text = 'leak by [PERSON]'; END";
    let triggers = format!(
        "CREATE TRIGGER on_insert AFTER INSERT ON message {body};
         CREATE TRIGGER on_update AFTER UPDATE ON message {body};"
    );
    store(scene).execute_batch(&triggers).unwrap();
}

fn store(scene: &Scene) -> rusqlite::Connection {
    rusqlite::Connection::open(scene.agent.path("home").join(NAME).join("store.sqlite")).unwrap()
}

fn first_file(scene: &Scene, folder: &str) -> PathBuf {
    agent::files_under(&scene.output_folder().join(folder)).remove(0)
}

/// Replaces text in the first run's file of `table`, and makes its manifest agree.
fn plant(scene: &Scene, table: &str, from: &str, to: &str) {
    let (file, manifest_file) = (first_file(scene, table), first_file(scene, "_manifests"));
    let rows = String::from_utf8(zstd::decode_all(fs::File::open(&file).unwrap()).unwrap());
    let bytes = zstd::encode_all(rows.unwrap().replace(from, to).as_bytes(), 0).unwrap();
    let mut manifest = scene.output().runs.remove(0).manifest;
    let mut entries = manifest["files"].as_array_mut().unwrap().iter_mut();
    let entry = entries.find(|entry| entry["table"] == table).unwrap();
    entry["bytes"] = json!(bytes.len());
    entry["sha256"] = json!(hex::encode(Sha256::digest(&bytes)));
    fs::write(file, bytes).unwrap();
    fs::write(manifest_file, manifest.to_string()).unwrap();
    assert!(scene.output().ever_held(to));
}

fn verify(scene: &Scene) -> Outcome {
    scene.agent.run(&["verify"]).never_says("okonkwo").never_says("zorblatt")
}

#[test]
fn a_broken_scrubber_uploads_nothing_and_the_owner_learns_where_but_not_who() {
    let scene = Scene::with(&["innocent"]);
    scene.workspace().post(RANDOM, ANNIKA, "leak by Okonkwo");
    scene.connect(&[]).succeeds();
    break_scrubber(&scene);
    for command in [&["sync"][..], &["sync", "--dry-run"], &["sync"]] {
        scene.agent.run(command).exits(3).says(RANDOM).says("text").never_says("okonkwo");
        assert_eq!(agent::files_under(&scene.output_folder()).len(), 0);
    }
}

#[test]
fn a_run_stopped_by_the_gate_loses_nothing() {
    let scene = Scene::with(&["innocent", "leak by Okonkwo"]);
    scene.connect(&[]).succeeds();
    break_scrubber(&scene);
    scene.sync().exits(3);
    store(&scene).execute_batch("DROP TRIGGER on_insert; DROP TRIGGER on_update").unwrap();
    scene.agent.run(&["sync", "--full"]).succeeds();
    assert_eq!(scene.output().texts(), ["innocent", "leak by [PERSON]"]);
}

#[test]
fn verify_passes_what_sync_wrote() {
    let scene = Scene::new();
    let [_, answer] = scene.workspace().thread(GENERAL, ANNIKA, ["ask Okonkwo", "answer"]);
    scene.share(&[]);
    scene.workspace().delete(answer);
    scene.sync().succeeds();
    verify(&scene).succeeds().never_says("warning");
}

#[test]
fn verify_finds_a_name_planted_in_any_table() {
    for (table, innocent) in [
        ("chat_message", "answer"),
        ("chat_message", "general"),
        ("episode", "answer"),
        ("chat_user", "deploybot"),
    ] {
        let scene = Scene::new();
        scene.workspace().thread(GENERAL, ANNIKA, ["question", "answer"]);
        scene.share(&[]);
        plant(&scene, table, innocent, "Okonkwo");
        verify(&scene).exits(3);
    }
}

#[test]
fn a_name_outranks_the_checksum_that_it_breaks() {
    let scene = Scene::with(&["hello"]);
    scene.share(&[]);
    let manifest = fs::read(first_file(&scene, "_manifests")).unwrap();
    plant(&scene, "chat_message", "hello", "Okonkwo");
    fs::write(first_file(&scene, "_manifests"), manifest).unwrap();
    verify(&scene).exits(3);
}

#[test]
fn verify_fails_on_a_changed_damaged_or_missing_file() {
    let scene = Scene::with(&["hello"]);
    scene.share(&[]);
    let file = first_file(&scene, "chat_message");
    let row = scene.output().message("hello").to_string().replace("hello", "howdy") + "\n";
    for bytes in [zstd::encode_all(row.as_bytes(), 0).unwrap(), b"not zstd".to_vec()] {
        fs::write(&file, bytes).unwrap();
        verify(&scene).exits(1).says("chat_message");
    }
    fs::remove_file(&file).unwrap();
    verify(&scene).exits(1).says("chat_message");
}

#[test]
fn a_newcomer_sends_no_old_row_again_but_verify_finds_it_and_a_full_sync_supersedes_it() {
    let scene = Scene::with(&["the zorblatt report"]);
    scene.share(&[]);
    scene.workspace().members.push(Member::new("U0NEWCOMER1", "Ilse Zorblatt"));
    assert_eq!(scene.synced().texts(), ["the zorblatt report"]);
    verify(&scene).exits(3).says("--full");

    scene.agent.run(&["sync", "--full"]).succeeds();
    assert_eq!(scene.output().texts(), ["the [PERSON] report"]);
    verify(&scene).succeeds().says("warning");
}

#[test]
fn the_command_in_the_error_is_a_way_past_the_gate() {
    let scene = Scene::with(&["innocent", "leak by Okonkwo"]);
    scene.connect(&[]).succeeds();
    break_scrubber(&scene);
    let error = scene.sync().exits(3).stderr;
    let command = error.split('`').find_map(|part| part.strip_prefix("datayield forget "));
    let arguments = ["forget", "--yes"].into_iter().chain(command.unwrap().split(' '));
    scene.agent.run(&Vec::from_iter(arguments)).succeeds();
    assert_eq!(scene.synced().texts(), ["innocent"]);
}
