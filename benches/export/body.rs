//! What a generated message says, in both of Slack's forms: `text` and rich-text `blocks`.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::fiction::{capitalised, sentence, word};
use crate::people::{Person, anyone};

#[derive(Default)]
pub struct Body {
    pub text: String,
    leaves: Vec<Value>,
}

impl Body {
    /// About `mean_bytes` of text on average: mostly shorter, now and then several times longer.
    pub fn invent(rng: &mut Rng, people: &[Person], mean_bytes: usize) -> Self {
        // The last clause runs past the goal by about this much.
        const OVERSHOOT: usize = 25;
        let goal = -(1.0 - rng.f64()).ln() * mean_bytes.saturating_sub(OVERSHOOT) as f64;
        let mut body = Self::default();
        loop {
            body.push_clause(rng, people);
            if body.text.len() as f64 >= goal {
                return body;
            }
            body.push_plain([" ", " ", " ", " ", "\n"][rng.usize(..5)]);
        }
    }

    pub fn blocks(&self, rng: &mut Rng) -> Value {
        let block_id: String = (0..5).map(|_| rng.alphanumeric()).collect();
        let section = json!({"type": "rich_text_section", "elements": self.leaves});
        json!([{"type": "rich_text", "block_id": block_id, "elements": [section]}])
    }

    fn push_clause(&mut self, rng: &mut Rng, people: &[Person]) {
        let length = rng.usize(2..9);
        let opening = sentence(rng, length) + " ";
        self.push_plain(&if rng.bool() { capitalised(&opening) } else { opening });

        let person = anyone(rng, people);
        let (one, other, number) = (word(rng), word(rng), rng.u16(..));
        match rng.u8(..100) {
            0..8 => self
                .push(&format!("<@{}>", person.id), json!({"type": "user", "user_id": person.id})),
            8..13 => self.push_plain(person.given),
            13..15 => self.push_plain(&person.real_name),
            15..19 => {
                let url = format!("https://git.example.com/{one}/{other}/pull/{number}");
                self.push(&format!("<{url}>"), json!({"type": "link", "url": url}));
            }
            19..23 => self.push_code("`", &format!("{one}_{other}()")),
            23 => self.push_code(
                "```",
                &format!("let {one} = {other}.get({number})?;\nlog(\"{:x}\");", rng.u64(..)),
            ),
            24..27 => self.push(":tada:", json!({"type": "emoji", "name": "tada"})),
            27..32 => self.push_plain(&format!("OPS-{number}")),
            32..34 => self.push_plain(&format!("v{}.{}.0", number % 7, number % 31)),
            34 => {
                let Person { email, .. } = person;
                let leaf = json!({"type": "link", "url": format!("mailto:{email}"), "text": email});
                self.push(&format!("<mailto:{email}|{email}>"), leaf);
            }
            _ => self.push_plain(&one),
        }
        self.push_plain([".", ".", ",", "?", "!", ""][rng.usize(..6)]);
    }

    fn push_code(&mut self, fence: &str, code: &str) {
        let leaf = json!({"type": "text", "text": code, "style": {"code": true}});
        self.push(&format!("{fence}{code}{fence}"), leaf);
    }

    fn push_plain(&mut self, text: &str) {
        let open_leaf = self.leaves.last_mut().filter(|leaf| is_plain(leaf));
        if let Some(Value::String(earlier)) = open_leaf.and_then(|leaf| leaf.get_mut("text")) {
            earlier.push_str(text);
            self.text.push_str(text);
        } else {
            self.push(text, json!({"type": "text", "text": text}));
        }
    }

    fn push(&mut self, markup: &str, leaf: Value) {
        self.text.push_str(markup);
        self.leaves.push(leaf);
    }
}

fn is_plain(leaf: &Value) -> bool {
    leaf["type"] == "text" && leaf.get("style").is_none()
}
