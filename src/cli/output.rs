//! Writing for people.

use std::{
    fmt::Display,
    io::{Write, stderr, stdout},
};

use crate::{
    error::{Error, Exit},
    home::Name,
};

const LABEL_WIDTH: usize = 12;

/// Unlike `println!`, this does not panic when the reader has gone.
pub fn say(line: impl Display) {
    let _ = writeln!(stdout(), "{line}");
}

pub fn warn(line: impl Display) {
    let _ = writeln!(stderr(), "{line}");
}

/// Lines in a column, with a label beside the first. No lines, no label.
pub fn section(label: &str, lines: impl IntoIterator<Item = impl Display>) {
    for (index, line) in lines.into_iter().enumerate() {
        say(format_args!("  {:LABEL_WIDTH$} {line}", if index == 0 { label } else { "" }));
    }
}

pub fn report(connection: Option<&Name>, error: &Error) -> Exit {
    let connection = connection.map(|name| format!("{name}: ")).unwrap_or_default();
    warn(format_args!(
        "error: {connection}{}\n  {}",
        error.cause(),
        error.advice().replace('\n', "\n  ")
    ));
    error.exit()
}

/// With commas between the thousands.
pub fn number(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}

/// `12 chat_message, 3 episode`, or `None` if there are no counts.
pub fn counts(counts: impl IntoIterator<Item = (impl Display, u64)>) -> Option<String> {
    let parts: Vec<String> =
        counts.into_iter().map(|(kind, count)| format!("{} {kind}", number(count))).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}
