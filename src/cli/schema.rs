//! `datayield schema`

use clap::builder::PossibleValuesParser;

use super::{Outcome, output::say};
use crate::{
    error::Result,
    format::Schema,
    table::{TABLES, Table},
};

#[derive(clap::Args)]
pub struct Args {
    /// The table [default: all of them, under `$defs`]
    #[arg(value_parser = PossibleValuesParser::new(TABLES.map(|table| table.name)))]
    table: Option<String>,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let schema =
        args.table.as_deref().and_then(Table::named).map_or_else(Schema::of_all, Schema::of);
    // Strings and numbers always serialise.
    say(serde_json::to_string_pretty(&schema).unwrap_or_default());
    Ok(Ok(()))
}
