//! `connect`: what it checks, saves and says.

use crate::support::*;

#[test]
fn connect_lists_the_channels_and_uploads_no_rows() {
    let scene = Scene::with(&["hello"]);
    scene.connect(&[]).succeeds().says("general").says("random").never_says("board");
    assert_eq!(agent::files_under(&scene.output_folder()).len(), 0);
}

#[test]
fn the_name_and_the_destination_have_defaults_that_hold_in_any_folder() {
    let mut scene = Scene::with(&["hello"]);
    scene.agent.write("export.zip", scene.export().zip());
    scene.agent.run(&["connect", "slack-export", "-o", "path=export.zip"]).succeeds();
    scene.agent.change_folder("somewhere-else");
    scene.sync().succeeds();
    assert_eq!(Output::read(&scene.agent.path("datayield-out/slack-export")).texts(), ["hello"]);
}

#[test]
fn a_bot_in_no_channel_is_told_how_to_be_invited() {
    let scene = Scene::with(&["hello"]);
    scene.workspace().channels.iter_mut().for_each(|channel| channel.has_bot = false);
    scene.connect(&[]).succeeds().says("/invite");
    scene.workspace().channel(GENERAL).has_bot = true;
    assert_eq!(scene.synced().texts(), ["hello"]);
}

#[test]
fn a_wrong_token_is_refused_and_nothing_is_saved() {
    let scene = Scene::new();
    scene.workspace().api.token = "xoxb-another";
    scene.connect(&[]).exits(2).says("token");
    scene.agent.run(&["status", NAME]).exits(2);
}

#[test]
fn each_missing_scope_is_named_with_the_way_to_add_it() {
    for missing in ["channels:history", "channels:read", "users:read"] {
        let scene = Scene::new();
        scene.workspace().api.scopes.retain(|&scope| scope != missing);
        scene.connect(&[]).exits(2).says(missing).says("install");
    }
}

#[test]
fn a_required_option_is_asked_for() {
    let scene = Scene::new();
    scene.reconnect(&[]).exits(2).says("token");
    scene.agent.run(&["connect", "slack-export"]).exits(2).says("path");
}

#[test]
fn an_unknown_option_suggests_the_nearest() {
    Scene::new().connect(&["excludeChanels=random"]).exits(2).says("excludeChannels");
}

#[test]
fn an_unknown_connector_is_refused() {
    Agent::new().run(&["connect", "slak"]).exits(2).says("slack");
}

#[test]
fn a_bad_value_is_refused_by_the_name_of_its_option() {
    let scene = Scene::new();
    for option in [
        "threadLookbackDays=-1",
        "sweepCalls=many",
        "maxBodyLength=long",
        "excludeBots=maybe",
        "since=2024-13-01",
        "until=03/04/2024",
        "apiUrl=not a url",
    ] {
        scene.connect(&[option]).exits(2).says(option.split('=').next().unwrap());
    }
}

#[test]
fn dates_in_the_wrong_order_are_refused() {
    Scene::new().connect(&["since=2024-05-01", "until=2024-04-01"]).exits(2).says("since");
}

#[test]
fn a_name_cannot_lead_out_of_the_data_folder() {
    let scene = Scene::new();
    scene.agent.write("export.zip", scene.export().zip());
    let command = ["connect", "slack-export", "-o", "path=export.zip", "--name", "../escaped"];
    scene.agent.run(&command).exits(2);
    assert!(!scene.agent.path("escaped").exists());
}

#[test]
fn a_folder_that_cannot_be_written_is_found_at_connect() {
    let scene = Scene::new();
    scene.agent.write("out", "a file where the folder should be");
    assert_ne!(scene.connect(&[]).says("out").code, Some(0));
    scene.agent.run(&["status", NAME]).exits(2);
}

#[test]
fn a_destination_with_runs_that_the_store_does_not_know_is_refused() {
    let scene = Scene::with(&["hello"]);
    scene.share(&[]);
    let mut other = scene.elsewhere();
    other.destination = scene.agent.path("out").display().to_string();
    other.connect(&[]).exits(2);
}
