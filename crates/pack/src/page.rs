//! A page as plain data, and its three forms: HTML, CSV and Markdown. Users' text stays text in each.

use std::io::{self, Write};

use askama::Template;
use gate_core::Lang;
use gate_report::{inert, visible, write_sheet};

#[derive(Template)]
#[template(path = "page.html")]
pub(crate) struct Page<'a> {
    pub lang: Lang,
    pub title: String,
    pub subtitle: String,
    pub sections: &'a [Section],
}

pub(crate) struct Section {
    pub id: String,
    pub title: String,
    pub blocks: Vec<Block>,
}

pub(crate) enum Block {
    Text(Span),
    Heading(String),
    Figures(Vec<(&'static str, Span)>),
    Table(Table),
}

pub(crate) struct Table {
    pub head: Vec<&'static str>,
    pub rows: Vec<Row>,
}

pub(crate) struct Row {
    pub id: Option<String>,
    pub cells: Vec<Cell>,
}

/// Lines, one under another.
#[derive(Default)]
pub(crate) struct Cell(pub Vec<Span>);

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
    pub fn to(self, link: impl Into<String>) -> Self {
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

impl From<Span> for Cell {
    fn from(span: Span) -> Self {
        Self::from_iter([span])
    }
}

impl FromIterator<Span> for Cell {
    fn from_iter<I: IntoIterator<Item = Span>>(spans: I) -> Self {
        Self(
            spans
                .into_iter()
                .filter(|span| !span.text.is_empty())
                .collect(),
        )
    }
}

impl Section {
    pub fn new(id: impl Into<String>, title: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            title: visible(&title.into()),
            blocks: Vec::new(),
        }
    }

    pub fn text(&mut self, span: Span) {
        self.blocks.push(Block::Text(span));
    }

    /// Adds a table under its heading, unless it is empty.
    pub fn table(&mut self, heading: &str, table: Table) {
        if !table.rows.is_empty() {
            self.blocks
                .extend((!heading.is_empty()).then(|| Block::Heading(visible(heading))));
            self.blocks.push(Block::Table(table));
        }
    }

    /// Says so if there is no table.
    pub fn or_else(mut self, nothing: &str) -> Self {
        if !self
            .blocks
            .iter()
            .any(|block| matches!(block, Block::Table(_)))
        {
            self.blocks = vec![Block::Text(Style::Quiet.of(nothing))];
        }
        self
    }
}

impl Table {
    /// The headings are separated by `|`.
    pub fn new<const N: usize>(
        head: &'static str,
        rows: impl IntoIterator<Item = [Cell; N]>,
    ) -> Self {
        let rows = rows.into_iter().map(|cells| Row {
            id: None,
            cells: cells.into(),
        });
        Self {
            head: head.split('|').collect(),
            rows: rows.collect(),
        }
    }

    fn is_numeric(&self, column: &usize) -> bool {
        self.rows
            .iter()
            .filter_map(|row| row.cells.get(*column)?.0.first())
            .any(|span| span.style == Style::Number)
    }

    pub fn write_csv(&self, lang: Lang, out: &mut dyn Write) -> io::Result<()> {
        let field = |cell: &Cell| match cell.0.as_slice() {
            [
                Span {
                    text,
                    style: Style::Number,
                    ..
                },
            ] => text.replace('.', lang.pick(".", ",")),
            spans => inert(&Vec::from_iter(spans.iter().map(|span| span.shown(&lang))).join(" | ")),
        };
        let head = self.head.iter().map(ToString::to_string).collect();
        write_sheet(
            [head].into_iter().chain(
                self.rows
                    .iter()
                    .map(|row| row.cells.iter().map(field).collect()),
            ),
            lang,
            out,
        )
    }
}

/// One line of text, in which Markdown sees no markup.
pub(crate) fn markdown(text: &str) -> String {
    let escaped = |c: char| {
        "\\`*_[]<>#|~&!$@"
            .contains(c)
            .then_some('\\')
            .into_iter()
            .chain([c])
    };
    visible(text)
        .chars()
        .flat_map(escaped)
        .collect::<String>()
        .replace("://", "\\://")
}
