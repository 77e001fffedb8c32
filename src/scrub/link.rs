//! What is left of a link.
//!
//! A path can identify someone with no name in it ("here is my pull request"),
//! so only the registrable domain stays, unless the owner keeps that site's links.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use url::{Host, Url};

/// Their links hold channel and user ids, so they are never kept.
const SLACK: &[&str] = &[
    "slack.com",
    "slack-gov.com",
    "slack-files.com",
    "slack-files-gov.com",
    "slack-edge.com",
    "slack-imgs.com",
    "slack-redir.net",
    "slack-core.com",
    "slack-msgs.com",
    "slackb.com",
];

/// Whoever holds one of their links can often join the meeting or open the document.
#[rustfmt::skip]
const OPEN_TO_HOLDER: &[&str] = &[
    "zoom.us", "zoom.com", "zoomgov.com", "meet.google.com", "teams.microsoft.com", "teams.live.com",
    "webex.com", "whereby.com", "meet.jit.si", "gotomeeting.com", "meet.goto.com", "chime.aws",
    "docs.google.com", "drive.google.com", "calendar.google.com", "forms.gle", "photos.app.goo.gl",
    "sharepoint.com", "1drv.ms", "onedrive.live.com", "dropbox.com", "box.com", "icloud.com",
    "wetransfer.com", "we.tl", "notion.so", "notion.site", "coda.io", "quip.com", "airtable.com",
    "figma.com", "miro.com", "canva.com", "loom.com", "docusign.net", "docsend.com",
    "discord.gg", "chat.whatsapp.com", "signal.group",
];
/// The same on any site, as the start of a step of the path.
const INVITING_STEPS: &[&str] = &["invit", "joinchat", "reset", "verify", "magic", "webhook"];
/// The same, as the end of a parameter's name.
const SIGNING_PARAMETERS: &[&str] =
    &["sig", "signature", "token", "key", "code", "pwd", "password", "secret", "auth", "invite"];

#[derive(Debug, PartialEq, Eq)]
pub enum Link {
    /// `mailto:`, with the address.
    Mail(String),
    Phone,
    /// The address, to be scrubbed like any text.
    Kept(String),
    /// With the registrable domain, if there is one.
    Hidden(Option<String>),
}

impl Link {
    pub fn new(address: &str, keep_links: &[String]) -> Self {
        let Some(url) = parse(address) else { return Self::Hidden(None) };
        match url.scheme() {
            "mailto" => return Self::Mail(decoded(url.path()).into()),
            "tel" | "sms" | "callto" | "fax" => return Self::Phone,
            "slack" | "file" => return Self::Hidden(None),
            _ => {}
        }
        let Some(Host::Domain(host)) = url.host() else { return Self::Hidden(None) };
        let host = host.trim_end_matches('.').to_ascii_lowercase();
        let is_kept = keep_links.iter().any(|domain| domain == "*" || is_within(&host, domain));
        let is_barred = || {
            SLACK.iter().chain(OPEN_TO_HOLDER).any(|domain| is_within(&host, domain))
                || grants_access(&url)
        };
        if is_kept && !is_barred() {
            // An encoded email address is still an address.
            return Self::Kept(address.replace("%40", "@"));
        }
        Self::Hidden(registrable_domain(&host).map(str::to_owned))
    }
}

/// Whether a label says nothing but the address, or the start of it.
pub fn repeats_address(label: &str, address: &str) -> bool {
    fn bare(text: &str) -> &str {
        let rest = text.split_once("://").map_or(text, |(_, rest)| rest);
        let rest = ["mailto:", "tel:", "www."].iter().fold(rest, |r, p| r.trim_start_matches(p));
        rest.trim_end_matches('/')
    }
    let (label, address) = (bare(label.trim()), bare(address));
    // Slack shortens a long address with an ellipsis, at its end or in its middle.
    let start = label.split('…').next().unwrap_or_default().trim_end_matches("...");
    let digits = |text: &str| text.bytes().filter(u8::is_ascii_digit).collect::<Vec<_>>();
    let is_same_number = !label.contains(char::is_alphabetic) && !address.contains(['/', '@']);
    label.is_empty()
        || label.eq_ignore_ascii_case(address)
        || (start.contains('.') && decoded(address).starts_with(&*decoded(start)))
        || (is_same_number && digits(address).ends_with(&digits(label)))
}

pub fn decoded(text: &str) -> Cow<'_, str> {
    percent_decode_str(text).decode_utf8_lossy()
}

fn parse(address: &str) -> Option<Url> {
    // `example.com:8080/x` would parse, with a scheme of `example.com`.
    let has_scheme = address.split_once(':').is_some_and(|(scheme, rest)| {
        !scheme.contains(['/', '?']) && (!scheme.contains('.') || rest.starts_with("//"))
    });
    if has_scheme { Url::parse(address) } else { Url::parse(&format!("http://{address}")) }.ok()
}

fn grants_access(url: &Url) -> bool {
    let path = url.path().to_ascii_lowercase();
    // The last step alone is a page about the subject: `/docs/webhooks`.
    let mut leading = path.trim_end_matches('/').rsplit('/').skip(1);
    let invites = |step: &str| {
        ["join", "share"].contains(&step) || INVITING_STEPS.iter().any(|s| step.starts_with(s))
    };
    let parameters = [url.query(), url.fragment()].into_iter().flatten().flat_map(|p| p.split('&'));
    let mut names =
        parameters.filter_map(|pair| Some(pair.split_once('=')?.0.to_ascii_lowercase()));
    leading.any(invites)
        || names.any(|name| SIGNING_PARAMETERS.iter().any(|end| name.ends_with(end)))
}

fn is_within(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// Under a host such as `github.io`, the label that was registered is usually someone's account,
/// so only the host's own domain is given.
fn registrable_domain(host: &str) -> Option<&str> {
    let domain = psl::domain(host.as_bytes())?;
    let length = match domain.suffix().typ() {
        Some(psl::Type::Private) => domain.suffix().as_bytes().len(),
        _ => domain.as_bytes().len(),
    };
    let domain = host.get(host.len() - length..)?;
    // Punycode would hide a name from the search, and not from a reader.
    let is_plain = domain.bytes().all(|b| b.is_ascii_alphanumeric() || b"-.".contains(&b));
    let is_number = domain.bytes().all(|b| !b.is_ascii_alphabetic());
    (is_plain && !is_number && domain.len() <= 100 && !domain.contains("xn--")).then_some(domain)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_registrable_domain_is_left() {
        for (address, domain) in [
            ("https://gist.GitHub.com/someone/1", Some("github.com")),
            ("news.example.co.uk:8080/a", Some("example.co.uk")),
            ("https://someone.github.io/cv", Some("github.io")),
            ("postgres://app:pw@db.example.com/x", Some("example.com")),
            ("http://203.0.113.9/", None),
            ("redis://203.0.113.9/", None),
            ("http://localhost:3000", None),
            ("https://müller.example", None),
            ("file:///home/someone/a.txt", None),
        ] {
            assert_eq!(Link::new(address, &[]), Link::Hidden(domain.map(Into::into)), "{address}");
        }
    }

    #[test]
    fn chosen_domains_are_kept_but_never_slack() {
        let kept =
            |address, domain: &str| matches!(Link::new(address, &[domain.into()]), Link::Kept(_));
        assert!(kept("https://docs.example.com/a", "example.com"));
        assert!(!kept("https://badexample.com/a", "example.com"));
        assert!(!kept("https://acme.slack.com/archives/C1/p2", "*"));
    }

    #[test]
    fn a_link_that_grants_access_is_never_kept() {
        let kept = |address| matches!(Link::new(address, &["*".into()]), Link::Kept(_));
        for address in [
            "https://acme.zoom.us/j/81234567890",
            "https://docs.google.com/document/d/1abc/edit",
            "https://app.example.com/invite/8f3k2",
            "https://bucket.example.com/a.csv?X-Amz-Signature=12ab",
            "https://example.com/cb#access_token=12ab",
        ] {
            assert!(!kept(address), "{address}");
        }
        assert!(kept("https://example.com/docs/webhooks?page=2#retries"));
    }

    #[test]
    fn a_label_that_repeats_the_address_is_dropped() {
        assert!(repeats_address("example.com", "http://example.com/"));
        assert!(repeats_address("example.com/a/…/z", "https://www.example.com/a/b/z"));
        assert!(repeats_address("555-0100", "tel:5550100"));
        assert!(!repeats_address("the plan", "https://example.com/plan"));
        assert!(!repeats_address("#42", "https://example.com/pull/42"));
    }
}
