//! Every format carries the same rows.

use std::fs;

use crate::support::*;

pub const FORMATS: [&str; 3] = ["jsonl.zst", "jsonl.gz", "parquet"];

fn extensions(output: &Output) -> Vec<&str> {
    let files = output.last_run().manifest["files"].as_array().unwrap().iter();
    let mut found: Vec<_> =
        files.map(|file| output::string(&file["path"]).split_once('.').unwrap().1).collect();
    found.dedup();
    found
}

#[test]
fn each_format_holds_the_same_rows_through_edits_and_deletions() {
    let first = Scene::new();
    let [_, wrong, gone] =
        first.workspace().thread(GENERAL, ANNIKA, ["ask Okonkwo", "é \"漢\" 🎉\nnext", "oops"]);
    let files = json!([{"filetype": "png"}, {"filetype": "odd"}]);
    first.workspace().post_fields(RANDOM, json!({"user": TOBIAH, "text": "", "files": files}));
    let scenes = FORMATS.map(|format| {
        let scene = first.elsewhere();
        scene.share(&[&format!("format={format}")]);
        scene
    });
    first.workspace().edit(wrong, "right");
    first.workspace().delete(gone);

    let expected = first.share(&[]);
    assert_eq!(expected.turns(), ["ask [PERSON]", "right"]);
    for (scene, format) in scenes.iter().zip(FORMATS) {
        let output = scene.synced();
        assert_eq!((extensions(&output), output.runs.len()), (vec![format], 2));
        assert!(output.ever_held("漢"));
        output.assert_same_rows(&expected);
        scene.agent.run(&["verify"]).succeeds();
        scene.agent.run(&["verify", "--from", "out/acme"]).succeeds();
    }
}

#[test]
fn verify_finds_a_name_and_damage_in_each_format() {
    for format in FORMATS {
        let scene = Scene::with(&["the zorblatt report"]);
        scene.share(&[&format!("format={format}")]);
        let file = agent::files_under(&scene.output_folder().join("chat_user")).remove(0);
        let bytes = fs::read(&file).unwrap();
        fs::write(&file, &bytes[..bytes.len() / 2]).unwrap();
        scene.agent.run(&["verify"]).exits(1).says("chat_user").says("checksum");

        scene.workspace().members.push(Member::new("U0NEWCOMER1", "Ilse Zorblatt"));
        scene.sync().succeeds();
        scene.agent.run(&["verify"]).exits(3).says("chat_message").never_says("zorblatt");
    }
}

#[test]
fn a_new_format_sends_everything_again() {
    let scene = Scene::with(&["hello"]);
    scene.share(&[]);
    scene.reconnect(&["format=Parquet"]).succeeds().says("full");
    let output = scene.synced();
    assert_eq!((extensions(&output), output.last_run().texts()), (vec!["parquet"], vec!["hello"]));
    assert_eq!(scene.synced().runs.len(), 2);
    scene.reconnect(&["format=csv"]).exits(2).says("jsonl.gz");
}
