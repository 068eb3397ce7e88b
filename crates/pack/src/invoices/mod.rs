//! Each invoice of the month, with its source document, its payments and their bank lines.

mod bank;
mod credits;
mod source;

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::Path,
};

use gate_core::GateError;
use gate_dolibarr::{BankLine, Invoice, InvoiceKind, Payment, Snapshot, Status};
use gate_values::{Amount, Date};

pub(crate) use bank::{BankLines, BankStatus, Movement, account_name, is_movement};
use credits::{AppliedCredit, Credits, Deduction};
use source::SourceFinder;
pub(crate) use source::{Basis, Source, read_amount};

use crate::{
    Month,
    entry::{Check, Entry},
    files::Copier,
};

pub(crate) struct LinkedInvoice<'a> {
    pub invoice: &'a Invoice,
    /// The name of the customer or supplier.
    pub party: &'a str,
    pub sources: Vec<Source<'a>>,
    pub payments: Vec<LinkedPayment<'a>>,
    pub deductions: Vec<Deduction<'a>>,
    /// For a credit note or a deposit, where it went.
    pub applied: Vec<AppliedCredit<'a>>,
}

pub(crate) struct LinkedPayment<'a> {
    pub payment: &'a Payment,
    pub line: Option<&'a BankLine>,
    pub status: BankStatus<'a>,
}

impl LinkedInvoice<'_> {
    /// What is left to pay, or to refund if negative.
    pub fn balance(&self) -> Amount {
        let paid: Amount = self.payments.iter().map(|paid| &paid.payment.amount).sum();
        let left = self.invoice.total.clone() - &paid;
        // Applying a credit note settles it, while a deposit is still to be paid.
        if self.invoice.kind != InvoiceKind::CreditNote {
            return left;
        }
        let applied: Amount = self.applied.iter().map(|credit| &credit.amount).sum();
        left + &applied
    }

    /// Its due date, if something is left to settle and it falls due only after the month.
    pub fn due_after(&self, month: Month) -> Option<Date> {
        let balance = self.balance();
        let total = &self.invoice.total;
        let is_open = self.invoice.status == Status::Validated
            && !balance.is_zero()
            && !total.is_zero()
            && balance.is_negative() == total.is_negative();
        let due = self.invoice.due_date;
        due.filter(|day| is_open && *day > month.last_day())
    }

    /// A draft, an abandoned invoice or a proforma is listed, and adds to no total.
    pub fn is_booked(&self) -> bool {
        !matches!(self.invoice.status, Status::Draft | Status::Abandoned)
            && self.invoice.kind != InvoiceKind::Proforma
    }
}

/// The invoices that are dated in the month, or paid in it. One with no date belongs to every
/// month.
pub(crate) fn of_month(snapshot: &Snapshot, month: Month) -> Vec<&Invoice> {
    let belongs = |invoice: &&Invoice| {
        invoice.date.is_none_or(|day| month.holds(day))
            || payment_days(invoice).any(|day| month.holds(day))
    };
    let mut invoices: Vec<_> = snapshot.all_invoices().filter(belongs).collect();
    invoices.sort_by_key(|invoice| (invoice.side, invoice.date, &invoice.reference));
    invoices
}

fn payment_days(invoice: &Invoice) -> impl Iterator<Item = Date> {
    invoice.payments.iter().filter_map(|payment| payment.date)
}

/// Recognises the checks, of any month, that read some invoices' sources or reconciled their
/// payments.
pub(crate) struct EvidenceFilter {
    numbers: HashSet<String>,
    payment_days: BTreeSet<Date>,
}

impl EvidenceFilter {
    pub fn new(invoices: &[&Invoice]) -> Self {
        Self {
            numbers: invoices.iter().copied().map(source::number).collect(),
            payment_days: invoices.iter().copied().flat_map(payment_days).collect(),
        }
    }

    pub fn accepts(&self, check: Check<'_>) -> bool {
        if check.gate() == "reconcile"
            && let Some(days) = check.days()
        {
            let next_payment = self.payment_days.range(days.from..).next();
            return next_payment.is_some_and(|day| *day <= days.to);
        }
        source::bills(check)
            .filter_map(source::claimed_number)
            .any(|number| self.numbers.contains(&number))
    }
}

/// Links each invoice, and copies its documents into the pack.
pub(crate) async fn link<'a>(
    snapshot: &'a Snapshot,
    invoices: &[&'a Invoice],
    bank: &BankLines<'a>,
    entries: &'a [Entry],
    documents: Option<&Path>,
    copier: &mut Copier<'_>,
) -> Result<Vec<LinkedInvoice<'a>>, GateError> {
    let parties: HashMap<_, _> = snapshot
        .third_parties
        .iter()
        .map(|party| (&party.id, party.name.as_str()))
        .collect();
    let credits = Credits::of(snapshot);
    let sources = SourceFinder::new(snapshot, entries, documents);

    let mut linked = Vec::new();
    for &invoice in invoices {
        let party = invoice.third_party.as_ref().and_then(|id| parties.get(id));
        linked.push(LinkedInvoice {
            invoice,
            party: party.copied().unwrap_or_default(),
            sources: sources.find(invoice, copier).await?,
            payments: invoice
                .payments
                .iter()
                .map(|paid| bank.link(paid))
                .collect(),
            deductions: credits.deducted_from(invoice),
            applied: credits.uses_of(invoice),
        });
    }
    Ok(linked)
}
