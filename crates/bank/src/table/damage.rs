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

/// CSV has no end mark. A cut shows as a last transaction that has fewer cells than any other.
pub fn check_end(rows: &[Row], statement: &Statement) -> Result<(), Fault> {
    let is_transaction = |row: &Row| {
        statement
            .transactions
            .binary_search_by_key(&Some(row.line), |transaction| transaction.line)
            .is_ok()
    };
    let Some((last, before)) = rows.split_last() else {
        return Ok(());
    };

    let widths = before
        .iter()
        .filter(|row| is_transaction(row))
        .map(|row| row.cells.len());
    if is_transaction(last) && widths.min().is_some_and(|least| last.cells.len() < least) {
        return Err(Fault::Truncated(format!(
            "the row at line {} stops early",
            last.line
        )));
    }
    Ok(())
}
