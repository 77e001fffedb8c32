//! `datayield compact`

use super::{
    Outcome,
    bars::Bars,
    output::{counted, counts, say, section},
};
use crate::{
    connection::Locked,
    error::Result,
    sync::compact::{self, Compaction},
};

#[derive(clap::Args)]
pub struct Args {
    /// The connection [default: each in turn]
    name: Option<String>,
}

pub fn run(args: &Args, is_verbose: bool) -> Result<Outcome> {
    super::for_each_connection(args.name.as_deref(), |home, name| {
        let connection = Locked::open(home, name)?;
        let Compaction { manifest, folded, removed_files } =
            compact::run(&connection, &Bars::new(is_verbose))?;
        let place = connection.saved.address()?.describe(name);
        say(match (&manifest, folded) {
            (None, _) => format!("{name}: nothing has been delivered to {place}"),
            (Some(_), 0) => format!("{name}: {place} holds only the latest rows"),
            (Some(manifest), _) => format!(
                "{name}: folded {} into run {} at {place}",
                counted(folded, "run"),
                manifest.run
            ),
        });
        section("Rows", manifest.and_then(|manifest| counts(manifest.rows_by_table())));
        section("Removed", (removed_files > 0).then(|| counted(removed_files, "old file")));
        Ok(Ok(()))
    })
}
