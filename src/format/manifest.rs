//! The manifest, which is written last and makes a run's files count.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::FileName;
use crate::time::Moment;

/// The folder of the manifests, beside those of the tables.
pub const MANIFESTS: &str = "_manifests";

pub type Counts = BTreeMap<String, u64>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    pub run: String,
    pub previous: Option<String>,
    pub replaces: Vec<String>,
    pub tool_version: String,
    pub rules_hash: String,
    pub replacements: Counts,
    pub files: Vec<FileEntry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileEntry {
    pub path: String,
    pub table: String,
    pub rows: u64,
    pub bytes: u64,
    /// In hexadecimal.
    pub sha256: String,
}

impl Manifest {
    pub const FORMAT: u32 = 1;

    pub fn path_of(run: &str) -> String {
        format!("{MANIFESTS}/{run}.json")
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        // Strings and numbers always serialise.
        let mut bytes = serde_json::to_vec_pretty(self).unwrap_or_default();
        bytes.push(b'\n');
        bytes
    }

    pub fn rows_by_table(&self) -> Counts {
        let mut rows = Counts::new();
        self.files
            .iter()
            .for_each(|file| *rows.entry(file.table.clone()).or_default() += file.rows);
        rows
    }
}

impl FileEntry {
    /// `None` unless the path is that of a data file in its table's folder.
    pub fn name(&self) -> Option<FileName<'_>> {
        FileName::parse(self.path.strip_prefix(&self.table)?.strip_prefix('/')?)
    }

    pub fn describes(&self, bytes: &[u8]) -> bool {
        self.bytes == bytes.len() as u64 && self.sha256 == sha256(bytes)
    }
}

/// Names sort in the order of time, and are safe in any path or address.
pub fn run_name(synced_at: Moment) -> String {
    synced_at.to_string().replace(['-', ':', '.'], "")
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}
