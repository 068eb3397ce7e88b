//! Each invoice of the month, with its source document, its payments and their bank lines.

mod bank;
mod source;

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::Path,
};

use gate_core::GateError;
use gate_dolibarr::{BankLine, Invoice, InvoiceKind, Payment, Snapshot, Status};
use gate_values::Amount;

pub(crate) use bank::Clearing;
pub(crate) use source::{Proof, Source};

use crate::{Month, entry::Entry, files::Files};

/// An invoice, and all that it is linked to.
pub(crate) struct Trail<'a> {
    pub invoice: &'a Invoice,
    pub party: &'a str,
    pub sources: Vec<Source<'a>>,
    pub payments: Vec<Paid<'a>>,
    /// For a credit note, the invoices that it was applied to.
    pub applied: Vec<(&'a Invoice, &'a Payment)>,
}

pub(crate) struct Paid<'a> {
    pub payment: &'a Payment,
    pub line: Option<&'a BankLine>,
    pub clearing: Clearing<'a>,
}

impl Trail<'_> {
    /// What is left to pay, or to refund if negative.
    pub fn balance(&self) -> Amount {
        let paid: Amount = self.payments.iter().map(|paid| &paid.payment.amount).sum();
        let applied: Amount = self
            .applied
            .iter()
            .map(|(_, payment)| &payment.amount)
            .sum();
        self.invoice.total.clone() - &paid + &applied
    }

    /// A draft, an abandoned invoice or a proforma is listed, and adds to no total.
    pub fn is_booked(&self) -> bool {
        !matches!(self.invoice.status, Status::Draft | Status::Abandoned)
            && self.invoice.kind != InvoiceKind::Proforma
    }
}

/// The invoices that are dated in the month, or paid in it. One with no date belongs to every month.
pub(crate) fn of_month(snapshot: &Snapshot, month: Month) -> Vec<&Invoice> {
    let is_paid = |invoice: &Invoice| {
        invoice
            .payments
            .iter()
            .filter_map(|paid| paid.date)
            .any(|day| month.holds(day))
    };
    let belongs =
        |invoice: &&Invoice| invoice.date.is_none_or(|day| month.holds(day)) || is_paid(invoice);
    let mut invoices = Vec::from_iter(snapshot.all_invoices().filter(belongs));
    invoices.sort_by_key(|invoice| (invoice.side, invoice.date, &invoice.reference));
    invoices
}

/// Tells the checks, of any month, that read these invoices' sources or reconciled their payments.
pub(crate) fn is_proof(invoices: &[&Invoice]) -> impl Fn(&Entry) -> bool + use<> {
    let numbers = HashSet::<_>::from_iter(invoices.iter().map(|invoice| source::number(invoice)));
    let payments = invoices.iter().flat_map(|invoice| &invoice.payments);
    let days = BTreeSet::from_iter(payments.filter_map(|payment| payment.date));
    move |check| match (check.gate(), check.days()) {
        (Some("reconcile"), Some((from, to))) => {
            days.range(from..).next().is_some_and(|day| *day <= to)
        }
        _ => source::claimed_number(check).is_some_and(|number| numbers.contains(&number)),
    }
}

pub(crate) async fn link<'a>(
    snapshot: &'a Snapshot,
    invoices: &[&'a Invoice],
    entries: &'a [Entry],
    documents: Option<&Path>,
    files: &mut Files<'_>,
) -> Result<Vec<Trail<'a>>, GateError> {
    let parties = HashMap::<_, _>::from_iter(
        snapshot
            .third_parties
            .iter()
            .map(|party| (&party.id, &party.name)),
    );
    let mut applied = HashMap::<_, Vec<_>>::new();
    for invoice in snapshot.all_invoices() {
        for payment in invoice.payments.iter().filter(|payment| !payment.is_cash) {
            applied
                .entry((invoice.side, payment.reference.as_ref()))
                .or_default()
                .push((invoice, payment));
        }
    }
    let bank = bank::Bank::of(snapshot, entries, &files.shelf).await?;
    let sources = source::Sources::of(snapshot, entries, documents);
    let mut trails = Vec::new();
    for &invoice in invoices {
        let is_credit = invoice.kind == InvoiceKind::CreditNote;
        let applied = applied
            .remove(&(invoice.side, Some(&invoice.reference)))
            .filter(|_| is_credit);
        trails.push(Trail {
            invoice,
            party: invoice
                .third_party
                .as_ref()
                .and_then(|id| parties.get(id))
                .map_or("", |name| name),
            sources: sources.find(invoice, files).await?,
            payments: invoice
                .payments
                .iter()
                .map(|payment| bank.follow(payment))
                .collect(),
            applied: applied.unwrap_or_default(),
        });
    }
    Ok(trails)
}
