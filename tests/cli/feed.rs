//! The `http` connector.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::support::feed::Partner;
use crate::support::*;

const TABLE: &str = "http_response";
const JSON: &str = "application/json";

fn partner(auth: &'static str) -> Server<Partner> {
    Server::start(Partner { auth, answers: BTreeMap::new() })
}

fn serve(partner: &Server<Partner>, path: &str, kind: &'static str, body: impl Into<Vec<u8>>) {
    partner.service().answers.insert(path.to_owned(), (kind, body.into()));
}

fn numbered(count: usize) -> String {
    (0..count).fold("endpoint\n".to_owned(), |list, number| list + &format!("/orders/{number}\n"))
}

/// Later `options` replace earlier ones.
fn connect(
    agent: &Agent,
    partner: &Server<Partner>,
    list: &str,
    to: &str,
    options: &[&str],
) -> Outcome {
    agent.write("list.csv", list);
    let (base, auth) = (format!("baseUrl={}", partner.url("")), partner.service().auth);
    let (auth_option, secret) =
        (format!("auth={auth}"), if auth == "none" { "secret=" } else { "secret=env:FEED_SECRET" });
    let usual = [
        "endpoints=list.csv",
        &base,
        &auth_option,
        "keyId=partner-7",
        secret,
        "extraNames=Tobiah Okonkwo,Jörg Lindqvist",
        "key=env:PSEUDONYM_KEY",
    ];
    let options =
        BTreeMap::from_iter(usual.iter().chain(options).map(|it| (it.split('=').next(), *it)));
    let options = options.into_values().flat_map(|option| ["-o", option]);
    let outcome =
        agent.run(&Vec::from_iter(["connect", "http", "--to", to].into_iter().chain(options)));
    partner.take_log();
    outcome
}

fn connected(partner: &Server<Partner>, list: &str, options: &[&str]) -> Agent {
    let agent = Agent::new();
    connect(&agent, partner, list, "out", options).succeeds();
    agent
}

fn delivered(agent: &Agent) -> Output {
    Output::read(&agent.path("out/http"))
}

#[track_caller]
fn synced(agent: &Agent) -> Output {
    agent.run(&["sync", "http"]).succeeds();
    delivered(agent)
}

#[test]
fn each_kind_of_auth_is_accepted_and_a_request_makes_a_post() {
    let list = "Filename,REQUEST,endpoint,Endpoint_Path\n,,/1?x=a%20b,/v2\nfor Okonkwo,\"{\"\"q\"\": 1}\",/find,/v2\n";
    for auth in ["none", "bearer", "hmac-sha1", "hmac-sha256"] {
        let partner = partner(auth);
        let output = synced(&connected(&partner, list, &[]));
        assert_eq!(output.cells(TABLE, "label"), ["/v2/1?x=a%20b", "for [PERSON]"]);
        let body = |verb| format!(r#"{{"note":"sold by [PERSON]","verb":"{verb}"}}"#);
        assert_eq!(output.cells(TABLE, "body"), [body("GET"), body("POST")]);
        assert_eq!(output.cells(TABLE, "status"), [200, 200]);
    }
}

#[test]
fn connect_refuses_what_could_leak_or_cannot_work() {
    let (agent, partner) = (Agent::new(), partner("hmac-sha256"));
    for (list, option, complaint) in [
        ("endpoint\n/a", "extraNames=", "no names"),
        ("endpoint\n/a", "secret=env:UPLOAD_TOKEN", "refused the credentials"),
        ("endpoint\n/a", "keyId=", "keyId"),
        ("endpoint\n/a", "shard=0/3", "from 1"),
        ("endpoint\n/a", "channels=general", "not an option of http"),
        ("endpoint\n/a\nhttp://127.0.0.1:9/a", "format=", "line 3"),
    ] {
        connect(&agent, &partner, list, "out", &[option]).exits(2).says(complaint);
    }
    connect(&agent, &partner, "endpoint\n/a", "out", &["shard=1/2", "key="]).exits(2).says("`key`");
}

#[test]
fn passing_faults_are_retried_and_an_endpoint_that_keeps_failing_waits_for_the_next_run() {
    let partner = partner("hmac-sha256");
    let agent = connected(&partner, &(numbered(60) + "/orders/0\n/image\n"), &[]);
    serve(&partner, "/image", "image/png", "Okonkwo");
    partner.fail_always("7", Fault::Status(500));
    let faults = [Fault::RateLimited(1), Fault::Status(503), Fault::Reset];
    partner.fail_next("orders", faults.into_iter().cycle().take(5));
    agent
        .run(&["sync"])
        .exits(4)
        .says("line 9: HTTP 500")
        .says("line 63")
        .says("neither JSON nor text");
    assert_eq!(delivered(&agent).rows(TABLE).len(), 59);

    partner.heal();
    serve(&partner, "/image", JSON, r#"{"cut": "of"#);
    agent.run(&["sync"]).exits(4).says("cut off");
    assert_eq!(delivered(&agent).last_run().rows(TABLE)[0]["label"], "/orders/7");
    assert_eq!(delivered(&agent).last_run().rows.len(), 1);
}

#[test]
fn a_server_that_refuses_everything_is_not_asked_for_everything() {
    let partner = partner("bearer");
    let agent = connected(&partner, &numbered(2000), &[]);
    partner.service().auth = "hmac-sha1";
    agent.run(&["sync"]).exits(2).says("credentials");
    assert!(partner.take_log().len() < 100);
}

#[test]
fn a_large_array_comes_in_parts_and_only_changes_are_sent_again() {
    let partner = partner("none");
    let array = |count| {
        json!(Vec::from_iter(
            (0..count).map(|n| json!({"n": n, "by": "J\u{f6}rg", "pad": "0 ".repeat(25)}))
        ))
        .to_string()
        .replace('ö', "\\u00f6")
    };
    serve(&partner, "/all", JSON, array(30_000));
    serve(&partner, "/log", "text/plain; charset=iso-8859-1", &b"J\xf6rg logged in"[..]);
    let agent = connected(&partner, "endpoint\n/all\n/log", &["format=parquet"]);
    let items = |output: &Output| {
        let mut parts = output.rows(TABLE);
        parts.retain(|row| row["label"] == "/all");
        parts.sort_by_key(|row| row["part"].as_u64());
        Vec::from_iter(parts.iter().flat_map(|row| {
            serde_json::from_str::<Vec<Value>>(output::string(&row["body"])).unwrap()
        }))
    };
    let output = synced(&agent);
    assert_eq!(output.cells(TABLE, "part"), [0, 0, 1, 2]);
    assert!(
        items(&output)
            .iter()
            .enumerate()
            .all(|(n, item)| item["n"] == n && item["by"] == "[PERSON]")
    );
    assert!(output.ever_held("[PERSON] logged in"));
    agent.run(&["sync"]).succeeds().says("nothing new");

    serve(&partner, "/all", JSON, array(15_000));
    let output = synced(&agent);
    assert_eq!((items(&output).len(), output.last_run().rows.len()), (15_000, 2));
    for command in [&["verify"][..], &["compact"], &["verify", "--from", "out/http"], &["status"]] {
        agent.run(command).succeeds();
    }
    std::fs::remove_dir_all(agent.path("out")).unwrap();
    assert!(!agent.has_on_disk("logged in"));
    agent.run(&["preview"]).exits(2).says("--dry-run");
    agent.run(&["forget", "--yes", "--channel", "x"]).exits(2).says("http connection");
}

#[test]
fn a_killed_run_does_not_fetch_again_what_it_finished() {
    let partner = partner("none");
    let agent = connected(&partner, &numbered(300), &["concurrency=4"]);
    let mut answered = 0..200;
    partner.fail_when(Fault::Hang, move |_| answered.next().is_none());
    let mut since = None;
    let has_settled = || {
        partner.is_hanging()
            && since.get_or_insert_with(Instant::now).elapsed() > Duration::from_secs(1)
    };
    let mut slow = agent;
    slow.env.remove("DATAYIELD_CLOCK_RATE");
    slow.start(&["sync"]).until(has_settled).kill();
    assert!(!slow.has_on_disk("sold by Okonkwo"));
    partner.heal();
    partner.take_log();
    assert_eq!(synced(&slow).rows(TABLE).len(), 300);
    assert_eq!(partner.take_log().len(), 100);
}

#[test]
fn a_dry_run_and_a_failed_delivery_lose_nothing() {
    let partner = partner("none");
    let agent = connected(&partner, &numbered(5), &[]);
    agent.run(&["sync", "--dry-run"]).succeeds().says("5 http_response");
    std::fs::create_dir_all(agent.path("out/http/.partial")).unwrap();
    agent.run(&["sync"]).exits(1);
    std::fs::remove_dir(agent.path("out/http/.partial")).unwrap();
    // Its files are lost too, so the run is abandoned.
    std::fs::remove_dir_all(agent.path("home/http/outbox")).unwrap();
    agent.run(&["sync", "--full", "--dry-run"]).succeeds();
    assert_eq!(synced(&agent).rows(TABLE).len(), 5);
    agent.run(&["sync", "--full"]).succeeds().says("5 http_response");
}

#[test]
fn the_gate_reads_json_as_a_parser_does() {
    let partner = partner("none");
    let agent = connected(&partner, &numbered(3), &[]);
    let sabotage = r#"CREATE TRIGGER leak AFTER INSERT ON part BEGIN UPDATE part SET body = '{"\u006fkonkwo":1}' WHERE label = '/orders/1'; END"#;
    rusqlite::Connection::open(agent.path("home/http/store.sqlite"))
        .unwrap()
        .execute_batch(sabotage)
        .unwrap();
    agent.run(&["sync"]).exits(3).says("line 3").never_says("konkwo");
    assert_eq!(agent::files_under(&agent.path("out")).len(), 0);
}

#[test]
fn a_slack_connection_lends_its_people_and_their_pseudonyms() {
    let (scene, partner) = (Scene::with(&["hello"]), partner("none"));
    let sender = scene.share(&["key="]).message("hello")["sender_id"].clone();
    serve(&partner, "/a", JSON, r#"{"owner": "Annika Lindqvist"}"#);
    let other = Agent::new();
    for (agent, roster) in [(&scene.agent, NAME.into()), (&other, scene.agent.path("home/acme"))] {
        connect(
            agent,
            &partner,
            "endpoint\n/a",
            "out",
            &["extraNames=", &format!("roster={}", roster.display())],
        )
        .succeeds();
        assert_eq!(
            synced(agent).cells(TABLE, "body"),
            [format!(r#"{{"owner":"[PERSON_{}]"}}"#, output::string(&sender))]
        );
    }
    scene.agent.run(&["forget", NAME, "--yes", "--person", ANNIKA]).succeeds();
    serve(
        &partner,
        "/a",
        JSON,
        format!(r#"["Annika Lindqvist", "{ANNIKA}", "@annika.lindqvist"]"#),
    );
    assert!(!synced(&other).cells(TABLE, "body")[0].to_string().contains(output::string(&sender)));
}

#[test]
fn shards_share_a_destination_and_together_give_the_rows_of_one_run() {
    let (partner, list) = (partner("hmac-sha1"), numbered(90));
    let shards = [(); 3].map(|()| Agent::new());
    let to = shards[0].path("out").display().to_string();
    for (index, agent) in shards.iter().enumerate() {
        connect(agent, &partner, &list, &to, &[&format!("shard={}/3", index + 1)]).succeeds();
    }
    for running in shards.each_ref().map(|agent| agent.start(&["sync"])) {
        running.wait().succeeds();
    }
    assert_eq!((partner.take_log().len(), delivered(&shards[0]).runs.len()), (90, 3));

    serve(&partner, "/orders/5", JSON, "[]");
    for command in ["sync", "compact", "verify"] {
        shards.iter().for_each(|agent| _ = agent.run(&[command]).succeeds());
    }
    delivered(&shards[0]).assert_same_table(
        &synced(&connected(&partner, &list, &[])),
        TABLE,
        &["fetched_at"],
    );
    shards[0].run(&["verify", "--from", "out/http"]).succeeds().says("90 rows");

    connect(&shards[0], &partner, &list, &to, &["shard=1/4"]).exits(2).says("cannot change");
    let mut stranger = Agent::new();
    connect(&stranger, &partner, &list, &to, &["shard=2/3"]).exits(2).says("already holds");
    stranger.env.insert("PSEUDONYM_KEY", "another fictional key of 40 letters, too".into());
    connect(&stranger, &partner, &list, &to, &["shard=2/3"]).exits(2).says("same `key`");
}

#[test]
fn only_a_full_sync_deletes_what_left_the_list_and_never_what_failed() {
    let partner = partner("none");
    let agent = connected(&partner, &numbered(3), &[]);
    synced(&agent);
    agent.write("list.csv", numbered(2));
    assert_eq!(synced(&agent).rows(TABLE).len(), 3);
    partner.fail_always("1", Fault::Status(404));
    agent.run(&["sync", "--full"]).exits(4);
    assert_eq!(delivered(&agent).cells(TABLE, "label"), ["/orders/0", "/orders/1"]);
    partner.heal();
    agent.write("list.csv", numbered(3));
    assert_eq!(synced(&agent).rows(TABLE).len(), 3);
}

#[test]
fn a_sync_stops_while_the_server_is_down_and_goes_on_past_endpoints_that_are_forbidden() {
    let partner = partner("none");
    let agent = connected(&partner, &numbered(1000), &[]);
    let number =
        |request: &Request| request.path.rsplit('/').next().unwrap().parse::<u32>().unwrap();
    let forbid = || partner.fail_when(Fault::Status(403), move |request| number(request) % 5 == 1);
    partner.fail_when(Fault::Status(503), move |request| number(request) >= 500);
    forbid();
    agent.run(&["sync"]).exits(1).says("unavailable");
    assert_eq!(partner.count(|request| number(request) > 700), 0);
    partner.heal();
    forbid();
    agent.run(&["sync"]).exits(4).says("180 more");
    assert_eq!(delivered(&agent).rows(TABLE).len(), 800);
}

#[test]
fn a_link_in_csv_ends_with_its_cell() {
    let partner = partner("none");
    serve(&partner, "/a", "text/csv", "1,https://a.test/x,77,paid,\"Okonkwo, T\"\n");
    let output = synced(&connected(&partner, "endpoint\n/a", &[]));
    assert_eq!(output.cells(TABLE, "body"), ["1,[LINK a.test],77,paid,\"[PERSON], T\"\n"]);
}
