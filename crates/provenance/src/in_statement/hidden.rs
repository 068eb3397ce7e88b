//! Reads a statement without the cells that its workbook does not show.

use std::cell::RefCell;

use gate_bank::{BankError, Options, Statement};
use gate_values::{DayOrder, table::Sheet};

/// The statement, if the bytes are one. What is left out of it is added to `unread`.
pub(crate) fn read_shown(
    bytes: &[u8],
    order: Option<DayOrder>,
    unread: &mut Vec<String>,
) -> Option<Result<Statement, BankError>> {
    let notes = RefCell::new(Vec::new());
    let screen = |workbook: &[u8], sheets: &mut [Sheet]| {
        let document = gate_documents::read(workbook).map_err(|error| error.to_string())?;
        for sheet in sheets {
            let name = sheet.name.clone();
            let note = empty_cells(sheet, |row, column| document.shows_cell(&name, row, column));
            notes.borrow_mut().extend(note);
        }
        Ok(())
    };

    let screen = Some(&screen as _);
    let statement = gate_bank::read_with(bytes, Options { order, screen })?;
    unread.append(&mut notes.borrow_mut());
    Some(statement)
}

/// Empties the cells that are not shown, and says which, if there are any.
fn empty_cells(sheet: &mut Sheet, is_shown: impl Fn(u32, u32) -> bool) -> Option<String> {
    let mut count = 0;
    let mut first_row = None;
    for row in &mut sheet.rows {
        for (column, cell) in (1..).zip(&mut row.cells) {
            if !cell.is_empty() && !is_shown(row.line as u32, column) {
                cell.clear();
                count += 1;
                first_row.get_or_insert(row.line);
            }
        }
    }
    sheet
        .rows
        .retain(|row| row.cells.iter().any(|cell| !cell.is_empty()));

    Some(format!(
        "{count} of the cells of sheet {:?}, from row {}, are hidden and were not read",
        sheet.name, first_row?
    ))
}
