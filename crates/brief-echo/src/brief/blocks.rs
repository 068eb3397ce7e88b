//! Markdown as a flat list of blocks, with no markup but backticks and the marks of struck-out
//! text.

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
    Table(Vec<Row>),
    Code,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Row {
    pub(super) cells: Vec<String>,
    pub(super) span: Range<usize>,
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

impl Block {
    pub(super) fn is_paragraph(&self) -> bool {
        matches!(self.kind, Kind::Paragraph { .. })
    }

    pub(super) fn is_item(&self) -> bool {
        matches!(self.kind, Kind::Item { .. })
    }

    /// How many lists it is in.
    pub(super) fn depth(&self) -> usize {
        match self.kind {
            Kind::Item { depth, .. } => depth,
            _ => 0,
        }
    }
}

/// `base` is added to every offset.
pub(super) fn parse(markdown: &str, base: usize) -> Vec<Block> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    let mut builder = Builder::default();
    for (event, span) in Parser::new_ext(markdown, options).into_offset_iter() {
        builder.add(event, span.start + base..span.end + base);
    }
    builder.blocks
}

#[derive(Default)]
struct Builder {
    blocks: Vec<Block>,
    open_items: usize,
    open_bolds: usize,
}

impl Builder {
    fn add(&mut self, event: Event<'_>, span: Range<usize>) {
        match event {
            Event::Start(tag) => self.start(&tag, span),
            Event::End(TagEnd::Item) => self.open_items = self.open_items.saturating_sub(1),
            Event::End(TagEnd::Strong) => self.open_bolds = self.open_bolds.saturating_sub(1),
            Event::End(TagEnd::Strikethrough) => self.write(struck::MARK),
            Event::Text(text) => self.write(&text),
            Event::Code(code) => self.write(&format!("`{code}`")),
            Event::SoftBreak | Event::HardBreak => self.write("\n"),
            Event::InlineHtml(tag) => self.inline_html(&tag),
            Event::Html(line) => self.html_line(&line),
            Event::TaskListMarker(_) => {
                if let Some(item) = self.blocks.last_mut() {
                    item.kind = Kind::Item {
                        depth: self.open_items,
                        is_task: true,
                    };
                }
            }
            _ => {}
        }
    }

    /// Within an item, a paragraph or a heading is more of the item's text.
    fn start(&mut self, tag: &Tag, span: Range<usize>) {
        let is_in_item = self.open_items > 0;
        match tag {
            Tag::Item => {
                self.open_items += 1;
                let item = Kind::Item {
                    depth: self.open_items,
                    is_task: false,
                };
                self.open(item, span);
            }
            Tag::Paragraph if is_in_item => self.write("\n"),
            // It counts as bold until a word that is not comes.
            Tag::Paragraph | Tag::HtmlBlock if !is_in_item => {
                self.open(Kind::Paragraph { is_bold: true }, span);
            }
            Tag::Heading { level, .. } if !is_in_item => {
                self.open(Kind::Heading(*level as u8), span)
            }
            Tag::CodeBlock(_) => self.open(Kind::Code, span),
            Tag::Table(_) => self.open(Kind::Table(Vec::new()), span),
            Tag::TableHead | Tag::TableRow => {
                if let Some(rows) = self.rows() {
                    let cells = Vec::new();
                    rows.push(Row { cells, span });
                }
            }
            Tag::TableCell => {
                if let Some(row) = self.rows().and_then(|rows| rows.last_mut()) {
                    row.cells.push(String::new());
                }
            }
            Tag::Strong => self.open_bolds += 1,
            Tag::Strikethrough => self.write(struck::MARK),
            _ => {}
        }
    }

    fn inline_html(&mut self, tag: &str) {
        if matches!(
            tag.trim_start_matches(['<', '/']),
            "del>" | "s>" | "strike>"
        ) {
            self.write(struck::MARK);
        } else if tag.starts_with("<br") {
            self.write(" ");
        } else if !tag.starts_with("<!--") {
            // Outside backticks, a placeholder such as <path> reads as a tag.
            self.write(tag);
        }
    }

    /// `<summary>Done when</summary>` gives the label `Done when:`. Other HTML gives nothing.
    fn html_line(&mut self, line: &str) {
        if let Some((_, rest)) = line.split_once("<summary>") {
            let title = rest.split("</").next().unwrap_or_default();
            self.write(&format!("{title}:"));
        }
    }

    fn open(&mut self, kind: Kind, span: Range<usize>) {
        self.blocks.push(Block {
            kind,
            text: String::new(),
            span,
        });
    }

    fn rows(&mut self) -> Option<&mut Vec<Row>> {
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
                if let Some(cell) = rows.last_mut().and_then(|row| row.cells.last_mut()) {
                    cell.push_str(text);
                }
            }
            Kind::Paragraph { is_bold } => {
                *is_bold &= self.open_bolds > 0 || !text.contains(char::is_alphanumeric);
                block.text.push_str(text);
            }
            _ => block.text.push_str(text),
        }
    }
}
