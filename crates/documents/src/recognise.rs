//! Which format a text is in. Its content tells, and its name settles what the content leaves open.

use gate_values::WordList;

use crate::{Format, csv, einvoice, json, xml};

/// How many of a text's first characters tell whether it is markup.
const START_CHARACTERS: usize = 2000;
/// Markdown shows what it is within this many lines.
const SNIFFED_LINES: usize = 2000;

static HTML_ELEMENTS: WordList = WordList::new(include_str!("../data/html-signatures.txt"));
static HTML_BLOCKS: WordList = WordList::new(include_str!("../data/html-blocks.txt"));
static HTML_UNRENDERED: WordList = WordList::new(include_str!("../data/html-unrendered.txt"));

/// An e-invoice is [`Format::Xml`] here, since only its parser can tell.
pub(crate) fn format_of(name: &str, text: &str) -> Format {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let extension = extension.to_ascii_lowercase();
    let start = start_of(text);

    if is_whole_page(&start) {
        return Format::Html;
    }
    if start.starts_with("<?xml") || start.starts_with('<') && einvoice::is_named_in(&start) {
        return Format::Xml;
    }

    match extension.as_str() {
        "md" | "markdown" => Format::Markdown,
        "csv" | "tsv" => Format::Csv,
        "htm" | "html" | "xhtml" => Format::Html,
        "xml" if start.starts_with('<') => Format::Xml,
        "json" | "jsonl" | "ndjson" => Format::Json,
        "txt" | "text" | "log" => enclosed(text, &start).unwrap_or_else(|| rows_or_text(text)),
        _ => by_content(text, &start),
    }
}

/// Whether a text begins as a web page does, whatever its name.
pub(crate) fn is_html(text: &str) -> bool {
    let start = start_of(text);
    start.starts_with('<') && has_html_tag(&start)
}

fn start_of(text: &str) -> String {
    crate::lowercase_start(text.trim_start(), START_CHARACTERS)
}

fn is_whole_page(start: &str) -> bool {
    start.starts_with('<') && (start.contains("<!doctype html") || start.contains("<html"))
}

fn by_content(text: &str, start: &str) -> Format {
    if let Some(format) = enclosed(text, start) {
        format
    } else if is_markdown(text) {
        Format::Markdown
    } else if is_html(text) || uses_html(text) {
        Format::Html
    } else {
        rows_or_text(text)
    }
}

/// The format of a text that is markup or JSON from end to end.
fn enclosed(text: &str, start: &str) -> Option<Format> {
    if start.starts_with(['{', '[']) {
        return json::is_json(text).then_some(Format::Json);
    }
    if !start.starts_with('<') || !text.trim_end().ends_with('>') {
        return None;
    }

    if has_html_tag(start) && !only_shares_names_with_html(text) {
        return Some(Format::Html);
    }
    let (root, _) = tags(text).next()?;
    let is_closed = text.trim_end().ends_with(&format!("</{root}>"));
    is_closed.then_some(Format::Xml)
}

/// `<order><a>1</a></order>` does: it is well-formed, its root is its own, and nothing in it would
/// hide or strike out text in a browser.
fn only_shares_names_with_html(text: &str) -> bool {
    let lowercase = text.trim_start().to_ascii_lowercase();
    let has_html_root = tags(&lowercase).next().is_none_or(|(root, _)| {
        let lists = [&HTML_ELEMENTS, &HTML_BLOCKS, &HTML_UNRENDERED];
        lists.iter().any(|list| list.contains(root))
    });
    let is_harmless = |(name, _): (&str, bool)| {
        matches!(name, "a" | "b" | "i" | "p" | "u") || !HTML_ELEMENTS.contains(name)
    };
    let is_styling = |attribute: roxmltree::Attribute| {
        let name = attribute.name().to_ascii_lowercase();
        matches!(name.as_str(), "style" | "class" | "hidden" | "popover")
    };

    !has_html_root
        && tags(&lowercase).all(is_harmless)
        && xml::parse(text.trim_start()).is_ok_and(|parsed| {
            let mut attributes = parsed.descendants().flat_map(|node| node.attributes());
            !attributes.any(is_styling)
        })
}

fn rows_or_text(text: &str) -> Format {
    if csv::is_table(text) {
        Format::Csv
    } else {
        Format::Text
    }
}

/// The name of each opening tag, and whether attributes follow it. `<paul@example.org>` is no tag.
fn tags(text: &str) -> impl Iterator<Item = (&str, bool)> {
    text.split('<').skip(1).filter_map(|rest| {
        let end = rest.find(|c: char| c.is_whitespace() || matches!(c, '>' | '/'))?;
        let (name, after) = rest.split_at(end);
        let is_name = name.starts_with(char::is_alphabetic) && !name.contains('@');
        let inside = after.split('>').next().unwrap_or_default();
        let has_attributes = inside.contains(char::is_alphabetic);
        is_name.then_some((name, has_attributes))
    })
}

fn has_html_tag(start: &str) -> bool {
    tags(start).any(|(name, _)| HTML_ELEMENTS.contains(name))
}

/// Whether a text that begins with words goes on as HTML. `Hello<div class=a>9,00</div>` does;
/// `Use <br>, or <p> and </p>` only mentions tags.
fn uses_html(text: &str) -> bool {
    let is_used = |(name, has_attributes): (&str, bool)| {
        has_attributes && HTML_ELEMENTS.contains_ignore_case(name)
    };
    let ends_with_tag = text.trim_end().ends_with('>') && has_html_tag(&start_of(text));
    text.contains("</") && (ends_with_tag || tags(text).any(is_used))
}

/// A heading over a blank line, a fence, a table's rule, a link, a comment, or words that are
/// struck or bold. A receipt's `** THANK YOU **` and `# 4411` are none of these.
fn is_markdown(text: &str) -> bool {
    let lines = Vec::from_iter(text.lines().take(SNIFFED_LINES).map(str::trim));
    let has_heading = lines
        .windows(2)
        .any(|pair| matches!(pair, [line, ""] if is_heading(line)));

    has_heading
        || !is_html(text)
            && lines.iter().any(|line| {
                line.starts_with("```")
                    || line.starts_with("<!--")
                    || line.starts_with("|--")
                    || line.starts_with("| --")
                    || line.contains("](http")
                    || has_marked_words(line, "**")
                    || has_marked_words(line, "~~")
            })
}

fn is_heading(line: &str) -> bool {
    let title = line.trim_start_matches('#');
    title.len() < line.len() && title.starts_with(' ') && title.contains(char::is_alphabetic)
}

fn has_marked_words(line: &str, mark: &str) -> bool {
    let mut pieces = line.split(mark).skip(1);
    let (Some(inside), Some(_)) = (pieces.next(), pieces.next()) else {
        return false;
    };
    inside == inside.trim() && inside.ends_with(char::is_alphanumeric)
}
