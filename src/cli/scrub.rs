//! `datayield scrub`

use std::{
    io::{stdin, stdout},
    path::PathBuf,
};

use super::Outcome;
use crate::{
    connection::{Connection, Settings},
    error::Result,
    filter::Filter,
    home::Home,
    roster::Roster,
};

#[derive(clap::Args)]
pub struct Args {
    /// Use this connection's people, pseudonyms and scrubbing options
    #[arg(long, value_name = "NAME", conflicts_with = "names")]
    roster: Option<String>,
    /// Use the people in this file: one a line, or a CSV with name columns
    #[arg(long, value_name = "FILE")]
    names: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let (settings, mut roster) = match &args.roster {
        Some(name) => {
            let connection = Connection::open(&Home::locate()?, &name.parse()?)?;
            let settings = connection.saved.settings()?;
            let roster = connection.roster_or_members(&settings)?;
            (settings, roster)
        }
        None => (Settings::with_names_from(args.names.as_deref())?, Roster::of_names([])),
    };
    settings.add_extra_names(&mut roster);
    Filter::new(&roster, &settings.scrub)?.stream(stdin().lock(), stdout().lock()).map(Ok)
}
