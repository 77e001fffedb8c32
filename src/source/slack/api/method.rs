//! The methods of the Web API, each with what Slack documents of it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Method {
    pub name: &'static str,
    /// The field that holds its answer.
    pub payload: &'static str,
    /// What that field starts with.
    pub opener: &'static str,
    pub calls_per_minute: u32,
}

impl Method {
    pub const AUTH_TEST: Self = Self { opener: "", ..Self::single("auth.test", "ok", 100) };
    pub const MEMBERS: Self = Self::listing("users.list", "members", 20);
    pub const PERSON: Self = Self::single("users.info", "user", 100);
    pub const JOINED_CHANNELS: Self = Self::listing("users.conversations", "channels", 50);
    pub const ALL_CHANNELS: Self = Self::listing("conversations.list", "channels", 20);
    pub const CHANNEL: Self = Self::single("conversations.info", "channel", 50);
    pub const HISTORY: Self = Self::listing("conversations.history", "messages", 50);
    pub const REPLIES: Self = Self::listing("conversations.replies", "messages", 50);
    pub const FILES: Self = Self::listing("files.list", "files", 50);
    pub const FILE: Self = Self::single("files.info", "file", 100);
    /// No method, but paced and reported like one.
    pub const DOWNLOAD: Self = Self::single("file download", "", 100);

    pub const fn listing(name: &'static str, payload: &'static str, calls_per_minute: u32) -> Self {
        Self { name, payload, opener: "[", calls_per_minute }
    }

    const fn single(name: &'static str, payload: &'static str, calls_per_minute: u32) -> Self {
        Self { name, payload, opener: "{", calls_per_minute }
    }
}
