//! Writes the tables of `docs/format.md`, and fails the tests when that page is stale.

use std::{env, fs};

use crate::table::{Column, Kind, TABLES};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/format.md");
const REGENERATE: &str = "UPDATE_DOCS=1 cargo test --lib reference";

fn tables() -> String {
    let sections = TABLES.map(|table| {
        let id = type_name(table.id);
        format!(
            "\n### `{}`\n\n{}\n\n| Field | Type | Meaning |\n|---|---|---|\n",
            table.name, table.meaning
        ) + &format!("| `id` | {id} | |\n")
            + &rows("", table.fields)
    });
    sections.concat()
}

/// The fields of a list's objects follow it, as `list[].field`.
fn rows(prefix: &str, columns: &[Column]) -> String {
    let row = |column: &Column| {
        let name = format!("{prefix}{}", column.name);
        let kind = type_name(column.kind) + if column.is_nullable { " or null" } else { "" };
        let target = column.references.map(|table| format!(". Refers to `{table}`"));
        let meaning = format!("{}{}", column.meaning, target.unwrap_or_default());
        let nested = match column.kind {
            Kind::List(Kind::Object(fields)) => rows(&format!("{name}[]."), fields),
            _ => String::new(),
        };
        format!("| `{name}` | {kind} | {meaning}{} |\n{nested}", choices(column.kind))
    };
    columns.iter().map(row).collect()
}

fn type_name(kind: Kind) -> String {
    let name = match kind {
        Kind::PersonId => "person id",
        Kind::RecordId => "id",
        Kind::Time => "time",
        Kind::Number => "number",
        Kind::Flag => "flag",
        Kind::Word(_) => "word",
        Kind::Text | Kind::Document => "text",
        Kind::List(item) => return format!("list of {}s", type_name(*item)),
        Kind::Object(_) => "object",
    };
    name.to_owned()
}

fn choices(kind: Kind) -> String {
    match kind {
        Kind::Word(words) => format!(": `{}`", words.join("`, `")),
        Kind::List(item) => choices(*item),
        _ => String::new(),
    }
}

#[test]
fn the_format_page_is_up_to_date() {
    let mark = format!("<!-- The rest is written from src/table by `{REGENERATE}` -->\n");
    let page = fs::read_to_string(PAGE).unwrap().replace("\r\n", "\n");
    let (prose, _) = page.split_once(&mark).expect("the page has lost its mark");
    let current = format!("{prose}{mark}{}", tables());
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, current).unwrap();
    } else {
        assert!(page == current, "docs/format.md is stale. Run `{REGENERATE}`");
    }
}
