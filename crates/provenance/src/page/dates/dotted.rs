//! Whether `1.12.25` is a date. It may as well number a version or a section, so it is one only
//! where something says so.

use gate_values::WordList;

use super::PrintedDate;
use crate::page::{PageText, Rect, Span};

static NUMBERING_WORDS: WordList = WordList::new(include_str!("../../../data/numbering-words.txt"));
static LEADS: WordList = WordList::new(include_str!("../../../data/dotted-date-leads.txt"));
static NAMES: WordList = WordList::new(include_str!("../../../data/date-names.txt"));

/// How far above the first of a column its heading may be.
const MOST_ROWS_UP: usize = 3;
const MOST_CELLS: usize = 50;
const LONGEST_LABEL: usize = 30;

pub(super) fn keep_real_dates(page: &PageText, dates: &mut Vec<PrintedDate>) {
    // Each column with a heading that tells, and whether it is of dates.
    let mut columns = Vec::<(Rect, bool)>::new();
    let mut last_end = None;

    dates.retain(|date| {
        let span = &date.span;
        let is_short = date.is_dotted && !page.before(span.end, 3).is_ascii_digit();
        let follows_date = last_end.is_some_and(|end| span.start <= end + 3);
        let is_date = !is_short || follows_date || is_date(page, span, &mut columns);
        if is_date {
            last_end = Some(span.end);
        }
        is_date
    });
}

fn is_date(page: &PageText, span: &Span, columns: &mut Vec<(Rect, bool)>) -> bool {
    let before = page.folded(span.start.saturating_sub(LONGEST_LABEL)..span.start);
    let label = before.rsplit(|c| *c == '\n' || c.is_ascii_digit()).next();
    let label = String::from_iter(label.unwrap_or_default());
    let mut words = label.rsplit(|c: char| !c.is_alphabetic());
    let last_word = words.find(|word| !word.is_empty()).unwrap_or_default();

    if NUMBERING_WORDS.contains(last_word) {
        return false;
    }
    let is_set_apart = label.trim_end_matches(' ').ends_with([':', '\t']);
    let is_named = names_date(if is_set_apart { &label } else { last_word });
    if is_named || LEADS.contains(last_word) || is_before_time(page, span.end) {
        return true;
    }

    let starts_cell = page.cell_start(span.start) == span.start;
    if starts_cell && let Some(is_of_dates) = column_of(page, span, columns) {
        return is_of_dates;
    }

    // No version starts with a zero. `25.11.25` starts an entry, or ends `Berlin, 25.11.25`.
    let is_padded = span.len() == 8;
    let is_dateline = label.ends_with(", ") && page.at(span.end) == '\n';
    is_padded && (page.at(span.start) == '0' || page.before(span.start, 1) == '\n' || is_dateline)
}

/// `Date de facture` and `Lieferdatum` do, and `Update` does not.
pub(crate) fn names_date(folded: &str) -> bool {
    let mut words = folded.split(|c: char| !c.is_alphabetic());
    words.any(|word| matches!(word, "date" | "dates" | "dated" | "data" | "due"))
        || NAMES.iter().any(|name| folded.contains(name))
}

/// As in `25.11.25 14:05`.
pub(super) fn is_before_time(page: &PageText, end: usize) -> bool {
    let start = end + usize::from(page.at(end) == ',');
    matches!(
        page.following(start, 6),
        [' ' | '\t', '0'..='2', '0'..='9', ':', '0'..='5', '0'..='9']
            | [' ' | '\t', '0'..='9', ':', '0'..='5', '0'..='9', _]
    )
}

/// Whether it stands under `Date`, or under a heading such as `Version`. `None` if under neither.
fn column_of(page: &PageText, span: &Span, columns: &mut Vec<(Rect, bool)>) -> Option<bool> {
    let own = page.extent(span);
    let row = page.row(span.start);
    for above in (row.saturating_sub(MOST_ROWS_UP)..row).rev() {
        let mut line = page.folded(page.row_span(above)).iter().take(1000);
        if line.any(char::is_ascii_digit) {
            continue;
        }

        let mut cells = page.cells(above).take(MOST_CELLS);
        if let Some(cell) = cells.find(|cell| page.extent(cell).is_aligned_with(&own)) {
            let heading = String::from_iter(page.folded(cell));
            if names_date(&heading) || NUMBERING_WORDS.contains(&heading) {
                columns.push((own, names_date(&heading)));
                break;
            }
        }
    }

    let mut latest = columns.iter().rev().take(MOST_CELLS);
    let (_, is_of_dates) = latest.find(|(column, _)| column.is_aligned_with(&own))?;
    Some(*is_of_dates)
}
