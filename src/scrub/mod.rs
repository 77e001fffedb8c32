//! Takes people out of text.
//!
//! A [`Scrubber`] is built from a roster and the owner's [`Rules`]. It knows
//! nothing of where text comes from or goes. It works in three steps:
//!
//! 1. Marks, links and identifiers with a shape of their own become tokens.
//! 2. Names become tokens: those that must go, and those that context gives away.
//! 3. The search for what must go is repeated until it finds nothing, since a
//!    replacement can lay a new word bare. That search covers all that the gate
//!    checks, so the result passes the gate.

mod context;
mod detect;
mod disguise;
mod document;
mod draft;
mod edits;
mod fold;
mod known;
mod link;
mod rules;
mod words;

use regex::Regex;

use self::{
    context::Judge,
    draft::Draft,
    edits::Edits,
    fold::Folded,
    known::{Grade, Known, Verdict},
    words::Reading,
};
pub use self::{context::samples, document::DocumentScrubber, rules::Rules};
pub(crate) use self::{fold::fold, link::repeats_address};
use crate::{
    error::Result,
    lexicon::{
        Entry,
        letters::{self, Unspaced},
    },
    pseudonym::PersonId,
    roster::{Epoch, Roster},
    text::{Mark, Piece, RawText, Scrubbed, Token},
};

/// What the marks in a text refer to.
pub trait References {
    /// The pseudonym of a mentioned person, known or not.
    fn person(&self, source_id: &str) -> PersonId;

    /// The name of a mentioned channel, if that channel is shared.
    fn shared_channel(&self, source_id: &str) -> Option<&str>;
}

pub struct Scrubber {
    known: Known,
    keep_links: Vec<String>,
    patterns: Vec<Regex>,
    /// The owner has terms or patterns, which may match anything.
    redacts: bool,
}

impl Scrubber {
    pub fn new(roster: &Roster, rules: &Rules) -> Result<Self> {
        Ok(Self {
            known: Known::new(roster, rules)?,
            keep_links: rules.keep_links.clone(),
            patterns: rules.redact_patterns.clone(),
            redacts: !rules.redact_patterns.is_empty() || !rules.redact_terms.is_empty(),
        })
    }

    pub fn scrub(&self, text: &RawText, references: &dyn References) -> Scrubbed {
        let mut draft = Draft::new(self);
        for piece in text.pieces() {
            match piece {
                Piece::Text(text) => draft.push_text(text),
                Piece::Mark(mark) => draft.push_mark(mark, references),
            }
        }
        self.finish(draft)
    }

    /// Scrubs text that has no marks, such as a channel's name.
    pub fn scrub_plain(&self, text: &str) -> Scrubbed {
        let mut draft = Draft::new(self);
        draft.push_text(text);
        self.finish(draft)
    }

    /// The same for CSV, where a link or a secret ends with its cell.
    pub fn scrub_cells(&self, text: &str) -> Scrubbed {
        let (mut draft, mut is_quoted) = (Draft::new(self), false);
        let ends_cell = |c| {
            is_quoted ^= c == '"';
            !is_quoted && matches!(c, ',' | ';')
        };
        let mut done = 0;
        for (place, separator) in text.match_indices(ends_cell) {
            for piece in [&text[done..place], separator] {
                draft.push_text(piece);
                draft.flush();
            }
            done = place + 1;
        }
        draft.push_text(&text[done..]);
        self.finish(draft)
    }

    /// Scrubs what was written from `scrubbed` text, such as a model's summary. The tokens that
    /// `scrubbed` has stay tokens, and any other is an imitation.
    pub fn scrub_derived(&self, text: &str, scrubbed: &str) -> Scrubbed {
        let known: foldhash::HashSet<&str> =
            Token::find_all(scrubbed).map(|(place, _)| &scrubbed[place]).collect();
        let (mut draft, mut done) = (Draft::new(self), 0);
        for (place, token) in
            Token::find_all(text).filter(|(place, _)| known.contains(&text[place.clone()]))
        {
            draft.push_text(&text[done..place.start]);
            draft.push_token(token);
            done = place.end;
        }
        draft.push_text(&text[done..]);
        self.finish(draft)
    }

    /// Removes the names learned since `text` was scrubbed, when the roster stood at `known`.
    ///
    /// It adds only `[PERSON]`, and may drop a link's domain. Other tokens stay whole, and
    /// words that were judged then are not judged again. `None` if nothing changes.
    pub fn catch_up(&self, text: &Scrubbed, known: Epoch) -> Option<Scrubbed> {
        let (reading, mut edits) = (read(text.as_str()), Edits::default());
        let verdicts = self.known.find(&reading, &mut edits);
        if verdicts.iter().any(|verdict| verdict.is_newer(known)) {
            Judge::new(&reading, &self.known, verdicts).find_newer(known, &mut edits);
        }
        self.find_disguised(&reading, Some(known), &mut edits);
        edits.unlink_people();
        edits.apply(text.as_str()).map(|text| self.settle(text))
    }

    /// Shortens `text` to at most `max_chars` characters, never inside a token or so as to
    /// make a name. `None` if it already fits.
    pub fn cut(&self, text: &Scrubbed, max_chars: usize) -> Option<Scrubbed> {
        let whole = text.as_str();
        let (mut end, _) = whole.char_indices().nth(max_chars)?;
        // "Willing" must not become "Will", though the gate would let that pass.
        let is_in_word = |c: char| c.is_alphabetic() && Unspaced::of(c).is_none();
        let before_word = whole[..end].trim_end_matches(is_in_word).len();
        if whole[end..].starts_with(is_in_word)
            && self.known.grade(fold(&whole[before_word..end]).as_bytes()).is_some()
        {
            end = before_word;
        }
        loop {
            let split_token = text.tokens().find(|(place, _)| place.end > end);
            end = split_token.map_or(end, |(place, _)| place.start.min(end));
            let mut edits = Edits::default();
            self.known.find(&read(&whole[..end]), &mut edits);
            match edits.first_start() {
                Some(start) => end = start,
                None => return Some(Scrubbed::new(whole[..end].to_owned())),
            }
        }
    }

    fn finish(&self, draft: Draft<'_>) -> Scrubbed {
        let text = draft.finish();
        let (reading, mut edits) = (read(&text), Edits::default());
        let verdicts = self.known.find(&reading, &mut edits);
        Judge::new(&reading, &self.known, verdicts).find_all(&mut edits);
        self.find_disguised(&reading, None, &mut edits);
        for handle in detect::handle::find(&reading.text) {
            let spelling = &reading.text.bytes[handle.clone()];
            if !self.known.keeps(spelling.strip_prefix(b"@").unwrap_or(spelling)) {
                edits.push(reading.text.origin(handle), Token::Handle);
            }
        }
        match edits.apply(&text) {
            Some(edited) => self.settle(edited),
            None => Scrubbed::new(text),
        }
    }

    /// With `judged`, only for names that were learned after that epoch.
    fn find_disguised(&self, plain: &Reading<'_>, judged: Option<Epoch>, edits: &mut Edits) {
        for reading in disguise::readings(plain) {
            let mut found = Edits::default();
            let verdicts = self.known.find(&reading, &mut found);
            let is_new =
                |verdict: &Verdict| verdict.form.is_some_and(|form| Some(form.learned) > judged);
            if judged.is_none()
                || verdicts.iter().any(|verdict| verdict.is_replaced && is_new(verdict))
            {
                edits.extend(found);
            }
        }
    }

    /// Replaces what earlier replacements laid bare. Each round leaves fewer letters, so it ends.
    fn settle(&self, mut text: String) -> Scrubbed {
        loop {
            let mut edits = Edits::default();
            self.known.find(&read(&text), &mut edits);
            edits.unlink_people();
            match edits.apply(&text) {
                Some(edited) => text = edited,
                None => return Scrubbed::new(text),
            }
        }
    }

    /// A domain has no spaces or capitals to go by, so a name counts at either end of a word.
    fn may_show_domain(&self, domain: &str) -> bool {
        let label = domain.split('.').next().unwrap_or_default().as_bytes();
        let is_name = |word: &[u8]| {
            self.known.grade(word) == Some(Grade::Certain) && !Entry::of(word).is_word()
        };
        let holds_name = |word: &[u8]| {
            let mut ends = (4..word.len()).flat_map(|n| [&word[..n], &word[word.len() - n..]]);
            self.known.grade(word) >= Some(Grade::Doubtful) && word.len() > 2
                || Entry::of(word).is_unknown()
                    && (context::is_glued_name(word) || ends.any(is_name))
        };
        !words::atoms(label).any(|word| holds_name(&label[word]))
            && !self.patterns.iter().any(|pattern| pattern.is_match(domain))
    }
}

fn read(text: &str) -> Reading<'_> {
    Reading::new(Folded::new(text).without_tokens())
}

/// The domain, in lower case, of every email address in `text`, its links and their labels.
pub fn address_domains(text: &RawText) -> Vec<String> {
    let mut domains = Vec::new();
    let mut search = |text: &str| {
        let addresses = detect::address::find(text).filter_map(|place| text[place].split_once('@'));
        domains.extend(
            addresses.map(|(_, domain)| domain.replace(letters::is_invisible, "").to_lowercase()),
        );
    };
    for piece in text.pieces() {
        match piece {
            Piece::Text(text) => search(text),
            Piece::Mark(Mark::Link { address, label }) => {
                search(&link::decoded(address));
                search(label);
            }
            Piece::Mark(_) => {}
        }
    }
    domains
}
