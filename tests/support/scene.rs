//! One workspace, its fake Slack and one owner's machine: where most tests begin.

use std::path::PathBuf;
use std::sync::{Arc, MutexGuard};

use super::agent::{Agent, Outcome};
use super::cast;
use super::export::Export;
use super::output::Output;
use super::receiver::Receiver;
use super::server::Server;
use super::workspace::Workspace;

/// The name of the scene's connection.
pub const NAME: &str = "acme";

pub struct Scene {
    pub slack: Arc<Server<Workspace>>,
    pub agent: Agent,
    /// What `connect` gets as `--to`.
    pub destination: String,
}

impl Scene {
    pub fn new() -> Self {
        Self::of(cast::workspace())
    }

    pub fn of(workspace: Workspace) -> Self {
        Self::served_by(Arc::new(Server::start(workspace)))
    }

    /// The cast, with these messages from one member in one channel.
    pub fn with(texts: &[&str]) -> Self {
        let scene = Self::new();
        for text in texts {
            scene.workspace().post(cast::GENERAL, cast::ANNIKA, text);
        }
        scene
    }

    /// The same Slack, seen from a new machine with the same key.
    pub fn elsewhere(&self) -> Self {
        Self::served_by(Arc::clone(&self.slack))
    }

    fn served_by(slack: Arc<Server<Workspace>>) -> Self {
        Self { slack, agent: Agent::new(), destination: "out".into() }
    }

    pub fn workspace(&self) -> MutexGuard<'_, Workspace> {
        self.slack.service()
    }

    pub fn grant(&self, scope: &'static str) {
        self.workspace().api.scopes.push(scope);
    }

    pub fn export(&self) -> Export {
        Export::of(&self.workspace())
    }

    /// Makes the destination an HTTP server, whose files [`Scene::output`] reads.
    pub fn deliver_over_http(&mut self) -> Server<Receiver> {
        let receiver = Server::start(Receiver { root: self.agent.path(""), token: None });
        self.destination = receiver.url("out");
        receiver
    }

    /// Connects to the fake Slack. `options` override the usual ones.
    pub fn connect(&self, options: &[&str]) -> Outcome {
        self.connect_to("slack", &[&self.api_url(), "token=env:SLACK_TOKEN"], options)
    }

    pub fn connect_export(&self, export: &Export, options: &[&str]) -> Outcome {
        self.agent.write("export.zip", export.zip());
        self.connect_path("export.zip", options)
    }

    pub fn connect_path(&self, path: &str, options: &[&str]) -> Outcome {
        self.connect_to("slack-export", &[&format!("path={path}")], options)
    }

    /// Runs `connect` again with these options alone, and `apiUrl` so that no bug can reach Slack.
    pub fn reconnect(&self, options: &[&str]) -> Outcome {
        let command = ["connect", "slack", "--name", NAME, "-o", &self.api_url()];
        self.run_with_options(&command, options.iter())
    }

    pub fn sync(&self) -> Outcome {
        self.agent.run(&["sync"])
    }

    /// Syncs, which must succeed, and reads the destination.
    #[track_caller]
    pub fn synced(&self) -> Output {
        self.sync().succeeds();
        self.output()
    }

    /// Syncs, which must succeed, and returns the summary.
    #[track_caller]
    pub fn summary(&self) -> serde_json::Value {
        self.agent.run(&["sync", "--json"]).succeeds().json()
    }

    /// Connects and syncs. Slack's log is empty afterwards.
    #[track_caller]
    pub fn share(&self, options: &[&str]) -> Output {
        self.connect(options).succeeds();
        let output = self.synced();
        self.slack.take_log();
        output
    }

    #[track_caller]
    pub fn share_export(&self, export: &Export, options: &[&str]) -> Output {
        self.connect_export(export, options).succeeds();
        self.synced()
    }

    pub fn output_folder(&self) -> PathBuf {
        self.agent.path("out").join(NAME)
    }

    pub fn output(&self) -> Output {
        Output::read(&self.output_folder())
    }

    /// Asserts that the destination has the rows of a first, undisturbed sync.
    #[track_caller]
    pub fn assert_matches_fresh_sync(&self) {
        self.output().assert_same_rows(&self.elsewhere().share(&[]));
    }

    fn api_url(&self) -> String {
        format!("apiUrl={}", self.slack.url("api/"))
    }

    fn connect_to(&self, connector: &str, usual: &[&str], options: &[&str]) -> Outcome {
        let name = |option: &str| option.split('=').next().map(str::to_owned);
        let usual = usual.iter().chain(&["key=env:PSEUDONYM_KEY"]);
        let usual = usual.filter(|usual| options.iter().all(|given| name(given) != name(usual)));
        let command = ["connect", connector, "--name", NAME, "--to", &self.destination];
        self.run_with_options(&command, usual.chain(options))
    }

    fn run_with_options<'a>(
        &self,
        command: &[&'a str],
        options: impl Iterator<Item = &'a &'a str>,
    ) -> Outcome {
        let options = options.flat_map(|option| ["-o", option]);
        self.agent.run(&Vec::from_iter(command.iter().copied().chain(options)))
    }
}
