//! The workspace and the clocks do not stand still. There is no sweep here to hide a gap.

use crate::support::*;

const NO_SWEEP: &[&str] = &["sweepCalls=0", "threadLookbackDays=1"];

/// Runs `change` just before Slack answers its `nth` call from now.
fn before_call(scene: &Scene, nth: usize, change: impl Fn(&mut Workspace) + Send + 'static) {
    let mut calls = 0;
    scene.slack.intercept(move |_, workspace| {
        calls += 1;
        if calls == nth {
            change(workspace);
        }
        None
    });
}

#[test]
fn what_happens_during_a_run_arrives_with_the_next() {
    for nth in 1.. {
        let scene = Scene::new();
        let thread = scene.workspace().thread(GENERAL, ANNIKA, ["question", "doomed", "kept"]);
        scene.connect(NO_SWEEP).succeeds();
        before_call(&scene, nth, move |workspace| {
            workspace.post(GENERAL, TOBIAH, "racing post");
            workspace.reply(thread[0], TOBIAH, "racing reply");
            workspace.delete(thread[1]);
        });
        scene.sync().succeeds();
        if scene.workspace().messages().count() == 3 {
            return assert!(nth > 5, "a sync takes more calls than {nth}");
        }
        scene.workspace().pass(DAY * 3);
        let expected = ["question", "kept", "racing post", "racing reply"];
        assert_eq!(scene.synced().texts(), expected, "changed before call {nth}");
    }
}

#[test]
fn someone_who_joins_during_a_run_is_not_named() {
    let scene = Scene::new();
    scene.share(NO_SWEEP);
    let mut has_joined = false;
    scene.slack.intercept(move |call, workspace| {
        if call.is(HISTORY) && !std::mem::replace(&mut has_joined, true) {
            workspace.members.push(Member::new("U0NEWCOMER1", "Ilse Zorblatt"));
            workspace.post(GENERAL, "U0NEWCOMER1", "hello from zorblatt");
        }
        None
    });
    scene.sync().succeeds();
    let output = scene.synced();
    assert_eq!(output.sender_of("hello")["is_external"], false);
    assert!(!output.ever_held("zorblatt"));
}

#[test]
fn a_message_in_the_very_second_of_a_run_is_not_missed() {
    let scene = Scene::new();
    scene.share(&["sweepCalls=0", "threadLookbackDays=0"]);
    scene.workspace().post(GENERAL, ANNIKA, "just after");
    assert_eq!(scene.synced().texts(), ["just after"]);
}

#[test]
fn a_first_reply_makes_a_thread_of_an_old_message() {
    let scene = Scene::new();
    let question = scene.workspace().post(GENERAL, ANNIKA, "question");
    scene.share(NO_SWEEP);
    scene.workspace().reply(question, TOBIAH, "answer");
    let output = scene.synced();
    assert_eq!(output.turns(), ["question", "answer"]);
    assert_eq!(output.last_run().texts(), ["answer"]);
}

#[test]
fn a_pause_longer_than_the_lookback_leaves_no_gap() {
    let scene = Scene::new();
    let question = scene.workspace().post(GENERAL, ANNIKA, "question");
    scene.share(NO_SWEEP);
    scene.workspace().reply(question, TOBIAH, "answer");
    scene.workspace().post(GENERAL, TOBIAH, "early in the pause");
    scene.workspace().pass(DAY * 90);
    assert_eq!(scene.synced().texts(), ["question", "answer", "early in the pause"]);
}

#[test]
fn each_channel_looks_back_from_its_own_last_complete_read() {
    let scene = Scene::new();
    scene.share(NO_SWEEP);
    scene.workspace().post(RANDOM, ANNIKA, "during the outage");
    scene.workspace().pass(DAY * 90);
    scene.slack.fail_when(Fault::Status(500), |call| call.is_about(RANDOM));
    scene.sync().exits(4);
    scene.slack.heal();
    assert_eq!(scene.synced().texts(), ["during the outage"]);
}

#[test]
fn a_bot_that_comes_back_catches_up() {
    let scene = Scene::new();
    scene.share(NO_SWEEP);
    scene.workspace().channel(RANDOM).has_bot = false;
    scene.workspace().post(RANDOM, ANNIKA, "while away");
    scene.workspace().pass(DAY * 90);
    scene.sync();
    scene.workspace().channel(RANDOM).has_bot = true;
    assert_eq!(scene.synced().texts(), ["while away"]);
}

#[test]
fn a_local_clock_that_is_years_wrong_loses_nothing() {
    for slack_time in ["2015-01-01T00:00:00Z", "2095-01-01T00:00:00Z"] {
        let scene = Scene::new();
        scene.workspace().now = Ts::at(slack_time);
        scene.workspace().post(GENERAL, ANNIKA, "first");
        assert_eq!(scene.share(NO_SWEEP).texts(), ["first"]);
        scene.workspace().post(GENERAL, ANNIKA, "second");
        assert_eq!(scene.synced().texts(), ["first", "second"]);
    }
}
