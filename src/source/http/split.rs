//! Divides an answer into parts as it arrives, so that memory does not grow with its size.

use encoding_rs::Encoding;

use crate::json;

const PART: usize = 1 << 20;
/// For what cannot be divided. Escaped in a row, it still fits what warehouses read.
const LARGEST_PART: usize = 24 << 20;
const TOO_LARGE: &str = "an answer with one value or line past the limit of 24 MiB";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Json,
    JsonLines,
    Csv,
    Text,
}

/// Unscrubbed, so it has no `Debug`.
pub struct Part {
    bytes: Vec<u8>,
    form: Form,
    encoding: &'static Encoding,
}

pub struct Splitter {
    part: Part,
    /// How far the search for a place to divide has got, and what it has open there.
    searched: usize,
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
}

impl Splitter {
    /// `None` for what is neither JSON nor text.
    pub fn new(content_type: &str) -> Option<Self> {
        let content_type = content_type.to_ascii_lowercase();
        let (kind, parameters) = content_type.split_once(';').unwrap_or((&content_type, ""));
        let is = |endings: &[&str]| endings.iter().any(|ending| kind.trim().ends_with(ending));
        let form = match () {
            () if is(&["ndjson", "jsonl", "jsonlines"]) => Form::JsonLines,
            () if is(&["json"]) => Form::Json,
            () if is(&["csv"]) => Form::Csv,
            () if kind.is_empty() || kind.starts_with("text/") || is(&["xml", "yaml"]) => {
                Form::Text
            }
            () => return None,
        };
        let label = parameters.split(';').find_map(|it| it.trim().strip_prefix("charset="));
        let encoding = Encoding::for_label(label.unwrap_or("utf-8").trim_matches('"').as_bytes());
        let part = Part {
            bytes: Vec::new(),
            form,
            encoding: encoding.filter(|it| it.is_ascii_compatible())?,
        };
        Some(Self { part, searched: 0, depth: 0, is_in_string: false, is_escaped: false })
    }

    pub fn push(&mut self, chunk: &[u8]) {
        self.part.bytes.extend_from_slice(chunk);
    }

    /// The next whole part, if there is one. Where it ends does not depend on how the bytes came.
    pub fn next_part(&mut self) -> Result<Option<Part>, &'static str> {
        if self.part.bytes.len() <= PART {
            return Ok(None);
        }
        let start = self
            .part
            .bytes
            .strip_prefix(b"\xef\xbb\xbf")
            .unwrap_or(&self.part.bytes)
            .trim_ascii_start();
        // Servers send JSON as text too, and in pieces it would no longer be read as JSON.
        let is_array = start.strip_prefix(b"[").is_some_and(|rest| {
            self.part.form == Form::Json
                || (self.part.form == Form::Text
                    && matches!(rest.trim_ascii_start(), [b'{' | b'"', ..]))
        });
        let end = match self.part.form {
            _ if is_array => self.find_comma(),
            Form::Json => None,
            Form::Text if start.starts_with(b"{") => None,
            Form::Text | Form::Csv | Form::JsonLines => self.find_line_end(),
        };
        if end.unwrap_or(self.part.bytes.len()) > LARGEST_PART {
            return Err(TOO_LARGE);
        }
        let Some(end) = end else { return Ok(None) };
        let mut rest = Vec::with_capacity(PART + PART / 4);
        rest.extend(is_array.then_some(b'['));
        rest.extend_from_slice(&self.part.bytes[end + 1..]);
        let mut bytes = std::mem::replace(&mut self.part.bytes, rest);
        bytes.truncate(end);
        bytes.push(if is_array { b']' } else { b'\n' });
        if is_array {
            self.part.form = Form::Json;
        }
        (self.searched, self.depth) = (0, 0);
        Ok(Some(Part { bytes, ..self.part }))
    }

    pub fn finish(self) -> Part {
        self.part
    }

    /// The first comma between the array's own items, once a part is full.
    fn find_comma(&mut self) -> Option<usize> {
        for (place, byte) in self.part.bytes.iter().enumerate().skip(self.searched) {
            match byte {
                _ if self.is_escaped => self.is_escaped = false,
                b'"' => self.is_in_string ^= true,
                b'\\' => self.is_escaped = true,
                _ if self.is_in_string => {}
                b'[' | b'{' => self.depth += 1,
                b']' | b'}' => self.depth = self.depth.saturating_sub(1),
                b',' if self.depth == 1 && place >= PART => return Some(place),
                _ => {}
            }
        }
        self.searched = self.part.bytes.len();
        None
    }

    fn find_line_end(&mut self) -> Option<usize> {
        let from = std::mem::replace(&mut self.searched, self.part.bytes.len()).max(PART);
        Some(from + memchr::memchr(b'\n', &self.part.bytes[from..])?)
    }
}

impl Part {
    pub fn digest(&self, key: &crate::pseudonym::Key) -> i64 {
        key.digest(&self.bytes)
    }

    /// Gives the scrubber the text, and what it turns out to be. JSON Lines become an array.
    pub(crate) fn open<T>(&self, scrub: impl FnOnce(&str, Form) -> T) -> Result<T, &'static str> {
        let (mut text, _, is_malformed) = self.encoding.decode(&self.bytes);
        if is_malformed || text.contains('\0') {
            return Err("an answer that is not text in its stated encoding");
        }
        if self.form == Form::JsonLines {
            let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
            text = format!("[{}]", lines.join(",")).into();
        }
        let form = match self.form {
            _ if json::is_valid(&text) => Form::Json,
            _ if text.is_empty() => Form::Text,
            Form::Json | Form::JsonLines => return Err("JSON that is cut off or invalid"),
            form => form,
        };
        Ok(scrub(&text, form))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn parts(content_type: &str, body: &str, chunk: usize) -> Vec<String> {
        let (mut splitter, mut parts) = (Splitter::new(content_type).unwrap(), Vec::new());
        for chunk in body.as_bytes().chunks(chunk) {
            splitter.push(chunk);
            parts.extend(std::iter::from_fn(|| splitter.next_part().unwrap()));
        }
        parts.push(splitter.finish());
        parts.iter().map(|part| part.open(|text, _| text.to_owned()).unwrap()).collect()
    }

    #[test]
    fn an_array_is_divided_between_its_items_however_it_arrives() {
        let items = vec![json!({"a": ["],\\\"", {"b": "\\"}], "c": "x".repeat(999)}); 2500];
        let body = json!(items).to_string();
        let divided = parts("application/json", &body, 7777);
        assert_eq!(divided.len(), 3);
        assert_eq!(divided, parts("text/plain", &body, usize::MAX));
        let joined =
            divided.iter().flat_map(|part| serde_json::from_str::<Vec<Value>>(part).unwrap());
        assert_eq!(Vec::from_iter(joined), items);
    }

    #[test]
    fn text_is_divided_between_lines_and_json_lines_become_an_array() {
        let log = "[info] a line\n".repeat(100_000);
        let divided = parts("text/plain; charset=UTF-8", &log, 5000);
        assert_eq!((divided.len(), divided.concat()), (2, log));
        assert_eq!(parts("application/x-ndjson", "{}\n\n1\n", 1), ["[{},1]"]);
        assert!(Splitter::new("image/png").is_none());
    }
}
