//! Takes rows apart into leaves, and writes those a row group at a time.

use std::{
    io::{self, Write},
    sync::Arc,
};

use parquet::{
    basic::{Compression, Type as Physical, ZstdLevel},
    data_type::{BoolType, ByteArrayType, Int64Type},
    errors::Result,
    file::{
        properties::{EnabledStatistics, WriterProperties},
        writer::SerializedFileWriter,
    },
};

use super::{Leaf, Values, divide, empty_leaves, io_error, schema};
use crate::{
    format::ZSTD_LEVEL,
    gate::Passed,
    table::{Cell, Column, Kind, Table},
};

/// How much memory the rows of one group may take before they are written.
const GROUP_BYTES: usize = 24 << 20;
/// What a value takes in memory beside its text.
const VALUE_BYTES: usize = 40;

pub struct Writer<W: Write + Send> {
    file: SerializedFileWriter<W>,
    columns: Vec<Column>,
    leaves: Vec<Leaf>,
    held_bytes: usize,
}

/// Where in a row a cell stands.
#[derive(Clone, Copy, Default)]
struct Place {
    definition: i16,
    repetition: i16,
    /// How many lists it is in.
    depth: i16,
}

impl<W: Write + Send> Writer<W> {
    pub fn new(table: &Table, file: W) -> io::Result<Self> {
        let schema = schema(table).map_err(io_error)?;
        let level = ZstdLevel::try_new(ZSTD_LEVEL).map_err(io_error)?;
        let mut properties = WriterProperties::builder().set_compression(Compression::ZSTD(level));
        // The statistics of a text column hold text cut short, which the gate has not seen.
        for leaf in schema.columns().iter().filter(|l| l.physical_type() == Physical::BYTE_ARRAY) {
            properties = properties
                .set_column_statistics_enabled(leaf.path().clone(), EnabledStatistics::None);
        }
        let file =
            SerializedFileWriter::new(file, schema.root_schema_ptr(), Arc::new(properties.build()))
                .map_err(io_error)?;
        Ok(Self { file, columns: table.columns(), leaves: empty_leaves(&schema), held_bytes: 0 })
    }

    pub fn write(&mut self, rows: &Passed<'_>) -> io::Result<()> {
        for (_, cells) in rows.rows() {
            self.held_bytes += shred_all(&self.columns, cells, Place::default(), &mut self.leaves);
            if self.held_bytes >= GROUP_BYTES {
                self.write_group().map_err(io_error)?;
            }
        }
        Ok(())
    }

    pub fn file(&self) -> &W {
        self.file.inner()
    }

    pub fn finish(mut self) -> io::Result<W> {
        if self.held_bytes > 0 {
            self.write_group().map_err(io_error)?;
        }
        self.file.into_inner().map_err(io_error)
    }

    fn write_group(&mut self) -> Result<()> {
        let leaves = std::mem::replace(&mut self.leaves, empty_leaves(self.file.schema_descr()));
        self.held_bytes = 0;
        let mut group = self.file.next_row_group()?;
        for Leaf { definitions, repetitions, values } in leaves {
            let Some(mut column) = group.next_column()? else { break };
            let (definitions, repetitions) = (Some(&definitions[..]), Some(&repetitions[..]));
            match &values {
                Values::Strings(values) => {
                    column.typed::<ByteArrayType>().write_batch(values, definitions, repetitions)
                }
                Values::Numbers(values) => {
                    column.typed::<Int64Type>().write_batch(values, definitions, repetitions)
                }
                Values::Flags(values) => {
                    column.typed::<BoolType>().write_batch(values, definitions, repetitions)
                }
            }?;
            column.close()?;
        }
        group.close().map(drop)
    }
}

/// Returns about how much memory the cells now take.
fn shred_all(columns: &[Column], cells: &[Cell<'_>], place: Place, leaves: &mut [Leaf]) -> usize {
    let fields = divide(columns, leaves).zip(cells);
    fields.map(|((kind, leaves), cell)| shred(kind, cell, place, leaves)).sum()
}

fn shred(kind: Kind, cell: &Cell<'_>, place: Place, leaves: &mut [Leaf]) -> usize {
    let present = Place { definition: place.definition + 1, ..place };
    match (kind, cell) {
        (Kind::Object(columns), Cell::Nested(cells)) => shred_all(columns, cells, present, leaves),
        (Kind::List(kind), Cell::Nested(items)) if !items.is_empty() => {
            let depth = place.depth + 1;
            let shred_item = |(index, item)| {
                let repetition = if index == 0 { place.repetition } else { depth };
                let definition = present.definition + 1;
                shred(*kind, item, Place { definition, repetition, depth }, leaves)
            };
            items.iter().enumerate().map(shred_item).sum()
        }
        _ => {
            let place = if *cell == Cell::Null { place } else { present };
            leaves.iter_mut().map(|leaf| leaf.push(place, cell)).sum()
        }
    }
}

impl Leaf {
    fn push(&mut self, place: Place, cell: &Cell<'_>) -> usize {
        self.definitions.push(place.definition);
        self.repetitions.push(place.repetition);
        let text = match cell {
            Cell::Text(text) => Some(&**text),
            Cell::Word(word) => Some(*word),
            _ => cell.as_id(),
        };
        // The gate has checked that each cell is of its column's kind.
        match (&mut self.values, cell) {
            (Values::Strings(values), _) => values.extend(text.map(Into::into)),
            (Values::Numbers(values), Cell::Time(moment)) => values.push(moment.micros()),
            (Values::Numbers(values), Cell::Number(number)) => values.push(number.cast_signed()),
            (Values::Flags(values), Cell::Flag(flag)) => values.push(*flag),
            _ => {}
        }
        VALUE_BYTES + text.map_or(0, str::len)
    }
}
