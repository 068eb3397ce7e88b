//! Whether `2 100,00` and `3  418,20` are one amount, or a quantity and a price.

use gate_documents::Format;
use gate_values::{Amount, WordList};

use super::DocumentSearch;
use crate::{
    page::{PageText, Place, PrintedAmount, Span},
    role,
};

static LABELS: WordList = WordList::new(include_str!("../../data/amount-labels.txt"));

/// How many lines above and below a figure are looked at.
const NEAR: usize = 20;
const MOST_CELLS: usize = 50;

impl DocumentSearch<'_> {
    /// Whether the figure can be read in both ways, and nothing shows which is meant.
    pub(super) fn is_spacing_open(&self, place: &Place, printed: &PrintedAmount) -> bool {
        let Some(page) = self.pages.get(place.page) else {
            return false;
        };
        if printed.may_be_half {
            !self.stands_apart(page, printed)
        } else {
            self.may_start_with_quantity(page, printed) && !is_in_sum(page, printed)
        }
    }

    /// `3  418,20` is two figures if the file has a tab there, if the row multiplies them, or if
    /// another line has those columns. So is `3  418.20`, whose thousands would take a comma.
    fn stands_apart(&self, page: &PageText, half: &PrintedAmount) -> bool {
        let row = page.row(half.span.start);
        let figures = page.amounts_in(&page.row_span(row));
        let own = figures.partition_point(|other| other.span.start < half.span.start);
        let is_head = figures
            .get(own + 1)
            .is_some_and(|next| next.may_be_half && next.span.start == half.span.end + 1);
        let first = if is_head { own } else { own.saturating_sub(1) };
        let Some([head, tail, rest @ ..]) = figures.get(first..) else {
            return false;
        };

        let product = head.amount.clone() * &tail.amount;
        self.file.after(page, head.span.end - 1) == Some('\t')
            || page.at(tail.span.start + 3) != ','
            || rest
                .iter()
                .take(MOST_CELLS)
                .any(|other| other.amount == product)
            || near(page, row).any(|other| has_columns(page, other, &head.span, &tail.span))
    }

    /// As in `Chaises 2 100,00`: in plain text, one plain space after words that describe an item.
    fn may_start_with_quantity(&self, page: &PageText, printed: &PrintedAmount) -> bool {
        let Some(space) = printed.lone_space(page) else {
            return false;
        };
        let start = printed.span.start;
        let row = page.row(start);
        let is_plain = matches!(self.document.format, Format::Text | Format::Markdown)
            && page.line(row).is_some_and(|line| line.row.is_none());
        if !is_plain || self.file.after(page, space - 1) != Some(' ') {
            return false;
        }

        // In a cell of its own it is one amount, unless each part has a heading.
        let cell = page.cell_start(start)..start;
        if cell.is_empty() {
            let has_both =
                |other| has_headings(page, other, &(start..space), &(space + 1..printed.span.end));
            return near(page, row).filter(|other| *other < row).any(has_both);
        }

        let (last_word, _) = page.word_ending(start);
        let next = page.at(page.after_space(printed.span.end));
        let is_in_sentence = next.is_alphabetic() || matches!(next, '.' | ',' | ';' | ')');
        !last_word.is_empty()
            && !is_in_sentence
            && !LABELS.contains(&last_word)
            && !page.is_in_value(page.row_span(row).start)
            && !role::has_amount_label(page, printed)
    }
}

fn near(page: &PageText, row: usize) -> impl Iterator<Item = usize> {
    let last = page.row(page.len()).min(row + NEAR);
    (row.saturating_sub(NEAR)..=last).filter(move |other| *other != row)
}

/// Whether a line that is in no such doubt has as many cells, or one over each half.
fn has_columns(page: &PageText, row: usize, head: &Span, tail: &Span) -> bool {
    let count = |row| page.cells(row).take(MOST_CELLS).count();
    let mut figures = page.amounts_in(&page.row_span(row)).iter().take(MOST_CELLS);
    if figures.any(|figure| figure.may_be_half) {
        return false;
    }

    let cells = page.placed_cells(row);
    let over = |span: &Span| {
        let extent = page.extent(span);
        let mut cells = cells.iter().take(MOST_CELLS);
        cells.position(|cell| cell.rect.is_aligned_with(&extent))
    };
    count(row) == count(page.row(head.start)) && count(row) > 2
        || matches!((over(head), over(tail)), (Some(left @ 1..), Some(right)) if left < right)
}

/// As `Qté Prix` is over `2 100,00`.
fn has_headings(page: &PageText, row: usize, head: &Span, tail: &Span) -> bool {
    let line = page.row_span(row);
    let mut starts = line
        .take(200)
        .filter(|at| page.before(*at, 1).is_whitespace());
    starts.any(|start| {
        let (word, _) = page.word_ending(start + 3);
        let heading = page.extent(&(start..start + 3));
        matches!(word.as_str(), "qte" | "qty" | "qua" | "men" | "anz" | "aan")
            && heading.is_aligned_with(&page.extent(head))
            && heading.right < page.extent(tail).right
    })
}

/// Whether it ends a line, and the ends of some lines around it add up to that of the next.
fn is_in_sum(page: &PageText, printed: &PrintedAmount) -> bool {
    let row = page.row(printed.span.start);
    let rows = row.saturating_sub(NEAR)..=page.row(page.len()).min(row + NEAR);
    let ends = rows.filter_map(|row| page.amounts_in(&page.row_span(row)).last());
    let ends = Vec::from_iter(ends.filter(|end| end.is_money));
    let Some(own) = ends.iter().position(|end| end.span == printed.span) else {
        return false;
    };

    (0..=own).any(|first| {
        let mut sum = Amount::ZERO;
        ends.iter().enumerate().skip(first).any(|(index, end)| {
            // Two items may have one price, so one amount alone needs a total's label.
            let is_total = index >= own
                && end.amount == sum
                && (index > first + 1 || role::has_amount_label(page, end));
            sum += &end.amount;
            is_total
        })
    })
}
