//! A VAT rate that is neither a usual one nor in the books.

use std::collections::{BTreeSet, HashSet};

use gate_core::say;

use super::{Linter, rules::UNUSUAL_RATE};

pub(super) fn check(linter: &mut Linter<'_, '_, '_>) {
    let books = linter.books;
    let lang = linter.lang;
    let invoices = books.invoices();

    let mut usual = HashSet::<_>::from_iter(linter.settings.vat_rates.iter().cloned());
    for invoice in &invoices {
        if invoice.step.is_none() && !invoice.is_idle_draft(books.profile) {
            usual.extend(invoice.lines.iter().map(|line| line.amount("rate")));
        }
    }

    for invoice in invoices {
        let Some(step) = invoice.step else { continue };
        let rates = BTreeSet::from_iter(invoice.lines.iter().map(|line| line.amount("rate")));
        if invoice.cells.is_set("reverse_charge") && invoice.cells.is_set("tax") {
            let tax = lang.number(invoice.cells.amount("tax"));
            let what = say!(
                lang,
                "is under reverse charge, and yet has {tax} of VAT",
                "est en autoliquidation, et porte pourtant {tax} de TVA"
            );
            linter.raise(&UNUSUAL_RATE, step, "", what);
            continue;
        }

        for rate in rates.iter().filter(|rate| !usual.contains(*rate)) {
            let shown = lang.number(rate);
            let what = say!(
                lang,
                "has VAT at {shown} %, which is no usual rate and on no validated invoice",
                "porte une TVA à {shown} %, taux inhabituel et absent des factures validées"
            );
            linter.raise(&UNUSUAL_RATE, step, &rate.to_string(), what);
        }
    }
}
