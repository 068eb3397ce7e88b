//! Each invoice of the month, with its source document, its payments and their bank lines.

mod bank;
mod source;

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    path::Path,
};

use gate_core::GateError;
use gate_dolibarr::{BankLine, Invoice, InvoiceKind, Payment, Side, Snapshot, Status};
use gate_values::{Amount, Date};

use bank::BankLines;
pub(crate) use bank::BankStatus;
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
    /// For a credit note, where it was applied.
    pub applied: Vec<AppliedCredit<'a>>,
}

pub(crate) struct LinkedPayment<'a> {
    pub payment: &'a Payment,
    pub line: Option<&'a BankLine>,
    pub status: BankStatus<'a>,
}

/// A part of a credit note that settles another invoice.
pub(crate) struct AppliedCredit<'a> {
    pub invoice: &'a Invoice,
    pub amount: &'a Amount,
}

impl LinkedInvoice<'_> {
    /// What is left to pay, or to refund if negative.
    pub fn balance(&self) -> Amount {
        let paid: Amount = self.payments.iter().map(|paid| &paid.payment.amount).sum();
        let applied: Amount = self.applied.iter().map(|credit| credit.amount).sum();
        self.invoice.total.clone() - &paid + &applied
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
        source::claimed_number(check).is_some_and(|number| self.numbers.contains(&number))
    }
}

/// Links each invoice, and copies its documents into the pack.
pub(crate) async fn link<'a>(
    snapshot: &'a Snapshot,
    invoices: &[&'a Invoice],
    entries: &'a [Entry],
    documents: Option<&Path>,
    copier: &mut Copier<'_>,
) -> Result<Vec<LinkedInvoice<'a>>, GateError> {
    let parties: HashMap<_, _> = snapshot
        .third_parties
        .iter()
        .map(|party| (&party.id, party.name.as_str()))
        .collect();
    let mut credits = applied_credits(snapshot);
    let bank = BankLines::of(snapshot, entries, &copier.originals).await?;
    let sources = SourceFinder::new(snapshot, entries, documents);

    let mut linked = Vec::new();
    for &invoice in invoices {
        let party = invoice.third_party.as_ref().and_then(|id| parties.get(id));
        let applied = credits
            .remove(&(invoice.side, invoice.reference.as_str()))
            .filter(|_| invoice.kind == InvoiceKind::CreditNote);
        linked.push(LinkedInvoice {
            invoice,
            party: party.copied().unwrap_or_default(),
            sources: sources.find(invoice, copier).await?,
            payments: invoice
                .payments
                .iter()
                .map(|paid| bank.link(paid))
                .collect(),
            applied: applied.unwrap_or_default(),
        });
    }
    Ok(linked)
}

/// The payments that move no money, by the reference of the credit note that they come from.
fn applied_credits(snapshot: &Snapshot) -> HashMap<(Side, &str), Vec<AppliedCredit<'_>>> {
    let mut credits = HashMap::<_, Vec<_>>::new();
    for invoice in snapshot.all_invoices() {
        for payment in invoice.payments.iter().filter(|payment| !payment.is_cash) {
            if let Some(reference) = payment.reference.as_deref() {
                let amount = &payment.amount;
                let applied = credits.entry((invoice.side, reference)).or_default();
                applied.push(AppliedCredit { invoice, amount });
            }
        }
    }
    credits
}
