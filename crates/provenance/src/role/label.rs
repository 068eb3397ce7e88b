//! The label of a value: the words before it in its cell, in the cell to its left, or in the cell
//! above.

use super::cues::Cues;
use crate::page::{Cell, PageText, Rect, Span};

/// A longer cell is a sentence, and labels nothing outside itself.
const MOST_WORDS: usize = 8;
const LONGEST_LABEL: usize = 80;
const MOST_ROWS_UP: usize = 8;
/// Enough for the sum under a few rates of VAT. A longer column is one of items.
const MOST_STACKED: usize = 4;
/// Of one row.
pub(super) const MOST_CELLS: usize = 50;

/// Where a label stands, from the surest to the least sure.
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

/// The nearest label to which `meaning` gives one. `is_value` tells where another value of this
/// kind stands.
///
/// ```text
/// Total due: 120,00             "Total due:", beside
/// Total due   120,00            "Total due", beside
///
///             Net      VAT
/// Rate 20 %   100,00   20,00    "Net" and "VAT", above
/// ```
pub(super) fn find<T>(
    page: &PageText,
    value: &Span,
    is_value: impl Fn(usize) -> bool,
    meaning: impl Fn(Cues) -> Option<T>,
) -> Option<Label<T>> {
    let label = |span: Span, side| {
        let meaning = meaning(Cues::of(page.folded(span.clone())))?;
        Some(Label {
            meaning,
            side,
            span,
        })
    };

    let cell_start = page.cell_start(value.start);
    let in_cell = last_clause(page, cell_start..value.start, &is_value);
    if page.has_words(&in_cell) {
        return label(in_cell, Side::Beside);
    }

    let row = Row::around(page, value, &is_value);
    let left = |side| label(row.label.clone()?, side);
    let above = || {
        let (span, side) = column_head(page, value, &is_value)?;
        label(span, side)
    };

    // In a row of values, the heads of the columns say more than the row's label.
    if row.has_later_value {
        above()
    } else if row.has_earlier_value || in_cell.start > cell_start {
        above().or_else(|| left(Side::Above))
    } else {
        left(Side::Beside).or_else(above)
    }
}

/// The end of a cell's text, after its last value or clause. `Net 100,00; VAT` gives `VAT`, and so
/// does `Thank you - VAT`.
fn last_clause(page: &PageText, cell: Span, is_value: impl Fn(usize) -> bool) -> Span {
    let ends_clause = |at: usize| {
        let so_far = page.folded(at.saturating_sub(2)..at + 1);
        // A mark just before the value, as in `Total - `, only leads up to it.
        at + 4 < cell.end && matches!(so_far, [.., ';' | '|'] | [' ', '-', ' '])
    };

    let earliest = cell.start.max(cell.end.saturating_sub(LONGEST_LABEL));
    let boundary = (earliest..cell.end).rfind(|at| is_value(*at) || ends_clause(*at));
    boundary.map_or(earliest, |at| at + 1)..cell.end
}

/// What stands to the left and to the right of a value.
struct Row {
    /// The nearest cell with words to the left, if it may be a label.
    label: Option<Span>,
    /// Whether another value stands between that cell and this one.
    has_earlier_value: bool,
    /// Whether another value follows, before any words do.
    has_later_value: bool,
}

impl Row {
    fn around(page: &PageText, value: &Span, is_value: impl Fn(usize) -> bool) -> Self {
        let cells = Vec::from_iter(page.cells(page.row(value.start)).take(MOST_CELLS));
        let own_index = cells.partition_point(|cell| cell.end < value.start);
        let (before, from_own) = cells.split_at(own_index);

        let worded = before.iter().rposition(|cell| page.has_words(cell));
        let mut between = before.iter().skip(worded.map_or(0, |index| index + 1));
        let has_earlier_value = between.any(|cell| is_value(cell.start));

        let own_end = from_own.first().map_or(0, |cell| cell.end);
        let mut later = from_own.iter().skip(1).take_while(|c| !page.has_words(c));
        let has_later_value = later.any(|cell| is_value(cell.start))
            || value.end + 1 < own_end && is_value(value.end + 1);

        // `Net 100,00` labels only its own value, but `VAT 20 % on 100,00` labels the next too.
        let may_be_label = |cell: &Span| {
            is_short(page, cell)
                && (!is_value(cell.end - 1) || page.folded(cell.clone()).contains(&'%'))
        };
        let nearest = worded.and_then(|index| before.get(index));
        Self {
            label: nearest.cloned().filter(may_be_label),
            has_earlier_value,
            has_later_value,
        }
    }
}

/// The first cell with words above the value, unless a wide gap or a long column is between them.
///
/// ```text
/// VAT      VAT
/// 20,00    20,00     On the left, "VAT" is above. On the right, it heads a column.
///          5,50
/// ```
fn column_head(
    page: &PageText,
    value: &Span,
    is_value: impl Fn(usize) -> bool,
) -> Option<(Span, Side)> {
    let own = page.extent(value);
    let row = page.row(value.start);

    let mut top = own.top;
    let mut stacked = 0;
    for row_above in (row.saturating_sub(MOST_ROWS_UP)..row).rev() {
        let Some(cell) = best_aligned(page.placed_cells(row_above), &own) else {
            continue;
        };
        if top - cell.rect.bottom > 4.0 * own.height() {
            return None;
        }

        if cell.has_words {
            let is_label = is_short(page, &cell.span) && !cell.span.clone().any(&is_value);
            let is_column = stacked > 0 || has_value_under(page, row, &own, &is_value);
            let side = if is_column { Side::Column } else { Side::Above };
            return is_label.then(|| (cell.span.clone(), side));
        }

        top = cell.rect.top;
        stacked += usize::from(is_value(cell.span.start));
        if stacked > MOST_STACKED {
            return None;
        }
    }
    None
}

/// The cell that shares most width with the value. It may miss it by less than the text's height.
fn best_aligned<'a>(cells: &'a [Cell], value: &Rect) -> Option<&'a Cell> {
    let shared = |cell: &Cell| value.shared_width(&cell.rect);
    cells
        .iter()
        .take(MOST_CELLS)
        .filter(|cell| shared(cell) > -value.height())
        .max_by(|a, b| shared(a).total_cmp(&shared(b)))
}

/// Whether the next row has a value just under this one, and no label of its own before it.
fn has_value_under(
    page: &PageText,
    row: usize,
    value: &Rect,
    is_value: impl Fn(usize) -> bool,
) -> bool {
    let next_row = page.placed_cells(row + 1).iter().take(MOST_CELLS);
    next_row.take_while(|cell| !cell.has_words).any(|cell| {
        cell.rect.is_aligned_with(value)
            && cell.rect.top - value.bottom < value.height()
            && is_value(cell.span.start)
    })
}

/// Words of one or two letters, such as `de` and `à`, are not counted.
fn is_short(page: &PageText, span: &Span) -> bool {
    let words = page.folded(span.clone()).split(|letter| *letter == ' ');
    words.filter(|word| word.len() > 2).count() <= MOST_WORDS
}
