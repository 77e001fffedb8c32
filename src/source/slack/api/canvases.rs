//! Finds a channel's canvases, and downloads those that are new or edited.

use super::{
    super::{
        html,
        resource::canvas::{Canvas, RESOURCE},
    },
    Api, Method,
    client::Answer,
    refusal::Refusal,
    resources::Harvest,
};
use crate::source::{Channel, Item, Listing};

const LARGEST_CANVAS: usize = 16 << 20;
/// Slack answers a download that it will not allow with a sign-in page, and HTTP 200.
const CANVAS_MARK: &str = "quip-canvas-content";
const MOST_PAGES: u32 = 10_000;

impl Api<'_> {
    pub(super) async fn list_canvases(
        &self,
        channel: &Channel,
        harvest: &Harvest<'_>,
    ) -> Result<Listing, Refusal> {
        let pages = self.files_of(channel).await?;
        let mut unread = Vec::new();
        for canvas in pages.iter().flat_map(Answer::items).map(Canvas) {
            let is_in_dates =
                canvas.0.moment("created").is_none_or(|at| harvest.plan.dates.contains(&at));
            let Some(id) = canvas.0.text("id").filter(|_| is_in_dates && canvas.is_in(&channel.id))
            else {
                continue;
            };
            unread.push(id.to_string());
            let revision = canvas.revision(&channel.id);
            let is_held =
                |revision: &String| harvest.sink.holds(channel, &RESOURCE.table, &id, revision);
            if revision.as_ref().map_or(Ok(false), is_held).map_err(Refusal::Stop)? {
                continue;
            }
            // Each is stored as it comes, so that a killed run need not download it again.
            let stored = match self.read_canvas(&id, &canvas, channel).await {
                Ok(item) => {
                    let item = Item { revision: revision.unwrap_or_default(), ..item };
                    harvest.store(
                        Some(channel),
                        Listing { is_complete: false, ..RESOURCE.listing(vec![item]) },
                    )
                }
                Err(refusal) => harvest.miss(Some(channel), refusal),
            };
            stored.map_err(Refusal::Stop)?;
        }
        Ok(Listing { unread, ..RESOURCE.listing(Vec::new()) })
    }

    async fn files_of(&self, channel: &Channel) -> Result<Vec<Answer>, Refusal> {
        let mut pages = Vec::new();
        for page in 1..MOST_PAGES {
            let mut arguments = self.listing(0);
            arguments.retain(|(name, _)| *name != "limit");
            arguments.extend([
                ("channel", channel.id.clone()),
                ("types", "canvas".to_owned()),
                ("page", page.to_string()),
            ]);
            let answer = self.client.call(Method::FILES, &arguments).await?;
            let last =
                answer.fields().object("paging").and_then(|paging| paging.count::<u32>("pages"));
            pages.push(answer);
            if last.is_none_or(|last| page >= last) {
                return Ok(pages);
            }
        }
        Err(Refusal::endless(Method::FILES))
    }

    async fn read_canvas(
        &self,
        id: &str,
        listed: &Canvas<'_>,
        channel: &Channel,
    ) -> Result<Item, Refusal> {
        let address =
            listed.0.text("url_private").or_else(|| listed.0.text("url_private_download"));
        let body = self.client.download(&address.unwrap_or_default(), LARGEST_CANVAS).await?;
        let body = String::from_utf8_lossy(&body);
        if !body.contains(CANVAS_MARK) {
            let cause =
                "a sign-in or other page in place of a canvas; reinstall the app with files:read";
            return Err(Refusal::Item(Method::DOWNLOAD, cause.to_owned()));
        }
        let html::Document { text, attendees } = html::read(&body);
        if listed.0.has("shares") {
            return Ok(listed.item(id, &channel.id, text, attendees));
        }
        // The listing may leave out where it was shared.
        let details = self.client.call(Method::FILE, &vec![("file", id.to_owned())]).await?;
        Ok(Canvas(details.item()).item(id, &channel.id, text, attendees))
    }
}
