//! `datayield connect`

use super::{
    Outcome,
    bars::Bars,
    output::{say, section},
};
use crate::{
    connection::{self, Connected, Connector, Request, Saved, TOKEN_VARIABLE},
    error::Result,
    home::Home,
    source::Channel,
    text::printable,
};

const EXAMPLES: &str = "Examples:
  datayield connect slack    (on a terminal, guides you to a token)
  datayield connect slack -o token=env:SLACK_BOT_TOKEN
  datayield connect slack-export -o path=export.zip -o excludeChannels=hr,legal --to s3://bucket/prefix

Options (lists take commas; a secret is env:VAR, file:PATH or prompt):
  source    token, path, export, threadLookbackDays, sweepCalls, apiUrl
  what      channels, excludeChannels, include, since, until, excludeBots, excludeDomains,
            excludePersonalDomains, excludeMatching, excludePeople
  text      text, maxBodyLength, keepLinks, extraNames, keepWords, strictNames,
            redactTerms, redactPatterns
  http      endpoints, baseUrl, auth, authScheme, keyId, secret, concurrency, roster, shard
  summaries summaryUrl, summaryModel, summaryToken
  delivery  format, key, uploadToken, bucketCredentials, instanceCredentials

A bucket's credentials are found where its cloud's own tools look:
  s3://     AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE; AWS_REGION, AWS_ENDPOINT_URL
  gs://     GOOGLE_APPLICATION_CREDENTIALS, or gcloud's default file
  az://     AZURE_STORAGE_CONNECTION_STRING, or AZURE_STORAGE_ACCOUNT with
            AZURE_STORAGE_KEY or AZURE_STORAGE_SAS_TOKEN";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Where the data comes from
    #[arg(default_value_t = Connector::Slack)]
    connector: Connector,
    /// Set an option; `key=` clears it, and those not given stay as they are
    #[arg(short, long = "option", value_name = "KEY=VALUE")]
    options: Vec<String>,
    /// The connection's name [default: the connector's]
    #[arg(long)]
    name: Option<String>,
    /// A folder, or an https://, s3://, gs:// or az:// address [default: ./datayield-out]
    #[arg(long, value_name = "DEST")]
    to: Option<String>,
}

pub fn run(args: &Args) -> Result<Outcome> {
    // Parsed here rather than by clap, whose errors would repeat a secret.
    let request = Request {
        connector: args.connector,
        name: args.name.clone().unwrap_or_else(|| args.connector.to_string()).parse()?,
        changes: args.options.iter().map(|option| option.parse()).collect::<Result<_>>()?,
        destination: args.to.clone(),
    };
    // No bar, since it would draw over the prompt for a secret.
    let Connected { connection, survey, needs_full_sync } =
        connection::connect(&Home::locate()?, &request, &Bars::new(true))?;

    let (name, is_slack) = (connection.name(), args.connector != Connector::Http);
    say(format_args!("Connected `{name}`. Nothing has been uploaded yet."));
    super::status::show_setup(&connection)?;
    section("Channels", survey.channels.iter().map(Channel::describe));
    section(
        "Channels",
        (is_slack && survey.channels.is_empty()).then_some("none, so no message will be shared"),
    );
    let out_of_reach = survey
        .out_of_reach
        .iter()
        .map(|(id, reason)| format!("{} is not read: {reason}.", printable(id)));
    let full = needs_full_sync.then(|| {
        "The rules or the destination have changed, so the next sync is a full one.".to_owned()
    });
    section("Note", out_of_reach.chain(survey.notes).chain(full));
    say("\nNext:");
    if lacks_token(&connection.saved) {
        section("Set token", [format!("read -rs {TOKEN_VARIABLE} && export {TOKEN_VARIABLE}")]);
    }
    section("Review", is_slack.then(|| format!("datayield preview {name} --html preview.html")));
    section("Try", (!is_slack).then(|| format!("datayield sync {name} --dry-run")));
    section("Share", [format!("datayield sync {name}")]);
    section("Repeat", [format!("datayield schedule {name} --every 1h")]);
    Ok(Ok(()))
}

/// Whether the token was typed on a machine with no keychain to keep it in.
fn lacks_token(saved: &Saved) -> bool {
    let reference = format!("env:{TOKEN_VARIABLE},");
    std::env::var_os(TOKEN_VARIABLE).is_none()
        && !saved.secrets_out_of_reach(true).is_empty()
        && saved.describe_options().iter().any(|(_, value)| value.starts_with(&reference))
}
