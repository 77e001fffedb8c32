//! Scripts that give a warehouse the current rows of every table.
//!
//! Each is a `.sql` template, with a part that is repeated for each table. A path is the only
//! text from outside, and it goes into string literals alone, never into a name or a comment.

pub mod duckdb;
mod place;
pub mod snowflake;

pub use place::{Cloud, Place};

use crate::table::Column;

/// Ours are all words, so they need quotes only in case one is reserved.
fn quoted(name: &str) -> String {
    format!("\"{name}\"")
}

/// A path as a pattern that matches only itself.
fn without_wildcards(path: &str) -> String {
    path.replace('[', "[[]").replace('*', "[*]").replace('?', "[?]")
}

fn listed(columns: &[Column], separator: &str, item: impl Fn(&Column) -> String) -> String {
    columns.iter().map(item).collect::<Vec<_>>().join(separator)
}
