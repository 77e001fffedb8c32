//! Only what was chosen is read.

use crate::support::*;

/// Each conversation holds one message, which names it.
fn scene() -> Scene {
    let scene = Scene::new();
    let ids = [GENERAL, RANDOM, LOBBY, BOARD, DIRECT, GROUP];
    for (id, text) in
        ids.into_iter().zip(["general", "random", "lobby", "board", "direct", "group"])
    {
        scene.workspace().post(id, ANNIKA, text);
    }
    scene
}

fn scene_with_every_scope() -> Scene {
    let scene = scene();
    let scopes = ["groups:read", "groups:history", "im:read", "im:history", "mpim:read"];
    scene.workspace().api.scopes.extend(scopes.into_iter().chain(["mpim:history"]));
    scene
}

fn reads_of(scene: &Scene, channel: &str) -> usize {
    scene.slack.count(|call| call.is_about(channel) && (call.is(HISTORY) || call.is(REPLIES)))
}

#[test]
fn by_default_only_public_channels_with_the_bot_are_touched() {
    let scene = scene_with_every_scope();
    scene.connect(&[]).succeeds();
    assert_eq!(scene.synced().texts(), ["general", "random"]);
    for channel in [LOBBY, BOARD, DIRECT, GROUP] {
        assert_eq!(scene.slack.count(|call| call.is_about(channel)), 0, "{channel}");
    }
}

#[test]
fn an_archived_channel_is_read() {
    let scene = scene();
    scene.workspace().channel(RANDOM).is_archived = true;
    assert_eq!(scene.share(&[]).texts(), ["general", "random"]);
}

#[test]
fn channels_can_be_chosen_by_name_or_id() {
    for choice in ["random", "#random", RANDOM] {
        let scene = scene();
        scene.connect(&[&format!("channels={choice}")]).succeeds();
        assert_eq!(scene.synced().texts(), ["random"], "{choice}");
        assert_eq!(reads_of(&scene, GENERAL), 0);
    }
}

#[test]
fn an_exclusion_wins_over_an_inclusion() {
    let scene = scene();
    scene.connect(&["channels=general,random", &format!("excludeChannels={RANDOM}")]).succeeds();
    assert_eq!(scene.synced().texts(), ["general"]);
    assert_eq!(reads_of(&scene, RANDOM), 0);
}

#[test]
fn a_channel_that_matches_nothing_is_refused() {
    for option in ["channels=genral", "excludeChannels=genral"] {
        let scene = scene();
        scene.connect(&[option]).exits(2).says("genral");
        scene.connect_export(&scene.export(), &[option]).exits(2).says("genral");
    }
}

#[test]
fn a_channel_can_be_excluded_before_the_bot_is_invited() {
    let scene = scene();
    scene.share(&["excludeChannels=lobby"]);
    scene.workspace().channel(LOBBY).has_bot = true;
    assert_eq!(scene.synced().texts(), ["general", "random"]);
}

#[test]
fn an_inclusion_follows_the_channel_and_not_its_name() {
    let scene = scene();
    scene.connect(&["channels=general"]).succeeds();
    scene.workspace().channel(GENERAL).name = "everyone".into();
    scene.workspace().channel(RANDOM).name = "general".into();
    assert_eq!(scene.synced().texts(), ["general"]);
}

#[test]
fn an_exclusion_holds_when_the_name_changes() {
    let scene = scene();
    scene.connect(&["excludeChannels=random"]).succeeds();
    scene.workspace().channel(RANDOM).name = "chatter".into();
    assert_eq!(scene.synced().texts(), ["general"]);
}

#[test]
fn an_exclusion_holds_when_the_id_changes() {
    let scene = scene();
    scene.connect(&[&format!("excludeChannels={RANDOM}")]).succeeds();
    scene.workspace().channel(RANDOM).id = "C09NEW0ID00".into();
    assert_eq!(scene.synced().texts(), ["general"]);
}

#[test]
fn a_private_channel_given_by_id_needs_only_its_history_scope() {
    let scene = scene();
    scene.grant("groups:history");
    let output = scene.share(&[&format!("channels={GENERAL},{BOARD}")]);
    assert_eq!(output.texts(), ["general", "board"]);
    assert_eq!(output.message("board")["channel_name"], Value::Null);
    assert_ne!(output.message("board")["channel_type"], "public_channel");
}

#[test]
fn a_private_channel_without_its_scope_is_refused() {
    scene().connect(&[&format!("channels={BOARD}")]).exits(2).says("groups:history");
}

#[test]
fn each_kind_of_conversation_has_its_type_and_direct_ones_have_no_name() {
    let scene = scene_with_every_scope();
    let choice = format!("channels=general,board,{DIRECT},{GROUP}");
    let from_export = scene.elsewhere().share_export(&scene.export(), &[&choice]);
    for output in [scene.share(&[&choice]), from_export] {
        let types = ["public_channel", "private_channel", "im", "mpim"];
        assert_eq!(output.column("channel_type"), types);
        let names = [json!("general"), json!("board"), Value::Null, Value::Null];
        assert_eq!(output.column("channel_name"), names);
    }
}

#[test]
fn a_bot_invited_later_brings_the_whole_history_and_the_summary_says_so() {
    let scene = scene();
    scene.workspace().pass(DAY * 400);
    scene.share(&["sweepCalls=0"]);
    scene.workspace().channel(LOBBY).has_bot = true;
    let new_channels = scene.summary()["new_channels"].to_string();
    assert!(new_channels.contains("lobby") && !new_channels.contains("general"), "{new_channels}");
    assert_eq!(scene.output().last_run().texts(), ["lobby"]);
}

#[test]
fn a_channel_that_turns_private_is_not_read_until_it_is_chosen_again() {
    for options in [&[][..], &["channels=general,random"]] {
        let scene = scene_with_every_scope();
        scene.share(options);
        scene.workspace().channel(RANDOM).kind = Kind::Private;
        scene.workspace().post(RANDOM, ANNIKA, "in confidence");
        scene.sync().says("random");
        assert_eq!(reads_of(&scene, RANDOM), 0);
        assert_eq!(scene.output().texts(), ["general", "random"]);

        scene.reconnect(&[&format!("channels={GENERAL},{RANDOM}")]).succeeds();
        assert_eq!(scene.synced().texts(), ["general", "random", "in confidence"]);
    }
}

#[test]
fn changing_another_option_does_not_choose_a_channel_that_turned_private() {
    let scene = scene_with_every_scope();
    scene.share(&["channels=general,random"]);
    scene.workspace().channel(RANDOM).kind = Kind::Private;
    scene.workspace().post(RANDOM, ANNIKA, "in confidence");
    scene.reconnect(&["sweepCalls=7"]).succeeds();
    scene.sync();
    assert_eq!(scene.output().texts(), ["general", "random"]);
}

#[test]
fn a_channel_that_loses_the_bot_is_reported_and_keeps_its_rows() {
    let scene = scene();
    scene.share(&[]);
    scene.workspace().channel(RANDOM).has_bot = false;
    scene.sync().says("random");
    scene.agent.run(&["sync", "--full"]);
    let output = scene.output();
    assert_eq!(output.runs.len(), 2);
    assert_eq!(output.texts(), ["general", "random"]);
}
