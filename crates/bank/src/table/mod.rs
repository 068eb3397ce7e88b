//! Banks' CSV and xlsx: title rows, then a header and its rows, once for each account.

mod cell;
mod conventions;
mod damage;
mod fees;
pub mod header;
mod layout;
mod markers;
mod running;
mod section;
mod stated;
mod tokens;
mod wise_history;
pub mod words;

use gate_values::{
    Amount, DayOrder, currency,
    table::{self, Row, Sheet, TableError},
};

use crate::{Format, Options, Statement, error::Fault};
use conventions::Conventions;
use header::Role;
use layout::Layout;
use running::add_balances;
use section::{Section, account_in};
use wise_history::History;

/// The first header is among this many rows.
const MOST_TITLES: usize = 60;
const MOST_SECTIONS: usize = 1000;

/// The start of one account's rows.
struct Table<'a> {
    layout: Layout,
    /// The rows above the header.
    titles: &'a [Row],
    /// All the rows below it, those of later accounts included.
    below: &'a [Row],
}

/// What a transaction's row shows besides it.
#[derive(Default)]
struct Beside {
    /// The running balance.
    balance: Option<Amount>,
    fee: Amount,
}

/// The delimiter under which the text is a statement.
pub fn delimiter(head: &str) -> Option<u8> {
    // A CSV reader is slow to build, and ranking the delimiters builds one for each.
    let is_present = |delimiter: &u8| head.as_bytes().contains(delimiter);
    let mut delimiters = Vec::from_iter(b"\t;|,".iter().copied().filter(is_present));
    if delimiters.len() > 1 {
        delimiters = Vec::from_iter(table::delimiters(head).into_iter().filter(is_present));
    }

    delimiters.into_iter().find(|delimiter| {
        let rows = table::rows(head, *delimiter).take(2 * MOST_TITLES);
        let rows: Vec<_> = rows.map_while(Result::ok).collect();
        is_statement(&rows)
    })
}

pub fn read_text(
    text: &str,
    head: &str,
    order: Option<DayOrder>,
) -> Option<Result<Statement, Fault>> {
    delimiter(head).map(|delimiter| read_delimited(text, delimiter, order))
}

fn read_delimited(text: &str, delimiter: u8, order: Option<DayOrder>) -> Result<Statement, Fault> {
    let rows: Vec<_> = table::rows(text, delimiter)
        .collect::<Result<_, _>>()
        .map_err(fault)?;

    let mut statement = Statement::new(Format::Csv);
    let mut beside = Vec::new();
    read_rows(&rows, Some(delimiter), order, &mut statement, &mut beside)?;
    add_balances(&mut statement, &beside);
    fees::add_transactions(&mut statement, beside);

    if !text.ends_with(['\n', '\r']) {
        damage::check_end(&rows, &statement, text.ends_with('"'))?;
    }
    Ok(statement)
}

pub fn read_workbook(bytes: &[u8], options: Options) -> Option<Result<Statement, Fault>> {
    let mut sheets = match table::sheets(bytes) {
        Ok(sheets) => sheets,
        Err(error) => return Some(Err(fault(error))),
    };
    sheets.retain(|sheet| is_statement(&sheet.rows));
    if let Some(screen) = options.screen
        && !sheets.is_empty()
    {
        if let Err(cause) = screen(bytes, &mut sheets) {
            return Some(Err(Fault::at(1, cause)));
        }
        sheets.retain(|sheet| is_statement(&sheet.rows));
    }
    (!sheets.is_empty()).then(|| read_sheets(&sheets, options.order))
}

fn read_sheets(sheets: &[Sheet], order: Option<DayOrder>) -> Result<Statement, Fault> {
    let mut statement = Statement::new(Format::Xlsx);
    let mut beside = Vec::new();
    for sheet in sheets {
        let first = statement.transactions.len();
        read_rows(&sheet.rows, None, order, &mut statement, &mut beside).map_err(|fault| {
            match fault {
                Fault::At(line, cause) => {
                    Fault::At(line, format!("{cause} (sheet {:?})", sheet.name))
                }
                other => other,
            }
        })?;
        for transaction in statement.transactions.iter_mut().skip(first) {
            transaction.sheet = Some(sheet.name.clone());
        }
    }
    add_balances(&mut statement, &beside);
    fees::add_transactions(&mut statement, beside);
    Ok(statement)
}

fn is_statement(rows: &[Row]) -> bool {
    first_table(rows).is_some() || History::of(rows).is_some()
}

/// The table under the first header, or else from the first dated row, if it is a statement.
fn first_table(rows: &[Row]) -> Option<Table<'_>> {
    let table = (0..MOST_TITLES)
        .find_map(|at| table_with_header(rows, at))
        .or_else(|| table_without_header(rows))?;
    table.layout.is_statement(table.titles).then_some(table)
}

fn table_with_header(rows: &[Row], at: usize) -> Option<Table<'_>> {
    let (titles, rest) = rows.split_at_checked(at)?;
    let (header, below) = rest.split_first()?;
    let layout = Layout::of_header(header, below)?;
    Some(Table {
        layout,
        titles,
        below,
    })
}

fn table_without_header(rows: &[Row]) -> Option<Table<'_>> {
    let first_dated = rows
        .iter()
        .take(MOST_TITLES)
        .position(|row| cell::is_date(row.cell(0)))?;
    let (titles, below) = rows.split_at(first_dated);
    let layout = Layout::of_data(below)?;
    Some(Table {
        layout,
        titles,
        below,
    })
}

/// Adds the rows' transactions to `statement`, and what stands beside each to `beside`.
fn read_rows(
    rows: &[Row],
    delimiter: Option<u8>,
    order: Option<DayOrder>,
    statement: &mut Statement,
    beside: &mut Vec<Beside>,
) -> Result<(), Fault> {
    if let Some(history) = History::of(rows) {
        let transactions = history.transactions(order, statement)?;
        statement.transactions.extend(transactions);
        statement.is_day_order_open |= statement.is_day_order_guessed;
        beside.resize_with(statement.transactions.len(), Beside::default);
        return Ok(());
    }

    let first = first_table(rows)
        .ok_or_else(|| Fault::at(1, "it has no header, and its rows differ in shape"))?;
    if let Some(row) = first.titles.iter().find(|row| is_entry(row)) {
        return Err(Fault::at(
            row.line,
            "it looks like a transaction, and no header is above it",
        ));
    }

    let mut next = Some(first);
    for _ in 0..MOST_SECTIONS {
        let Some(Table {
            layout,
            titles,
            below,
        }) = next
        else {
            return Ok(());
        };
        next = (0..below.len()).find_map(|at| table_with_header(below, at));
        let mut rows = below;
        if let Some(next) = &mut next {
            (rows, next.titles) = split_before_titles(next.titles, &layout);
        }

        let Some(conventions) = Conventions::infer(&layout, titles, rows, statement.format, order)
        else {
            continue;
        };
        markers::check(&layout, rows, &conventions)?;
        let mut section = Section::new(&layout, conventions, titles)?;
        for row in rows {
            if let Some(delimiter) = delimiter {
                damage::check_cells(row, &layout, delimiter)?;
            }
            section.push(row)?;
        }
        section.finish(statement, beside);
    }
    Err(Fault::TooLarge(format!(
        "it has {MOST_SECTIONS} headers or more"
    )))
}

/// Splits what stands between two headers into one account's rows and the next one's titles. Those
/// begin where an account is named after the last dated row, as in `Compte;FR76…`.
fn split_before_titles<'a>(rows: &'a [Row], layout: &Layout) -> (&'a [Row], &'a [Row]) {
    let is_dated = |row: &Row| cell::resembles_date(layout.text(row, Role::Date));
    let is_title =
        |row: &Row| account_in(row).is_some() && !row.cells.iter().any(|text| cell::is_money(text));

    let footer = rows.iter().rposition(is_dated).map_or(0, |last| last + 1);
    let title = rows.iter().skip(footer).position(is_title);
    rows.split_at(title.map_or(rows.len(), |at| footer + at))
}

/// Whether a row has a date first, then words that name no balance, and an amount.
/// `02/01/2025;LOYER;12,50` has, and `31/01/2025;Solde;12,50` has not.
fn is_entry(row: &Row) -> bool {
    let words = || {
        row.cells
            .iter()
            .filter(|text| text.contains(char::is_alphabetic) && !cell::is_money(text))
    };
    cell::is_date(row.cell(0))
        && row.cells.iter().any(|text| cell::is_money(text))
        && words().any(|text| currency::code(text).is_none())
        && words().all(|text| words::summary(text).is_none())
}

fn fault(error: TableError) -> Fault {
    match error {
        TableError::TooManyCells | TableError::TooLarge => Fault::TooLarge(error.to_string()),
        _ => Fault::Truncated(error.to_string()),
    }
}
