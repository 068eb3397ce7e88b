//! Works out a flat file's form from its first lines, and reports each fault of form once.

use gate_core::{Text, say};
use gate_values::DayOrder;

use super::{
    Layout,
    columns::{self, FEWEST_NAMES},
};
use crate::fec::{
    cell::{self, Day},
    check::{Part, Year},
    faults::{Fault, Faults, Line},
    field::{
        Field::{self, *},
        Fields,
    },
    posting::{Cells, Requirements},
    rules::Kind,
    stream::{self, Ending},
    tcd,
};

const SEPARATORS: [u8; 4] = *b"\t|;,";
const MOST_TITLE_LINES: usize = 50;
/// A first line with no legal name and this many cells is read by position.
const FEWEST_CELLS: usize = 13;

pub(super) struct Dialect {
    pub(super) layout: Layout,
    pub(super) requirements: Requirements,
    pub(super) lines_above_data: usize,
    pub(super) ending: Option<Ending>,
    /// The one ending that TCD splits on.
    pub(super) tcd_ending: Ending,
}

pub(super) fn read(part: &Part<'_>, year: &mut Year) -> Dialect {
    let lines: Vec<(&[u8], Option<Ending>)> = stream::lines(&part.head).collect();
    let (rank, separator) = locate(&lines);
    let (header, ending) = lines.get(rank).copied().unwrap_or_default();
    let at = year.lines + rank as Line + 1;
    let faults = &mut year.faults;
    let regime = part.config.regime;
    report_title(lines.get(..rank).unwrap_or_default(), year.lines, faults);

    let mut layout = Layout {
        separator: separator.unwrap_or(b'\t'),
        quoted: true,
        columns: Vec::new(),
    };
    let names = layout.split(header);
    let is_data = names
        .get(EcritureDate as usize)
        .is_some_and(|cell| Day::lenient(cell, DayOrder::DayFirst).is_some());
    layout.columns = match separator {
        Some(_) => columns::assign(&names, is_data, regime, part.closing, at, faults),
        None => vec![None],
    };
    report_separator(separator, part.closing, at, faults);
    report_ending(ending, at, faults);

    let lines_above_data = rank + usize::from(!is_data);
    let data = lines.iter().skip(lines_above_data).map(|(line, _)| *line);
    let present = layout.columns.iter().flatten().copied().collect();
    let mut requirements = Requirements::new(part.config, regime, present, part.closing);
    let sample: Vec<Cells<'_>> = data
        .clone()
        .map(|line| layout.cells(line, &layout.starts(line)))
        .collect();
    requirements.day_order = day_order(&sample);
    requirements.commas_group = commas_group(&sample);

    let has_quoted_name = header
        .split(|byte| *byte == layout.separator)
        .any(|name| name.starts_with(b"\""));
    let quoted = if has_quoted_name {
        Some(rank)
    } else {
        let first = data.clone().position(|line| quotes_a_figure(line, &layout));
        first.map(|first| lines_above_data + first)
    };
    if let Some(rank) = quoted
        && separator.is_some()
    {
        report_quotes(year.lines + rank as Line + 1, faults);
    }
    layout.quoted = quoted.is_some() || !b"\t|".contains(&layout.separator);
    Dialect {
        layout,
        requirements,
        lines_above_data,
        ending,
        tcd_ending: tcd_ending(&part.head),
    }
}

/// The header's rank, and its separator if it has one. It is the first line with legal names, or
/// else the first that is not blank.
fn locate(lines: &[(&[u8], Option<Ending>)]) -> (usize, Option<u8>) {
    let candidates = || {
        lines
            .iter()
            .map(|(line, _)| *line)
            .enumerate()
            .take(MOST_TITLE_LINES)
    };
    let is_name = |cell: &[u8]| Field::named(&cell::text(cell::trim(cell, true))).is_some();
    for (rank, line) in candidates() {
        if let Some(separator) = best_separator(line, FEWEST_NAMES, is_name) {
            return (rank, Some(separator));
        }
    }

    let (rank, first) = candidates()
        .find(|(_, line)| !cell::trim(line, false).is_empty())
        .unwrap_or_default();
    (rank, best_separator(first, FEWEST_CELLS, |_| true))
}

/// The separator that gives the most cells that count, if there are enough. The lawful ones win a
/// tie.
fn best_separator(line: &[u8], fewest: usize, counts: impl Fn(&[u8]) -> bool) -> Option<u8> {
    let score = |separator: &u8| {
        line.split(|byte| byte == separator)
            .filter(|cell| counts(cell))
            .count()
    };
    let best = SEPARATORS.into_iter().rev().max_by_key(score)?;
    (score(&best) >= fewest).then_some(best)
}

fn report_quotes(at: Line, faults: &mut Faults) {
    faults.reject(Kind::QuotedFields, |lang| {
        let message = say!(
            lang,
            "fields are wrapped in double quotes",
            "des champs sont entourés de guillemets"
        );
        Fault::new(message).at(at, None)
    });
}

fn report_title(above: &[(&[u8], Option<Ending>)], lines_before: Line, faults: &mut Faults) {
    if above.is_empty() {
        return;
    }
    let count = above.len() as u64;
    let header = above.len() + 1;
    let is_blank = above
        .iter()
        .all(|(line, _)| cell::trim(line, false).is_empty());
    let kind = if is_blank {
        Kind::LineBlank
    } else {
        Kind::TitleRow
    };
    faults.reject(kind, |lang| {
        let message = say!(
            lang,
            "the header is on line {header}, not on the first",
            "l'en-tête est en ligne {header}, et non en première ligne"
        );
        Fault::new(message)
            .at(lines_before + 1, None)
            .identified_by("above")
            .times(count)
    });
}

fn report_separator(separator: Option<u8>, closing: Option<Day>, at: Line, faults: &mut Faults) {
    let message = match separator {
        Some(b';') => Text::new(
            "fields are separated by semicolons",
            "les champs sont séparés par des points-virgules",
        ),
        Some(b',') => Text::new(
            "fields are separated by commas",
            "les champs sont séparés par des virgules",
        ),
        Some(_) => return,
        None => Text::new(
            "no line is a header split by tabs or `|`",
            "aucune ligne n'est un en-tête séparé par des tabulations ou des « | »",
        ),
    };
    faults.tcd.reject_if(
        Kind::Separator,
        separator.is_none() || !tcd::is_lenient(closing),
    );
    faults.raise(Kind::Separator, |lang| {
        Fault::new(message.get(lang).to_owned()).at(at, None)
    });
}

fn report_ending(ending: Option<Ending>, at: Line, faults: &mut Faults) {
    if ending == Some(Ending::CrCrlf) {
        faults.raise(Kind::LineEndingMixed, |lang| {
            let message = say!(
                lang,
                "lines end twice, with CR then CRLF, as in a file converted for Windows a second \
                 time",
                "les lignes finissent deux fois, par CR puis CRLF, comme après une seconde \
                 conversion pour Windows"
            );
            Fault::new(message).at(at, None)
        });
    }
}

/// A label may lawfully begin with a quote. A date or an amount has one only from a spreadsheet.
fn quotes_a_figure(line: &[u8], layout: &Layout) -> bool {
    let figures = Fields::of(&[
        EcritureDate,
        PieceDate,
        ValidDate,
        Debit,
        Credit,
        Montant,
        Sens,
    ]);
    let cells = || line.split(|byte| *byte == layout.separator);
    let is_quoted = |(cell, field): (&[u8], &Option<Field>)| {
        field.is_some_and(|field| figures.has(field)) && matches!(cell, [b'"', .., b'"'])
    };
    let is_wrapped = matches!(line, [b'"', .., b'"']);
    // With commas, the quotes around an amount follow from the separator.
    layout.separator != b','
        && cells().count() == layout.columns.len()
        && (is_wrapped || cells().zip(&layout.columns).any(is_quoted))
}

/// Whether cents always follow a point, and never a comma. Beside `12.50`, `9,000` is nine
/// thousand.
fn commas_group(sample: &[Cells<'_>]) -> bool {
    let amounts = || {
        sample
            .iter()
            .flat_map(|cells| [Debit, Credit, Montant].map(|field| cells[field]))
    };
    let marks_cents =
        |mark: u8| amounts().any(|amount| amount.iter().rev().take(3).any(|byte| *byte == mark));
    marks_cents(b'.') && !marks_cents(b',')
}

fn day_order(sample: &[Cells<'_>]) -> DayOrder {
    let dates = sample
        .iter()
        .flat_map(|cells| [EcritureDate, PieceDate, DateLet, ValidDate].map(|field| cells[field]));
    DayOrder::infer(dates.filter_map(|date| str::from_utf8(date).ok()))
        .unwrap_or(DayOrder::DayFirst)
}

/// TCD chooses its line ending from the first 4096 bytes.
fn tcd_ending(head: &[u8]) -> Ending {
    let seen = |ending| {
        stream::lines(head.get(..4096).unwrap_or(head)).any(|(_, found)| found == Some(ending))
    };
    if seen(Ending::Crlf) || seen(Ending::CrCrlf) {
        Ending::Crlf
    } else if seen(Ending::Cr) {
        Ending::Cr
    } else {
        Ending::Lf
    }
}
