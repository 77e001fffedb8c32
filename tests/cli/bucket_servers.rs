//! Delivery to MinIO and Azurite, which `scripts/test-servers.sh` provides. rclone makes each
//! bucket and reads it back, so that the binary is not its own witness.

use std::process::Command;
use std::{env, fs};

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::servers::{copies_in_keychain, provided};
use crate::support::agent::BUCKET_SECRET;
use crate::support::bucket::KEY_ID;
use crate::support::relay::Relay;
use crate::support::*;

const REGION: &str = "eu-north-1";
const ACCOUNT: &str = "acme";
/// A signature fails unless each of these is escaped as the server expects.
const PREFIX: &str = "team=a+b/café (1)";

#[derive(Clone, Copy, PartialEq)]
enum Cloud {
    Minio,
    Azurite,
}

const CLOUDS: [Cloud; 2] = [Cloud::Minio, Cloud::Azurite];

/// A scene with a new bucket, which it reaches through a relay.
struct Stage {
    scene: Scene,
    cloud: Cloud,
    relay: Relay,
    bucket: String,
}

impl Stage {
    fn new(cloud: Cloud) -> Self {
        let (scheme, variable) = match cloud {
            Cloud::Minio => ("s3", "TEST_MINIO_URL"),
            Cloud::Azurite => ("az", "TEST_AZURITE_URL"),
        };
        let (relay, bucket) =
            (Relay::to(&provided(variable)), format!("b{:x}", fastrand::u64(256..)));
        let mut scene =
            Scene { destination: format!("{scheme}://{bucket}/{PREFIX}"), ..Scene::new() };
        scene.workspace().thread(GENERAL, ANNIKA, ["question", "answer"]);
        scene.point_clouds_at(&relay.url);
        scene.agent.env.insert("AWS_REGION", REGION.into());
        let mut stage = Self { scene, cloud, relay, bucket };
        stage.use_key(BUCKET_SECRET);
        stage.rclone("mkdir", "", &[]);
        stage
    }

    fn use_key(&mut self, key: &str) {
        self.scene.set_aws_keys(KEY_ID, key);
        let endpoint = format!("{}/{ACCOUNT}", self.relay.url);
        let text = format!("AccountName={ACCOUNT};AccountKey={key};BlobEndpoint={endpoint};");
        self.scene.agent.env.insert("AZURE_STORAGE_CONNECTION_STRING", text.into());
    }

    /// Swaps the keys for temporary credentials that may only write.
    fn allow_only_writing(&mut self) {
        let env = &mut self.scene.agent.env;
        if self.cloud == Cloud::Minio {
            let [id, secret, token] = write_only_session(&self.bucket);
            env.insert("AWS_SESSION_TOKEN", token.into());
            self.scene.set_aws_keys(&id, &secret);
        } else {
            let (url, bucket) = (&self.relay.url, &self.bucket);
            let signed = format!("{url}/{ACCOUNT}/{bucket}?{}", write_only_signature(bucket));
            env.remove("AZURE_STORAGE_CONNECTION_STRING");
            env.insert("AZURE_STORAGE_SAS_TOKEN", signed.into());
        }
    }

    fn rclone(&self, verb: &str, path: &str, more: &[&str]) {
        let remote = match self.cloud {
            Cloud::Minio => format!(
                "s3,provider=Minio,region={REGION},access_key_id={KEY_ID},secret_access_key={BUCKET_SECRET},endpoint='{}'",
                provided("TEST_MINIO_URL")
            ),
            Cloud::Azurite => format!(
                "azureblob,account={ACCOUNT},key={BUCKET_SECRET},endpoint='{}/{ACCOUNT}'",
                provided("TEST_AZURITE_URL")
            ),
        };
        let place = format!(":{remote}:{}/{path}", self.bucket);
        output_of("rclone", &[&["--config=", verb, &place], more].concat());
    }

    /// Copies the bucket to where the scene reads its output.
    fn output(&self) -> Output {
        self.rclone("sync", PREFIX, &[self.scene.agent.path("out").to_str().unwrap()]);
        self.scene.output()
    }

    fn assert_holds_everything_in(&self, runs: usize) {
        assert_eq!(self.output().runs.len(), runs);
        self.scene.assert_matches_fresh_sync();
    }
}

fn output_of(program: &str, args: &[&str]) -> Vec<u8> {
    let mut command = Command::new(program);
    let output =
        command.args(args).env_clear().env("PATH", env::var("PATH").unwrap()).output().unwrap();
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn write_only_session(bucket: &str) -> [String; 3] {
    let resource = format!("arn:aws:s3:::{bucket}/*");
    let statement = json!({"Effect": "Allow", "Action": ["s3:PutObject"], "Resource": [resource]});
    let policy = format!("Policy={}", json!({"Version": "2012-10-17", "Statement": [statement]}));
    let (scope, user) = (format!("aws:amz:{REGION}:sts"), format!("{KEY_ID}:{BUCKET_SECRET}"));
    let url = format!("{}/", provided("TEST_MINIO_URL"));
    let signing = ["--fail", "--aws-sigv4", &scope, "--user", &user];
    let form =
        ["--data", "Action=AssumeRole&Version=2011-06-15", "--data-urlencode", &policy, &url];
    let answer = String::from_utf8(output_of("curl", &[signing, form].concat())).unwrap();
    ["<AccessKeyId>", "<SecretAccessKey>", "<SessionToken>"]
        .map(|tag| answer.split_once(tag).unwrap().1.split_once('<').unwrap().0.to_owned())
}

/// A service SAS for the container.
fn write_only_signature(container: &str) -> String {
    let (expiry, version) = ("2099-01-01T00:00:00Z", "2020-12-06");
    let signed = tempfile::NamedTempFile::new().unwrap();
    let fields =
        format!("w\n\n{expiry}\n/blob/{ACCOUNT}/{container}\n\n\n\n{version}\nc\n\n\n\n\n\n\n");
    fs::write(&signed, fields).unwrap();
    let key = format!("hexkey:{}", hex::encode(BASE64_STANDARD.decode(BUCKET_SECRET).unwrap()));
    let hmac = [
        "dgst",
        "-sha256",
        "-binary",
        "-mac",
        "HMAC",
        "-macopt",
        &key,
        signed.path().to_str().unwrap(),
    ];
    let signature = BASE64_STANDARD.encode(output_of("openssl", &hmac));
    let pairs = [("sp", "w"), ("se", expiry), ("sv", version), ("sr", "c"), ("sig", &signature)];
    url::form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

#[test]
#[ignore = "needs MinIO and Azurite"]
fn a_bucket_receives_runs_and_verify_reads_them_back() {
    for stage in CLOUDS.map(Stage::new) {
        let scene = &stage.scene;
        scene.connect(&[]).succeeds();
        scene.sync().succeeds();
        scene.workspace().post(RANDOM, TOBIAH, "ask Okonkwo");
        scene.sync().succeeds();
        stage.assert_holds_everything_in(2);
        assert!(!scene.output_folder().join("_check").exists());
        scene.agent.run(&["verify"]).succeeds();

        let mut other = Scene { destination: scene.destination.clone(), ..scene.elsewhere() };
        other
            .agent
            .env
            .extend(scene.agent.env.clone().into_iter().filter(|(name, _)| name.starts_with('A')));
        other.connect(&[]).exits(2).says("did not make");
        stage.rclone("delete", &format!("{PREFIX}/{NAME}/episode"), &[]);
        scene.agent.run(&["verify"]).exits(1).says("episode");
    }
}

#[test]
#[ignore = "needs MinIO and Azurite"]
fn permission_to_write_is_enough() {
    for mut stage in CLOUDS.map(Stage::new) {
        stage.allow_only_writing();
        let scene = &stage.scene;
        scene.connect(&[]).succeeds();
        scene.connect(&[]).succeeds();
        scene.sync().succeeds();
        stage.assert_holds_everything_in(1);
        scene.agent.run(&["verify"]).exits(2).says("may not read");
    }
}

#[test]
#[ignore = "needs MinIO and Azurite"]
fn a_bucket_that_goes_away_during_an_upload_loses_and_doubles_nothing() {
    for stage in CLOUDS.map(Stage::new) {
        let (scene, rng) = (&stage.scene, &mut fastrand::Rng::with_seed(1));
        scene.workspace().api.paging = Paging::Capped(200);
        for _ in 0..1000 {
            scene.workspace().post(GENERAL, ANNIKA, &fiction::sentence(rng, 100));
        }
        scene.connect(&[]).succeeds();
        for bytes in [5_000, 100_000] {
            stage.relay.fail_after(bytes);
            scene.sync().exits(1).says("cannot reach").says("Nothing is lost");
        }
        assert_eq!(stage.output().runs.len(), 0);
        assert!(!scene.output_folder().join("chat_message").exists());
        stage.relay.heal();
        scene.sync().succeeds();
        stage.assert_holds_everything_in(1);
    }
}

#[test]
#[ignore = "needs MinIO and Azurite"]
fn a_wrong_key_and_a_missing_bucket_are_named_and_lose_nothing() {
    const WRONG: &str = "AnotherFictionalSecret00";
    for mut stage in CLOUDS.map(Stage::new) {
        for attempt in [|scene: &Scene| scene.connect(&[]), Scene::sync] {
            stage.use_key(WRONG);
            attempt(&stage.scene).exits(2).says("credentials").never_says(WRONG);
            stage.use_key(BUCKET_SECRET);
            stage.rclone("purge", "", &[]);
            attempt(&stage.scene).exits(2).says(&format!("`{}` does not exist", stage.bucket));
            stage.rclone("mkdir", "", &[]);
            attempt(&stage.scene).succeeds();
        }
        stage.assert_holds_everything_in(1);
    }
}

#[test]
#[ignore = "needs MinIO"]
fn a_wrong_region_is_answered_with_the_right_one() {
    let mut stage = Stage::new(Cloud::Minio);
    stage.scene.agent.env.insert("AWS_REGION", "us-west-2".into());
    stage.scene.connect(&[]).exits(2).says(&format!("AWS_REGION={REGION}"));
}

#[test]
#[ignore = "needs Azurite"]
fn an_account_key_is_enough_without_a_connection_string() {
    let mut stage = Stage::new(Cloud::Azurite);
    let env = &mut stage.scene.agent.env;
    env.remove("AZURE_STORAGE_CONNECTION_STRING");
    env.insert("AZURE_STORAGE_KEY", BUCKET_SECRET.into());
    env.insert("AZURE_STORAGE_ACCOUNT", ACCOUNT.into());
    env.insert("AZURE_STORAGE_SERVICE_ENDPOINT", format!("{}/{ACCOUNT}", stage.relay.url).into());
    stage.scene.connect(&[]).succeeds();
    stage.scene.sync().succeeds();
    stage.assert_holds_everything_in(1);
}

#[test]
#[ignore = "needs MinIO, Azurite and a keychain"]
fn the_keychain_serves_a_run_with_no_variables_until_disconnect() {
    for mut stage in CLOUDS.map(Stage::new) {
        let scene = &mut stage.scene;
        scene.agent.env.insert("DBUS_SESSION_BUS_ADDRESS", provided("TEST_KEYCHAIN_BUS").into());
        scene.agent.run(&["demo", "--to", &scene.destination]).succeeds();
        assert_eq!(copies_in_keychain(BUCKET_SECRET), 0);
        scene.connect(&[]).succeeds();
        scene.connect(&[]).succeeds();
        assert_eq!(copies_in_keychain(BUCKET_SECRET), 1);

        scene.agent.env.retain(|name, _| !name.starts_with("AWS_") && !name.starts_with("AZURE_"));
        scene.reconnect(&["sweepCalls=10"]).succeeds();
        scene.sync().succeeds();
        assert!(!scene.agent.has_on_disk(BUCKET_SECRET));
        scene.agent.run(&["disconnect", NAME, "--yes"]).succeeds();
        assert_eq!(copies_in_keychain(BUCKET_SECRET), 0);
        stage.assert_holds_everything_in(1);
    }
}

#[test]
#[ignore = "needs openssl"]
fn a_google_service_account_signs_its_own_token() {
    let mut scene = Scene::with(&["hello"]);
    let bucket = scene.deliver_to_bucket("gs");
    bucket.service().caller = "Bearer ey";
    let key = String::from_utf8(output_of("openssl", &["genpkey", "-algorithm", "RSA"])).unwrap();
    let account = json!({
        "type": "service_account", "private_key": key,
        "private_key_id": "1", "client_email": "share@acme.test",
    });
    scene.agent.write("key.json", account.to_string());
    scene.agent.env.insert("GOOGLE_APPLICATION_CREDENTIALS", "key.json".into());
    scene.connect(&[]).succeeds();

    scene.agent.env.remove("GOOGLE_APPLICATION_CREDENTIALS");
    scene.agent.change_folder("elsewhere");
    assert_eq!(scene.synced().texts(), ["hello"]);
    let put = bucket.take_log().pop().unwrap();
    let claims = put.bearer().unwrap().split('.').nth(1).unwrap();
    let claims = base64::prelude::BASE64_URL_SAFE_NO_PAD.decode(claims).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&claims).unwrap()["iss"], "share@acme.test");
}
