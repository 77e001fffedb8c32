//! Streams the list of endpoints: CSV or JSON Lines, as a warehouse or a spreadsheet exports it.

use std::{
    fs::File,
    io::{BufRead, BufReader, Cursor, ErrorKind, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use url::Url;

use crate::{
    error::{Error, Result},
    json::{self, Object},
    net::Endpoint,
    pseudonym::{Key, RecordId},
    text::printable,
};

/// The header must be within this much of the start.
const HEAD: u64 = 64 << 10;
const LONGEST_ROW: u64 = 16 << 20;
const COLUMNS: [&str; 4] = ["endpoint", "endpointpath", "request", "filename"];
const SEPARATORS: [u8; 4] = *b",;\t|";
/// For a list of one column, whose commas belong to its endpoints.
const NO_SEPARATOR: u8 = 0x1f;

/// It has no `Debug`, since any part of it may hold a name.
pub struct Request {
    /// Where it is in the list. Reports give this, and nothing else of it.
    pub line: u64,
    /// `endpoint_path` and `endpoint`, just as they are signed.
    pub target: String,
    pub url: Url,
    pub body: Option<String>,
    filename: Option<String>,
}

impl Request {
    pub fn id(&self, key: &Key) -> RecordId {
        let parts = [Some(&self.target), self.body.as_ref(), self.filename.as_ref()];
        key.record("endpoint", &parts.map(|part| part.map_or(&[][..], String::as_bytes)))
    }

    pub fn label(&self) -> &str {
        self.filename.as_ref().unwrap_or(&self.target)
    }
}

/// A row's line, and its cells in the order of [`COLUMNS`].
type Row = (u64, [Option<String>; COLUMNS.len()]);
/// Its limit is set afresh for each row.
type Input = std::io::Take<Box<dyn BufRead>>;

pub struct List<'a> {
    rows: Rows,
    base: &'a Endpoint,
}

enum Rows {
    Csv { reader: Box<csv::Reader<Input>>, header: Header },
    Lines { input: Input, line: u64 },
}

struct Header {
    separator: u8,
    /// How many records to skip.
    rows: usize,
    width: usize,
    places: [Option<usize>; COLUMNS.len()],
}

impl<'a> List<'a> {
    pub fn open(path: &Path, base: &'a Endpoint) -> Result<Self> {
        let unreadable = |error| {
            let cause = format!(
                "cannot read the endpoints in {}: {error}",
                printable(&path.display().to_string())
            );
            Error::usage(cause, "Check its path and permissions.")
        };
        let file = File::open(path).map_err(unreadable)?;
        let mut text =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        let mut head = Vec::new();
        text.by_ref().take(HEAD).read_to_end(&mut head).map_err(unreadable)?;
        let (is_json, header) = (head.trim_ascii_start().starts_with(b"{"), Header::find(&head));
        let input: Box<dyn BufRead> = Box::new(BufReader::new(Cursor::new(head).chain(text)));
        let input = input.take(LONGEST_ROW);
        let rows = match header {
            _ if is_json => Rows::Lines { input, line: 0 },
            Some(header) => {
                let mut reader = Box::new(csv_reader(header.separator, input));
                reader.byte_records().take(header.rows).for_each(drop);
                Rows::Csv { reader, header }
            }
            None => {
                let advice =
                    "Give CSV with a header row, or JSON Lines with an object on each line.";
                return Err(Error::usage(
                    "the list in `endpoints` has no column `endpoint`",
                    advice,
                ));
            }
        };
        Ok(Self { rows, base })
    }

    fn next_request(&mut self) -> Result<Option<Request>> {
        while let Some((line, cells)) = self.rows.next_row()? {
            let is_null = |cell: &String| {
                ["", "null", "\\n"].iter().any(|null| cell.eq_ignore_ascii_case(null))
            };
            let [endpoint, path, body, filename] = cells
                .map(|cell| cell.map(|cell| cell.trim().to_owned()).filter(|cell| !is_null(cell)));
            let Some(endpoint) = endpoint else {
                if body.or(filename).is_some() {
                    return Err(fault(line, "has no `endpoint`"));
                }
                continue;
            };
            if body.as_deref().is_some_and(|body| !json::is_valid(body)) {
                return Err(fault(line, "has a `request` that is not JSON"));
            }
            let target = path.unwrap_or_default() + &endpoint;
            let url = self
                .base
                .resolve(&target)
                .ok_or_else(|| fault(line, "leads away from the host of `baseUrl`"))?;
            return Ok(Some(Request { line, target, url, body, filename }));
        }
        Ok(None)
    }
}

impl Iterator for List<'_> {
    type Item = Result<Request>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_request().transpose()
    }
}

impl Rows {
    fn next_row(&mut self) -> Result<Option<Row>> {
        const TOO_LONG: &str = "is past the limit of 16 MiB, or has a quote that never closes";
        const NOT_TEXT: &str = "is not UTF-8 text";
        match self {
            Self::Csv { reader, header } => {
                reader.get_mut().set_limit(LONGEST_ROW);
                let mut record = csv::StringRecord::new();
                let outcome = reader.read_record(&mut record);
                let line = record.position().map_or(0, csv::Position::line);
                match outcome {
                    _ if reader.get_ref().limit() == 0 => Err(fault(line, TOO_LONG)),
                    Err(error) => Err(fault(
                        line,
                        if error.is_io_error() { "cannot be read" } else { NOT_TEXT },
                    )),
                    Ok(_)
                        if record.iter().skip(header.width).any(|cell| !cell.trim().is_empty()) =>
                    {
                        Err(fault(
                            line,
                            "has more cells than the header; a cell with a separator needs quotes",
                        ))
                    }
                    Ok(has_row) => {
                        let cell = |place: Option<usize>| record.get(place?).map(str::to_owned);
                        Ok(has_row.then(|| (line, header.places.map(cell))))
                    }
                }
            }
            Self::Lines { input, line } => {
                input.set_limit(LONGEST_ROW);
                *line += 1;
                let mut text = String::new();
                match input.read_line(&mut text) {
                    _ if input.limit() == 0 => Err(fault(*line, TOO_LONG)),
                    Err(error) if error.kind() == ErrorKind::InvalidData => {
                        Err(fault(*line, NOT_TEXT))
                    }
                    Err(_) => Err(fault(*line, "cannot be read")),
                    Ok(0) => Ok(None),
                    Ok(_) if text.trim().is_empty() => Ok(Some((*line, Default::default()))),
                    Ok(_) => Ok(Some((
                        *line,
                        fields(&text).ok_or_else(|| {
                            fault(*line, "is not a JSON object with an `endpoint`")
                        })?,
                    ))),
                }
            }
        }
    }
}

/// A `request` may be JSON as it stands, or JSON in a string.
fn fields(line: &str) -> Option<[Option<String>; COLUMNS.len()]> {
    let object: Object<'_> = serde_json::from_str(line).ok()?;
    let cells = COLUMNS.map(|column| {
        let (_, value) = object.fields().find(|(name, _)| is_heading(name, column))?;
        Some(value.text().unwrap_or(value.source().into()).into_owned())
    });
    cells[0].is_some().then_some(cells)
}

impl Header {
    /// The right separator is the one under which the most headings appear. A title may stand above.
    fn find(head: &[u8]) -> Option<Self> {
        let under = |separator| {
            csv_reader(separator, head).into_records().enumerate().find_map(|(row, record)| {
                let record = record.ok()?;
                let places =
                    COLUMNS.map(|column| record.iter().position(|cell| is_heading(cell, column)));
                let separator = if record.len() == 1 { NO_SEPARATOR } else { separator };
                places[0].map(|_| Self { separator, rows: row + 1, width: record.len(), places })
            })
        };
        let found = SEPARATORS.into_iter().filter_map(under);
        found.max_by_key(|header| (header.places.iter().flatten().count(), header.width))
    }
}

fn csv_reader<R: Read>(separator: u8, input: R) -> csv::Reader<R> {
    csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(input)
}

fn is_heading(cell: &str, column: &str) -> bool {
    let letters = cell.chars().filter(|c| !c.is_whitespace() && !"_-\"".contains(*c));
    letters.map(|c| c.to_ascii_lowercase()).eq(column.chars())
}

fn fault(line: u64, what: &str) -> Error {
    Error::usage(
        format!("line {line} of the list in `endpoints` {what}"),
        "Mend that line, and run this again.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(file: &[u8]) -> Result<Vec<(String, Option<String>)>> {
        let (base, folder) =
            (Endpoint::parse("https://api.test/v1", "it")?, tempfile::tempdir().unwrap());
        std::fs::write(folder.path().join("list"), file).unwrap();
        List::open(&folder.path().join("list"), &base)?
            .map(|it| it.map(|it| (it.url.into(), it.body)))
            .collect()
    }

    #[test]
    fn a_list_reads_the_same_however_it_was_saved() {
        let tabs = "\u{feff}Request\tEndpoint\r\n\t/a?x=1,2\r\n\"{\"\"n\"\":1}\"\tb\r\n";
        let utf16: Vec<u8> = tabs.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for file in [
            &b"endpoint,request\n\"/a?x=1,2\",\n/b,\"{\"\"n\"\":1}\""[..],
            b"Daily feed\r\n;;\r\nENDPOINT_PATH; Endpoint ;REQUEST;\r\n/a;?x=1,2;NULL;\r\n;;;\r\n/;b;{\"n\":1};",
            b"{\"ENDPOINT\":\"/a?x=1,2\",\"request\":null}\n\n{\"request\":{\"n\":1},\"endpoint\":\"https://api.test/v1/b\"}",
            tabs.as_bytes(),
            &utf16,
        ] {
            let expected = [("https://api.test/v1/a?x=1,2".into(), None), ("https://api.test/v1/b".into(), Some(r#"{"n":1}"#.into()))];
            assert_eq!(read(file).unwrap(), expected, "{}", String::from_utf8_lossy(file));
        }
        assert_eq!(read(b"endpoint\n/a?x=1,2").unwrap()[0].0, "https://api.test/v1/a?x=1,2");
    }

    #[test]
    fn what_is_unclear_is_refused_with_its_line() {
        for (file, cause) in [
            (&b"url\n/a"[..], "no column"),
            (b"endpoint,filename\n/a,b\n/a?x=1,2,b", "line 3"),
            (b"endpoint,request\n/a,{n:1}", "not JSON"),
            (b"endpoint\nhttps://other.test/a", "leads away"),
            (b"endpoint\n/caf\xe9", "UTF-8"),
            (b"{\"url\":\"/a\"}", "line 1"),
        ] {
            assert!(read(file).err().unwrap().cause().contains(cause), "{cause}");
        }
    }
}
