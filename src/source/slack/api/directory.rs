//! Finds channels, and says which of the chosen ones the token can read.

use super::{
    super::{channel, is_channel_id},
    Api, Method,
    client::Answer,
    refusal::Refusal,
};
use crate::{
    error::{Error, Result},
    source::{Channel, ChannelKind, Selection, Survey},
    text::printable,
};

const LARGEST_PAGE: u32 = 999;

impl Api<'_> {
    pub(super) async fn find(
        &self,
        entries: &[String],
        to_read: bool,
    ) -> Result<Vec<Vec<Channel>>> {
        let mut pool = self.joined().await?.to_vec();
        let is_found =
            |pool: &[Channel], entry: &str| pool.iter().any(|channel| channel.answers_to(entry));
        if entries.iter().any(|entry| !is_found(&pool, entry) && !is_channel_id(entry)) {
            pool = self.list(Method::ALL_CHANNELS, ChannelKind::PublicChannel).await?;
            // Asking for a type without its scope would fail the whole call.
            if self.client.has_scope("groups:read") == Some(true) {
                pool.extend(self.list(Method::JOINED_CHANNELS, ChannelKind::PrivateChannel).await?);
            }
        }
        for entry in entries {
            if !is_found(&pool, entry) && is_channel_id(entry) {
                pool.extend(self.look_up(entry).await?);
            }
        }
        pool.sort_by(|a, b| a.id.cmp(&b.id));
        pool.dedup_by(|a, b| a.id == b.id);
        let matching = |entry: &String| {
            pool.iter().filter(|channel| channel.answers_to(entry)).cloned().collect()
        };
        let found: Vec<Vec<Channel>> = entries.iter().map(matching).collect();
        for channel in found.iter().flatten().filter(|channel| to_read && !channel.is_public()) {
            self.try_history(channel).await?;
        }
        Ok(found)
    }

    pub(super) async fn survey_channels(&self, selection: &Selection) -> Result<Survey> {
        let joined = self.joined().await?;
        let mut survey = Survey {
            channels: joined.iter().filter(|channel| selection.covers(channel)).cloned().collect(),
            channel_ids: joined.iter().map(|channel| channel.id.clone()).collect(),
            workspace_ids: self.team.iter().chain(&self.enterprise).cloned().collect(),
            ..Survey::default()
        };
        let invitation = format!("type /invite @{} in", printable(&self.bot_name));
        for chosen in
            selection.wanted().filter(|chosen| joined.iter().all(|channel| channel.id != chosen.id))
        {
            let reason = match self.look_up(&chosen.id).await? {
                Some(channel) if selection.excludes(&channel) => continue,
                Some(channel) if selection.covers(&channel) => {
                    // A user token reads public channels that it is not in, so history has the last word.
                    if channel.is_public() {
                        survey.notes.push(format!(
                            "The bot is not in {}: {invitation} it.",
                            channel.describe_as(None)
                        ));
                    }
                    survey.channels.push(channel);
                    continue;
                }
                Some(_) => {
                    "it has turned private; to go on sharing it, give its id in `channels` again"
                }
                None => "Slack no longer shows it: it is deleted, or private without the bot",
            };
            survey.out_of_reach.push((chosen.id.clone(), reason.to_owned()));
        }
        if joined.is_empty() && selection.included.is_empty() {
            survey.notes.push(format!(
                "The bot is in no channel yet. In Slack, {invitation} each channel to share."
            ));
        }
        Ok(survey)
    }

    /// The public channels that the bot is in.
    async fn joined(&self) -> Result<&[Channel]> {
        if let Some(joined) = self.joined.get() {
            return Ok(joined);
        }
        let joined = self.list(Method::JOINED_CHANNELS, ChannelKind::PublicChannel).await?;
        Ok(self.joined.get_or_init(|| joined))
    }

    async fn list(&self, method: Method, kind: ChannelKind) -> Result<Vec<Channel>> {
        let mut arguments = self.listing(LARGEST_PAGE);
        arguments.push(("types", kind.word().to_owned()));
        let pages = self.client.call_all(method, &arguments).await?;
        let mut channels: Vec<_> =
            pages.iter().flat_map(Answer::items).filter_map(|item| channel(&item, kind)).collect();
        channels.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
        channels.dedup();
        Ok(channels)
    }

    async fn look_up(&self, id: &str) -> Result<Option<Channel>> {
        match self.client.call(Method::CHANNEL, &vec![("channel", id.to_owned())]).await {
            Ok(answer) => Ok(channel(&answer.item(), ChannelKind::PublicChannel)),
            // A `:history` scope is enough to read it, but gives no name or type.
            Err(Refusal::Scope(_)) => {
                Ok(Some(Channel { id: id.to_owned(), name: None, kind: ChannelKind::Unknown }))
            }
            Err(Refusal::Item(..)) => Ok(None),
            Err(refusal) => Err(refusal.into()),
        }
    }

    async fn try_history(&self, channel: &Channel) -> Result<()> {
        let arguments = vec![("channel", channel.id.clone()), ("limit", "1".to_owned())];
        match self.client.call(Method::HISTORY, &arguments).await {
            Ok(_) => Ok(()),
            Err(Refusal::Item(_, code)) => Err(Error::usage(
                format!("the bot cannot read {} in `channels` ({code})", printable(&channel.id)),
                format!(
                    "Check the id, and type /invite @{} in that channel.",
                    printable(&self.bot_name)
                ),
            )),
            Err(refusal) => Err(refusal.into()),
        }
    }
}
