//! Slack, through its Web API or an export. Both share one message model, so
//! the same workspace gives the same records either way.

mod api;
mod blocks;
mod export;
mod html;
mod markup;
mod message;
mod resource;
mod user;

pub use api::{Api, app_link};
pub use export::Export;
pub use resource::{RESOURCES, Resource};

use super::{Channel, ChannelKind};
use crate::{json::Object, time::Moment};

/// The parsers, for `tests/.fuzz`.
#[cfg(fuzzing)]
pub fn parse_for_fuzzing(text: &str, is_canvas: bool) -> crate::text::RawText {
    let mut draft = markup::Draft::default();
    if is_canvas {
        return html::read(text).text;
    }
    draft.push_markup(text);
    draft.text
}

/// Whether `text` has the shape of a Slack id that starts with one of `prefixes`.
fn is_id(text: &str, prefixes: &[char]) -> bool {
    text.len() > 1
        && text.starts_with(prefixes)
        && text.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_')
}

/// Real ids hold a digit, which tells them from a name in capitals.
pub fn is_person_id(text: &str) -> bool {
    is_id(text, &['U', 'W']) && text.len() >= 9 && text.contains(|c: char| c.is_ascii_digit())
}

/// The channel and the time of the message at a link such as `…/archives/C01/p1700000000000100`.
/// `C01/1700000000.000100` will do too.
pub fn locate_message(link: &str) -> Option<(String, Moment)> {
    let path = link.trim().trim_matches(['<', '>']).split(['?', '#']).next()?;
    let mut parts = path.trim_end_matches('/').rsplit('/');
    let (message, channel) = (parts.next()?, parts.next()?);
    let sent = match message.strip_prefix('p') {
        Some(digits) if digits.len() == 16 => Moment::from_micros(digits.parse().ok()?),
        _ => Moment::from_decimal(message).filter(|sent| sent.to_decimal() == message)?,
    };
    Some((channel.to_owned(), sent))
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
