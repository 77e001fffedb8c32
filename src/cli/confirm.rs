//! Asks before what cannot be undone.

use std::io::{IsTerminal, Write, stderr, stdin};

use super::output::warn;
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Confirmation {
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
}

impl Confirmation {
    pub fn ask(&self, consequence: &str) -> Result<()> {
        if self.yes {
            return Ok(());
        }
        if !stdin().is_terminal() {
            return Err(Error::usage(
                "this cannot be undone, and there is no terminal to ask on",
                "Add --yes if you are sure.",
            ));
        }
        warn(consequence);
        let _ = write!(stderr(), "This cannot be undone. Go on? [y/N] ");
        let answer = stdin().lines().next().and_then(Result::ok).unwrap_or_default();
        match answer.trim().to_lowercase().as_str() {
            "y" | "yes" => Ok(()),
            _ => Err(Error::failed("nothing was changed", "Answer y to go on.")),
        }
    }
}
