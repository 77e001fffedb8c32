//! Names do not leave. The scrubber has tests of its own; these check that it is wired to everything.

use crate::support::*;
use crate::text::assert_sent_as;

#[test]
fn each_form_of_a_name_is_replaced_and_other_words_are_not() {
    let (mention, bare_id) = (format!("hi <@{MARISOL}|mari>"), format!("user {TOBIAH} failed"));
    let cases = [
        (mention.as_str(), "hi [PERSON_*]"),
        (bare_id.as_str(), "user [PERSON_*] failed"),
        ("ask Annika Lindqvist first", "ask [PERSON_*] first"),
        ("ask @annika.lindqvist first", "ask [PERSON_*] first"),
        ("ask LINDQVÍST or tobz", "ask [PERSON] or [PERSON]"),
        ("Dmitri's old branch", "[PERSON]'s old branch"),
        ("see okonkwo_backup2", "see [PERSON]_backup2"),
        ("mail <mailto:help@vendor.test|help@vendor.test>", "mail [EMAIL]"),
        ("the annual plan is ready", "the annual plan is ready"),
    ];
    assert_sent_as(&[], &cases);
}

#[test]
fn a_linked_token_is_the_id_of_the_person_meant() {
    let scene = Scene::with(&[&format!("<@{TOBIAH}> Tobiah Okonkwo tobiah.okonkwo@example.com")]);
    scene.grant("users:read.email");
    scene.workspace().post(GENERAL, TOBIAH, "yes");
    let output = scene.share(&[]);
    let token = output::string(&output.sender_of("yes")["name"]);
    assert_eq!(output.column("text")[0], [token; 3].join(" "));
}

#[test]
fn a_name_that_two_people_have_is_not_linked() {
    let scene = Scene::with(&["ask Tobiah Okonkwo"]);
    scene.workspace().member(MARISOL).real_name = "Tobiah Okonkwo".into();
    assert_eq!(scene.share(&[]).texts(), ["ask [PERSON]"]);
}

#[test]
fn text_that_imitates_a_token_is_defused() {
    assert_sent_as(&[], &[("[EMAIL] and [PERSON_okonkwo]", "(EMAIL) and (PERSON_[PERSON])")]);
}

#[test]
fn a_former_name_is_remembered() {
    let scene = Scene::with(&["hello"]);
    scene.share(&[]);
    scene.workspace().rename_member(MARISOL, "Marisol Etxeberria");
    scene.workspace().post(GENERAL, ANNIKA, "quintero is now etxeberria");
    assert_eq!(scene.synced().last_run().texts(), ["[PERSON] is now [PERSON]"]);
}

#[test]
fn a_name_found_only_on_a_later_message_is_removed_from_earlier_ones() {
    let scene = Scene::with(&["the zorblatt report"]);
    scene.workspace().pass(DAY * 3);
    let profile = json!({"real_name": "Marisol Zorblatt", "name": "marisol"});
    let post = json!({"user": MARISOL, "text": "hello", "user_profile": profile});
    scene.workspace().post_fields(RANDOM, post);
    for output in [scene.elsewhere().share_export(&scene.export(), &[]), scene.share(&[])] {
        assert_eq!(output.texts(), ["the [PERSON] report", "hello"]);
    }
}

#[test]
fn an_episode_sent_again_loses_the_names_learned_since() {
    let scene = Scene::new();
    let [first, _] = scene.workspace().thread(GENERAL, ANNIKA, ["the zorblatt report", "done"]);
    assert_eq!(scene.share(&[]).turns(), ["the zorblatt report", "done"]);
    scene.workspace().members.push(Member::new("U0NEWCOMER1", "Ilse Zorblatt"));
    scene.workspace().reply(first, TOBIAH, "thanks");
    assert_eq!(scene.synced().turns(), ["the [PERSON] report", "done", "thanks"]);
}

#[test]
fn channel_names_and_bot_names_are_scrubbed() {
    let scene = Scene::new();
    scene.workspace().channel(GENERAL).name = "ask-okonkwo".into();
    scene.workspace().member(DEPLOY_BOT).real_name = "Okonkwo helper".into();
    scene.workspace().thread(GENERAL, DEPLOY_BOT, [&format!("in <#{GENERAL}>"), "by okonkwo"]);
    let output = scene.share(&[]);
    assert_eq!(output.only_episode()["channel_name"], "ask-[PERSON]");
    assert_eq!(output.texts(), ["in #ask-[PERSON]", "by [PERSON]"]);
    assert!(!output.ever_held("okonkwo"));
}

#[test]
fn no_name_profile_field_or_slack_id_is_in_any_row() {
    let scene = Scene::new();
    scene.grant("users:read.email");
    let ids =
        [ANNIKA, TOBIAH, MARISOL, DMITRI, PRIYANKA, GENERAL, BOARD, scene.workspace().team_id];
    let text = format!("kept: {} <@{ANNIKA}> <#{BOARD}>", NAME_PARTS.join(" / "));
    scene.workspace().thread(GENERAL, PRIYANKA, [&text, &text.to_uppercase()]);
    for output in [scene.elsewhere().share_export(&scene.export(), &[]), scene.share(&[])] {
        assert!(output.turns()[0].starts_with("kept: [PERSON"));
        for hidden in NAME_PARTS.into_iter().chain(ids).chain(["Llamas"]) {
            assert!(!output.ever_held(hidden), "{hidden}");
        }
    }
}

#[test]
fn a_slack_id_typed_as_text_does_not_leave() {
    let team = cast::workspace().team_id;
    let output = Scene::with(&[&format!("posting to {BOARD} of {team} failed")]).share(&[]);
    assert!(output.texts()[0].starts_with("posting to "));
    assert!(!output.ever_held(BOARD) && !output.ever_held(team), "{:?}", output.texts());
}

#[test]
fn members_named_like_our_own_values_do_not_trip_the_gate() {
    let scene = Scene::new();
    for (id, name) in [("U0ODD000001", "Person Sender"), ("U0ODD000002", "Png Link")] {
        scene.workspace().members.push(Member::new(id, name));
    }
    let text = format!("<@{TOBIAH}> <https://example.com/a>");
    let post = json!({"user": ANNIKA, "text": text, "files": [{"id": "F01", "filetype": "png"}]});
    scene.workspace().post_fields(GENERAL, post);
    let output = scene.share(&[]);
    assert_eq!(output.texts(), ["[PERSON_*] [LINK example.com]"]);
    assert_eq!(output.column("file_types"), [json!(["png"])]);
}
