//! A Markdown plan as passages of text, each within a step or not. Code blocks and comments are
//! left out.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::headings::{self, Section};
use crate::markup::Inline;

#[derive(Default)]
pub(super) struct Outline {
    pub(super) passages: Vec<Passage>,
    pub(super) steps: Vec<Step>,
}

/// A heading, a paragraph, an item's own text, or a table's row.
pub(super) struct Passage {
    pub(super) text: String,
    pub(super) span: Range<usize>,
    pub(super) section: Section,
    pub(super) step: Option<usize>,
}

pub(super) struct Step {
    /// The index of its first passage.
    pub(super) head: usize,
    /// The step that it is under, which always comes before it.
    pub(super) parent: Option<usize>,
    /// Whether it is a checkbox, holds one, or is a row of a table of steps.
    pub(super) is_task: bool,
    pub(super) is_struck: bool,
    /// Whether further steps or paragraphs are under it.
    pub(super) has_body: bool,
}

/// `base` is added to every offset.
pub(super) fn read(markdown: &str, base: usize) -> Outline {
    let mut options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    // Only at the very start do three dashes open front matter.
    if markdown.starts_with("---") {
        options |= Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    }

    let mut builder = Builder::default();
    for (event, span) in Parser::new_ext(markdown, options).into_offset_iter() {
        builder.add(&event, markdown, span);
    }
    for passage in &mut builder.outline.passages {
        passage.span = passage.span.start + base..passage.span.end + base;
    }
    builder.outline
}

struct Heading {
    level: u8,
    section: Section,
    step: Option<usize>,
    /// Under `## Step 2`, the text is that step's. Under `## Changes`, each item is a step.
    is_numbered: bool,
}

#[derive(Default)]
struct Builder {
    outline: Outline,
    inline: Inline,
    span: Option<Range<usize>>,
    is_in_code: bool,
    headings: Vec<Heading>,
    /// What a paragraph such as `Out of scope:` makes of the list after it.
    labelled: Option<Section>,
    /// The step of each open item. It is `None` until the item's first text.
    items: Vec<Option<usize>>,
    /// The cells of the open row, while in a table.
    cells: Option<Vec<String>>,
    /// Which column of the open table holds steps.
    step_column: Option<usize>,
}

impl Builder {
    fn add(&mut self, event: &Event<'_>, markdown: &str, span: Range<usize>) {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => {
                self.end_text();
                self.is_in_code = true;
            }
            Event::End(TagEnd::CodeBlock | TagEnd::MetadataBlock(_)) => self.is_in_code = false,
            Event::Start(Tag::Item) => {
                self.end_text();
                self.items.push(None);
            }
            Event::End(TagEnd::Item) => {
                self.end_text();
                self.items.pop();
            }
            Event::Start(Tag::Paragraph | Tag::Heading { .. } | Tag::Table(_))
            | Event::End(TagEnd::Paragraph) => self.end_text(),
            Event::End(TagEnd::Heading(level)) if self.items.is_empty() => {
                self.end_heading(*level as u8);
            }
            Event::End(TagEnd::TableCell) => {
                let cell = std::mem::take(&mut self.inline).text;
                self.cells.get_or_insert_default().push(cell);
            }
            Event::End(TagEnd::TableHead) => {
                let titles = self.cells.take().unwrap_or_default();
                self.step_column = titles.iter().position(|title| headings::names_steps(title));
                self.span = None;
            }
            Event::End(TagEnd::TableRow) => self.end_row(),
            Event::InlineHtml(tag) if tag.starts_with("<!--") => {}
            _ if self.is_in_code => {}
            _ => {
                if matches!(event, Event::Text(_) | Event::Code(_)) {
                    self.span.get_or_insert(span.clone()).end = span.end;
                }
                self.inline.add(event, markdown, &span);
            }
        }
    }

    fn end_text(&mut self) {
        let inline = std::mem::take(&mut self.inline);
        if self.span.is_none() {
            return;
        }

        let (is_checkbox, text) = without_checkbox(&inline.text);
        let step = match self.items.last() {
            Some(Some(step)) => Some(*step),
            Some(None) => Some(self.begin_item(is_checkbox, &inline)),
            None => self.begin_paragraph(&inline),
        };
        self.push(text, step);
    }

    /// A checkbox is a step of its own. Any other item is a detail of the step that it is under.
    fn begin_item(&mut self, is_checkbox: bool, inline: &Inline) -> usize {
        let above = self.items.iter().rev().find_map(|step| *step);
        let step = match above.or(self.numbered_step()) {
            Some(step) if !is_checkbox && !is_struck(inline) => step,
            _ => self.begin_step(above.or(self.heading_step()), is_checkbox, inline),
        };
        if let Some(item) = self.items.last_mut() {
            *item = Some(step);
        }
        step
    }

    fn begin_paragraph(&mut self, inline: &Inline) -> Option<usize> {
        self.labelled = headings::section(&inline.text);
        if headings::is_step(&inline.text) {
            return Some(self.begin_step(self.heading_step(), false, inline));
        }
        let above = self.heading_step();
        if let Some(above) = above.and_then(|step| self.outline.steps.get_mut(step)) {
            above.has_body = true;
        }
        self.numbered_step()
    }

    fn end_heading(&mut self, level: u8) {
        let inline = std::mem::take(&mut self.inline);
        self.labelled = None;
        self.headings.retain(|above| above.level < level);

        // The plan's title is neither a step nor a kind of section.
        let is_numbered = headings::is_step(&inline.text);
        let is_title = level == 1 && self.outline.passages.is_empty() && !is_numbered;
        let own_section = headings::section(&inline.text).filter(|_| !is_title);
        let is_step = !is_title && own_section.is_none();
        let step = is_step.then(|| self.begin_step(self.heading_step(), false, &inline));

        self.headings.push(Heading {
            level,
            section: own_section.unwrap_or(self.section()),
            step,
            is_numbered,
        });
        self.push(&inline.text, step);
    }

    /// `| AC-1 | T012 |` is a step, under a column of tasks. `| AC-2 | none |` is not.
    fn end_row(&mut self) {
        let cells = self.cells.take().unwrap_or_default();
        let cell = self.step_column.and_then(|column| cells.get(column));
        let is_step = cell.is_some_and(|cell| !headings::is_placeholder(cell));

        let step = is_step.then(|| self.begin_step(None, true, &Inline::default()));
        self.push(&cells.join(" | "), step);
    }

    fn begin_step(&mut self, parent: Option<usize>, is_task: bool, inline: &Inline) -> usize {
        let steps = &mut self.outline.steps;
        let above = parent.and_then(|parent| steps.get_mut(parent));
        let is_under_struck = above.as_ref().is_some_and(|above| above.is_struck);
        if let Some(above) = above {
            above.is_task |= is_task;
            above.has_body = true;
        }

        steps.push(Step {
            head: self.outline.passages.len(),
            parent,
            is_task,
            is_struck: is_under_struck || is_struck(inline),
            has_body: false,
        });
        steps.len() - 1
    }

    fn push(&mut self, text: &str, step: Option<usize>) {
        let passage = Passage {
            text: text.trim().to_owned(),
            span: self.span.take().unwrap_or_default(),
            section: self.labelled.unwrap_or(self.section()),
            step,
        };
        self.outline.passages.push(passage);
    }

    fn section(&self) -> Section {
        self.headings
            .last()
            .map_or(Section::Steps, |heading| heading.section)
    }

    fn heading_step(&self) -> Option<usize> {
        self.headings.last()?.step
    }

    fn numbered_step(&self) -> Option<usize> {
        self.headings
            .last()
            .filter(|heading| heading.is_numbered)?
            .step
    }
}

/// Kiro also has `[-]` for a task under way, and `[ ]*` for an optional one.
fn without_checkbox(text: &str) -> (bool, &str) {
    match text.as_bytes() {
        [b'[', b' ' | b'x' | b'X' | b'-' | b'~' | b'/', b']', ..] => {
            let rest = text.get(3..).unwrap_or_default();
            (true, rest.strip_prefix('*').unwrap_or(rest))
        }
        _ => (false, text),
    }
}

/// Whether more is struck out than stands, ids and numbers aside.
fn is_struck(inline: &Inline) -> bool {
    inline.struck > inline.text.chars().filter(|c| c.is_lowercase()).count()
}
