//! `preview`: that it shows what a sync would send, changes nothing, and keeps text as text.

use std::collections::BTreeSet;
use std::fs;

use crate::support::*;

const PAGE: &str = "page.html";

/// The data that the page's script is given.
struct Page(Value);

impl Page {
    #[track_caller]
    fn of(scene: &Scene, args: &[&str]) -> Self {
        scene.agent.run(&[&["preview", "--html", PAGE], args].concat()).succeeds();
        Self::read(&scene.agent)
    }

    fn read(agent: &Agent) -> Self {
        let html = fs::read_to_string(agent.path(PAGE)).unwrap();
        let (_, rest) = html.split_once(r#"id="data">"#).unwrap();
        Self(serde_json::from_str(rest.split_once('<').unwrap().0).unwrap())
    }

    fn messages(&self) -> &[Value] {
        self.0["messages"].as_array().unwrap()
    }

    /// Each different value of a field, cut to `length`.
    fn distinct(&self, field: &str, length: usize) -> usize {
        let value = |message: &Value| message[field].to_string().chars().take(length).collect();
        self.messages().iter().map(value).collect::<BTreeSet<String>>().len()
    }

    fn replies(&self) -> usize {
        self.messages().iter().filter(|message| message["is_reply"] == true).count()
    }

    fn words(&self, list: &str) -> Vec<&str> {
        let words = self.0[list]["words"].as_array().unwrap();
        words.iter().map(|word| word["text"].as_str().unwrap()).collect()
    }

    #[track_caller]
    fn assert_shows(&self, output: &Output) {
        let sent = self.messages().iter().filter(|message| message["verdict"] == "sent");
        let mut shown = Vec::from_iter(sent.map(|it| {
            let channel = &self.0["channels"][it["channel"].as_u64().unwrap() as usize]["after"];
            json!([text(&it["after"]), it["sender_id"], it["is_truncated"], channel]).to_string()
        }));
        let mut rows = Vec::from_iter(output.messages().into_iter().map(|it| {
            let channel = it["channel_name"].as_str().map(|name| format!("#{name}"));
            json!([it["text"], it["sender_id"], it["is_truncated"], channel]).to_string()
        }));
        [&mut shown, &mut rows].into_iter().for_each(|list| list.sort());
        assert!(!rows.is_empty());
        assert_eq!(shown, rows);
    }
}

fn text(parts: &Value) -> Option<String> {
    Some(parts.as_array()?.iter().map(|part| part["text"].as_str().unwrap()).collect())
}

fn highlighted(parts: &Value) -> Vec<&str> {
    let parts = parts.as_array().unwrap().iter().filter(|part| part["kind"].is_string());
    parts.map(|part| part["text"].as_str().unwrap()).collect()
}

fn varied() -> Scene {
    let scene = Scene::with(&[
        &format!("<@{TOBIAH}> <@{MARISOL}> ask Dmitri Vasquez in <#{RANDOM}> or <#{BOARD}>"),
        "raghunathan signed; see <https://git.example.com/okonkwo/1|the diff> &amp; [PERSON]",
        "a long message that goes on and on, well past the cut, and then names Quintero",
        "top secret plans",
    ]);
    scene.grant("users:read.email");
    let mut workspace = scene.workspace();
    workspace.channel(LOBBY).has_bot = true;
    workspace.channel(RANDOM).name = "ask-lindqvist".into();
    let question = workspace.post(RANDOM, TOBIAH, "who has the contract?");
    workspace.reply(question, PRIYANKA, "I do");
    workspace.broadcast(question, MARISOL, "thanks, mail it to help@vendor.test");
    workspace.post(RANDOM, DEPLOY_BOT, "deployed");
    let [deleted, _] = workspace.thread(RANDOM, ANNIKA, ["regretted", "still here"]);
    workspace.delete(deleted);
    let edited = workspace.post(RANDOM, ANNIKA, "first try");
    workspace.edit(edited, "second try");
    drop(workspace);
    scene
}

/// 40 channels, each with a thread and two lone messages in each of twelve months.
fn large() -> Scene {
    let scene = Scene::new();
    let mut workspace = scene.workspace();
    workspace.api.paging = Paging::Full;
    let channels = Vec::from_iter((0..40).map(|number| format!("C9000000{number:03}")));
    channels.iter().for_each(|id| _ = workspace.add_channel(id, &id.to_lowercase(), Kind::Public));
    for _ in 0..12 {
        for id in &channels {
            workspace.thread(id, ANNIKA, ["question", "answer", "thanks"]);
            ["one", "two"].into_iter().for_each(|text| _ = workspace.post(id, TOBIAH, text));
        }
        workspace.pass(DAY * 31);
    }
    drop(workspace);
    scene
}

#[test]
fn the_after_side_is_exactly_what_a_sync_sends() {
    let rules: [&[&str]; 4] = [
        &[],
        &["maxBodyLength=70", "keepLinks=example.com", "redactTerms=contract", "extraNames=Diff"],
        &["excludeBots=true", "excludeDomains=partner.test,vendor.test", "excludeMatching=secret"],
        &["text=none"],
    ];
    for options in rules {
        let (api, from_export) = (varied(), varied());
        api.connect(options).succeeds();
        from_export.connect_export(&from_export.export(), options).succeeds();
        for scene in [api, from_export] {
            let page = Page::of(&scene, &[]);
            assert_eq!(page.0["is_whole"], true);
            page.assert_shows(&scene.synced());
        }
    }
}

#[test]
fn names_that_only_the_store_or_the_seed_knows_are_replaced_too() {
    let scene = Scene::with(&["a word: okonkwo"]);
    scene.agent.write("seed.zip", scene.export().zip());
    scene.share(&[]);
    scene.workspace().members.retain(|member| member.id != TOBIAH);
    let seeded = scene.elsewhere();
    seeded.connect(&[&format!("export={}", scene.agent.path("seed.zip").display())]).succeeds();
    for scene in [&scene, &seeded] {
        scene.agent.run(&["preview"]).succeeds().says("a word: [PERSON]");
    }
}

#[test]
fn the_before_side_marks_what_each_token_replaced() {
    let scene = varied();
    scene.connect(&[]).succeeds();
    let page = Page::of(&scene, &["--channel", "general"]);
    let board = format!("#{BOARD}");
    assert_eq!(
        highlighted(&page.messages()[0]["before"]),
        ["@Tobiah Okonkwo", "@Marisol Quintero", "Dmitri Vasquez", "lindqvist", &board]
    );
    assert!(
        highlighted(&page.messages()[1]["before"]).contains(&"https://git.example.com/okonkwo/1")
    );
}

#[test]
fn a_skipped_message_is_shown_with_the_reason() {
    let scene = varied();
    scene.workspace().post_fields(GENERAL, json!({"subtype": "channel_join", "user": ANNIKA}));
    scene.workspace().pass(DAY * 10);
    scene.workspace().post(GENERAL, ANNIKA, "too late");
    let options = [
        "excludeBots=true",
        "excludeDomains=vendor.test",
        "excludeMatching=secret",
        "until=2024-03-05",
    ];
    scene.connect_export(&scene.export(), &options).succeeds();
    let shown = scene.agent.run(&["preview"]).succeeds().says("notices").stdout;
    for (before, reason) in [
        ("deployed", "from bots (excludeBots)"),
        ("help@vendor.test", "by the domain rules"),
        ("top secret plans", "by excludeMatching"),
        ("too late", "outside since and until"),
    ] {
        assert!(shown.contains(&format!("{before}\n  Skipped      {reason}\n")), "{shown}");
    }
}

#[test]
fn it_uploads_nothing_and_leaves_the_store_as_it_was() {
    let mut scene = varied();
    let receiver = scene.deliver_over_http();
    scene.connect(&[]).succeeds();
    receiver.take_log();
    let home = || {
        let files = agent::files_under(&scene.agent.path("home")).into_iter();
        Vec::from_iter(files.map(|file| (fs::read(&file).unwrap(), file)))
    };
    let before = home();
    scene.agent.run(&["preview"]).succeeds().says("ask Dmitri Vasquez").says("ask [PERSON_");
    assert!(before == home() && receiver.take_log().is_empty());
    assert!(!scene.agent.has_on_disk("top secret plans"));
}

#[test]
fn it_works_while_a_sync_runs() {
    let mut scene = Scene::with(&["ask Okonkwo"]);
    let receiver = scene.deliver_over_http();
    scene.connect(&[]).succeeds();
    receiver.fail_when(Fault::Hang, |_| true);
    scene.agent.env.remove("DATAYIELD_CLOCK_RATE");
    let _sync = scene.agent.start(&["sync"]).until(|| receiver.is_hanging());
    scene.agent.run(&["preview"]).succeeds().says("ask [PERSON]");
    scene.sync().exits(1).says("already running");
}

#[test]
fn the_api_is_sampled_in_few_calls_over_many_channels_and_with_replies() {
    let scene = large();
    scene.connect(&[]).succeeds();
    for (limit, most_calls) in [(40, 36), (100_000, 48)] {
        scene.slack.take_log();
        let page = Page::of(&scene, &["--limit", &limit.to_string()]);
        assert!(scene.slack.take_log().len() <= most_calls);
        assert!((40..=limit).contains(&page.messages().len()));
        assert!(page.distinct("channel", 9) >= 23 && page.replies() > 0);
        assert_eq!(page.0["is_whole"], false);
    }
}

#[test]
fn an_export_is_sampled_over_channels_and_months_and_the_rest_is_not_opened() {
    let scene = large();
    let mut export = scene.export();
    // The last that a sample would come to, of each channel's twelve.
    let unneeded = export.files.iter_mut().filter(|(name, _)| name.contains("/2024-07-"));
    unneeded.for_each(|(_, bytes)| *bytes = b"damaged".into());
    scene.connect_export(&export, &[]).succeeds();
    let page = Page::of(&scene, &["--limit", "640"]);
    assert_eq!((page.messages().len(), page.distinct("channel", 9)), (640, 40));
    assert!(page.distinct("sent", 8) >= 4 && page.replies() > 0);
    assert!(page.0["extent"].as_str().unwrap().starts_with("A sample"));
    scene.agent.run(&["preview", "--limit", "9999"]).exits(2).says("not valid JSON");
}

#[test]
fn the_sample_of_an_export_keeps_to_the_dates() {
    let scene = large();
    scene.connect_export(&scene.export(), &["since=2024-06-01", "until=2024-06-30"]).succeeds();
    let page = Page::of(&scene, &["--limit", "100"]);
    assert_eq!(page.messages().iter().filter(|it| it["verdict"] == "sent").count(), 100);
}

#[test]
fn only_a_shared_channel_can_be_asked_for_and_no_other_is_read() {
    let scene = Scene::with(&["in general"]);
    scene.workspace().post(RANDOM, ANNIKA, "in random");
    scene.connect(&[]).succeeds();
    let only = |channel| scene.agent.run(&["preview", NAME, "--channel", channel]);
    only("#Random").succeeds().says("in random").never_says("in general");
    scene.reconnect(&["excludeChannels=random"]).succeeds();
    scene.slack.take_log();
    for channel in ["random", BOARD, "typo"] {
        only(channel).exits(2).says("not a channel that this connection shares");
    }
    assert_eq!(Page::of(&scene, &[]).0["scope"]["never_read"][0], "Excluded channels: #random");
    assert_eq!(scene.slack.count(|call| call.is_about(RANDOM) || call.is_about(BOARD)), 0);
}

#[test]
fn a_channel_that_cannot_be_read_is_named_and_the_rest_is_shown() {
    let scene = Scene::with(&["hello"]);
    scene.connect(&[]).succeeds();
    scene.slack.fail_when(Fault::Status(500), |call| call.is_about(RANDOM));
    scene.agent.run(&["preview"]).exits(4).says("hello").says("Not read").says("#random");
}

#[test]
fn wrong_usage_says_what_to_do() {
    let scene = Scene::with(&["hello"]);
    let preview = |args: &[&str]| scene.agent.run(&[&["preview"], args].concat());
    preview(&[]).exits(2).says("datayield connect");
    scene.share(&[]);
    preview(&["--limit", "0"]).exits(2);
    preview(&["--html", "home"]).exits(2).says("is a folder");
    preview(&["--html", "missing/page.html"]).exits(2).says("no folder");
    preview(&["--html", "out/acme/page.html"]).exits(2).says("inside the destination");
    assert!(scene.slack.take_log().is_empty());
    scene.agent.write("export.zip", scene.export().zip());
    scene.agent.run(&["connect", "slack-export", "-o", "path=export.zip"]).succeeds();
    preview(&[]).exits(2).says("acme, slack-export");
}

#[test]
fn text_cannot_steer_the_terminal_or_leave_its_place_in_the_page() {
    let odd = "\x1b[2J\u{9b}0m\r\u{202e}</script><!--{script}\nAfter";
    let scene = Scene::with(&[&odd.replace('<', "&lt;").replace('>', "&gt;")]);
    scene.workspace().channel(GENERAL).name = "\x1b]0;<b>\x07".into();
    scene.workspace().member(ANNIKA).real_name = "Annika \x1b[8m".into();
    scene.connect(&[]).succeeds();
    let shown = scene.agent.run(&["preview"]).succeeds().says("</script>").stdout;
    assert!(!shown.contains(|c: char| c == '\u{202e}' || c.is_control() && c != '\n'), "{shown:?}");
    assert!(!shown.contains("\nAfter"));
    assert_eq!(text(&Page::of(&scene, &[]).messages()[0]["before"]).unwrap(), odd);
}

#[cfg(unix)]
#[test]
fn the_page_is_marked_and_for_its_owner_only_even_if_it_was_there_before() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scene = Scene::with(&["ask Okonkwo"]);
    scene.connect(&[]).succeeds();
    let page = scene.agent.path(PAGE);
    scene.agent.write(PAGE, "old");
    fs::set_permissions(&page, fs::Permissions::from_mode(0o666)).unwrap();
    let held_open = fs::File::open(&page).unwrap();
    let outcome = scene.agent.run(&["preview", "--html", PAGE]).succeeds();
    outcome.says("unscrubbed").never_says("Okonkwo");
    assert_eq!(page.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(std::io::read_to_string(held_open).unwrap(), "old");
    assert!(fs::read_to_string(&page).unwrap().contains("This page holds unscrubbed text"));

    symlink(&page, scene.agent.path("link.html")).unwrap();
    scene.agent.run(&["preview", "--html", "link.html"]).exits(2).says("a link");
}

#[cfg(unix)]
#[test]
fn the_suggested_commands_work_and_keep_what_the_options_have() {
    let scene = Scene::with(&[
        "the Brightwater invoice is late",
        "the Jenkins build is red",
        "ask d'arcy $(touch oops), then use ruby",
    ]);
    scene.workspace().members.push(Member::new("U07P5R8T9VG", "Ruby Jenkins"));
    let options = ["extraNames=D'Arcy, $(touch oops) \"x\" `y` \\z!", "keepWords=Ruby"];
    scene.connect_export(&scene.export(), &options).succeeds();
    let page = Page::of(&scene, &[]);
    assert_eq!(page.words("names_left"), ["Brightwater"]);
    assert_eq!(page.words("words_replaced")[0], "Jenkins");
    assert_eq!(page.0["words_replaced"]["words"][0]["is_known_name"], true);

    let shown = scene.agent.run(&["preview"]).succeeds().stdout;
    let commands = shown.lines().filter(|line| line.trim().starts_with("datayield connect"));
    for command in commands {
        let script = format!("datayield() {{ \"$0\" \"$@\"; }}; {command}");
        let mut shell = std::process::Command::new("/bin/sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_datayield")]);
        shell.current_dir(scene.agent.path("")).env_clear().envs(&scene.agent.env);
        assert!(shell.output().unwrap().status.success(), "{command}");
    }
    assert!(!scene.agent.path("oops").exists());
    let texts = scene.synced().texts();
    assert_eq!(texts[..2], ["the [PERSON] invoice is late", "the Jenkins build is red"]);
    assert!(!texts[2].contains("arcy") && texts[2].ends_with("use ruby"), "{texts:?}");
}

#[test]
fn an_option_that_reads_a_file_is_not_replaced_by_a_command() {
    let scene = Scene::with(&["the Brightwater invoice is late"]);
    scene.agent.write("names.txt", "Ann Lee\n");
    scene.connect(&["extraNames=file:names.txt"]).succeeds();
    let file = scene.agent.path("names.txt").display().to_string();
    scene.agent.run(&["preview"]).succeeds().says(&file).never_says("datayield connect");
}

#[test]
fn the_demo_gives_a_page_on_which_every_replacement_is_marked_on_both_sides() {
    let agent = Agent::new();
    agent.run(&["demo", "--to", "out", "--html", PAGE]).succeeds();
    let page = Page::read(&agent);
    page.assert_shows(&Output::read(&agent.path("out/demo")));
    assert!(page.distinct("channel", 9) >= 4 && page.distinct("sent", 8) >= 6);
    for message in page.messages().iter().filter(|message| message["verdict"] == "sent") {
        assert_eq!(highlighted(&message["before"]).len(), highlighted(&message["after"]).len());
    }
}
