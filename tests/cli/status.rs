//! `status`, and the scheduled runs that it reports on.

use crate::support::*;

const SCHEDULED: [&str; 4] = ["sync", NAME, "--scheduled", "30d"];

fn status(scene: &Scene, code: i32) -> Value {
    scene.agent.run(&["status", NAME, "--json"]).exits(code).json()
}

#[test]
fn the_record_agrees_with_the_destination_and_holds_no_text_or_name() {
    let mut scene = Scene::with(&["the quarterly figures, Lindqvist"]);
    scene.workspace().pass(DAY * 3);
    scene.workspace().post(GENERAL, TOBIAH, "thanks");
    let output = scene.share(&["since=2001-02-03", "extraNames=Zebulon Quist"]);
    scene.agent.env.retain(|name, _| !["SLACK_TOKEN", "PSEUDONYM_KEY"].contains(name));

    let record = status(&scene, 0);
    let manifest = &output.last_run().manifest;
    for field in ["run", "rules_hash", "replacements"] {
        assert_eq!(record["runs"][0][field], manifest[field], "{field}");
    }
    assert_eq!(record["runs"][0]["delivery"], "delivered");
    assert_eq!(record["options"]["since"], "2001-02-03");
    let rows = output.rows("chat_message");
    let mut times: Vec<_> = rows.iter().map(|row| row["sent_at"].as_str().unwrap()).collect();
    times.sort();
    let general = json!({
        "id": GENERAL, "name": "general", "type": "public_channel", "state": "shared",
        "messages": 2, "first_message_at": times[0], "last_message_at": times[1],
    });
    assert_eq!(record["channels"][0], general);

    let extent = format!("2 messages, {} to {}", &times[0][..10], &times[1][..10]);
    let text = scene.agent.run(&["status"]).succeeds().says(&extent).says("from 2001-02-03");
    for outcome in [text, scene.agent.run(&["status", "--json"])] {
        ["quarterly", "Lindqvist", "Zebulon"].into_iter().fold(outcome, Outcome::never_says);
    }
}

#[test]
fn a_channel_that_was_once_shared_stays_on_the_record() {
    let scene = Scene::with(&["hello"]);
    scene.share(&[]);
    scene.reconnect(&["excludeChannels=general"]).succeeds();
    assert_eq!(status(&scene, 0)["channels"][0]["state"], "excluded");
}

#[test]
fn the_exit_code_follows_the_last_sync() {
    let mut scene = Scene::with(&["hello"]);
    scene.connect(&[]).succeeds();
    assert_eq!(status(&scene, 0)["last_sync"], Value::Null);
    let token = scene.agent.env.remove("SLACK_TOKEN").unwrap();
    scene.agent.run(&SCHEDULED).exits(2);
    scene.agent.run(&["status"]).exits(1).says("scheduled, failed").says("SLACK_TOKEN");
    assert_eq!(status(&scene, 1)["ok"], false);

    scene.agent.env.insert("SLACK_TOKEN", token);
    scene.sync().succeeds();
    assert_eq!(status(&scene, 0)["last_sync"]["is_scheduled"], false);
}

#[test]
fn with_no_connection_the_json_is_empty() {
    assert_eq!(Agent::new().run(&["status", "--json"]).succeeds().stdout, "");
}

#[test]
fn a_scheduled_sync_runs_once_a_period_and_makes_up_for_a_missed_one() {
    let scene = Scene::with(&["hello"]);
    scene.connect(&[]).succeeds();
    scene.agent.run(&SCHEDULED).succeeds();
    scene.workspace().post(GENERAL, ANNIKA, "later");
    scene.agent.run(&SCHEDULED).succeeds().says("no sync is due");
    assert_eq!(scene.output().texts(), ["hello"]);

    let file = "home/acme/scheduled-run.json";
    let mut turn: Value =
        serde_json::from_slice(&std::fs::read(scene.agent.path(file)).unwrap()).unwrap();
    turn["began_at"] = json!(turn["began_at"].as_i64().unwrap() - 30 * 86_400_000_000);
    scene.agent.write(file, turn.to_string());
    scene.agent.run(&SCHEDULED).succeeds();
    assert_eq!(scene.output().texts(), ["hello", "later"]);
}

#[test]
fn a_passing_fault_is_tried_again_at_the_next_tick_and_a_refused_token_is_not() {
    let scene = Scene::with(&["hello"]);
    scene.connect(&[]).succeeds();
    scene.slack.fail_always(MEMBERS, Fault::Status(500));
    scene.agent.run(&SCHEDULED).exits(1);
    scene.workspace().api.token = "xoxb-another";
    scene.agent.run(&SCHEDULED).exits(2);
    scene.agent.run(&SCHEDULED).succeeds().says("no sync is due");
    status(&scene, 1);
}

#[test]
fn a_scheduled_sync_that_is_killed_counts_as_failed_but_not_while_it_runs() {
    let mut scene = Scene::with(&["hello"]);
    scene.share(&[]);
    scene.agent.env.remove("DATAYIELD_CLOCK_RATE");
    scene.slack.fail_next(MEMBERS, [Fault::RateLimited(600)]);
    let running =
        scene.agent.start(&SCHEDULED).until(|| scene.slack.count(|call| call.is(MEMBERS)) > 0);
    scene.agent.run(&SCHEDULED).succeeds().says("no sync is due");
    status(&scene, 0);
    running.kill();
    scene.agent.run(&["status"]).exits(1).says("stopped before it finished");
    scene.agent.run(&SCHEDULED).succeeds().never_says("no sync is due");
    status(&scene, 0);
}
