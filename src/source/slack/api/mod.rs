//! The Web API source. It only reads: it never joins a channel, and never asks
//! for the history of one that was not chosen.

mod agenda;
mod canvases;
mod client;
mod directory;
mod history;
mod method;
mod position;
mod reading;
mod refusal;
mod resources;
mod sample;
mod sweep;

use std::cell::OnceCell;

use futures_util::future::try_join;
use secrecy::SecretString;
use serde_json::json;
use tokio::runtime::Runtime;

use self::client::{Arguments, Client};
pub(super) use self::method::Method;
use super::{Resource, user};
use crate::{
    error::{Error, Result},
    net::{self, Endpoint},
    progress::Observer,
    roster::{Profile, Standing},
    source::{Channel, Gaps, Plan, Sample, Sampled, Selection, Sink, Source, Survey},
    time::Moment,
};

const REQUIRED_SCOPES: [&str; 3] = ["channels:history", "channels:read", "users:read"];
const EMAIL_SCOPE: &str = "users:read.email";

/// Opens Slack's page for making an app, filled in with the scopes that we need.
pub fn app_link(resources: &[&Resource]) -> String {
    let scopes = Vec::from_iter(
        REQUIRED_SCOPES.into_iter().chain(resources.iter().filter_map(|resource| resource.scope)),
    );
    let manifest = json!({
        "display_information": {"name": "datayield"},
        "features": {"bot_user": {"display_name": "datayield"}},
        "oauth_config": {"scopes": {"bot": scopes}},
        "settings": {"token_rotation_enabled": false},
    });
    let manifest: String =
        url::form_urlencoded::byte_serialize(manifest.to_string().as_bytes()).collect();
    format!("https://api.slack.com/apps?new_app=1&manifest_json={manifest}")
}

pub struct Api<'a> {
    client: Client<'a>,
    runtime: Runtime,
    team: Option<String>,
    enterprise: Option<String>,
    bot_name: String,
    joined: OnceCell<Vec<Channel>>,
}

impl<'a> Api<'a> {
    /// Tests the token and its scopes.
    pub fn open(
        endpoint: &Endpoint,
        token: &SecretString,
        observer: &'a dyn Observer,
    ) -> Result<Self> {
        let (client, runtime) = (Client::new(endpoint, token, observer)?, net::runtime()?);
        let answer = runtime.block_on(client.call(Method::AUTH_TEST, &Vec::new()))?;
        let missing: Vec<_> = REQUIRED_SCOPES
            .into_iter()
            .filter(|scope| client.has_scope(scope) == Some(false))
            .collect();
        if !missing.is_empty() {
            return Err(refusal::missing_scope(&missing.join(" and the scope ")));
        }
        let identity = answer.fields();
        let field = |key| identity.text(key).map(String::from);
        if field("team_id").is_some() && field("team_id") == field("enterprise_id") {
            let advice =
                "Install the app in the one workspace that you want to share, and use that token.";
            return Err(Error::usage("the token is for a whole Enterprise Grid", advice));
        }
        // With a user token, `user` is a person's handle.
        let bot_name = field("bot_id").and(field("user")).unwrap_or_else(|| "datayield".to_owned());
        let (team, enterprise) = (field("team_id"), field("enterprise_id"));
        Ok(Self { client, runtime, team, enterprise, bot_name, joined: OnceCell::new() })
    }

    /// The arguments of a listing, which on a Grid must name the workspace.
    fn listing(&self, limit: u32) -> Arguments {
        let team = self.team.clone().filter(|_| self.enterprise.is_some());
        [("limit", limit.to_string())]
            .into_iter()
            .chain(team.map(|team| ("team_id", team)))
            .collect()
    }
}

impl Source for Api<'_> {
    fn workspace(&self) -> Option<&str> {
        self.team.as_deref()
    }

    fn check_addresses(&self) -> Result<()> {
        match self.client.has_scope(EMAIL_SCOPE) {
            Some(true) => Ok(()),
            None if self.members()?.iter().any(Profile::has_address) => Ok(()),
            _ => {
                Err(refusal::missing_scope(&format!("{EMAIL_SCOPE}, which the domain rules need")))
            }
        }
    }

    fn check_resources(&self, resources: &[&Resource]) -> Result<Option<String>> {
        let missing = resources.iter().filter_map(|resource| {
            let scope =
                resource.scope.filter(|scope| self.client.has_scope(scope) == Some(false))?;
            Some(format!("{scope} (for include={})", resource.word))
        });
        let missing = missing.collect::<Vec<_>>().join(" and the scope ");
        if missing.is_empty() {
            return Ok(None);
        }
        let error = refusal::missing_scope(&missing);
        let advice = format!(
            "{} Or make a new app that has them all:\n{}",
            error.advice(),
            app_link(resources)
        );
        Err(Error::usage(error.cause(), advice))
    }

    fn find_channels(&self, entries: &[String], to_read: bool) -> Result<Vec<Vec<Channel>>> {
        self.runtime.block_on(self.find(entries, to_read))
    }

    fn survey(&self, selection: &Selection) -> Result<Survey> {
        self.runtime.block_on(self.survey_channels(selection))
    }

    fn members(&self) -> Result<Vec<Profile>> {
        let pages =
            self.runtime.block_on(self.client.call_all(Method::MEMBERS, &self.listing(1000)))?;
        let members = pages.iter().flat_map(client::Answer::items);
        let members: Option<Vec<_>> =
            members.map(|user| user::profile(&user, Standing::Member, self.workspace())).collect();
        members.filter(|members| !members.is_empty()).ok_or_else(|| {
            Error::failed(
                "Slack's member list is incomplete, so names could be missed",
                "Run the command again.",
            )
        })
    }

    fn now(&self) -> Option<Moment> {
        Some(self.client.now())
    }

    fn read(&self, mut plan: Plan<'_>, sink: &dyn Sink) -> Result<Gaps> {
        let held = std::mem::take(&mut plan.held);
        let known_people = held.known_people.clone();
        let messages =
            reading::Reading::new(&self.client, self.workspace(), &plan, held, sink).run();
        let both = try_join(messages, self.read_resources(&plan, &known_people, sink));
        let (mut gaps, more) = self.runtime.block_on(both)?;
        gaps.unread.extend(more.unread);
        gaps.notes.extend(more.notes);
        Ok(gaps)
    }

    fn sample(&self, sample: &Sample<'_>, sink: &dyn Sink) -> Result<Sampled> {
        self.runtime.block_on(self.sample_latest(sample, sink))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_docs_give_the_app_link_that_the_product_does() {
        for page in
            [include_str!("../../../../README.md"), include_str!("../../../../docs/setup.md")]
        {
            assert!(page.contains(&super::app_link(&[])), "{}", super::app_link(&[]));
        }
    }
}
