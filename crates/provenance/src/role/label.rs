//! The label of a value: the words before it in its cell, in the cell to its left, or in the cell above.

use super::cues::Cues;
use crate::sheet::{Cell, Sheet, Span};

/// A longer cell is a sentence, and labels nothing outside itself.
const MOST_WORDS: usize = 8;
const MOST_ROWS_UP: usize = 8;
/// Enough for the sum under a few rates of VAT. A longer column is one of items.
const MOST_STACKED: usize = 4;
const MOST_CELLS: usize = 50;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Beside,
    Above,
    /// At the head of a column that has other values.
    Column,
}

#[derive(Debug, Clone)]
pub(super) struct Label<T> {
    pub meaning: T,
    pub side: Side,
    pub span: Span,
}

fn is_short(sheet: &Sheet, span: &Span) -> bool {
    sheet
        .folded(span.clone())
        .split(|letter| *letter == ' ')
        .filter(|word| word.len() > 2)
        .count()
        <= MOST_WORDS
}

/// The end of a cell's text, after its last value or sentence.
fn tail(sheet: &Sheet, cell: Span, is_value: impl Fn(usize) -> bool) -> Span {
    let ends_sentence = |at: usize| matches!(sheet.folded(at.saturating_sub(9)..at + 1), [.., ';' | '|'] | [.., ' ', '-', ' '] if at + 4 < cell.end);
    let earliest = cell.start.max(cell.end.saturating_sub(80));
    (earliest..cell.end)
        .rev()
        .find(|at| is_value(*at) || ends_sentence(*at))
        .map_or(earliest, |at| at + 1)..cell.end
}

/// The nearest label to which `read` gives a meaning. `is_value` tells where another value of this kind stands.
pub(super) fn of<T>(
    sheet: &Sheet,
    value: &Span,
    is_value: impl Fn(usize) -> bool,
    read: impl Fn(Cues) -> Option<T>,
) -> Option<Label<T>> {
    let label = |span: Span, side| {
        Some(Label {
            meaning: read(Cues::of(sheet.folded(span.clone())))?,
            side,
            span,
        })
    };
    let (row, start) = (sheet.row(value.start), sheet.cell_start(value.start));
    let own = tail(sheet, start..value.start, &is_value);
    if sheet.has_words(&own) {
        return label(own, Side::Beside);
    }
    let cells = Vec::from_iter(sheet.cells(row).take(MOST_CELLS));
    let (before, after) = cells.split_at(cells.partition_point(|cell| cell.end < value.start));
    let worded = before.iter().rposition(|cell| sheet.has_words(cell));
    let left = worded.and_then(|rank| before.get(rank)).filter(|cell| {
        is_short(sheet, cell)
            && (!is_value(cell.end - 1) || sheet.folded((*cell).clone()).contains(&'%'))
    });
    // In a row of values, the heads of the columns say more than the row's.
    let is_in_row = |cell: &&Span| is_value(cell.start);
    let has_earlier = own.start > start
        || before
            .iter()
            .skip(worded.map_or(0, |rank| rank + 1))
            .any(|cell| is_in_row(&cell));
    let rest_of_cell = value.end + 1..after.first().map_or(0, |cell| cell.end);
    let has_later = after
        .iter()
        .skip(1)
        .take_while(|cell| !sheet.has_words(cell))
        .any(|cell| is_in_row(&cell))
        || !rest_of_cell.is_empty() && is_value(rest_of_cell.start);
    let beside = || label(left?.clone(), Side::Beside);
    let above = || head(sheet, value, &is_value).and_then(|(span, side)| label(span, side));
    match (has_earlier, has_later) {
        (false, false) => beside().or_else(above),
        (true, false) => above().or_else(|| {
            beside().map(|label| Label {
                side: Side::Above,
                ..label
            })
        }),
        (_, true) => above(),
    }
}

/// The first cell with words above the value.
fn head(sheet: &Sheet, value: &Span, is_value: impl Fn(usize) -> bool) -> Option<(Span, Side)> {
    let ([left, mut top, right, bottom], row) = (sheet.extent(value), sheet.row(value.start));
    let height = bottom - top;
    let mut below = sheet
        .placed_cells(row + 1)
        .iter()
        .take(MOST_CELLS)
        .take_while(|cell| !cell.has_words);
    let mut stacked = 0;
    let is_under = |[other_left, other_top, other_right, _]: [f32; 4]| {
        other_left < right && other_right > left && other_top - bottom < height
    };
    let mut side = if below.any(|cell| is_under(cell.place) && is_value(cell.span.start)) {
        Side::Column
    } else {
        Side::Above
    };
    for row in (row.saturating_sub(MOST_ROWS_UP)..row).rev() {
        let overlap = |other: &Cell| right.min(other.place[2]) - left.max(other.place[0]);
        let near = sheet
            .placed_cells(row)
            .iter()
            .take(MOST_CELLS)
            .filter(|cell| overlap(cell) > -height);
        let Some(Cell {
            place,
            span: cell,
            has_words,
        }) = near.max_by(|a, b| overlap(a).total_cmp(&overlap(b)))
        else {
            continue;
        };
        if top - place[3] > 4.0 * height {
            return None;
        } else if *has_words {
            let is_label = is_short(sheet, cell) && !cell.clone().any(&is_value);
            return is_label.then(|| (cell.clone(), side));
        }
        let is_stacked = is_value(cell.start);
        (top, side, stacked) = (
            place[1],
            if is_stacked { Side::Column } else { side },
            stacked + usize::from(is_stacked),
        );
        if stacked > MOST_STACKED {
            return None;
        }
    }
    None
}

/// The heading of the block that a value stands in, such as "Customer", and how many lines up it is.
pub(super) fn block<T>(
    sheet: &Sheet,
    value: &Span,
    read: impl Fn(Cues) -> Option<T>,
) -> Option<(Label<T>, usize)> {
    let row = sheet.row(value.start);
    let own = sheet.cell_start(value.start);
    let lead = sheet
        .cells(row)
        .take(MOST_CELLS)
        .take_while(|cell| cell.end < own)
        .last()
        .filter(|_| own == value.start);
    let [left, mut top, right, bottom] =
        sheet.extent(&(lead.map_or(own, |cell| cell.start)..value.end));
    let (height, mut lines) = (bottom - top, 0);
    for row in (row.saturating_sub(25)..row).rev() {
        let cells = sheet.placed_cells(row).iter().take(MOST_CELLS);
        let over = Vec::from_iter(
            cells.filter(|Cell { place, .. }| place[0] < right && place[2] > left - height),
        );
        let Some(Cell {
            place, span: cell, ..
        }) = over.first()
        else {
            continue;
        };
        lines += if top - place[3] > height { 3 } else { 1 };
        if top - place[3] > 3.5 * height || lines > 16 {
            return None;
        }
        top = place[1];
        let heading = cell.start
            ..cell
                .clone()
                .find(|at| sheet.folded(*at..at + 1) == [':'])
                .unwrap_or(cell.end);
        let letters = sheet.folded(heading.clone());
        // "Customer no. 12" heads nothing.
        let is_numbered = letters.iter().any(char::is_ascii_digit)
            || over.iter().any(|other| {
                sheet
                    .folded(other.span.clone())
                    .iter()
                    .filter(|c| c.is_ascii_digit())
                    .count()
                    > 1
                    && over.len() + cell.len() - heading.len() > 2
            });
        if let Some(meaning) =
            read(Cues::of(letters)).filter(|_| letters.len() < 40 && !is_numbered)
        {
            return Some((
                Label {
                    meaning,
                    side: Side::Above,
                    span: heading,
                },
                lines,
            ));
        }
    }
    None
}
