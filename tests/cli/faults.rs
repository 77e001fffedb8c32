//! Slack misbehaves.

use std::time::Duration;

use crate::support::agent::CLOCK_RATE;
use crate::support::limiter::Limiter;
use crate::support::*;

fn connected() -> Scene {
    let scene = Scene::new();
    scene.workspace().thread(GENERAL, PRIYANKA, ["question", "answer"]);
    scene.workspace().post(RANDOM, ANNIKA, "aside");
    scene.connect(&[]).succeeds();
    scene.slack.take_log();
    scene
}

#[test]
fn each_passing_fault_is_retried_on_each_method() {
    for fault in Fault::PASSING {
        let scene = connected();
        for method in ["auth.test", MEMBERS, USER_INFO, "users.conversations", HISTORY, REPLIES] {
            scene.slack.fail_next(method, [fault.clone(), fault.clone()]);
        }
        assert_eq!(scene.synced().texts(), ["question", "answer", "aside"], "{fault:?}");
    }
}

#[test]
fn the_retry_after_a_429_comes_no_sooner_than_slack_asked() {
    let scene = connected();
    scene.slack.fail_next(MEMBERS, [Fault::RateLimited(120)]);
    scene.sync().succeeds();
    let calls = Vec::from_iter(scene.slack.take_log().into_iter().filter(|call| call.is(MEMBERS)));
    assert!(calls[1].received - calls[0].received >= Duration::from_secs(120) / CLOCK_RATE);
}

#[test]
fn being_limited_many_times_over_is_no_failure() {
    let scene = connected();
    scene.slack.fail_next(REPLIES, vec![Fault::RateLimited(5); 12]);
    assert_eq!(scene.synced().turns(), ["question", "answer"]);
}

#[test]
fn a_request_that_hangs_is_timed_out_and_retried() {
    let scene = connected();
    scene.slack.fail_next(REPLIES, [Fault::Hang]);
    assert_eq!(scene.synced().turns(), ["question", "answer"]);
}

#[test]
fn an_expired_cursor_restarts_the_walk() {
    for method in [MEMBERS, "users.conversations", HISTORY, REPLIES] {
        let (scene, mut is_first) = (connected(), true);
        scene.slack.fail_when(Fault::Slack("invalid_cursor"), move |call| {
            call.is(method) && call.arg("cursor").is_some() && std::mem::take(&mut is_first)
        });
        scene.sync().succeeds();
        scene.assert_matches_fresh_sync();
    }
}

#[test]
fn an_incomplete_member_list_stops_the_run_after_a_few_tries() {
    let scene = connected();
    let is_later_page = |call: &Request| call.is(MEMBERS) && call.arg("cursor").is_some();
    scene.slack.fail_when(Fault::Status(500), is_later_page);
    scene.sync().exits(1);
    assert!((3..20).contains(&scene.slack.count(is_later_page)));
    assert_eq!(scene.output().runs.len(), 0);
}

#[test]
fn a_person_who_cannot_be_looked_up_stops_the_run_until_they_can() {
    let scene = connected();
    scene.workspace().post(RANDOM, ANNIKA, "ask raghunathan");
    scene.slack.fail_always(USER_INFO, Fault::Status(500));
    for _ in 0..2 {
        scene.sync().exits(1);
    }
    assert_eq!(scene.output().runs.len(), 0);
    scene.slack.heal();
    assert_eq!(scene.synced().texts(), ["question", "answer", "aside", "ask [PERSON]"]);
}

#[test]
fn a_channel_that_keeps_failing_does_not_hold_back_the_rest() {
    for fault in [Fault::Status(500), Fault::Slack("channel_is_limited_access")] {
        let scene = connected();
        scene.slack.fail_when(fault, |call| call.is_about(GENERAL));
        scene.sync().exits(4).says("general");
        assert_eq!(scene.output().texts(), ["aside"]);
        scene.slack.heal();
        scene.sync().succeeds();
        scene.assert_matches_fresh_sync();
    }
}

#[test]
fn a_thread_that_could_not_be_read_is_tried_again_however_old() {
    let scene = connected();
    scene.reconnect(&["sweepCalls=0"]).succeeds();
    scene.workspace().pass(DAY * 100);
    scene.slack.fail_always(REPLIES, Fault::Status(500));
    scene.sync().exits(4);
    assert_eq!(scene.output().texts(), ["question", "aside"]);
    scene.slack.heal();
    scene.sync().succeeds();
    scene.assert_matches_fresh_sync();
}

#[test]
fn a_revoked_token_stops_the_run_without_retries() {
    let scene = connected();
    scene.slack.fail_always(REPLIES, Fault::Slack("token_revoked"));
    scene.sync().exits(2).says("token");
    assert_eq!(scene.slack.count(|call| call.is(REPLIES)), 1);
}

#[test]
fn a_scope_lost_since_connect_is_named() {
    let scene = connected();
    scene.workspace().api.scopes.retain(|&scope| scope != "channels:history");
    scene.sync().exits(2).says("channels:history");
}

#[test]
fn at_one_call_a_minute_the_sync_finishes_and_suggests_an_export() {
    let scene = Scene::with(&["message"; 70]);
    scene.workspace().api.paging = Paging::Capped(15);
    scene.workspace().api.limiter = Some(Limiter::one_call_a_minute(CLOCK_RATE));
    scene.connect(&[]).succeeds();
    scene.sync().succeeds().says("minute").says("export");
    assert_eq!(scene.output().messages().len(), 70);
}
