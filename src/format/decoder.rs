//! Reads one data file, in any format, as lots that other threads turn into rows.

use std::{
    borrow::Cow,
    io::{self, BufRead, BufReader, Cursor, Read},
};

use flate2::bufread::MultiGzDecoder;

use super::{Format, jsonl, parquet};
use crate::table::{Cell, Table};

const LOT_BYTES: u64 = 256 << 10;
/// An episode may take 8 MiB, and one long message more.
const LONGEST_LINE: u64 = 256 << 20;

pub struct Decoder(Stream);

enum Stream {
    Lines(BufReader<Box<dyn Read>>),
    Parquet(parquet::Reader),
}

/// Some whole rows of a file, decompressed.
pub struct Lot(Content);

enum Content {
    Lines(Vec<u8>),
    Parquet(parquet::Records),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Decoded<'a> {
    Row(Vec<Cell<'a>>),
    /// What is not a row of the table, with any text that could be made out.
    Malformed(Cow<'a, str>),
}

impl Decoder {
    pub fn new(format: Format, table: &Table, bytes: Vec<u8>) -> io::Result<Self> {
        let lines: Box<dyn Read> = match format {
            Format::JsonlZstd => Box::new(zstd::Decoder::with_buffer(Cursor::new(bytes))?),
            Format::JsonlGzip => Box::new(MultiGzDecoder::new(Cursor::new(bytes))),
            Format::Parquet => {
                return Ok(Self(Stream::Parquet(parquet::Reader::new(table, bytes)?)));
            }
        };
        Ok(Self(Stream::Lines(BufReader::new(lines))))
    }

    pub fn next_lot(&mut self) -> io::Result<Option<Lot>> {
        Ok(match &mut self.0 {
            Stream::Lines(reader) => {
                let mut lines = Vec::with_capacity(LOT_BYTES as usize + 4096);
                reader.take(LOT_BYTES).read_to_end(&mut lines)?;
                reader.take(LONGEST_LINE).read_until(b'\n', &mut lines)?;
                (!lines.is_empty()).then_some(Lot(Content::Lines(lines)))
            }
            Stream::Parquet(reader) => reader.next_records()?.map(Content::Parquet).map(Lot),
        })
    }
}

impl Lot {
    pub fn row_count(&self) -> usize {
        match &self.0 {
            Content::Lines(lines) => lines_of(lines).count(),
            Content::Parquet(records) => records.count(),
        }
    }

    pub fn rows(&self, table: &Table) -> Vec<Decoded<'_>> {
        let columns = table.columns();
        match &self.0 {
            Content::Lines(lines) => lines_of(lines)
                .map(|line| {
                    let row = str::from_utf8(line).ok().and_then(|l| jsonl::decode(&columns, l));
                    row.map_or_else(
                        || Decoded::Malformed(String::from_utf8_lossy(line)),
                        Decoded::Row,
                    )
                })
                .collect(),
            Content::Parquet(records) => records.rows(&columns),
        }
    }
}

fn lines_of(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let text = text.strip_suffix(b"\n").unwrap_or(text);
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end + 1)..end])
}
