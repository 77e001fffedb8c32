//! What a destination holds: files of rows, and a manifest for each run.

pub mod jsonl;
mod manifest;

pub use manifest::{Counts, FileEntry, MANIFESTS, Manifest, run_name, sha256};
