//! A page as plain data, and its three forms: HTML, CSV and Markdown. Users' text stays text in
//! each.

use std::io::{self, Write};

use askama::Template;
use gate_core::{Lang, Text};
use gate_report::{inert, visible, write_sheet};

#[derive(Template)]
#[template(path = "page.html")]
pub(crate) struct Page<'a> {
    pub lang: Lang,
    pub title: String,
    pub subtitle: String,
    pub sections: &'a [PageSection],
}

pub(crate) struct PageSection {
    /// The anchor that links to it.
    pub id: String,
    pub title: String,
    pub blocks: Vec<Block>,
}

pub(crate) enum Block {
    Paragraph(Span),
    Heading(String),
    Figures(Vec<Figure>),
    Table(Table),
}

/// A number that stands out, under its label.
pub(crate) struct Figure {
    pub label: String,
    pub value: Span,
}

pub(crate) struct Table {
    pub head: Vec<String>,
    pub rows: Vec<Row>,
}

pub(crate) struct Row {
    /// The anchor that links to it.
    pub id: Option<String>,
    pub cells: Vec<Cell>,
}

/// Lines, one under another. None is empty.
#[derive(Default)]
pub(crate) struct Cell(pub Vec<Span>);

/// One line of text.
#[derive(Clone)]
pub(crate) struct Span {
    pub text: String,
    /// A path in the pack, or an anchor.
    pub link: Option<String>,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Style {
    Plain,
    /// It never wraps.
    Short,
    Strong,
    Quiet,
    Code,
    Good,
    Warning,
    Bad,
    /// A plain decimal, which each form writes in its own way.
    Number,
}

impl Style {
    /// The text as one line, with its control characters made visible.
    pub fn of(self, text: impl ToString) -> Span {
        Span {
            text: visible(&text.to_string().replace(['\r', '\n'], " ")),
            link: None,
            style: self,
        }
    }

    fn class(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Short => "short",
            Self::Strong => "strong",
            Self::Quiet => "quiet",
            Self::Code => "code",
            Self::Good => "good",
            Self::Warning => "warning",
            Self::Bad => "bad",
            Self::Number => "number",
        }
    }
}

impl Span {
    pub fn linked_to(self, link: impl Into<String>) -> Self {
        Self {
            link: Some(link.into()),
            ..self
        }
    }

    pub fn shown(&self, lang: &Lang) -> String {
        if self.style == Style::Number {
            lang.number(&self.text)
        } else {
            self.text.clone()
        }
    }
}

impl Cell {
    /// Adds a line, unless it is empty.
    pub fn push(&mut self, span: Span) {
        if !span.text.is_empty() {
            self.0.push(span);
        }
    }

    /// A number that stands alone is left ungrouped, so that a spreadsheet reads it as one.
    fn to_csv(&self, lang: Lang) -> String {
        if let [span] = self.0.as_slice()
            && span.style == Style::Number
        {
            return span.text.replace('.', lang.decimal_mark());
        }
        let lines: Vec<String> = self.0.iter().map(|span| span.shown(&lang)).collect();
        inert(&lines.join(" | "))
    }
}

impl Extend<Span> for Cell {
    fn extend<I: IntoIterator<Item = Span>>(&mut self, spans: I) {
        for span in spans {
            self.push(span);
        }
    }
}

impl FromIterator<Span> for Cell {
    fn from_iter<I: IntoIterator<Item = Span>>(spans: I) -> Self {
        let mut cell = Self::default();
        cell.extend(spans);
        cell
    }
}

impl From<Span> for Cell {
    fn from(span: Span) -> Self {
        Self::from_iter([span])
    }
}

impl PageSection {
    pub fn new(id: impl Into<String>, title: impl AsRef<str>) -> Self {
        Self {
            id: id.into(),
            title: visible(title.as_ref()),
            blocks: Vec::new(),
        }
    }

    pub fn paragraph(&mut self, span: Span) {
        self.blocks.push(Block::Paragraph(span));
    }

    /// Adds a table, unless it is empty.
    pub fn table(&mut self, table: Table) {
        if !table.rows.is_empty() {
            self.blocks.push(Block::Table(table));
        }
    }

    /// Adds a table under its heading, unless it is empty.
    pub fn titled_table(&mut self, heading: impl AsRef<str>, table: Table) {
        if !table.rows.is_empty() {
            self.blocks.push(Block::Heading(visible(heading.as_ref())));
            self.blocks.push(Block::Table(table));
        }
    }

    /// If the section has no table, this text replaces all that it holds.
    pub fn if_no_table(&mut self, text: String) {
        let is_table = |block: &Block| matches!(block, Block::Table(_));
        if !self.blocks.iter().any(is_table) {
            self.blocks = vec![Block::Paragraph(Style::Quiet.of(text))];
        }
    }
}

impl Table {
    pub fn new<const N: usize>(
        columns: [Text; N],
        lang: Lang,
        rows: impl IntoIterator<Item = [Cell; N]>,
    ) -> Self {
        let rows = rows.into_iter().map(|cells| Row {
            id: None,
            cells: cells.into(),
        });
        Self {
            head: columns.map(|column| column.get(lang).to_owned()).into(),
            rows: rows.collect(),
        }
    }

    fn is_numeric(&self, column: &usize) -> bool {
        let cells = self.rows.iter().filter_map(|row| row.cells.get(*column));
        cells
            .filter_map(|cell| cell.0.first())
            .any(|span| span.style == Style::Number)
    }

    pub fn write_csv(&self, lang: Lang, out: &mut dyn Write) -> io::Result<()> {
        let rows = self
            .rows
            .iter()
            .map(|row| row.cells.iter().map(|cell| cell.to_csv(lang)).collect());
        write_sheet(std::iter::once(self.head.clone()).chain(rows), lang, out)
    }
}

/// One line of text, in which Markdown sees no markup and no link: `*a* http://b` gives
/// `\*a\* http\://b`.
pub(crate) fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for c in visible(text).chars() {
        if "\\`*_[]<>#|~&!$@".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped.replace("://", "\\://")
}
