//! Lists the resources that messages do not carry. Each has a rate limit of its own, so they are
//! read side by side.

use std::{cell::RefCell, collections::BTreeSet};

use foldhash::HashSet;
use futures_util::future::try_join_all;

use super::{
    super::resource::{Place, Resource},
    Api, Method,
    client::Answer,
    reading::looked_up,
    refusal::Refusal,
};
use crate::{
    error::Result,
    roster::Standing,
    source::{Channel, Gaps, Listing, Plan, Sink, Source},
};

const PAGE: u32 = 1000;

/// What the readings of all resources share.
pub(super) struct Harvest<'a> {
    pub plan: &'a Plan<'a>,
    pub sink: &'a dyn Sink,
    gaps: RefCell<Gaps>,
    people: RefCell<BTreeSet<String>>,
}

impl Api<'_> {
    pub(super) async fn read_resources(
        &self,
        plan: &Plan<'_>,
        known_people: &HashSet<String>,
        sink: &dyn Sink,
    ) -> Result<Gaps> {
        let harvest = Harvest { plan, sink, gaps: RefCell::default(), people: RefCell::default() };
        try_join_all(plan.resources.iter().map(|resource| self.read_resource(resource, &harvest)))
            .await?;
        for id in harvest.people.take().into_iter().filter(|id| !known_people.contains(id)) {
            let answer = self.client.call(Method::PERSON, &vec![("user", id.clone())]).await;
            sink.meet(vec![looked_up(&id, answer.map(|it| vec![it]), self.workspace())?])?;
        }
        Ok(harvest.gaps.take())
    }

    async fn read_resource(
        &self,
        resource: &'static Resource,
        harvest: &Harvest<'_>,
    ) -> Result<()> {
        let list = async |method, read, own: &[(&'static str, &str)]| {
            let mut arguments = self.listing(PAGE);
            arguments.extend(own.iter().map(|(name, value)| (*name, (*value).to_owned())));
            let pages = self.client.call_all(method, &arguments).await?;
            let payloads = pages.iter().filter_map(Answer::payload);
            Ok(resource.listing(payloads.flat_map(|it| resource.items_in(it, read)).collect()))
        };
        match resource.place {
            Place::Messages(..) => {}
            Place::Workspace(method, arguments, read) => {
                harvest.take(resource, None, list(method, read, arguments).await)?;
            }
            Place::EachChannel { method, argument, read, .. } => {
                for channel in harvest.plan.channels {
                    let listing = list(method, read, &[(argument, &channel.id)]).await;
                    harvest.take(resource, Some(channel), listing)?;
                }
            }
            Place::Canvases => {
                for channel in harvest.plan.channels {
                    harvest.take(
                        resource,
                        Some(channel),
                        self.list_canvases(channel, harvest).await,
                    )?;
                }
            }
        }
        Ok(())
    }
}

impl Harvest<'_> {
    fn take(
        &self,
        resource: &Resource,
        channel: Option<&Channel>,
        outcome: Result<Listing, Refusal>,
    ) -> Result<()> {
        let table = resource.table.name;
        let note = match (outcome, channel) {
            (Ok(listing), _) => return self.store(channel, listing),
            (Err(refusal), _) if refusal.is(&["plan_upgrade_required", "paid_teams_only"]) => {
                format!("The workspace's plan has no {}, so {table} is empty.", resource.word)
            }
            // A `:history` scope is enough for its messages, but not for this.
            (Err(Refusal::Scope(scope)), Some(channel)) if !channel.is_public() => {
                format!("{table} lacks {} without the scope {scope}.", channel.describe_as(None))
            }
            (Err(refusal), _) => return self.miss(channel, refusal),
        };
        self.gaps.borrow_mut().notes.push(note);
        Ok(())
    }

    pub fn store(&self, channel: Option<&Channel>, listing: Listing) -> Result<()> {
        let strangers = listing.people.iter().filter(|it| it.status.standing == Standing::Seen);
        self.people.borrow_mut().extend(strangers.map(|it| it.id.clone()));
        self.sink.list(channel, listing)
    }

    /// Reports what could not be read, unless the refusal ends the run.
    pub fn miss(&self, channel: Option<&Channel>, refusal: Refusal) -> Result<()> {
        let gap = (channel.map_or("the workspace", |it| &it.id).to_owned(), refusal.into_gap()?);
        let unread = &mut self.gaps.borrow_mut().unread;
        if !unread.contains(&gap) {
            unread.push(gap);
        }
        Ok(())
    }
}
