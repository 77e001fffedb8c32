//! What a destination holds: files of rows, and a manifest for each run.

pub mod jsonl;
mod manifest;

pub use manifest::{Counts, FileEntry, MANIFESTS, Manifest, run_name, sha256};

/// How the rows of a data file are encoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    JsonlZstd,
    JsonlGzip,
    Parquet,
}

impl Format {
    pub const ALL: [Self; 3] = [Self::JsonlZstd, Self::JsonlGzip, Self::Parquet];

    /// Also its name in the `format` option.
    pub fn extension(self) -> &'static str {
        match self {
            Self::JsonlZstd => "jsonl.zst",
            Self::JsonlGzip => "jsonl.gz",
            Self::Parquet => "parquet",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|format| format.extension().eq_ignore_ascii_case(name))
    }
}
