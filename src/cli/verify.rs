//! `datayield verify`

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
}

pub fn run(args: &Args, is_verbose: bool) -> Result<Outcome> {
    super::for_each_connection(args.name.as_deref(), |home, name| {
        let connection = Connection::open(home, name)?;
        let report = verify::run(&connection, &Bars::new(is_verbose))?;
        let Report { runs, files, rows, .. } = report;
        let place = connection.saved.address()?.describe(name);
        say(format_args!(
            "{name}: read {} in {} of {} from {place}",
            counted(rows, "row"),
            counted(files, "file"),
            counted(runs, "run")
        ));
        let superseded = format!(
            "a name stands in {} that later rows replace. Readers skip those, but the files still hold them.",
            counted(report.superseded_names, "superseded row")
        );
        section("Warning", (report.superseded_names > 0).then_some(superseded));
        verdict(&report, &format!("datayield sync {name} --full"))?;
        section(
            "Result",
            [if runs == 0 {
                "nothing has been delivered yet"
            } else {
                "no known name in the latest rows, and every checksum matches"
            }],
        );
        Ok(Ok(()))
    })
}

fn verdict(report: &Report, full_sync: &str) -> Result<()> {
    let listed = |places: &[String]| {
        let more = (places.len() > SHOWN).then(|| format!("and {} more", places.len() - SHOWN));
        places
            .iter()
            .take(SHOWN)
            .cloned()
            .chain(more)
            .map(|place| format!("- {place}\n"))
            .collect::<String>()
    };
    if !report.names.is_empty() {
        let cause =
            format!("a name stands in {} at the destination", counted(report.names.len(), "row"));
        let places = listed(&report.names) + &listed(&report.damage);
        let advice = format!(
            "{places}`{full_sync}` sends every row again, scrubbed with today's roster. Then remove the older runs."
        );
        return Err(Error::new(Exit::NameSurvived, cause, advice));
    }
    if !report.damage.is_empty() {
        let advice = format!(
            "{}`{full_sync}` sends every row again. Then remove the older runs, manifests first.",
            listed(&report.damage)
        );
        return Err(Error::failed("the destination does not hold what was sent", advice));
    }
    Ok(())
}
