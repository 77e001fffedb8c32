//! The rows of the four tables.

use crate::support::*;

#[test]
fn a_message_has_the_documented_cells() {
    let scene = Scene::with(&["draft"]);
    let first = scene.workspace().messages().next().unwrap().0;
    let edited = scene.workspace().edit(first, "final");
    let output = scene.share(&[]);
    let row = output.message("final");
    let expected = json!({
        "id": row["id"], "synced_at": row["synced_at"], "deleted": false,
        "channel_id": row["channel_id"], "channel_name": "general", "channel_type": "public_channel",
        "thread_id": row["id"], "position_in_thread": 0, "is_reply": false,
        "sent_at": "2024-03-04T09:00:00.000100Z", "edited_at": edited.rfc3339(),
        "sender_id": output.sender_of("final")["id"], "text": "final", "is_truncated": false,
        "file_count": 0, "file_types": [], "is_shared": false,
    });
    assert_eq!(row, &expected);
}

#[test]
fn a_thread_has_positions_and_an_episode() {
    let scene = Scene::with(&["aside"]);
    scene.workspace().thread(GENERAL, TOBIAH, ["question", "answer", "thanks"]);
    let output = scene.share(&[]);
    assert_eq!(output.column("position_in_thread"), [0, 0, 1, 2]);
    let thread = &output.messages()[1..];
    assert!(thread.iter().all(|row| row["thread_id"] == thread[0]["id"]));

    let turn = |row: &&Value| {
        json!({
            "message_id": row["id"], "sender_id": row["sender_id"], "sent_at": row["sent_at"],
            "text": row["text"], "file_count": 0,
        })
    };
    let expected = json!({
        "id": thread[0]["id"], "synced_at": thread[0]["synced_at"], "deleted": false,
        "channel_id": thread[0]["channel_id"], "channel_name": "general", "is_complete": true,
        "started_at": thread[0]["sent_at"], "ended_at": thread[2]["sent_at"],
        "turns": Vec::from_iter(thread.iter().map(turn)),
    });
    assert_eq!(output.only_episode(), &expected);
}

#[test]
fn a_thread_whose_first_message_is_gone_is_incomplete() {
    let scene = Scene::new();
    let [question, _] = scene.workspace().thread(GENERAL, ANNIKA, ["question", "answer"]);
    scene.workspace().delete(question);
    let output = scene.share(&[]);
    assert_eq!((output.texts(), output.turns()), (vec!["answer".into()], vec!["answer"]));
    assert_eq!(output.message("answer")["position_in_thread"], 1);
    assert_eq!(output.only_episode()["id"], output.message("answer")["thread_id"]);
    assert_eq!(output.only_episode()["is_complete"], false);
}

#[test]
fn the_replies_to_a_huddle_are_shared() {
    let scene = Scene::new();
    let huddle = json!({"subtype": "huddle_thread", "user": "USLACKBOT", "room": {"name": "sync"}});
    let huddle = scene.workspace().post_fields(GENERAL, huddle);
    scene.workspace().reply(huddle, ANNIKA, "the minutes");
    assert_eq!(scene.share(&[]).texts(), ["the minutes"]);
}

#[test]
fn participants_are_the_sender_and_each_linked_person_once() {
    let text = format!("cc <@{TOBIAH}>, Tobiah Okonkwo and Quintero");
    let scene = Scene::with(&[&text]);
    scene.workspace().post(GENERAL, TOBIAH, "noted");
    let output = scene.share(&[]);
    assert_eq!(output.participants("cc", "sender"), [&output.sender_of("cc")["id"]]);
    assert_eq!(output.participants("cc", "mentioned"), [&output.sender_of("noted")["id"]]);
    assert_eq!(output.rows("chat_participant").len(), 3);
}

#[test]
fn every_member_has_a_row_even_a_silent_one() {
    let output = Scene::with(&["hello"]).share(&[]);
    let users = output.rows("chat_user");
    let count = |flag| users.iter().filter(|user| user[flag] == true).count();
    assert_eq!(users.len(), 5);
    assert_eq!(["is_bot", "is_deactivated", "is_external"].map(count), [1, 1, 0]);
}

#[test]
fn a_person_is_named_by_token_and_a_bot_by_name() {
    let scene = Scene::new();
    scene.workspace().post(GENERAL, PRIYANKA, "hello");
    scene.workspace().post(GENERAL, DEPLOY_BOT, "beep");
    let output = scene.share(&[]);
    let person = output.sender_of("hello");
    let token = format!("[PERSON_{}]", output::string(&person["id"]));
    assert_eq!([&person["name"], &person["display_name"]], [&token; 2]);
    assert_eq!((&person["is_external"], &person["email"]), (&json!(true), &Value::Null));
    assert_eq!(output.sender_of("beep")["name"], "deploybot");
}

#[test]
fn an_address_is_sent_as_a_pseudonym() {
    let scene = Scene::with(&["hello"]);
    scene.grant("users:read.email");
    let output = scene.share(&[]);
    assert!(output.sender_of("hello")["email"].is_string());
    assert!(!output.ever_held("example.com"));
}

#[test]
fn each_username_of_a_bridge_is_its_own_sender_and_is_never_sent() {
    let scene = Scene::new();
    for (username, text) in [("zeph_k", "one"), ("orsolya99", "two"), ("zeph_k", "three")] {
        let post = json!({"subtype": "bot_message", "bot_id": "B0BRIDGE01", "username": username, "text": text});
        scene.workspace().post_fields(GENERAL, post);
    }
    let output = scene.share(&[]);
    assert_eq!(output.sender_of("one"), output.sender_of("three"));
    assert_ne!(output.sender_of("one"), output.sender_of("two"));
    assert!(!output.ever_held("zeph_k") && !output.ever_held("orsolya"));
}

#[test]
fn files_are_counted_by_type_and_never_named() {
    let scene = Scene::new();
    let files = json!([
        {"id": "F01", "filetype": "pdf", "name": "salaries.pdf", "preview": "top earners"},
        {"id": "F02", "filetype": "pdf", "title": "salaries"},
        {"id": "F03", "filetype": "lindqvist"},
        {"id": "F04", "mode": "hidden_by_limit"},
    ]);
    scene.workspace().post_fields(GENERAL, json!({"user": ANNIKA, "text": "see", "files": files}));
    let output = scene.share(&[]);
    assert_eq!(output.message("see")["file_count"], 4);
    assert_eq!(output.message("see")["file_types"], json!(["pdf", "pdf", "other", "other"]));
    assert!(!output.ever_held("salaries") && !output.ever_held("earners"));
}

#[test]
fn the_same_timestamp_in_two_channels_is_two_messages() {
    let scene = Scene::new();
    let first = scene.workspace().post(GENERAL, ANNIKA, "twin");
    scene.workspace().now = first.ts;
    scene.workspace().post(RANDOM, ANNIKA, "twin");
    assert_eq!(scene.share(&[]).texts(), ["twin"; 2]);
}

#[test]
fn without_a_key_each_connection_has_pseudonyms_of_its_own() {
    let scene = Scene::with(&["hello"]);
    let [one, other] = [(); 2].map(|()| scene.elsewhere().share(&["key="]));
    for column in ["id", "channel_id", "sender_id"] {
        assert_ne!(one.column(column), other.column(column));
    }
}

#[test]
fn the_first_manifest_has_the_documented_fields() {
    let output = Scene::with(&["hello"]).share(&[]);
    let manifest = &output.last_run().manifest;
    assert_eq!(manifest.get("previous"), Some(&Value::Null));
    assert_eq!(manifest["replaces"], json!([]));
    assert_eq!(manifest["tool_version"], env!("CARGO_PKG_VERSION"));
    assert!(manifest["rules_hash"].is_string());
}

#[test]
fn an_episode_past_8_mib_is_cut_and_incomplete_but_every_message_is_sent() {
    let scene = Scene::new();
    let text = "-".repeat(1 << 20);
    scene.workspace().thread(GENERAL, ANNIKA, [text.as_str(); 9]);
    let output = scene.share(&["maxBodyLength=2000000"]);
    assert_eq!(output.messages().len(), 9);
    assert!((7..=8).contains(&output.turns().len()));
    assert_eq!(output.only_episode()["is_complete"], false);
}
