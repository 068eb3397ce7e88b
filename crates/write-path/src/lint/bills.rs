//! A supplier's bill that is booked twice.

use std::collections::HashMap;

use gate_core::say;
use gate_values::Amount;

use super::{
    Linter,
    bill_number::{BillNumber, Likeness},
    credits::Credited,
    rules::BOOKED_TWICE,
};
use crate::{projection::Invoice, wording::shortened};

/// How many of the bills under one key are compared. More share one only in made-up books.
const MOST_COMPARED: usize = 64;

struct Bill<'b, 'a, 'p> {
    invoice: &'b Invoice<'a, 'p>,
    number: Option<BillNumber>,
    total: Amount,
}

/// Something that two bookings of one bill have in common.
#[derive(PartialEq, Eq, Hash)]
enum Shared<'b> {
    Parts(&'b str),
    Compact(&'b str),
    Digits(&'b str, &'b Amount),
    Day(&'b str, &'b Amount),
}

pub(super) fn check<'p>(linter: &mut Linter<'_, '_, 'p>, credited: &Credited<'p>) {
    let books = linter.books;
    let mut bills = Vec::new();
    for invoice in books.invoices() {
        // A wrong bill is mended by a credit note for the whole, and then booked again.
        let is_cancelled = invoice.step.is_none() && credited.is_cancelled(invoice);
        if invoice.is_bill(books.profile) && !is_cancelled {
            bills.push(Bill {
                invoice,
                number: BillNumber::read(invoice.cells.text("supplier_ref")),
                total: invoice.billed(),
            });
        }
    }

    let mut earlier = HashMap::<_, Vec<&Bill>>::new();
    for bill in &bills {
        let firm = books.firm_id(&bill.invoice.cells);
        let is_credit_note = bill.invoice.is_credit_note(books.profile);
        let mut first = None;
        for shared in bill.keys() {
            let alike = earlier.entry((firm, is_credit_note, shared)).or_default();
            if bill.invoice.step.is_some() && first.is_none() {
                let mut recent = alike.iter().rev().take(MOST_COMPARED).copied();
                first = recent.find(|other| bill.repeats(other));
            }
            alike.push(bill);
        }
        if let Some(first) = first {
            report(linter, bill.invoice, first.invoice);
        }
    }
}

impl Bill<'_, '_, '_> {
    fn keys(&self) -> Vec<Shared<'_>> {
        let mut keys = Vec::new();
        if let Some(number) = &self.number {
            keys.push(Shared::Parts(&number.parts));
            keys.push(Shared::Compact(&number.compact));
            keys.push(Shared::Digits(&number.digits, &self.total));
        }
        keys.push(Shared::Day(self.invoice.cells.text("date"), &self.total));
        keys
    }

    /// The less alike the numbers are, the more else must agree.
    fn repeats(&self, other: &Self) -> bool {
        let has_same_total = self.total == other.total && !self.total.is_zero();
        let has_same_day = self.invoice.cells.text("date") == other.invoice.cells.text("date");
        let (Some(own), Some(others)) = (&self.number, &other.number) else {
            return has_same_total && has_same_day;
        };
        match own.likeness(others) {
            Likeness::Same => true,
            Likeness::Abridged => has_same_total,
            Likeness::Suffixed => has_same_total && has_same_day,
            Likeness::Different => false,
        }
    }
}

fn report<'a, 'p>(
    linter: &mut Linter<'_, 'a, 'p>,
    bill: &Invoice<'a, 'p>,
    first: &Invoice<'a, 'p>,
) {
    let Some(step) = bill.step else { return };
    let books = linter.books;
    let lang = linter.lang;
    let describe = |invoice: &Invoice<'a, 'p>| {
        let number = shortened(invoice.cells.text("supplier_ref"));
        let supplier = shortened(&books.party_name(&invoice.cells));
        let total = lang.number(invoice.billed());
        say!(
            lang,
            "\"{number}\" from {supplier}, for {total}",
            "« {number} » de {supplier}, pour {total}"
        )
    };

    let own = describe(bill);
    let other = describe(first);
    let name = books.name(&first.key);
    let what = say!(
        lang,
        "{own}, is already booked as {name}: {other}",
        "{own}, est déjà saisie sous {name} : {other}"
    );
    linter.raise(&BOOKED_TWICE, step, first.cells.text("supplier_ref"), what);
}
