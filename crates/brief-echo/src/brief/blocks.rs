//! Markdown as a flat list of blocks, with no markup but backticks and the marks of struck-out
//! text.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{
    lines::{continues_scenario, opens_scenario},
    split_leading, struck,
};
use crate::markup::literal_delimiter;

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
        /// In a numbered list.
        number: Option<u64>,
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
    /// Where the brief has each line of the text after the first.
    breaks: Vec<usize>,
}

impl Block {
    pub(super) fn is_heading(&self) -> bool {
        matches!(self.kind, Kind::Heading(_))
    }

    pub(super) fn is_task(&self) -> bool {
        matches!(self.kind, Kind::Item { is_task: true, .. })
    }

    /// Those of the blocks below it that are under this heading, or nested in this item.
    pub(super) fn body<'a>(&self, below: &'a [Self]) -> &'a [Self] {
        let held = below.iter().take_while(|next| self.kind.holds(&next.kind));
        below.split_at(held.count()).0
    }

    pub(super) fn span_with(&self, body: &[Self]) -> Range<usize> {
        let end = body.last().map_or(0, |last| last.span.end);
        self.span.start..self.span.end.max(end)
    }

    /// Where the brief has these lines of the text, which count from 0.
    pub(super) fn span_of_lines(&self, first: usize, last: usize) -> Range<usize> {
        let start = first.checked_sub(1).and_then(|line| self.breaks.get(line));
        let start = start.copied().unwrap_or(self.span.start);
        let end = self.breaks.get(last).copied().unwrap_or(self.span.end);
        start..end.max(start)
    }

    /// The end of its text, as a paragraph.
    pub(super) fn tail(&self, end: &str) -> Self {
        let start = self.text.strip_suffix(end).unwrap_or_default();
        let skipped = start.matches('\n').count();
        Self {
            kind: Kind::Paragraph { is_bold: false },
            text: end.to_owned(),
            span: self.span_of_lines(skipped, usize::MAX),
            breaks: self.breaks.iter().skip(skipped).copied().collect(),
        }
    }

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

/// All that the blocks say, on one line.
pub(super) fn text(blocks: &[Block]) -> String {
    let mut pieces = Vec::new();
    for block in blocks {
        match &block.kind {
            Kind::Table(rows) => {
                pieces.extend(
                    rows.iter()
                        .flat_map(|row| &row.cells)
                        .map(|cell| cell.trim()),
                );
            }
            _ => pieces.push(block.text.trim()),
        }
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces.join(" ")
}

/// `base` is added to every offset.
pub(super) fn parse(markdown: &str, base: usize) -> Vec<Block> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    let mut builder = Builder::default();
    for (event, span) in Parser::new_ext(markdown, options).into_offset_iter() {
        builder.write(literal_mark(&event, markdown, &span));
        let source = markdown.get(span.clone()).unwrap_or_default();
        builder.add(event, span.start + base..span.end + base, source);
    }
    join_steps(builder.blocks)
}

/// The stars of `2*3*4`, which Markdown takes for emphasis.
fn literal_mark<'a>(event: &Event<'_>, markdown: &'a str, span: &Range<usize>) -> &'a str {
    match event {
        Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => {
            literal_delimiter(markdown, span, 1)
        }
        Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => {
            literal_delimiter(markdown, span, 2)
        }
        _ => "",
    }
}

/// `Given …`, `When …` and `Then …` are one paragraph, even with blank lines between them.
fn join_steps(mut blocks: Vec<Block>) -> Vec<Block> {
    blocks.dedup_by(|next, above| {
        let is_next_step = next.is_paragraph()
            && above.is_paragraph()
            && opens_scenario(&above.text)
            && continues_scenario(&next.text);
        if is_next_step {
            above.text.extend(["\n", &next.text]);
            above.breaks.push(next.span.start);
            above.breaks.append(&mut next.breaks);
            above.span.end = next.span.end;
        }
        is_next_step
    });
    blocks
}

#[derive(Default)]
struct Builder {
    blocks: Vec<Block>,
    open_items: usize,
    /// The last number of each list that is open.
    numbers: Vec<Option<u64>>,
    open_bolds: usize,
}

impl Builder {
    fn add(&mut self, event: Event<'_>, span: Range<usize>, source: &str) {
        match event {
            Event::Start(Tag::List(_)) => self.numbers.push(None),
            Event::End(TagEnd::List(_)) => drop(self.numbers.pop()),
            Event::Start(Tag::Item) => self.start_item(span, source),
            Event::Start(tag) => self.start(&tag, span),
            Event::End(TagEnd::Item) => self.open_items = self.open_items.saturating_sub(1),
            Event::End(TagEnd::Strong) => self.open_bolds = self.open_bolds.saturating_sub(1),
            Event::End(TagEnd::Strikethrough) => self.write(struck::MARK),
            Event::Text(text) => self.write_lines(&text, span.start),
            Event::Code(code) => self.write(&format!("`{code}`")),
            Event::SoftBreak | Event::HardBreak => {
                self.write_lines("\n", span.end.saturating_sub(1))
            }
            Event::InlineHtml(tag) => self.inline_html(&tag),
            Event::Html(line) => self.html_line(&line),
            Event::TaskListMarker(_) => {
                let kind = self.blocks.last_mut().map(|item| &mut item.kind);
                if let Some(Kind::Item { is_task, .. }) = kind {
                    *is_task = true;
                }
            }
            _ => {}
        }
    }

    /// An item has the number that was typed, since plans cite that. `1.` on every line counts up.
    fn start_item(&mut self, span: Range<usize>, source: &str) {
        let (digits, _) = split_leading(source.trim_start(), |c| c.is_ascii_digit());
        let mut number = digits.parse::<u64>().ok();
        if let Some(last) = self.numbers.last_mut() {
            if let (Some(typed), Some(above)) = (number, *last) {
                number = Some(typed.max(above + 1));
            }
            *last = number;
        }

        self.open_items += 1;
        let item = Kind::Item {
            depth: self.open_items,
            is_task: false,
            number,
        };
        self.open(item, span);
    }

    /// Within an item, any other block is more of the item's text.
    fn start(&mut self, tag: &Tag, span: Range<usize>) {
        let is_in_item = self.open_items > 0;
        match tag {
            Tag::Paragraph | Tag::CodeBlock(_) | Tag::Table(_) if is_in_item => {
                self.write_lines("\n", span.start.saturating_sub(1));
            }
            Tag::TableCell if is_in_item => self.write(" "),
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
            breaks: Vec::new(),
        });
    }

    fn rows(&mut self) -> Option<&mut Vec<Row>> {
        match &mut self.blocks.last_mut()?.kind {
            Kind::Table(rows) => Some(rows),
            _ => None,
        }
    }

    /// `offset` is where the brief has the text.
    fn write_lines(&mut self, text: &str, offset: usize) {
        if let Some(block) = self.blocks.last_mut() {
            if block.kind == Kind::Code && block.text.is_empty() {
                block.span.start = offset;
            }
            let ends = text.match_indices('\n');
            block
                .breaks
                .extend(ends.map(|(index, _)| offset + index + 1));
        }
        self.write(text);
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
