//! The rows of a data file in any format, as JSON. Parquet is put together by the `parquet` crate's
//! own record reader, which the product does not use.

use std::io::{Read, read_to_string};

use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::{Field, Row};
use serde_json::Value;

pub fn rows(path: &str, bytes: &[u8]) -> Vec<Value> {
    let lines: Box<dyn Read> = match path.split_once('.').unwrap().1 {
        "jsonl.zst" => Box::new(zstd::Decoder::new(bytes).unwrap().single_frame()),
        "jsonl.gz" => Box::new(flate2::read::GzDecoder::new(bytes)),
        "parquet" => {
            let file = SerializedFileReader::new(bytes::Bytes::copy_from_slice(bytes)).unwrap();
            return file.get_row_iter(None).unwrap().map(|row| object(&row.unwrap())).collect();
        }
        other => panic!("unknown format {other}"),
    };
    read_to_string(lines).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn object(row: &Row) -> Value {
    Value::Object(row.get_column_iter().map(|(name, field)| (name.clone(), value(field))).collect())
}

fn value(field: &Field) -> Value {
    match field {
        Field::Null => Value::Null,
        Field::Bool(flag) => (*flag).into(),
        Field::Long(number) => (*number).into(),
        Field::Str(text) => text.as_str().into(),
        Field::TimestampMicros(micros) => {
            format!("{:.6}", jiff::Timestamp::from_microsecond(*micros).unwrap()).into()
        }
        Field::ListInternal(list) => list.elements().iter().map(value).collect(),
        Field::Group(row) => object(row),
        other => panic!("no column has the type of {other:?}"),
    }
}
