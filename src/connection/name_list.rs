//! People whom the owner names: one a line, or a spreadsheet's CSV with name columns.

use crate::{
    error::{Error, Result},
    roster::AliasKind,
};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// A title and notes may stand above the header.
const HEADER_WITHIN_ROWS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Heading {
    Full,
    First,
    Middle,
    Last,
    Display,
    Handle,
    Address,
}

/// What is known of one person, and never an empty list.
pub type Aliases = Vec<(AliasKind, String)>;

pub fn from_names(names: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Aliases> {
    let alias = |name: &str| {
        (
            if name.contains('@') && !name.contains(' ') {
                AliasKind::Address
            } else {
                AliasKind::RealName
            },
            name.to_owned(),
        )
    };
    let names = names.into_iter().map(|name| alias(name.as_ref().trim()));
    names.filter(|(_, name)| name.contains(char::is_alphabetic)).map(|alias| vec![alias]).collect()
}

pub fn from_file(text: &str, option: &str) -> Result<Vec<Aliases>> {
    let refuse = |fault: &str| {
        let advice = "Give one name a line, or a header row with columns such as Name, First name and Last name.";
        Err(Error::usage(format!("the file for `{option}` {fault}"), advice))
    };
    let tables = SEPARATORS.map(|separator| rows(text, separator));
    // The right separator is the one under which the most headings appear.
    let headed = tables.iter().flat_map(|rows| {
        (0..rows.len().min(HEADER_WITHIN_ROWS)).map(move |row| (rows, row, headings(&rows[row])))
    });
    let best = headed.rev().max_by_key(|(.., headings)| headings.iter().flatten().count());
    let people = match best.filter(|(.., headings)| {
        // Beside other columns, addresses alone would hide that the names were not found.
        headings.iter().flatten().any(|heading| *heading != Heading::Address || headings.len() == 1)
    }) {
        Some((rows, header, headings)) => {
            let people = rows[header + 1..]
                .iter()
                .filter(|row| **row != rows[header])
                .map(|row| person(&headings, row));
            people.filter(|aliases| !aliases.is_empty()).collect()
        }
        // `Lee, Ann` is one name. With more cells than that, which are names is a guess.
        None if tables
            .iter()
            .any(|rows| 2 * rows.iter().filter(|row| filled(row) > 2).count() > rows.len()) =>
        {
            return refuse("has several columns, and no heading that says which hold names");
        }
        None => from_names(
            text.split(['\n', '\r']).map(|line| line.replace([',', ';', '\t', '"'], " ")),
        ),
    };
    if people.is_empty() { refuse("holds no name") } else { Ok(people) }
}

fn rows(text: &str, separator: u8) -> Vec<Vec<String>> {
    let mut reader = csv::ReaderBuilder::new();
    let reader =
        reader.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let rows = reader
        .into_records()
        .flatten()
        .map(|row| row.iter().map(|cell| cell.trim().trim_matches('"').to_owned()).collect());
    rows.filter(|row: &Vec<String>| filled(row) > 0).collect()
}

fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.is_empty()).count()
}

fn headings(row: &[String]) -> Vec<Option<Heading>> {
    row.iter().map(|cell| heading(cell)).collect()
}

/// Reads `First Name`, `first_name`, `Employee first name` and the like.
fn heading(cell: &str) -> Option<Heading> {
    const WHOSE: [&str; 16] = [
        "employee",
        "staff",
        "person",
        "contact",
        "customer",
        "client",
        "candidate",
        "member",
        "manager",
        "legal",
        "work",
        "personal",
        "primary",
        "home",
        "full",
        "contractor",
    ];
    let label = cell.split(['(', '[']).next().unwrap_or(cell);
    let letters: String =
        label.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect();
    let mut rest = letters.as_str();
    while let Some(shorter) =
        WHOSE.iter().filter_map(|whose| rest.strip_prefix(whose)).min_by_key(|rest| rest.len())
    {
        rest = shorter;
    }
    Some(match rest {
        "name" | "names" | "realname" | "nom" | "nombre" | "naam" | "nome" => Heading::Full,
        "" if ["employee", "person", "contact", "candidate", "manager"]
            .contains(&letters.as_str()) =>
        {
            Heading::Full
        }
        "first" | "firstname" | "givenname" | "forename" | "vorname" | "prénom" | "voornaam" => {
            Heading::First
        }
        "middle" | "middlename" => Heading::Middle,
        "last" | "lastname" | "surname" | "familyname" | "nachname" | "apellido" | "apellidos"
        | "achternaam" => Heading::Last,
        "displayname" | "nickname" | "preferredname" | "preferredfirstname" | "knownas"
        | "maidenname" | "formername" => Heading::Display,
        "username" | "handle" | "login" => Heading::Handle,
        "email" | "emailaddress" | "mail" => Heading::Address,
        _ => return None,
    })
}

fn person(headings: &[Option<Heading>], row: &[String]) -> Aliases {
    let cells = || headings.iter().zip(row).filter(|(_, cell)| cell.contains(char::is_alphabetic));
    let cells = || cells().filter_map(|(heading, cell)| Some(((*heading)?, cell.clone())));
    let under = |wanted| cells().find(|(heading, _)| *heading == wanted).map(|(_, cell)| cell);
    let joined = under(Heading::First)
        .zip(under(Heading::Last))
        .map(|(first, last)| (AliasKind::RealName, format!("{first} {last}")));
    let kind = |heading| match heading {
        Heading::Full => AliasKind::RealName,
        Heading::First | Heading::Middle | Heading::Last => AliasKind::NamePart,
        Heading::Display => AliasKind::DisplayName,
        Heading::Handle => AliasKind::Handle,
        Heading::Address => AliasKind::Address,
    };
    joined.into_iter().chain(cells().map(|(heading, cell)| (kind(heading), cell))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn full_names(file: &str) -> Option<Vec<String>> {
        let people = from_file(file, "it").ok()?;
        Some(
            people
                .iter()
                .map(|aliases| aliases[0].1.split_whitespace().collect::<Vec<_>>().join(" "))
                .collect(),
        )
    }

    #[test]
    fn a_list_reads_the_same_however_it_was_saved() {
        for file in [
            "Ann Lee\nBo Ray\n",
            "\r\n\"Ann Lee\"\r\n\r\n  Bo Ray",
            "Name\nAnn Lee\nBo Ray",
            "Ann,Lee,,\rBo,Ray,,",
            "id,Full Name,Team\n1,Ann Lee,Sales\n2,Bo Ray,\"Ops, North\"",
            "Staff list, 2026\n;;\nLAST_NAME;First name;Team\nLee;Ann;Sales\n;;\nRay;Bo;Ops",
            "Employee First Name\tSurname (required)\nAnn\tLee\nBo\tRay",
        ] {
            assert_eq!(full_names(file).unwrap(), ["Ann Lee", "Bo Ray"], "{file:?}");
        }
    }

    #[test]
    fn a_table_that_does_not_say_which_columns_are_names_is_refused() {
        assert_eq!(full_names("1,Ann Lee,Sales\n2,Bo Ray,Ops"), None);
        assert_eq!(full_names("\n\n"), None);
    }
}
