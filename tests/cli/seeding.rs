//! Starting from an export and going on with the API.

use crate::support::*;

const SEED: &str = "export=export.zip";

fn save_export(scene: &Scene) {
    scene.agent.write("export.zip", scene.export().zip());
}

#[test]
fn only_the_chosen_channels_are_taken_from_the_export() {
    let scene = Scene::with(&["chosen"]);
    for channel in [RANDOM, LOBBY, BOARD] {
        scene.workspace().post(channel, ANNIKA, "not chosen");
    }
    save_export(&scene);
    assert_eq!(scene.share(&[SEED, "excludeChannels=random"]).texts(), ["chosen"]);
}

#[test]
fn the_api_is_not_asked_for_threads_that_the_export_has() {
    let scene = Scene::new();
    scene.workspace().thread(GENERAL, ANNIKA, ["question", "answer"]);
    save_export(&scene);
    scene.connect(&[SEED, "sweepCalls=0"]).succeeds();
    assert_eq!(scene.synced().turns(), ["question", "answer"]);
    assert_eq!(scene.slack.count(|call| call.is(REPLIES)), 0);
}

#[test]
fn what_the_export_has_out_of_date_is_never_sent() {
    let scene = Scene::new();
    let [question, _] = scene.workspace().thread(GENERAL, ANNIKA, ["withdrawn draft", "answer"]);
    let doomed = scene.workspace().post(RANDOM, ANNIKA, "withdrawn post");
    save_export(&scene);
    scene.workspace().edit(question, "question");
    scene.workspace().delete(doomed);
    scene.workspace().reply(question, TOBIAH, "thanks");
    scene.workspace().pass(DAY * 90);
    assert!(!scene.share(&[SEED]).ever_held("withdrawn"));
    assert_eq!(scene.output().texts(), ["question", "answer", "thanks"]);
}

#[test]
fn history_from_before_the_export_comes_from_the_api() {
    let scene = Scene::with(&["before"]);
    scene.workspace().pass(DAY * 200);
    let first = scene.workspace().post(GENERAL, ANNIKA, "exported");
    let export = Export::of_dates(&scene.workspace(), |ts| ts >= first.ts);
    scene.agent.write("export.zip", export.zip());
    assert_eq!(scene.share(&[SEED, "sweepCalls=0"]).texts(), ["before", "exported"]);
}

#[test]
fn the_export_supplies_what_the_free_plan_hides() {
    let scene = Scene::with(&["hidden"]);
    scene.workspace().pass(DAY * 200);
    let recent = scene.workspace().post(GENERAL, ANNIKA, "recent");
    scene.workspace().api.hidden_before = Some(recent.ts);
    save_export(&scene);
    assert_eq!(scene.share(&[SEED]).texts(), ["hidden", "recent"]);
}

#[test]
fn an_export_added_later_revives_nothing_and_undoes_no_edit() {
    let scene = Scene::new();
    scene.grant("users:read.email");
    let [edited, doomed] =
        ["draft", "doomed"].map(|text| scene.workspace().post(GENERAL, ANNIKA, text));
    save_export(&scene);
    scene.share(&["sweepCalls=0"]);
    scene.workspace().edit(edited, "final");
    scene.workspace().delete(doomed);
    scene.workspace().pass(DAY * 90);
    scene.sync().succeeds();
    scene.reconnect(&[SEED]).succeeds();
    let output = scene.synced();
    assert_eq!((output.texts(), output.runs.len()), (vec!["final".into()], 2));
}

#[test]
fn the_export_is_not_needed_once_it_is_read() {
    let scene = Scene::with(&["exported"]);
    save_export(&scene);
    scene.share(&[SEED]);
    std::fs::remove_file(scene.agent.path("export.zip")).unwrap();
    scene.workspace().post(GENERAL, ANNIKA, "new");
    assert_eq!(scene.synced().texts(), ["exported", "new"]);
}

#[test]
fn an_export_of_another_workspace_is_refused() {
    let scene = Scene::with(&["hello"]);
    save_export(&scene);
    scene.workspace().team_id = "T0ELSEWHERE";
    scene.connect(&[SEED]).exits(2).says("workspace");
}
