//! Inline Markdown as plain text. Code keeps its backticks, and struck-out text is left out.

use std::{borrow::Cow, ops::Range};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::quote::is_in_word;

/// HTML that only styles its text. Any other tag may be a placeholder, such as `<path>`.
const STYLE_TAGS: [&str; 8] = ["b", "strong", "i", "em", "u", "code", "kbd", "mark"];
const STRIKE_TAGS: [&str; 3] = ["s", "del", "strike"];

/// `Exports **must not** [log](a.md)` gives `Exports must not log`. A comment stays, since it may
/// add a clause.
pub(crate) fn plain(text: &str) -> Cow<'_, str> {
    let is_markup = |byte| matches!(byte, b'*' | b'_' | b'[' | b'<' | b'\\' | b'&' | b'~');
    if !text.bytes().any(is_markup) {
        return text.into();
    }

    // On one line, and after a word, nothing can open a block: `> 5 items` keeps its sign.
    let line = format!("x {}", text.replace(['\n', '\r'], " "));
    let mut inline = Inline::default();
    for (event, span) in Parser::new_ext(&line, Options::ENABLE_STRIKETHROUGH).into_offset_iter() {
        inline.add(&event, &line, &span);
    }
    inline.text.get(2..).unwrap_or_default().to_owned().into()
}

/// The text of one block, as its events come.
#[derive(Default)]
pub(crate) struct Inline {
    pub(crate) text: String,
    /// How many bytes were struck out.
    pub(crate) struck: usize,
    open_strikes: usize,
}

impl Inline {
    pub(crate) fn add(&mut self, event: &Event<'_>, markdown: &str, span: &Range<usize>) {
        match event {
            Event::Text(text) => self.write(text),
            Event::Code(code) => self.write(&format!("`{code}`")),
            Event::SoftBreak | Event::HardBreak => self.write(" "),
            Event::InlineHtml(tag) => self.add_tag(tag),
            Event::Start(Tag::Strikethrough) => self.open_strikes += 1,
            Event::End(TagEnd::Strikethrough) => self.close_strike(),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => {
                self.write(literal_delimiter(markdown, span, 1));
            }
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => {
                self.write(literal_delimiter(markdown, span, 2));
            }
            _ => {}
        }
    }

    fn add_tag(&mut self, tag: &str) {
        let name = tag.trim_matches(['<', '>', '/', ' ']).to_ascii_lowercase();
        if STRIKE_TAGS.contains(&name.as_str()) {
            if tag.starts_with("</") {
                self.close_strike();
            } else {
                self.open_strikes += 1;
            }
        } else if name == "br" {
            self.write(" ");
        } else if !STYLE_TAGS.contains(&name.as_str()) {
            self.write(tag);
        }
    }

    fn close_strike(&mut self) {
        self.open_strikes = self.open_strikes.saturating_sub(1);
    }

    fn write(&mut self, text: &str) {
        if self.open_strikes > 0 {
            self.struck += text.len();
        } else {
            self.text.push_str(text);
        }
    }
}

/// The delimiter of emphasis that its author cannot have meant, as in `2*3*4` or `__init__.py`, and
/// else nothing. `length` is 1 for emphasis and 2 for bold.
pub(crate) fn literal_delimiter<'a>(
    markdown: &'a str,
    span: &Range<usize>,
    length: usize,
) -> &'a str {
    let before = markdown.get(..span.start).unwrap_or_default();
    let after = markdown.get(span.end..).unwrap_or_default();
    let after = after.strip_prefix('.').unwrap_or(after);

    // `**Goal:**text` only lacks a space.
    let whole = markdown.get(span.clone()).unwrap_or_default();
    let is_label = whole.trim_end_matches(['*', '_']).ends_with(':');
    if !is_label && (before.ends_with(is_in_word) || after.starts_with(is_in_word)) {
        whole.get(..length).unwrap_or_default()
    } else {
        ""
    }
}
