//! A chunk's lines: parsed on any thread, then posted in order.

use gate_core::{Lang, say};
use gate_values::Amount;

use super::{header::Form, scan::Scan, totals::is_total};
use crate::fec::{
    cell::{self, Day},
    faults::{Fault, Line},
    field::{Field, Field::*},
    posting::{Cells, Inspector, Mark, Posting, Trust},
    reading::Year,
    rules::Kind,
    stream::Ending,
    wording,
};

pub(super) struct Chunk<'a> {
    form: &'a Form,
    inspector: Inspector<'a>,
    rows: Vec<Row<'a>>,
    /// The first line, from 1, whose ending TCD would not see.
    pub(super) glued: Option<Line>,
}

struct Row<'a> {
    text: &'a [u8],
    ending: Option<Ending>,
    /// How many of the inspector's marks are this line's.
    marks: u8,
    posting: Option<Posting<'a>>,
}

impl<'a> Chunk<'a> {
    /// The first `skipped` lines are the header and what is above it.
    pub(super) fn parse(
        text: &'a [u8],
        scan: &'a mut Scan,
        form: &'a Form,
        skipped: usize,
    ) -> Self {
        let layout = &form.layout;
        let has_pipes = layout.separator == b'\t' && memchr::memchr(b'|', text).is_some();
        let rows = Vec::with_capacity(text.len() / 100);
        let mut chunk = Self {
            form,
            inspector: Inspector::new(form.terms),
            rows,
            glued: None,
        };
        for (starts, ending) in scan.records(text, layout.separator) {
            let (first, last) = (
                starts.first().map_or(0, |at| *at as usize),
                starts.last().map_or(1, |at| *at as usize),
            );
            let line = text.get(first..last - 1).unwrap_or_default();
            let marks = chunk.inspector.marks.len();
            let posting = if chunk.rows.len() < skipped {
                None
            } else {
                chunk.inspector.mark_if(
                    has_pipes && line.contains(&b'|'),
                    Kind::PipeInTabFile,
                    None,
                );
                chunk.inspector.mark_if(
                    ending.is_some() && ending != form.ending,
                    Kind::LineEndingMixed,
                    None,
                );
                if starts.len() == layout.columns.len() + 1 {
                    chunk.read(line, &layout.cells(text, starts))
                } else {
                    chunk.read_odd(line, text, starts)
                }
            };
            // Where TCD splits on one byte, a CRLF only leaves the other in a field.
            if ending != Some(form.tcd_ending)
                && !matches!(ending, Some(Ending::Crlf | Ending::CrCrlf))
            {
                chunk.glued.get_or_insert(chunk.rows.len() as Line + 1);
            }
            chunk.rows.push(Row {
                text: line,
                ending,
                marks: (chunk.inspector.marks.len() - marks) as u8,
                posting,
            });
        }
        chunk
    }

    pub(super) fn lines(&self) -> usize {
        self.rows.len()
    }

    #[inline]
    fn read(&mut self, line: &[u8], cells: &Cells<'a>) -> Option<Posting<'a>> {
        let is_plain = cells[EcritureDate].first().is_some_and(u8::is_ascii_digit)
            && !begins_as_total(cells[JournalCode]);
        let is_data = is_plain || self.holds_data(line, cells);
        is_data.then(|| self.inspector.inspect(cells))
    }

    /// Marks a line that is empty, that repeats the header as files joined end to end do, or is a total or a caption.
    fn holds_data(&mut self, line: &[u8], cells: &Cells<'a>) -> bool {
        let kind = match () {
            () if line
                .split(|byte| *byte == self.form.layout.separator)
                .all(|cell| cell::trim(cell, true).is_empty()) =>
            {
                Kind::LineBlank
            }
            () if is_header(cells) => Kind::TitleRow,
            () if is_total(cells)
                && Day::lenient(cells[EcritureDate], self.form.terms.day_order).is_none() =>
            {
                Kind::TotalRow
            }
            () if self.is_caption(line, cells) => Kind::TitleRow,
            () => return true,
        };
        self.inspector.tcd.reject(kind);
        self.inspector.mark_if(true, kind, None);
        false
    }

    /// A row of units or of dashes has no figure where an entry must. A shorter line may be a piece of a label.
    fn is_caption(&self, line: &[u8], cells: &Cells<'_>) -> bool {
        let Form { layout, terms, .. } = self.form;
        let figures = [
            EcritureNum,
            EcritureDate,
            CompteNum,
            PieceDate,
            ValidDate,
            Debit,
            Credit,
            Montant,
        ];
        !figures.into_iter().any(|field| has_digit(cells[field]))
            && terms.present.has(EcritureDate)
            && layout.starts(line).len() == layout.columns.len() + 1
    }

    /// A line with the wrong number of separators. Its cells may be out of place, so their faults are not reported.
    fn read_odd(&mut self, line: &'a [u8], text: &'a [u8], starts: &[u32]) -> Option<Posting<'a>> {
        let (layout, terms) = (&self.form.layout, &self.form.terms);
        let requoted = (layout.quoted && line.contains(&b'"')).then(|| layout.starts(line));
        let (text, starts) = requoted
            .as_ref()
            .map_or((text, starts), |starts| (line, starts));
        let (cells, count, due) = (
            layout.cells(text, starts),
            starts.len() - 1,
            layout.columns.len(),
        );
        let (marks, tcd) = (self.inspector.marks.len(), self.inspector.tcd);
        let mut posting = self.read(line, &cells)?;
        if count == due {
            return Some(posting);
        }
        self.inspector.marks.truncate(marks);
        self.inspector.mark_if(true, Kind::LineFieldCount, None);
        let is_padded_by_tcd = count < due && terms.present.has(Sens);
        if !is_padded_by_tcd {
            self.inspector.tcd = tcd;
            self.inspector.tcd.reject(Kind::LineFieldCount);
        }
        let reaches = |field| {
            layout
                .columns
                .iter()
                .take(count)
                .any(|column| *column == Some(field))
        };
        let is_date = |field| {
            Day::lawful(cells[field])
                .or_else(|| Day::lenient(cells[field], terms.day_order))
                .is_some()
        };
        let in_place = (reaches(Credit) || reaches(Sens))
            && is_date(PieceDate)
            && (posting.validated.is_some() || count < due && cells[ValidDate].is_empty());
        posting.trust = match () {
            () if posting.date.is_none() => Trust::Nothing,
            () if in_place => posting.trust.min(Trust::Guess),
            () => Trust::Entry,
        };
        if posting.trust < Trust::Guess {
            (posting.debit, posting.credit, posting.account) = (Amount::ZERO, Amount::ZERO, &[]);
        }
        Some(Posting {
            account_label: &[],
            aux: &[],
            letter: &[],
            validated: None,
            ..posting
        })
    }

    pub(super) fn post(&self, lines_before: Line, year: &mut Year) {
        year.faults.tcd.extend(self.inspector.tcd);
        let mut marks = self.inspector.marks.iter();
        for (row, line) in self.rows.iter().zip(lines_before + 1..) {
            for mark in marks.by_ref().take(row.marks.into()) {
                year.faults.raise(mark.kind, |lang| {
                    self.describe(*mark, row, lang).at(line, mark.field)
                });
            }
            if let Some(posting) = &row.posting {
                year.books.post(posting, line, line, &mut year.faults);
            }
        }
    }

    fn describe(&self, mark: Mark, row: &Row<'_>, lang: Lang) -> Fault {
        let layout = &self.form.layout;
        let starts = layout.starts(row.text);
        let message = match mark.kind {
            Kind::LineBlank => say!(lang, "the line is blank", "la ligne est vide"),
            Kind::TitleRow if is_header(&layout.cells(row.text, &starts)) => {
                say!(
                    lang,
                    "the line is a second header",
                    "la ligne est un second en-tête"
                )
            }
            Kind::TitleRow => say!(
                lang,
                "the line is a caption or a row of units: it has no date, account or amount",
                "la ligne est un titre ou une ligne d'unités : elle n'a ni date, ni compte, ni montant"
            ),
            Kind::TotalRow => say!(
                lang,
                "the line is a row of totals",
                "la ligne est une ligne de totaux"
            ),
            Kind::LineFieldCount => {
                let (count, due) = (starts.len() - 1, layout.columns.len());
                say!(
                    lang,
                    "the header has {due} fields, and this line {count}",
                    "l'en-tête a {due} champs, et cette ligne {count}"
                )
            }
            Kind::LineEndingMixed => {
                let [this, due] =
                    [row.ending, self.form.ending].map(|ending| ending.map_or("", Ending::name));
                say!(
                    lang,
                    "the line ends with {this}, and the header with {due}",
                    "la ligne finit par {this}, et l'en-tête par {due}"
                )
            }
            _ => {
                return wording::of_mark(
                    mark,
                    &layout.cells(row.text, &starts),
                    &self.form.terms,
                    lang,
                );
            }
        };
        Fault::new(message).about(row.text)
    }
}

/// "Total" or "Totaux".
fn begins_as_total(cell: &[u8]) -> bool {
    cell.first_chunk::<4>()
        .is_some_and(|start| start.eq_ignore_ascii_case(b"tota"))
}

fn has_digit(cell: &[u8]) -> bool {
    cell.iter().any(u8::is_ascii_digit)
}

fn is_header(cells: &Cells<'_>) -> bool {
    Field::named(&cell::text(cells[EcritureDate])) == Some(EcritureDate)
}
