//! Times `datayield sync` of a generated export beside `unzip -p export.zip | zstd -3`.
//!
//! The pipeline does the least that any such tool must: inflate the export and compress it again.
//! Measuring both in one run gives a ratio that carries from one machine to another.
//! With `--format` and `--to` it also compares formats, and buckets with a folder.

mod body;
#[path = "../../tests/support/fiction.rs"]
mod fiction;
mod generate;
#[path = "../support/measure.rs"]
mod measure;
mod people;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use clap::Parser;

use generate::Shape;
use measure::Cost;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const PIPELINE: &str = r#"set -o pipefail; unzip -p "$0" | zstd -3 > /dev/null"#;
/// An export needs no API, and no bug may make a benchmark call the real one.
const NO_SLACK: &str = "apiUrl=http://127.0.0.1:0/";

#[derive(Parser)]
struct Args {
    #[command(flatten)]
    shape: Shape,
    /// How often to measure; the round of median CPU time is shown.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..))]
    rounds: u8,
    /// The formats to measure. The first is the one set beside the pipeline.
    #[arg(long, value_delimiter = ',', default_value = "jsonl.zst")]
    format: Vec<String>,
    /// Buckets to measure besides a folder, with the shell's credentials. What is sent stays there.
    #[arg(long, value_delimiter = ',', value_name = "BUCKET")]
    to: Vec<String>,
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

    let buckets = args.to.iter().map(|bucket| Some(bucket.as_str()));
    let places: Vec<_> = [None].into_iter().chain(buckets).collect();
    let deliveries = args.format.iter().flat_map(|format| {
        places.iter().map(move |&bucket| Delivery { format, bucket, rounds: Vec::new() })
    });
    let (mut deliveries, mut pipelines) = (Vec::from_iter(deliveries), Vec::new());
    // Each takes its turn in every round, so that a busy spell does not fall on one alone.
    for _ in 0..args.rounds {
        pipelines.push(measure::run(Command::new("bash").args(["-c", PIPELINE]).arg(&export))?.0);
        for delivery in &mut deliveries {
            delivery.measure(&export, totals.messages)?;
        }
    }

    let (pipeline, [first, second]) =
        (Cost::median(pipelines.into_iter()), deliveries[0].medians());
    println!("{:<20}{:>9}{:>9}{:>9}", "", "CPU s", "wall s", "peak MB");
    for (job, cost) in [("unzip | zstd", pipeline), ("sync", first), ("sync, nothing new", second)]
    {
        println!("{job:<20}{:>9.2}{:>9.2}{:>9.0}", cost.cpu, cost.wall, cost.peak_megabytes);
    }
    println!("\nsync CPU / pipeline CPU      {:.2}", first.cpu / pipeline.cpu);
    println!("sync wall / sync CPU         {:.2}", first.wall / first.cpu);
    println!("second sync CPU / first CPU  {:.2}", second.cpu / first.cpu);
    if deliveries.len() > 1 {
        println!(
            "\n{:<11}{:<20}{:>9}{:>9}{:>9}  wall / folder's",
            "", "", "CPU s", "wall s", "peak MB"
        );
        deliveries.chunks(places.len()).for_each(compare_with_folder);
    }
    Ok(())
}

/// One format to one destination, with the cost of a first sync and a second in each round.
struct Delivery<'a> {
    format: &'a str,
    /// `None` for a folder.
    bucket: Option<&'a str>,
    rounds: Vec<[Cost; 2]>,
}

impl Delivery<'_> {
    /// Each sync is checked to have done its job. `DATAYIELD_TEST_BINARY` names another build.
    fn measure(&mut self, export: &Path, messages: usize) -> Result<()> {
        let home = tempfile::tempdir()?;
        let binary = env::var_os("DATAYIELD_TEST_BINARY");
        let binary = binary.unwrap_or(env!("CARGO_BIN_EXE_datayield").into());
        let datayield = |args: &[&str]| {
            let mut command = Command::new(&binary);
            measure::run(command.args(args).env("DATAYIELD_HOME", home.path().join("home")))
        };
        let destination = match self.bucket {
            Some(bucket) => format!("{}/{:x}", bucket.trim_end_matches('/'), fastrand::u64(..)),
            None => home.path().join("out").display().to_string(),
        };
        let (source, format) =
            (format!("path={}", export.display()), format!("format={}", self.format));
        let options = ["-o", &source, "-o", &format, "-o", NO_SLACK];
        datayield(&[&["connect", "slack-export", "--to", &destination], &options[..]].concat())?;

        let sync = || -> Result<(Cost, serde_json::Value)> {
            let (cost, summary) = datayield(&["sync", "--json"])?;
            Ok((cost, serde_json::from_str(&summary)?))
        };
        let (first, summary) = sync()?;
        assert_eq!(summary["rows"]["chat_message"], messages, "the first sync lost messages");
        let (second, summary) = sync()?;
        assert!(summary["run"].is_null(), "the second sync sent something");
        self.rounds.push([first, second]);
        // A bucket's credentials would otherwise stay in the keychain.
        datayield(&["disconnect", "slack-export", "--yes"]).map(drop)
    }

    fn medians(&self) -> [Cost; 2] {
        [0, 1].map(|sync| Cost::median(self.rounds.iter().map(|costs| costs[sync])))
    }

    fn median_wall(&self) -> f64 {
        let mut walls: Vec<_> = self.rounds.iter().map(|[first, _]| first.wall).collect();
        walls.sort_by(f64::total_cmp);
        walls[walls.len() / 2]
    }
}

/// The folder comes first.
fn compare_with_folder(deliveries: &[Delivery<'_>]) {
    for delivery in deliveries {
        let ([Cost { cpu, peak_megabytes, .. }, _], wall) =
            (delivery.medians(), delivery.median_wall());
        let (format, place) = (delivery.format, delivery.bucket.unwrap_or("a folder"));
        let ratio = wall / deliveries[0].median_wall();
        println!("{format:<11}{place:<20}{cpu:>9.2}{wall:>9.2}{peak_megabytes:>9.0}{ratio:>17.2}");
    }
}
