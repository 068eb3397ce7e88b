//! A date whose year was probably misread.

use gate_core::say;
use jiff::{ToSpan, civil::Date};

use super::{Linter, periods::movement, rules::UNLIKELY_DATE};

pub(super) fn check(linter: &mut Linter<'_, '_, '_>) {
    let books = linter.books;
    let Some(latest) = latest_invoice_day(linter) else {
        return;
    };
    let today = linter.settings.today;
    // One invoice that is dated far ahead must not make every other look old.
    let first = latest.min(today).saturating_sub(2.years());
    let last = latest.max(today).saturating_add(1.year());

    let mut dated = Vec::new();
    for invoice in books.invoices() {
        if let Some(step) = invoice.step {
            dated.push((step, linter.day(&invoice.cells)));
        }
    }
    for (step, action) in books.unsent() {
        if let Some((cells, _)) = movement(action) {
            dated.push((step, linter.day(cells)));
        }
    }

    for (step, day) in dated {
        if day < first || day > last {
            let what = say!(
                linter.lang,
                "is dated {day}, and the books' latest invoice is of {latest}",
                "est daté du {day}, et la dernière facture des comptes est du {latest}"
            );
            linter.raise(&UNLIKELY_DATE, step, "", what);
        }
    }
}

fn latest_invoice_day(linter: &Linter<'_, '_, '_>) -> Option<Date> {
    let invoices = linter.books.stored(|snapshot| &snapshot.invoices);
    invoices
        .iter()
        .filter_map(|invoice| invoice.cells.text("date").parse().ok())
        .max()
}
