//! A bank transaction that is booked twice.

use std::collections::HashSet;

use gate_core::say;
use gate_values::Amount;

use super::{
    Linter,
    dated::{Dated, WITHIN_A_WEEK},
    debt::unmarked,
    rules::{MALFORMED, PAID_TWICE, REPEATED_ENTRY},
    vat::VatPayments,
};
use crate::{
    cell::Cells,
    manifest::{Action, Step},
    snapshot::{Key, Record},
    wording::{operation_name, shortened},
};

/// The stored bank lines that have a reference, by their signed amount and that reference.
///
/// The manifest's own payments are not among them: one transfer may pay two equal bills.
pub(super) struct BookedTransactions(Dated<(Amount, String)>);

impl BookedTransactions {
    pub fn new(linter: &Linter<'_, '_, '_>) -> Self {
        let books = linter.books;

        // A run that is resumed has booked some of the manifest's own.
        let mut own = HashSet::new();
        for (step, action) in books.actions() {
            if let Action::Pay { payment, .. } | Action::PaySalary { payment, .. } = action
                && books.applied.has(step)
            {
                own.insert(unmarked(payment, "reference"));
            }
        }

        let mut lines = Dated::new();
        for line in books.stored(|snapshot| &snapshot.bank) {
            let reference = unmarked(&line.cells, "reference");
            if !reference.is_empty() && !own.contains(&reference) {
                let key = (line.cells.amount("amount"), reference);
                lines.insert(key, linter.day(&line.cells), stored_name(linter, line));
            }
        }
        Self(lines)
    }

    /// Reports a payment whose transaction the books already hold, for whatever it paid.
    pub fn check<'p>(
        &self,
        linter: &mut Linter<'_, '_, 'p>,
        step: &Step<'p>,
        movement: Amount,
        cells: &Cells<'p>,
    ) {
        let key = (movement, unmarked(cells, "reference"));
        if let Some(first) = self.0.near(&key, linter.day(cells), WITHIN_A_WEEK) {
            report_transaction(linter, step, cells, first);
        }
    }
}

/// Fees, transfers and the other lines that pay no invoice. VAT has rules of its own.
pub(super) fn check(linter: &mut Linter<'_, '_, '_>, vat: &VatPayments) {
    let books = linter.books;
    let mut earlier = Entries {
        by_reference: Dated::new(),
        by_label: Dated::new(),
    };
    for line in books.stored(|snapshot| &snapshot.bank) {
        earlier.insert(linter, &line.cells, stored_name(linter, line));
    }

    for (step, action) in books.unsent() {
        let (Action::BankEntry { line, .. } | Action::Transfer { from: line, .. }) = action else {
            continue;
        };
        if let Action::Transfer { from, to } = action {
            check_transfer(linter, step, from, to);
        }
        if !vat.is_refused(step) {
            earlier.check(linter, step, line);
        }
        earlier.insert(linter, line, operation_name(step.index));
    }
}

/// A transfer goes to another account and, within one currency, arrives whole.
fn check_transfer<'p>(
    linter: &mut Linter<'_, '_, 'p>,
    step: &Step<'p>,
    from: &Cells<'p>,
    to: &Cells<'p>,
) {
    let lang = linter.lang;
    let snapshot = linter.books.snapshot;
    let [sent_in, received_in] = [from, to].map(|line| {
        let account = snapshot?
            .accounts
            .get(&Key::new("", line.text("account")))?;
        Some(account.cells.text("currency")).filter(|currency| !currency.is_empty())
    });
    let sent = -from.amount("amount");
    let received = to.amount("amount");

    let what = if from.text("account") == to.text("account") {
        say!(
            lang,
            "goes from an account to itself",
            "va d'un compte vers lui-même"
        )
    } else if sent_in.is_some() && sent_in == received_in && sent != received {
        let [sent, received] = [sent, received].map(|amount| lang.number(amount));
        say!(
            lang,
            "sends {sent} and receives {received}, in the same currency",
            "envoie {sent} et reçoit {received}, dans la même devise"
        )
    } else {
        return;
    };
    linter.raise(&MALFORMED, step, "", what);
}

/// Bank lines by their account, their amount, and their reference or label.
struct Entries {
    by_reference: Dated<(String, Amount, String)>,
    by_label: Dated<(String, Amount, String)>,
}

impl Entries {
    fn key(line: &Cells<'_>, text: &str) -> (String, Amount, String) {
        let account = line.text("account").to_owned();
        (account, line.amount("amount"), unmarked(line, text))
    }

    fn insert(&mut self, linter: &Linter<'_, '_, '_>, line: &Cells<'_>, name: String) {
        let day = linter.day(line);
        self.by_label
            .insert(Self::key(line, "label"), day, name.clone());
        self.by_reference
            .insert(Self::key(line, "reference"), day, name);
    }

    fn check<'p>(&self, linter: &mut Linter<'_, '_, 'p>, step: &Step<'p>, line: &Cells<'p>) {
        let day = linter.day(line);
        let lang = linter.lang;
        if line.is_set("reference") {
            let key = Self::key(line, "reference");
            if let Some(first) = self.by_reference.near(&key, day, WITHIN_A_WEEK) {
                report_transaction(linter, step, line, first);
            }
        } else if let Some(first) = self.by_label.near(&Self::key(line, "label"), day, 0) {
            let amount = lang.number(line.amount("amount"));
            let what = say!(
                lang,
                "books {amount} with the day and the label of {first}",
                "saisit {amount} avec la date et le libellé de {first}"
            );
            linter.raise(&REPEATED_ENTRY, step, first, what);
        }
    }
}

pub(super) fn stored_name(linter: &Linter<'_, '_, '_>, line: &Record<'_>) -> String {
    let id = &line.key.id;
    say!(linter.lang, "bank line {id}", "l'écriture bancaire {id}")
}

fn report_transaction<'p>(
    linter: &mut Linter<'_, '_, 'p>,
    step: &Step<'p>,
    cells: &Cells<'p>,
    first: &str,
) {
    let reference = shortened(cells.text("reference"));
    let what = say!(
        linter.lang,
        "the transaction {reference} is already booked for this amount, as {first}",
        "l'opération {reference} est déjà saisie pour ce montant, par {first}"
    );
    linter.raise(&PAID_TWICE, step, &reference, what);
}
