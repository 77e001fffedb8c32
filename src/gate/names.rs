//! The gate's name matcher: does a text still hold something that must not leave?
//!
//! This is a second implementation of the promise, kept simple enough to check
//! by reading: spell the text plainly, split it into words, and look them up in
//! sets. It shares the word lists and the roster with the scrubber, and none of
//! its matching code, so one mistake cannot blind both.

mod phrases;
mod spelling;

use foldhash::HashSet;

use self::{
    phrases::{Ban, Phrases},
    spelling::{Item, atoms, items, key, plain},
};
use crate::{
    error::{Error, Result},
    lexicon::{self, Entry, letters::Unspaced},
    pseudonym::PersonId,
    roster::{AliasKind, Name, Roster},
    scrub::Rules,
    text::Token,
};

/// Everything that the gate looks for.
pub struct Names {
    names: Phrases,
    terms: Phrases,
    /// In lower case: ids, addresses, and handles with their `@`.
    accounts: HashSet<String>,
    pseudonyms: HashSet<PersonId>,
}

impl Names {
    pub fn new(roster: &Roster, rules: &Rules) -> Result<Self> {
        let kept = rules.keep_words.iter().map(|word| words_of(word).join(" ")).collect();
        let mut list = NameList { names: Phrases::default(), kept, strict: rules.strict_names };
        let mut accounts: HashSet<String> = rules
            .channel_ids
            .iter()
            .chain(&rules.workspace_ids)
            .map(|id| key(&plain(id)))
            .collect();
        for person in roster.people() {
            person.names().for_each(|name| list.add(&name));
            for alias in &person.aliases {
                match (alias.kind, person.status.is_bot) {
                    (AliasKind::Id, _) | (AliasKind::Address, false) => {
                        accounts.insert(key(&plain(&alias.value)))
                    }
                    (AliasKind::Handle, false) => {
                        accounts.insert(format!("@{}", key(&plain(&alias.value))))
                    }
                    _ => continue,
                };
            }
        }

        let mut terms = Phrases::default();
        for term in &rules.redact_terms {
            let term: Vec<String> = atoms(&plain(term)).map(key).collect();
            if term.is_empty() {
                let cause = "one of redactTerms has no letter or digit";
                return Err(Error::usage(cause, "Move it to redactPatterns."));
            }
            terms.ban(&term, Ban::Always);
        }
        let pseudonyms = roster.people().iter().map(|person| person.pseudonym).collect();
        Ok(Self { names: list.names, terms, accounts, pseudonyms })
    }

    /// Whether `text`, exactly as it is uploaded, holds a name, an account or a redacted term.
    pub fn survive_in(&self, text: &str) -> bool {
        let mut start = 0;
        for (place, token) in Token::find_all(text) {
            let hides_a_name = match token {
                Token::Link(Some(domain)) => self.survive_in_stretch(domain),
                Token::Person(Some(id)) => {
                    !self.pseudonyms.contains(&id) && self.names.bans_word(id.as_str())
                }
                _ => false,
            };
            if hides_a_name || self.survive_in_stretch(&text[start..place.start]) {
                return true;
            }
            start = place.end;
        }
        self.survive_in_stretch(&text[start..])
    }

    /// The same, for text with no token in it.
    fn survive_in_stretch(&self, text: &str) -> bool {
        let text = plain(text);
        self.has_name_or_id(&text) || self.has_address_or_handle(&text) || self.has_term(&text)
    }

    fn has_name_or_id(&self, text: &str) -> bool {
        let mut search = self.names.search();
        items(text, |item| match item {
            Item::Word { before, word } => match search.next_word(word) {
                Ban::Always => true,
                Ban::AsName => is_capitalised(word) && is_inside_sentence(before),
                Ban::Never => false,
            },
            Item::Code(code) => self.accounts.contains(&key(code)),
            Item::Gap => {
                search.restart();
                false
            }
        })
    }

    fn has_address_or_handle(&self, text: &str) -> bool {
        let is_alphanumeric = |c: char| c.is_ascii_alphanumeric() || !c.is_ascii();
        let is_mark = |c: char| !is_alphanumeric(c);
        text.match_indices('@').any(|(at, _)| {
            let (before, after) = (&text[..at], &text[at + 1..]);
            let local = before.rsplit(|c| is_mark(c) && !"._-+".contains(c)).next();
            let local = local.unwrap_or_default().trim_start_matches(is_mark);
            let rest = after.split(|c| is_mark(c) && !"._-".contains(c)).next();
            let rest = rest.unwrap_or_default().trim_end_matches(is_mark);
            !rest.is_empty() && self.accounts.contains(&key(&format!("{local}@{rest}")))
        })
    }

    fn has_term(&self, text: &str) -> bool {
        let mut search = self.terms.search();
        !self.terms.is_empty() && atoms(text).any(|atom| search.next_word(atom) == Ban::Always)
    }
}

fn is_capitalised(word: &str) -> bool {
    let mut letters = word.chars();
    letters.next().is_some_and(char::is_uppercase)
        && !letters.as_str().is_empty()
        && letters.all(char::is_lowercase)
}

/// Whether a word or a comma comes before on the same line, so that grammar asks for no capital.
fn is_inside_sentence(before: &str) -> bool {
    let earlier = before.trim_end_matches([' ', '*', '_', '~']);
    before[earlier.len()..].contains(' ')
        && earlier.ends_with(|c: char| c.is_ascii_alphabetic() || !c.is_ascii() || c == ',')
}

/// Turns names into the words and phrases that are banned.
struct NameList {
    names: Phrases,
    kept: HashSet<String>,
    strict: bool,
}

impl NameList {
    fn add(&mut self, name: &Name) {
        let parts = name.parts.iter().map(|part| words_of(part));
        let parts: Vec<Vec<String>> = parts.filter(|words| !words.is_empty()).collect();
        for part in &parts {
            if script_of(&part[0]).is_some() {
                self.add_word(part);
            } else {
                part.chunks(1).for_each(|word| self.add_word(word));
                if part.len() > 1 {
                    self.add_glued(part.concat());
                }
            }
        }
        let [first, middle @ .., last] = parts.as_slice() else { return };
        let middle = middle.concat();
        let orders: [&[&[String]]; 4] =
            [&[first, &middle, last], &[last, first, &middle], &[first, last], &[last, first]];
        for words in orders.map(<[_]>::concat) {
            if words.iter().filter(|word| !is_initial(word)).count() > 1 {
                self.names.ban(&words, Ban::Always);
            }
        }
        if let (Some(initial), None) = (first[0].chars().next(), script_of(&last[0])) {
            self.add_glued(first.concat() + &last.concat());
            self.add_glued(format!("{initial}{}", last.concat()));
        }
    }

    /// One word: which, in a script without spaces, is several characters.
    fn add_word(&mut self, word: &[String]) {
        if matches!(word, [only] if is_initial(only)) || self.kept.contains(&word.join(" ")) {
            return;
        }
        let is_short = word.iter().map(|piece| length(piece)).sum::<usize>() <= 2;
        let is_doubtful = is_short || lexicon::is_ordinary(&word.concat());
        self.names.ban(word, if is_doubtful && !self.strict { Ban::AsName } else { Ban::Always });
    }

    /// A spelling that we derived. If it happens to be a word (Sam Lack's `slack`), it is no name.
    fn add_glued(&mut self, word: String) {
        if word.chars().count() >= 4 && !Entry::of(&word).is_word() {
            self.add_word(&[word]);
        }
    }
}

fn words_of(text: &str) -> Vec<String> {
    let text = plain(text);
    atoms(&text).filter(|atom| !atom.starts_with(|c: char| c.is_ascii_digit())).map(key).collect()
}

fn script_of(word: &str) -> Option<Unspaced> {
    word.chars().next().and_then(Unspaced::of)
}

/// In letters of an alphabet.
fn length(word: &str) -> usize {
    script_of(word).map_or(word.chars().count(), Unspaced::weight)
}

fn is_initial(word: &str) -> bool {
    length(word) < 2
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        pseudonym::Key,
        roster::{Profile, Status},
    };

    fn gate(rules: &Rules) -> Names {
        let names =
            ["Ann Lee", "Will Long", "José Li", "田中 太郎", "Person Link", "Ada Alexandria"];
        let mut roster = Roster::new(Key::derive("test"));
        roster.learn(names.iter().enumerate().map(|(number, name)| {
            Profile::new(format!("U0{number}X"), Status::default()).with(AliasKind::RealName, name)
        }));
        roster.learn([Profile::new("U09X", Status::default())
            .with(AliasKind::Handle, "coffee")
            .with(AliasKind::Address, "billing@example.com")]);
        Names::new(&roster, rules).unwrap()
    }

    #[test]
    fn every_form_in_the_promise_is_found() {
        let gate = gate(&Rules { channel_ids: vec!["C0123456789".into()], ..Rules::default() });
        for text in [
            "ann",
            "/home/alee/",
            "annlee2",
            "Lee's",
            "ＡＮＮ",
            "A\u{200b}nn",
            "Ann™",
            "jose",
            "JOSE\u{301}",
            "long, will",
            "ask Will",
            "thanks, *Li*",
            "昨日田中さんと",
            "see u00x",
            "in C0123456789",
            "ping @Coffee.",
            "to: billing@example.com",
            "ada1985",
            "[LINK annlee.com]",
            "[PERSON_ann]",
            "[PERSON_alexandria]",
        ] {
            assert!(gate.survive_in(text), "{text}");
        }
    }

    #[test]
    fn words_hashes_and_tokens_pass() {
        let gate = gate(&Rules::default());
        for text in [
            "the annual leek planning",
            "Will it take long? we will see",
            "will [PERSON] long",
            "see [PERSON_ann2lee3ab] [LINK github.com] [LINK]",
            "3ada9f1 and 0a1b2c3d-1ada-4ada-8ada-0123456789ab",
            "coffee at 中央",
        ] {
            assert!(!gate.survive_in(text), "{text}");
        }
    }

    #[test]
    fn the_owners_rules_apply() {
        let gate = gate(&Rules {
            strict_names: true,
            keep_words: vec!["Ann".into()],
            redact_terms: vec!["Project 42".into()],
            ..Rules::default()
        });
        assert!(gate.survive_in("we will see") && gate.survive_in("PROJECT-42"));
        assert!(!gate.survive_in("ann likes project 421"));
    }
}
