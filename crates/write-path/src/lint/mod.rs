//! What a manifest may not do. Each module here is one pass over its steps and the books.

mod bill_number;
mod bills;
mod coverage;
mod credited_net;
mod credits;
mod dated;
mod debt;
mod ibans;
mod movements;
mod payments;
mod periods;
mod rates;
mod repeats;
pub(crate) mod rules;
mod salaries;
mod states;
mod vat;
mod years;

use gate_core::{Lang, Rule, say};
use gate_values::Amount;
use jiff::civil::Date;

use crate::{cell::Cells, manifest::Step, projection::Projection, report::Fault};
use debt::{Objection, Payment, unmarked};
use movements::BookedTransactions;
use rules::UNVERIFIED;

/// What the books do not say.
#[derive(Debug)]
pub(crate) struct Settings {
    pub closed_until: Option<Date>,
    pub vat_rates: Vec<Amount>,
    pub vat_due: Option<Amount>,
    /// The day of a write that gives none.
    pub today: Date,
}

pub(crate) fn lint<'p>(
    steps: &[Step<'p>],
    books: &Projection<'_, 'p>,
    settings: &Settings,
    lang: Lang,
) -> Vec<(&'static Rule, Fault)> {
    let mut linter = Linter {
        books,
        settings,
        lang,
        found: Vec::new(),
    };
    states::check(&mut linter, steps);

    let credited = credits::check(&mut linter);
    bills::check(&mut linter, &credited);
    repeats::check_invoices(&mut linter, &credited);
    repeats::check_parties(&mut linter);

    let booked = BookedTransactions::new(&linter);
    payments::check(&mut linter, &booked);
    salaries::check(&mut linter, &booked);
    let vat = vat::check(&mut linter);
    movements::check(&mut linter, &vat);

    periods::check(&mut linter);
    years::check(&mut linter);
    rates::check(&mut linter);
    ibans::check(&mut linter);
    coverage::check(&mut linter);
    linter.found
}

/// What every pass reads, and what they have found.
struct Linter<'b, 'a, 'p> {
    books: &'b Projection<'a, 'p>,
    settings: &'b Settings,
    lang: Lang,
    found: Vec<(&'static Rule, Fault)>,
}

impl<'p> Linter<'_, '_, 'p> {
    /// For a fault against the books, which an applied step has itself changed.
    fn raise(&mut self, rule: &'static Rule, step: &Step<'p>, detail: &str, what: String) {
        if !self.books.applied.has(step) {
            self.raise_even_if_applied(rule, step, detail, what);
        }
    }

    fn raise_even_if_applied(
        &mut self,
        rule: &'static Rule,
        step: &Step<'p>,
        detail: &str,
        what: String,
    ) {
        let fault = Fault::at_step(step, detail, &what, self.lang);
        self.found.push((rule, fault));
    }

    fn object(&mut self, step: &Step<'p>, detail: &str, objection: Objection) {
        self.raise(objection.rule, step, detail, objection.what);
    }

    fn unverified(&mut self, step: &Step<'p>, detail: &str, what: String) {
        self.raise(&UNVERIFIED, step, detail, what);
    }

    /// With no snapshot at all, one finding says so for every step.
    fn not_in_snapshot(&mut self, step: &Step<'p>, name: &str) {
        if self.books.snapshot.is_some() {
            let what = say!(
                self.lang,
                "{name} is not in the snapshot, so its amount was not checked",
                "{name} n'est pas dans l'instantané : son montant n'a pas été contrôlé"
            );
            self.unverified(step, name, what);
        }
    }

    fn day(&self, cells: &Cells<'_>) -> Date {
        cells.text("date").parse().unwrap_or(self.settings.today)
    }

    fn payment(&self, amount: Option<Amount>, cells: &Cells<'_>) -> Payment {
        Payment {
            amount,
            day: self.day(cells),
            reference: unmarked(cells, "reference"),
        }
    }
}
