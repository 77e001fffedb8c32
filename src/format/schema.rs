//! The JSON Schema (2020-12) of a table's rows.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::table::{Column, Kind, TABLES, Table};

const DIALECT: &str = "https://json-schema.org/draft/2020-12/schema";
const TIME: &str = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{6}Z$";

/// Keywords in the order written, which `serde_json::Map` would sort.
pub struct Schema(Vec<(&'static str, Entry)>);

#[derive(Serialize)]
#[serde(untagged)]
enum Entry {
    Plain(Value),
    Nested(Schema),
}

impl Schema {
    /// Accepts one line of a table's files, deleted or not.
    pub fn of(table: &Table) -> Self {
        Self::new().with("$schema", DIALECT).and(row(table))
    }

    /// Accepts a row of any table, and has each table under `$defs`.
    pub fn of_all() -> Self {
        let references = TABLES.map(|table| json!({"$ref": format!("#/$defs/{}", table.name)}));
        let tables = TABLES.iter().map(|table| (table.name, row(table))).collect();
        let schema = Self::new().with("$schema", DIALECT).with("title", "A row of datayield");
        schema.with("anyOf", references.as_slice()).nest("$defs", tables)
    }

    fn new() -> Self {
        Self(Vec::new())
    }

    fn with(mut self, keyword: &'static str, value: impl Into<Value>) -> Self {
        self.0.push((keyword, Entry::Plain(value.into())));
        self
    }

    fn nest(mut self, keyword: &'static str, schema: Self) -> Self {
        self.0.push((keyword, Entry::Nested(schema)));
        self
    }

    fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }
}

impl FromIterator<(&'static str, Self)> for Schema {
    fn from_iter<I: IntoIterator<Item = (&'static str, Self)>>(schemas: I) -> Self {
        schemas.into_iter().fold(Self::new(), |all, (name, schema)| all.nest(name, schema))
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(keyword, entry)| (keyword, entry)))
    }
}

fn row(table: &Table) -> Schema {
    let marker = table.marker();
    Schema::new()
        .with("title", table.name)
        .with("description", table.meaning)
        .with("type", "object")
        .and(fields(&table.columns(), &marker))
        .with("if", json!({"properties": {"deleted": {"const": true}}}))
        .with("then", json!({"maxProperties": marker.len()}))
        .with("else", json!({"required": names(table.fields)}))
}

fn fields(allowed: &[Column], required: &[Column]) -> Schema {
    let described = |column: &Column| {
        let schema = Schema::new().with("description", column.meaning);
        (column.name, schema.and(value(column.kind, column.is_nullable)))
    };
    Schema::new()
        .nest("properties", allowed.iter().map(described).collect())
        .with("additionalProperties", false)
        .with("required", names(required))
}

fn names(columns: &[Column]) -> Value {
    columns.iter().map(|column| column.name).collect()
}

fn value(kind: Kind, is_nullable: bool) -> Schema {
    let of_type = |name: &str| {
        Schema::new().with("type", if is_nullable { json!([name, "null"]) } else { json!(name) })
    };
    match kind {
        Kind::PersonId => of_type("string").with("pattern", "^[a-z2-7]{10}$"),
        Kind::RecordId => of_type("string").with("pattern", "^[a-z2-7]{20}$"),
        Kind::Time => of_type("string").with("format", "date-time").with("pattern", TIME),
        Kind::Number => of_type("integer").with("minimum", 0),
        Kind::Flag => of_type("boolean"),
        Kind::Word(words) => {
            let words = words.iter().copied().map(Some).chain(is_nullable.then_some(None));
            of_type("string").with("enum", words.collect::<Value>())
        }
        Kind::Text | Kind::Document => of_type("string"),
        Kind::List(item) => of_type("array").nest("items", value(*item, false)),
        Kind::Object(columns) => of_type("object").and(fields(columns, columns)),
    }
}
