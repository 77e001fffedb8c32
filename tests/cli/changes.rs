//! Edits and deletions travel, and nothing else is sent again.

use crate::support::*;

/// A shared thread of a question and two answers.
fn shared_thread(options: &[&str]) -> (Scene, [Posted; 3]) {
    let scene = Scene::new();
    scene.grant("users:read.email");
    let thread = scene.workspace().thread(GENERAL, ANNIKA, ["question", "first", "second"]);
    scene.share(options);
    (scene, thread)
}

/// Twelve threads, all far older than the lookback, shared with a small budget for the sweep.
fn shared_archive() -> (Scene, Vec<[Posted; 2]>) {
    let scene = Scene::new();
    scene.workspace().api.paging = Paging::Capped(2);
    let thread = |_| {
        scene.workspace().pass(DAY);
        scene.workspace().thread(GENERAL, ANNIKA, ["old", "old"])
    };
    let threads = (0..12).map(thread).collect();
    scene.workspace().pass(DAY * 200);
    scene.share(&["sweepCalls=2", "channels=general"]);
    (scene, threads)
}

#[test]
fn an_edit_sends_the_message_and_its_episode() {
    let (scene, [_, first, _]) = shared_thread(&[]);
    let edited = scene.workspace().edit(first, "corrected");
    let output = scene.synced();
    assert_eq!(output.last_run().texts(), ["corrected"]);
    assert_eq!(output.message("corrected")["edited_at"], edited.rfc3339());
    assert_eq!(output.turns(), ["question", "corrected", "second"]);
}

#[test]
fn an_edit_changes_who_is_mentioned() {
    let (scene, [question, ..]) = shared_thread(&[]);
    for person in [TOBIAH, MARISOL] {
        scene.workspace().edit(question, &format!("ask <@{person}>"));
        assert_eq!(scene.synced().participants("ask", "mentioned").len(), 1);
    }
    scene.assert_matches_fresh_sync();
}

#[test]
fn an_app_that_updates_its_post_without_an_edit_mark_is_followed() {
    let scene = Scene::new();
    let post = scene.workspace().post(GENERAL, DEPLOY_BOT, "deploying");
    scene.share(&[]);
    scene.workspace().message(post).fields["text"] = json!("deployed");
    assert_eq!(scene.synced().texts(), ["deployed"]);
}

#[test]
fn a_deleted_message_is_withdrawn_with_its_participants_and_erased_from_the_store() {
    let scene = Scene::with(&["kept"]);
    let regretted = scene.workspace().post(GENERAL, ANNIKA, &format!("regretted <@{TOBIAH}>"));
    scene.share(&[]);
    scene.workspace().delete(regretted);
    let output = scene.synced();
    assert_eq!(output.texts(), ["kept"]);
    assert_eq!(output.rows("chat_participant").len(), 1);
    std::fs::remove_dir_all(scene.output_folder()).unwrap();
    assert!(scene.agent.has_on_disk("kept") && !scene.agent.has_on_disk("regretted"));
}

#[test]
fn a_deleted_reply_drops_out_and_later_ones_move_up() {
    let (scene, [_, first, _]) = shared_thread(&["sweepCalls=0"]);
    scene.workspace().delete(first);
    let output = scene.synced();
    assert_eq!(output.turns(), ["question", "second"]);
    assert_eq!(output.column("position_in_thread"), [0, 1]);
    assert_eq!(output.only_episode()["is_complete"], true);
}

#[test]
fn a_thread_that_loses_every_reply_loses_its_episode() {
    let (scene, [_, first, second]) = shared_thread(&["sweepCalls=0"]);
    scene.workspace().delete(first);
    scene.workspace().delete(second);
    let output = scene.synced();
    assert_eq!((output.texts(), output.rows("episode")), (vec!["question".into()], vec![]));
}

#[test]
fn a_deleted_first_message_leaves_its_replies() {
    let (scene, [question, ..]) = shared_thread(&[]);
    scene.workspace().delete(question);
    assert_eq!(scene.synced().turns(), ["first", "second"]);
    scene.assert_matches_fresh_sync();
}

#[test]
fn a_thread_that_retention_removes_is_deleted_whole() {
    let (scene, [question, ..]) = shared_thread(&[]);
    scene.workspace().delete_thread(question);
    assert_eq!(scene.synced().messages().len(), 0);
    scene.assert_matches_fresh_sync();
}

#[test]
fn an_edit_can_bring_a_message_under_an_exclusion_and_out_again() {
    let (scene, [_, first, _]) = shared_thread(&["excludeDomains=partner.test"]);
    scene.workspace().edit(first, "ask counsel@partner.test");
    let output = scene.synced();
    assert_eq!(output.texts(), ["question", "second"]);
    assert_eq!(output.turns(), ["question", "second"]);
    scene.workspace().edit(first, "never mind");
    assert_eq!(scene.synced().turns(), ["question", "never mind", "second"]);
}

#[test]
fn an_error_is_no_deletion() {
    for (method, error) in [(HISTORY, "channel_not_found"), (REPLIES, "thread_not_found")] {
        let (scene, _) = shared_thread(&[]);
        scene.slack.fail_always(method, Fault::Slack(error));
        scene.sync();
        assert_ne!(scene.slack.count(|call| call.is(method)), 0);
        assert_eq!(scene.output().texts(), ["question", "first", "second"]);
    }
}

#[test]
fn a_walk_that_breaks_off_is_no_deletion() {
    for method in [HISTORY, REPLIES] {
        let (scene, [question, ..]) = shared_thread(&[]);
        scene.workspace().reply(question, ANNIKA, "third");
        let is_later_page = move |call: &Request| call.is(method) && call.arg("cursor").is_some();
        scene.slack.fail_when(Fault::Status(500), is_later_page);
        scene.sync().exits(4);
        assert_eq!(scene.output().texts(), ["question", "first", "second"]);
    }
}

#[test]
fn what_the_free_plan_hides_is_not_deleted() {
    let (scene, _) = shared_thread(&[]);
    scene.workspace().pass(DAY * 100);
    let recent = scene.workspace().post(GENERAL, ANNIKA, "recent");
    scene.workspace().api.hidden_before = Some(recent.ts);
    for command in [&["sync"][..], &["sync"], &["sync", "--full"]] {
        scene.agent.run(command).succeeds();
        assert_eq!(scene.output().texts(), ["question", "first", "second", "recent"]);
    }
}

#[test]
fn reactions_and_renames_send_no_message_again() {
    let scene = Scene::new();
    let text = format!("<@{TOBIAH}> see <#{RANDOM}>");
    let [question, _] = scene.workspace().thread(GENERAL, ANNIKA, [&text, "answer"]);
    scene.share(&[]);
    let mut workspace = scene.workspace();
    workspace.message(question).fields["reactions"] = json!([{"name": "+1", "users": [TOBIAH]}]);
    workspace.channel(GENERAL).name = "everyone".into();
    workspace.channel(RANDOM).name = "chatter".into();
    workspace.rename_member(TOBIAH, "Tobiah Etxeberria");
    drop(workspace);
    assert_eq!(scene.synced().runs.len(), 1);
}

#[test]
fn a_change_in_the_member_list_sends_only_those_rows() {
    let (scene, _) = shared_thread(&[]);
    scene.workspace().member(TOBIAH).is_deactivated = true;
    scene.workspace().members.push(Member::new("U0NEWCOMER1", "Ilse Zorblatt"));
    assert_eq!(scene.synced().last_run().rows.len(), 2);
    scene.assert_matches_fresh_sync();
}

#[test]
fn a_small_workspace_is_checked_whole_on_every_run() {
    let (scene, [_, first, _]) = shared_thread(&[]);
    let [lonely, doomed] =
        ["lonely", "doomed"].map(|text| scene.workspace().post(RANDOM, ANNIKA, text));
    scene.workspace().pass(DAY * 300);
    scene.sync().succeeds();
    scene.workspace().edit(first, "corrected");
    scene.workspace().reply(lonely, TOBIAH, "at last");
    scene.workspace().delete(doomed);
    assert_eq!(scene.synced().texts(), ["question", "corrected", "second", "lonely", "at last"]);
}

#[test]
fn the_sweep_reaches_everything_in_turn() {
    let (scene, threads) = shared_archive();
    for message in threads.into_iter().flatten() {
        scene.workspace().edit(message, "new");
    }
    let is_done = (0..24).any(|_| {
        scene.workspace().pass(DAY);
        scene.synced().texts() == ["new"; 24]
    });
    assert!(is_done, "{:?}", scene.output().texts());
}

#[test]
fn the_sweep_keeps_to_its_budget() {
    let (scene, _) = shared_archive();
    scene.workspace().pass(DAY);
    scene.sync().succeeds();
    assert_eq!(scene.slack.count(|call| call.is(REPLIES)), 2);
    assert!((2..=3).contains(&scene.slack.count(|call| call.is(HISTORY))));
}

#[test]
fn status_says_when_the_stalest_part_was_checked() {
    let (scene, _) = shared_archive();
    let first_read = scene.workspace().now.0.strftime("%F").to_string();
    scene.workspace().pass(DAY * 9);
    scene.sync().succeeds();
    scene.agent.run(&["status"]).succeeds().says("stalest").says(&first_read);
    scene.reconnect(&["sweepCalls=50"]).succeeds();
    scene.sync().succeeds();
    scene.agent.run(&["status"]).succeeds().never_says(&first_read);
}
