//! Reads the value of each kind of option, as people type it.

use std::{collections::BTreeMap, ops::RangeInclusive, path::Path};

use jiff::{civil::Date, tz::Offset};
use regex::{Regex, RegexBuilder};

use super::name_list::{self, Aliases};
use crate::{
    error::{Error, Result},
    text::{self, printable},
    time::Moment,
};

const LARGEST_FILE: u64 = 64 << 20;
const SEPARATORS: [char; 3] = [',', ';', '\n'];

pub struct Values<'a>(pub &'a BTreeMap<String, String>);

impl<'a> Values<'a> {
    pub fn text(&self, option: &str) -> Option<&'a str> {
        self.0.get(option).map(String::as_str)
    }

    pub fn flag(&self, option: &str) -> Result<bool> {
        match self.text(option).map(str::to_ascii_lowercase).as_deref() {
            Some("true" | "yes" | "on" | "1") => Ok(true),
            Some("false" | "no" | "off" | "0") | None => Ok(false),
            _ => Err(invalid(option, "Give true or false.")),
        }
    }

    pub fn number(&self, option: &str, range: RangeInclusive<u32>, default: u32) -> Result<u32> {
        let advice = || format!("Give a whole number from {} to {}.", range.start(), range.end());
        let Some(text) = self.text(option) else { return Ok(default) };
        text.parse()
            .ok()
            .filter(|number| range.contains(number))
            .ok_or_else(|| invalid(option, advice()))
    }

    /// The start of a day in UTC. `01/02/2024` is refused, since it has two readings.
    pub fn day(&self, option: &str) -> Result<Option<Moment>> {
        const FORMS: [&str; 7] =
            ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y"];
        let Some(text) = self.text(option) else { return Ok(None) };
        let date = FORMS
            .iter()
            .filter_map(|form| Date::strptime(form, text).ok())
            .find(|date| date.year() >= 1970);
        let start = date.and_then(|date| Offset::UTC.to_timestamp(date.into()).ok());
        start
            .map(|start| Some(start.into()))
            .ok_or_else(|| invalid(option, "Give a date as YYYY-MM-DD."))
    }

    pub fn list(&self, option: &str) -> Result<Vec<String>> {
        let items = tidy(self.text(option).unwrap_or_default().split(SEPARATORS));
        // Read as "none given", `channels=,` would share every channel.
        if items.is_empty() && self.text(option).is_some() {
            return Err(invalid(
                option,
                format!("Give a list with commas between, or clear it with -o {option}="),
            ));
        }
        Ok(items)
    }

    /// In lower case and ASCII. `@a.test`, `*.a.test` and `https://a.test/` all mean `a.test`.
    pub fn domains(&self, option: &str, allows_any: bool) -> Result<Vec<String>> {
        let domain = |item: &str| {
            let bare = item
                .rsplit("://")
                .next()?
                .trim_start_matches(['@', '*', '.'])
                .trim_end_matches(['/', '.']);
            match url::Host::parse(bare) {
                _ if item == "*" => allows_any.then(|| item.to_owned()),
                Ok(host) => Some(host.to_string()).filter(|host| !host.contains('*')),
                Err(_) => None,
            }
        };
        let items = self.list(option)?;
        let domains: Option<Vec<String>> =
            items.iter().flat_map(|item| item.split_whitespace()).map(domain).collect();
        Ok(tidy(domains.ok_or_else(|| {
            invalid(option, "Give domains such as example.com, with commas between.")
        })?))
    }

    /// A list, or `file:PATH` with one a line.
    pub fn lines(&self, option: &str) -> Result<Vec<String>> {
        self.file(option)?
            .map_or_else(|| self.list(option), |text| Ok(tidy(text.split(['\n', '\r']))))
    }

    /// A list, or `file:PATH` with one a line or a CSV, in the order given.
    pub fn people(&self, option: &str) -> Result<Vec<Aliases>> {
        let Some(text) = self.file(option)? else {
            self.list(option)?;
            return Ok(name_list::from_names(
                self.text(option).unwrap_or_default().split(SEPARATORS),
            ));
        };
        name_list::from_file(&text, option)
    }

    pub fn patterns(&self, option: &str, ignores_case: bool) -> Result<Vec<Regex>> {
        let patterns = match self.file(option)? {
            Some(text) => tidy(text.split(['\n', '\r'])),
            None => tidy(split_patterns(self.text(option).unwrap_or_default())),
        };
        // The regex crate's own error would quote the pattern, which may hold a name.
        let compile = |pattern: &String| match RegexBuilder::new(pattern)
            .case_insensitive(ignores_case)
            .build()
        {
            Ok(regex) if !regex.is_match("") => Ok(regex),
            Ok(_) => Err(invalid(
                option,
                "One of its patterns matches empty text, and so matches everywhere.",
            )),
            Err(_) => Err(invalid(
                option,
                "One of its patterns is not a regular expression. Check its brackets; look-around is not supported.",
            )),
        };
        patterns.iter().map(compile).collect()
    }

    /// The text of the file that the option names as `file:PATH`, if it does.
    pub fn file(&self, option: &str) -> Result<Option<String>> {
        let path = self.text(option).and_then(|value| value.strip_prefix("file:"));
        path.map(|path| read_file(Path::new(path), option)).transpose()
    }
}

pub fn read_file(path: &Path, option: &str) -> Result<String> {
    let refuse = |fault: String, advice| {
        Error::usage(
            format!("the file {} for `{option}` {fault}", printable(&path.display().to_string())),
            advice,
        )
    };
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| {
        std::io::Read::read_to_end(&mut std::io::Read::take(file, LARGEST_FILE + 1), &mut bytes)
    });
    match read {
        Err(error) => {
            Err(refuse(format!("cannot be read: {error}"), "Check its path and permissions."))
        }
        Ok(size) if size as u64 > LARGEST_FILE => Err(refuse(
            format!("is past the limit of {} MiB", LARGEST_FILE >> 20),
            "Check its path.",
        )),
        Ok(_) => text::decode(&bytes)
            .map(String::from)
            .ok_or_else(|| refuse("is not UTF-8 text".into(), "Save it as UTF-8 text or CSV.")),
    }
}

pub fn invalid(option: &str, advice: impl Into<String>) -> Error {
    Error::usage(format!("the value of `{option}` is not valid"), advice)
}

/// Sorted, so that a list in another order is no change of rules.
fn tidy(items: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut items: Vec<String> = items
        .into_iter()
        .map(|item| item.as_ref().trim().to_owned())
        .filter(|item| !item.is_empty())
        .collect();
    items.sort();
    items.dedup();
    items
}

/// Splits at the commas that are not escaped or inside brackets, as that of `\d{4,6}` is.
fn split_patterns(text: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut is_in_class, mut is_escaped) = (0u32, false, false);
    text.split(move |c| {
        match c {
            _ if is_escaped => is_escaped = false,
            '\\' => is_escaped = true,
            '[' | ']' => is_in_class = c == '[',
            _ if is_in_class => {}
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => return c == ',' && depth == 0,
        }
        false
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with<T>(value: &str, read: impl Fn(Values<'_>) -> Result<T>) -> Option<T> {
        read(Values(&BTreeMap::from([("it".to_owned(), value.to_owned())]))).ok()
    }

    #[test]
    fn a_date_is_read_only_if_it_has_one_reading() {
        for clear in ["2024-02-01", "2024/2/1", "1 Feb 2024", "February 1, 2024"] {
            assert_eq!(
                with(clear, |values| values.day("it")),
                Some(Moment::from_decimal("1706745600")),
                "{clear}"
            );
        }
        for unclear in ["01/02/2024", "01-02-24", "2024-02-30", "yesterday"] {
            assert_eq!(with(unclear, |values| values.day("it")), None, "{unclear}");
        }
    }

    #[test]
    fn domains_are_read_however_they_are_typed() {
        let domains = with(" @Law.test, *.b.test;https://c.test/ law.test", |values| {
            values.domains("it", false)
        });
        assert_eq!(domains.unwrap(), ["b.test", "c.test", "law.test"]);
        for wrong in ["*", "ann@law.test", "a.test/path", ","] {
            assert_eq!(with(wrong, |values| values.domains("it", false)), None, "{wrong}");
        }
    }

    #[test]
    fn a_comma_inside_a_pattern_does_not_split_it() {
        assert_eq!(
            split_patterns(r"E\d{4,6},[,(]x,a\,b").collect::<Vec<_>>(),
            [r"E\d{4,6}", "[,(]x", r"a\,b"]
        );
    }
}
