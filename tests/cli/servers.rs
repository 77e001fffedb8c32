//! Tests that need a real server or a real full disk. `scripts/test-servers.sh` provides them.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use crate::support::agent::{KEY, UPLOAD_TOKEN};
use crate::support::slack::TOKEN;
use crate::support::*;

pub fn provided(variable: &str) -> String {
    env::var(variable).unwrap_or_else(|_| panic!("run this with scripts/test-servers.sh"))
}

/// A scene that delivers to `folder` on nginx and trusts the test CA.
fn nginx_scene(folder: &str) -> Scene {
    let mut scene = Scene::with(&["ask Okonkwo"]);
    scene.destination = format!("{}/{folder}", provided("TEST_NGINX_URL"));
    scene.agent.env.insert("SSL_CERT_FILE", provided("TEST_CA").into());
    scene
}

fn keychain_scene() -> Scene {
    let mut scene = Scene::with(&["hello"]);
    scene.agent.env.insert("DBUS_SESSION_BUS_ADDRESS", provided("TEST_KEYCHAIN_BUS").into());
    scene
}

/// How many secrets in the keychain have this value.
pub fn copies_in_keychain(secret: &str) -> usize {
    let mut search = Command::new("secret-tool");
    search.env("DBUS_SESSION_BUS_ADDRESS", provided("TEST_KEYCHAIN_BUS"));
    let found = search.args(["search", "--all", "service", "datayield"]).output().unwrap();
    String::from_utf8(found.stdout).unwrap().matches(secret).count()
}

/// Syncs with ever more room on the small disk, until it works.
fn assert_survives_a_full_disk(use_disk: impl Fn(&mut Scene, PathBuf) -> PathBuf) {
    let disk = tempfile::tempdir_in(provided("TEST_SMALL_DISK")).unwrap();
    let mut scene = Scene::new();
    scene.workspace().api.paging = Paging::Capped(100);
    let rng = &mut fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        scene.workspace().post(GENERAL, ANNIKA, &fiction::sentence(rng, 60));
    }
    let output = use_disk(&mut scene, disk.path().into()).join(NAME);
    scene.connect(&[]).succeeds();

    let mut ballast = fs::File::create(disk.path().join("ballast")).unwrap();
    std::io::copy(&mut std::io::repeat(0), &mut ballast).unwrap_err();
    let mut outcome = scene.sync().exits(1);
    let mut step = 8 << 10;
    while outcome.code != Some(0) {
        outcome.exits(1).says("disk");
        ballast.set_len(ballast.metadata().unwrap().len().checked_sub(step).unwrap()).unwrap();
        step += step / 2;
        outcome = scene.sync();
    }
    Output::read(&output).assert_same_rows(&scene.elsewhere().share(&[]));
}

#[test]
#[ignore = "needs nginx"]
fn nginx_receives_runs_over_tls_and_verify_reads_them_back() {
    let scene = nginx_scene("accepted");
    scene.connect(&["uploadToken=env:UPLOAD_TOKEN"]).succeeds();
    scene.sync().succeeds();
    scene.workspace().thread(RANDOM, TOBIAH, ["question", "answer"]);
    scene.sync().succeeds();
    scene.agent.run(&["verify"]).succeeds();
    let output =
        Output::read(&PathBuf::from(provided("TEST_NGINX_ROOT")).join("accepted").join(NAME));
    assert_eq!(output.texts(), ["ask [PERSON]", "question", "answer"]);
}

#[test]
#[ignore = "needs nginx"]
fn nginx_refusing_the_token_is_found_at_connect() {
    nginx_scene("unauthorised").connect(&[]).exits(2).says("uploadToken");
}

#[test]
#[ignore = "needs nginx"]
fn a_certificate_from_an_unknown_authority_is_refused() {
    let mut scene = nginx_scene("untrusted");
    scene.agent.env.remove("SSL_CERT_FILE");
    scene.connect(&["uploadToken=env:UPLOAD_TOKEN"]).exits(1).says("certificate");
}

#[test]
#[ignore = "needs a keychain"]
fn the_keychain_holds_the_secrets_until_disconnect() {
    let mut scene = keychain_scene();
    let receiver = scene.deliver_over_http();
    receiver.service().token = Some(UPLOAD_TOKEN);
    let secrets = [TOKEN, KEY, UPLOAD_TOKEN];
    let before = secrets.map(copies_in_keychain);
    scene.connect(&[&format!("uploadToken={UPLOAD_TOKEN}")]).succeeds();
    assert_eq!(secrets.map(copies_in_keychain), before.map(|copies| copies + 1));

    scene.agent.env.retain(|name, _| !name.ends_with("_TOKEN") && !name.ends_with("_KEY"));
    assert_eq!(scene.synced().texts(), ["hello"]);
    assert!(!secrets.iter().any(|secret| scene.agent.has_on_disk(secret)));
    scene.agent.run(&["disconnect", NAME, "--yes"]).succeeds();
    assert_eq!(secrets.map(copies_in_keychain), before);
}

#[test]
#[ignore = "needs a keychain"]
fn the_variable_wins_over_the_keychain() {
    let mut scene = keychain_scene();
    scene.connect(&[]).succeeds();
    scene.workspace().api.token = "xoxb-rotated";
    scene.agent.env.insert("SLACK_TOKEN", "xoxb-rotated".into());
    assert_eq!(scene.synced().texts(), ["hello"]);
    scene.agent.run(&["disconnect", NAME, "--yes"]).succeeds();
}

#[test]
#[ignore = "needs a keychain"]
fn a_refused_token_does_not_replace_the_saved_one() {
    let scene = keychain_scene();
    scene.connect(&[&format!("token={TOKEN}")]).succeeds();
    scene.reconnect(&["token=xoxb-mistyped"]).exits(2);
    assert_eq!(scene.synced().texts(), ["hello"]);
    scene.agent.run(&["disconnect", NAME, "--yes"]).succeeds();
}

#[test]
#[ignore = "needs a small disk"]
fn a_full_disk_under_the_store_loses_nothing() {
    assert_survives_a_full_disk(|scene, disk| {
        scene.agent.env.insert("DATAYIELD_HOME", disk.into());
        scene.agent.path("out")
    });
}

#[test]
#[ignore = "needs a small disk"]
fn a_full_disk_under_the_destination_loses_nothing() {
    assert_survives_a_full_disk(|scene, disk| {
        scene.destination = disk.display().to_string();
        disk
    });
}
