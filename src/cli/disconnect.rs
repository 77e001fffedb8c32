//! `datayield disconnect`

use super::{Outcome, confirm::Confirmation, output::say};
use crate::{connection, error::Result, home::Home, schedule};

#[derive(clap::Args)]
pub struct Args {
    /// The connection
    name: String,
    #[command(flatten)]
    confirmation: Confirmation,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let name = args.name.parse()?;
    let home = Home::locate()?;
    if home.store(&name).exists() {
        args.confirmation.ask(&format!("This removes `{name}` with its store and its pseudonym key. What it has delivered can then no longer be updated, withdrawn or traced."))?;
    }
    let job = schedule::find(&home, &name)?;
    let are_secrets_gone = connection::disconnect(&home, &name)?;
    say(format_args!(
        "Removed `{name}`, with its store and its pseudonym key. What it delivered stays at the destination."
    ));
    if !are_secrets_gone {
        say(
            "The system keychain may still hold its secrets. Look there for entries of the service `datayield`.",
        );
    }
    job.iter().try_for_each(|job| job.uninstall_for(&home))?;
    Ok(Ok(()))
}
