//! `datayield whois`

use std::io::stdout;

use super::{
    Outcome,
    output::{say, section},
};
use crate::{
    connection::Connection,
    error::{Error, Result},
    home::Home,
    roster::{AliasKind, Person},
    text::{Token, printable},
};

#[derive(clap::Args)]
#[command(
    override_usage = "datayield whois [NAME] <WHO>\n       datayield whois [NAME] --all",
    after_help = "The answer undoes the pseudonyms. It is for the owner, never for the recipient."
)]
pub struct Args {
    /// The connection, if there are several; then a token, name, @handle, address or member ID
    #[arg(value_name = "WHO", num_args = 1..=2, required_unless_present = "all")]
    words: Vec<String>,
    /// Print everyone, as CSV
    #[arg(long)]
    all: bool,
}

const COLUMNS: [&str; 8] =
    ["token", "user_id", "slack_id", "name", "handle", "email", "is_bot", "is_forgotten"];

pub fn run(args: &Args) -> Result<Outcome> {
    let (name, who) = match (&args.words[..], args.all) {
        ([name, who], false) => (Some(name), Some(who)),
        ([who], false) => (None, Some(who)),
        ([] | [_], true) => (args.words.first(), None),
        _ => return Err(Error::usage("--all takes no person", "Leave one of them out.")),
    };
    let home = Home::locate()?;
    let connection =
        Connection::open(&home, &super::one_connection(&home, name.map(String::as_str))?)?;
    let roster = connection.roster_or_members(&connection.saved.settings()?)?;
    let row = |person: &Person| {
        row(person, connection.saved.forgotten.people.contains(&person.pseudonym))
    };

    let Some(who) = who else {
        let mut table = csv::Writer::from_writer(stdout().lock());
        let rows = roster.people().iter().map(|person| row(person).map(inert));
        // The one way to fail is a reader that has gone.
        let _ = [COLUMNS.map(String::from)]
            .into_iter()
            .chain(rows)
            .try_for_each(|row| table.write_record(row));
        return Ok(Ok(()));
    };
    let people = roster.search(who);
    if people.is_empty() {
        return Err(Error::usage(
            format!("`{}` knows nobody by that", connection.name()),
            "Give a token such as PERSON_abcdefg234, or a name, @handle, address or member ID.",
        ));
    }
    for person in people {
        let [token, _, id, name, handle, address, ..] = row(person);
        say(token);
        for (label, value) in
            [("Name", name), ("Handle", handle), ("Email", address), ("Slack id", id)]
        {
            section(label, Some(value).filter(|value| !value.is_empty()));
        }
        let is_forgotten = connection.saved.forgotten.people.contains(&person.pseudonym);
        section("Note", is_forgotten.then_some("forgotten"));
    }
    Ok(Ok(()))
}

fn row(person: &Person, is_forgotten: bool) -> [String; COLUMNS.len()] {
    let shown = |value: Option<&str>| printable(value.unwrap_or_default());
    [
        Token::Person(Some(person.pseudonym)).to_string(),
        person.pseudonym.to_string(),
        printable(&person.id),
        shown(person.name()),
        shown(person.aliases_of(AliasKind::Handle).next()),
        shown(person.aliases_of(AliasKind::Address).next()),
        person.status.is_bot.to_string(),
        is_forgotten.to_string(),
    ]
}

/// A spreadsheet runs a cell that starts like a formula, and some start a new cell at a semicolon.
fn inert(cell: String) -> String {
    const OPENERS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let guarded = cell.split(';').map(|part| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(OPENERS);
        format!("{}{part}", if is_formula { "'" } else { "" })
    });
    guarded.collect::<Vec<_>>().join(";")
}
