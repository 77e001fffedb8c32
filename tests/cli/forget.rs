//! `forget`, `excludePeople` and `whois`.

use std::fs;

use crate::support::{output::string, *};

/// A thread of Annika's, in which Tobiah replies and is mentioned.
fn conversation() -> (Scene, Posted) {
    let scene = Scene::new();
    let question = scene.workspace().post(GENERAL, ANNIKA, &format!("question for <@{TOBIAH}>"));
    let answer = scene.workspace().reply(question, TOBIAH, "a regrettable answer");
    scene.workspace().reply(question, MARISOL, "thanks Okonkwo");
    scene.workspace().post(RANDOM, MARISOL, "lunch");
    (scene, answer)
}

fn forget(scene: &Scene, what: &[&str]) -> Outcome {
    scene.agent.run(&[&["forget", "--yes"], what].concat())
}

fn link(message: Posted) -> String {
    let digits = message.ts.to_string().replace('.', "");
    format!("https://acme.slack.com/archives/{GENERAL}/p{digits}?thread_ts=1.2&cid={GENERAL}")
}

fn assert_tobiah_is_absent(scene: &Scene) {
    let output = scene.output();
    assert_eq!(output.texts(), ["question for [PERSON]", "thanks [PERSON]", "lunch"]);
    assert_eq!(output.turns(), ["question for [PERSON]", "thanks [PERSON]"]);
    assert_eq!(output.only_episode()["is_complete"], false);
    assert_eq!(output.message("thanks")["position_in_thread"], 1);
    assert_eq!((output.rows("chat_participant").len(), output.rows("chat_user").len()), (3, 4));
    scene.agent.run(&["verify", "--from", "out/acme"]).succeeds();
}

#[test]
fn a_person_is_withdrawn_with_no_source_and_stays_out_of_a_full_sync() {
    let (scene, _) = conversation();
    assert_eq!(scene.share(&[]).rows("chat_user").len(), 5);
    forget(&scene, &["--person", "Tobiah Okonkwo"]).succeeds().says("1 message").says("compact");
    assert_eq!(scene.slack.take_log().len(), 0);
    assert_tobiah_is_absent(&scene);

    assert!(scene.agent.has_on_disk("regrettable"));
    scene.agent.run(&["compact"]).succeeds();
    scene.workspace().post(GENERAL, TOBIAH, "regrettable again");
    scene.sync().succeeds().says("nothing new");
    scene.agent.run(&["sync", "--full"]).succeeds();
    assert_tobiah_is_absent(&scene);
    assert!(!scene.agent.has_on_disk("regrettable"));
    scene.agent.run(&["status"]).succeeds().says("1 person").never_says("okonkwo");
}

#[test]
fn a_message_stays_out_even_when_it_is_edited() {
    let (scene, answer) = conversation();
    scene.share(&[]);
    forget(&scene, &["--message", &link(answer)]).succeeds();
    scene.workspace().edit(answer, "regrettable still");
    scene.agent.run(&["sync", "--full"]).succeeds();
    assert_eq!(scene.output().texts(), ["question for [PERSON_*]", "thanks [PERSON]", "lunch"]);
    scene.agent.run(&["preview"]).succeeds().says("forgotten");
}

#[test]
fn a_channel_is_never_read_again_whatever_the_options_say() {
    let (scene, _) = conversation();
    scene.share(&[]);
    forget(&scene, &["--channel", GENERAL]).succeeds().says("3 messages");
    assert_eq!(scene.output().texts(), ["lunch"]);
    scene.reconnect(&["channels=general,random"]).succeeds();
    let output = scene.synced();
    assert_eq!((output.texts(), output.rows("episode").len()), (vec!["lunch".to_owned()], 0));
    assert_eq!(scene.slack.count(|request| request.is_about(GENERAL)), 0);
}

#[test]
fn it_shares_nothing_new_and_the_next_sync_still_does() {
    let (scene, answer) = conversation();
    scene.share(&[]);
    scene.workspace().reply(answer, ANNIKA, "only in a dry run");
    scene.agent.run(&["sync", "--dry-run"]).succeeds();
    forget(&scene, &["--message", &link(answer)]).succeeds();
    assert!(!scene.output().ever_held("dry run"));
    assert_eq!(scene.synced().turns()[1..], ["thanks [PERSON]", "only in a dry run"]);
}

#[test]
fn a_waiting_run_is_not_delivered_and_a_failed_withdrawal_is_finished_by_sync() {
    let (mut scene, _) = conversation();
    let receiver = scene.deliver_over_http();
    scene.connect(&[]).succeeds();
    receiver.fail_always("out", Fault::Status(500));
    scene.sync().exits(1);
    forget(&scene, &["--person", TOBIAH]).exits(1).says("next sync");
    receiver.heal();
    assert!(!scene.synced().ever_held("regrettable"));
    assert_eq!(scene.output().turns(), ["question for [PERSON]", "thanks [PERSON]"]);
}

#[test]
fn it_asks_first_and_refuses_what_is_unclear() {
    let (scene, _) = conversation();
    scene.workspace().members.push(Member::new("U0NEWCOMER1", "Tobiah Zorblatt"));
    scene.share(&[]);
    scene.agent.run(&["forget", "--person", TOBIAH]).exits(2).says("--yes");
    scene.agent.run(&["disconnect", NAME]).exits(2).says("--yes");
    forget(&scene, &["--person", "Tobiah"]).exits(2).says("2 people").never_says("tobiah");
    forget(&scene, &["--person", "Nemo"]).exits(2).says("nobody");
    forget(&scene, &["--channel", LOBBY]).exits(2).says("never shared");
    forget(&scene, &["--message", "https://acme.slack.com/archives/C1"]).exits(2).says("Copy link");
    assert_eq!(scene.synced().runs.len(), 1);
}

#[test]
fn someone_who_opts_out_is_never_sent() {
    for entry in ["Okonkwo Tobiah", "@tobiah.okonkwo", TOBIAH, "file:out.csv"] {
        let (scene, _) = conversation();
        scene.agent.write("out.csv", "Opt-outs\nLast name;First name\nOKONKWO;Tobiah\n");
        assert!(!scene.share(&[&format!("excludePeople={entry}")]).ever_held("regrettable"));
        assert_tobiah_is_absent(&scene);
        scene.reconnect(&["excludePeople="]).succeeds();
        scene.sync().succeeds();
        scene.assert_matches_fresh_sync();
    }
    let typo = Scene::new().connect(&["excludePeople=Annika Lindqvist,Tobias Okonkwo"]);
    typo.exits(2).says("entry 2").never_says("okonkwo");
}

#[test]
fn whois_answers_both_ways_and_its_table_is_safe_in_a_spreadsheet() {
    let (scene, _) = conversation();
    scene.workspace().members.push(Member::new("U0NEWCOMER1", "=cmd|'x';+1\u{1b}[2J"));
    let output = scene.share(&[]);
    let token = format!("[PERSON_{}]", string(&output.message("lunch")["sender_id"]));
    scene.agent.run(&["whois", &token]).succeeds().says("Marisol Quintero").says(MARISOL);
    scene.agent.run(&["whois", NAME, "quintero"]).succeeds().says(&token);
    scene.agent.run(&["whois", "nemo"]).exits(2);
    let table = scene.agent.run(&["whois", "--all"]).succeeds().says(&token);
    let table = table.says(",'=cmd|'x';'+1").never_says("\u{1b}").stdout;
    assert_eq!(table.lines().count(), 7);
}

#[test]
fn a_copy_of_the_data_folder_carries_the_pseudonyms_and_who_is_forgotten() {
    let (mut scene, _) = conversation();
    scene.destination = scene.agent.path("out").display().to_string();
    scene.share(&["key="]);
    forget(&scene, &["--person", TOBIAH]).succeeds();

    let laptop = Agent::new();
    fs::create_dir_all(laptop.path("home/acme")).unwrap();
    for file in agent::files_under(&scene.agent.path("home/acme")) {
        fs::copy(&file, laptop.path("home/acme").join(file.file_name().unwrap())).unwrap();
    }
    laptop.run(&["sync", "--full"]).succeeds();
    assert_tobiah_is_absent(&scene);
}

#[test]
fn no_name_of_a_channel_or_a_bot_still_points_at_someone_forgotten() {
    let (scene, _) = conversation();
    scene.workspace().channel(RANDOM).name = "tobiah-okonkwo-onboarding".into();
    scene.workspace().member(DEPLOY_BOT).real_name = "Tobiah Okonkwo's helper".into();
    let id = string(&scene.share(&[]).message("a regrettable")["sender_id"]).to_owned();
    forget(&scene, &["--person", TOBIAH]).succeeds();
    scene.agent.run(&["compact"]).succeeds();
    assert!(!scene.output().ever_held(&format!("PERSON_{id}")));
}

#[test]
fn compact_finishes_a_withdrawal_that_was_cut_short() {
    let (scene, _) = conversation();
    scene.share(&[]);
    scene.agent.write("home/acme/outbox", "in the way");
    forget(&scene, &["--person", TOBIAH]).exits(1);
    fs::remove_file(scene.agent.path("home/acme/outbox")).unwrap();
    scene.agent.run(&["compact"]).succeeds();
    assert!(!scene.output().ever_held("regrettable"));
}
