//! Secrets: tokens with a known format, private keys, and whatever is called a password.

use std::sync::LazyLock;

use regex::Regex;

use super::{Finds, Found, pattern};
use crate::{lexicon::Entry, text::Token};

/// The shortest run of letters and digits that a token of any format holds.
pub const SHORTEST_TOKEN: usize = 16;

const FORMATS: &[&str] = &[
    // Slack, GitHub, GitLab, npm, PyPI, Docker, Hugging Face.
    r"x(?:ox[a-z]|app)[.-][\w.-]{10,}\w",
    r"gh[pousr]_\w{20,}|github_pat_\w{20,}|gl(?:pat|rt|dt|ptt)-[\w-]{20,}",
    r"npm_\w{30,}|pypi-[\w-]{40,}|dckr_pat_[\w-]{20,}|hf_[[:alnum:]]{30,}",
    // AWS, Google, DigitalOcean, Databricks, Vault, Grafana, Tailscale, age.
    r"(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}",
    r"do[por]_v1_\w{40,}|dapi[a-f0-9]{32}|hv[sb]\.[\w-]{20,}|gl(?:sa|c)_[\w=]{30,}",
    r"tskey-[\w-]{20,}|AGE-SECRET-KEY-\w{40,}",
    // Stripe, OpenAI and Anthropic, SendGrid, Twilio, Mailgun, Shopify, Square.
    r"[sr]k_(?:live|test)_\w{10,}|whsec_\w{20,}|sk-(?:[\w-]{0,16}-)?\w{20}[\w-]*",
    r"SG\.[\w-]{16,}\.[\w-]{16,}|SK[a-f0-9]{32}|key-[a-f0-9]{32}",
    r"shp(?:at|ca|pa|ss)_\w{32}|sq0(?:atp|csp)-[\w-]{20,}",
    // Atlassian, Linear, Notion, Figma, Sentry, Postman, Telegram.
    r"ATATT[\w=-]{30,}|lin_api_\w{30,}|(?:ntn|secret)_[[:alnum:]]{40,}|figd_[\w-]{30,}",
    r"sntry[su]_[\w+/=]{30,}|PMAK-[\w-]{40,}|[0-9]{8,10}:AA[\w-]{33}",
    // JSON web tokens.
    r"eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*",
];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?-u){}", FORMATS.join("|"))));

/// A key whose end was not pasted runs for as long as the text looks like one.
static PRIVATE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u) -----BEGIN[A-Z0-9\ ]*PRIVATE\ KEY[A-Z\ ]*-----
        (?: (?:\s|\\n)* (?:[A-Za-z0-9+/=]{16,} | (?:Proc-Type|DEK-Info|Version):\ [[:graph:]]+) )*
        (?: (?:[\sA-Za-z0-9+/=]|\\n){0,80} -----END[A-Z0-9\ ]*----- )?",
    )
});

/// What a secret is called. The name may end a longer one, as in `DB_PASSWORD` or `apiKey`.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x-u) (pass(?:word|wd|phrase|code|wort)?|pwd?|pin)\b | (meeting|webinar|conference)\ id
        | secret\b | token\b | bearer\b | basic\b | credentials?\b | (?:access|entry|door)\ code
        | (?:api|access|secret|private|account|signing|encryption|license|auth|app)[\ _-]?key\b",
    )
});

/// What follows a label: how the value is assigned, then the value in quotes or bare.
static VALUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?x) ^["'*_`]{0,2}
        (?: [\ \t]{0,8}(?<sign>:=|=>|[:=])\*?[\ \t]{0,8}
          | (?:\ (?:for|to|on)(?:\ [^\s:]{1,30}){1,3})?(?:\ (?:is|was)(?:\ now)?:?|:)\ 
          | \  )
        (?: ["“'‘`](?<quoted>[^"”'’`\n]{3,200})["”'’`]
          | (?<digits>[0-9]{3,4}(?:[\ -][0-9]{3,4}){1,3})(?-u:\b)
          | (?<bare>[^\s"'`]{3,}) )"#,
    )
});

static PASSWORD_IN_LINK: LazyLock<Regex> = LazyLock::new(|| pattern(r"://([^/?#\s]+)@"));

pub fn find_tokens(text: &str, finds: &mut Finds) {
    for token in TOKEN.find_iter(text) {
        // `task-management_service_name` holds `sk-`.
        if !text[..token.start()].ends_with(|c: char| c.is_ascii_alphanumeric()) {
            finds.push((token.range(), SECRET));
        }
    }
    finds.extend(PRIVATE_KEY.find_iter(text).map(|key| (key.range(), SECRET)));
}

pub fn find_in_link(address: &str, finds: &mut Finds) {
    let credentials = PASSWORD_IN_LINK.captures(address).and_then(|found| found.get(1));
    finds.extend(credentials.map(|credentials| (credentials.range(), SECRET)));
}

pub fn find_labelled(text: &str, finds: &mut Finds) {
    // A search that need not ignore case can skip ahead to where a label may be.
    let (lower_case, mut at) = (text.to_ascii_lowercase(), 0);
    while let Some(label) = LABEL.find_at(&lower_case, at) {
        at = label.end();
        if !starts_a_name(text, label.start(), label.len()) {
            continue;
        }
        // Looking only so far keeps the search linear. A longer value is followed to its end below.
        let ahead = &text[at..text.floor_char_boundary(at + 256)];
        let Some(found) = VALUE.captures(ahead) else { continue };
        let Some(value) = ["quoted", "digits", "bare"].iter().find_map(|name| found.name(name))
        else {
            continue;
        };
        let is_bare = found.name("bare").is_some();
        let spelling = match is_bare {
            true => value.as_str().trim_end_matches(['.', ',', ';', ')', '}', '*']),
            false => value.as_str(),
        };
        let is_assigned = found.name("sign").is_some_and(|sign| sign.as_str() != ":")
            || found.name("quoted").is_some();
        let is_tight = found.name("sign").is_some() && !ahead[..value.start()].contains(' ');
        let lead = match () {
            () if is_tight && is_assigned
                || found.name("quoted").is_some() && value.start() > 2 =>
            {
                Lead::Literal
            }
            () if value.start() > 1 => Lead::Stated,
            () => Lead::Adjacent,
        };
        if is_secret(label.as_str(), lead, spelling) {
            let (start, mut end) = (at + value.start(), at + value.start() + spelling.len());
            if is_bare && value.end() == ahead.len() && at + ahead.len() < text.len() {
                end += text[end..].find(char::is_whitespace).unwrap_or(text.len() - end);
            }
            finds.push((start..end, SECRET));
            at = end;
        }
    }
}

const SECRET: Found = Found::Other(Token::Secret);

/// How firmly a label points at the value after it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lead {
    /// `password=x` or `password: "x"`.
    Literal,
    /// `password: x` or "the password is x".
    Stated,
    /// `Bearer x`.
    Adjacent,
}

/// A short label must not be the tail of another word, as in "bypass" and "spin".
fn starts_a_name(text: &str, start: usize, length: usize) -> bool {
    length > 5
        || !text[..start].ends_with(|c: char| c.is_ascii_alphabetic())
        || text[start..].starts_with(char::is_uppercase)
            && text[..start].ends_with(char::is_lowercase)
}

fn is_secret(label: &str, lead: Lead, value: &str) -> bool {
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let is_number =
        digits > 0 && !value.contains(char::is_alphabetic) && !value.contains(['.', '/', '%']);
    let is_random = value.len() >= SHORTEST_TOKEN
        && (digits > 0 || value.ends_with('='))
        && !value.contains(' ');
    let is_odd = digits > 0
        || value.trim_end_matches(['!', '?']).contains(['!', '@', '#', '$', '%', '^', '&', '*']);
    if is_placeholder(value) {
        return false;
    }
    match label {
        _ if label == "pin" || label.ends_with(" id") || label.ends_with(" code") => {
            is_number && digits >= 4
        }
        "pass" | "basic" | "bearer" | "credential" | "credentials" if lead != Lead::Literal => {
            is_random
                || label == "pass"
                    && lead == Lead::Stated
                    && is_odd
                    && !is_number
                    && value.len() >= 6
                    && !value.contains('/')
        }
        _ if label.starts_with('p') && !label.starts_with("private") => match lead {
            Lead::Literal => true,
            Lead::Stated => is_odd || !is_made_of_words(value),
            Lead::Adjacent => is_odd && value.len() >= 6,
        },
        _ => match lead {
            Lead::Literal => {
                value.len() >= 6
                    && (is_odd || value.len() >= SHORTEST_TOKEN || !is_made_of_words(value))
            }
            Lead::Stated => is_random || value.len() >= 8 && is_odd && !is_number,
            Lead::Adjacent => is_random,
        },
    }
}

/// Something that stands for a secret: a variable, a call, a path, a mask.
fn is_placeholder(value: &str) -> bool {
    let is_variable =
        value.contains('_') && value.bytes().all(|b| b.is_ascii_uppercase() || b"$_".contains(&b));
    let is_expression = value.contains(['(', '['])
        && value.starts_with(|c: char| c.is_ascii_lowercase())
        && value
            .split(['(', '['])
            .next()
            .is_some_and(|name| !name.contains(|c: char| c.is_ascii_digit()));
    is_variable
        || is_expression
        || value.starts_with(['<', '{', '[', '/', '='])
        || ["${", "$(", "env:", "file:", "process.", "self."]
            .iter()
            .any(|lead| value.starts_with(lead))
        || value.chars().all(|c| "*xX.•…".contains(c))
        || ["none", "null", "nil", "true", "false", "password", "$password", "1password"]
            .iter()
            .any(|word| value.eq_ignore_ascii_case(word))
}

/// "the password is wrong", `password: String`.
fn is_made_of_words(value: &str) -> bool {
    let mut words = value.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let is_known = |word: &str| {
        let entry = Entry::of(word.to_lowercase());
        entry.is_word() || entry.frequency() >= 5 || !word.is_ascii()
    };
    words.clone().count() <= 2 && words.all(is_known)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scrub::detect::check;

    /// Made here, so that no scanner takes this file for a leak.
    fn random(length: usize) -> String {
        "a1B2c3D4e5".chars().cycle().take(length).collect()
    }

    #[test]
    fn known_formats_are_found() {
        let tokens = [
            format!("xoxb-1234567890-{}", random(24)),
            format!("ghp_{}", random(36)),
            format!("AKIA{}", random(16).to_uppercase()),
            format!("AIza{}", random(35)),
            format!("sk_live_{}", random(24)),
            format!("sk-proj-{}", random(48)),
            format!("SG.{}.{}", random(22), random(43)),
            format!("eyJ{}.eyJ{}.{}", random(20), random(30), random(43)),
            format!(
                "-----BEGIN RSA PRIVATE KEY-----\n{0}\n{0}\nAb==\n-----END RSA PRIVATE KEY-----",
                random(64)
            ),
            format!("-----BEGIN PRIVATE KEY-----\\n{}", random(64)),
        ];
        for token in tokens {
            check(SECRET, &[&format!("try «{token}» and see")]);
        }
    }

    #[test]
    fn labelled_values_are_found() {
        check(
            SECRET,
            &[
                "DB_PASSWORD=«hunter» PGPASSWORD=«s3cret» --password «tr0ub4dor»",
                r#"{"apiKey": "«9f8e7d6c5b»", "password": "«correct horse»"}"#,
                "the password is «Summer2024!», and the password for the guest wifi is «zorblatt».",
                "*Password:* «hunter2» pw: `«letmein»`",
                "Meeting ID: «812 3456 7890» Passcode: «493021», PIN «4821»",
                &format!("Authorization: Bearer «{}»", random(400)),
                &format!("aws_secret_access_key = «{}/+»", random(38)),
            ],
        );
    }

    #[test]
    fn talk_and_code_about_secrets_stay() {
        check(
            SECRET,
            &[
                "the password is wrong, so reset your password today",
                "the token is expired; the secret is in 1Password; password is in 1Password",
                "password: String, token = get_token(), secret=${API_SECRET}, password=None",
                "tests pass: 120/120, bypass=enabled, max_token=4096, pin 1.2.3, PWD=/srv/app",
                "task-management_service_configuration and basic 2FA, password: ********",
            ],
        );
    }
}
