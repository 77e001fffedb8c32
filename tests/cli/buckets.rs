//! Delivery to a bucket, against a mock that fails on demand.

use std::fs;

use crate::support::agent::BUCKET_SECRET;
use crate::support::bucket::{BUCKET, Bucket, KEY_ID};
use crate::support::*;

fn scene_for(scheme: &str) -> (Scene, Server<Bucket>) {
    let mut scene = Scene::new();
    scene.workspace().thread(GENERAL, ANNIKA, ["question", "answer"]);
    let bucket = scene.deliver_to_bucket(scheme);
    scene.set_aws_keys(KEY_ID, BUCKET_SECRET);
    scene.agent.env.insert("GOOGLE_OAUTH_ACCESS_TOKEN", KEY_ID.into());
    (scene, bucket)
}

fn connected(scheme: &str) -> (Scene, Server<Bucket>) {
    let (scene, bucket) = scene_for(scheme);
    scene.connect(&[]).succeeds();
    bucket.take_log();
    (scene, bucket)
}

#[test]
fn each_file_is_put_once_and_the_manifest_last() {
    for scheme in ["s3", "gs"] {
        let (scene, bucket) = connected(scheme);
        assert!(!scene.output_folder().join("_check").exists());
        scene.agent.run(&["sync", "-v"]).succeeds().says(&format!("{scheme}://{BUCKET}/{NAME}"));
        scene.assert_matches_fresh_sync();
        assert_eq!(bucket.count(|request| request.verb == "PUT"), output::TABLES.len() + 1);
        assert!(bucket.take_log().last().unwrap().is("_manifests"));
        scene.agent.run(&["verify"]).succeeds();
    }
}

#[test]
fn files_go_up_side_by_side() {
    let (scene, bucket) = connected("s3");
    bucket.fail_when(Fault::Hang, |request| request.verb == "PUT");
    let puts = || bucket.count(|request| request.verb == "PUT");
    scene.agent.start(&["sync"]).until(|| puts() >= output::TABLES.len()).kill();
    assert!(output::TABLES.iter().all(|table| bucket.count(|request| request.is(table)) > 0));
    bucket.heal();
    scene.sync().succeeds();
    scene.assert_matches_fresh_sync();
}

#[test]
fn permission_to_write_is_enough_even_to_finish_a_delivery() {
    for scheme in ["s3", "gs"] {
        let (scene, bucket) = scene_for(scheme);
        bucket.service().is_write_only = true;
        scene.connect(&[]).succeeds();
        scene.connect(&[]).succeeds();
        bucket.fail_always("_manifests", Fault::Status(503));
        scene.sync().exits(1).says("503");
        bucket.heal();
        assert_eq!(scene.synced().runs.len(), 1);

        // New rules make the sync ask whether the manifest arrived, which it may not.
        scene.workspace().post(GENERAL, ANNIKA, "later");
        bucket.fail_always("_manifests", Fault::Status(503));
        scene.sync().exits(1);
        bucket.heal();
        scene.reconnect(&["excludeBots=true"]).succeeds();
        scene.sync().succeeds();
        scene.assert_matches_fresh_sync();
        scene.agent.run(&["verify"]).exits(2).says("may not read");
    }
}

#[test]
fn passing_faults_are_retried() {
    let (scene, bucket) = connected("s3");
    bucket.fail_next(BUCKET, [Fault::Html, Fault::Reset]);
    bucket.fail_next("chat_message", [Fault::Status(408), Fault::RateLimited(3)]);
    bucket.fail_next("episode", [Fault::Status(500), Fault::Status(503)]);
    bucket.fail_next("_manifests", [Fault::Unacknowledged]);
    scene.sync().succeeds();
    scene.assert_matches_fresh_sync();
}

#[test]
fn a_bucket_removed_during_an_upload_is_named_and_nothing_is_lost() {
    let (scene, bucket) = connected("s3");
    let folder = scene.agent.path(BUCKET);
    bucket.intercept(move |request, _| {
        request.is("_manifests").then(|| fs::remove_dir_all(&folder).unwrap()).and(None)
    });
    scene.sync().exits(2).says("`out` does not exist");
    assert_eq!(bucket.count(|request| request.is("_manifests")), 1);
    bucket.heal();
    fs::create_dir(scene.agent.path(BUCKET)).unwrap();
    assert_eq!(scene.synced().runs.len(), 1);
    scene.assert_matches_fresh_sync();
}

#[test]
fn revoked_keys_stop_a_sync_before_slack_is_read() {
    let (scene, bucket) = connected("s3");
    bucket.service().caller = "another";
    scene.slack.take_log();
    scene.sync().exits(2).says("wrong or have expired");
    assert_eq!(scene.slack.take_log().len(), 0);
}

#[test]
fn a_listing_is_read_to_its_last_page() {
    let (scene, _bucket) = connected("s3");
    for text in ["one", "two", "three", "four"] {
        scene.workspace().post(GENERAL, ANNIKA, text);
        scene.sync().succeeds();
    }
    fs::write(scene.output_folder().join("_manifests/99990101T000000000000Z.json"), "{}").unwrap();
    scene.sync().exits(2).says("did not make");
}

#[test]
fn a_redirect_is_not_followed() {
    let (scene, bucket) = connected("s3");
    let other = Server::start(Receiver { root: scene.agent.path("other"), token: None });
    bucket.fail_always("chat_message", Fault::Redirect(other.url("file")));
    scene.sync().exits(1).says("307");
    assert_eq!(other.take_log().len(), 0);
}

#[test]
fn only_connect_with_an_address_moves_to_another_server() {
    let (mut scene, _bucket) = connected("s3");
    scene.sync().succeeds();
    let mut second = scene.elsewhere();
    let other = second.deliver_to_bucket("s3");
    scene.point_clouds_at(&other.url(""));

    scene.workspace().post(GENERAL, ANNIKA, "later");
    scene.reconnect(&[]).succeeds().never_says("full one");
    assert_eq!(scene.synced().texts(), ["question", "answer", "later"]);
    assert_eq!(other.take_log().len(), 0);

    scene.connect(&[]).succeeds().says("full one").says(other.url("").trim_end_matches('/'));
    scene.sync().succeeds();
    second.output().assert_same_rows(&scene.output());
}

#[test]
fn the_demo_can_be_repeated_on_a_bucket() {
    let (scene, _bucket) = scene_for("s3");
    for _ in 0..2 {
        scene.agent.run(&["demo", "--to", &scene.destination]).succeeds();
    }
    let output = Output::read(&scene.agent.path(BUCKET).join("demo"));
    assert_eq!(output.runs.len(), 2);
    output.assert_each_run_names_the_one_before();
}
