//! A chunk's lines: parsed on any thread, then posted in order.

use gate_core::{Lang, say};
use gate_values::Amount;

use super::{header::Dialect, scan::Scan, totals::is_total};
use crate::fec::{
    cell::{self, Day},
    check::{Listener, Year},
    faults::{Fault, Line},
    field::{FIELDS, Field, Field::*, PerField},
    posting::{Cells, Certainty, LineChecker, LineFault, Posting},
    rules::Kind,
    stream::Ending,
    wording,
};

pub(super) struct Chunk<'a> {
    dialect: &'a Dialect,
    checker: LineChecker<'a>,
    rows: Vec<Row<'a>>,
    /// One for each row that has one.
    postings: Vec<Posting<'a>>,
    /// The first line, from 1, whose ending TCD would not see.
    pub(super) unseen_ending: Option<Line>,
}

struct Row<'a> {
    text: &'a [u8],
    ending: Option<Ending>,
    /// How many of the checker's faults are this line's.
    faults: u8,
    has_posting: bool,
}

impl<'a> Chunk<'a> {
    /// The first `skipped` lines are the header and what is above it.
    pub(super) fn parse(
        text: &'a [u8],
        scan: &'a mut Scan,
        dialect: &'a Dialect,
        skipped: usize,
    ) -> Self {
        let layout = &dialect.layout;
        let has_pipes = layout.separator == b'\t' && memchr::memchr(b'|', text).is_some();
        let likely_lines = text.len() / 100;
        let mut chunk = Self {
            dialect,
            checker: LineChecker::new(dialect.requirements),
            rows: Vec::with_capacity(likely_lines),
            postings: Vec::with_capacity(likely_lines),
            unseen_ending: None,
        };

        scan.find(text, layout.separator);
        let in_order = layout.columns_in_order();
        let mut cells = PerField([&[][..]; FIELDS]);
        for (starts, ending) in scan.records(text) {
            let first = starts.first().map_or(0, |at| *at as usize);
            let last = starts.last().map_or(1, |at| *at as usize);
            let line = text.get(first..last - 1).unwrap_or_default();
            let faults_before = chunk.checker.faults.len();
            let postings_before = chunk.postings.len();
            if chunk.rows.len() >= skipped {
                chunk
                    .checker
                    .flag_if(has_pipes && line.contains(&b'|'), Kind::PipeInTabFile, None);
                chunk.checker.flag_if(
                    ending.is_some() && ending != dialect.ending,
                    Kind::LineEndingMixed,
                    None,
                );
                if starts.len() == layout.columns.len() + 1 {
                    layout.cut(text, starts, in_order, &mut cells);
                    if scan.may_be_padded() {
                        layout.trim(&mut cells);
                    }
                    if chunk.is_data(line, &cells) {
                        chunk.postings.push(chunk.checker.check(&cells));
                    }
                } else if let Some(posting) = chunk.read_misaligned(line, text, starts) {
                    chunk.postings.push(posting);
                }
            }
            // Where TCD splits on one byte, a CRLF only leaves the other in a field.
            if ending != Some(dialect.tcd_ending)
                && !matches!(ending, Some(Ending::Crlf | Ending::CrCrlf))
            {
                chunk
                    .unseen_ending
                    .get_or_insert(chunk.rows.len() as Line + 1);
            }
            chunk.rows.push(Row {
                text: line,
                ending,
                faults: (chunk.checker.faults.len() - faults_before) as u8,
                has_posting: chunk.postings.len() > postings_before,
            });
        }
        chunk
    }

    pub(super) fn lines(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    fn is_data(&mut self, line: &[u8], cells: &Cells<'a>) -> bool {
        // Nearly every line passes this test, and skips the slow ones.
        let is_plain = cells[EcritureDate].first().is_some_and(u8::is_ascii_digit)
            && !begins_as_total(cells[JournalCode]);
        is_plain || self.holds_data(line, cells)
    }

    /// Flags a line that is empty, that repeats the header as files joined end to end do, or is a
    /// total or a caption.
    #[cold]
    fn holds_data(&mut self, line: &[u8], cells: &Cells<'a>) -> bool {
        let separator = self.dialect.layout.separator;
        let is_blank = line
            .split(|byte| *byte == separator)
            .all(|cell| cell::trim(cell, true).is_empty());
        let is_undated =
            || Day::lenient(cells[EcritureDate], self.dialect.requirements.day_order).is_none();

        let kind = if is_blank {
            Kind::LineBlank
        } else if is_header(cells) {
            Kind::TitleRow
        } else if is_total(cells) && is_undated() {
            Kind::TotalRow
        } else if self.is_caption(line, cells) {
            Kind::TitleRow
        } else {
            return true;
        };
        self.checker.tcd.reject(kind);
        self.checker.flag(kind, None);
        false
    }

    /// A row of units or of dashes has no figure where an entry must. A shorter line may be a piece
    /// of a label.
    fn is_caption(&self, line: &[u8], cells: &Cells<'_>) -> bool {
        let Dialect {
            layout,
            requirements,
            ..
        } = self.dialect;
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
            && requirements.present.has(EcritureDate)
            && layout.starts(line).len() == layout.columns.len() + 1
    }

    /// A line with the wrong number of separators. Its cells may be out of place, so their faults
    /// are not reported.
    #[inline(never)]
    fn read_misaligned(
        &mut self,
        line: &'a [u8],
        text: &'a [u8],
        starts: &[u32],
    ) -> Option<Posting<'a>> {
        let layout = &self.dialect.layout;
        let requirements = &self.dialect.requirements;
        let requoted = (layout.quoted && line.contains(&b'"')).then(|| layout.starts(line));
        let (text, starts) = requoted
            .as_ref()
            .map_or((text, starts), |starts| (line, starts));
        let cells = layout.cells(text, starts);
        let count = starts.len() - 1;
        let due = layout.columns.len();

        let faults_before = self.checker.faults.len();
        let tcd = self.checker.tcd;
        if !self.is_data(line, &cells) {
            return None;
        }
        let mut posting = self.checker.check(&cells);
        if count == due {
            return Some(posting);
        }
        self.checker.faults.truncate(faults_before);
        self.checker.flag(Kind::LineFieldCount, None);
        let is_padded_by_tcd = count < due && requirements.present.has(Sens);
        if !is_padded_by_tcd {
            self.checker.tcd = tcd;
            self.checker.tcd.reject(Kind::LineFieldCount);
        }

        // The amounts are a fair guess if the dates on both sides of them are in place.
        let reaches = |field| {
            layout
                .columns
                .iter()
                .take(count)
                .any(|column| *column == Some(field))
        };
        let is_date = |field| {
            Day::lawful(cells[field])
                .or_else(|| Day::lenient(cells[field], requirements.day_order))
                .is_some()
        };
        let in_place = (reaches(Credit) || reaches(Sens))
            && is_date(PieceDate)
            && (posting.validated.is_some() || count < due && cells[ValidDate].is_empty());
        posting.certainty = if posting.date.is_none() {
            Certainty::Nothing
        } else if in_place {
            posting.certainty.min(Certainty::Guess)
        } else {
            Certainty::Entry
        };
        if posting.certainty < Certainty::Guess {
            posting.debit = Amount::ZERO;
            posting.credit = Amount::ZERO;
            posting.account = &[];
        }
        Some(Posting {
            account_label: &[],
            aux: &[],
            letter: &[],
            validated: None,
            ..posting
        })
    }

    pub(super) fn post(&self, lines_before: Line, year: &mut Year, listener: Option<Listener<'_>>) {
        year.faults.tcd.extend(self.checker.tcd);
        let mut faults = self.checker.faults.iter();
        let mut postings = self.postings.iter();
        for (row, line) in self.rows.iter().zip(lines_before + 1..) {
            for fault in faults.by_ref().take(row.faults.into()) {
                year.faults.raise_in(fault.kind, fault.field, |lang| {
                    self.describe(*fault, row, lang).at(line, fault.field)
                });
            }
            if row.has_posting
                && let Some(posting) = postings.next()
            {
                year.books.post(posting, line, line, &mut year.faults);
                if let Some(listener) = listener {
                    listener(posting, line);
                }
            }
        }
    }

    fn describe(&self, fault: LineFault, row: &Row<'_>, lang: Lang) -> Fault {
        let layout = &self.dialect.layout;
        let starts = layout.starts(row.text);
        let message = match fault.kind {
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
                "la ligne est un titre ou une ligne d'unités : elle n'a ni date, ni compte, ni \
                 montant"
            ),
            Kind::TotalRow => say!(
                lang,
                "the line is a row of totals",
                "la ligne est une ligne de totaux"
            ),
            Kind::LineFieldCount => {
                let count = starts.len() - 1;
                let due = layout.columns.len();
                say!(
                    lang,
                    "the header has {due} fields, and this line {count}",
                    "l'en-tête a {due} champs, et cette ligne {count}"
                )
            }
            Kind::LineEndingMixed => {
                let [this, due] =
                    [row.ending, self.dialect.ending].map(|ending| ending.map_or("", Ending::name));
                say!(
                    lang,
                    "the line ends with {this}, and the header with {due}",
                    "la ligne finit par {this}, et l'en-tête par {due}"
                )
            }
            _ => {
                return wording::of_line_fault(
                    fault,
                    &layout.cells(row.text, &starts),
                    &self.dialect.requirements,
                    lang,
                );
            }
        };
        Fault::new(message).identified_by(row.text)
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
