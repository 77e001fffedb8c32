//! Every target checks that nothing panics. Those that scrub also check that the gate passes the result.

use std::sync::LazyLock;

use datayield::{
    gate::Gate,
    pseudonym::{Key, PersonId},
    roster::{AliasKind, Profile, Roster, Status},
    scrub::{References, Rules, Scrubber},
    source::slack,
};

const NAMES: [&str; 6] = ["Ann Lee", "Will Long", "José Li", "田中 太郎", "Иван Ко", "Person Link"];

pub static USUAL: LazyLock<(Scrubber, Gate)> = LazyLock::new(|| engine(NAMES));

pub fn engine<'a>(names: impl IntoIterator<Item = &'a str>) -> (Scrubber, Gate) {
    let mut roster = Roster::new(Key::derive("fuzz"));
    roster.learn(names.into_iter().enumerate().map(|(number, name)| {
        let profile = Profile::new(format!("U0{number}X"), Status::default());
        profile.with(AliasKind::RealName, name).with(AliasKind::Handle, name)
    }));
    let rules = Rules {
        keep_links: vec!["a.io".into()],
        redact_terms: vec!["op 42".into()],
        ..Rules::default()
    };
    (Scrubber::new(&roster, &rules).unwrap(), Gate::new(&roster, &rules).unwrap())
}

struct Marks;

impl References for Marks {
    fn person(&self, id: &str) -> PersonId {
        Key::derive("fuzz").person(id)
    }

    fn shared_channel(&self, id: &str) -> Option<&str> {
        (id == "C1").then_some("ann-will")
    }
}

pub fn check((scrubber, gate): &(Scrubber, Gate), text: &str, is_canvas: bool) {
    let scrubbed = scrubber.scrub(&slack::parse_for_fuzzing(text, is_canvas), &Marks);
    let cut = scrubber.cut(&scrubbed, text.len() / 2);
    for text in [Some(scrubbed), cut].into_iter().flatten() {
        assert!(!gate.names().survive_in(text.as_str()), "{:?}", text.as_str());
    }
}
