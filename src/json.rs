//! A lazy, lenient view of JSON.
//!
//! A field is decoded only when it is asked for, and one of an odd type reads
//! as absent. Most of a message's bytes are never needed, and Slack changes
//! the types of fields freely.

use std::{
    borrow::Cow,
    cell::Cell,
    collections::BTreeSet,
    fmt,
    ops::Range,
    str::FromStr,
    sync::{Mutex, PoisonError},
};

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use crate::time::Moment;

/// Any value, not yet decoded.
#[derive(Clone, Copy, Deserialize)]
pub struct Json<'a>(#[serde(borrow)] &'a RawValue);

#[derive(Default)]
pub struct Object<'a> {
    fields: Vec<(Text<'a>, Json<'a>)>,
    /// A bit for each field that has been asked for.
    asked: Cell<u128>,
}

impl<'a> Json<'a> {
    pub fn source(self) -> &'a str {
        self.0.get()
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        self.source().starts_with('"').then(|| decode_string(self.source()))
    }

    pub fn object(self) -> Option<Object<'a>> {
        self.decode_if('{')
    }

    pub fn list(self) -> Option<Vec<Json<'a>>> {
        self.decode_if('[')
    }

    /// The list's items, if all of them are objects.
    pub fn objects(self) -> Option<Vec<Object<'a>>> {
        self.decode_if('[')
    }

    /// The items of a list, or else the value itself. A bare id reads as `{"id": …}`.
    pub fn entries(self) -> impl Iterator<Item = Object<'a>> {
        let bare = |id| Object { fields: vec![(Text("id".into()), id)], asked: Cell::default() };
        let items = self.list().unwrap_or_else(|| vec![self]);
        items.into_iter().map(move |item| item.object().unwrap_or_else(|| bare(item)))
    }

    fn decode_if<T: Deserialize<'a>>(self, opener: char) -> Option<T> {
        self.source().starts_with(opener).then(|| serde_json::from_str(self.source()).ok())?
    }
}

impl<'a> Object<'a> {
    pub fn get(&self, key: &str) -> Option<Json<'a>> {
        let index = self.fields.iter().position(|(Text(name), _)| name == key)?;
        self.asked.set(self.asked.get() | 1 << index.min(127));
        Some(self.fields[index].1).filter(|value| value.source() != "null")
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.fields.iter().map(|(Text(name), value)| (name.as_ref(), *value))
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// An empty string reads as absent.
    pub fn text(&self, key: &str) -> Option<Cow<'a, str>> {
        self.get(key)?.text().filter(|text| !text.is_empty())
    }

    pub fn flag(&self, key: &str) -> bool {
        matches!(self.scalar(key), Some("true" | "1"))
    }

    pub fn count<N: FromStr>(&self, key: &str) -> Option<N> {
        self.scalar(key)?.parse().ok()
    }

    pub fn moment(&self, key: &str) -> Option<Moment> {
        Moment::from_decimal(self.scalar(key)?)
    }

    pub fn object(&self, key: &str) -> Option<Object<'a>> {
        self.get(key)?.object()
    }

    /// The strings in the list under `key`.
    pub fn texts(&self, key: &str) -> impl Iterator<Item = String> + use<'a> {
        self.get(key)
            .and_then(Json::list)
            .into_iter()
            .flatten()
            .filter_map(|item| Some(item.text()?.into_owned()))
    }

    /// The objects in the list under `key`.
    pub fn objects(&self, key: &str) -> impl Iterator<Item = Object<'a>> + use<'a> {
        self.get(key).and_then(Json::list).into_iter().flatten().filter_map(Json::object)
    }

    /// Under `-v`, names each field that nothing has asked for, once for each `kind` of object.
    pub fn log_dropped(&self, kind: &'static str) {
        static LOGGED: Mutex<BTreeSet<(&str, String)>> = Mutex::new(BTreeSet::new());
        if !tracing::enabled!(tracing::Level::INFO) {
            return;
        }
        // Any other key could be an id or a name.
        let is_field = |name: &&str| {
            name.len() <= 40 && name.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'_'))
        };
        let mut logged = LOGGED.lock().unwrap_or_else(PoisonError::into_inner);
        let names = self.fields().take(128).enumerate();
        let dropped = names
            .filter_map(|(index, (name, _))| (self.asked.get() >> index & 1 == 0).then_some(name));
        let news: Vec<&str> = dropped
            .filter(is_field)
            .filter(|name| logged.insert((kind, (*name).to_owned())))
            .collect();
        if !news.is_empty() {
            tracing::info!("fields dropped from {kind}: {}", news.join(", "));
        }
    }

    /// A number or a flag, whether or not it is in quotes.
    fn scalar(&self, key: &str) -> Option<&'a str> {
        Some(self.get(key)?.source().trim_matches('"'))
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Object<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Fields;

        impl<'de> Visitor<'de> for Fields {
            type Value = Object<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut fields = Vec::with_capacity(16);
                while let Some(field) = map.next_entry()? {
                    fields.push(field);
                }
                Ok(Object { fields, asked: Cell::default() })
            }
        }

        deserializer.deserialize_map(Fields)
    }
}

pub fn is_valid(text: &str) -> bool {
    serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

/// Where each string and key of valid JSON stands, quotes included.
pub fn strings(json: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut end) = (json.as_bytes(), 0);
    std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(|byte| *byte == b'"')?;
        end = start + 1;
        loop {
            end += memchr::memchr2(b'"', b'\\', bytes.get(end..)?)? + 1;
            if bytes[end - 1] == b'"' {
                return Some(start..end);
            }
            end += 1;
        }
    })
}

/// The text of a string that is given with its quotes.
pub fn decode_string(literal: &str) -> Cow<'_, str> {
    match literal.get(1..literal.len().saturating_sub(1)) {
        Some(inside) if !inside.contains('\\') => Cow::Borrowed(inside),
        _ => serde_json::from_str(literal).map_or(Cow::Borrowed(literal), |Text(text)| text),
    }
}

/// A string read as bytes: Slack cuts text in the middle of an emoji, and the
/// half that is left is not valid in a `str`.
struct Text<'a>(Cow<'a, str>);

impl<'de> Deserialize<'de> for Text<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;

        impl<'de> Visitor<'de> for Bytes {
            type Value = Text<'de>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(Text(String::from_utf8_lossy(bytes)))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(Text(String::from_utf8_lossy(bytes).into_owned().into()))
            }
        }

        deserializer.deserialize_bytes(Bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_types_read_as_absent_and_half_an_emoji_is_no_error() {
        let source =
            r#"{"a": 7, "b": null, "ts": 10.5, "list": [1, {"x": "y"}], "cut": "ok\n\ud83d"}"#;
        let object: Object<'_> = serde_json::from_str(source).unwrap();
        assert_eq!(
            (object.text("a"), object.has("b"), object.count::<u32>("a")),
            (None, false, Some(7))
        );
        assert_eq!(object.moment("ts"), Moment::from_decimal("10.500000"));
        assert_eq!(object.objects("list").count(), 1);
        assert!(object.text("cut").unwrap().starts_with("ok\n\u{fffd}"));
    }
}
