//! Banks' CSV and xlsx: title rows, then a header and its rows, once for each account.

mod cell;
mod habits;
mod header;
mod layout;
mod pieces;
mod running;
mod section;
mod stated;
mod words;

use gate_values::{
    Amount,
    table::{self, Row, TableError},
};

use crate::{Format, Statement, error::Fault};
use habits::Habits;
use header::Role;
use layout::Layout;
use running::add_balances;
use section::{Section, account_in};

/// The first header is among this many rows.
const MOST_TITLES: usize = 60;
const MOST_SECTIONS: usize = 1000;

/// The delimiter under which the text is a statement.
pub fn delimiter(head: &str) -> Option<u8> {
    table::delimiters(head).into_iter().find(|delimiter| {
        first_layout(&Vec::from_iter(
            table::rows(head, *delimiter)
                .take(2 * MOST_TITLES)
                .map_while(Result::ok),
        ))
        .is_some()
    })
}

pub fn read_text(text: &str, head: &str) -> Option<Result<Statement, Fault>> {
    let delimiter = delimiter(head)?;
    let read = || {
        let rows = table::rows(text, delimiter)
            .collect::<Result<Vec<_>, _>>()
            .map_err(fault)?;
        let (mut statement, mut running) = (Statement::new(Format::Csv), Vec::new());
        read_rows(&rows, Some(delimiter), &mut statement, &mut running)?;
        add_balances(&mut statement, &running);
        if !text.ends_with(['\n', '\r']) {
            check_end(&rows, &statement)?;
        }
        Ok(statement)
    };
    Some(read())
}

pub fn read_workbook(bytes: &[u8]) -> Option<Result<Statement, Fault>> {
    let sheets = match table::sheets(bytes) {
        Ok(sheets) => sheets,
        Err(error) => return Some(Err(fault(error))),
    };
    let mut sheets = sheets
        .iter()
        .filter(|sheet| first_layout(&sheet.rows).is_some())
        .peekable();
    sheets.peek()?;
    let (mut statement, mut running) = (Statement::new(Format::Xlsx), Vec::new());
    let read = sheets.try_for_each(|sheet| {
        read_rows(&sheet.rows, None, &mut statement, &mut running).map_err(|fault| match fault {
            Fault::At(line, cause) => Fault::At(line, format!("{cause} (sheet {:?})", sheet.name)),
            other => other,
        })
    });
    add_balances(&mut statement, &running);
    Some(read.map(|()| statement))
}

/// The layout, the titles above it and the rows below.
fn first_layout(rows: &[Row]) -> Option<(Layout, &[Row], &[Row])> {
    match (0..MOST_TITLES).find_map(|at| split_at_header(rows, at)) {
        Some((layout, titles, below)) => layout
            .is_statement(titles)
            .then_some((layout, titles, below)),
        None => {
            let (titles, below) = rows.split_at(
                rows.iter()
                    .take(MOST_TITLES)
                    .position(|row| cell::is_date(row.cell(0)))?,
            );
            Some((
                Layout::of_data(below).filter(|layout| layout.is_statement(titles))?,
                titles,
                below,
            ))
        }
    }
}

fn split_at_header(rows: &[Row], at: usize) -> Option<(Layout, &[Row], &[Row])> {
    let (above, rest) = rows.split_at_checked(at)?;
    let (header, below) = rest.split_first()?;
    Some((Layout::of_header(header, below)?, above, below))
}

fn read_rows(
    rows: &[Row],
    delimiter: Option<u8>,
    statement: &mut Statement,
    running: &mut Vec<Option<Amount>>,
) -> Result<(), Fault> {
    let first = first_layout(rows)
        .ok_or_else(|| Fault::at(1, "it has no header, and its rows differ in shape"))?;
    let (_, titles, _) = first;
    if let Some(row) = titles.iter().find(|row| is_entry(row)) {
        return Err(Fault::at(
            row.line,
            "it looks like a transaction, and no header is above it",
        ));
    }
    let mut next = Some(first);
    for _ in 0..MOST_SECTIONS {
        let Some((layout, titles, rest)) = next else {
            return Ok(());
        };
        next = (0..rest.len()).find_map(|at| split_at_header(rest, at));
        let mut rows = next.as_ref().map_or(rest, |(_, above, _)| above);
        if let Some((_, titles, _)) = &mut next {
            // The next account's titles begin where it is named.
            let is_dated = |row: &Row| cell::resembles_date(layout.text(row, Role::Date));
            let footer = rows.iter().rposition(is_dated).map_or(0, |last| last + 1);
            let is_title = |row: &Row| {
                account_in(row).is_some() && !row.cells.iter().any(|text| cell::is_money(text))
            };
            let named = rows.iter().skip(footer).position(is_title);
            (rows, *titles) = rows.split_at(named.map_or(rows.len(), |at| footer + at));
        }
        let Some(habits) = Habits::of(&layout, titles, rows, statement.format) else {
            continue;
        };
        let mut section = Section::new(&layout, habits, titles)?;
        for row in rows {
            delimiter.map_or(Ok(()), |delimiter| check_cells(row, &layout, delimiter))?;
            section.push(row)?;
        }
        section.finish(statement, running);
    }
    Err(Fault::TooLarge(format!(
        "it has {MOST_SECTIONS} headers or more"
    )))
}

/// Whether a row has a date first, then words that name no balance, and an amount.
fn is_entry(row: &Row) -> bool {
    let words = || {
        row.cells
            .iter()
            .filter(|text| text.contains(char::is_alphabetic) && !cell::is_money(text))
    };
    cell::is_date(row.cell(0))
        && row.cells.iter().any(|text| cell::is_money(text))
        && words().any(|text| words::currency(text).is_none())
        && words().all(|text| words::summary(text).is_none())
}

/// A stray delimiter shifts the amounts, and a stray quote swallows rows.
fn check_cells(row: &Row, layout: &Layout, delimiter: u8) -> Result<(), Fault> {
    let is_row = |line: &str| {
        let cells = || {
            line.split(char::from(delimiter))
                .map(|text| text.trim_matches(['"', ' ', '\r']))
        };
        cells().count() > 1 && cells().take(3).any(cell::is_date)
    };
    if row.cells.iter().any(|text| {
        text.split_once('\n').is_some_and(|(first, rest)| {
            first.contains(char::from(delimiter)) && rest.lines().any(is_row)
        })
    }) {
        return Err(Fault::at(
            row.line,
            "a quote is left open, and takes in the next row",
        ));
    }
    let last_amount = layout.money().into_iter().max().unwrap_or(0);
    let may_shift = delimiter == b','
        || (0..last_amount).any(|column| {
            !matches!(
                layout.role(column),
                Role::Date | Role::ValueDate | Role::Debit | Role::Credit
            )
        });
    if may_shift
        && row
            .cells
            .iter()
            .skip(layout.width())
            .any(|text| !text.is_empty())
        && cell::resembles_date(layout.text(row, Role::Date))
    {
        return Err(Fault::at(
            row.line,
            format!(
                "it has {} cells, and the header has {}",
                row.cells.len(),
                layout.width()
            ),
        ));
    }
    Ok(())
}

/// CSV has no end mark. A cut shows as a last transaction that has fewer cells than any other.
fn check_end(rows: &[Row], statement: &Statement) -> Result<(), Fault> {
    let is_transaction = |row: &&Row| {
        statement
            .transactions
            .binary_search_by_key(&Some(row.line), |found| found.line)
            .is_ok()
    };
    match rows {
        [before @ .., last]
            if is_transaction(&last)
                && before
                    .iter()
                    .filter(is_transaction)
                    .map(|row| row.cells.len())
                    .min()
                    > Some(last.cells.len()) =>
        {
            Err(Fault::Truncated(format!(
                "the row at line {} stops early",
                last.line
            )))
        }
        _ => Ok(()),
    }
}

fn fault(error: TableError) -> Fault {
    match error {
        TableError::TooManyCells | TableError::TooLarge => Fault::TooLarge(error.to_string()),
        _ => Fault::Truncated(error.to_string()),
    }
}
