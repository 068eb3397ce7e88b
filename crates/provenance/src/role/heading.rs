//! The heading of the block that a value stands in.

use super::{cues::Cues, label::MOST_CELLS};
use crate::page::{Cell, PageText, Rect, Span};

const MOST_ROWS_UP: usize = 25;
const MOST_DISTANCE: usize = 16;
const LONGEST_HEADING: usize = 39;

pub(super) struct Heading<T> {
    pub meaning: T,
    pub span: Span,
    /// How many lines up it is. A line with a gap under it counts for three.
    pub distance: usize,
}

/// The nearest heading to which `meaning` gives one.
///
/// ```text
/// Customer:
/// Acme SARL
/// VAT FR32123456789      "Customer", two lines up
/// ```
pub(super) fn find<T>(
    page: &PageText,
    value: &Span,
    meaning: impl Fn(Cues) -> Option<T>,
) -> Option<Heading<T>> {
    let row = page.row(value.start);
    let own = page.extent(&(label_start(page, value)..value.end));
    let height = own.height();
    // A heading may hang a little to the left of its block.
    let block = Rect {
        left: own.left - height,
        ..own
    };

    let mut top = own.top;
    let mut distance = 0;
    for row_above in (row.saturating_sub(MOST_ROWS_UP)..row).rev() {
        let cells = page.placed_cells(row_above).iter().take(MOST_CELLS);
        let over = Vec::from_iter(cells.filter(|cell| cell.rect.is_aligned_with(&block)));
        let Some(first) = over.first() else { continue };

        let gap = top - first.rect.bottom;
        distance += if gap > height { 3 } else { 1 };
        if gap > 3.5 * height || distance > MOST_DISTANCE {
            return None;
        }
        top = first.rect.top;

        let colon = first.span.clone().find(|at| page.at(*at) == ':');
        let span = first.span.start..colon.unwrap_or(first.span.end);
        let after_heading = first.span.end - span.end;
        if span.len() <= LONGEST_HEADING
            && !labels_number(page, &span, after_heading, &over)
            && let Some(meaning) = meaning(Cues::of(page.folded(span.clone())))
        {
            return Some(Heading {
                meaning,
                span,
                distance,
            });
        }
    }
    None
}

/// The start of the value's cell, or of the cell before if the value begins its own.
fn label_start(page: &PageText, value: &Span) -> usize {
    let own = page.cell_start(value.start);
    if own != value.start {
        return own;
    }

    let cells = page.cells(page.row(value.start)).take(MOST_CELLS);
    let before = cells.take_while(|cell| cell.end < own).last();
    before.map_or(own, |cell| cell.start)
}

/// `Customer no. 12` and `Customer: 4711` label a number, and head nothing. `after_heading` counts
/// the characters of the first cell from its colon on.
fn labels_number(page: &PageText, heading: &Span, after_heading: usize, cells: &[&Cell]) -> bool {
    let digits = |span: &Span| {
        let letters = page.folded(span.clone()).iter();
        letters.filter(|letter| letter.is_ascii_digit()).count()
    };
    let has_more_text = cells.len() + after_heading > 2;

    digits(heading) > 0 || has_more_text && cells.iter().any(|cell| digits(&cell.span) > 1)
}
