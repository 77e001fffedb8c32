//! `verify --from`: what a recipient can check with nothing but the files.

use std::fs;

use sha2::{Digest, Sha256};

use crate::support::*;

type Change = fn(&mut Vec<Value>);

fn three_runs() -> Scene {
    let scene = Scene::new();
    scene.workspace().thread(GENERAL, ANNIKA, ["question", "answer"]);
    scene.share(&[]);
    for text in ["second", "third"] {
        scene.workspace().post(GENERAL, TOBIAH, text);
        scene.sync().succeeds();
    }
    scene
}

/// On another machine, which has no connection.
fn verify(scene: &Scene) -> Outcome {
    Agent::new().run(&["verify", "--from", scene.output_folder().to_str().unwrap()])
}

fn change_first_manifest(scene: &Scene, change: impl FnOnce(&mut Value)) {
    let file = agent::files_under(&scene.output_folder().join("_manifests")).remove(0);
    let mut manifest = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    change(&mut manifest);
    fs::write(file, manifest.to_string()).unwrap();
}

/// Changes the first run's rows of `table`, and makes its manifest agree.
fn change_rows(scene: &Scene, table: &str, change: Change) {
    change_first_manifest(scene, |manifest| {
        let mut entries = manifest["files"].as_array_mut().unwrap().iter_mut();
        let entry = entries.find(|entry| entry["table"] == table).unwrap();
        let path = output::string(&entry["path"]);
        let file = scene.output_folder().join(path);
        let mut rows = data_file::rows(path, &fs::read(&file).unwrap());
        change(&mut rows);
        let lines: String = rows.iter().map(|row| format!("{row}\n")).collect();
        let bytes = zstd::encode_all(lines.as_bytes(), 0).unwrap();
        (entry["rows"], entry["bytes"]) = (json!(rows.len()), json!(bytes.len()));
        entry["sha256"] = json!(hex::encode(Sha256::digest(&bytes)));
        fs::write(file, bytes).unwrap();
    });
}

#[test]
fn what_sync_wrote_is_sound_and_an_unlisted_file_is_ignored() {
    let scene = three_runs();
    change_rows(&scene, "chat_message", |rows| rows.reverse());
    scene.agent.write("out/acme/episode/20200101T000000000000Z-0000.jsonl.zst", "unfinished");
    verify(&scene).succeeds().says("3 runs");
}

#[test]
fn a_missing_run_is_named() {
    for lost in 0..2 {
        let scene = three_runs();
        let file = agent::files_under(&scene.output_folder().join("_manifests")).remove(lost);
        fs::remove_file(&file).unwrap();
        verify(&scene).exits(1).says(file.file_name().unwrap().to_str().unwrap()).says("missing");
    }
}

#[test]
fn a_changed_or_missing_file_is_named() {
    let scene = three_runs();
    let file = agent::files_under(&scene.output_folder().join("episode")).remove(0);
    fs::write(&file, "other").unwrap();
    verify(&scene).exits(1).says("episode/").says("checksum");
    fs::remove_file(&file).unwrap();
    verify(&scene).exits(1).says("episode/").says("is missing");
}

#[test]
fn a_row_that_does_not_fit_the_schema_is_found() {
    let changes: [(_, Change); 8] = [
        ("chat_message", |rows| rows[0]["extra"] = json!(1)),
        ("chat_message", |rows| rows[0]["sent_at"] = Value::Null),
        ("chat_message", |rows| rows[0]["file_count"] = json!("1")),
        ("chat_message", |rows| rows[0]["file_types"] = json!([null])),
        ("chat_message", |rows| rows[0]["deleted"] = json!(true)),
        ("chat_user", |rows| rows[1]["synced_at"] = json!("2020-01-01T00:00:00.000000Z")),
        ("chat_participant", |rows| rows[0]["role"] = json!("owner")),
        ("episode", |rows| rows[0]["turns"][1]["sender_id"] = Value::Null),
    ];
    for (table, change) in changes {
        let scene = three_runs();
        change_rows(&scene, table, change);
        verify(&scene).exits(1).says(table).says("schema");
    }
}

#[test]
fn a_reference_to_no_row_is_found() {
    let changes: [(_, Change, _); 3] = [
        ("chat_message", |rows| drop(rows.pop()), "chat_participant/"),
        ("chat_message", |rows| rows[0]["sender_id"] = json!("aaaaaaaaaa"), "chat_message/"),
        ("episode", |rows| rows[0]["turns"][1]["message_id"] = json!("a".repeat(20)), "episode/"),
    ];
    for (table, change, referring) in changes {
        let scene = three_runs();
        change_rows(&scene, table, change);
        verify(&scene).exits(1).says(referring).says("refers");
    }
}

#[test]
fn a_manifest_leads_to_no_file_outside_its_table() {
    for path in ["../secret.jsonl.zst", "/etc/passwd", "chat_message/../../x-0.jsonl.zst"] {
        let scene = three_runs();
        change_first_manifest(&scene, |manifest| manifest["files"][0]["path"] = json!(path));
        verify(&scene).exits(1).says("not the name of a data file");
    }
}

#[test]
fn a_later_format_and_a_wrong_place_are_explained() {
    let scene = three_runs();
    scene.agent.run(&["verify", "--from", "out"]).exits(2).says("connection's name");
    change_first_manifest(&scene, |manifest| manifest["format"] = json!(2));
    verify(&scene).exits(1).says("this version cannot read");
}
