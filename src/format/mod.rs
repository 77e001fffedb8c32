//! What a destination holds: files of rows, and a manifest for each run.

mod decoder;
mod encoder;
mod jsonl;
mod manifest;
mod parquet;
#[cfg(test)]
mod reference;
mod schema;
pub mod sql;

use serde::{Deserialize, Serialize};

pub use decoder::{Decoded, Decoder, Lot};
pub use encoder::Encoder;
pub use manifest::{Counts, FileEntry, MANIFESTS, Manifest, run_name, sha256};
pub use schema::Schema;

/// On these rows it takes a third less time than the usual 3, for files about as small.
const ZSTD_LEVEL: i32 = 2;

/// How the rows of a data file are encoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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

/// The name of a data file in its table's folder: `<run>-<part>.<extension>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileName<'a> {
    pub run: &'a str,
    pub part: usize,
    pub format: Format,
}

impl<'a> FileName<'a> {
    pub fn parse(name: &'a str) -> Option<Self> {
        let (stem, extension) = name.split_once('.')?;
        let (run, part) = stem.rsplit_once('-')?;
        Some(Self { run, part: part.parse().ok()?, format: Format::named(extension)? })
    }
}

impl std::fmt::Display for FileName<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}-{:04}.{}", self.run, self.part, self.format.extension())
    }
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::{
        gate::Gate,
        pseudonym::Key,
        roster::Roster,
        scrub::Rules,
        table::{Batch, Cell, Column, Kind, Origin, TABLES, Table},
        time::Moment,
    };

    type Row = Vec<Cell<'static>>;

    fn cells(columns: &[Column]) -> Vec<BoxedStrategy<Cell<'static>>> {
        columns.iter().map(|column| cell(column.kind)).collect()
    }

    fn cell(kind: Kind) -> BoxedStrategy<Cell<'static>> {
        let key = Key::derive("test");
        let value = match kind {
            Kind::PersonId => ".".prop_map(move |id| key.person(&id).into()).boxed(),
            Kind::RecordId => ".".prop_map(move |id| key.channel(&id).into()).boxed(),
            Kind::Time => (0..i64::MAX >> 11).prop_map(|at| Moment::from_micros(at).into()).boxed(),
            Kind::Number => any::<u32>().prop_map(|number| Cell::Number(number.into())).boxed(),
            Kind::Flag => any::<bool>().prop_map(Cell::Flag).boxed(),
            Kind::Word(words) => prop::sample::select(words).prop_map(Cell::Word).boxed(),
            Kind::Text | Kind::Document => {
                "(?s).{0,20}".prop_map(|text| Cell::Text(text.into())).boxed()
            }
            Kind::List(item) => vec(cell(*item), 0..4).prop_map(Cell::Nested).boxed(),
            Kind::Object(columns) => cells(columns).prop_map(Cell::Nested).boxed(),
        };
        prop_oneof![1 => Just(Cell::Null), 4 => value].boxed()
    }

    fn file() -> impl Strategy<Value = (&'static Table, Vec<Row>)> {
        prop::sample::select(&TABLES[..]).prop_flat_map(|table| {
            let row = cells(&table.columns()).prop_map(|mut row| {
                if row[2] == Cell::Flag(true) {
                    row[3..].fill(Cell::Null);
                }
                row
            });
            (Just(table), vec(row, 1..12))
        })
    }

    fn encode(format: Format, table: &'static Table, rows: &[Row]) -> Vec<u8> {
        let gate = Gate::new(&Roster::new(Key::derive("test")), &Rules::default()).unwrap();
        let mut encoder = Encoder::new(format, table, Vec::new()).unwrap();
        for rows in rows.chunks(5) {
            let mut batch = Batch::new(table);
            rows.iter().for_each(|row| batch.push(Origin::default(), row.clone()));
            encoder.write(&format.stage(&gate.check(batch).unwrap(), &mut Vec::new())).unwrap();
        }
        encoder.finish().unwrap()
    }

    fn decode(format: Format, table: &'static Table, bytes: Vec<u8>) -> std::io::Result<Vec<Lot>> {
        let mut decoder = Decoder::new(format, table, bytes)?;
        std::iter::from_fn(|| decoder.next_lot().transpose()).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: RngSeed::Fixed(5),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_format_gives_back_the_rows_that_it_was_given((table, rows) in file()) {
            for format in Format::ALL {
                let lots = decode(format, table, encode(format, table, &rows)).unwrap();
                let read: Vec<_> = lots.iter().flat_map(|lot| lot.rows(table)).collect();
                prop_assert_eq!(read, Vec::from_iter(rows.iter().cloned().map(Decoded::Row)));
            }
        }

        #[test]
        fn a_file_that_is_cut_short_is_an_error((table, rows) in file(), kept in 0.01..1.0) {
            for format in Format::ALL {
                let mut bytes = encode(format, table, &rows);
                bytes.truncate(((bytes.len() as f64 * kept) as usize).max(1));
                prop_assert!(decode(format, table, bytes).is_err());
            }
        }

        #[test]
        fn a_changed_byte_is_no_panic(
            (table, rows) in file(),
            changes in vec(any::<(prop::sample::Index, u8)>(), 40),
        ) {
            let sound = encode(Format::Parquet, table, &rows);
            for (place, byte) in changes {
                let mut bytes = sound.clone();
                *place.get_mut(&mut bytes) = byte;
                for lot in decode(Format::Parquet, table, bytes).unwrap_or_default() {
                    prop_assert_eq!(lot.rows(table).len(), lot.row_count());
                }
            }
        }
    }
}
