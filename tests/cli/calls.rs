//! Slack's rate limits set the time of a sync, so calls are its cost.

use std::collections::BTreeSet;

use crate::support::*;

/// Syncs, and asserts that it took at most 1.05 times the fewest calls possible, plus 5.
#[track_caller]
fn assert_frugal_sync(scene: &Scene, known: Option<&Workspace>) {
    let minimum: usize = busy::minimum_calls(&scene.workspace(), known).values().sum();
    let calls = calls_of_a_sync(scene);
    assert!(calls * 100 <= minimum * 105 + 500, "{calls} calls where {minimum} are needed");
}

fn calls_of_a_sync(scene: &Scene) -> usize {
    scene.slack.take_log();
    scene.sync().succeeds();
    scene.slack.take_log().len()
}

#[test]
fn a_busy_workspace_takes_close_to_the_fewest_calls() {
    let scene = Scene::of(busy::workspace());
    scene.connect(&["sweepCalls=0"]).succeeds();
    assert_frugal_sync(&scene, None);

    let known = scene.workspace().clone();
    busy::live_a_day(&mut scene.workspace());
    assert_frugal_sync(&scene, Some(&known));
}

#[test]
fn a_fresh_export_saves_most_calls_and_one_default_sync_then_brings_every_change() {
    let scene = Scene::of(busy::workspace());
    scene.agent.write("export.zip", scene.export().zip());
    scene.connect(&["export=export.zip"]).succeeds();
    let without_export: usize = busy::minimum_calls(&scene.workspace(), None).values().sum();
    let calls = calls_of_a_sync(&scene);
    assert!(calls * 5 <= without_export, "{calls} calls, against {without_export}");

    busy::live_a_day(&mut scene.workspace());
    let calls = calls_of_a_sync(&scene);
    assert!(calls <= 150, "{calls} calls");
    assert_eq!(busy::differences(&scene.workspace(), &scene.output()), 0);
}

#[test]
fn a_thread_is_read_only_when_it_has_changed() {
    let scene = Scene::new();
    scene.workspace().thread(GENERAL, ANNIKA, ["quiet", "answer"]);
    let [lively, _] = scene.workspace().thread(GENERAL, ANNIKA, ["lively", "answer"]);
    scene.share(&["sweepCalls=0"]);
    scene.workspace().reply(lively, TOBIAH, "more");
    scene.sync().succeeds();
    let log = scene.slack.take_log();
    let threads_read = BTreeSet::from_iter(log.iter().filter_map(|call| call.arg("ts")));
    assert_eq!(threads_read, [lively.ts.to_string().as_str()].into());
}

#[test]
fn a_person_is_looked_up_once() {
    let scene = Scene::new();
    scene.workspace().thread(GENERAL, PRIYANKA, ["question", "answer"]);
    scene.connect(&[]).succeeds();
    for channel in [GENERAL, RANDOM] {
        scene.workspace().post(channel, PRIYANKA, "again");
        scene.sync().succeeds();
    }
    assert_eq!(scene.slack.count(|call| call.is(USER_INFO)), 1);
}

#[test]
fn a_limit_on_one_method_does_not_hold_up_the_others() {
    let scene = Scene::new();
    scene.workspace().api.paging = Paging::Capped(1);
    for _ in 0..30 {
        scene.workspace().thread(GENERAL, PRIYANKA, ["question", "answer"]);
    }
    scene.connect(&["channels=general"]).succeeds();
    scene.slack.take_log();
    scene.slack.fail_always(REPLIES, Fault::RateLimited(3600));
    let count = |method| scene.slack.count(|call| call.is(method));
    let others_are_done = || count(HISTORY) >= 30 && count(USER_INFO) == 1;
    scene.agent.start(&["sync"]).until(|| others_are_done() || count(REPLIES) > 10).kill();
    assert!(others_are_done());
}

#[test]
fn a_slow_answer_does_not_hold_up_the_next_request() {
    let scene = Scene::new();
    scene.workspace().thread(GENERAL, ANNIKA, ["one", "answer"]);
    scene.workspace().thread(GENERAL, ANNIKA, ["another", "answer"]);
    scene.connect(&[]).succeeds();
    scene.slack.fail_always(REPLIES, Fault::Hang);
    scene.agent.start(&["sync"]).until(|| scene.slack.count(|call| call.is(REPLIES)) >= 2).kill();
    let log = scene.slack.take_log();
    let threads = Vec::from_iter(log.iter().filter_map(|call| call.arg("ts")));
    assert_ne!(threads[0], threads[1]);
}

#[test]
fn the_sweep_continues_the_walk_of_the_lookback() {
    let scene = Scene::new();
    scene.workspace().api.paging = Paging::Capped(4);
    for _ in 0..12 {
        scene.workspace().pass(DAY * 20);
        scene.workspace().post(GENERAL, ANNIKA, "note");
    }
    scene.share(&["channels=general"]);
    scene.workspace().pass(DAY);
    scene.sync().succeeds();
    assert_eq!(scene.slack.count(|call| call.is(HISTORY)), 12 / 4);
}
