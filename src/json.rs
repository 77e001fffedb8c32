//! A lazy, lenient view of JSON.
//!
//! A field is decoded only when it is asked for, and one of an odd type reads
//! as absent. Most of a message's bytes are never needed, and Slack changes
//! the types of fields freely.

use std::{borrow::Cow, fmt};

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
pub struct Object<'a>(Vec<(Text<'a>, Json<'a>)>);

impl<'a> Json<'a> {
    pub fn source(self) -> &'a str {
        self.0.get()
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        let inside = self.source().strip_prefix('"')?.strip_suffix('"')?;
        if !inside.contains('\\') {
            return Some(Cow::Borrowed(inside));
        }
        serde_json::from_str(self.source()).ok().map(|Text(text)| text)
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

    fn decode_if<T: Deserialize<'a>>(self, opener: char) -> Option<T> {
        self.source().starts_with(opener).then(|| serde_json::from_str(self.source()).ok())?
    }
}

impl<'a> Object<'a> {
    pub fn get(&self, key: &str) -> Option<Json<'a>> {
        let (_, value) = self.0.iter().find(|(Text(name), _)| name == key)?;
        (value.source() != "null").then_some(*value)
    }

    pub fn fields(&self) -> impl Iterator<Item = (&str, Json<'a>)> {
        self.0.iter().map(|(Text(name), value)| (name.as_ref(), *value))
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

    pub fn count(&self, key: &str) -> Option<u32> {
        self.scalar(key)?.parse().ok()
    }

    pub fn moment(&self, key: &str) -> Option<Moment> {
        Moment::from_decimal(self.scalar(key)?)
    }

    pub fn object(&self, key: &str) -> Option<Object<'a>> {
        self.get(key)?.object()
    }

    /// The objects in the list under `key`.
    pub fn objects(&self, key: &str) -> impl Iterator<Item = Object<'a>> + use<'a> {
        self.get(key).and_then(Json::list).into_iter().flatten().filter_map(Json::object)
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
                Ok(Object(fields))
            }
        }

        deserializer.deserialize_map(Fields)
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
        assert_eq!((object.text("a"), object.has("b"), object.count("a")), (None, false, Some(7)));
        assert_eq!(object.moment("ts"), Moment::from_decimal("10.500000"));
        assert_eq!(object.objects("list").count(), 1);
        assert!(object.text("cut").unwrap().starts_with("ok\n\u{fffd}"));
    }
}
