//! How much of an invoice falls due in a period.
//!
//! It is what had fallen due by the period's end, less what had by its eve. So part payments add up
//! to the invoice to the cent, and a later credit note never changes a period that is filed.

use gate_dolibarr::{Invoice, InvoiceKind, Payment, Side, Status};
use gate_values::{Amount, Date};

use super::{
    books::Books,
    classify,
    doubt::Doubt,
    part::{Part, merge},
    period::Period,
};

/// The day on which an invoice's VAT arises, unless it waits for payment.
pub(super) fn tax_date(invoice: &Invoice) -> Option<Date> {
    invoice.tax_point.or(invoice.date)
}

/// An invoice, and what settles it.
pub(super) struct Schedule<'a> {
    invoice: &'a Invoice,
    date: Date,
    replaced_on: Option<Date>,
    parts: Vec<Part>,
    owed: Amount,
    receipts: Vec<(Date, Amount)>,
    credits: Vec<Credit>,
}

/// A credit note that was set against the invoice. It is no payment: it makes the invoice smaller.
struct Credit {
    date: Date,
    amount: Amount,
    parts: Vec<Part>,
}

impl<'a> Schedule<'a> {
    pub fn of(invoice: &'a Invoice, books: &Books<'a>) -> Result<Self, Doubt> {
        let mut schedule = Self {
            invoice,
            date: tax_date(invoice).ok_or(Doubt::NoDate)?,
            replaced_on: books.replacement(invoice).and_then(tax_date),
            parts: classify::parts(invoice, books)?,
            owed: invoice.total.clone(),
            receipts: Vec::new(),
            credits: Vec::new(),
        };
        for payment in &invoice.payments {
            schedule.add(payment, books)?;
        }
        Ok(schedule)
    }

    pub fn due_in(&self, period: Period) -> Result<Vec<Part>, Doubt> {
        let mut parts = self.due_by(period.last)?;
        for part in self.due_by(period.eve)? {
            merge(&mut parts, part.negated());
        }
        parts.retain(|part| !part.is_zero());
        Ok(parts)
    }

    /// What its status says, and its payments and credit notes do not bear out.
    pub fn doubt(&self, period: Period) -> Option<Doubt> {
        let invoice = self.invoice;
        if invoice.status == Status::Abandoned {
            let is_counted = self.parts.iter().any(|part| !part.is_due_on_payment);
            let stands = is_counted && self.replaced_on.is_none() && period.holds(self.date);
            return stands.then_some(Doubt::Abandoned);
        }

        let is_marked_paid = invoice.status == Status::Closed
            && invoice.close_code.is_none()
            && invoice.kind != InvoiceKind::CreditNote;
        let settled: Amount = invoice.payments.iter().map(|it| &it.amount).sum();
        let is_short = invoice.total.clone() - &settled > Amount::from_cents(100);
        let is_undated = self.waits_for_payment() && is_short && !self.is_settled_abroad();
        (is_marked_paid && is_undated && self.date <= period.last).then_some(Doubt::ClosedUnpaid)
    }

    fn add(&mut self, payment: &'a Payment, books: &Books<'a>) -> Result<(), Doubt> {
        let reference = payment.reference.as_deref().filter(|_| !payment.is_cash);
        let source = reference.and_then(|it| books.invoice_numbered(self.invoice.side, it));
        let amount = payment.amount.abs();

        match source {
            // The deposit has borne its own VAT, so the invoice bears it only on the rest.
            Some(deposit) if deposit.kind == InvoiceKind::Deposit => {
                let rest = self.owed.clone() - &amount;
                for part in &mut self.parts {
                    *part = part.share(&rest, &self.owed);
                }
                self.owed = rest;
            }
            Some(note) if note.kind == InvoiceKind::CreditNote => {
                // What it cannot classify, the credit note's own finding names.
                let mut parts = classify::parts(note, books).unwrap_or_default();
                parts.retain(|part| part.is_due_on_payment);
                let whole = note.total.abs();
                self.credits.push(Credit {
                    date: tax_date(note).unwrap_or(self.date).max(self.date),
                    parts: parts
                        .iter()
                        .map(|part| part.share(&amount, &whole))
                        .collect(),
                    amount,
                });
            }
            None if !payment.is_cash => return Err(Doubt::Payments),
            _ if !self.waits_for_payment() && payment.date.is_none() => {}
            // Money, or what was paid in excess on another invoice.
            _ => {
                let date = payment.date.ok_or(Doubt::Payments)?;
                // With multi-currency on, Dolibarr stores a supplier's refund as a positive amount.
                let is_refund = self.invoice.side == Side::Supplier
                    && self.invoice.kind == InvoiceKind::CreditNote;
                let signed = if is_refund {
                    -amount
                } else {
                    payment.amount.clone()
                };
                self.receipts.push((date, signed));
            }
        }
        Ok(())
    }

    fn due_by(&self, day: Date) -> Result<Vec<Part>, Doubt> {
        let is_issued = self.date <= day;
        let is_replaced = self.replaced_on.is_some_and(|date| date <= day);
        // Nothing is deducted without a bill, even if it was paid beforehand.
        if !is_issued && self.invoice.side == Side::Supplier {
            return Ok(Vec::new());
        }

        let (mut on_payment, mut due): (Vec<_>, Vec<_>) = self
            .parts
            .iter()
            .cloned()
            .partition(|part| part.is_due_on_payment);
        if !is_issued || is_replaced {
            due.clear();
        }

        let mut owed = self.owed.clone();
        for credit in self.credits.iter().filter(|credit| credit.date <= day) {
            owed -= &credit.amount;
            for part in &credit.parts {
                merge(&mut on_payment, part.clone());
            }
        }
        if on_payment.is_empty() || (owed.is_zero() && !is_issued) {
            return Ok(due);
        }

        if self.is_settled_abroad() {
            owed = self.paid_by(Date::MAX);
        }
        let paid = self.paid_by(day);
        if !paid.is_zero() && paid.is_negative() != self.invoice.total.is_negative() {
            return Err(Doubt::Payments);
        }
        // What is paid in excess bears no VAT.
        let owed = owed.abs();
        let paid = paid.abs().min(owed.clone());
        due.extend(on_payment.iter().map(|part| part.share(&paid, &owed)));
        Ok(due)
    }

    fn paid_by(&self, day: Date) -> Amount {
        let receipts = self.receipts.iter().filter(|(date, _)| *date <= day);
        receipts.map(|(_, amount)| amount).sum()
    }

    fn waits_for_payment(&self) -> bool {
        self.parts.iter().any(|part| part.is_due_on_payment)
    }

    /// Whether it is paid in full in its own currency, whatever that came to in euros.
    fn is_settled_abroad(&self) -> bool {
        self.invoice.foreign.is_some()
            && self.invoice.status == Status::Closed
            && self.invoice.close_code.is_none()
            && !self.paid_by(Date::MAX).is_zero()
    }
}
