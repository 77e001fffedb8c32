//! A workspace served as Slack's Web API, with the awkward habits of the real one.

use std::ops::Bound::{Excluded, Included, Unbounded};
use std::ops::{Bound, RangeBounds};

use axum::http::{HeaderMap, header};
use axum::response::{Html, IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::fmt::rfc2822::DateTimePrinter;
use serde_json::{Value, json};

use super::cast::DEPLOY_BOT;
use super::limiter::Limiter;
use super::render;
use super::server::{Request, Service, json_response, rate_limited};
use super::workspace::{Channel, Kind, Ts, Workspace};

pub const MEMBERS: &str = "users.list";
pub const USER_INFO: &str = "users.info";
pub const HISTORY: &str = "conversations.history";
pub const REPLIES: &str = "conversations.replies";

pub const TOKEN: &str = "xoxb-fictional-bot-token";

/// How the API treats our app.
#[derive(Clone)]
pub struct Api {
    pub token: &'static str,
    pub scopes: Vec<&'static str>,
    pub paging: Paging,
    pub limiter: Option<Limiter>,
    /// The free plan hides what was sent before this.
    pub hidden_before: Option<Ts>,
}

impl Default for Api {
    fn default() -> Self {
        Self {
            token: TOKEN,
            scopes: vec!["channels:history", "channels:read", "users:read"],
            paging: Paging::Awkward,
            limiter: None,
            hidden_before: None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Paging {
    /// Three items a page at most, and every third page, from the first on, is empty.
    Awkward,
    /// As many items as were asked for, up to the method's maximum.
    Full,
    /// The same, but this many messages at most.
    Capped(usize),
}

/// The body of an answer: `Err` has `"ok": false`.
type Answer<T = Value> = Result<T, Value>;

fn error(code: &str) -> Value {
    json!({"ok": false, "error": code})
}

impl Service for Workspace {
    fn answer(&mut self, request: &Request) -> Response {
        if let Some(id) = request.path.strip_prefix("/files/") {
            return self.download(id, request);
        }
        let method = request.path.strip_prefix("/api/").unwrap_or_default();
        if let Some(seconds) = self.api.limiter.as_mut().and_then(|limiter| limiter.refuse(method))
        {
            return rate_limited(seconds);
        }
        json_response(&match self.call(method, request) {
            Ok(mut body) => {
                body["ok"] = json!(true);
                body
            }
            Err(body) => body,
        })
    }

    fn add_headers(&self, headers: &mut HeaderMap) {
        let date = DateTimePrinter::new().timestamp_to_rfc9110_string(&self.now.0).unwrap();
        headers.insert(header::DATE, date.parse().unwrap());
        headers.insert("x-oauth-scopes", self.api.scopes.join(", ").parse().unwrap());
    }
}

impl Workspace {
    fn call(&self, method: &str, request: &Request) -> Answer {
        if request.bearer().ok_or_else(|| error("not_authed"))? != self.api.token {
            return Err(error("invalid_auth"));
        }
        match method {
            "auth.test" => Ok(json!({
                "url": "https://acme.slack.test/", "team": "Acme", "team_id": self.team_id,
                "user": "deploybot", "user_id": DEPLOY_BOT, "is_enterprise_install": false,
                "bot_id": DEPLOY_BOT.replacen('U', "B", 1),
            })),
            MEMBERS => self.list_members(request),
            USER_INFO => self.user_info(request),
            "users.conversations" => self.list_channels(request, |channel| channel.has_bot),
            "conversations.list" => self.list_channels(request, is_visible),
            "conversations.info" => {
                Ok(json!({"channel": channel_json(self.visible_channel(request, "read")?)}))
            }
            HISTORY => self.history(request),
            REPLIES => self.replies(request),
            "conversations.members" => {
                let members = &self.visible_channel(request, "read")?.members;
                self.page(request, "members", 1000, (0..).zip(members), |id| json!(id))
            }
            "usergroups.list" => {
                self.require("usergroups:read").map(|()| json!({"usergroups": self.groups}))
            }
            "pins.list" => self.pins(request),
            "bookmarks.list" => {
                self.require("bookmarks:read")?;
                let channel =
                    self.channels.iter().find(|it| request.arg("channel_id") == Some(&it.id));
                Ok(
                    json!({"bookmarks": channel.ok_or_else(|| error("channel_not_found"))?.bookmarks}),
                )
            }
            "files.list" => self.list_files(request),
            "files.info" => self.file(request.arg("file")).map(|(file, _)| json!({"file": file})),
            _ => Err(error("unknown_method")),
        }
    }

    fn pins(&self, request: &Request) -> Answer {
        self.require("pins:read")?;
        let channel = self.joined_channel(request)?;
        let pin = |(ts, user): &(Ts, &str)| json!({"type": "message", "created": 1_700_000_000, "created_by": user, "message": render::message(channel, *ts)});
        Ok(json!({"items": Vec::from_iter(channel.pins.iter().map(pin))}))
    }

    /// Two a page, of any channel and any type, and without where they were shared.
    fn list_files(&self, request: &Request) -> Answer {
        self.require("files:read")?;
        let page: usize = request.arg("page").map_or(1, |page| page.parse().unwrap());
        let mut files = Vec::from_iter(
            self.files.iter().skip(2 * (page - 1)).take(2).map(|(file, _)| file.clone()),
        );
        files.iter_mut().for_each(|file| _ = file.as_object_mut().unwrap().remove("shares"));
        Ok(json!({"files": files, "paging": {"page": page, "pages": self.files.len().div_ceil(2)}}))
    }

    fn file(&self, id: Option<&str>) -> Answer<&(Value, String)> {
        self.files
            .iter()
            .find(|(file, _)| file["id"].as_str() == id)
            .ok_or_else(|| error("file_not_found"))
    }

    fn download(&self, id: &str, request: &Request) -> Response {
        let file = self.file(Some(id)).ok().filter(|_| request.bearer() == Some(self.api.token));
        Html(file.map_or("<h1>Sign in</h1>".to_owned(), |(_, body)| body.clone())).into_response()
    }

    fn list_members(&self, request: &Request) -> Answer {
        self.require("users:read")?;
        request.arg("limit").ok_or_else(|| error("limit_required"))?;
        let members = (0..).zip(&self.members).filter(|(_, member)| !member.is_outsider);
        let with_email = self.require("users:read.email").is_ok();
        self.page(request, "members", 1000, members, |member| {
            render::member(member, self.team_id, with_email)
        })
    }

    fn user_info(&self, request: &Request) -> Answer {
        self.require("users:read")?;
        let member = self.members.iter().find(|member| request.arg("user") == Some(&member.id));
        let member = member.ok_or_else(|| error("user_not_found"))?;
        let with_email = self.require("users:read.email").is_ok();
        Ok(json!({"user": render::member(member, self.team_id, with_email)}))
    }

    fn list_channels(&self, request: &Request, is_listed: fn(&Channel) -> bool) -> Answer {
        let mut kinds = Vec::new();
        for name in request.arg("types").unwrap_or("public_channel").split(',') {
            let kind = match name.trim() {
                "public_channel" => Kind::Public,
                "private_channel" => Kind::Private,
                "im" => Kind::Direct,
                "mpim" => Kind::Group,
                _ => return Err(error("invalid_types")),
            };
            self.require(&scope(kind, "read"))?;
            kinds.push(kind);
        }
        let skip_archived = is_set(request, "exclude_archived");
        let channels = (0..).zip(&self.channels).filter(|(_, channel)| {
            kinds.contains(&channel.kind)
                && is_listed(channel)
                && !(skip_archived && channel.is_archived)
        });
        self.page(request, "channels", 999, channels, |channel| {
            let mut json = channel_json(channel);
            if request.is("users.conversations") {
                json.as_object_mut().unwrap().remove("is_member");
            }
            json
        })
    }

    fn history(&self, request: &Request) -> Answer {
        let channel = self.joined_channel(request)?;
        let range = time_range(request)?;
        let (hidden, shown): (Vec<_>, Vec<_>) = (channel.messages.iter())
            .filter(|(ts, message)| range.contains(ts) && message.is_in_history())
            .map(|(&ts, _)| ts)
            .partition(|&ts| self.is_hidden(ts));
        let mut body = self.message_page(request, channel, 999, &shown)?;
        if !hidden.is_empty() {
            body["is_limited"] = json!(true);
        }
        Ok(body)
    }

    fn replies(&self, request: &Request) -> Answer {
        let channel = self.joined_channel(request)?;
        let parent = (request.arg("ts").and_then(Ts::parse))
            .filter(|&ts| channel.messages.contains_key(&ts) && !self.is_hidden(ts))
            .ok_or_else(|| error("thread_not_found"))?;
        let range = time_range(request)?;
        let mut replies = channel.threads.get(&parent).cloned().unwrap_or_default();
        replies.retain(|ts| range.contains(ts));
        let mut body = self.message_page(request, channel, 1000, &replies)?;
        body["messages"].as_array_mut().unwrap().insert(0, render::message(channel, parent));
        Ok(body)
    }

    /// A page of the messages at `times`, newest first.
    fn message_page(
        &self,
        request: &Request,
        channel: &Channel,
        most: usize,
        times: &[Ts],
    ) -> Answer {
        let most = if let Paging::Capped(cap) = self.api.paging { cap } else { most };
        let items = times.iter().rev().map(|&ts| (-ts.0.as_microsecond(), ts));
        let mut body =
            self.page(request, "messages", most, items, |ts| render::message(channel, ts))?;
        body["has_more"] = json!(body["response_metadata"]["next_cursor"] != "");
        Ok(body)
    }

    /// The page of `items` that the request asks for. Their keys ascend, and a cursor holds a key,
    /// so that it keeps its place when the list changes.
    fn page<T>(
        &self,
        request: &Request,
        field: &str,
        most: usize,
        items: impl Iterator<Item = (i64, T)>,
        render: impl Fn(T) -> Value,
    ) -> Answer {
        let cursor = request.arg("cursor").map_or(Some(Cursor::START), Cursor::decode);
        let cursor = cursor.ok_or_else(|| error("invalid_cursor"))?;
        let limit = request.arg("limit").and_then(|limit| limit.parse().ok()).unwrap_or(100);
        let size = match self.api.paging {
            Paging::Awkward if cursor.page % 3 == 0 => 0,
            Paging::Awkward => limit.min(3),
            Paging::Full | Paging::Capped(_) => limit.min(most),
        };
        let mut rest = items.skip_while(|&(key, _)| key < cursor.key);
        let page: Value = rest.by_ref().take(size).map(|(_, item)| render(item)).collect();
        let next = rest.next().map(|(key, _)| Cursor { key, page: cursor.page + 1 }.encode());
        Ok(json!({field: page, "response_metadata": {"next_cursor": next.unwrap_or_default()}}))
    }

    fn visible_channel(&self, request: &Request, access: &str) -> Answer<&Channel> {
        let channel = (self.channels.iter())
            .find(|channel| request.is_about(&channel.id) && is_visible(channel))
            .ok_or_else(|| error("channel_not_found"))?;
        self.require(&scope(channel.kind, access))?;
        Ok(channel)
    }

    fn joined_channel(&self, request: &Request) -> Answer<&Channel> {
        let channel = self.visible_channel(request, "history")?;
        if channel.has_bot { Ok(channel) } else { Err(error("not_in_channel")) }
    }

    fn require(&self, scope: &str) -> Answer<()> {
        if self.api.scopes.contains(&scope) {
            return Ok(());
        }
        let provided = self.api.scopes.join(",");
        Err(json!({"ok": false, "error": "missing_scope", "needed": scope, "provided": provided}))
    }

    fn is_hidden(&self, ts: Ts) -> bool {
        self.api.hidden_before.is_some_and(|limit| ts < limit)
    }
}

struct Cursor {
    key: i64,
    page: u32,
}

impl Cursor {
    const START: Self = Self { key: i64::MIN, page: 0 };

    /// The width is fixed so that the Base64 always ends in `=`.
    fn encode(&self) -> String {
        BASE64_STANDARD.encode(format!("{:020}:{:08}", self.key, self.page))
    }

    fn decode(cursor: &str) -> Option<Self> {
        let text = String::from_utf8(BASE64_STANDARD.decode(cursor).ok()?).ok()?;
        let (key, page) = text.split_once(':')?;
        Some(Self { key: key.parse().ok()?, page: page.parse().ok()? })
    }
}

fn time_range(request: &Request) -> Answer<(Bound<Ts>, Bound<Ts>)> {
    let bound = |name| match request.arg(name).map(Ts::parse) {
        None => Ok(Unbounded),
        Some(None) => Err(error(&format!("invalid_ts_{name}"))),
        Some(Some(ts)) if is_set(request, "inclusive") => Ok(Included(ts)),
        Some(Some(ts)) => Ok(Excluded(ts)),
    };
    Ok((bound("oldest")?, bound("latest")?))
}

fn is_set(request: &Request, flag: &str) -> bool {
    matches!(request.arg(flag), Some("true" | "1"))
}

fn is_visible(channel: &Channel) -> bool {
    channel.kind == Kind::Public || channel.has_bot
}

fn scope(kind: Kind, access: &str) -> String {
    let family = match kind {
        Kind::Public => "channels",
        Kind::Private => "groups",
        Kind::Direct => "im",
        Kind::Group => "mpim",
    };
    format!("{family}:{access}")
}

fn channel_json(channel: &Channel) -> Value {
    let mut json = render::channel(channel);
    json["is_im"] = json!(channel.kind == Kind::Direct);
    if channel.kind != Kind::Direct {
        json["is_channel"] = json!(true);
        json["is_private"] = json!(channel.kind != Kind::Public);
        json["is_mpim"] = json!(channel.kind == Kind::Group);
        json["is_member"] = json!(channel.has_bot);
    }
    json
}
