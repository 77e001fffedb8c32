//! Rows as JSON Lines, written and read by walking a table's columns.

use crate::{
    gate::Passed,
    json::{Json, Object},
    pseudonym::Pseudonym,
    table::{Cell, Column, Kind},
    time::Moment,
};

/// `id`, `synced_at` and `deleted`, which are all that a deleted row has.
const MARKER_WIDTH: usize = 3;

pub fn encode(rows: &Passed<'_>, out: &mut Vec<u8>) {
    let columns = rows.table().columns();
    for (_, cells) in rows.rows() {
        let is_deleted = cells[MARKER_WIDTH - 1] == Cell::Flag(true);
        write_object(if is_deleted { &columns[..MARKER_WIDTH] } else { &columns }, cells, out);
        out.push(b'\n');
    }
}

fn write_object(columns: &[Column], cells: &[Cell<'_>], out: &mut Vec<u8>) {
    for (index, (column, cell)) in columns.iter().zip(cells).enumerate() {
        out.push(if index == 0 { b'{' } else { b',' });
        write_quoted(column.name.as_bytes(), out);
        out.push(b':');
        write_cell(column.kind, cell, out);
    }
    out.push(b'}');
}

fn write_cell(kind: Kind, cell: &Cell<'_>, out: &mut Vec<u8>) {
    match (cell, kind) {
        (Cell::PersonId(id), _) => write_quoted(id.as_bytes(), out),
        (Cell::RecordId(id), _) => write_quoted(id.as_bytes(), out),
        (Cell::Word(word), _) => write_quoted(word.as_bytes(), out),
        (Cell::Number(number), _) => {
            out.extend_from_slice(itoa::Buffer::new().format(*number).as_bytes())
        }
        (Cell::Flag(flag), _) => out.extend_from_slice(if *flag { b"true" } else { b"false" }),
        (Cell::Time(moment), _) => {
            out.push(b'"');
            moment.write_rfc3339(out);
            out.push(b'"');
        }
        (Cell::Text(text), _) => {
            // Writing a string to memory cannot fail.
            let _ = serde_json::to_writer(out, text);
        }
        (Cell::Nested(fields), Kind::Object(columns)) => write_object(columns, fields, out),
        (Cell::Nested(items), Kind::List(item_kind)) => {
            out.push(b'[');
            for (index, item) in items.iter().enumerate() {
                out.extend((index > 0).then_some(b','));
                write_cell(*item_kind, item, out);
            }
            out.push(b']');
        }
        (Cell::Null | Cell::Nested(_), _) => out.extend_from_slice(b"null"),
    }
}

/// For text that is known to need no escapes.
fn write_quoted(text: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    out.extend_from_slice(text);
    out.push(b'"');
}

/// A row's cells, or `None` if it has a field that is unknown, repeated or of the wrong shape.
pub fn decode<'a>(columns: &[Column], line: &'a str) -> Option<Vec<Cell<'a>>> {
    read_object(columns, &serde_json::from_str(line).ok()?)
}

fn read_object<'a>(columns: &[Column], object: &Object<'a>) -> Option<Vec<Cell<'a>>> {
    let mut cells = vec![Cell::Null; columns.len()];
    for (name, value) in object.fields() {
        let index = columns
            .iter()
            .position(|column| column.name == name)
            .filter(|&index| cells[index] == Cell::Null)?;
        cells[index] = read_cell(columns[index].kind, value)?;
    }
    Some(cells)
}

fn read_cell(kind: Kind, value: Json<'_>) -> Option<Cell<'_>> {
    Some(match kind {
        _ if value.source() == "null" => Cell::Null,
        Kind::PersonId => Cell::PersonId(Pseudonym::parse(&*value.text()?)?),
        Kind::RecordId => Cell::RecordId(Pseudonym::parse(&*value.text()?)?),
        Kind::Time => Cell::Time(Moment::from_rfc3339(&value.text()?)?),
        Kind::Number => Cell::Number(value.source().parse().ok()?),
        Kind::Flag => Cell::Flag(value.source().parse().ok()?),
        Kind::Word(words) => {
            Cell::Word(value.text().and_then(|text| words.iter().find(|word| **word == text))?)
        }
        Kind::Text | Kind::Document => Cell::Text(value.text()?),
        Kind::List(item) => Cell::Nested(
            value
                .list()?
                .into_iter()
                .map(|value| read_cell(*item, value))
                .collect::<Option<_>>()?,
        ),
        Kind::Object(columns) => Cell::Nested(read_object(columns, &value.object()?)?),
    })
}
