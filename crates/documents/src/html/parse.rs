//! Parses a page a little at a time, since the parser's work grows with the square of the depth and
//! it cannot be stopped.

use html5ever::{ParseOpts, tendril::TendrilSink};
use scraper::{Html, HtmlTreeSink};

use crate::DocumentError;

pub(super) const MOST_DEPTH: usize = 200;
const MOST_TAGS: usize = 200_000;
/// The parser opens a `<font>` again in each paragraph, until it is closed.
const MOST_ELEMENTS: usize = 200_000;
const MOST_ATTRIBUTES: usize = 1_000_000;
const MOST_TAG_ATTRIBUTES: usize = 1000;
const CHUNK_BYTES: usize = 1024;

pub(super) const TOO_LARGE: DocumentError =
    DocumentError::Limit("HTML may have 200,000 tags, nested 200 deep");
const TOO_MANY_ATTRIBUTES: DocumentError =
    DocumentError::Limit("HTML may have a million attributes, and 1,000 in one tag");

pub(super) fn parse(markup: &str) -> Result<Html, DocumentError> {
    if markup.matches('<').count() > MOST_TAGS {
        return Err(TOO_LARGE);
    }
    if most_attributes(markup) > MOST_TAG_ATTRIBUTES {
        return Err(TOO_MANY_ATTRIBUTES);
    }

    let sink = HtmlTreeSink::new(Html::new_document());
    let mut parser = html5ever::parse_document(sink, ParseOpts::default());
    let mut size = Size::default();
    let mut rest = markup;
    while !rest.is_empty() {
        let (chunk, after) = rest.split_at(rest.floor_char_boundary(CHUNK_BYTES));
        rest = after;
        parser.process(chunk.into());
        size.add_new_nodes(&parser.tokenizer.sink.sink.0.borrow())?;
    }
    Ok(parser.finish())
}

/// Of the tree so far.
#[derive(Default)]
struct Size {
    nodes: usize,
    elements: usize,
    attributes: usize,
}

impl Size {
    fn add_new_nodes(&mut self, page: &Html) -> Result<(), DocumentError> {
        let nodes = page.tree.nodes();
        let new = nodes.len() - self.nodes;
        self.nodes += new;

        for node in nodes.rev().take(new) {
            let Some(element) = node.value().as_element() else {
                continue;
            };
            self.elements += 1;
            self.attributes += element.attrs.len();
            if self.elements > MOST_ELEMENTS || node.ancestors().count() > MOST_DEPTH + 1 {
                return Err(TOO_LARGE);
            }

            // Each further `<html>` or `<body>` adds its attributes to the first.
            let outermost = node.ancestors().filter_map(|own| own.value().as_element());
            let crowded = outermost.map(|own| own.attrs.len()).max();
            if self.attributes > MOST_ATTRIBUTES || crowded > Some(MOST_TAG_ATTRIBUTES) {
                return Err(TOO_MANY_ATTRIBUTES);
            }
        }
        Ok(())
    }
}

/// Where a reader of a tag may be.
#[derive(Clone, Copy)]
enum Place {
    BetweenAttributes,
    InName,
    BeforeValue,
    InBareValue,
    InSingleQuotes,
    InDoubleQuotes,
}

impl Place {
    const ALL: [Self; 6] = [
        Self::BetweenAttributes,
        Self::InName,
        Self::BeforeValue,
        Self::InBareValue,
        Self::InSingleQuotes,
        Self::InDoubleQuotes,
    ];

    /// `None` at the end of the tag.
    fn after(self, byte: u8) -> Option<Self> {
        let is_space = byte.is_ascii_whitespace();
        Some(match (self, byte) {
            (Self::InSingleQuotes, b'\'') | (Self::InDoubleQuotes, b'"') => Self::BetweenAttributes,
            (Self::InSingleQuotes | Self::InDoubleQuotes, _) => self,
            (_, b'>') => return None,
            (Self::BeforeValue, b'\'') => Self::InSingleQuotes,
            (Self::BeforeValue, b'"') => Self::InDoubleQuotes,
            (Self::BeforeValue, _) if is_space => self,
            _ if is_space => Self::BetweenAttributes,
            (Self::BeforeValue | Self::InBareValue, _) => Self::InBareValue,
            (_, b'=') => Self::BeforeValue,
            (_, b'/') => Self::BetweenAttributes,
            _ => Self::InName,
        })
    }
}

/// How many attributes one tag may have; the parser compares each with all before it. Every `<a` is
/// taken for a tag, even in a comment or within quotes. `<p a="b c" d><i e>` gives 2.
fn most_attributes(markup: &str) -> usize {
    // For each place, the most attributes of any tag that is being read there.
    let mut counts = [None; Place::ALL.len()];
    let mut most = 0;
    for &[before, byte] in markup.as_bytes().array_windows() {
        let mut next = [None; Place::ALL.len()];
        let mut reach = |place: Place, count: usize| {
            if let Some(slot) = next.get_mut(place as usize) {
                *slot = Some(count).max(*slot);
            }
            most = most.max(count);
        };

        if before == b'<' && (byte.is_ascii_alphabetic() || byte == b'/') {
            reach(Place::InName, 0);
        }
        for (place, count) in Place::ALL.into_iter().zip(counts) {
            if let Some(count) = count
                && let Some(after) = place.after(byte)
            {
                let is_new = matches!((place, after), (Place::BetweenAttributes, Place::InName));
                reach(after, count + usize::from(is_new));
            }
        }
        counts = next;
    }
    most
}
