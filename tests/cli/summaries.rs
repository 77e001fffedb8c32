//! Summaries of canvases, from an endpoint that sees only what the recipient has.

use axum::response::Response;

use crate::resources::add_canvas;
use crate::support::server::{Service, json_response};
use crate::support::*;

/// Repeats the document's last line, and adds a name and a token of its own.
struct Model;

impl Service for Model {
    fn answer(&mut self, request: &Request) -> Response {
        assert_eq!(request.path, "/v1/chat/completions");
        assert_eq!(request.bearer(), Some(agent::UPLOAD_TOKEN));
        let body: Value = serde_json::from_slice(&request.body).unwrap();
        let line =
            output::string(&body["messages"][1]["content"]).lines().last().unwrap().to_owned();
        let content = format!("The plan\n{line}, says Lindqvist to [PERSON_aaaaaaaaaa]");
        json_response(&json!({"choices": [{"message": {"content": content}}]}))
    }
}

fn connected(prepare: impl FnOnce(&mut Scene)) -> (Scene, Server<Model>) {
    let (mut scene, model) = (Scene::new(), Server::start(Model));
    scene.grant("files:read");
    add_canvas(&scene, "F0NOTES", GENERAL, &format!("<a>@{TOBIAH}</a> ships"));
    prepare(&mut scene);
    let url = format!("summaryUrl={}", model.url("v1"));
    scene
        .connect(&["include=canvases", &url, "summaryModel=tiny", "summaryToken=env:UPLOAD_TOKEN"])
        .succeeds();
    (scene, model)
}

#[test]
fn a_summary_follows_in_its_own_run_scrubbed_and_is_made_once() {
    let (scene, model) = connected(|_| {});
    let output = scene.synced();
    let [first, second] = [0, 1].map(|run| output.runs[run].rows("canvas")[0]);
    assert_eq!((&first["summary"], &second["summary_title"]), (&Value::Null, &json!("The plan")));
    let expected = format!("{}, says [PERSON] to (", output::string(&first["text"]));
    assert!(output::string(&second["summary"]).starts_with(&expected), "{second}");
    let asked = String::from_utf8_lossy(&model.take_log()[0].body).to_lowercase();
    assert!(asked.contains("notes with [person]") && !asked.contains("okonkwo"));

    scene.sync().succeeds().says("nothing new");
    scene.agent.run(&["sync", "--full"]).succeeds();
    assert_eq!(scene.output().rows("canvas")[0]["summary"], second["summary"]);
    assert_eq!(model.take_log().len(), 0);

    let edit = |(file, body): &mut (Value, String)| {
        (file["updated"], *body) = (json!(1_700_000_200), body.replace("ships", "waits"))
    };
    edit(&mut scene.workspace().files[0]);
    assert!(output::string(&scene.synced().rows("canvas")[0]["summary"]).contains("waits"));
}

#[test]
fn nothing_is_asked_before_it_is_delivered_and_a_failure_is_tried_again() {
    let mut receiver = None;
    let (scene, model) = connected(|scene| receiver = Some(scene.deliver_over_http()));
    let receiver = receiver.unwrap();
    scene.agent.run(&["sync", "--dry-run"]).succeeds();
    receiver.fail_always("out", Fault::Status(500));
    scene.sync().exits(1);
    assert_eq!(model.take_log().len(), 0);

    receiver.heal();
    model.fail_always("v1", Fault::Status(503));
    scene.sync().exits(4).says("summaryUrl");
    assert_eq!(scene.output().cells("canvas", "summary_title"), [Value::Null]);
    model.heal();
    assert_eq!(scene.synced().cells("canvas", "summary_title"), ["The plan"]);
}
