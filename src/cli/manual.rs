//! `datayield completions` and `datayield man`, both made from the commands' own help.

use std::{
    fs,
    path::{Path, PathBuf},
};

use clap::CommandFactory;

use super::{Cli, Outcome, output::say};
use crate::error::{OnDisk, Result};

#[derive(clap::Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

#[derive(clap::Args)]
pub struct Man {
    /// Write a page for each command there [default: print the main page]
    folder: Option<PathBuf>,
}

pub fn completions(args: &Completions) -> Result<Outcome> {
    // Straight to a closed pipe, the generator would panic.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "datayield", &mut script);
    say(String::from_utf8_lossy(&script).trim_end());
    Ok(Ok(()))
}

pub fn man(args: &Man) -> Result<Outcome> {
    let command = Cli::command().disable_help_subcommand(true);
    if let Some(folder) = &args.folder {
        fs::create_dir_all(folder).on_disk("create", folder)?;
        clap_mangen::generate_to(command, folder).on_disk("write to", folder)?;
    } else {
        let mut page = Vec::new();
        clap_mangen::Man::new(command).render(&mut page).on_disk("write", Path::new("the page"))?;
        say(String::from_utf8_lossy(&page).trim_end());
    }
    Ok(Ok(()))
}
