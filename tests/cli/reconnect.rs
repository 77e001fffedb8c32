//! `connect` on a name that exists.

use crate::support::*;

/// A scene whose two channels have been shared.
fn shared(options: &[&str]) -> Scene {
    let scene = Scene::with(&["the first message"]);
    scene.workspace().thread(RANDOM, TOBIAH, ["question", "answer"]);
    scene.share(options);
    scene
}

#[test]
fn only_the_options_given_change() {
    let scene = shared(&["excludeChannels=random"]);
    scene.reconnect(&["maxBodyLength=9"]).succeeds();
    assert_eq!(scene.synced().texts(), ["the first"]);
}

#[test]
fn an_empty_value_clears_an_option() {
    let scene = shared(&["excludeChannels=random"]);
    scene.reconnect(&["excludeChannels="]).succeeds();
    assert_eq!(scene.synced().texts(), ["the first message", "question", "answer"]);
}

#[test]
fn a_new_exclusion_deletes_the_rows_already_sent() {
    let scene = shared(&[]);
    scene.reconnect(&["excludeChannels=random"]).succeeds();
    let output = scene.synced();
    assert_eq!(output.texts(), ["the first message"]);
    assert_eq!((output.rows("episode").len(), output.rows("chat_participant").len()), (0, 1));
}

#[test]
fn a_narrower_choice_deletes_the_rest_and_a_wider_one_brings_it_back() {
    let scene = shared(&[]);
    scene.reconnect(&["channels=general"]).succeeds();
    assert_eq!(scene.synced().texts(), ["the first message"]);
    scene.reconnect(&["channels="]).succeeds();
    scene.sync().succeeds();
    scene.assert_matches_fresh_sync();
}

#[test]
fn a_later_start_date_deletes_what_came_before() {
    let scene = shared(&[]);
    scene.workspace().pass(DAY * 100);
    scene.workspace().post(GENERAL, ANNIKA, "recent");
    scene.reconnect(&["since=2024-05-01"]).succeeds();
    assert_eq!(scene.synced().texts(), ["recent"]);
}

#[test]
fn new_rules_send_everything_again_under_a_new_hash() {
    let scene = shared(&[]);
    scene.workspace().pass(DAY * 100);
    scene.reconnect(&["keepLinks=example.com"]).succeeds();
    let output = scene.synced();
    assert_eq!(output.last_run().texts(), ["answer", "question", "the first message"]);
    assert_ne!(output.runs[0].manifest["rules_hash"], output.runs[1].manifest["rules_hash"]);
}

#[test]
fn a_new_destination_gets_everything() {
    let scene = Scene { destination: "second".into(), ..shared(&[]) };
    scene.connect(&[]).succeeds();
    scene.synced().assert_same_rows(&Output::read(&scene.agent.path("second").join(NAME)));
}

#[test]
fn a_new_token_or_call_budget_sends_nothing_again() {
    let scene = shared(&[]);
    scene.workspace().api.token = "xoxb-rotated";
    scene.agent.write("token.txt", "xoxb-rotated");
    scene.reconnect(&["token=file:token.txt", "sweepCalls=5"]).succeeds();
    assert_eq!(scene.synced().runs.len(), 1);
}

#[test]
fn nothing_prepared_under_the_old_rules_is_sent() {
    let mut scene = Scene::with(&["public"]);
    scene.workspace().post(RANDOM, ANNIKA, "regretted");
    let receiver = scene.deliver_over_http();
    scene.connect(&[]).succeeds();
    receiver.fail_always("chat_message", Fault::Status(503));
    scene.sync().exits(1);
    receiver.heal();
    scene.reconnect(&["excludeChannels=random"]).succeeds();
    assert_eq!(scene.synced().texts(), ["public"]);
    assert!(!scene.agent.has_on_disk("regretted"));
}

#[test]
fn rows_of_an_abandoned_run_count_as_delivered() {
    let mut scene = Scene::with(&["public"]);
    scene.workspace().post(RANDOM, ANNIKA, "regretted");
    let receiver = scene.deliver_over_http();
    scene.connect(&[]).succeeds();
    receiver.fail_always("_manifests", Fault::Unacknowledged);
    scene.sync().exits(1);
    assert_eq!(scene.output().texts(), ["public", "regretted"]);
    receiver.heal();
    scene.reconnect(&["excludeChannels=random"]).succeeds();
    assert_eq!(scene.synced().texts(), ["public"]);
}

#[test]
fn another_pseudonym_key_is_refused() {
    let mut scene = shared(&[]);
    scene.agent.env.insert("OTHER_KEY", "another key, also of 32 characters or more".into());
    scene.reconnect(&["key=env:OTHER_KEY"]).exits(2).says("key");
    assert_eq!(scene.synced().runs.len(), 1);
}

#[test]
fn a_token_of_another_workspace_is_refused() {
    let scene = shared(&[]);
    scene.workspace().team_id = "T0ELSEWHERE";
    scene.connect(&[]).exits(2).says("workspace");
    scene.sync().exits(2).says("workspace");
}

#[test]
fn an_export_of_another_workspace_is_refused() {
    let scene = Scene::with(&["hello"]);
    scene.share_export(&scene.export(), &[]);
    scene.workspace().team_id = "T0ELSEWHERE";
    scene.connect_export(&scene.export(), &[]).exits(2).says("workspace");
}
