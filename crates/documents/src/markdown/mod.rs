//! Markdown, as it is rendered: without its marks, comments, struck text and links' targets.

mod blocks;
mod markup;

use std::{collections::HashSet, ops::Range};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::{Document, DocumentError, Format, Hidden, html};

const MOST_DEPTH: usize = 100;
/// The parser keeps a node for each character that may be a mark, and for each line.
const MOST_MARKS: usize = 1_000_000;

const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS);

/// An event, and its bytes in the file.
type Placed<'a> = (Event<'a>, Range<usize>);

pub(crate) fn read(text: &str) -> Result<Document, DocumentError> {
    let marks = text
        .bytes()
        .filter(|byte| b"\n\r*_~`[]<>|&\\-+".contains(byte));
    if marks.count() > MOST_MARKS {
        return Err(DocumentError::Limit(
            "Markdown may have a million lines and marks",
        ));
    }

    let events = parse(text)?;
    let has_html = events.iter().any(is_markup);
    let mut hidden = Vec::new();
    let shown = shown_events(events, &mut hidden);

    // Raw HTML can hide or strike any of the Markdown around it, so all of it is then read as a page.
    let mut document = if has_html {
        html::read(&markup::of(&shown))?
    } else {
        Document::new(Format::Markdown, vec![blocks::page(&shown, text)?])
    };
    document.format = Format::Markdown;
    document.hidden.extend(hidden);
    Ok(document)
}

/// Whether it is raw HTML, other than a comment.
fn is_markup((event, _): &Placed) -> bool {
    matches!(event, Event::Html(html) | Event::InlineHtml(html) if comment_in(html).is_none())
}

/// The parser gives a block of HTML line by line. Here it is one event.
fn parse(text: &str) -> Result<Vec<Placed<'_>>, DocumentError> {
    let mut events = Vec::new();
    let mut block = String::new();
    let mut depth = 0_usize;

    for (event, bytes) in Parser::new_ext(text, OPTIONS).into_offset_iter() {
        match event {
            Event::Start(Tag::HtmlBlock) => {}
            Event::Html(line) => block.push_str(&line),
            Event::End(TagEnd::HtmlBlock) => {
                events.push((Event::Html(std::mem::take(&mut block).into()), bytes));
            }
            event => {
                match event {
                    Event::Start(_) => depth += 1,
                    Event::End(_) => depth = depth.saturating_sub(1),
                    _ => {}
                }
                events.push((event, bytes));
            }
        }

        if depth > MOST_DEPTH {
            return Err(DocumentError::Limit("Markdown may be nested 100 deep"));
        }
        // A table's short rows are filled up with empty cells.
        if events.len() > 3 * MOST_MARKS {
            return Err(crate::typeset::TOO_MANY_CELLS);
        }
    }
    Ok(events)
}

/// Takes out what is not rendered. The event that opens it stays, to mark the gap.
fn shown_events<'a>(events: Vec<Placed<'a>>, hidden: &mut Vec<Hidden>) -> Vec<Placed<'a>> {
    let mut cited = HashSet::new();
    for (event, _) in &events {
        if let Event::FootnoteReference(label) = event {
            cited.insert(label.to_lowercase());
        }
    }

    let mut shown = Vec::new();
    let mut events = events.into_iter();
    while let Some((event, bytes)) = events.next() {
        match &event {
            Event::Html(html) | Event::InlineHtml(html) => {
                if let Some(comment) = comment_in(html) {
                    hidden.extend(Hidden::unplaced(comment, "it is a comment"));
                    continue;
                }
            }
            Event::Start(Tag::Strikethrough) => {
                hidden.extend(Hidden::unplaced(
                    &skip(&mut events, &mut shown),
                    "it is struck out",
                ));
            }
            Event::Start(Tag::FootnoteDefinition(label))
                if !cited.contains(&label.to_lowercase()) =>
            {
                let reason = "it is a footnote that nothing refers to";
                hidden.extend(Hidden::unplaced(&skip(&mut events, &mut shown), reason));
            }
            Event::Start(Tag::Image { .. }) => drop(skip(&mut events, &mut shown)),
            _ => {}
        }
        shown.push((event, bytes));
    }
    shown
}

/// The comment that is all of this HTML. `<!-->` is a whole comment, and `--!>` ends one too.
fn comment_in(html: &str) -> Option<&str> {
    let inside = html.trim().strip_prefix("<!--")?.strip_suffix("-->")?;
    let ends_early = inside.starts_with('>')
        || inside.starts_with("->")
        || inside.contains("-->")
        || inside.contains("--!>");
    (!ends_early).then_some(inside)
}

/// Goes past the end of the element that has just begun, and returns its text. A tag in it is
/// kept, since it acts on what follows.
fn skip<'a>(events: &mut impl Iterator<Item = Placed<'a>>, shown: &mut Vec<Placed<'a>>) -> String {
    let mut text = String::new();
    let mut depth = 0_usize;
    for (event, bytes) in events {
        match event {
            Event::InlineHtml(_) => shown.push((event, bytes)),
            Event::Start(_) => depth += 1,
            Event::End(_) if depth == 0 => break,
            Event::End(_) => depth -= 1,
            Event::Text(words) | Event::Code(words) => text.push_str(&words),
            _ => text.push(' '),
        }
    }
    text
}
