//! The sections that a caller adds.

use std::{fmt, sync::Arc};

use gate_core::{GateError, Lang, Timestamp};

use super::Contents;
use crate::{
    Entry, Month,
    page::{Cell, PageSection, Row, Style, Table},
};

/// The month's journal, from which a [`Section`] is made.
pub struct Records<'a>(&'a Contents<'a>);

impl<'a> Records<'a> {
    /// Every record of the journal, in the log's order, with its secrets masked. An event that has
    /// a copy in a shared stream comes twice, so choose by [stream](Entry::stream).
    pub fn entries(&self) -> &'a [Entry] {
        self.0.entries
    }

    /// The pack's month.
    pub fn month(&self) -> Month {
        self.0.period.month
    }

    /// The pack's language.
    pub fn lang(&self) -> Lang {
        self.0.lang
    }

    /// An instant as the other sections write it, in the pack's time zone.
    pub fn time(&self, at: Timestamp) -> String {
        self.0.time(at)
    }
}

/// A section of the index: a title, then paragraphs and tables.
///
/// All of it is plain text. Markup is shown as it is written, and secrets are masked.
#[derive(Debug, Clone)]
#[must_use]
pub struct Section {
    title: String,
    parts: Vec<Part>,
}

#[derive(Debug, Clone)]
enum Part {
    Paragraph(String),
    Table {
        columns: Vec<String>,
        rows: Vec<Vec<String>>,
    },
}

impl Section {
    /// A section with nothing under its title.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            parts: Vec::new(),
        }
    }

    /// Adds a paragraph.
    pub fn paragraph(mut self, text: impl Into<String>) -> Self {
        self.parts.push(Part::Paragraph(text.into()));
        self
    }

    /// Adds a table. One with no rows is not shown.
    pub fn table<const N: usize>(
        mut self,
        columns: [impl Into<String>; N],
        rows: impl IntoIterator<Item = [String; N]>,
    ) -> Self {
        self.parts.push(Part::Table {
            columns: columns.map(Into::into).into(),
            rows: rows.into_iter().map(Vec::from).collect(),
        });
        self
    }

    fn on_page(&self, id: String, pack: &Contents<'_>) -> PageSection {
        let span = |text: &String| pack.masked(Style::Plain, text);
        let row = |cells: &Vec<String>| Row {
            id: None,
            cells: cells.iter().map(span).map(Cell::from).collect(),
        };

        let mut section = PageSection::new(id, span(&self.title).text);
        for part in &self.parts {
            match part {
                Part::Paragraph(text) => section.paragraph(span(text)),
                Part::Table { columns, rows } => section.table(Table {
                    head: columns.iter().map(|column| span(column).text).collect(),
                    rows: rows.iter().map(row).collect(),
                }),
            }
        }
        section
    }
}

type MakeSection = dyn Fn(&Records<'_>) -> Result<Section, GateError> + Send + Sync;

/// What [`Request::add_section`](crate::Request::add_section) was given.
#[derive(Clone)]
pub(crate) struct SectionMaker(Arc<MakeSection>);

impl SectionMaker {
    pub fn new(
        make: impl Fn(&Records<'_>) -> Result<Section, GateError> + Send + Sync + 'static,
    ) -> Self {
        Self(Arc::new(make))
    }
}

impl fmt::Debug for SectionMaker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SectionMaker")
    }
}

pub(super) fn sections(pack: &Contents<'_>) -> Result<Vec<PageSection>, GateError> {
    let mut sections = Vec::new();
    for (index, SectionMaker(make)) in pack.request.custom_sections.iter().enumerate() {
        let section = make(&Records(pack))?;
        sections.push(section.on_page(format!("added-{}", index + 1), pack));
    }
    Ok(sections)
}
