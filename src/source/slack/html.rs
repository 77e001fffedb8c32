//! Turns a canvas's HTML into text that keeps its headings, lists, checkboxes and tables.
//!
//! It walks the tags once and builds no tree, so no depth of nesting costs more than its length.

use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};

use super::{is_channel_id, is_id, markup::Draft};
use crate::text::{Mark, RawText};

/// Lists nested deeper are not indented further.
const DEEPEST_INDENT: usize = 8;
/// The `data-section-style` of a numbered list, and of a checklist.
const NUMBERED: &str = "6";
const CHECKLIST: &str = "7";

pub struct Document {
    pub text: RawText,
    /// The source's ids.
    pub attendees: Vec<String>,
}

pub fn read(html: &str) -> Document {
    let mut emitter = DefaultEmitter::default();
    emitter.naively_switch_states(true);
    let mut writer = Writer::default();
    for token in Tokenizer::new_with_emitter(html, emitter).flatten() {
        match token {
            Token::StartTag(tag) => writer.open(&tag),
            Token::EndTag(tag) => writer.close(&tag.name),
            Token::String(text) => writer.push_text(&String::from_utf8_lossy(&text)),
            _ => {}
        }
    }
    writer.end_link();
    let text = writer.draft.text;
    let attendees = writer.attendees.unwrap_or_else(|| text.mentions().map(String::from).collect());
    Document { text, attendees }
}

#[derive(Default)]
struct Writer {
    draft: Draft,
    /// What goes before the next content, if any comes.
    gap: Gap,
    prefix: String,
    /// For each open list, its last number if it is numbered.
    lists: Vec<Option<usize>>,
    section_style: String,
    /// The address and the label so far.
    link: Option<(String, String)>,
    /// The tag whose content is not shown, and how many of its kind are open.
    hidden_by: Option<(Vec<u8>, usize)>,
    is_preformatted: bool,
    is_in_row: bool,
    is_in_heading: bool,
    is_under_attendees: bool,
    attendees: Option<Vec<String>>,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Eq, Ord)]
enum Gap {
    #[default]
    None,
    Space,
    Line,
}

impl Writer {
    fn open(&mut self, tag: &StartTag<()>) {
        let attribute = |name: &str| {
            let value = tag.attributes.get(name.as_bytes());
            value.map(|value| String::from_utf8_lossy(value).into_owned()).unwrap_or_default()
        };
        let has_class = |class| attribute("class").split_whitespace().any(|it| it == class);
        match &tag.name[..] {
            name if let Some((hider, depth)) = &mut self.hidden_by => {
                *depth += usize::from(hider == name)
            }
            b"script" | b"style" | b"title" => self.hidden_by = Some((tag.name.to_vec(), 1)),
            _ if has_class("embedded-file") => {
                self.break_line();
                self.push_mark(Mark::File);
                self.hidden_by = Some((tag.name.to_vec(), 1)).filter(|(name, _)| name != b"img");
            }
            [b'h', level @ b'1'..=b'6'] => {
                self.start_line("#".repeat(usize::from(level - b'0')) + " ");
                (self.is_in_heading, self.is_under_attendees) = (true, false);
            }
            b"div" => {
                self.section_style = attribute("data-section-style");
                self.break_line();
            }
            b"ol" => self.lists.push(Some(0)),
            b"ul" => self.lists.push((self.section_style == NUMBERED).then_some(0)),
            b"li" => {
                let indent = "  ".repeat(self.lists.len().saturating_sub(1).min(DEEPEST_INDENT));
                let is_box = self.section_style == CHECKLIST || has_class("unchecked");
                let bullet = match self.lists.last_mut() {
                    _ if has_class("checked") => "- [x]".to_owned(),
                    _ if is_box => "- [ ]".to_owned(),
                    Some(Some(number)) => {
                        *number += 1;
                        format!("{number}.")
                    }
                    _ => "-".to_owned(),
                };
                self.start_line(format!("{indent}{bullet} "));
            }
            b"blockquote" => self.start_line("> ".to_owned()),
            b"pre" => self.fence(true),
            b"tr" => {
                self.is_in_row = false;
                self.break_line();
                self.push_word("|");
                self.is_in_row = true;
            }
            b"a" | b"lnk" => {
                self.end_link();
                self.link = Some((attribute("href"), String::new()));
            }
            b"p" | b"br" | b"hr" | b"td" | b"th" | b"table" => self.break_line(),
            name => self.pass(name),
        }
    }

    /// Only a style may stand inside a word. Anything else could join a name to its neighbour.
    fn pass(&mut self, tag: &[u8]) {
        const STYLES: [&[u8]; 11] = [
            b"b", b"i", b"u", b"s", b"em", b"strong", b"del", b"mark", b"code", b"span", b"control",
        ];
        if !STYLES.contains(&tag) {
            self.push_text(" ");
        }
    }

    fn close(&mut self, name: &[u8]) {
        if let Some((hider, depth)) = &mut self.hidden_by {
            *depth -= usize::from(hider == name);
            self.hidden_by.take_if(|(_, depth)| *depth == 0);
            return self.break_line();
        }
        match name {
            b"a" | b"lnk" => self.end_link(),
            b"ol" | b"ul" => _ = self.lists.pop(),
            b"td" | b"th" => {
                self.break_line();
                self.push_word("|");
            }
            b"pre" => self.fence(false),
            b"tr" | b"table" => {
                self.is_in_row = false;
                self.break_line();
            }
            [b'h', b'1'..=b'6'] | b"li" | b"blockquote" => {
                self.end_link();
                self.is_in_heading = false;
                self.start_line(String::new());
            }
            b"div" => {
                self.section_style.clear();
                self.break_line();
            }
            b"p" => self.break_line(),
            name => self.pass(name),
        }
    }

    fn push_text(&mut self, text: &str) {
        if self.hidden_by.is_some() {
            return;
        }
        if let Some((_, label)) = &mut self.link {
            return label.push_str(text);
        }
        if self.is_preformatted {
            return self.push_word(text);
        }
        if self.is_in_heading && text.to_lowercase().contains("attendees") {
            self.is_under_attendees = true;
        }
        for (index, word) in text.split(char::is_whitespace).enumerate() {
            self.gap = self.gap.max(if index > 0 { Gap::Space } else { Gap::None });
            if !word.is_empty() {
                self.push_word(word);
            }
        }
    }

    /// A mention is a link with no address, around a bare id.
    fn end_link(&mut self) {
        let Some((address, label)) = self.link.take() else { return };
        match label.trim().split_at_checked(1) {
            Some(("@", id)) if is_id(id, &['U', 'W', 'B']) => {
                if self.is_under_attendees {
                    self.attendees.get_or_insert_default().push(id.to_owned());
                }
                self.push_mark(Mark::Person(id.to_owned()));
            }
            Some(("#", id)) if is_channel_id(id) => self.push_mark(Mark::Channel(id.to_owned())),
            Some(("#", _)) if let Some((_, id)) = address.split_once("slack.com/archives/") => {
                self.push_mark(Mark::Channel(id.to_owned()))
            }
            _ if address.is_empty() => self.push_text(&label),
            _ => {
                self.push_word("");
                self.draft.push_link(&address, label.trim());
            }
        }
    }

    fn fence(&mut self, is_opening: bool) {
        self.break_line();
        self.push_word("```");
        self.break_line();
        self.is_preformatted = is_opening;
    }

    fn start_line(&mut self, prefix: String) {
        self.break_line();
        self.prefix = prefix;
    }

    /// A table's row stays on one line.
    fn break_line(&mut self) {
        self.end_link();
        self.gap = self.gap.max(if self.is_in_row { Gap::Space } else { Gap::Line });
    }

    fn push_mark(&mut self, mark: Mark) {
        self.push_word("");
        self.draft.text.push_mark(mark);
    }

    fn push_word(&mut self, word: &str) {
        let text = &mut self.draft.text;
        match std::mem::take(&mut self.gap) {
            Gap::Space if !text.is_empty() => text.push_str(" "),
            Gap::Line => text.end_line(),
            _ => {}
        }
        text.push_str(&std::mem::take(&mut self.prefix));
        text.push_str(word);
    }
}

#[cfg(test)]
mod tests {
    use super::{super::markup::shown, *};

    #[test]
    fn structure_is_kept_and_markup_is_not() {
        for (html, expected) in [
            ("<h2>Plan</h2><p>An<b>n</b> &amp;\n co</p><p></p><p>next", "## Plan\nAnn & co\nnext"),
            ("<ul><li>a<ol><li><p>b</p></li><li>c</li></ol></li></ul>", "- a\n  1. b\n  2. c"),
            (
                "<div data-section-style='7'><ul><li class='checked'>a</li><li>b</li></ul></div>",
                "- [x] a\n- [ ] b",
            ),
            (
                "<table><tr><td><p>a</p><p>b</p></td><td></td></tr><tr><th>c</th></tr></table>d",
                "| a b | |\n| c |\nd",
            ),
            (
                "by <control><a>@U01</a></control>, <a>#C01</a> <lnk href='https://a.test'>it</lnk>",
                "by {U01}, {C01} {https://a.test it}",
            ),
            (
                "<p class='embedded-file'>cv.pdf</p><script>x<y</script><img alt='Ann'>end",
                "{file}\nend",
            ),
            ("a<img>b<dt>c</dt><b>d</b>e", "a b c de"),
            (
                "<div class='embedded-file'><div></div>cv</div><lnk href='https://a.slack.com/archives/C9'>#x</lnk>",
                "{file}\n{C9}",
            ),
            ("<pre>a\n  b</pre>", "```\na\n  b\n```"),
        ] {
            assert_eq!(shown(&read(html).text), expected);
        }
    }

    #[test]
    fn attendees_are_those_under_their_heading_if_there_is_one() {
        let notes = "<h2>Attendees</h2><a>@U1</a><h2>Summary</h2><a>@U2</a>";
        assert_eq!(read(notes).attendees, ["U1"]);
        assert_eq!(read("<a>@U1</a><a>@U2</a>").attendees, ["U1", "U2"]);
    }
}
