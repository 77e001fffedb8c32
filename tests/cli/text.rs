//! `text` is what a person saw, less what must never be sent.

use crate::support::*;

/// Asserts what each message becomes.
#[track_caller]
pub fn assert_sent_as(options: &[&str], cases: &[(&str, &str)]) {
    let (posted, expected): (Vec<_>, Vec<_>) = cases.iter().copied().unzip();
    assert_eq!(Scene::with(&posted).share(options).texts(), expected);
}

fn share_fields(fields: Value) -> Output {
    let scene = Scene::new();
    scene.workspace().post_fields(GENERAL, fields);
    scene.share(&[])
}

#[test]
fn escapes_are_undone_once_and_layout_is_kept() {
    let styled = "*bold* _soft_ ~gone~ `code` :tada:\n```\nfn main() {}\n```";
    let cases = [
        ("1 &lt; 2 &amp;&amp; 3 &gt; 2", "1 < 2 && 3 > 2"),
        ("write &amp;lt; for it", "write &lt; for it"),
        ("&lt;!here&gt; is the syntax", "<!here> is the syntax"),
        ("a stray < stays", "a stray < stays"),
        (styled, styled),
    ];
    assert_sent_as(&[], &cases);
}

#[test]
fn special_mentions_read_as_they_did() {
    let cases = [
        ("<!here> <!channel|channel> look", "@here @channel look"),
        ("due <!date^1700000000^{date}|14 November>", "due 14 November"),
    ];
    assert_sent_as(&[], &cases);
}

#[test]
fn a_link_becomes_its_label_and_registrable_domain() {
    let cases = [
        ("<https://git.example.com/team/repo/pull/7>", "[LINK example.com]"),
        ("<https://git.example.com/pull/7|the fix>", "the fix [LINK example.com]"),
        ("<https://git.example.com/pull/7|git.example.com/pull/7>", "[LINK example.com]"),
        ("<https://www.lindqvist.test/blog>", "[LINK]"),
    ];
    assert_sent_as(&[], &cases);
}

#[test]
fn keep_links_keeps_the_chosen_domains_scrubbed() {
    let cases = [
        ("<https://git.example.com/pull/7?a=1&amp;b=2>", "https://git.example.com/pull/7?a=1&b=2"),
        ("<https://example.com/okonkwo/notes>", "https://example.com/[PERSON]/notes"),
        ("<https://notexample.test/pull/7>", "[LINK notexample.test]"),
    ];
    assert_sent_as(&["keepLinks=example.com,example.test"], &cases);
}

#[test]
fn a_link_into_slack_is_never_kept() {
    let permalink = format!("<https://acme.slack.com/archives/{BOARD}/p1700000000000100>");
    let output = Scene::with(&["<https://docs.test/guide>", &permalink]).share(&["keepLinks=*"]);
    assert_eq!(output.texts()[0], "https://docs.test/guide");
    assert!(output.texts()[1].starts_with("[LINK") && !output.ever_held("archives"));
}

#[test]
fn a_channel_that_is_not_shared_is_not_named() {
    let text = format!("<#{RANDOM}|random> <#{RANDOM}> <#{BOARD}|board> <#{LOBBY}|lobby>");
    assert_sent_as(&[], &[(&text, "#random #random [CHANNEL] [CHANNEL]")]);
}

#[test]
fn an_app_post_is_read_from_its_attachments() {
    let attachment = json!({
        "pretext": "Build finished", "title": "nightly", "text": "started by Lindqvist",
        "fields": [{"title": "Result", "value": "passed"}],
    });
    let post =
        json!({"subtype": "bot_message", "bot_id": "B0CI000001", "attachments": [attachment]});
    let text = &share_fields(post).texts()[0];
    for part in ["Build finished", "nightly", "started by [PERSON]", "Result", "passed"] {
        assert!(text.contains(part), "{text}");
    }
}

#[test]
fn an_app_post_is_read_from_its_blocks() {
    let blocks = json!([
        {"type": "header", "text": {"type": "plain_text", "text": "Incident opened"}},
        {"type": "section", "text": {"type": "mrkdwn", "text": format!("paging <@{TOBIAH}>")}},
    ]);
    let post =
        json!({"user": DEPLOY_BOT, "bot_id": "B06N4Q7S8UF", "text": "alert", "blocks": blocks});
    assert_eq!(share_fields(post).texts(), ["Incident opened\npaging [PERSON_*]"]);
}

#[test]
fn the_blocks_of_a_person_do_not_repeat_the_text() {
    let section =
        json!({"type": "rich_text_section", "elements": [{"type": "text", "text": "hi"}]});
    let blocks = json!([{"type": "rich_text", "elements": [section]}]);
    let output = share_fields(json!({"user": ANNIKA, "text": "hi", "blocks": blocks}));
    assert_eq!(output.texts(), ["hi"]);
}

#[test]
fn a_quoted_message_is_never_sent_whoever_forwards_it() {
    for (user, flag) in [(ANNIKA, "is_share"), (ANNIKA, "is_msg_unfurl"), (DEPLOY_BOT, "is_share")]
    {
        let quote =
            json!({flag: true, "text": "layoffs", "fallback": "layoffs", "channel_id": BOARD});
        let output = share_fields(json!({"user": user, "text": "look", "attachments": [quote]}));
        assert_eq!(output.texts(), ["look"]);
        assert!(flag != "is_share" || output.message("look")["is_shared"] == true);
    }
}

#[test]
fn a_link_preview_is_never_sent() {
    for user in [ANNIKA, DEPLOY_BOT] {
        let preview =
            json!({"from_url": "https://news.test/1", "title": "headline", "text": "gist"});
        let output = share_fields(json!({"user": user, "text": "news", "attachments": [preview]}));
        assert_eq!(output.texts(), ["news"]);
    }
}

#[test]
fn an_old_upload_loses_the_file_name_in_its_text() {
    let link = format!("<https://acme.slack.com/files/{ANNIKA}/F01/salaries.pdf|salaries.pdf>");
    let output = share_fields(json!({
        "subtype": "file_share", "user": ANNIKA, "text": format!("uploaded a file: {link}"),
        "file": {"id": "F01", "name": "salaries.pdf", "filetype": "pdf"},
    }));
    assert_eq!(output.texts(), ["uploaded a file: [FILE]"]);
    assert_eq!(output.column("file_count"), [1]);
}

#[test]
fn notices_and_unknown_subtypes_are_counted_and_not_sent() {
    let scene = Scene::new();
    for subtype in ["channel_join", "channel_topic", "invented_next_year", "me_message"] {
        let post = json!({"subtype": subtype, "user": ANNIKA, "text": subtype});
        scene.workspace().post_fields(GENERAL, post);
    }
    scene.connect(&[]).succeeds();
    let summary = scene.summary();
    let skipped = summary["skipped"].as_object().unwrap().values().filter_map(Value::as_u64);
    assert_eq!(skipped.sum::<u64>(), 3, "{summary}");
    assert_eq!(scene.output().texts(), ["me_message"]);
}

#[test]
fn a_long_text_is_cut_by_characters_and_marked() {
    let output = Scene::with(&["ééééé", "ééééééé"]).share(&["maxBodyLength=5"]);
    assert_eq!(output.texts(), ["ééééé"; 2]);
    assert_eq!(output.column("is_truncated"), [false, true]);
}

#[test]
fn a_cut_never_splits_a_token_or_makes_a_name() {
    let mention = format!("over to <@{TOBIAH}> now");
    let output = Scene::with(&[&mention, "the tobiahselector"]).share(&["maxBodyLength=10"]);
    assert_eq!(output.texts()[0].trim_end(), "over to");
    assert!(output.texts()[1].starts_with("the") && !output.ever_held("tobiah"));
}

#[test]
fn the_default_limit_is_20000_characters() {
    let output = Scene::with(&[&"1".repeat(20_000), &"1".repeat(20_001)]).share(&[]);
    assert_eq!(output.column("is_truncated"), [false, true]);
}
