//! Whatever the roster, the rules and the text, the gate accepts what the scrubber makes.
//!
//! The cases are seeded. Set `SCRUB_ROUNDS` to try more of them.

use datayield::{
    gate::Names,
    pseudonym::{Key, PersonId},
    roster::{AliasKind, Profile, Roster, Standing, Status},
    scrub::{References, Rules, Scrubber},
    text::{Mark, RawText, Scrubbed, Token},
};
use fastrand::Rng;

#[rustfmt::skip]
const WORDS: &[&str] = &[
    "Ann", "Lee", "Bob", "Ada", "Abe", "José", "Müller", "Mueller", "Groß", "İpek", "Łukasz", "Æsa",
    "O'Brien", "Jean-Luc", "ǅemal", "A", "X", "É", "Li", "An", "To", "Don", "Can", "Will", "May",
    "Long", "The", "de", "van", "Person", "Link", "Email", "Redacted", "Channel", "Sender", "Png",
    "com", "example", "Иван", "Я", "Он", "Οδυσσέας", "محمد", "דָּוִד", "राम", "田中", "太郎", "王",
    "王小明", "김", "민수", "김민수", "さくら", "リン", "ｶﾞｸ", "สมชาย", "นก", "ﷺ", "Ｌｅｅ", "𝐀𝐧𝐧",
];
#[rustfmt::skip]
const GLUE: &[&str] = &[
    " ", " ", " ", " ", " ", "", "", ", ", ". ", ".", "\n", "_", "-", "*", "~", "`", "/", "@", " @",
    "＠", "'", "’s ", "'t ", "2", "1985", "%20", "%2F", "\\n", "\u{200b}", "\u{301}", "\u{ad}", "\0",
    "\u{2}", "\u{a0}", "\u{e31}", "™", "🙂", "・", "。", "[", "]", "[LINK ", "[PERSON_", "[PERSON]",
    "(", ")", ":", "=", "+", "https://", ".com", ".com/", "@example.com", "3ada9f1", "/home/",
    "0a1b2c3d-abed-4ada-8ada-0123456789ab", "+1 415 555 0134", "password=", "U01", "C0123456789",
];
const KINDS: &[AliasKind] = &[
    AliasKind::RealName,
    AliasKind::RealName,
    AliasKind::DisplayName,
    AliasKind::NamePart,
    AliasKind::Handle,
    AliasKind::Address,
    AliasKind::PostedAs,
    AliasKind::Id,
];

struct Case {
    rng: Rng,
    /// A few words, so that the roster and the texts keep meeting.
    words: Vec<String>,
}

impl Case {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let words = (0..6).map(|_| match rng.u8(..8) {
            0 => (0..rng.usize(1..4)).map(|_| rng.char('\u{80}'..'\u{3400}')).collect(),
            _ => WORDS[rng.usize(..WORDS.len())].to_owned(),
        });
        Self { words: words.collect(), rng }
    }

    fn word(&mut self) -> String {
        let word = &self.words[self.rng.usize(..self.words.len())];
        match self.rng.u8(..8) {
            0 | 1 => word.to_lowercase(),
            2 => word.to_uppercase(),
            _ => word.clone(),
        }
    }

    fn text(&mut self, most_words: usize) -> String {
        let pieces = (0..self.rng.usize(1..=most_words) * 2).map(|_| match self.rng.bool() {
            true => self.word(),
            false => GLUE[self.rng.usize(..GLUE.len())].to_owned(),
        });
        pieces.collect()
    }

    fn profile(&mut self, number: usize) -> Profile {
        let standing = if self.rng.u8(..6) == 0 { Standing::Named } else { Standing::Member };
        let status = Status { standing, is_bot: self.rng.u8(..8) == 0, ..Status::default() };
        (0..self.rng.usize(1..4)).fold(Profile::new(format!("U0{number}"), status), |profile, _| {
            let kind = KINDS[self.rng.usize(..KINDS.len())];
            let value = match (kind, self.rng.u8(..4)) {
                (AliasKind::Address, _) => format!("{}@example.com", self.word()),
                (_, 0) => self.text(3),
                (_, words) => (0..words).map(|_| self.word()).collect::<Vec<_>>().join(" "),
            };
            profile.with(kind, &value)
        })
    }

    fn rules(&mut self) -> Rules {
        let term = format!("{} {}", self.word(), self.rng.u8(1..3));
        Rules {
            keep_links: self.rng.bool().then(|| "*".to_owned()).into_iter().collect(),
            channel_ids: vec!["C0123456789".to_owned()],
            keep_words: (self.rng.u8(..4) == 0).then(|| self.word()).into_iter().collect(),
            strict_names: self.rng.u8(..4) == 0,
            redact_terms: (self.rng.u8(..4) == 0).then_some(term).into_iter().collect(),
            ..Rules::default()
        }
    }

    fn message(&mut self) -> (RawText, String) {
        let (mut message, mut shown) = (RawText::default(), String::new());
        for _ in 0..self.rng.usize(1..3) {
            let (text, label, host) = (self.text(8), self.text(1), self.word());
            let address = format!("https://{host}.com/{}", self.text(2));
            shown += &format!("{text:?} then maybe {address:?} as {label:?}; ");
            message.push_str(&text);
            match self.rng.u8(..8) {
                0 => message.push_mark(Mark::Person(format!("U0{}", self.rng.u8(..9)))),
                1 => message.push_mark(Mark::Channel(label)),
                2 => message.push_mark(Mark::Link { address, label }),
                _ => {}
            }
        }
        (message, shown)
    }
}

/// Every channel is shared, and its id is its name.
struct Workspace<'a>(&'a Roster, String);

impl References for Workspace<'_> {
    fn person(&self, source_id: &str) -> PersonId {
        self.0.pseudonym(source_id)
    }

    fn shared_channel(&self, _: &str) -> Option<&str> {
        Some(&self.1)
    }
}

fn roster_of(profiles: impl IntoIterator<Item = Profile>) -> Roster {
    let mut roster = Roster::new(Key::derive("test"));
    roster.learn(profiles);
    roster
}

/// Whether the tokens of `before` are all still in `after`, in order.
fn keeps_tokens(before: &Scrubbed, after: &Scrubbed) -> bool {
    let mut later = after.tokens().map(|(_, token)| token);
    before.tokens().all(|(_, old)| {
        later.any(|new| new == old || matches!((old, new), (Token::Link(_), Token::Link(None))))
    })
}

fn rounds() -> u64 {
    std::env::var("SCRUB_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap())
}

#[test]
fn the_gate_accepts_scrubbed_caught_up_and_cut_text() {
    let (mut dirty, mut caught_up) = (0, 0);
    for seed in 0..rounds() {
        let mut case = Case::new(seed);
        let profiles: Vec<Profile> = (0..5).map(|number| case.profile(number)).collect();
        let aliases: Vec<_> = profiles.iter().map(|profile| &profile.aliases).collect();
        let rules = case.rules();
        let early = roster_of(profiles[..3].to_vec());
        let mut late = early.clone();
        late.learn(profiles[3..].to_vec());
        let build =
            |roster| (Scrubber::new(roster, &rules).unwrap(), Names::new(roster, &rules).unwrap());
        let ((scrubber, gate), (late_scrubber, late_gate)) = (build(&early), build(&late));

        for _ in 0..20 {
            let (message, shown) = case.message();
            let context = format!("seed {seed}: {shown}{aliases:?}");
            dirty += usize::from(gate.survive_in(&case.text(8)));

            let scrubbed = scrubber.scrub(&message, &Workspace(&early, case.text(1)));
            assert!(!gate.survive_in(scrubbed.as_str()), "{scrubbed:?} from {context}");
            assert_eq!(scrubber.catch_up(&scrubbed, early.epoch()), None, "{scrubbed:?} {context}");

            let current = late_scrubber.catch_up(&scrubbed, early.epoch());
            caught_up += usize::from(current.is_some());
            let current = current.unwrap_or_else(|| scrubbed.clone());
            assert!(!late_gate.survive_in(current.as_str()), "{current:?} from {context}");
            assert!(keeps_tokens(&scrubbed, &current), "{scrubbed:?} to {current:?} {context}");

            let most = case.rng.usize(..60);
            let cut = late_scrubber.cut(&current, most).unwrap_or_else(|| current.clone());
            assert!(!late_gate.survive_in(cut.as_str()), "{cut:?} from {context}");
            assert!(
                cut.as_str().chars().count() <= most && current.as_str().starts_with(cut.as_str())
            );
            let end = cut.as_str().len();
            assert!(current.tokens().all(|(place, _)| end <= place.start || place.end <= end));
        }
    }
    assert!(dirty > 1000 && caught_up > 300, "the cases are too easy: {dirty}, {caught_up}");
}

#[test]
fn the_order_of_the_roster_does_not_matter() {
    for seed in 0..rounds() / 4 {
        let mut case = Case::new(seed);
        let mut profiles: Vec<Profile> = (0..5).map(|number| case.profile(number)).collect();
        // Two people who claim one id are merged, in the order that they came.
        profiles.iter_mut().for_each(|p| p.aliases.retain(|(kind, _)| *kind != AliasKind::Id));
        let rules = case.rules();
        let forward = Scrubber::new(&roster_of(profiles.clone()), &rules).unwrap();
        let backward = Scrubber::new(&roster_of(profiles.into_iter().rev()), &rules).unwrap();
        for _ in 0..20 {
            let text = case.text(8);
            assert_eq!(forward.scrub_plain(&text), backward.scrub_plain(&text), "seed {seed}");
        }
    }
}
