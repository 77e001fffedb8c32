//! Takes an owner at a terminal from no Slack app to a token.

use std::io::{IsTerminal, stderr, stdin};

use secrecy::ExposeSecret;

use super::secret::{self, Given};
use crate::{
    error::{Error, Result},
    progress::{Event, Observer},
    source::slack::{Resource, app_link},
};

/// Where later runs look for a typed token that no keychain could keep.
pub const TOKEN_VARIABLE: &str = "SLACK_BOT_TOKEN";
const TRIES: usize = 3;

/// `None` if nobody is there to read the steps and answer.
pub fn ask_for_token(resources: &[&Resource], observer: &dyn Observer) -> Result<Option<Given>> {
    if !stdin().is_terminal() || !stderr().is_terminal() {
        return Ok(None);
    }
    let has_keychain = secret::has_keychain();
    observer.on(Event::Notice(&steps(resources, has_keychain)));
    for _ in 0..TRIES {
        match secret::prompt("Bot User OAuth Token")? {
            // Whatever else was on the clipboard is not sent to Slack.
            Some(token) if token.expose_secret().starts_with("xox") => {
                observer.on(Event::Notice("Checking it with Slack…\n"));
                let variable = (!has_keychain).then_some(TOKEN_VARIABLE);
                return Ok(Some(Given::typed(token, variable)));
            }
            _ => observer.on(Event::Notice(
                "That is not it. The token starts with xoxb-, and is under OAuth & Permissions.",
            )),
        }
    }
    Err(Error::usage(
        "no token was given, so nothing was saved",
        "Run this again when you have it.",
    ))
}

fn steps(resources: &[&Resource], has_keychain: bool) -> String {
    let keeping = if has_keychain {
        "It will be kept in the system keychain.".to_owned()
    } else {
        format!(
            "This machine has no keychain, so it will be tested\nbut not kept: later commands will read it from {TOKEN_VARIABLE}."
        )
    };
    format!(
        "datayield reads Slack through an app of your own, which cannot post or join.

1. Open this link, pick your workspace, and create the app:

{}

2. Under OAuth & Permissions, install it to the workspace, and copy the
   Bot User OAuth Token.
3. In each channel that you want to share, type: /invite @datayield

Then paste the token here. {keeping}
",
        app_link(resources)
    )
}
