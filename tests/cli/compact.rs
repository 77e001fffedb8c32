//! `compact` leaves the latest rows, and nothing else.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use crate::formats::FORMATS;
use crate::support::*;

/// Three runs: a thread, an edit in it, and a deletion.
fn scene_with_history(options: &[&str]) -> Scene {
    let scene = Scene::new();
    let [_, wrong, gone] = scene.workspace().thread(GENERAL, ANNIKA, ["question", "typo", "oops"]);
    scene.share(options);
    scene.workspace().edit(wrong, "answer");
    scene.sync().succeeds();
    scene.workspace().delete(gone);
    scene.sync().succeeds();
    scene
}

fn compact(scene: &Scene) -> Outcome {
    scene.agent.run(&["compact"])
}

fn files(scene: &Scene) -> BTreeMap<PathBuf, Vec<u8>> {
    let read = |path: PathBuf| (path.clone(), fs::read(path).unwrap());
    agent::files_under(&scene.output_folder()).into_iter().map(read).collect()
}

fn assert_verifies(scene: &Scene) {
    scene.agent.run(&["verify"]).succeeds().never_says("warning");
    scene.agent.run(&["verify", "--from", "out/acme"]).succeeds();
}

fn markers(output: &Output) -> usize {
    output.last_run().rows.iter().filter(|(_, row)| row["deleted"] == true).count()
}

#[test]
fn old_text_goes_and_the_latest_rows_and_the_markers_stay() {
    for format in FORMATS {
        let scene = scene_with_history(&[&format!("format={format}")]);
        let before = scene.output();
        compact(&scene).succeeds().says("3 runs");

        let after = scene.output();
        after.assert_same_rows(&before);
        assert!(before.ever_held("typo") && !after.ever_held("typo") && !after.ever_held("oops"));
        assert_eq!((after.runs.len(), markers(&after), files(&scene).len()), (1, 2, 5));
        let (old, new) = (before.runs.iter().map(|run| &run.manifest["run"]), after.last_run());
        assert_eq!(new.manifest["replaces"], json!(Vec::from_iter(old)));
        assert_eq!(new.manifest["previous"], before.last_run().manifest["run"]);
        assert_verifies(&scene);
    }
}

#[test]
fn a_second_compaction_changes_nothing_and_syncs_go_on() {
    let scene = scene_with_history(&[]);
    compact(&scene).succeeds();
    let compacted = files(&scene);
    compact(&scene).succeeds().says("only the latest rows");
    scene.sync().succeeds().says("nothing new");
    assert_eq!(files(&scene), compacted);

    scene.workspace().post(RANDOM, TOBIAH, "later");
    let output = scene.synced();
    assert_eq!(output.last_run().texts(), ["later"]);
    output.assert_each_run_names_the_one_before();
    assert_verifies(&scene);
    compact(&scene).succeeds().says("2 runs");
    scene.assert_matches_fresh_sync();
}

#[test]
fn with_nothing_delivered_there_is_nothing_to_do() {
    let scene = Scene::new();
    scene.connect(&[]).succeeds();
    compact(&scene).succeeds().says("nothing has been delivered");
}

#[test]
fn one_that_stops_while_delivering_is_finished_by_the_next_command() {
    for next in ["compact", "sync"] {
        let scene = scene_with_history(&[]);
        let before = scene.output();
        let obstacle = scene.output_folder().join(".partial");
        fs::create_dir(&obstacle).unwrap();
        compact(&scene).exits(1);
        scene.output().assert_same_rows(&before);

        fs::remove_dir(&obstacle).unwrap();
        scene.agent.run(&[next]).succeeds();
        assert_verifies(&scene);
        compact(&scene).succeeds();
        scene.output().assert_same_rows(&before);
        assert_eq!(files(&scene).len(), 5);
    }
}

#[test]
fn one_that_stops_while_removing_leaves_the_right_rows_and_is_finished_by_the_next() {
    let scene = scene_with_history(&[]);
    let (before, mut old) = (scene.output(), Vec::from_iter(files(&scene)));
    compact(&scene).succeeds();
    let compacted = files(&scene);
    // The manifests sort first, which is the order of removal.
    old.sort();
    for removed in 0..old.len() {
        old[removed..].iter().for_each(|(path, bytes)| fs::write(path, bytes).unwrap());
        scene.output().assert_same_rows(&before);
        scene.agent.run(&["verify", "--from", "out/acme"]).succeeds();
        compact(&scene).succeeds();
        assert_eq!(files(&scene), compacted);
    }
}

#[test]
fn the_files_of_an_abandoned_run_go_and_other_peoples_stay() {
    let scene = Scene::new();
    scene.workspace().post(RANDOM, ANNIKA, "too soon");
    scene.connect(&[]).succeeds();
    fs::create_dir_all(scene.output_folder()).unwrap();
    scene.agent.write("out/acme/chat_user", "in the way");
    scene.sync().exits(1);
    assert!(scene.agent.has_on_disk("too soon"));

    fs::remove_file(scene.agent.path("out/acme/chat_user")).unwrap();
    scene.reconnect(&["excludeChannels=random"]).succeeds();
    scene.sync().succeeds();
    scene.agent.write("out/acme/chat_message/notes.txt", "the recipient's own");
    compact(&scene).succeeds().says("2 old files");
    assert!(!scene.agent.has_on_disk("too soon") && scene.agent.has_on_disk("recipient's own"));
}

#[test]
fn damage_stops_it_until_a_full_sync_makes_up_for_that() {
    let scene = scene_with_history(&[]);
    let before = scene.output();
    let markers_file = agent::files_under(&scene.output_folder().join("chat_message")).remove(2);
    fs::write(markers_file, zstd::encode_all(&b"{}\n"[..], 0).unwrap()).unwrap();
    let damaged = files(&scene);
    compact(&scene).exits(1).says("checksum").says("--full");
    assert_eq!(files(&scene), damaged);

    scene.agent.run(&["sync", "--full"]).succeeds();
    compact(&scene).succeeds();
    scene.output().assert_same_rows(&before);
    assert_verifies(&scene);
}

#[test]
fn it_sends_no_name_and_after_a_full_sync_it_removes_the_last_trace_of_one() {
    let scene = Scene::with(&["the zorblatt report"]);
    scene.share(&[]);
    scene.workspace().members.push(Member::new("U0NEWCOMER1", "Ilse Zorblatt"));
    scene.sync().succeeds();
    compact(&scene).exits(3).says("--full").never_says("zorblatt");
    assert_eq!(scene.output().runs.len(), 2);

    scene.agent.run(&["sync", "--full"]).succeeds();
    compact(&scene).succeeds();
    assert!(!scene.output().ever_held("zorblatt"));
    assert_verifies(&scene);
}

#[test]
fn it_waits_for_a_sync_under_new_rules() {
    let scene = scene_with_history(&[]);
    scene.reconnect(&["excludeChannels=general"]).succeeds();
    compact(&scene).exits(2).says("datayield sync acme");
    scene.sync().succeeds();
    compact(&scene).succeeds();
    assert!(!scene.output().ever_held("question"));
}

#[test]
fn it_rewrites_in_the_format_of_today() {
    let scene = Scene::with(&["hello"]);
    let before = scene.share(&[]);
    scene.reconnect(&["format=parquet"]).succeeds();
    compact(&scene).succeeds();
    scene.output().assert_same_rows(&before);
    let is_parquet = |path: &&PathBuf| path.extension().is_some_and(|end| end == "parquet");
    assert_eq!((files(&scene).keys().filter(is_parquet).count(), files(&scene).len()), (3, 4));
}

#[test]
fn an_https_destination_is_refused_and_gets_nothing() {
    let mut scene = Scene::with(&["hello"]);
    let receiver = scene.deliver_over_http();
    scene.share(&[]);
    receiver.take_log();
    compact(&scene).exits(2).says("HTTPS");
    assert_eq!(receiver.count(|request| request.verb == "PUT"), 0);
}
