//! `demo`, `status`, `disconnect`, and the flags and summary of `sync`.

use crate::support::*;

#[test]
fn the_demo_does_the_whole_job_can_be_repeated_and_leaves_no_connection() {
    let agent = Agent::new();
    for _ in 0..2 {
        agent.run(&["demo", "--to", "shown"]).succeeds().says("[PERSON").says("shown");
    }
    let folder = agent.path("shown").read_dir().unwrap().next().unwrap().unwrap().path();
    let output = Output::read(&folder);
    assert!(output::TABLES.iter().all(|table| !output.rows(table).is_empty()));
    assert_eq!(agent::files_under(&agent.path("home")).len(), 0);
}

#[test]
fn the_demo_needs_no_arguments() {
    Agent::new().run(&["demo"]).succeeds().says("[PERSON");
}

#[test]
fn help_lists_the_commands() {
    let commands = ["demo", "connect", "sync", "verify", "status", "disconnect"];
    commands.into_iter().fold(Agent::new().run(&["--help"]).succeeds(), Outcome::says);
}

#[test]
fn wrong_usage_exits_2() {
    let agent = Agent::new();
    agent.run(&["synk"]).exits(2);
    agent.run(&["sync"]).exits(2).says("connect");
    for command in ["sync", "verify", "status", "disconnect"] {
        agent.run(&[command, "nobody"]).exits(2).says("nobody");
    }
}

#[test]
fn the_summary_is_plain_in_a_pipe_and_says_what_went_where() {
    let scene = Scene::with(&["ask Lindqvist"]);
    scene.connect(&[]).succeeds();
    let outcome = scene.sync().succeeds().never_says("\x1b").never_says("\r");
    for expected in ["chat_message", "PERSON", &scene.agent.path("out").display().to_string()] {
        assert!(outcome.stdout.contains(expected), "no {expected} in\n{outcome}");
    }
}

#[test]
fn the_json_summary_agrees_with_the_destination() {
    let scene = Scene::with(&["ask Lindqvist or Okonkwo at help@vendor.test"]);
    scene.workspace().thread(RANDOM, TOBIAH, ["question", "answer"]);
    scene.connect(&[]).succeeds();
    let (summary, output) = (scene.summary(), scene.output());
    assert_eq!(summary["connection"], NAME);
    assert_eq!(summary["run"], output.last_run().manifest["run"]);
    for table in output::TABLES {
        assert_eq!(summary["rows"][table], output.rows(table).len(), "{table}");
    }
    for counts in [&summary["replacements"], &output.last_run().manifest["replacements"]] {
        assert_eq!([&counts["PERSON"], &counts["EMAIL"]], [2, 1]);
    }
}

#[test]
fn a_dry_run_uploads_nothing_and_loses_nothing() {
    let scene = Scene::with(&["hello"]);
    scene.connect(&[]).succeeds();
    let summary = scene.agent.run(&["sync", "--dry-run", "--json"]).succeeds().json();
    assert_eq!((&summary["dry_run"], &summary["rows"]["chat_message"]), (&json!(true), &json!(1)));
    assert_eq!(agent::files_under(&scene.output_folder()).len(), 0);
    scene.sync().succeeds();
    scene.assert_matches_fresh_sync();
}

#[test]
fn a_full_sync_reads_and_sends_everything_again() {
    let scene = Scene::new();
    let [_, answer] = scene.workspace().thread(GENERAL, ANNIKA, ["question", "answer"]);
    scene.workspace().pass(DAY * 100);
    scene.share(&["sweepCalls=0"]);
    scene.workspace().edit(answer, "better answer");
    scene.agent.run(&["sync", "--full"]).succeeds();
    let output = scene.output();
    assert_eq!(output.last_run().texts(), ["better answer", "question"]);
    assert_eq!(output.last_run().rows.len(), output.runs[0].rows.len());
}

#[test]
fn sync_takes_one_connection_or_all_and_a_failure_does_not_stop_the_rest() {
    let scene = Scene::with(&["hello"]);
    scene.connect(&[]).succeeds();
    scene.agent.write("export.zip", scene.export().zip());
    scene
        .agent
        .run(&["connect", "slack-export", "-o", "path=export.zip", "--to", "out"])
        .succeeds();
    let other = || Output::read(&scene.agent.path("out/slack-export"));

    scene.agent.run(&["sync", NAME]).succeeds();
    assert_eq!((scene.output().runs.len(), other().runs.len()), (1, 0));
    scene.slack.fail_always(MEMBERS, Fault::Status(500));
    scene.sync().exits(1);
    assert_eq!(other().texts(), ["hello"]);
}

#[test]
fn verbose_logs_requests_and_never_content() {
    let scene = Scene::with(&["Annika has the quarterly figures"]);
    scene.connect(&[]).succeeds();
    let outcome = scene.agent.run(&["sync", "-v", "--json"]).succeeds();
    assert_eq!(outcome.json()["rows"]["chat_message"], 1);
    outcome.says(HISTORY).never_says("quarterly").never_says("annika");
}

#[test]
fn status_says_what_is_shared_under_which_rules_and_where_without_calling_slack() {
    let scene = Scene::with(&["hello"]);
    scene.share(&["excludeBots=true"]);
    let destination = scene.agent.path("out").display().to_string();
    let status = scene.agent.run(&["status"]).succeeds();
    status.says(NAME).says("general").says("excludeBots").says(&destination);
    assert_eq!(scene.slack.take_log().len(), 0);
}

#[test]
fn status_tells_of_a_failed_run() {
    let scene = Scene::with(&["hello"]);
    scene.share(&[]);
    scene.agent.run(&["status", NAME]).succeeds().never_says("failed");
    scene.slack.fail_always(MEMBERS, Fault::Status(500));
    scene.sync().exits(1);
    scene.agent.run(&["status", NAME]).says("failed");
}

#[test]
fn disconnect_removes_the_store_and_leaves_the_destination() {
    let scene = Scene::with(&["hello"]);
    scene.share(&[]);
    assert!(scene.agent.has_on_disk("Lindqvist"));
    scene.agent.run(&["disconnect", NAME, "--yes"]).succeeds();
    assert!(!scene.agent.has_on_disk("Lindqvist"));
    scene.agent.run(&["sync", NAME]).exits(2);
    assert_eq!(scene.output().texts(), ["hello"]);
}

#[cfg(unix)]
#[test]
fn a_terminal_shows_progress_and_the_wait_for_slack() {
    let scene = Scene::with(&["hello"]);
    scene.connect(&[]).succeeds();
    scene.slack.fail_next(HISTORY, [Fault::RateLimited(600)]);
    let screen = scene.agent.screen_of(&["sync"]);
    let redraws = screen.matches("\x1b[2K").count();
    assert!(redraws > 0 && screen.contains("waiting for Slack"), "{screen:?}");
}
