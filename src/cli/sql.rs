//! `datayield sql`

use super::{
    Outcome,
    output::{say, warn},
};
use crate::{
    connection::Connection,
    error::{Error, Result},
    format::{
        MANIFESTS,
        sql::{Place, duckdb, snowflake},
    },
    home::Home,
    text::printable,
};

#[derive(clap::Args)]
pub struct Args {
    warehouse: Warehouse,
    /// The connection [default: the only one]
    name: Option<String>,
    /// Where the files are, if you have no connection: a folder, s3://, gs:// or az://
    #[arg(long, value_name = "DEST/NAME", conflicts_with = "name")]
    from: Option<String>,
    /// The storage integration through which Snowflake reads a bucket
    #[arg(long, value_name = "NAME", default_value = "datayield")]
    integration: String,
    /// The storage account of an az:// address, for Snowflake
    #[arg(long, value_name = "NAME", env = "AZURE_STORAGE_ACCOUNT_NAME", hide_env_values = true)]
    azure_account: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Warehouse {
    /// A view of the files for each table
    Duckdb,
    /// A stage, and typed tables that each run of the script brings up to date
    Snowflake,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let place = match &args.from {
        Some(from) => Place::parse(from).and_then(checked)?,
        None => place_of_connection(args.name.as_deref())?,
    };
    let access = snowflake::Access {
        integration: &args.integration,
        azure_account: args.azure_account.as_deref(),
    };
    let script = match args.warehouse {
        Warehouse::Duckdb => duckdb::script(&place)?,
        Warehouse::Snowflake => snowflake::script(&place, &access)?,
    };
    if place.folder().is_some() && !place.has_files_in(MANIFESTS) {
        warn("warning: no run has been delivered to that folder yet, so the tables will be empty");
    }
    say(script.trim_end());
    Ok(Ok(()))
}

fn place_of_connection(name: Option<&str>) -> Result<Place> {
    let home = Home::locate()?;
    if home.names()?.is_empty() {
        let advice = "Say where the files are with --from DEST/NAME.";
        return Err(Error::usage("there is no connection here", advice));
    }
    let name = &super::one_connection(&home, name)?;
    let address = Connection::open(&home, name)?.saved.address()?.to_string();
    Place::parse(&format!("{}/{name}", address.trim_end_matches('/')))
}

/// Refuses `DEST` without its `NAME`, which would give empty tables for ever.
fn checked(place: Place) -> Result<Place> {
    let folder = place.folder().filter(|folder| !folder.join(MANIFESTS).exists());
    let entries = folder.and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    match entries.map(|entry| entry.path()).filter(|path| path.join(MANIFESTS).is_dir()).min() {
        Some(meant) => Err(Error::usage(
            "that folder holds connections' folders, and no runs of its own",
            format!("Give one of them, such as --from {}", printable(&meant.display().to_string())),
        )),
        None => Ok(place),
    }
}
