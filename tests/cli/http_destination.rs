//! Delivery by `PUT`. The receiver refuses a wrong `Content-Digest` and any change to a file.

use std::net::Ipv4Addr;

use crate::support::agent::UPLOAD_TOKEN;
use crate::support::*;

fn connected() -> (Scene, Server<Receiver>) {
    let mut scene = Scene::new();
    scene.workspace().thread(GENERAL, ANNIKA, ["question", "answer"]);
    let receiver = scene.deliver_over_http();
    scene.connect(&[]).succeeds();
    receiver.take_log();
    (scene, receiver)
}

#[test]
fn each_file_is_put_once_and_the_manifest_last() {
    let (scene, receiver) = connected();
    scene.sync().succeeds();
    scene.assert_matches_fresh_sync();
    let log = receiver.take_log();
    assert!(log.iter().all(|request| request.verb == "PUT" && request.bearer().is_none()));
    assert_eq!(log.len(), output::TABLES.len() + 1);
    assert!(log.last().unwrap().is("_manifests"));
}

#[test]
fn the_upload_token_is_sent_and_a_wrong_one_is_found_at_connect() {
    let mut scene = Scene::with(&["hello"]);
    let receiver = scene.deliver_over_http();
    receiver.service().token = Some(UPLOAD_TOKEN);
    scene.connect(&[]).exits(2).says("uploadToken");
    assert_eq!(scene.share(&["uploadToken=env:UPLOAD_TOKEN"]).texts(), ["hello"]);
    scene.agent.run(&["verify"]).succeeds();
}

#[test]
fn passing_faults_are_retried() {
    let (scene, receiver) = connected();
    receiver.fail_next("chat_message", [Fault::Status(408), Fault::RateLimited(3)]);
    receiver.fail_next("episode", [Fault::Status(500), Fault::Status(503)]);
    receiver.fail_next("_manifests", [Fault::Unacknowledged]);
    scene.sync().succeeds();
    scene.assert_matches_fresh_sync();
}

#[test]
fn a_refusal_is_not_retried() {
    let (scene, receiver) = connected();
    receiver.fail_always("chat_message", Fault::Status(413));
    assert_ne!(scene.sync().says("413").code, Some(0));
    assert_eq!(receiver.count(|request| request.is("chat_message")), 1);
}

#[test]
fn no_manifest_follows_a_file_that_failed() {
    let (scene, receiver) = connected();
    receiver.fail_always("episode", Fault::Status(503));
    scene.sync().exits(1).says("503");
    assert!(receiver.count(|request| request.is("episode")) >= 3);
    assert_eq!(receiver.count(|request| request.is("_manifests")), 0);
}

#[test]
fn an_unfinished_delivery_is_completed_with_the_same_bytes_before_more_is_read() {
    let (scene, receiver) = connected();
    receiver.fail_always("_manifests", Fault::Status(503));
    scene.sync().exits(1);
    let manifest = receiver.take_log().pop().unwrap();
    scene.workspace().post(GENERAL, ANNIKA, "later");
    scene.slack.take_log();
    scene.sync().exits(1);
    assert_eq!(scene.slack.count(|call| call.is(HISTORY)), 0);

    receiver.heal();
    let output = scene.synced();
    assert_eq!(output.runs[0].manifest, serde_json::from_slice::<Value>(&manifest.body).unwrap());
    assert_eq!(output.runs[1].texts(), ["later"]);
}

#[test]
fn a_dry_run_does_not_finish_a_delivery() {
    let (scene, receiver) = connected();
    receiver.fail_always("_manifests", Fault::Status(503));
    scene.sync().exits(1);
    receiver.heal();
    receiver.take_log();
    scene.agent.run(&["sync", "--dry-run"]).succeeds();
    assert_eq!(receiver.take_log().len(), 0);
    scene.sync().succeeds();
    scene.assert_matches_fresh_sync();
}

#[test]
fn verify_reads_the_files_back() {
    let (scene, _receiver) = connected();
    scene.sync().succeeds();
    scene.agent.run(&["verify", NAME]).succeeds();
    std::fs::remove_dir_all(scene.output_folder().join("episode")).unwrap();
    scene.agent.run(&["verify", NAME]).exits(1).says("episode");
}

#[test]
fn a_redirect_does_not_carry_the_upload_token_to_another_server() {
    let (scene, receiver) = connected();
    scene.reconnect(&["uploadToken=env:UPLOAD_TOKEN"]).succeeds();
    let other =
        Server::start(Receiver { root: scene.agent.path("other"), token: Some(UPLOAD_TOKEN) });
    receiver.fail_always("chat_message", Fault::Redirect(other.url("file")));
    assert_ne!(scene.sync().code, Some(0));
    assert_eq!(other.count(|request| request.bearer().is_some()), 0);
}

#[test]
fn an_unreachable_destination_is_found_at_connect() {
    // Bound but not listening, so that it refuses connections and no other test can take the port.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
    let address = socket.local_addr().unwrap();
    let scene = Scene { destination: format!("http://{address}/in"), ..Scene::new() };
    scene.connect(&[]).exits(1).says(&address.to_string());
}
