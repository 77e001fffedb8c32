//! Scrubs every string and key of a JSON document, and leaves the rest as it is, less its spaces.

use foldhash::HashMap;

use super::Scrubber;
use crate::{
    json,
    text::{Scrubbed, Token},
};

/// Keys and short values repeat, unless they are ids or times, so what became of them is remembered.
const LONGEST_REMEMBERED: usize = 64;
const MOST_REMEMBERED: usize = 1 << 13;

/// Keys that say what their value is, which a value with no sentence around it may not show.
const TELLING_KEYS: [(Token<'static>, &[&str]); 5] = [
    (
        Token::Person(None),
        &[
            "firstname",
            "middlename",
            "lastname",
            "fullname",
            "givenname",
            "familyname",
            "surname",
            "realname",
        ],
    ),
    (Token::Handle, &["username", "screenname"]),
    (Token::Phone, &["phone", "phonenumber", "mobile", "mobilephone", "telephone"]),
    (Token::NationalId, &["ssn"]),
    (
        Token::Secret,
        &[
            "password",
            "secret",
            "clientsecret",
            "apikey",
            "accesstoken",
            "refreshtoken",
            "privatekey",
        ],
    ),
];

/// How often each replaced key of an object has been used.
type KeyUses = HashMap<Box<str>, usize>;

/// One for each thread.
pub struct DocumentScrubber<'a> {
    scrubber: &'a Scrubber,
    /// By a string as it is written in JSON.
    remembered: HashMap<Box<str>, Outcome>,
}

#[derive(Clone)]
struct Outcome {
    /// As it is written in JSON. `None` if it stays.
    replacement: Option<Box<str>>,
    /// As a key, what it says of its value.
    tells: Option<Token<'static>>,
}

impl<'a> DocumentScrubber<'a> {
    pub fn new(scrubber: &'a Scrubber) -> Self {
        Self { scrubber, remembered: HashMap::default() }
    }

    /// `document` must be valid JSON.
    pub fn scrub(&mut self, document: &str) -> Scrubbed {
        let (mut out, mut done) = (String::with_capacity(document.len()), 0);
        // One for each open object. Few have any, and nesting has no limit.
        let mut objects: Vec<Option<Box<KeyUses>>> = Vec::new();
        let mut told = None;
        for place in json::strings(document) {
            let between = &document[done..place.start];
            push_structure(between, &mut out, &mut objects);
            let (literal, is_key) = (
                &document[place.clone()],
                document[place.end..].trim_ascii_start().starts_with(':'),
            );
            done = place.end;

            let Outcome { replacement, tells } = self.outcome(literal);
            let token = std::mem::replace(&mut told, tells.filter(|_| is_key));
            let token = token.filter(|_| between.trim_ascii() == ":" && literal.len() > 2);
            match (replacement, token, objects.last_mut()) {
                (Some(text), Some(_), _) if is_one_token(&text) => out.push_str(&text),
                (_, Some(token), _) => out.push_str(&format!("\"{token}\"")),
                // Two names may become the same key, and a reader would then drop one value.
                (Some(key), _, Some(keys)) if is_key => {
                    out.push_str(&key[..key.len() - 1]);
                    let uses = *keys
                        .get_or_insert_default()
                        .entry(key)
                        .and_modify(|uses| *uses += 1)
                        .or_insert(1);
                    out.push_str(&if uses > 1 { format!(" ({uses})\"") } else { "\"".to_owned() });
                }
                (replacement, ..) => out.push_str(replacement.as_deref().unwrap_or(literal)),
            }
        }
        push_structure(&document[done..], &mut out, &mut objects);
        Scrubbed::new(out)
    }

    fn outcome(&mut self, literal: &str) -> Outcome {
        if !self.scrubber.redacts && is_time_or_hash(&literal.as_bytes()[1..literal.len() - 1]) {
            return Outcome { replacement: None, tells: None };
        }
        let may_repeat = literal.len() <= LONGEST_REMEMBERED
            && literal.bytes().filter(u8::is_ascii_digit).count() < 4;
        if let Some(outcome) = may_repeat.then(|| self.remembered.get(literal)).flatten() {
            return outcome.clone();
        }
        let text = json::decode_string(literal);
        let scrubbed = self.scrubber.scrub_plain(&text);
        let outcome = Outcome {
            // A string always serialises.
            replacement: (scrubbed.as_str() != text)
                .then(|| serde_json::to_string(scrubbed.as_str()).unwrap_or_default().into()),
            tells: may_repeat.then(|| told_by(&text)).flatten(),
        };
        if may_repeat {
            if self.remembered.len() >= MOST_REMEMBERED {
                self.remembered.clear();
            }
            self.remembered.insert(literal.into(), outcome.clone());
        }
        outcome
    }
}

fn push_structure<T: Default>(text: &str, out: &mut String, objects: &mut Vec<T>) {
    for byte in text.bytes().filter(|byte| !byte.is_ascii_whitespace()) {
        match byte {
            b'{' => objects.push(T::default()),
            b'}' => drop(objects.pop()),
            _ => {}
        }
        out.push(byte.into());
    }
}

/// Most strings that never repeat are of these shapes, in which no rule of ours finds anything.
fn is_time_or_hash(text: &[u8]) -> bool {
    const SHAPES: [&[u8]; 4] = [
        b"0000-00-00T00:00:00Z",
        b"0000-00-00T00:00:00.000Z",
        b"0000-00-00T00:00:00.000000Z",
        b"xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx",
    ];
    let is_hex = |byte: &u8| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
    let fits = |(shape, byte): (&u8, &u8)| match shape {
        b'0' => byte.is_ascii_digit(),
        b'x' => is_hex(byte),
        _ => shape == byte,
    };
    let is_hash = matches!(text.len(), 32 | 40 | 64)
        && text.iter().all(is_hex)
        && text.iter().any(u8::is_ascii_digit);
    is_hash
        || SHAPES.iter().any(|shape| shape.len() == text.len() && shape.iter().zip(text).all(fits))
}

fn told_by(key: &str) -> Option<Token<'static>> {
    let letters =
        || key.bytes().filter(|byte| !b"_- ".contains(byte)).map(|byte| byte.to_ascii_lowercase());
    let mut kinds = TELLING_KEYS.into_iter();
    kinds
        .find_map(|(token, keys)| keys.iter().any(|key| letters().eq(key.bytes())).then_some(token))
}

fn is_one_token(literal: &str) -> bool {
    Token::find_all(literal).next().is_some_and(|(place, _)| place.len() + 2 == literal.len())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{roster::Roster, scrub::Rules};

    #[test]
    fn what_is_passed_over_would_not_have_changed() {
        let scrubber = Scrubber::new(&Roster::of_names(["Ada Face"]), &Rules::default()).unwrap();
        let times = ["2027-01-05T20:28:14Z", "2027-01-05T20:28:14.123456Z"];
        for text in times
            .into_iter()
            .chain(["ada4face1ada4ada8ada0123456789ab", "0a1b2c3d-1ada-4ada-8ada-0123456789ab"])
        {
            assert!(
                is_time_or_hash(text.as_bytes()) && scrubber.scrub_plain(text).as_str() == text,
                "{text}"
            );
        }
    }

    #[test]
    fn strings_and_keys_are_scrubbed_and_nothing_else_changes() {
        let roster = Roster::of_names(["Jörg Okafor", "Mei Tanaka"]);
        let scrubber = Scrubber::new(&roster, &Rules::default()).unwrap();
        for (document, expected) in [
            (
                r#"{ "n": 1.10e999, "s": "a\nJ\u00f6rg \"x\"", "t": "caf\u00e9" }"#,
                r#"{"n":1.10e999,"s":"a\n[PERSON] \"x\"","t":"caf\u00e9"}"#,
            ),
            (
                r#"{"okafor": {"tanaka": 1}, "tanaka": 2}"#,
                r#"{"[PERSON]":{"[PERSON]":1},"[PERSON] (2)":2}"#,
            ),
            (
                r#"{"First_Name": "Hope", "password": null, "a": ["phone", "x"]}"#,
                r#"{"First_Name":"[PERSON]","password":null,"a":["phone","x"]}"#,
            ),
        ] {
            assert_eq!(DocumentScrubber::new(&scrubber).scrub(document).as_str(), expected);
        }
    }
}
