//! Turns Slack's `mrkdwn` into what a person saw.

use std::borrow::Cow;

use super::is_id;
use crate::text::{Mark, RawText};

/// Text being built, with the handles that old mentions carry as labels.
#[derive(Default)]
pub struct Draft {
    pub text: RawText,
    /// Each a person's id and a handle of theirs.
    pub handles: Vec<(String, String)>,
    /// Names of the message's files, which old messages have in their text.
    pub file_names: Vec<String>,
}

impl Draft {
    pub fn push_markup(&mut self, markup: &str) {
        let mut done = 0;
        for open in memchr::memchr_iter(b'<', markup.as_bytes()) {
            // Stopping at the next `<` keeps a long run of them linear.
            let Some(length) = memchr::memchr2(b'<', b'>', &markup.as_bytes()[open + 1..]) else {
                break;
            };
            let close = open + 1 + length;
            if markup.as_bytes()[close] == b'>'
                && let Some(element) = Element::parse(&markup[open + 1..close])
            {
                self.push_plain(&unescape(&markup[done..open]));
                self.push_element(element);
                done = close + 1;
            }
        }
        self.push_plain(&unescape(&markup[done..]));
    }

    /// Adds markup on a line of its own.
    pub fn push_line(&mut self, markup: &str) {
        if !markup.trim().is_empty() {
            self.text.end_line();
            self.push_markup(markup);
        }
    }

    pub fn push_link(&mut self, address: &str, label: &str) {
        self.text.push_mark(
            if is_slack_file(address) || self.file_names.iter().any(|name| name == label) {
                Mark::File
            } else {
                Mark::Link { address: address.to_owned(), label: label.to_owned() }
            },
        );
    }

    fn push_plain(&mut self, text: &str) {
        match self.file_names.iter().find(|name| text.contains(name.as_str())).cloned() {
            None => self.text.push_str(text),
            Some(name) => {
                for (index, part) in text.split(&name).enumerate() {
                    if index > 0 {
                        self.text.push_mark(Mark::File);
                    }
                    self.push_plain(part);
                }
            }
        }
    }

    fn push_element(&mut self, element: Element<'_>) {
        match element {
            Element::Person { id, handle } => {
                if !handle.is_empty() {
                    self.handles.push((
                        id.to_owned(),
                        unescape(handle.trim_start_matches('@')).into_owned(),
                    ));
                }
                self.text.push_mark(Mark::Person(id.to_owned()));
            }
            Element::Channel(id) => self.text.push_mark(Mark::Channel(id.to_owned())),
            Element::Link { address, label } => {
                self.push_link(&unescape(address), &unescape(label))
            }
            Element::At(name) => {
                self.text.push_str("@");
                self.text.push_str(&unescape(name.trim_start_matches('@')));
            }
            Element::Words(words) => self.text.push_str(&unescape(words)),
        }
    }
}

/// What stands between `<` and `>`.
enum Element<'a> {
    Person {
        id: &'a str,
        handle: &'a str,
    },
    Channel(&'a str),
    Link {
        address: &'a str,
        label: &'a str,
    },
    /// Shown as `@name`.
    At(&'a str),
    Words(&'a str),
}

impl<'a> Element<'a> {
    /// `None` if the brackets are just text.
    fn parse(inside: &'a str) -> Option<Self> {
        let (target, label) = inside.split_once('|').unwrap_or((inside, ""));
        let label_or = |other| if label.is_empty() { other } else { label };
        if let Some(command) = target.strip_prefix('!') {
            return match command.split('^').next()? {
                name @ ("here" | "channel" | "everyone" | "group") => Some(Self::At(name)),
                "subteam" => Some(Self::At(label_or("group"))),
                "date" => Some(Self::Words(label_or("(date)"))),
                _ => (!label.is_empty()).then_some(Self::Words(label)),
            };
        }
        match target.split_at_checked(1) {
            Some(("@", id)) if is_id(id, &['U', 'W', 'B']) => {
                Some(Self::Person { id, handle: label })
            }
            Some(("@" | "#", name)) if name.is_empty() || name.contains(char::is_whitespace) => {
                None
            }
            Some(("@", handle)) => Some(Self::At(handle)),
            Some(("#", id)) => Some(Self::Channel(id)),
            _ => is_address(target).then_some(Self::Link { address: target, label }),
        }
    }
}

fn is_address(target: &str) -> bool {
    target.split_once(':').is_some_and(|(scheme, rest)| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme.bytes().all(|b| b.is_ascii_alphanumeric() || b"+-.".contains(&b))
            && !rest.is_empty()
            && !rest.starts_with([':', ' '])
            && !rest.contains('\n')
    })
}

fn is_slack_file(address: &str) -> bool {
    let Some((_, rest)) = address.split_once("://") else { return false };
    let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
    let is_slack = [".slack.com", ".slack-gov.com"].iter().any(|domain| host.ends_with(domain));
    host == "slack-files.com"
        || (is_slack && (host.starts_with("files.") || path.starts_with("files/")))
}

/// Undoes Slack's three escapes, once: `&amp;lt;` is a typed `&lt;`.
fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('&') {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&"))
}

/// Shows marks in braces, for tests to compare.
#[cfg(test)]
pub fn shown(text: &RawText) -> String {
    use crate::text::Piece;
    let show = |piece| match piece {
        Piece::Text(text) => text.to_owned(),
        Piece::Mark(Mark::Person(id) | Mark::Channel(id)) => format!("{{{id}}}"),
        Piece::Mark(Mark::Link { address, label }) => format!("{{{address} {label}}}"),
        Piece::Mark(Mark::File) => "{file}".to_owned(),
    };
    text.pieces().map(show).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_becomes_what_a_person_saw() {
        for (markup, expected) in [
            ("<@U01> and <@W02|bo> in <#C01|plans>", "{U01} and {W02} in {C01}"),
            ("<!here|> <!subteam^S01|@ops> <!subteam^S02>", "@here @ops @group"),
            ("by <!date^1700000000^{date} at {time}^https://a.test|14 Nov>", "by 14 Nov"),
            ("<https://a.test/?x=1&amp;y=2|a &lt; b|c>", "{https://a.test/?x=1&y=2 a < b|c}"),
            ("<https://acme.slack.com/files/ann/F01/cv.pdf|cv.pdf>", "{file}"),
            ("&lt;@U01&gt; &amp;lt; &quot;", "<@U01> &lt; &quot;"),
            (
                "1 < 2 <<@U01>> Vec<std::fs::File> <> <é> <",
                "1 < 2 <{U01}> Vec<std::fs::File> <> <é> <",
            ),
        ] {
            let mut draft = Draft::default();
            draft.push_markup(markup);
            assert_eq!(shown(&draft.text), expected);
        }
    }
}
