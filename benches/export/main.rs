//! Times `datayield sync` of a generated export beside `unzip -p export.zip | zstd -3`.
//!
//! The pipeline does the least that any such tool must: inflate the export and compress it again.
//! Measuring both in one run gives a ratio that carries from one machine to another.

mod body;
#[path = "../../tests/support/fiction.rs"]
mod fiction;
mod generate;
mod measure;
mod people;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;

use generate::Shape;
use measure::Cost;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const PIPELINE: &str = r#"set -o pipefail; unzip -p "$0" | zstd -3 > /dev/null"#;

#[derive(Parser)]
struct Args {
    #[command(flatten)]
    shape: Shape,
    /// How often to measure; the round of median CPU time is shown.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// Write the export to this file and measure nothing.
    #[arg(long, value_name = "FILE")]
    write: Option<PathBuf>,
    /// Run this command and print its cost.
    #[arg(long, hide = true, num_args = 1.., allow_hyphen_values = true)]
    measure: Vec<OsString>,
    /// Passed by `cargo bench`.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    if let [program, arguments @ ..] = &args.measure[..] {
        return measure::report(Command::new(program).args(arguments));
    }

    let scratch = tempfile::tempdir()?;
    let export = args.write.clone().unwrap_or_else(|| scratch.path().join("export.zip"));
    let totals = generate::write(&args.shape, &export)?;
    println!(
        "{} messages, {} threads, {} members, {} channels",
        totals.messages, totals.threads, args.shape.members, args.shape.channels
    );
    println!(
        "{} bytes of JSON and {} of text a message; the ZIP is {:.1} MB\n",
        totals.json_bytes / totals.messages,
        totals.text_bytes / totals.messages,
        fs::metadata(&export)?.len() as f64 / 1e6
    );
    if args.write.is_some() {
        return Ok(());
    }

    let rounds: Vec<_> =
        (0..args.rounds).map(|_| round(&export, totals.messages)).collect::<Result<_>>()?;
    let [pipeline, first, second] =
        [0, 1, 2].map(|job| Cost::median(rounds.iter().map(|costs| costs[job])));
    println!("{:<20}{:>9}{:>9}{:>9}", "", "CPU s", "wall s", "peak MB");
    for (job, cost) in [("unzip | zstd", pipeline), ("sync", first), ("sync, nothing new", second)]
    {
        println!("{job:<20}{:>9.2}{:>9.2}{:>9.0}", cost.cpu, cost.wall, cost.peak_megabytes);
    }
    println!("\nsync CPU / pipeline CPU      {:.2}", first.cpu / pipeline.cpu);
    println!("sync wall / sync CPU         {:.2}", first.wall / first.cpu);
    println!("second sync CPU / first CPU  {:.2}", second.cpu / first.cpu);
    Ok(())
}

/// The cost of the pipeline, a first sync and a second, each checked to have done its job.
fn round(export: &Path, messages: usize) -> Result<[Cost; 3]> {
    let (pipeline, _) = measure::run(Command::new("bash").args(["-c", PIPELINE]).arg(export))?;

    let home = tempfile::tempdir()?;
    let datayield = |args: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_datayield"));
        measure::run(command.args(args).env("DATAYIELD_HOME", home.path().join("home")))
    };
    let source = format!("path={}", export.display());
    let destination = home.path().join("out").display().to_string();
    datayield(&["connect", "slack-export", "-o", &source, "--to", &destination])?;

    let sync = || -> Result<(Cost, serde_json::Value)> {
        let (cost, summary) = datayield(&["sync", "--json"])?;
        Ok((cost, serde_json::from_str(&summary)?))
    };
    let (first, summary) = sync()?;
    assert_eq!(summary["rows"]["chat_message"], messages, "the first sync lost messages");
    let (second, summary) = sync()?;
    assert!(summary["run"].is_null(), "the second sync sent something");
    Ok([pipeline, first, second])
}
