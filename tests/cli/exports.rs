//! Exports as people really have them.

use crate::support::*;

const DAY_FILE: &str = "general/2024-03-04.json";

/// A few days of most things that a workspace holds.
fn scene() -> Scene {
    let scene =
        Scene::with(&[&format!("Tobiah Okonkwo, see <#{RANDOM}> &amp; <https://a.test/b>")]);
    let mut workspace = scene.workspace();
    workspace.channel(RANDOM).name = "café-日本".into();
    let [question, answer] = workspace.thread(RANDOM, MARISOL, ["question", "answer"]);
    let [removed, _] = workspace.thread(GENERAL, DMITRI, ["removed", "orphan"]);
    workspace.pass(DAY * 2);
    workspace.broadcast(question, TOBIAH, &format!("thanks <@{MARISOL}>"));
    workspace.edit(answer, "better answer");
    workspace.delete(removed);
    workspace.post(RANDOM, DEPLOY_BOT, "deployed");
    workspace.post_fields(GENERAL, json!({"subtype": "channel_join", "user": ANNIKA}));
    workspace.post_fields(GENERAL, json!({"user": ANNIKA, "files": [{"filetype": "png"}]}));
    workspace.post(BOARD, ANNIKA, "confidential");
    workspace.post(DIRECT, ANNIKA, "confidential");
    drop(workspace);
    scene
}

/// Asserts that a variant of the export gives the rows of the clean one.
#[track_caller]
fn assert_harmless(vary: impl FnOnce(Export) -> Export) {
    let scene = scene();
    let clean = scene.elsewhere().share_export(&scene.export(), &[]);
    scene.share_export(&vary(scene.export()), &[]).assert_same_rows(&clean);
}

/// Asserts that `connect` or else `sync` refuses an export, and that nothing is sent.
#[track_caller]
fn refusal(scene: &Scene, zip: &[u8]) -> Outcome {
    scene.agent.write("export.zip", zip);
    let connect = scene.connect_path("export.zip", &[]);
    let outcome = if connect.code == Some(0) { scene.sync() } else { connect };
    assert_eq!(scene.output().runs.len(), 0);
    outcome.exits(2)
}

#[test]
fn the_api_and_the_export_give_the_same_rows() {
    let scene = scene();
    scene.grant("users:read.email");
    let from_export = scene.elsewhere().share_export(&scene.export(), &[]);
    assert_eq!((from_export.messages().len(), from_export.rows("episode").len()), (7, 2));
    scene.share(&[]).assert_same_rows(&from_export);
}

#[test]
fn a_folder_gives_the_same_rows_as_its_zip() {
    let scene = scene();
    scene.export().write_folder(&scene.agent.path("unpacked"));
    scene.connect_path("unpacked", &[]).succeeds();
    scene.synced().assert_same_rows(&scene.elsewhere().share_export(&scene.export(), &[]));
}

#[test]
fn every_public_channel_is_shared_and_no_other() {
    let scene = scene();
    scene.workspace().post(LOBBY, ANNIKA, "without the bot");
    let output = scene.share_export(&scene.export(), &[]);
    assert!(output.ever_held("without the bot") && !output.ever_held("confidential"));
}

#[test]
fn an_export_zipped_again_on_macos_is_read() {
    assert_harmless(|export| {
        let mut export =
            export.renamed(|name| format!("Acme export/{name}").replace('é', "e\u{301}"));
        for litter in ["__MACOSX/Acme export/._users.json", "Acme export/general/.DS_Store"] {
            export.files.insert(litter.into(), b"\0\x05\x16\x07".into());
        }
        export
            .files
            .insert(format!("__MACOSX/Acme export/{DAY_FILE}").replace("/2", "/._2"), vec![0]);
        export
    });
}

#[test]
fn an_export_zipped_again_on_windows_is_read() {
    assert_harmless(|export| export.renamed(|name| name.replace('/', "\\")));
}

#[test]
fn files_saved_by_a_windows_editor_are_read() {
    assert_harmless(|mut export| {
        for bytes in export.files.values_mut() {
            let text = str::from_utf8(bytes).unwrap().replace('\n', "\r\n");
            *bytes = format!("\u{feff}{text}").into();
        }
        export
    });
}

#[test]
fn a_grid_export_is_read() {
    assert_harmless(|export| {
        export.renamed(|name| match name {
            "users.json" => "org_users.json".into(),
            _ => format!("teams/acme/{name}"),
        })
    });
}

#[test]
fn the_other_files_of_an_export_are_ignored() {
    assert_harmless(|mut export| {
        for name in ["lists.json", "huddle_transcripts.json", "integration_logs.json"] {
            export.put(name, &json!([""]));
        }
        let comment = json!([{"user": ANNIKA, "ts": "1709542800.000001", "text": "on a canvas"}]);
        export.put("general/canvas_in_the_conversation.json", &comment);
        export.put("FC:F01ABC:Plans/2024-03-04.json", &comment);
        export
    });
}

#[test]
fn a_folder_that_no_index_lists_is_skipped_until_it_is_chosen() {
    let scene = Scene::with(&["listed"]);
    let mut export = scene.export();
    let day =
        json!([{"type": "message", "user": ANNIKA, "ts": "1709999999.000001", "text": "stray"}]);
    export.put("merged-in/2024-03-09.json", &day);
    scene.connect_export(&export, &[]).succeeds();
    scene.sync().succeeds().says("channels=").says("merged-in");
    assert_eq!(scene.output().texts(), ["listed"]);

    let output = scene.share_export(&export, &["channels=general,merged-in"]);
    assert_eq!(output.column("channel_type"), ["public_channel", "unknown"]);
}

#[test]
fn an_outsider_is_known_by_the_profile_on_their_message() {
    let scene = Scene::with(&["ask raghunathan"]);
    scene.workspace().post(RANDOM, PRIYANKA, "hello");
    let output = scene.share_export(&scene.export(), &[]);
    assert_eq!(output.texts(), ["ask [PERSON]", "hello"]);
    assert_eq!(output.sender_of("hello")["is_external"], true);
}

#[test]
fn an_edit_log_never_brings_back_withdrawn_text() {
    let scene = Scene::new();
    let [kept, gone] =
        ["final", "withdrawn"].map(|text| scene.workspace().post(GENERAL, ANNIKA, text));
    let mut export = scene.export();
    let record = |subtype, message: Posted, text| {
        json!({
            "type": "message", "subtype": subtype, "ts": "1709640000.000001", "user": ANNIKA,
            "original_ts": message.ts.to_string(), "text": text, "previous": {"text": "withdrawn"},
        })
    };
    let log = [record("message_changed", kept, "final"), record("message_deleted", gone, "")];
    export.put("general/2024-03-05.json", &json!(log));
    let output = scene.share_export(&export, &[]);
    assert_eq!(output.texts(), ["final"]);
    assert!(!output.ever_held("withdrawn"));
}

#[test]
fn a_newer_export_sends_only_the_difference() {
    let scene = scene();
    let changed = scene.workspace().post(GENERAL, ANNIKA, "draft");
    scene.share_export(&scene.export(), &[]);
    assert_eq!(scene.synced().runs.len(), 1);
    scene.workspace().edit(changed, "final");
    scene.workspace().post(GENERAL, ANNIKA, "new");
    scene.agent.write("newer.zip", scene.export().zip());
    scene.connect_path("newer.zip", &[]).succeeds();
    assert_eq!(scene.synced().last_run().texts(), ["final", "new"]);
}

#[test]
fn absence_from_an_export_is_no_deletion_but_a_tombstone_is() {
    let scene = Scene::new();
    let absent = scene.workspace().post(GENERAL, ANNIKA, "absent");
    let [question, _] = scene.workspace().thread(GENERAL, ANNIKA, ["question", "answer"]);
    scene.share_export(&scene.export(), &[]);
    scene.workspace().delete(absent);
    scene.workspace().delete(question);
    assert_eq!(scene.share_export(&scene.export(), &[]).texts(), ["absent", "answer"]);
}

#[test]
fn an_older_export_undoes_no_edit_and_revives_nothing() {
    let scene = Scene::new();
    let [question, answer] = scene.workspace().thread(GENERAL, ANNIKA, ["question", "draft"]);
    let older = scene.export();
    scene.workspace().edit(answer, "final");
    scene.workspace().delete(question);
    scene.share_export(&scene.export(), &[]);
    assert_eq!(scene.share_export(&older, &[]).texts(), ["final"]);
}

#[test]
fn part_of_a_thread_never_overwrites_the_whole() {
    let scene = Scene::new();
    let [question, _] = scene.workspace().thread(GENERAL, ANNIKA, ["question", "first"]);
    scene.workspace().pass(DAY * 5);
    let second = scene.workspace().reply(question, TOBIAH, "second");
    scene.share_export(&scene.export(), &[]);
    scene.workspace().reply(question, TOBIAH, "third");
    let recent = Export::of_dates(&scene.workspace(), |ts| ts >= second.ts);

    let output = scene.share_export(&recent, &[]);
    assert_eq!(output.turns(), ["question", "first", "second", "third"]);
    assert_eq!(output.column("position_in_thread"), [0, 1, 2, 3]);
}

#[test]
fn a_thread_cut_by_the_dates_of_an_export_is_incomplete() {
    let scene = Scene::new();
    let [first, _, last] = scene.workspace().thread(GENERAL, ANNIKA, ["one", "two", "three"]);
    for missing in [first, last] {
        let export = Export::of_dates(&scene.workspace(), |ts| ts != missing.ts);
        let output = scene.elsewhere().share_export(&export, &[]);
        assert_eq!(
            (output.turns().len(), &output.only_episode()["is_complete"]),
            (2, &json!(false))
        );
    }
}

#[test]
fn a_missing_export_is_named() {
    Scene::new().connect_path("nowhere.zip", &[]).exits(2).says("nowhere.zip");
}

#[test]
fn a_damaged_zip_is_refused() {
    let scene = scene();
    let zip = scene.export().zip();
    for damaged in [&zip[..zip.len() / 2], b"", b"<html>Sign in</html>"] {
        refusal(&scene, damaged).says("export.zip");
    }
}

#[test]
fn a_damaged_entry_is_refused() {
    let scene = scene();
    let mut zip = scene.export().zip();
    let name = memchr::memmem::find(&zip, DAY_FILE.as_bytes()).unwrap();
    zip[name + DAY_FILE.len() + 40] ^= 0x55;
    refusal(&scene, &zip).says(DAY_FILE);
}

#[test]
fn an_export_without_its_members_is_refused() {
    let scene = scene();
    let mut export = scene.export();
    export.put("users.json", &json!({"error": "not a list"}));
    refusal(&scene, &export.zip()).says("users.json");
    export.files.remove("users.json");
    refusal(&scene, &export.zip()).says("users.json");
}

#[test]
fn a_day_file_that_is_not_json_is_named_but_not_quoted_and_nothing_is_lost() {
    let scene = scene();
    let mut export = scene.export();
    for content in [r#"[{"text": "by Okonkwo", "#, r#""by Okonkwo""#] {
        export.files.insert(DAY_FILE.into(), content.into());
        refusal(&scene, &export.zip()).says(DAY_FILE).never_says("okonkwo");
    }
    let clean = scene.elsewhere().share_export(&scene.export(), &[]);
    scene.share_export(&scene.export(), &[]).assert_same_rows(&clean);
}

#[test]
fn an_excluded_channel_is_not_even_parsed() {
    let scene = Scene::with(&["excluded"]);
    scene.workspace().post(RANDOM, ANNIKA, "shared");
    let mut export = scene.export();
    *export.files.get_mut(DAY_FILE).unwrap() = "not JSON".into();
    assert_eq!(scene.share_export(&export, &["excludeChannels=general"]).texts(), ["shared"]);
}
