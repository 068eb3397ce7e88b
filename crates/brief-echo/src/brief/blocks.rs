//! Markdown as a flat list of blocks, with no markup but backticks and the marks of struck-out text.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::struck;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Kind {
    Heading(u8),
    /// Its lines are kept apart.
    Paragraph {
        is_bold: bool,
    },
    Item {
        depth: usize,
        is_task: bool,
    },
    /// The header first.
    Table(Vec<(Vec<String>, Range<usize>)>),
    Code,
}

impl Kind {
    /// Whether a block that follows this heading or item is still under it.
    pub(super) fn holds(&self, next: &Self) -> bool {
        match self {
            Self::Heading(own) => !matches!(next, Self::Heading(level) if level <= own),
            Self::Item { depth: own, .. } => {
                matches!(next, Self::Item { depth, .. } if depth > own)
            }
            _ => false,
        }
    }
}

#[derive(Debug, Clone)]
pub(super) struct Block {
    pub(super) kind: Kind,
    pub(super) text: String,
    pub(super) span: Range<usize>,
}

/// `base` is added to every offset.
pub(super) fn parse(markdown: &str, base: usize) -> Vec<Block> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    let mut reader = Reader::default();
    for (event, span) in Parser::new_ext(markdown, options).into_offset_iter() {
        reader.take(event, span.start + base..span.end + base);
    }
    reader.blocks
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    /// The ranks of the list items that are open.
    items: Vec<usize>,
    bold: u32,
}

impl Reader {
    fn take(&mut self, event: Event<'_>, span: Range<usize>) {
        match event {
            Event::Start(Tag::Item) => {
                self.items.push(self.blocks.len());
                self.open(
                    Kind::Item {
                        depth: self.items.len(),
                        is_task: false,
                    },
                    span,
                );
            }
            Event::End(TagEnd::Item) => drop(self.items.pop()),
            Event::Start(Tag::Paragraph) if !self.items.is_empty() => self.write("\n"),
            Event::Start(Tag::Paragraph | Tag::HtmlBlock) if self.items.is_empty() => {
                self.open(Kind::Paragraph { is_bold: true }, span)
            }
            Event::Start(Tag::Heading { level, .. }) if self.items.is_empty() => {
                self.open(Kind::Heading(level as u8), span)
            }
            Event::Start(Tag::CodeBlock(_)) => self.open(Kind::Code, span),
            Event::Start(Tag::Table(_)) => self.open(Kind::Table(Vec::new()), span),
            Event::Start(Tag::TableHead | Tag::TableRow) => self
                .rows()
                .into_iter()
                .for_each(|rows| rows.push((Vec::new(), span.clone()))),
            Event::Start(Tag::TableCell) => self
                .rows()
                .and_then(|rows| rows.last_mut())
                .into_iter()
                .for_each(|(cells, _)| cells.push(String::new())),
            Event::Start(Tag::Strong) => self.bold += 1,
            Event::End(TagEnd::Strong) => self.bold -= 1,
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => {
                self.write(struck::MARK)
            }
            Event::InlineHtml(tag)
                if ["del>", "s>", "strike>"].contains(&tag.trim_start_matches(['<', '/'])) =>
            {
                self.write(struck::MARK)
            }
            Event::TaskListMarker(_) => self.blocks.last_mut().into_iter().for_each(|item| {
                item.kind = Kind::Item {
                    depth: self.items.len(),
                    is_task: true,
                }
            }),
            Event::Text(text) => self.write(&text),
            Event::Code(code) => self.write(&format!("`{code}`")),
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.write(" "),
            // Outside backticks, a placeholder such as <path> reads as a tag.
            Event::InlineHtml(tag) if !tag.starts_with("<!--") => self.write(&tag),
            Event::Html(line) => line
                .split_once("<summary>")
                .into_iter()
                .for_each(|(_, title)| {
                    self.write(&format!(
                        "{}:",
                        title.split("</").next().unwrap_or_default()
                    ))
                }),
            Event::SoftBreak | Event::HardBreak => self.write("\n"),
            _ => {}
        }
    }

    fn open(&mut self, kind: Kind, span: Range<usize>) {
        self.blocks.push(Block {
            kind,
            text: String::new(),
            span,
        });
    }

    fn rows(&mut self) -> Option<&mut Vec<(Vec<String>, Range<usize>)>> {
        match &mut self.blocks.last_mut()?.kind {
            Kind::Table(rows) => Some(rows),
            _ => None,
        }
    }

    fn write(&mut self, text: &str) {
        let Some(block) = self.blocks.last_mut() else {
            return;
        };
        match &mut block.kind {
            Kind::Table(rows) => {
                return rows
                    .last_mut()
                    .and_then(|(cells, _)| cells.last_mut())
                    .into_iter()
                    .for_each(|cell| cell.push_str(text));
            }
            Kind::Paragraph { is_bold } => {
                *is_bold &= self.bold > 0 || !text.contains(char::is_alphanumeric)
            }
            _ => {}
        }
        block.text.push_str(text);
    }
}
