//! Where a bucket's credentials are found, and how they are kept.

use std::fs;

use crate::support::agent::BUCKET_SECRET;
use crate::support::bucket::{Bucket, KEY_ID};
use crate::support::*;

/// With no credentials yet.
fn scene_for(scheme: &str) -> (Scene, Server<Bucket>) {
    let mut scene = Scene::with(&["hello"]);
    let bucket = scene.deliver_to_bucket(scheme);
    [".aws", ".config/gcloud"]
        .iter()
        .for_each(|at| fs::create_dir_all(scene.agent.path(at)).unwrap());
    (scene, bucket)
}

fn profile(heading: &str, id: &str) -> String {
    format!("[{heading}]\naws_access_key_id = {id}\naws_secret_access_key = {BUCKET_SECRET}\n")
}

fn sign_in(bucket: &Server<Bucket>, refresh_token: &str) -> String {
    let file = json!({
        "type": "authorized_user", "client_id": "id", "client_secret": "fictional",
        "refresh_token": refresh_token, "token_uri": bucket.url("token"),
    });
    file.to_string()
}

#[test]
fn without_credentials_connect_refuses_and_calls_nothing() {
    for (scheme, variable) in [
        ("s3", "AWS_ACCESS_KEY_ID"),
        ("gs", "GOOGLE_APPLICATION_CREDENTIALS"),
        ("az", "AZURE_STORAGE_CONNECTION_STRING"),
    ] {
        let (scene, bucket) = scene_for(scheme);
        scene.connect(&[]).exits(2).says("no credentials").says(variable);
        scene.agent.run(&["demo", "--to", &scene.destination]).exits(2).says(variable);
        assert_eq!(bucket.take_log().len() + scene.slack.take_log().len(), 0);
    }
}

#[test]
fn with_no_keychain_only_the_variables_names_are_kept() {
    let (mut scene, bucket) = scene_for("s3");
    scene.agent.env.insert("AWS_ACCESS_KEY_ID", KEY_ID.into());
    scene.connect(&[]).exits(2).says("only one of");
    scene.set_aws_keys(KEY_ID, BUCKET_SECRET);
    scene.connect(&[]).succeeds().says("AWS_SECRET_ACCESS_KEY, which each run needs");

    bucket.service().caller = "ROTATED";
    scene.set_aws_keys("ROTATED", BUCKET_SECRET);
    scene.agent.env.insert("AWS_SESSION_TOKEN", "fictional-session".into());
    assert_eq!(scene.synced().texts(), ["hello"]);
    let put = bucket.take_log().pop().unwrap();
    assert_eq!(put.header("x-amz-security-token"), Some("fictional-session"));
    assert!(
        !scene.agent.has_on_disk(BUCKET_SECRET) && !scene.agent.has_on_disk("fictional-session")
    );

    scene.agent.env.retain(|name, _| !name.ends_with("ACCESS_KEY") && !name.ends_with("KEY_ID"));
    scene.sync().exits(2).says("AWS_ACCESS_KEY_ID");
}

#[test]
fn a_profile_gives_keys_region_and_server_to_later_runs() {
    let (mut scene, bucket) = scene_for("s3");
    scene.agent.write(".aws/credentials", profile("default", "OTHER") + &profile("vendor", KEY_ID));
    let config = "[profile vendor]\nregion = eu-north-1\nservices = own\n[services own]\ns3 =\n  endpoint_url = ";
    scene.agent.write(
        ".aws/config",
        format!("\u{feff}{config}{}\n", bucket.url("")).replace('\n', "\r\n"),
    );
    scene.agent.env.remove("AWS_ENDPOINT_URL");
    scene.agent.env.insert("AWS_PROFILE", "vendor".into());
    scene.connect(&[]).succeeds().says("the AWS profile `vendor`");

    scene.agent.env.retain(|name, _| !name.starts_with("AWS_"));
    scene.set_aws_keys("FOR_OTHER_WORK", BUCKET_SECRET);
    assert_eq!(scene.synced().texts(), ["hello"]);
    let put = bucket.take_log().pop().unwrap();
    assert!(put.header("authorization").unwrap().contains("/eu-north-1/s3/"));
}

#[test]
fn a_profile_that_cannot_be_used_is_refused_with_the_way_round() {
    let (mut scene, bucket) = scene_for("s3");
    scene.agent.write(".aws/credentials", profile("default", KEY_ID));
    scene.agent.env.insert("AWS_PROFILE", "vendor".into());
    scene.connect(&[]).exits(2).says("`vendor` is in neither");
    for (setting, kind) in [
        ("sso_session = acme", "SSO"),
        ("role_arn = arn:aws:iam::1:role/share\nsource_profile = default", "assumes a role"),
        ("credential_process = vault", "credential_process"),
    ] {
        scene.agent.write(".aws/config", format!("[profile vendor]\n{setting}"));
        scene.connect(&[]).exits(2).says(kind).says("aws configure export-credentials");
    }
    assert_eq!(bucket.take_log().len(), 0);
    scene.set_aws_keys(KEY_ID, BUCKET_SECRET);
    scene.connect(&[]).succeeds();
}

#[test]
fn a_named_file_wins_over_the_shell_until_the_destination_is_no_bucket() {
    let (mut scene, _bucket) = scene_for("s3");
    scene.set_aws_keys("FOR_OTHER_WORK", BUCKET_SECRET);
    scene.agent.write("keys", format!("Access key ID,Secret access key\n{KEY_ID},{BUCKET_SECRET}"));
    scene.connect(&["bucketCredentials=file:keys"]).exits(2).says("aws_access_key_id =");
    scene.agent.write("keys", profile("any", KEY_ID));
    assert_eq!(scene.share(&["bucketCredentials=file:keys"]).texts(), ["hello"]);
    scene.connect(&[]).succeeds().says("bucketCredentials = file:");

    scene.destination = "folder".into();
    scene.connect(&["bucketCredentials=file:keys"]).exits(2).says("would not be used");
    scene.connect(&[]).succeeds().never_says("bucketCredentials");
}

#[test]
fn gclouds_sign_in_is_exchanged_for_one_token_a_run() {
    let (scene, bucket) = scene_for("gs");
    let file = ".config/gcloud/application_default_credentials.json";
    scene.agent.write(file, sign_in(&bucket, "revoked"));
    scene.connect(&[]).exits(2).says("gcloud auth application-default login");
    scene.agent.write(file, sign_in(&bucket, BUCKET_SECRET));
    scene.connect(&[]).succeeds().says(file);
    bucket.take_log();
    assert_eq!(scene.synced().texts(), ["hello"]);
    assert_eq!(bucket.count(|request| request.is("token")), 1);
}

#[test]
fn a_google_file_that_cannot_be_used_is_refused_without_being_quoted() {
    let (mut scene, bucket) = scene_for("gs");
    let account = json!({
        "type": "service_account", "private_key": BUCKET_SECRET,
        "private_key_id": "1", "client_email": "share@acme.test",
    });
    scene.agent.env.insert("GOOGLE_APPLICATION_CREDENTIALS", account.to_string().into());
    scene.connect(&[]).exits(2).says("not the path of a file");
    scene.agent.env.insert("GOOGLE_APPLICATION_CREDENTIALS", "key.json".into());
    for (content, fault) in [
        (account, "not a whole Google key file"),
        (json!([BUCKET_SECRET, {}]), "credentials are"),
        (json!({"type": "external_account"}), "print-access-token"),
    ] {
        scene.agent.write("key.json", content.to_string());
        scene.connect(&[]).exits(2).says(fault);
    }
    assert_eq!(bucket.take_log().len(), 0);
}

#[test]
fn a_signature_stays_out_of_the_log_and_the_store() {
    let (mut scene, bucket) = scene_for("az");
    let signature = format!("?sv=2023-11-03&sp=w&sig={BUCKET_SECRET}");
    scene.agent.env.insert("AZURE_STORAGE_SAS_TOKEN", signature.into());
    bucket.service().is_write_only = true;
    bucket.service().caller = "";
    scene.connect(&[]).succeeds();
    bucket.fail_always("chat_user", Fault::Reset);
    scene.agent.run(&["sync", "-v"]).exits(1).says("PUT http://").never_says("sig=");
    assert!(bucket.take_log().iter().all(|request| request.arg("sig") == Some(BUCKET_SECRET)));
    assert!(!scene.agent.has_on_disk(BUCKET_SECRET));
}
