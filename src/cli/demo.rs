//! `datayield demo`

use super::{
    Outcome,
    output::{say, section},
};
use crate::{
    demo::{self, Demo},
    error::Result,
    text::printable,
};

#[derive(clap::Args)]
pub struct Args {
    /// A folder or an https:// address [default: ./datayield-out]
    #[arg(long, value_name = "DEST")]
    to: Option<String>,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let Demo { examples, summary } = demo::run(args.to.as_deref())?;
    say("A few messages of a fictional workspace, as Slack has them and as they were sent:\n");
    for (before, after) in &examples {
        section("Before", [printable(before)]);
        section("After", [printable(after)]);
        say("");
    }
    super::sync::show(&summary);
    if !summary.destination.contains("://") {
        let folder = summary.destination.replace('\'', r"'\''");
        say(format_args!("\nRead the batches with: zstd -dc '{folder}'/chat_message/*.zst"));
    }
    say("Share a real workspace with `datayield connect`; see `datayield connect --help`.");
    Ok(Ok(()))
}
