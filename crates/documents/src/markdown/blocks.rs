//! Sets Markdown that has no raw HTML. Each word keeps its place in the file.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::Placed;
use crate::{
    DocumentError, Page,
    origin::Locator,
    typeset::{Row, Text, Typesetter},
};

pub(super) fn page(events: &[Placed], source: &str) -> Result<Page, DocumentError> {
    let mut typesetter = Typesetter::default();
    let mut locator = Locator::new(source);
    let mut text = Text::default();
    let mut row = Row::default();
    let mut table = Vec::new();

    for (event, bytes) in events {
        match event {
            Event::Text(words) | Event::Code(words) => {
                text.push(words, locator.locate(within(source, bytes.clone(), words)));
            }
            Event::SoftBreak | Event::HardBreak => text.push("\n", None),

            Event::End(TagEnd::TableCell) => {
                row.cells.push((row.cells.len(), std::mem::take(&mut text)));
            }
            Event::End(TagEnd::TableHead | TagEnd::TableRow) => {
                table.push(std::mem::take(&mut row));
            }
            Event::End(TagEnd::Table) => typesetter.table(&std::mem::take(&mut table))?,

            // `2*3*4` is rendered with a slanted 3, and is not 234.
            event if is_inline(event) => text.seam(),
            _ => typesetter.paragraph(&std::mem::take(&mut text))?,
        }
    }
    Ok(typesetter.page())
}

/// The bytes of the words alone, without the backticks of a code span.
fn within(source: &str, bytes: Range<usize>, words: &str) -> Range<usize> {
    match source
        .get(bytes.clone())
        .and_then(|written| written.find(words))
    {
        Some(start) => bytes.start + start..bytes.start + start + words.len(),
        None => bytes,
    }
}

fn is_inline(event: &Event) -> bool {
    matches!(
        event,
        Event::Start(
            Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. } | Tag::Image { .. }
        ) | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link)
            | Event::FootnoteReference(_)
            | Event::TaskListMarker(_)
    )
}
