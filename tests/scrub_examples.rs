//! Workplace talk with its names marked: how many are removed, and how many words go with them.
//! `cargo test --test scrub_examples -- --nocapture` prints the figures and each mistake.

use std::fs;

use datayield::{filter::Filter, roster::Roster, scrub::Rules};

/// The people in the examples, and a large workspace's share of names that are also words.
const MEMBERS: &str = "Ann Lee, Will Long, Mark Stone, Grace Park, Hope Young, May Day, Bill Price, \
    Chase Banks, Jürgen Müller, Siobhan Doyle, Priya Raman, Oleksandr Bondar, Robert Fenwick, \
    Иван Петров, 田中 太郎, 김민준, An Do, So He, To The, Can Son, Le Van, De La Sol, Per Dan";

fn filter() -> Filter {
    Filter::new(&Roster::of_names(MEMBERS.split(", ")), &Rules::default()).unwrap()
}

#[test]
fn a_member_is_found_however_they_are_typed() {
    let filter = filter();
    for (typed, expected) in [
        ("ask MÜLLER, muller or Mueller", "ask [PERSON], [PERSON] or [PERSON]"),
        ("ask Ｄｏｙｌｅ's team", "ask [PERSON]'s team"),
        ("ask Do\u{200b}yle and D*oy*le", "ask [PERSON] and [PERSON]"),
        ("ask R\u{430}man", "ask [PERSON]"),
        ("call getDoyleReport or doyle_report", "call get[PERSON]Report or [PERSON]_report"),
        ("q=by%20M%C3%BCller", "q=by%20[PERSON]"),
        (
            "by M&uuml;ller, M&#252;ller and M&#xFC;ller &amp; co",
            "by [PERSON], [PERSON] and [PERSON] &amp; co",
        ),
        ("\u{1b}[1;32mdoyle\u{1b}[0m", "\u{1b}[1;32m[PERSON]\u{1b}[0m"),
        (":bondar-dance: in #fenwick-1on1", ":[PERSON]-dance: in #[PERSON]-1on1"),
        ("ask Petrov and Bob", "ask [PERSON] and [PERSON]"),
        ("昨日田中さんと", "昨日[PERSON]さんと"),
        ("어제 김민준님이", "어제 [PERSON]님이"),
        ("we will mark it, so it can do the rest", "we will mark it, so it can do the rest"),
    ] {
        assert_eq!(filter.scrub(typed).unwrap().as_str(), expected);
    }
}

/// Of members' names, strangers' names and other words: how many there were, and how many went.
#[derive(Debug, Default)]
struct Score([(usize, usize); 3]);

impl Score {
    fn shares(&self) -> [f64; 3] {
        self.0.map(|(all, gone)| gone as f64 / all as f64)
    }

    fn add(&mut self, marked: &str, filter: &Filter) {
        let text = marked.replace("<<", "").replace(">>", "").replace(['{', '}'], "");
        let scrubbed = filter.scrub(&text).unwrap();
        let mut left: Vec<&str> = scrubbed.as_str().split(|c: char| !c.is_alphabetic()).collect();
        let marked = marked.replace("<<", "\u{1}").replace(">>", "}");
        // Other words come first, so that a word is not taken for the name that is spelt like it.
        let mut words = Vec::new();
        let mut kind = 2;
        for piece in marked.split_inclusive(|c: char| !c.is_alphabetic()) {
            let word = piece.trim_end_matches(|c: char| !c.is_alphabetic());
            words.extend((word.len() > 1).then_some((kind, word)));
            kind = piece.chars().last().and_then(|mark| "{\u{1}}".find(mark)).unwrap_or(kind);
        }
        words.sort_by_key(|(kind, _)| std::cmp::Reverse(*kind));
        for (kind, word) in words {
            let is_gone =
                left.iter().position(|it| *it == word).map(|at| left.swap_remove(at)).is_none();
            self.0[kind] = (self.0[kind].0 + 1, self.0[kind].1 + usize::from(is_gone));
            if is_gone == (kind == 2) {
                println!("  {word}: {scrubbed}");
            }
        }
    }
}

#[test]
fn names_go_and_words_stay_in_each_language() {
    let (filter, mut total) = (filter(), Score::default());
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/scrub")).unwrap() {
        let (path, mut score) = (file.unwrap().path(), Score::default());
        let text = fs::read_to_string(&path).unwrap();
        for line in text.lines().filter(|line| !line.starts_with("# ")) {
            score.add(&line.replace('⏎', "\n"), &filter);
        }
        println!("{:?}: {score:?}", path.file_name().unwrap());
        let [members, _, words] = score.shares();
        assert!(members == 1.0 && words <= 0.03, "{path:?}: {score:?}");
        (total.0[1].0, total.0[1].1) = (total.0[1].0 + score.0[1].0, total.0[1].1 + score.0[1].1);
    }
    assert!(total.shares()[1] >= 0.8, "{total:?}");
}
