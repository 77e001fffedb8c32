//! Writes one data file, in any format.

use std::io::{self, Write};

use flate2::{Compression, write::GzEncoder};

use super::{Format, ZSTD_LEVEL, jsonl, parquet};
use crate::{gate::Passed, table::Table};

/// Twice as fast as gzip's usual 6, for files a tenth larger.
const GZIP_LEVEL: u32 = 2;

/// A JSON Lines file is one frame or member, since some readers stop after the first.
pub enum Encoder<W: Write + Send> {
    Zstd(zstd::Encoder<'static, W>),
    Gzip(GzEncoder<W>),
    Parquet(Box<parquet::Writer<W>>),
}

/// Rows with as much of their encoding done as needs no file.
pub struct Staged<'a> {
    rows: &'a Passed<'a>,
    lines: &'a [u8],
}

impl Format {
    /// Lets threads that share a file wait for each other only to compress.
    pub fn stage<'a>(self, rows: &'a Passed<'a>, scratch: &'a mut Vec<u8>) -> Staged<'a> {
        scratch.clear();
        if self != Self::Parquet {
            jsonl::encode(rows, scratch);
        }
        Staged { rows, lines: scratch }
    }
}

impl<W: Write + Send> Encoder<W> {
    pub fn new(format: Format, table: &Table, file: W) -> io::Result<Self> {
        Ok(match format {
            Format::JsonlZstd => Self::Zstd(zstd::Encoder::new(file, ZSTD_LEVEL)?),
            Format::JsonlGzip => Self::Gzip(GzEncoder::new(file, Compression::new(GZIP_LEVEL))),
            Format::Parquet => Self::Parquet(Box::new(parquet::Writer::new(table, file)?)),
        })
    }

    pub fn write(&mut self, staged: &Staged<'_>) -> io::Result<()> {
        match self {
            Self::Zstd(encoder) => encoder.write_all(staged.lines),
            Self::Gzip(encoder) => encoder.write_all(staged.lines),
            Self::Parquet(writer) => writer.write(staged.rows),
        }
    }

    pub fn file(&self) -> &W {
        match self {
            Self::Zstd(encoder) => encoder.get_ref(),
            Self::Gzip(encoder) => encoder.get_ref(),
            Self::Parquet(writer) => writer.file(),
        }
    }

    pub fn finish(self) -> io::Result<W> {
        match self {
            Self::Zstd(encoder) => encoder.finish(),
            Self::Gzip(encoder) => encoder.finish(),
            Self::Parquet(writer) => writer.finish(),
        }
    }
}
