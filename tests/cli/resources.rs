//! The tables that `include` adds.

use crate::support::*;

pub const ALL: &str = "include=workspace,channels,groups,reactions,files,pins,bookmarks,canvases";
pub const TABLES: [&str; 9] = [
    "chat_workspace",
    "chat_channel",
    "chat_channel_member",
    "chat_user_group",
    "chat_reaction",
    "chat_file",
    "chat_pin",
    "chat_bookmark",
    "canvas",
];

/// Adds a canvas that a new thread of `channel` shares.
pub fn add_canvas(scene: &Scene, id: &str, channel: &'static str, body: &str) {
    let huddle = scene.workspace().post(channel, ANNIKA, &format!("huddle {}", id.to_lowercase()));
    let share = json!([{"ts": "1709999999.000100", "thread_ts": huddle.ts.to_string()}]);
    let file = json!({
        "id": id, "filetype": "quip", "title": "Notes with Okonkwo", "user": MARISOL,
        "created": 1_700_000_000, "updated": 1_700_000_100, "is_huddle_canvas": true,
        "channels": [channel], "shares": {"public": {channel: share}},
        "url_private": scene.slack.url(&format!("files/{id}")),
    });
    scene
        .workspace()
        .files
        .push((file, format!("<div class=\"quip-canvas-content\">{body}</div>")));
}

/// One of everything in #general, each with a name in it, and the same in a private channel.
pub fn furnished() -> (Scene, Posted) {
    let scene = Scene::new();
    for scope in ["usergroups:read", "pins:read", "bookmarks:read", "files:read"] {
        scene.grant(scope);
    }
    let mut posts = Vec::new();
    for (id, word) in [(GENERAL, "launch"), (BOARD, "merger")] {
        let mut workspace = scene.workspace();
        let post = workspace.post_fields(id, json!({
            "user": ANNIKA, "text": word,
            "reactions": [{"name": "okonkwo-dance", "users": [TOBIAH]}, {"name": "+1::skin-tone-3", "users": [PRIYANKA]}],
            "files": [{"id": "F0CV", "name": "Lindqvist CV.pdf", "filetype": "pdf", "size": 5_000_000_000_u64, "user": ANNIKA, "created": 1_700_000_000}],
        }));
        let channel = workspace.channel(id);
        channel.topic = format!("{word}: ask Quintero &amp; co");
        (channel.members, channel.pins) = (vec![ANNIKA, TOBIAH], vec![(post.ts, MARISOL)]);
        channel.bookmarks = vec![
            json!({"id": "Bk1", "title": format!("Vasquez on the {word}"), "link": "https://github.com/dvasquez"}),
        ];
        posts.push(post);
    }
    scene
        .workspace()
        .groups
        .push(json!({"id": "S01", "name": "Friends of Lindqvist", "users": [TOBIAH, ANNIKA]}));
    add_canvas(&scene, "F0BOARD", BOARD, "<p>merger</p>");
    scene
        .workspace()
        .files
        .push((json!({"id": "F0PDF", "filetype": "pdf", "channels": [GENERAL]}), "merger".into()));
    let notes = format!(
        "<h2>Attendees</h2><p><control><a>@{PRIYANKA}</a></control></p><h2>Steps</h2>\
         <ul><li class='checked'>Raghu<b>nathan</b> signs the contract</li></ul>"
    );
    add_canvas(&scene, "F0NOTES", GENERAL, &notes);
    (scene, posts[0])
}

fn downloads(scene: &Scene) -> usize {
    scene.slack.take_log().iter().filter(|request| request.is("files")).count()
}

#[test]
fn every_table_loses_its_names_keeps_its_words_and_has_nothing_of_other_channels() {
    let (scene, _) = furnished();
    scene.connect(&[ALL]).succeeds();
    let output = scene.synced();
    assert_eq!(scene.slack.count(|request| request.is_about(BOARD)), 0);
    assert_eq!(downloads(&scene), 1);
    for word in NAME_PARTS.into_iter().chain(["merger", "CV", "skin", GENERAL, "F0NOTES"]) {
        assert!(
            !output.runs[0].rows.iter().any(|(_, row)| row.to_string().contains(word)),
            "{word}"
        );
    }
    assert!(NAME_PARTS.iter().all(|name| !output.ever_held(name)));

    let one = |table| {
        assert_eq!(output.rows(table).len(), 1, "{table}");
        output.rows(table)[0]
    };
    let message = output.message("launch");
    assert_eq!(one("chat_workspace")["name"], "Acme");
    assert_eq!(output.cells("chat_channel", "topic"), ["Llamas", "launch: ask [PERSON] & co"]);
    assert!(output.cells("chat_channel", "id").contains(&message["channel_id"]));
    assert_eq!(
        json!(output.cells("chat_channel_member", "user_id")),
        one("chat_user_group")["members"]
    );
    assert_eq!(one("chat_user_group")["name"], "Friends of [PERSON]");
    assert_eq!(output.cells("chat_reaction", "emoji"), ["+1", "[PERSON]-dance"]);
    assert_eq!(
        (&one("chat_file")["size"], &one("chat_file")["user_id"]),
        (&json!(5_000_000_000_u64), &message["sender_id"])
    );
    assert_eq!(one("chat_pin")["message_id"], message["id"]);
    assert_eq!(one("chat_bookmark")["title"], "[PERSON] on the launch");
    assert_eq!(one("chat_bookmark")["link"], "[LINK github.com]");

    let canvas = one("canvas");
    let attendee = output::string(&canvas["attendees"][0]);
    assert_eq!(
        canvas["text"],
        format!("## Attendees\n[PERSON_{attendee}]\n## Steps\n- [x] [PERSON] signs the contract")
    );
    assert_eq!(
        (&canvas["title"], &canvas["is_huddle_notes"]),
        (&json!("Notes with [PERSON]"), &json!(true))
    );
    assert_eq!(canvas["thread_id"], output.message("huddle")["id"]);
    scene.agent.run(&["verify"]).succeeds();
}

#[test]
fn without_include_nothing_more_is_asked_for_or_sent() {
    let (scene, _) = furnished();
    scene.connect(&[]).succeeds();
    assert_eq!(scene.summary()["rows"].as_object().unwrap().len(), 4);
    assert!(TABLES.iter().all(|table| scene.output().rows(table).is_empty()));
    let usual = ["auth.test", MEMBERS, USER_INFO, "users.conversations", HISTORY, REPLIES];
    assert_eq!(scene.slack.count(|request| !usual.iter().any(|method| request.is(method))), 0);
}

#[test]
fn changes_and_deletions_travel_and_nothing_else_is_sent_again() {
    let (scene, post) = furnished();
    scene.share(&[ALL, "format=parquet"]);
    scene.sync().succeeds().says("nothing new");
    assert_eq!(downloads(&scene), 0);

    {
        let mut workspace = scene.workspace();
        workspace.message(post).fields["reactions"] = json!([{"name": "eyes", "users": [MARISOL]}]);
        workspace.groups.clear();
        workspace.channel(GENERAL).members.pop();
        workspace.channel(GENERAL).bookmarks[0]["title"] = json!("Roadmap");
        let (file, body) = workspace.files.last_mut().unwrap();
        (file["updated"], *body) = (json!(1_700_000_200), body.replace("contract", "lease"));
    }
    let output = scene.synced();
    assert!(
        ["chat_message", "chat_file", "chat_pin"]
            .iter()
            .all(|it| output.last_run().rows(it).is_empty())
    );
    let fresh = scene.elsewhere().share(&[ALL]);
    TABLES.iter().for_each(|table| output.assert_same_table(&fresh, table, &[]));

    scene.workspace().channel(GENERAL).pins.clear();
    scene.workspace().delete(post);
    scene.workspace().files.clear();
    let output = scene.synced();
    assert!(
        ["chat_reaction", "chat_file", "chat_pin", "canvas"]
            .iter()
            .all(|it| output.rows(it).is_empty())
    );
    scene.agent.run(&["compact"]).succeeds();
    scene.agent.run(&["verify"]).succeeds();
    assert!(!scene.agent.has_on_disk("signs the"));

    scene.reconnect(&["include="]).succeeds();
    assert!(TABLES.iter().all(|table| scene.synced().rows(table).is_empty()));
}

#[test]
fn an_export_gives_the_same_rows_and_says_which_it_cannot() {
    let (scene, _) = furnished();
    let (from_api, other) = (scene.share(&[ALL, "channels=general"]), scene.elsewhere());
    other
        .connect_export(&scene.export(), &[ALL, "channels=general"])
        .succeeds()
        .says("workspace, groups, bookmarks, canvases");
    for table in ["chat_channel", "chat_channel_member", "chat_reaction", "chat_file", "chat_pin"] {
        other.synced().assert_same_table(&from_api, table, &[]);
    }
}

#[test]
fn connect_names_each_missing_scope_and_its_link_has_them() {
    let scene = Scene::new();
    let refusal = scene.connect(&["include=pins,canvases,reactions"]).exits(2);
    refusal.says("pins:read").says("files:read").says("pins%3Aread").never_says("bookmarks");
    scene.connect(&["include=huddles"]).exits(2).says("canvases");
}

#[test]
fn what_is_forgotten_or_skipped_takes_its_rows_along() {
    let (scene, post) = furnished();
    scene.share(&[ALL]);
    scene.agent.run(&["forget", "--yes", "--person", TOBIAH, "--person", PRIYANKA]).succeeds();
    let output = scene.output();
    assert_eq!(output.rows("chat_reaction").len() + output.rows("chat_channel_member").len(), 1);
    assert_eq!(output.cells("canvas", "attendees"), [json!([])]);
    assert!(!output.rows("canvas")[0].to_string().contains("PERSON_"));

    let message = format!("{GENERAL}/{}", post.ts);
    scene.agent.run(&["forget", "--yes", "--message", &message, "--person", MARISOL]).succeeds();
    for command in [&["verify"][..], &["sync", "--full"], &["verify"]] {
        scene.agent.run(command).succeeds();
        assert!(
            ["chat_file", "chat_pin", "canvas"].iter().all(|it| scene.output().rows(it).is_empty())
        );
    }

    let output = scene.elsewhere().share(&[ALL, "excludeMatching=^launch$,contract"]);
    assert!(["chat_reaction", "chat_pin", "canvas"].iter().all(|it| output.rows(it).is_empty()));
}

#[test]
fn a_sign_in_page_is_an_error_and_no_other_host_gets_the_token() {
    let (scene, _) = furnished();
    let before = scene.share(&[ALL]);
    let elsewhere = Server::start(Receiver { root: scene.agent.path(""), token: None });
    let addresses = [(scene.slack.url("files/none"), "sign-in"), (elsewhere.url("x"), "file host")];
    for (address, complaint) in addresses {
        let edit = |file: &mut Value| {
            (file["url_private"], file["updated"]) = (json!(address), json!(1_700_000_900))
        };
        edit(&mut scene.workspace().files.last_mut().unwrap().0);
        scene.sync().exits(4).says(complaint);
        scene.output().assert_same_table(&before, "canvas", &[]);
    }
    assert_eq!(elsewhere.take_log().len(), 0);
}

#[test]
fn a_listing_that_fails_deletes_nothing() {
    let (scene, _) = furnished();
    let before = scene.share(&[ALL]);
    scene.slack.fail_always("pins.list", Fault::Status(500));
    scene.slack.fail_always("usergroups.list", Fault::Slack("plan_upgrade_required"));
    scene.sync().exits(4).says("pins.list").says("plan has no groups");
    TABLES.iter().for_each(|table| scene.output().assert_same_table(&before, table, &[]));
}

#[test]
fn verbose_names_the_dropped_fields_and_not_their_values() {
    let (scene, _) = furnished();
    scene.connect(&[ALL]).succeeds();
    let log = scene.agent.run(&["sync", "-v"]).succeeds().says("dropped from chat_file: name");
    log.says("dropped from profile: fields, title").never_says("llamas").never_says("lindqvist");
}

#[test]
fn a_canvas_goes_with_the_message_that_shared_it_and_stays_gone() {
    let (scene, _) = furnished();
    let share = |message: Posted| {
        scene.workspace().files.last_mut().unwrap().0["shares"] =
            json!({"public": {GENERAL: [{"ts": message.ts.to_string()}]}})
    };
    let first = scene.workspace().post(GENERAL, TOBIAH, "off the record");
    share(first);
    assert_eq!(scene.elsewhere().share(&[ALL, "excludeMatching=record"]).rows("canvas").len(), 0);
    assert_eq!(scene.share(&[ALL]).rows("canvas").len(), 1);

    scene.agent.run(&["forget", "--yes", "--person", TOBIAH]).succeeds();
    let second = scene.workspace().post(GENERAL, ANNIKA, "again");
    share(second);
    scene.agent.run(&["sync", "--full"]).succeeds();
    assert_eq!(scene.output().rows("canvas").len(), 0);
}
