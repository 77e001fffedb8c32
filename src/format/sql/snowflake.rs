//! For Snowflake: a stage, a raw table, and a typed table and a view for each table.

use super::{Cloud, Place, listed, without_wildcards};
use crate::{
    error::{Error, Result},
    format::{Format, MANIFESTS},
    table::{Column, Kind, TABLES, Table},
};

/// How Snowflake reaches a bucket.
pub struct Access<'a> {
    /// The storage integration, which holds the permission so that the script needs no secret.
    pub integration: &'a str,
    /// Snowflake's form of an Azure address includes it.
    pub azure_account: Option<&'a str>,
}

pub fn script(place: &Place, access: &Access<'_>) -> Result<String> {
    let stage_name = place.tag();
    let stage = match place.cloud {
        Some(cloud) => bucket_stage(&stage_name, &url(cloud, &place.path, access)?, access)?,
        None => folder_stage(&stage_name, place),
    };
    Ok(format!(
        include_str!("snowflake.sql"),
        stage = stage,
        stage_name = stage_name,
        manifests = MANIFESTS,
        copies = Format::ALL.map(|format| copy(&stage_name, format)).concat(),
        tables = TABLES.map(merge).concat(),
    ))
}

fn url(cloud: Cloud, path: &str, access: &Access<'_>) -> Result<String> {
    Ok(match (cloud, access.azure_account) {
        (Cloud::Amazon, _) => format!("s3://{path}"),
        (Cloud::Google, _) => format!("gcs://{path}"),
        (Cloud::Azure, Some(account)) if is_word(account) => {
            format!("azure://{account}.blob.core.windows.net/{path}")
        }
        (Cloud::Azure, _) => {
            return Err(Error::usage(
                "Snowflake needs the name of the Azure storage account",
                "Give it, in letters and digits alone, as --azure-account.",
            ));
        }
    })
}

fn bucket_stage(name: &str, url: &str, access: &Access<'_>) -> Result<String> {
    if !is_word(access.integration) {
        return Err(Error::usage(
            "that is not the name of a storage integration",
            "Give --integration a name of letters, digits and `_`.",
        ));
    }
    Ok(format!(
        "-- The storage integration must allow this address. To reach the bucket in another way, create\n\
         -- this stage yourself beforehand.\n\
         CREATE STAGE IF NOT EXISTS {name} URL = {} STORAGE_INTEGRATION = {};\n",
        literal(url),
        identifier(access.integration),
    ))
}

/// `PUT` fails if nothing matches, so there is one only for each folder that has files.
fn folder_stage(name: &str, place: &Place) -> String {
    let folders = [MANIFESTS].into_iter().chain(TABLES.map(|table| table.name));
    let uploads = folders.filter(|folder| place.has_files_in(folder)).map(|folder| {
        let files = format!("file://{}{folder}/2*", without_wildcards(&place.path));
        format!("PUT {} @{name}/{folder}/ AUTO_COMPRESS = FALSE;\n", literal(&files))
    });
    format!(
        "-- Run this with a client on the machine that has the folder. It uploads the tables that had\n\
         -- files when it was printed, so print it afresh each time. The uploads end with the session.\n\
         CREATE OR REPLACE TEMPORARY STAGE {name};\n{}",
        uploads.collect::<String>()
    )
}

fn copy(stage: &str, format: Format) -> String {
    let file_format = match format {
        Format::JsonlZstd => "TYPE = JSON COMPRESSION = ZSTD",
        Format::JsonlGzip => "TYPE = JSON COMPRESSION = GZIP",
        Format::Parquet => "TYPE = PARQUET USE_LOGICAL_TYPE = TRUE USE_VECTORIZED_SCANNER = TRUE",
    };
    let [folder, file] = [-2, -1].map(|part| format!("SPLIT_PART(METADATA$FILENAME, '/', {part})"));
    let tables = TABLES.map(|table| table.name).join("|");
    let extension = format.extension().replace('.', "[.]");
    format!(
        "COPY INTO datayield_raw FROM (\n  \
           SELECT {folder},\n    {folder} || '/' || {file}, $1\n  \
           FROM @{stage}\n\
         ) PATTERN = '(.*/)?({tables})/[0-9][^/]*[.]{extension}'\n  \
           FILE_FORMAT = ({file_format})\n  \
           ON_ERROR = SKIP_FILE LOAD_UNCERTAIN_FILES = TRUE;\n"
    )
}

fn merge(table: &Table) -> String {
    let columns = table.columns();
    let name = |column: &Column| identifier(column.name);
    format!(
        include_str!("snowflake-table.sql"),
        name = table.name,
        view = identifier(table.name),
        definitions = listed(&columns, ",\n  ", |column| {
            format!("{} {}", name(column), type_of(column.kind))
        }),
        conversions = listed(&columns, ",\n    ", |column| {
            format!(
                "record[{}]::{} AS {}",
                literal(column.name),
                type_of(column.kind),
                name(column)
            )
        }),
        assignments =
            listed(&columns[1..], ",\n  ", |column| { format!("{0} = latest.{0}", name(column)) }),
        names = listed(&columns, ", ", name),
        values = listed(&columns, ", ", |column| format!("latest.{}", name(column))),
    )
}

fn type_of(kind: Kind) -> &'static str {
    match kind {
        Kind::PersonId | Kind::RecordId | Kind::Word(_) | Kind::Text | Kind::Document => "VARCHAR",
        Kind::Time => "TIMESTAMP_TZ",
        Kind::Number => "NUMBER",
        Kind::Flag => "BOOLEAN",
        Kind::List(_) => "ARRAY",
        Kind::Object(_) => "OBJECT",
    }
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// In capitals, which is how Snowflake reads a name that a query gives without quotes.
fn identifier(name: &str) -> String {
    super::quoted(&name.to_ascii_uppercase())
}

fn literal(text: &str) -> String {
    format!("'{}'", text.replace('\\', r"\\").replace('\'', r"\'"))
}
