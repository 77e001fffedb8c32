//! Secrets and raw text, on a machine with no keychain.

use crate::support::agent::{KEY, UPLOAD_TOKEN};
use crate::support::export::FILE_TOKEN;
use crate::support::slack::TOKEN;
use crate::support::*;

#[test]
fn no_file_holds_a_secret_or_unscrubbed_text() {
    let mut scene = Scene::with(&["lunch with Okonkwo, says caterer@vendor.test"]);
    let _receiver = scene.deliver_over_http();
    scene.share(&["uploadToken=env:UPLOAD_TOKEN"]);
    assert!(scene.agent.has_on_disk("lunch with [PERSON]"));
    for hidden in [TOKEN, KEY, UPLOAD_TOKEN, "with Okonkwo", "caterer"] {
        assert!(!scene.agent.has_on_disk(hidden), "{hidden}");
    }
}

#[test]
fn the_file_tokens_of_an_export_are_not_kept() {
    let scene = Scene::new();
    let post = json!({"user": ANNIKA, "text": "see", "files": [{"id": "F01", "filetype": "png"}]});
    scene.workspace().post_fields(GENERAL, post);
    scene.export().write_folder(&scene.agent.path("export"));
    assert!(scene.agent.has_on_disk(FILE_TOKEN));
    scene.connect_path("export", &[]).succeeds();
    assert_eq!(scene.synced().texts(), ["see"]);
    std::fs::remove_dir_all(scene.agent.path("export")).unwrap();
    assert!(!scene.agent.has_on_disk(FILE_TOKEN));
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_the_store() {
    use std::os::unix::fs::PermissionsExt;

    let scene = Scene::with(&["hello"]);
    scene.share(&[]);
    let folder = scene.agent.path("home").join(NAME);
    for path in [folder.join("store.sqlite"), folder] {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
    }
}

#[test]
fn a_literal_secret_is_refused_without_a_keychain() {
    let scene = Scene::new();
    scene.connect(&[&format!("token={TOKEN}")]).exits(2).says("env:");
    assert!(!scene.agent.has_on_disk(TOKEN));
}

#[test]
fn a_token_file_is_read_as_editors_save_it() {
    let utf16: Vec<u8> =
        format!("\u{feff}{TOKEN}\r\n").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for content in [format!("{TOKEN}\n").into(), format!("\u{feff}{TOKEN}\r\n").into(), utf16] {
        let mut scene = Scene::with(&["hello"]);
        scene.agent.write("token.txt", content);
        scene.connect(&["token=file:token.txt"]).succeeds();
        scene.agent.change_folder("somewhere-else");
        assert_eq!(scene.synced().texts(), ["hello"]);
    }
}

#[test]
fn a_secret_that_has_gone_is_asked_for_by_its_reference() {
    for variable in ["SLACK_TOKEN", "PSEUDONYM_KEY"] {
        let mut scene = Scene::with(&["hello"]);
        scene.connect(&[]).succeeds();
        scene.agent.env.remove(variable);
        scene.sync().exits(2).says(variable);
    }
}

#[test]
fn a_key_that_has_changed_stops_the_sync() {
    let mut scene = Scene::with(&["hello"]);
    scene.connect(&[]).succeeds();
    scene.agent.env.insert("PSEUDONYM_KEY", KEY.to_uppercase().into());
    scene.sync().exits(2).says("key");
}

#[test]
fn a_short_key_is_refused() {
    let mut scene = Scene::new();
    scene.agent.env.insert("PSEUDONYM_KEY", "k".repeat(31).into());
    scene.connect(&[]).exits(2).says("32");
}

#[test]
fn a_redirect_does_not_carry_the_token_to_another_server() {
    let (scene, other) = (Scene::new(), Server::start(cast::workspace()));
    scene.slack.fail_always("auth.test", Fault::Redirect(other.url("api/auth.test")));
    assert_ne!(scene.connect(&[]).code, Some(0));
    assert_eq!(other.count(|request| request.bearer().is_some()), 0);
}
