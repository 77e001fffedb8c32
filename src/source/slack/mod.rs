//! Slack, through its Web API or an export. Both share one message model, so
//! the same workspace gives the same records either way.

mod api;
mod blocks;
mod export;
mod markup;
mod message;
mod user;

pub use api::{Api, app_link};
pub use export::Export;

use super::{Channel, ChannelKind};
use crate::json::Object;

/// Whether `text` has the shape of a Slack id that starts with one of `prefixes`.
fn is_id(text: &str, prefixes: &[char]) -> bool {
    text.len() > 1
        && text.starts_with(prefixes)
        && text.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_')
}

fn is_channel_id(text: &str) -> bool {
    is_id(text, &['C', 'G', 'D'])
}

/// Reads a conversation from a list of those of `listed_as`. Its own flags can
/// only make it more private than that.
fn channel(object: &Object<'_>, listed_as: ChannelKind) -> Option<Channel> {
    let name = object.text("name");
    let kind = if object.flag("is_im") {
        ChannelKind::Im
    } else if object.flag("is_mpim") || name.as_deref().is_some_and(is_group_message) {
        ChannelKind::Mpim
    } else if listed_as == ChannelKind::PublicChannel
        && (object.flag("is_private") || object.flag("is_group"))
    {
        ChannelKind::PrivateChannel
    } else {
        listed_as
    };
    let name = name.filter(|_| !matches!(kind, ChannelKind::Im | ChannelKind::Mpim));
    Some(Channel { id: object.text("id")?.into_owned(), name: name.map(Into::into), kind })
}

/// Slack names a group message after the handles of the people in it.
fn is_group_message(name: &str) -> bool {
    name.starts_with("mpdm-")
}
