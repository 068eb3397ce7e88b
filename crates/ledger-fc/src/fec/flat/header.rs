//! Works out a flat file's form from its first lines, and reports each fault of form once.

use gate_core::say;
use gate_values::DayOrder;

use super::Layout;
use crate::fec::{
    Regime,
    cell::{self, Day},
    faults::{Fault, Faults, Line},
    field::{
        Field::{self, *},
        Fields,
    },
    posting::{Cells, Terms},
    reading::{Part, Year},
    rules::Kind,
    stream::{self, Ending},
    tcd,
};

const SEPARATORS: [u8; 4] = *b"\t|;,";
const MOST_TITLE_LINES: usize = 50;
/// A line with this many legal names is the header.
const FEWEST_NAMES: usize = 3;
/// A first line with no legal name and this many cells is read by position.
const FEWEST_CELLS: usize = 13;

pub(super) struct Form {
    pub(super) layout: Layout,
    pub(super) terms: Terms,
    pub(super) lines_above_data: usize,
    pub(super) ending: Option<Ending>,
    /// The one ending that TCD splits on.
    pub(super) tcd_ending: Ending,
}

pub(super) fn read(part: &Part<'_>, year: &mut Year) -> Form {
    let lines: Vec<(&[u8], Option<Ending>)> = stream::lines(&part.head).collect();
    let (rank, separator) = locate(&lines);
    let (header, ending) = lines.get(rank).copied().unwrap_or_default();
    let (at, faults, regime) = (
        year.lines + rank as Line + 1,
        &mut year.faults,
        part.config.regime,
    );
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
        Some(_) => assign(&names, is_data, regime, part.closing, at, faults),
        None => vec![None],
    };
    report_separator(separator, part.closing, at, faults);
    report_ending(ending, at, faults);

    let lines_above_data = rank + usize::from(!is_data);
    let data = lines.iter().skip(lines_above_data).map(|(line, _)| *line);
    let mut terms = Terms::new(
        part.config,
        regime,
        Fields::of(&Vec::from_iter(layout.columns.iter().flatten().copied())),
        part.closing,
    );
    let sample: Vec<Cells<'_>> = data
        .clone()
        .map(|line| layout.cells(line, &layout.starts(line)))
        .collect();
    (terms.day_order, terms.commas_group) = (day_order(&sample), commas_group(&sample));
    let quoted_header = header
        .split(|byte| *byte == layout.separator)
        .any(|name| name.starts_with(b"\""))
        .then_some(rank);
    let quoted = quoted_header.or_else(|| {
        Some(
            lines_above_data
                + data
                    .clone()
                    .position(|line| quotes_a_figure(line, &layout))?,
        )
    });
    if let Some(rank) = quoted.filter(|_| separator.is_some()) {
        let line = year.lines + rank as Line + 1;
        faults.reject(Kind::QuotedFields, |lang| {
            Fault::new(say!(
                lang,
                "fields are wrapped in double quotes",
                "des champs sont entourés de guillemets"
            ))
            .at(line, None)
        });
    }
    layout.quoted = quoted.is_some() || !b"\t|".contains(&layout.separator);
    Form {
        layout,
        terms,
        lines_above_data,
        ending,
        tcd_ending: tcd_ending(&part.head),
    }
}

/// The header's rank, and its separator if it has one.
fn locate(lines: &[(&[u8], Option<Ending>)]) -> (usize, Option<u8>) {
    let best = |line: &[u8], least: usize, counts: &dyn Fn(&[u8]) -> bool| {
        let score = |separator: u8| {
            line.split(|byte| *byte == separator)
                .filter(|cell| counts(cell))
                .count()
        };
        SEPARATORS
            .into_iter()
            .rev()
            .max_by_key(|separator| score(*separator))
            .filter(|best| score(*best) >= least)
    };
    let is_name = |cell: &[u8]| Field::named(&cell::text(cell::trim(cell, true))).is_some();
    let mut candidates = lines
        .iter()
        .map(|(line, _)| *line)
        .enumerate()
        .take(MOST_TITLE_LINES);
    let named = candidates
        .clone()
        .find_map(|(rank, line)| Some((rank, Some(best(line, FEWEST_NAMES, &is_name)?))));
    let (rank, first) = candidates
        .find(|(_, line)| !cell::trim(line, false).is_empty())
        .unwrap_or_default();
    named.unwrap_or_else(|| (rank, best(first, FEWEST_CELLS, &|_| true)))
}

fn report_title(above: &[(&[u8], Option<Ending>)], lines_before: Line, faults: &mut Faults) {
    if above.is_empty() {
        return;
    }
    let (count, header) = (above.len() as u64, above.len() + 1);
    let is_blank = above
        .iter()
        .all(|(line, _)| cell::trim(line, false).is_empty());
    faults.reject(
        if is_blank {
            Kind::LineBlank
        } else {
            Kind::TitleRow
        },
        |lang| {
            let message = say!(
                lang,
                "the header is on line {header}, not on the first",
                "l'en-tête est en ligne {header}, et non en première ligne"
            );
            Fault::new(message)
                .at(lines_before + 1, None)
                .about("above")
                .times(count)
        },
    );
}

fn report_separator(separator: Option<u8>, closing: Option<Day>, at: Line, faults: &mut Faults) {
    let (english, french) = match separator {
        Some(b';') => (
            "fields are separated by semicolons",
            "les champs sont séparés par des points-virgules",
        ),
        Some(b',') => (
            "fields are separated by commas",
            "les champs sont séparés par des virgules",
        ),
        Some(_) => return,
        None => (
            "no line is a header split by tabs or `|`",
            "aucune ligne n'est un en-tête séparé par des tabulations ou des « | »",
        ),
    };
    faults.tcd.reject_if(
        Kind::Separator,
        separator.is_none() || !tcd::is_lenient(closing),
    );
    faults.raise(Kind::Separator, |lang| {
        Fault::new(lang.pick(english, french).to_owned()).at(at, None)
    });
}

fn report_ending(ending: Option<Ending>, at: Line, faults: &mut Faults) {
    if ending == Some(Ending::CrCrlf) {
        faults.raise(Kind::LineEndingMixed, |lang| {
            let message = say!(
                lang,
                "lines end twice, with CR then CRLF, as in a file converted for Windows a second time",
                "les lignes finissent deux fois, par CR puis CRLF, comme après une seconde conversion pour Windows"
            );
            Fault::new(message).at(at, None)
        });
    }
}

/// The field in each column.
fn assign(
    names: &[&[u8]],
    is_data: bool,
    regime: Regime,
    closing: Option<Day>,
    at: Line,
    faults: &mut Faults,
) -> Vec<Option<Field>> {
    let named: Vec<Option<Field>> = names
        .iter()
        .map(|name| Field::named(&cell::text(name)))
        .collect();
    let has = |field| named.contains(&Some(field));
    if named.iter().flatten().count() < FEWEST_NAMES {
        faults.reject(Kind::HeaderMissingField, |lang| {
            let message = say!(
                lang,
                "no line names the fields as the law does; the columns were read in the legal order",
                "aucune ligne ne porte les noms légaux des champs ; les colonnes ont été lues dans l'ordre légal"
            );
            Fault::new(message).at(at, None)
        });
        let is_sens = |cell: &&[u8]| is_data && matches!(*cell, b"D" | b"C" | b"+1" | b"-1");
        let by_position = regime
            .columns(names.get(Credit as usize).is_some_and(is_sens))
            .map(Some);
        return by_position
            .chain(std::iter::repeat(None))
            .take(names.len())
            .collect();
    }
    let legal: Vec<Field> = regime
        .columns(!(has(Debit) && has(Credit)) && (has(Montant) || has(Sens)))
        .collect();
    let mut columns: Vec<Option<Field>> = Vec::new();
    // The legal fields and the strangers, without repeats.
    let mut sequence = Vec::new();
    for (rank, (name, field)) in names.iter().zip(&named).enumerate() {
        let (name, column) = (cell::shown(name), rank + 1);
        let field = field.filter(|field| legal.contains(field));
        let misspelt = legal
            .get(rank)
            .copied()
            .filter(|due| field.is_none() && !has(*due) && resembles(&name, *due));
        if field.is_some() && columns.contains(&field) {
            faults.raise(Kind::HeaderDuplicateField, |lang| {
                Fault::new(say!(
                    lang,
                    "{name} is repeated in column {column}",
                    "{name} est répété en colonne {column}"
                ))
                .at(at, None)
                .about(&name)
            });
            columns.push(None);
            continue;
        }
        let is_final_separator = name.is_empty() && column == names.len();
        if field.or(misspelt).is_none() && !is_final_separator {
            faults.raise(Kind::HeaderExtraField, |lang| {
                let message = say!(
                    lang,
                    "column {column}, `{name}`, is not a field of the {regime} regime",
                    "la colonne {column}, « {name} », n'est pas un champ du régime {regime}"
                );
                Fault::new(message).at(at, None).about(&name)
            });
        }
        columns.push(field.or(misspelt));
        sequence.push(field);
    }
    let missing = Fields::of(&Vec::from_iter(
        legal.iter().copied().filter(|field| !has(*field)),
    ));
    if missing.is_empty() {
        report_order(&sequence, &legal, at, faults);
    } else {
        faults.tcd.reject_if(
            Kind::HeaderMissingField,
            !tcd::accepts_missing(missing, closing),
        );
        let misspelling = |field| {
            Some(cell::shown(names.get(
                columns.iter().position(|column| *column == Some(field))?,
            )?))
        };
        missing
            .iter()
            .for_each(|field| report_missing(field, misspelling(field), regime, at, faults));
    }
    columns
}

fn resembles(name: &str, field: Field) -> bool {
    strsim::jaro_winkler(&name.to_lowercase(), &field.name().to_lowercase()) > 0.9
}

fn report_missing(
    field: Field,
    misspelling: Option<String>,
    regime: Regime,
    at: Line,
    faults: &mut Faults,
) {
    faults.raise(Kind::HeaderMissingField, |lang| {
        let name = field.name();
        let message = match misspelling {
            Some(found) => say!(
                lang,
                "the header has `{found}` in place of {name}",
                "l'en-tête porte « {found} » au lieu de {name}"
            ),
            None => say!(
                lang,
                "the header lacks {name}, a field of the {regime} regime",
                "il manque à l'en-tête {name}, champ du régime {regime}"
            ),
        };
        Fault::new(message).at(at, field).about(name)
    });
}

fn report_order(sequence: &[Option<Field>], legal: &[Field], at: Line, faults: &mut Faults) {
    if let Some((rank, (_, due))) = sequence
        .iter()
        .zip(legal)
        .enumerate()
        .find(|(_, (found, due))| **found != Some(**due))
    {
        let (name, column) = (due.name(), rank + 1);
        faults.raise(Kind::HeaderOrder, |lang| {
            Fault::new(say!(
                lang,
                "{name} must be column {column}",
                "{name} doit être en colonne {column}"
            ))
            .at(at, *due)
            .about(name)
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

/// Whether cents always follow a point, and never a comma.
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

fn tcd_ending(head: &[u8]) -> Ending {
    let seen = |ending| {
        stream::lines(head.get(..4096).unwrap_or(head)).any(|(_, found)| found == Some(ending))
    };
    match () {
        () if seen(Ending::Crlf) || seen(Ending::CrCrlf) => Ending::Crlf,
        () if seen(Ending::Cr) => Ending::Cr,
        () => Ending::Lf,
    }
}
