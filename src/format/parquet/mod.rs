//! Rows as Parquet, written and read by walking a table's columns.
//!
//! Parquet keeps each scalar field, however deep, as a *leaf*: its values, and
//! for each place where one could stand, how many of the optional or repeated
//! fields above it are there (the definition level) and which list goes on
//! (the repetition level). Every field here is optional, since a deleted row
//! has only three.

mod read;
mod write;

use std::{io, sync::Arc};

use parquet::{
    basic::Type as Physical,
    data_type::ByteArray,
    errors::ParquetError,
    schema::{parser::parse_message_type, types::SchemaDescriptor},
};

pub use self::{
    read::{Reader, Records},
    write::Writer,
};
use crate::table::{Column, Kind, Table};

fn schema(table: &Table) -> parquet::errors::Result<SchemaDescriptor> {
    let message = format!("message {} {{ {} }}", table.name, declare_all(&table.columns()));
    Ok(SchemaDescriptor::new(Arc::new(parse_message_type(&message)?)))
}

fn declare_all(columns: &[Column]) -> String {
    columns.iter().map(|column| declare(column.name, column.kind)).collect()
}

fn declare(name: &str, kind: Kind) -> String {
    match kind {
        Kind::PersonId | Kind::RecordId | Kind::Word(_) | Kind::Text | Kind::Document => {
            format!("optional binary {name} (STRING);")
        }
        Kind::Time => format!("optional int64 {name} (TIMESTAMP(MICROS,true));"),
        Kind::Number => format!("optional int64 {name};"),
        Kind::Flag => format!("optional boolean {name};"),
        Kind::List(item) => format!(
            "optional group {name} (LIST) {{ repeated group list {{ {} }} }}",
            declare("element", *item)
        ),
        Kind::Object(columns) => format!("optional group {name} {{ {} }}", declare_all(columns)),
    }
}

fn leaf_count(kind: Kind) -> usize {
    match kind {
        Kind::List(item) => leaf_count(*item),
        Kind::Object(columns) => columns.iter().map(|column| leaf_count(column.kind)).sum(),
        _ => 1,
    }
}

/// Each column with its own share of `leaves`.
fn divide<'a, T>(
    columns: &'a [Column],
    mut leaves: &'a mut [T],
) -> impl Iterator<Item = (Kind, &'a mut [T])> {
    columns.iter().map_while(move |column| {
        Some((column.kind, leaves.split_off_mut(..leaf_count(column.kind))?))
    })
}

struct Leaf {
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
    values: Values,
}

enum Values {
    Strings(Vec<ByteArray>),
    Numbers(Vec<i64>),
    Flags(Vec<bool>),
}

fn empty_leaves(schema: &SchemaDescriptor) -> Vec<Leaf> {
    let values = schema.columns().iter().map(|leaf| match leaf.physical_type() {
        Physical::INT64 => Values::Numbers(Vec::new()),
        Physical::BOOLEAN => Values::Flags(Vec::new()),
        _ => Values::Strings(Vec::new()),
    });
    values.map(|values| Leaf { definitions: Vec::new(), repetitions: Vec::new(), values }).collect()
}

/// Keeps the kind of a disk's own error, which decides the advice.
fn io_error(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(cause) => cause.downcast().map_or_else(io::Error::other, |e| *e),
        error => io::Error::other(error),
    }
}
