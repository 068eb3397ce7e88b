//! A supplier's bill that is booked twice.

use std::collections::{HashMap, HashSet};

use gate_core::{Rule, say};
use gate_values::Amount;
use jiff::civil::Date;

use super::{
    Linter,
    bill_number::{BillNumber, Likeness},
    credits::Credited,
    dated::WITHIN_A_MONTH,
    rules::{BOOKED_TWICE, REPEATED_INVOICE},
};
use crate::{
    projection::{Invoice, compact, without_legal_form},
    wording::shortened,
};

/// How many of the bills under one key are compared. More share one only in made-up books.
const MOST_COMPARED: usize = 64;

struct Bill<'b, 'a, 'p> {
    invoice: &'b Invoice<'a, 'p>,
    number: Option<BillNumber>,
    total: Amount,
    day: Date,
}

/// Something that two bookings of one bill have in common.
#[derive(PartialEq, Eq, Hash)]
enum Shared<'b> {
    Parts(&'b str),
    Compact(&'b str),
    Digits(&'b str, &'b Amount),
    Day(&'b str, &'b Amount),
    Total(&'b Amount),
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
                day: linter.day(&invoice.cells),
            });
        }
    }

    let mut earlier = HashMap::<_, Vec<&Bill>>::new();
    let mut of_any_supplier = HashMap::new();
    for bill in &bills {
        let firm = books.firm_id(&bill.invoice.cells);
        let is_credit_note = bill.invoice.is_credit_note(books.profile);
        let mut first = None;
        let mut mistyped = None;
        for shared in bill.keys() {
            let alike = earlier.entry((firm, is_credit_note, shared)).or_default();
            if bill.invoice.step.is_some() && first.is_none() {
                let recent = || alike.iter().rev().take(MOST_COMPARED).copied();
                first = recent().find(|other| bill.repeats(other));
                mistyped = mistyped.or_else(|| recent().find(|other| bill.may_mistype(other)));
            }
            alike.push(bill);
        }

        let elsewhere = bill.number.as_ref().and_then(|number| {
            let key = (&number.parts, is_credit_note, bill.day, &bill.total);
            of_any_supplier.insert(key, bill)
        });
        if let Some(first) = first {
            report(linter, &BOOKED_TWICE, bill.invoice, first.invoice);
        } else if let Some(first) = elsewhere {
            // Two freelancers may both bill 3,000 as `2031-03`, on the month's last day.
            let names = [bill, first].map(|own| books.party_name(&own.invoice.cells));
            let rule = if is_one_abridged(&names) {
                &BOOKED_TWICE
            } else {
                &REPEATED_INVOICE
            };
            report(linter, rule, bill.invoice, first.invoice);
        } else if let Some(first) = mistyped {
            report(linter, &REPEATED_INVOICE, bill.invoice, first.invoice);
        }
    }
}

/// As `Oriel` is, of `Fonderie Oriel SARL`.
fn is_one_abridged(names: &[String; 2]) -> bool {
    let [one, other] = names.each_ref().map(|name| {
        let name = without_legal_form(name);
        HashSet::<_>::from_iter(name.split_whitespace().map(compact))
    });
    one.is_subset(&other) || other.is_subset(&one)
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
        keys.push(Shared::Total(&self.total));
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
            Likeness::Partial => {
                has_same_total && (self.day - other.day).get_days().abs() <= WITHIN_A_MONTH
            }
            Likeness::Transposed | Likeness::Different => false,
        }
    }

    /// Whether only the order of their digits tells them apart. Both may still be real.
    fn may_mistype(&self, other: &Self) -> bool {
        let (Some(own), Some(others)) = (&self.number, &other.number) else {
            return false;
        };
        self.day == other.day
            && self.total == other.total
            && !self.total.is_zero()
            && own.likeness(others) == Likeness::Transposed
    }
}

fn report<'a, 'p>(
    linter: &mut Linter<'_, 'a, 'p>,
    rule: &'static Rule,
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
    let what = if rule.id == BOOKED_TWICE.id {
        say!(
            lang,
            "{own}, is already booked as {name}: {other}",
            "{own}, est déjà saisie sous {name} : {other}"
        )
    } else {
        say!(
            lang,
            "{own}, may be booked already as {name}: {other}",
            "{own}, est peut-être déjà saisie sous {name} : {other}"
        )
    };
    linter.raise(rule, step, first.cells.text("supplier_ref"), what);
}
