//! Accounts on other services: a typed `@handle`, a home folder, a profile link.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::{Finds, Found, pattern};
use crate::{
    lexicon::Entry,
    scrub::{
        fold::{Folded, is_alphanumeric},
        words::{atoms, end_of},
    },
    text::Token,
};

/// In the path of a link that is kept: the first step on a social site, and the step after
/// `/in/`, `/user/` or `/~` on any. On a code host, a longer path is an organisation's project.
static PROFILE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?ix-u)
        [/.](?:twitter\.com|x\.com|instagram\.com|facebook\.com|t\.me|keybase\.io|calendly\.com
            |paypal\.me|venmo\.com|twitch\.tv|gist\.github\.com)/([\w.%-]+)
        | [/.](?:github\.com|gitlab\.com|bitbucket\.org|huggingface\.co)/([\w.-]+)/?(?:$|\?)
        | /(?:in/|u/|users?/|profile/|people/|~|@)([\w.%-]+)",
    )
});

pub fn find_in_link(address: &str, finds: &mut Finds) {
    let accounts = PROFILE.captures_iter(address).filter_map(|c| c.iter().skip(1).flatten().next());
    finds.extend(accounts.map(|account| (account.range(), Found::Other(Token::Handle))));
}

/// The places in folded text of each handle and home folder. They are looked for along with
/// names, since a known person's goes to that person, and code spans reach across marks.
pub fn find(text: &Folded<'_>) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.bytes.as_slice();
    let account_from = move |start: usize| {
        let end = end_of(bytes, start, |byte| is_alphanumeric(byte) || b"._-".contains(&byte));
        Some(start..(start..end).rfind(|&at| is_alphanumeric(bytes[at]))? + 1)
    };
    memchr::memchr3_iter(b'@', b'/', b'\\', bytes).filter_map(move |at| match &bytes[..=at] {
        [.., before, b'@'] if is_alphanumeric(*before) => None,
        [.., b'@'] => {
            let account = account_from(at + 1)?;
            let is_code = text.is_in_code(at)
                || matches!(bytes[account.end..], [b'(', ..] | [b'/', b'a'..=b'z', ..]);
            (!is_code && is_personal(&bytes[account.clone()])).then_some(at..account.end)
        }
        path if ends_in_home(path) && (path.ends_with(b"home/") || text.is_capital(at - 5)) => {
            account_from(at + 1).filter(|account| is_personal(&bytes[account.clone()]))
        }
        _ => None,
    })
}

fn ends_in_home(path: &[u8]) -> bool {
    let folders: [&[u8]; 3] = [b"/home/", b"/users/", b"\\users\\"];
    folders.iter().any(|folder| path.ends_with(folder))
}

/// Groups, bots and service accounts are named with plain words: `@here`, `@data-team`, `ubuntu`.
fn is_personal(account: &[u8]) -> bool {
    let is_plain = |word: &[u8]| {
        let entry = Entry::of(word);
        entry.is_technical()
            || entry.is_word() && (entry.given() < 7 || entry.titled() < 7 && entry.personal() < 6)
            || word.ends_with(b"bot")
    };
    let is_service = account == b"ec2-user" || account.split(|&byte| byte == b'-').all(is_plain);
    let letters = atoms(account).filter(|atom| !account[atom.start].is_ascii_digit());
    // "@5pm" is a time, and "@v2" a version.
    let is_time = account[0].is_ascii_digit() && account.len() <= 6;
    !is_service && !is_time && letters.map(|atom| atom.len()).sum::<usize>() >= 2
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scrub::detect::in_link;

    fn handles(text: &str) -> Vec<&str> {
        let folded = Folded::new(text).without_tokens();
        find(&folded).map(|place| &text[folded.origin(place)]).collect()
    }

    #[test]
    fn handles_and_home_folders_are_found() {
        assert_eq!(handles("ask @night_owl, or (@zorblat99)."), ["@night_owl", "@zorblat99"]);
        assert_eq!(
            handles(r"`/home/zorb/x /Users/k.oy C:\Users\zorb2\y`"),
            ["zorb", "k.oy", "zorb2"]
        );
    }

    #[test]
    fn code_groups_and_service_accounts_stay() {
        for text in [
            "@here @channel @data-team @deploybot @5pm",
            "`@dataclass` and ```\n@staticmethod\n``` and @param and @Override",
            "npm i @vitejs/plugin-react pkg@nightly @lru_cache(4)",
            "/home/ubuntu/app /home/runner/work /Users/Shared GET /users/zorb",
        ] {
            assert_eq!(handles(text), [""; 0], "{text}");
        }
    }

    #[test]
    fn a_kept_profile_link_loses_its_account() {
        let found =
            |link: &'static str| in_link(link, &[]).first().map(|(place, _)| &link[place.clone()]);
        assert_eq!(found("https://x.com/zorb/status/1"), Some("zorb"));
        assert_eq!(found("https://www.linkedin.com/in/z-orb-12/"), Some("z-orb-12"));
        assert_eq!(found("https://github.com/zorb"), Some("zorb"));
        assert_eq!(found("https://github.com/acme/api/pull/1"), None);
    }
}
