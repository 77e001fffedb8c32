//! For DuckDB: a view of the files for each table.

use super::{Cloud, Place, listed, place::unusable_path, quoted, without_wildcards};
use crate::{
    error::Result,
    format::MANIFESTS,
    table::{Kind, TABLES, Table},
};

pub fn script(place: &Place) -> Result<String> {
    // DuckDB takes it for a separator on every system, and has no escape for it.
    if place.path.contains('\\') {
        return Err(unusable_path("a backslash"));
    }
    let (scheme, secret) = match place.cloud {
        None => ("", None),
        Some(Cloud::Amazon) => ("s3://", Some("TYPE s3, PROVIDER credential_chain")),
        Some(Cloud::Google) => ("gs://", Some("TYPE gcs, KEY_ID '…', SECRET '…'")),
        Some(Cloud::Azure) => {
            ("az://", Some("TYPE azure, PROVIDER credential_chain, ACCOUNT_NAME '…'"))
        }
    };
    let credentials = secret.map(|secret| {
        format!("--\n-- Give DuckDB the bucket's credentials first, for example:\n--   CREATE SECRET ({secret});\n")
    });
    Ok(format!(
        include_str!("duckdb.sql"),
        credentials = credentials.unwrap_or_default(),
        root = literal(&format!("{scheme}{}", without_wildcards(&place.path))),
        manifests = MANIFESTS,
        variable = place.tag(),
        views = TABLES.map(view).concat(),
    ))
}

fn view(table: &Table) -> String {
    let columns = table.columns();
    format!(
        "CREATE OR REPLACE VIEW {} AS\nSELECT {}\nFROM _datayield_latest({}, {{\n  {}\n}});\n\n",
        quoted(table.name),
        listed(&columns, ", ", |column| quoted(column.name)),
        literal(table.name),
        listed(&columns, ",\n  ", |column| {
            format!("{}: {}", literal(column.name), literal(&type_of(column.kind)))
        }),
    )
}

fn type_of(kind: Kind) -> String {
    match kind {
        Kind::PersonId | Kind::RecordId | Kind::Word(_) | Kind::Text | Kind::Document => {
            "VARCHAR".into()
        }
        Kind::Time => "TIMESTAMPTZ".into(),
        Kind::Number => "BIGINT".into(),
        Kind::Flag => "BOOLEAN".into(),
        Kind::List(item) => type_of(*item) + "[]",
        Kind::Object(columns) => {
            let fields = listed(columns, ", ", |column| {
                format!("{} {}", quoted(column.name), type_of(column.kind))
            });
            format!("STRUCT({fields})")
        }
    }
}

fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
