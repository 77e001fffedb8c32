//! Options that leave messages out.

use crate::support::*;

fn scene_with_addresses(texts: &[&str]) -> Scene {
    let scene = Scene::with(texts);
    scene.grant("users:read.email");
    scene
}

#[test]
fn an_excluded_domain_covers_senders_mentions_addresses_and_subdomains() {
    let scene = scene_with_addresses(&[
        "kept",
        &format!("ask <@{PRIYANKA}>"),
        "mail <mailto:counsel@partner.test|the lawyers>",
        "mail COUNSEL@EU.PARTNER.TEST",
        "kept too: sales@notpartner.test",
    ]);
    scene.workspace().post(GENERAL, PRIYANKA, "privileged");
    let output = scene.share(&["excludeDomains=partner.test"]);
    assert_eq!(output.texts(), ["kept", "kept too: [EMAIL]"]);
    assert_eq!(output.rows("chat_participant").len(), 2);
}

#[test]
fn a_full_name_is_a_mention_once_the_person_is_known_and_is_only_removed_before() {
    let scene = scene_with_addresses(&["first ask Priyanka Raghunathan"]);
    scene.workspace().post(GENERAL, PRIYANKA, "privileged");
    assert_eq!(scene.share(&["excludeDomains=partner.test"]).texts(), ["first ask [PERSON]"]);
    scene.workspace().post(GENERAL, ANNIKA, "then ask Priyanka Raghunathan");
    assert_eq!(scene.synced().texts(), ["first ask [PERSON]"]);
    scene.agent.run(&["sync", "--full"]).succeeds();
    assert!(scene.output().texts().is_empty());
}

#[test]
fn a_skipped_reply_is_in_no_episode_which_is_then_incomplete() {
    let scene = scene_with_addresses(&[]);
    let question = scene.workspace().post(GENERAL, ANNIKA, "question");
    scene.workspace().reply(question, PRIYANKA, "privileged");
    scene.workspace().reply(question, TOBIAH, "answer");
    let output = scene.share(&["excludeDomains=partner.test"]);
    assert_eq!(output.turns(), ["question", "answer"]);
    assert_eq!(output.column("position_in_thread"), [0, 1]);
    assert_eq!(output.only_episode()["is_complete"], false);
    assert!(!output.ever_held("privileged"));
}

#[test]
fn a_person_whose_address_is_hidden_counts_as_excluded_but_a_bot_does_not() {
    let scene = scene_with_addresses(&["kept"]);
    scene.workspace().member(TOBIAH).email = None;
    for (user, text) in [(TOBIAH, "hidden"), ("U0GHOST0001", "unknown"), (DEPLOY_BOT, "beep")] {
        scene.workspace().post(GENERAL, user, text);
    }
    assert_eq!(scene.share(&["excludeDomains=partner.test"]).texts(), ["kept", "beep"]);
}

#[test]
fn personal_domains_can_be_excluded() {
    let scene = scene_with_addresses(&["kept", "mail no.such.person.0@outlook.com"]);
    scene.workspace().member(TOBIAH).email = Some("no.such.person.1@gmail.com".into());
    scene.workspace().post(GENERAL, TOBIAH, "personal");
    assert_eq!(scene.share(&["excludePersonalDomains=true"]).texts(), ["kept"]);
}

#[test]
fn domain_rules_are_refused_without_addresses() {
    let scene = Scene::with(&["hello"]);
    scene.workspace().members.iter_mut().for_each(|member| member.email = None);
    for rule in ["excludeDomains=partner.test", "excludePersonalDomains=true"] {
        scene.connect(&[rule]).exits(2).says("users:read.email");
        scene.connect_export(&scene.export(), &[rule]).exits(2).says("address");
    }
}

#[test]
fn domain_rules_stop_a_sync_that_has_lost_the_scope() {
    let scene = scene_with_addresses(&["hello"]);
    scene.share(&["excludeDomains=partner.test"]);
    scene.workspace().api.scopes.retain(|&scope| scope != "users:read.email");
    scene.sync().exits(2).says("users:read.email");
    assert_eq!(scene.output().runs.len(), 1);
}

#[test]
fn bots_are_shared_unless_excluded() {
    let scene = Scene::with(&["human"]);
    scene.workspace().post(GENERAL, DEPLOY_BOT, "bot user");
    scene.workspace().post(GENERAL, "USLACKBOT", "reminder");
    let webhook = json!({"subtype": "bot_message", "bot_id": "B0HOOK0001", "text": "webhook"});
    scene.workspace().post_fields(GENERAL, webhook);
    assert_eq!(scene.elsewhere().share(&[]).texts(), ["human", "bot user", "reminder", "webhook"]);
    assert_eq!(scene.share(&["excludeBots=true"]).texts(), ["human"]);
}

#[test]
fn dates_are_inclusive_in_utc_and_a_thread_begun_earlier_is_left_out() {
    let scene = Scene::new();
    let at = |time| {
        let mut workspace = scene.workspace();
        workspace.now = Ts::at(time);
        workspace
    };
    let early = at("2024-03-31T23:59:59.999999Z").post(GENERAL, ANNIKA, "too early");
    let first = at("2024-04-01T00:00:00Z").post(GENERAL, ANNIKA, "first");
    at("2024-04-10T12:00:00Z").broadcast(early, TOBIAH, "in an early thread");
    at("2024-04-30T23:59:59.999999Z").post(GENERAL, ANNIKA, "last");
    at("2024-05-01T00:00:00Z").post(GENERAL, ANNIKA, "too late");
    scene.workspace().reply(first, TOBIAH, "a late reply");

    let dates = ["since=2024-04-01", "until=2024-04-30"];
    assert_eq!(scene.elsewhere().share_export(&scene.export(), &dates).texts(), ["first", "last"]);
    assert_eq!(scene.share(&dates).texts(), ["first", "last"]);
}
