//! Where each deposit and credit note went: deducted by a line of another invoice, or applied to it
//! as a payment.

use std::collections::HashMap;

use gate_dolibarr::{Invoice, InvoiceKind, Side, Snapshot};
use gate_values::Amount;

/// A part of a credit note or of a deposit that went to another invoice.
#[derive(Clone)]
pub(crate) struct AppliedCredit<'a> {
    pub invoice: &'a Invoice,
    pub amount: Amount,
}

/// A line that takes a deposit or a credit note off its invoice's total.
pub(crate) struct Deduction<'a> {
    /// `None` if the snapshot has no such discount, as for a supplier's.
    pub source: Option<&'a Invoice>,
    /// With tax, and positive.
    pub amount: Amount,
}

pub(super) struct Credits<'a> {
    /// Customers' deposits and credit notes, by the id of the discount that they became.
    sources: HashMap<&'a str, &'a Invoice>,
    /// By the reference of their source.
    applied: HashMap<(Side, &'a str), Vec<AppliedCredit<'a>>>,
}

impl<'a> Credits<'a> {
    pub fn of(snapshot: &'a Snapshot) -> Self {
        let by_id: HashMap<_, _> = snapshot
            .invoices
            .iter()
            .map(|invoice| (&invoice.id, invoice))
            .collect();
        let discounts = snapshot.discounts.iter().flatten();
        let sources = discounts.filter_map(|discount| {
            Some((discount.id.as_str(), *by_id.get(&discount.source_invoice)?))
        });
        let mut credits = Self {
            sources: sources.collect(),
            applied: HashMap::new(),
        };

        for invoice in snapshot.all_invoices() {
            for Deduction { source, amount } in credits.deducted_from(invoice) {
                if let Some(source) = source {
                    credits.add(&source.reference, invoice, amount);
                }
            }
            for payment in invoice.payments.iter().filter(|payment| !payment.is_cash) {
                if let Some(reference) = &payment.reference {
                    credits.add(reference, invoice, payment.amount.clone());
                }
            }
        }
        credits
    }

    fn add(&mut self, source: &'a str, invoice: &'a Invoice, amount: Amount) {
        let applied = self.applied.entry((invoice.side, source)).or_default();
        applied.push(AppliedCredit { invoice, amount });
    }

    pub fn deducted_from(&self, invoice: &Invoice) -> Vec<Deduction<'a>> {
        let mut deductions = Vec::new();
        for line in &invoice.lines {
            if let Some(discount) = &line.discount {
                deductions.push(Deduction {
                    source: self.sources.get(discount.as_str()).copied(),
                    amount: line.total.abs(),
                });
            }
        }
        deductions
    }

    /// Where a deposit or a credit note went.
    pub fn uses_of(&self, source: &'a Invoice) -> Vec<AppliedCredit<'a>> {
        if !matches!(source.kind, InvoiceKind::CreditNote | InvoiceKind::Deposit) {
            return Vec::new();
        }
        let applied = self.applied.get(&(source.side, source.reference.as_str()));
        applied.cloned().unwrap_or_default()
    }
}
