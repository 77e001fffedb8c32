//! `datayield verify`

use std::fmt::Display;

use super::{
    Outcome,
    bars::Bars,
    output::{counted, say, section},
};
use crate::{
    connection::Connection,
    error::{Error, Exit, Result},
    verify::{self, Report},
};

const SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// The connection [default: each in turn]
    name: Option<String>,
    /// For a recipient: check what is at a place, with no connection and so for no names
    #[arg(long, value_name = "DEST/NAME", conflicts_with = "name")]
    from: Option<String>,
}

pub fn run(args: &Args, is_verbose: bool) -> Result<Outcome> {
    if let Some(place) = &args.from {
        let report = verify::as_recipient(place, &Bars::new(is_verbose))?;
        say(format_args!("Read {}", extent(&report)));
        verdict(&report, "Copy the files again, or ask their owner to run `datayield verify`.")?;
        section("Result", ["no run is missing, and every checksum, row and reference is sound"]);
        return Ok(Ok(()));
    }
    super::for_each_connection(args.name.as_deref(), |home, name| {
        let connection = Connection::open(home, name)?;
        let report = verify::as_owner(&connection, &Bars::new(is_verbose))?;
        let place = connection.saved.address()?.describe(name);
        say(format_args!("{name}: read {} from {place}", extent(&report)));
        let superseded = format!(
            "a name stands in {}. Readers skip those, and `datayield compact {name}` removes them.",
            counted(report.superseded_names, "superseded row")
        );
        section("Warning", (report.superseded_names > 0).then_some(superseded));
        let remedy = format!(
            "`datayield sync {name} --full` sends every row again, scrubbed with today's roster. \
             Then `datayield compact {name}` removes the old files."
        );
        verdict(&report, &remedy)?;
        let result = match report.runs {
            0 => "nothing has been delivered yet",
            _ => "no known name in the latest rows, and every checksum matches",
        };
        section("Result", [result]);
        Ok(Ok(()))
    })
}

fn extent(Report { rows, files, runs, .. }: &Report) -> String {
    format!("{} in {} of {}", counted(*rows, "row"), counted(*files, "file"), counted(*runs, "run"))
}

fn verdict(Report { names, damage, .. }: &Report, remedy: &str) -> Result<()> {
    let advice = format!("{}{}{remedy}", listed(names.iter()), listed(damage.iter()));
    if !names.is_empty() {
        let cause = format!("a name stands in {} at the destination", counted(names.len(), "row"));
        Err(Error::new(Exit::NameSurvived, cause, advice))
    } else if !damage.is_empty() {
        Err(Error::failed("the destination does not hold what was sent", advice))
    } else {
        Ok(())
    }
}

fn listed(places: impl ExactSizeIterator<Item = impl Display>) -> String {
    let more = (places.len() > SHOWN).then(|| format!("- and {} more\n", places.len() - SHOWN));
    places.take(SHOWN).map(|place| format!("- {place}\n")).chain(more).collect()
}
