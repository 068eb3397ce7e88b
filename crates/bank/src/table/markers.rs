//! Marks such as `CR` and `Expense` beside a single column of amounts.

use gate_values::table::Row;

use super::{cell, conventions::Conventions, header::Role, layout::Layout, words};
use crate::error::Fault;

/// The columns that may hold marks: those headed as a direction or a kind, and any of unknown
/// meaning that holds nothing else.
pub fn columns(layout: &Layout, rows: &[Row]) -> Vec<usize> {
    let holds_only_marks = |column: &usize| {
        let mut filled = dated(layout, rows)
            .map(|row| row.cell(*column))
            .filter(|text| !cell::is_void(text))
            .peekable();
        // A lone letter is as likely a grade or a code.
        filled.peek().is_some()
            && filled.all(|text| text.len() > 1 && words::is_out(text).is_some())
    };

    let headed = layout.all(Role::Direction).chain(layout.all(Role::Kind));
    let others = layout.all(Role::Unknown).chain(layout.all(Role::Ignored));
    headed.chain(others.filter(holds_only_marks)).collect()
}

/// Refuses a table whose signs say one thing and whose marks another, as `-300.00` beside `CR`.
///
/// A kind of payment is weaker than a direction, since a returned `Lastschrift` is money in. It
/// counts only if it is at odds with more rows than it agrees with.
pub fn check(layout: &Layout, rows: &[Row], conventions: &Conventions) -> Result<(), Fault> {
    let [amounts] = *layout.money().as_slice() else {
        return Ok(());
    };

    for column in columns(layout, rows).into_iter().chain([amounts]) {
        let mut agreeing = 0;
        let mut opposed = Vec::new();
        for row in dated(layout, rows) {
            let mark = row.cell(column);
            let is_out = if column == amounts {
                cell::is_marked_credit(mark).then_some(false)
            } else {
                words::is_out(mark)
            };
            if let Some(is_out) = is_out
                && let Ok(Some(amount)) = conventions.amount(row)
                && !amount.is_zero()
            {
                if amount.is_negative() == is_out {
                    agreeing += 1;
                } else {
                    opposed.push(row);
                }
            }
        }

        let is_strict = column == amounts || layout.role(column) == Role::Direction;
        if let Some(row) = opposed.first()
            && (is_strict || opposed.len() > agreeing)
        {
            let cause = format!(
                "the sign of {:?} and the mark {:?} disagree; export it with money out negative",
                row.cell(amounts),
                row.cell(column)
            );
            return Err(Fault::at(row.line, cause));
        }
    }
    Ok(())
}

/// The rows that may be transactions.
pub fn dated<'a>(layout: &'a Layout, rows: &'a [Row]) -> impl Iterator<Item = &'a Row> {
    rows.iter().filter(|row| {
        [Role::Date, Role::ValueDate]
            .iter()
            .any(|role| cell::resembles_date(layout.text(row, *role)))
    })
}
