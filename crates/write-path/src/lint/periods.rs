//! A date in a period that is closed, or whose bank statement is reconciled.

use std::collections::HashMap;

use gate_core::say;
use jiff::civil::Date;

use super::{
    Linter,
    rules::{CLOSED_PERIOD, RECONCILED_PERIOD},
};
use crate::{
    cell::{self, Cells},
    manifest::{Action, Step},
};

pub(super) fn check(linter: &mut Linter<'_, '_, '_>) {
    let books = linter.books;
    let lang = linter.lang;
    for invoice in books.invoices() {
        if let Some(step) = invoice.step {
            let day = linter.day(&invoice.cells);
            let tax_point = invoice.cells.text("tax_point").parse().unwrap_or(day);
            is_open(linter, step, day.min(tax_point));
        }
    }

    let reconciled = last_reconciled_days(linter);
    for (step, action) in books.unsent() {
        if let Action::CreateSalary(_, salary) = action
            && let Ok(end) = salary.text("end").parse()
        {
            is_open(linter, step, end);
        }
        let Some((dated, line)) = movement(action) else {
            continue;
        };

        let day = linter.day(dated);
        if is_open(linter, step, day)
            && let Some(last) = reconciled.get(line.text("account"))
            && day < *last
        {
            let what = say!(
                lang,
                "is dated {day}, and its account is reconciled until {last}",
                "est daté du {day}, et son compte est rapproché jusqu'au {last}"
            );
            linter.raise(&RECONCILED_PERIOD, step, "", what);
        }
    }
}

/// Of an action that moves money, the cells that have its date, and those of its bank line.
pub(super) fn movement<'a, 'p>(action: &'a Action<'p>) -> Option<(&'a Cells<'p>, &'a Cells<'p>)> {
    match action {
        Action::Pay { payment, bank, .. } | Action::PaySalary { payment, bank, .. } => {
            Some((payment, bank))
        }
        Action::BankEntry { line, .. } | Action::Transfer { from: line, .. } => Some((line, line)),
        _ => None,
    }
}

/// By bank account.
fn last_reconciled_days<'a>(linter: &Linter<'_, 'a, '_>) -> HashMap<&'a str, Date> {
    let mut days = HashMap::new();
    for line in linter.books.stored(|snapshot| &snapshot.bank) {
        if line.cells.is_set("reconciled")
            && let Ok(day) = line.cells.text("date").parse::<Date>()
        {
            let last = days.entry(line.cells.text("account")).or_insert(day);
            *last = day.max(*last);
        }
    }
    days
}

fn first_posted_day(linter: &Linter<'_, '_, '_>) -> Option<Date> {
    let snapshot = linter.books.snapshot?;
    let path = snapshot.profile.first_posted_day.as_deref()?;
    cell::day(snapshot.setting_at(path)?, &snapshot.zone)
        .ok()?
        .parse()
        .ok()
}

/// Reports the step if its day is not.
fn is_open<'p>(linter: &mut Linter<'_, '_, 'p>, step: &Step<'p>, day: Date) -> bool {
    let lang = linter.lang;
    let what = if let Some(last) = linter.settings.closed_until
        && day <= last
    {
        say!(
            lang,
            "is dated {day}, and the books are closed until {last}",
            "est daté du {day}, et les comptes sont clos jusqu'au {last}"
        )
    } else if let Some(first) = first_posted_day(linter)
        && day < first
    {
        say!(
            lang,
            "is dated {day}, and the ERP posts nothing to its ledger before {first}",
            "est daté du {day}, et l'ERP ne comptabilise rien avant le {first}"
        )
    } else {
        return true;
    };
    linter.raise(&CLOSED_PERIOD, step, "", what);
    false
}
