//! The owner's own scrubbing rules reach the scrubber, and `scrub` offers it as a filter.

use crate::support::*;
use crate::text::assert_sent_as;

#[track_caller]
fn assert_changed_by(option: &str, text: &str, without: &str, with: &str) {
    assert_sent_as(&[], &[(text, without)]);
    assert_sent_as(&[option], &[(text, with)]);
}

fn scrub(agent: &Agent, args: &[&str], input: &str) -> String {
    agent.start_with_input(&[&["scrub"], args].concat(), input).wait().succeeds().stdout
}

#[test]
fn extra_names_come_from_a_list_a_text_file_or_a_spreadsheet() {
    for option in ["Ilse Zorblatt,Oona Pirttimaa", "file:names.txt", "file:names.csv"] {
        let scene = Scene::with(&["the zorblatt report on sales"]);
        scene.agent.write("names.txt", "Oona Pirttimaa\r\nIlse Zorblatt\r\n");
        scene.agent.write("names.csv", "First Name,Last Name,Team\nIlse,Zorblatt,Sales\n");
        let output = scene.share(&[&format!("extraNames={option}")]);
        assert_eq!(output.texts(), ["the [PERSON] report on sales"], "{option}");
    }
}

#[test]
fn the_file_of_names_is_read_on_every_run() {
    let scene = Scene::with(&["the zorblatt report"]);
    scene.agent.write("names.txt", "Oona Pirttimaa\n");
    assert_eq!(scene.share(&["extraNames=file:names.txt"]).texts(), ["the zorblatt report"]);
    scene.agent.write("names.txt", "Oona Pirttimaa\nIlse Zorblatt\n");
    scene.workspace().post(GENERAL, ANNIKA, "another zorblatt report");
    assert_eq!(scene.synced().texts()[1], "another [PERSON] report");
}

#[test]
fn a_kept_word_stays_alone_but_not_in_a_full_name() {
    let text = "Quintero is down, says Marisol Quintero";
    let [without, with] =
        ["[PERSON]", "Quintero"].map(|it| format!("{it} is down, says [PERSON_*]"));
    assert_changed_by("keepWords=Quintero", text, &without, &with);
}

#[test]
fn strict_names_replaces_ordinary_words_too() {
    let scene = Scene::with(&["we will ship it"]);
    scene.workspace().rename_member(TOBIAH, "Will Okonkwo");
    assert_eq!(scene.elsewhere().share(&[]).texts(), ["we will ship it"]);
    assert_eq!(scene.share(&["strictNames=true"]).texts(), ["we [PERSON] ship it"]);
}

#[test]
fn terms_and_patterns_are_redacted() {
    let text = "close bluebird for staff-0042";
    assert_changed_by("redactTerms=Bluebird", text, text, "close [REDACTED] for staff-0042");
    assert_sent_as(&[r"redactPatterns=staff-\d{2,4}"], &[(text, "close bluebird for [REDACTED]")]);
}

#[test]
fn a_bad_pattern_is_refused_at_connect() {
    for option in ["redactPatterns", "excludeMatching"] {
        Scene::new().connect(&[&format!("{option}=(unclosed")]).exits(2).says(option);
    }
}

#[test]
fn a_message_that_matches_is_left_out() {
    let scene = Scene::with(&["lunch plans", "salary review"]);
    assert_eq!(scene.share(&["excludeMatching=salary"]).texts(), ["lunch plans"]);
}

#[test]
fn text_none_sends_the_structure_alone() {
    let scene = Scene::new();
    scene.workspace().thread(GENERAL, ANNIKA, ["question", "answer"]);
    let output = scene.share(&["text=none"]);
    assert_eq!(output.column("position_in_thread"), [0, 1]);
    assert_eq!(output.only_episode()["turns"].as_array().unwrap().len(), 2);
    assert!(!output.ever_held("question") && !output.ever_held("answer"));
}

#[test]
fn scrub_filters_its_input_with_a_file_of_names() {
    let agent = Agent::new();
    agent.write("names.txt", "Ilse Zorblatt\n");
    let output =
        scrub(&agent, &["--names", "names.txt"], "the zorblatt report\n\nhelp@vendor.test\n");
    assert_eq!(output, "the [PERSON] report\n\n[EMAIL]\n");
}

#[test]
fn scrub_gives_the_tokens_of_a_connection() {
    let scene = Scene::with(&["ask Tobiah Okonkwo"]);
    let sent = scene.share(&[]).column("text").remove(0);
    assert_eq!(scrub(&scene.agent, &["--roster", NAME], "ask Tobiah Okonkwo\n").trim_end(), sent);
}
