//! `datayield demo`

use std::path::PathBuf;

use super::{
    Outcome,
    output::say,
    preview::{show_message, write_page},
};
use crate::{
    demo::{self, Demo},
    error::Result,
    preview::page,
};

const EXAMPLES: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    /// A folder or an https:// address [default: ./datayield-out]
    #[arg(long, value_name = "DEST")]
    to: Option<String>,
    /// Also write the page that `preview --html` would give
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let address = demo::address(args.to.as_deref())?;
    let file = args.html.as_deref().map(|path| page::File::new(path, &address)).transpose()?;
    let Demo { preview, summary } = demo::run(&address)?;
    say("A few messages of a fictional workspace, as Slack has them and as they were sent:\n");
    preview.messages.iter().take(EXAMPLES).for_each(|message| show_message(&preview, message));
    super::sync::show(&summary);
    if !summary.destination.contains("://") {
        let folder = summary.destination.replace('\'', r"'\''");
        say(format_args!("\nRead the batches with: zstd -dc '{folder}'/chat_message/*.zst"));
    }
    match &file {
        Some(file) => write_page(file, &preview)?,
        None => say("See every message before and after: datayield demo --html preview.html"),
    }
    say("Share a real workspace with `datayield connect`; see `datayield connect --help`.");
    Ok(Ok(()))
}
