//! The columns of a printed bank statement, which give its amounts their signs.

use gate_bank::printed::{self, Column};
use gate_values::Amount;

use super::DocumentSearch;
use crate::page::{PageText, Place, PrintedAmount, Rect};

/// Of the lines that may be a header, in one document.
const MOST_TRIED: usize = 2000;
const MOST_COLUMNS: usize = 12;
const LONGEST_TITLE: usize = 40;

pub(super) struct Header {
    /// Its page and its line.
    position: (usize, usize),
    columns: Vec<(Rect, Column)>,
}

impl DocumentSearch<'_> {
    /// Whether the same figure is printed with that amount's sign. Under `Débit`, `12,00` is -12.00, and as a total of
    /// that column it has either sign.
    pub(super) fn has_sign_of(
        &self,
        place: &Place,
        printed: &PrintedAmount,
        amount: &Amount,
    ) -> bool {
        if self.column(place) != Some(Column::MoneyOut) || printed.amount.is_negative() {
            return printed.is(amount);
        }
        amount.is_negative() || amount.is_zero() || self.is_on_total_line(place)
    }

    /// Whether it is the amount of one of a printed statement's entries.
    pub(super) fn is_entry_amount(&self, place: &Place) -> bool {
        let column = self.column(place);
        matches!(
            column,
            Some(Column::MoneyOut | Column::MoneyIn | Column::Amount)
        ) && !self.is_on_total_line(place)
    }

    pub(super) fn headers(&self) -> &[Header] {
        self.headers.get_or_init(|| {
            // The bank's reader has declined a file of rows, such as a ledger.
            if self.document.format.is_rows() {
                return Vec::new();
            }
            headers(self.pages)
        })
    }

    /// The heading that it shares most width with. Figures are set to the right, so one that is
    /// under none belongs to the heading on its left.
    fn column(&self, place: &Place) -> Option<Column> {
        let page = self.pages.get(place.page)?;
        let position = (place.page, page.row(place.span.start));
        let headers = self.headers();
        let passed = headers.partition_point(|header| header.position < position);
        let columns = &headers.get(passed.checked_sub(1)?)?.columns;

        let own = page.extent(&place.span);
        let above = columns
            .iter()
            .filter(|(heading, _)| heading.is_aligned_with(&own))
            .max_by(|(a, _), (b, _)| a.shared_width(&own).total_cmp(&b.shared_width(&own)));
        let on_left = || {
            columns
                .iter()
                .rfind(|(heading, _)| heading.right <= own.left)
        };
        above.or_else(on_left).map(|(_, column)| *column)
    }

    /// A dated `TOTAL` is a payment to a firm of that name.
    fn is_on_total_line(&self, place: &Place) -> bool {
        self.pages.get(place.page).is_some_and(|page| {
            let line = page.printed(page.row_span(page.row(place.span.start)));
            !line.starts_with(|c: char| c.is_ascii_digit()) && printed::is_total(&line)
        })
    }
}

/// None in a document that is titled as a bill: a hotel's debits are charges.
fn headers(pages: &[PageText]) -> Vec<Header> {
    let lines = pages
        .iter()
        .enumerate()
        .flat_map(|(index, page)| (0..=page.row(page.len())).map(move |line| (index, page, line)));
    let candidates = lines.filter(|(_, page, line)| {
        (3..=MOST_COLUMNS).contains(&page.cells(*line).count())
            && !page
                .folded(page.row_span(*line))
                .iter()
                .any(char::is_ascii_digit)
    });

    let mut headers = Vec::new();
    for (index, page, line) in candidates.take(MOST_TRIED) {
        let columns = Vec::from_iter(
            page.cells(line)
                .map(|cell| (page.extent(&cell), Column::under(&page.printed(cell)))),
        );
        if is_of_statement(&columns) {
            if headers.is_empty() && is_titled_as_bill(page, line) {
                break;
            }
            headers.push(Header {
                position: (index, line),
                columns,
            });
        }
    }
    headers
}

fn is_of_statement(columns: &[(Rect, Column)]) -> bool {
    let has = |wanted| columns.iter().any(|(_, column)| *column == wanted);
    let has_sides = has(Column::MoneyOut) && has(Column::MoneyIn);
    let has_running_balance = has(Column::Amount) && has(Column::Balance);
    has(Column::Date) && (has_sides || has_running_balance) && !has(Column::NonBank)
}

fn is_titled_as_bill(page: &PageText, header: usize) -> bool {
    let cells = (0..header).flat_map(|line| page.cells(line));
    cells
        .filter(|cell| cell.len() <= LONGEST_TITLE)
        .any(|cell| printed::is_title_of_bill(&page.printed(cell)))
}
