//! Reads a file's leaves, and puts rows together from them.

use std::{borrow::Cow, io, ops::Range, panic};

use bytes::Bytes;
use parquet::{
    column::reader::ColumnReader,
    errors::Result,
    file::reader::{FileReader, SerializedFileReader},
    schema::types::SchemaDescriptor,
};

use super::{Leaf, Values, divide, empty_leaves, io_error, schema};
use crate::{
    format::Decoded,
    pseudonym::Pseudonym,
    table::{Cell, Column, Kind, Table},
    time::Moment,
};

const RECORDS_AT_ONCE: usize = 1024;

pub struct Reader {
    file: SerializedFileReader<Bytes>,
    schema: SchemaDescriptor,
    groups_left: Range<usize>,
    /// Those of the row group being read.
    columns: Vec<ColumnReader>,
}

/// Some whole rows, still in leaves.
pub struct Records {
    leaves: Vec<Leaf>,
    count: usize,
}

impl Reader {
    pub fn new(table: &Table, bytes: Vec<u8>) -> io::Result<Self> {
        guarded(|| Self::open(table, bytes))
    }

    pub fn next_records(&mut self) -> io::Result<Option<Records>> {
        guarded(|| self.read())
    }

    fn open(table: &Table, bytes: Vec<u8>) -> io::Result<Self> {
        let schema = schema(table).map_err(io_error)?;
        let file = SerializedFileReader::new(Bytes::from(bytes)).map_err(io_error)?;
        let shape = |schema: &SchemaDescriptor| {
            Vec::from_iter(schema.columns().iter().map(|leaf| {
                let levels = (leaf.max_def_level(), leaf.max_rep_level());
                (leaf.path().string(), leaf.physical_type(), levels)
            }))
        };
        if shape(file.metadata().file_metadata().schema_descr()) != shape(&schema) {
            return Err(io::ErrorKind::InvalidData.into());
        }
        Ok(Self { groups_left: 0..file.num_row_groups(), file, schema, columns: Vec::new() })
    }

    fn read(&mut self) -> io::Result<Option<Records>> {
        loop {
            let mut leaves = empty_leaves(&self.schema);
            let counts = self.columns.iter_mut().zip(&mut leaves).map(|(c, leaf)| leaf.fill(c));
            let counts = counts.collect::<Result<Vec<_>>>().map_err(io_error)?;
            let count = counts.first().copied().unwrap_or_default();
            if counts.iter().any(|other| *other != count) {
                return Err(io::ErrorKind::InvalidData.into());
            }
            if count > 0 {
                return Ok(Some(Records { leaves, count }));
            }
            let Some(group) = self.groups_left.next() else { return Ok(None) };
            self.columns = self.open_group(group).map_err(io_error)?;
        }
    }

    fn open_group(&self, number: usize) -> Result<Vec<ColumnReader>> {
        let group = self.file.get_row_group(number)?;
        (0..group.num_columns()).map(|index| group.get_column_reader(index)).collect()
    }
}

/// The `parquet` crate panics on some damaged files, and to us that is damage like any other.
fn guarded<T>(read: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    panic::catch_unwind(panic::AssertUnwindSafe(read))
        .unwrap_or_else(|_| Err(io::ErrorKind::InvalidData.into()))
}

impl Leaf {
    /// Returns how many rows it read.
    fn fill(&mut self, column: &mut ColumnReader) -> Result<usize> {
        let (definitions, repetitions) = (Some(&mut self.definitions), Some(&mut self.repetitions));
        let (rows, ..) = match (column, &mut self.values) {
            (ColumnReader::ByteArrayColumnReader(column), Values::Strings(values)) => {
                column.read_records(RECORDS_AT_ONCE, definitions, repetitions, values)?
            }
            (ColumnReader::Int64ColumnReader(column), Values::Numbers(values)) => {
                column.read_records(RECORDS_AT_ONCE, definitions, repetitions, values)?
            }
            (ColumnReader::BoolColumnReader(column), Values::Flags(values)) => {
                column.read_records(RECORDS_AT_ONCE, definitions, repetitions, values)?
            }
            _ => (0, 0, 0),
        };
        Ok(rows)
    }
}

impl Records {
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn rows(&self, columns: &[Column]) -> Vec<Decoded<'_>> {
        let mut cursors: Vec<_> =
            self.leaves.iter().map(|leaf| Cursor { leaf, place: 0, value: 0 }).collect();
        let row = |_| {
            let starts: Vec<usize> = cursors.iter().map(|cursor| cursor.value).collect();
            assemble_all(columns, 0, 0, &mut cursors).map_or_else(
                || {
                    let texts =
                        cursors.iter().zip(starts).flat_map(|(c, from)| c.texts_since(from));
                    Decoded::Malformed(Vec::from_iter(texts).join("\n").into())
                },
                Decoded::Row,
            )
        };
        (0..self.count).map(row).collect()
    }
}

/// How far a leaf has been read.
struct Cursor<'a> {
    leaf: &'a Leaf,
    place: usize,
    value: usize,
}

/// `None` if a value is not of its kind. The cursors move past the whole row even so.
fn assemble_all<'a>(
    columns: &[Column],
    definition: i16,
    depth: i16,
    cursors: &mut [Cursor<'a>],
) -> Option<Vec<Cell<'a>>> {
    let fields = divide(columns, cursors);
    let cells: Vec<_> = fields.map(|(kind, own)| assemble(kind, definition, depth, own)).collect();
    cells.into_iter().collect()
}

fn assemble<'a>(
    kind: Kind,
    definition: i16,
    depth: i16,
    cursors: &mut [Cursor<'a>],
) -> Option<Cell<'a>> {
    let first = cursors.first_mut()?;
    let cell = match (kind, first.leaf.definitions.get(first.place)?.saturating_sub(definition)) {
        (_, ..=0) => Some(Cell::Null),
        (Kind::List(_), 1) => Some(Cell::Nested(Vec::new())),
        (Kind::List(item), _) => {
            let mut items = vec![assemble(*item, definition + 2, depth + 1, cursors)];
            while cursors[0].goes_on_in_list(depth + 1) {
                items.push(assemble(*item, definition + 2, depth + 1, cursors));
            }
            return items.into_iter().collect::<Option<_>>().map(Cell::Nested);
        }
        (Kind::Object(columns), _) => {
            return assemble_all(columns, definition + 1, depth, cursors).map(Cell::Nested);
        }
        _ => first.take(kind),
    };
    cursors.iter_mut().for_each(|cursor| cursor.place += 1);
    cell
}

impl<'a> Cursor<'a> {
    fn goes_on_in_list(&self, depth: i16) -> bool {
        let Leaf { definitions, repetitions, .. } = self.leaf;
        self.place < definitions.len() && repetitions.get(self.place) == Some(&depth)
    }

    fn take(&mut self, kind: Kind) -> Option<Cell<'a>> {
        let index = self.value;
        self.value += 1;
        Some(match &self.leaf.values {
            Values::Flags(values) => Cell::Flag(*values.get(index)?),
            Values::Numbers(values) => match (kind, *values.get(index)?) {
                (Kind::Time, micros) => Cell::Time(Moment::from_micros(micros)),
                (_, number) => Cell::Number(number.try_into().ok()?),
            },
            Values::Strings(values) => match (kind, values.get(index)?.data()) {
                (Kind::PersonId, id) => Cell::PersonId(Pseudonym::parse(id)?),
                (Kind::RecordId, id) => Cell::RecordId(Pseudonym::parse(id)?),
                (Kind::Word(words), text) => {
                    Cell::Word(words.iter().find(|word| word.as_bytes() == text)?)
                }
                (_, text) => Cell::Text(str::from_utf8(text).ok()?.into()),
            },
        })
    }

    fn texts_since(&self, start: usize) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        let texts = match &self.leaf.values {
            Values::Strings(values) => values.get(start..self.value),
            _ => None,
        };
        texts.into_iter().flatten().map(|text| String::from_utf8_lossy(text.data()))
    }
}
