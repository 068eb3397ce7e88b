//! Markdown as HTML, for the reader of web pages.

use html_escape::encode_double_quoted_attribute as escaped;
use pulldown_cmark::{Event, Tag, TagEnd};

use super::Placed;

pub(super) fn of(events: &[Placed]) -> String {
    let mut html = String::from("<!doctype html><body>");
    for (event, _) in events {
        match event {
            Event::Text(text) => html.push_str(&escaped(text)),
            Event::Code(code) => html.push_str(&format!("<code>{}</code>", escaped(code))),
            Event::Html(raw) | Event::InlineHtml(raw) => html.push_str(raw),
            Event::SoftBreak | Event::HardBreak | Event::Rule => html.push_str("<br>"),
            // No number crosses a gap.
            Event::FootnoteReference(_) | Event::Start(Tag::Strikethrough | Tag::Image { .. })
                if html.ends_with(|c: char| c.is_ascii_digit()) =>
            {
                html.push_str("<br>")
            }
            Event::Start(tag) => {
                if let Some(name) = element(tag.to_end()) {
                    html.push_str(&format!("<{name}>"));
                }
            }
            Event::End(end) => {
                if let Some(name) = element(*end) {
                    html.push_str(&format!("</{name}>"));
                }
            }
            _ => {}
        }
    }
    html
}

/// The element that a renderer writes, which the page's own styles may name.
fn element(end: TagEnd) -> Option<String> {
    let name = match end {
        TagEnd::Heading(level) => return Some(level.to_string()),
        TagEnd::Paragraph => "p",
        TagEnd::BlockQuote(_) => "blockquote",
        TagEnd::CodeBlock => "pre",
        TagEnd::List(true) => "ol",
        TagEnd::List(false) => "ul",
        TagEnd::Item => "li",
        TagEnd::Table => "table",
        TagEnd::TableHead | TagEnd::TableRow => "tr",
        TagEnd::TableCell => "td",
        TagEnd::Emphasis => "em",
        TagEnd::Strong => "strong",
        TagEnd::Link => "a",
        _ => return None,
    };
    Some(name.to_owned())
}
