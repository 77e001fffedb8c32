//! The first stage: marks and identifiers become tokens. Names are still there.

use std::ops::Range;

use super::{
    References, Scrubber,
    detect::{self, Found},
    edits::push_token,
    link::{self, Link},
};
use crate::text::{Mark, Token};

pub struct Draft<'a> {
    scrubber: &'a Scrubber,
    done: String,
    /// The text since the last mark. It is searched in one piece, since an address or a
    /// false token could be made of several.
    pending: String,
}

impl<'a> Draft<'a> {
    pub fn new(scrubber: &'a Scrubber) -> Self {
        Self { scrubber, done: String::new(), pending: String::new() }
    }

    pub fn push_text(&mut self, text: &str) {
        self.pending.push_str(text);
    }

    pub fn push_mark(&mut self, mark: &Mark, references: &dyn References) {
        match mark {
            Mark::Person(id) => self.push_token(Token::Person(Some(references.person(id)))),
            Mark::File => self.push_token(Token::File),
            Mark::Channel(id) => match references.shared_channel(id) {
                Some(name) => self.pending.extend(["#", name]),
                None => self.push_token(Token::Channel),
            },
            Mark::Link { address, label } => {
                if !link::repeats_address(label, address) {
                    self.pending.extend([label, " "]);
                }
                self.flush();
                self.write_link(address);
            }
        }
    }

    pub fn finish(mut self) -> String {
        self.flush();
        self.done
    }

    pub fn push_token(&mut self, token: Token<'_>) {
        self.flush();
        push_token(&mut self.done, token);
    }

    pub fn flush(&mut self) {
        let text = std::mem::take(&mut self.pending);
        self.done.reserve(text.len() + 32);
        self.write(&text, detect::in_text(&text, &self.scrubber.patterns));
    }

    fn write(&mut self, text: &str, found: Vec<(Range<usize>, Found)>) {
        let mut start = 0;
        for (place, found) in found {
            self.write_plain(&text[start..place.start]);
            start = place.end;
            match found {
                Found::Link => self.write_link(&text[place]),
                Found::Address => self.write_account(&text[place], Token::Email),
                Found::Id(token) => self.write_account(&text[place], token),
                Found::Other(token) => push_token(&mut self.done, token),
            }
        }
        self.write_plain(&text[start..]);
    }

    fn write_account(&mut self, account: &str, if_unknown: Token<'_>) {
        push_token(&mut self.done, self.scrubber.known.accounts.get(account).unwrap_or(if_unknown));
    }

    fn write_link(&mut self, address: &str) {
        match Link::new(address, &self.scrubber.keep_links) {
            Link::Mail(address) => self.write_account(&address, Token::Email),
            Link::Phone => push_token(&mut self.done, Token::Phone),
            Link::Kept(address) => {
                self.write(&address, detect::in_link(&address, &self.scrubber.patterns));
            }
            Link::Hidden(domain) => {
                let domain = domain.filter(|domain| self.scrubber.may_show_domain(domain));
                push_token(&mut self.done, Token::Link(domain.as_deref()));
            }
        }
    }

    /// Gives round brackets to whatever imitates a token.
    fn write_plain(&mut self, text: &str) {
        let mut start = 0;
        for open in memchr::memchr_iter(b'[', text.as_bytes()) {
            let inside = &text[open + 1..];
            let close = memchr::memchr2(b'[', b']', inside.as_bytes());
            let close = close.filter(|&close| inside.as_bytes()[close] == b']');
            if let Some(inside) = close.map(|close| &inside[..close]).filter(|s| imitates_token(s))
            {
                self.done.extend([&text[start..open], "(", inside, ")"]);
                start = open + inside.len() + 2;
            }
        }
        self.done.push_str(&text[start..]);
    }
}

fn imitates_token(inside: &str) -> bool {
    Token::KINDS.iter().filter_map(|kind| inside.strip_prefix(kind.label())).any(|rest| {
        rest.is_empty() || rest.strip_prefix(['_', ' ']).is_some_and(|rest| !rest.contains(' '))
    })
}
