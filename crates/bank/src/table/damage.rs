//! Signs that a CSV file was damaged, though it still parses.

use gate_values::table::Row;

use super::{cell, header::Role, layout::Layout};
use crate::{Statement, error::Fault};

/// Refuses a row with a stray quote, which swallows rows, or a stray delimiter, which shifts
/// amounts.
pub fn check_cells(row: &Row, layout: &Layout, delimiter: u8) -> Result<(), Fault> {
    let delimiter = char::from(delimiter);
    if row.cells.iter().any(|text| swallows_a_row(text, delimiter)) {
        return Err(Fault::at(
            row.line,
            "a quote is left open, and takes in the next row",
        ));
    }

    let width = layout.width();
    let overflows = row.cells.iter().skip(width).any(|text| !text.is_empty());
    if overflows
        && amounts_may_shift(layout, delimiter)
        && cell::resembles_date(layout.text(row, Role::Date))
    {
        let cause = format!(
            "it has {} cells, and the header has {width}",
            row.cells.len()
        );
        return Err(Fault::at(row.line, cause));
    }
    Ok(())
}

/// Whether a cell holds the end of its own row and then a dated one, as
/// `RENT;12,50\n03/01/2025;EDF` does.
fn swallows_a_row(text: &str, delimiter: char) -> bool {
    let is_row = |line: &str| {
        let cells = line
            .split(delimiter)
            .map(|text| text.trim_matches(['"', ' ', '\r']));
        line.contains(delimiter) && cells.take(3).any(cell::is_date)
    };
    text.split_once('\n')
        .is_some_and(|(first, rest)| first.contains(delimiter) && rest.lines().any(is_row))
}

/// Whether the delimiter can occur in an amount, or in a column before one.
fn amounts_may_shift(layout: &Layout, delimiter: char) -> bool {
    let last_amount = layout.money().into_iter().max().unwrap_or(0);
    let is_free_text = |column| {
        !matches!(
            layout.role(column),
            Role::Date | Role::ValueDate | Role::Debit | Role::Credit
        )
    };
    delimiter == ',' || (0..last_amount).any(is_free_text)
}

/// CSV has no end mark. A cut shows as a last transaction that has fewer cells than any other, or
/// whose last figure lacks the decimals that all others have. A closing quote ends a cell for sure.
pub fn check_end(rows: &[Row], statement: &Statement, ends_with_quote: bool) -> Result<(), Fault> {
    let is_transaction = |row: &Row| {
        statement
            .transactions
            .binary_search_by_key(&Some(row.line), |transaction| transaction.line)
            .is_ok()
    };
    let Some((last, before)) = rows.split_last().filter(|(last, _)| is_transaction(last)) else {
        return Ok(());
    };
    let others = Vec::from_iter(before.iter().filter(|row| is_transaction(row)));
    let line = last.line;

    let least_width = others.iter().map(|row| row.cells.len()).min();
    if least_width.is_some_and(|least| last.cells.len() < least) {
        let cause = format!("the row at line {line} stops early");
        return Err(Fault::Truncated(cause));
    }
    if !ends_with_quote && ends_within_figure(last, &others) {
        return Err(Fault::Truncated(format!(
            "line {line} has no line break, and its last figure lacks the other rows' decimals"
        )));
    }
    Ok(())
}

/// `-12`, `-12,5` and `-1.200` do, under `-10,00`.
fn ends_within_figure(last: &Row, others: &[&Row]) -> bool {
    let Some((figure, cells_before)) = last.cells.split_last() else {
        return false;
    };
    if !is_figure(figure) {
        return false;
    }

    let figures_in = |column: usize| {
        let cells = others.iter().filter_map(|row| row.cells.get(column));
        Vec::from_iter(cells.filter(|text| !text.is_empty()))
    };
    let column = cells_before.len();
    let mut above = figures_in(column);
    if above.is_empty() {
        // The first credit is compared with the debits beside it.
        above = figures_in(column.saturating_sub(1));
    }

    let Some(usual @ (2 | 3)) = above.first().map(|text| decimals(text)) else {
        return false;
    };
    decimals(figure) != usual && above.iter().all(|text| decimals(text) == usual)
}

fn is_figure(text: &str) -> bool {
    text.ends_with(|c: char| c.is_ascii_digit() || matches!(c, ',' | '.'))
        && text.chars().filter(|c| c.is_alphabetic()).count() <= 3
}

/// How many digits follow the last point or comma.
fn decimals(figure: &str) -> usize {
    let (_, after) = figure.rsplit_once([',', '.']).unwrap_or_default();
    after.chars().take_while(char::is_ascii_digit).count()
}
