//! Reading a workspace through the Web API when all goes well.

use crate::support::*;

#[test]
fn every_page_of_history_is_read() {
    let texts: Vec<_> = (0..14).map(|number| format!("update {number}")).collect();
    let scene = Scene::with(&Vec::from_iter(texts.iter().map(String::as_str)));
    assert_eq!(scene.share(&[]).texts(), texts);
}

#[test]
fn every_page_of_a_thread_is_read_and_put_in_order() {
    let scene = Scene::new();
    let texts = ["question", "1", "2", "3", "4", "5", "6", "7", "8"];
    scene.workspace().thread(GENERAL, ANNIKA, texts);
    let output = scene.share(&[]);
    assert_eq!(output.texts(), texts);
    assert_eq!(output.turns(), texts);
}

#[test]
fn every_page_of_channels_is_read() {
    let scene = Scene::new();
    for number in 0..8 {
        let (mut workspace, id) = (scene.workspace(), format!("C0EXTRA000{number}"));
        workspace.add_channel(&id, &format!("extra-{number}"), Kind::Public);
        workspace.post(&id, ANNIKA, "hello");
    }
    assert_eq!(scene.share(&[]).texts(), ["hello"; 8]);
}

#[test]
fn a_broadcast_is_one_message_though_slack_shows_it_twice() {
    let scene = Scene::new();
    let question = scene.workspace().post(GENERAL, ANNIKA, "question");
    scene.workspace().broadcast(question, TOBIAH, "answer");
    let output = scene.share(&[]);
    assert_eq!(output.column("is_reply"), [false, true]);
    assert_eq!(output.turns(), ["question", "answer"]);
}

#[test]
fn a_sync_with_nothing_new_writes_nothing() {
    let scene = Scene::new();
    scene.workspace().thread(GENERAL, PRIYANKA, ["question", "answer"]);
    scene.share(&[]);
    let files = agent::files_under(&scene.output_folder());
    assert_eq!(scene.summary()["run"], Value::Null);
    assert_eq!(agent::files_under(&scene.output_folder()), files);
}

#[test]
fn a_second_sync_sends_only_what_is_new() {
    let scene = Scene::with(&["old"]);
    scene.share(&[]);
    scene.workspace().post(RANDOM, TOBIAH, "new");
    let output = scene.synced();
    assert_eq!(output.last_run().texts(), ["new"]);
    assert_eq!(output.last_run().rows("chat_user").len(), 0);
    output.assert_each_run_names_the_one_before();
}

#[test]
fn a_reply_within_the_lookback_arrives_without_a_sweep() {
    let scene = Scene::new();
    let [question, _] = scene.workspace().thread(GENERAL, ANNIKA, ["question", "soon"]);
    scene.workspace().pass(DAY * 29);
    scene.share(&["sweepCalls=0"]);
    scene.workspace().reply(question, TOBIAH, "late");
    let output = scene.synced();
    assert_eq!(output.last_run().texts(), ["late"]);
    assert_eq!(output.turns(), ["question", "soon", "late"]);
}

#[test]
fn the_lookback_is_as_long_as_the_owner_says() {
    let scene = Scene::new();
    let outside = scene.workspace().post(GENERAL, ANNIKA, "outside");
    scene.workspace().pass(DAY * 6);
    let inside = scene.workspace().post(GENERAL, ANNIKA, "inside");
    scene.workspace().pass(DAY * 2);
    scene.share(&["threadLookbackDays=3", "sweepCalls=0"]);
    scene.workspace().reply(outside, TOBIAH, "unseen");
    scene.workspace().reply(inside, TOBIAH, "seen");
    assert_eq!(scene.synced().texts(), ["outside", "inside", "seen"]);
}

#[test]
fn someone_the_member_list_omits_is_looked_up() {
    let scene = Scene::with(&["ask Raghunathan", &format!("over to <@{PRIYANKA}>")]);
    assert_eq!(scene.share(&[]).texts(), ["ask [PERSON]", "over to [PERSON_*]"]);
}

#[test]
fn an_id_that_slack_does_not_know_is_treated_as_a_person() {
    let scene = Scene::new();
    scene.workspace().post(GENERAL, "U0GHOST0001", "ping <@U0GHOST0002>");
    let output = scene.share(&[]);
    assert_eq!(output.texts(), ["ping [PERSON_*]"]);
    assert_eq!(output.sender_of("ping")["is_bot"], false);
    assert!(!output.ever_held("GHOST"));
}

#[test]
fn odd_types_in_unused_fields_are_no_error() {
    let scene = Scene::new();
    let fields = json!({
        "user": ANNIKA, "text": "still here", "reactions": "many", "team": 7, "icons": [null],
        "pinned_to": {}, "client_msg_id": false, "attachments": [{"ts": 17.5}, {"ts": "17"}],
    });
    scene.workspace().post_fields(GENERAL, fields);
    assert_eq!(scene.share(&[]).texts(), ["still here"]);
}

#[test]
fn only_methods_that_read_are_called() {
    const READING: [&str; 5] = ["auth.test", MEMBERS, "users.conversations", HISTORY, REPLIES];
    let scene = Scene::new();
    scene.workspace().thread(GENERAL, ANNIKA, ["question", "answer"]);
    scene.connect(&[]).succeeds();
    assert_eq!(scene.slack.count(|call| call.is("conversations.join")), 0);
    scene.slack.take_log();
    scene.sync().succeeds();
    assert_eq!(scene.slack.count(|call| !READING.iter().any(|method| call.is(method))), 0);
}
