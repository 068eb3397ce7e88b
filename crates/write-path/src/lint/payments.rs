//! A payment of an invoice that is made twice, or beyond what is owed.

use std::collections::{HashMap, HashSet};

use gate_core::say;
use gate_values::Amount;

use super::{
    Linter,
    debt::Debt,
    movements::BookedTransactions,
    rules::{CREDIT_OTHER_PARTY, OVERPAYS, PAID_TWICE},
};
use crate::{
    cell::Cells,
    manifest::{Action, Credit, InvoiceAction, Step},
    projection::Invoice,
    snapshot::{Key, Phase, Record},
    wording::shortened,
};

pub(super) fn check(linter: &mut Linter<'_, '_, '_>, booked: &BookedTransactions) {
    let books = linter.books;
    let mut payments = Payments::new(linter);
    for (step, action) in books.unsent() {
        match action {
            Action::Pay {
                shares, payment, ..
            } => payments.pay(step, shares, payment, booked),
            Action::OnInvoice(key, InvoiceAction::OfferCredit) => payments.offer(key),
            Action::OnInvoice(key, InvoiceAction::ApplyCredit(credit)) => {
                payments.apply_credit(step, key, credit);
            }
            Action::OnInvoice(key, InvoiceAction::Deduct(credit)) => {
                if let Some(invoice) = payments.known(step, key) {
                    payments.take_credit(step, invoice, credit);
                }
            }
            _ => {}
        }
    }
    payments.check_unclaimed_credit_notes();
}

struct Payments<'l, 'b, 'a, 'p> {
    linter: &'l mut Linter<'b, 'a, 'p>,
    debts: HashMap<Key<'p>, Debt>,
    /// The stored credits, by the id of the deposit or credit note that they come from.
    credits: HashMap<&'a str, Vec<&'a Record<'p>>>,
    /// The stored credits that a step has used.
    used_credits: HashSet<&'a str>,
    /// The deposits and credit notes that a step has used, where the snapshot has no credit yet.
    used_sources: HashSet<Key<'p>>,
    /// The credit notes that a step has made available, and that none has used.
    offered: HashSet<Key<'p>>,
    /// The last step that pays each bill.
    paid_bills: HashMap<Key<'p>, &'a Step<'p>>,
}

impl<'l, 'b, 'a, 'p> Payments<'l, 'b, 'a, 'p> {
    fn new(linter: &'l mut Linter<'b, 'a, 'p>) -> Self {
        let mut credits = HashMap::<_, Vec<_>>::new();
        for credit in linter.books.stored(|snapshot| &snapshot.credits) {
            let source = credit.cells.text("source_invoice");
            credits.entry(source).or_default().push(credit);
        }
        Self {
            linter,
            debts: HashMap::new(),
            credits,
            used_credits: HashSet::new(),
            used_sources: HashSet::new(),
            offered: HashSet::new(),
            paid_bills: HashMap::new(),
        }
    }

    fn known(&mut self, step: &Step<'p>, key: &Key<'p>) -> Option<&'b Invoice<'a, 'p>> {
        let books = self.linter.books;
        let invoice = books.invoice(key);
        if invoice.is_none() {
            self.linter.not_in_snapshot(step, &books.name(key));
        }
        invoice
    }

    fn debt(&mut self, invoice: &Invoice<'a, 'p>) -> &mut Debt {
        let linter = &*self.linter;
        let entry = self.debts.entry(invoice.key.clone());
        entry.or_insert_with(|| stored_debt(linter, invoice))
    }

    fn pay(
        &mut self,
        step: &'a Step<'p>,
        shares: &[(Key<'p>, Option<Amount>)],
        cells: &Cells<'p>,
        booked: &BookedTransactions,
    ) {
        let profile = self.linter.books.profile;
        let lang = self.linter.lang;
        let mut movement = Amount::ZERO;
        let mut is_refused = false;
        for (key, amount) in shares {
            let Some(invoice) = self.known(step, key) else {
                continue;
            };

            let is_refund = invoice.is_credit_note(profile);
            if !is_refund && profile.values.refund_op.as_ref() == Some(&step.title) {
                is_refused = true;
                self.report_refund(step, invoice);
                continue;
            }

            // A refund is written with either sign.
            let amount = amount
                .as_ref()
                .map(|own| if is_refund { own.abs() } else { own.clone() });
            let payment = self.linter.payment(amount, cells);
            let debt = self.debt(invoice);
            let is_unbounded = debt.left().is_none() && payment.amount.is_some();
            let objection = debt.objection(&payment, lang);
            let paid = debt.record(&payment).unwrap_or_default();
            let name = debt.name.clone();

            let is_bill = invoice.is_bill(profile);
            movement += &if is_bill == is_refund { paid } else { -paid };
            if let Some(objection) = objection {
                is_refused = true;
                self.linter.object(step, &name, objection);
            } else if is_unbounded {
                let what = say!(
                    lang,
                    "pays {name}, whose total waits for a price or a rate of exchange",
                    "règle {name}, dont le total attend un prix ou un taux de change"
                );
                self.linter.unverified(step, &name, what);
            } else if is_bill {
                self.paid_bills.insert(invoice.key.clone(), step);
            }
        }

        if !is_refused {
            booked.check(self.linter, step, movement, cells);
        }
    }

    /// The ERP takes the direction from the invoice, so the money would go the other way.
    fn report_refund(&mut self, step: &Step<'p>, invoice: &Invoice<'a, 'p>) {
        let name = self.linter.books.name(&invoice.key);
        let what = say!(
            self.linter.lang,
            "refunds {name}, which is no credit note: it would be booked as a payment",
            "rembourse {name}, qui n'est pas un avoir : ce serait saisi comme un règlement"
        );
        self.linter.raise(&OVERPAYS, step, &name, what);
    }

    /// A credit note that is made available can no longer be refunded.
    fn offer(&mut self, key: &Key<'p>) {
        let books = self.linter.books;
        if let Some(note) = books.invoice(key) {
            self.offered.insert(note.key.clone());
            if note.is_credit_note(books.profile) {
                self.debt(note).close();
            }
        }
    }

    fn apply_credit(&mut self, step: &Step<'p>, key: &Key<'p>, credit: &Credit<'p>) {
        let lang = self.linter.lang;
        if let Some(invoice) = self.known(step, key)
            && let Some(amount) = self.take_credit(step, invoice, credit)
        {
            let debt = self.debt(invoice);
            let objection = debt.excess(&amount, lang);
            debt.reduce(&amount);
            if let Some(objection) = objection {
                self.linter.object(step, &key.id, objection);
            }
        }
    }

    /// Uses a credit up. Returns its amount, unless that is unknown or it may not be used.
    fn take_credit(
        &mut self,
        step: &Step<'p>,
        invoice: &Invoice<'a, 'p>,
        credit: &Credit<'p>,
    ) -> Option<Amount> {
        let books = self.linter.books;
        let lang = self.linter.lang;
        let (source, amount) = match credit {
            Credit::Of(source) => {
                let source = self.known(step, source)?;
                (source, self.take_all_of(source)?)
            }
            Credit::Id(id) => self.take_by_id(step, invoice, id)?,
        };

        let name = books.name(&source.key);
        if books.party_id(&source.cells) != books.party_id(&invoice.cells) {
            let own = shortened(&books.party_name(&source.cells));
            let other = shortened(&books.party_name(&invoice.cells));
            let what = say!(
                lang,
                "uses {name}, a credit of {own}, on an invoice of {other}",
                "impute {name}, un crédit de {own}, sur une facture de {other}"
            );
            self.linter.raise(&CREDIT_OTHER_PARTY, step, &name, what);
            return None;
        }
        if amount.is_zero() {
            let what = say!(
                lang,
                "uses {name}, which is already used or refunded",
                "impute {name}, qui est déjà imputé ou remboursé"
            );
            self.linter.raise(&PAID_TWICE, step, &name, what);
            return None;
        }
        Some(amount)
    }

    /// What is left of a deposit or a credit note.
    fn take_all_of(&mut self, source: &Invoice<'a, 'p>) -> Option<Amount> {
        if let Some(credits) = self.credits.get(source.key.id.as_str()).cloned() {
            let amounts = Vec::from_iter(credits.into_iter().map(|own| self.take_stored(own)));
            return Some(amounts.iter().sum());
        }
        if !self.used_sources.insert(source.key.clone()) {
            return Some(Amount::ZERO);
        }

        let was_offered = self.offered.remove(&source.key);
        if was_offered || !source.is_credit_note(self.linter.books.profile) {
            return source.total();
        }

        // A snapshot that lists no credits does not tell an available note from a used one.
        let books = self.linter.books;
        let is_closed = |stored: &Record| stored.phase(books.profile) == Phase::Closed;
        let lists_credits = books
            .snapshot
            .is_some_and(|own| own.has(&books.profile.credit));
        if !lists_credits && source.stored.is_some_and(is_closed) {
            return source.total();
        }

        let debt = self.debt(source);
        let left = debt.left().cloned();
        debt.close();
        left
    }

    fn take_stored(&mut self, credit: &'a Record<'p>) -> Amount {
        let was_used = credit.cells.is_set("invoice") || credit.cells.is_set("line");
        if was_used || !self.used_credits.insert(&credit.key.id) {
            return Amount::ZERO;
        }
        credit.cells.amount("total").abs()
    }

    /// An id that the snapshot lacks is that of a credit which the manifest has made available.
    fn take_by_id(
        &mut self,
        step: &Step<'p>,
        invoice: &Invoice<'a, 'p>,
        id: &str,
    ) -> Option<(&'b Invoice<'a, 'p>, Amount)> {
        let books = self.linter.books;
        let stored = books
            .snapshot
            .and_then(|own| own.credits.get(&Key::new("", id)));
        if let Some(credit) = stored {
            let source = Key::new(invoice.key.ledger, credit.cells.text("source_invoice"));
            return Some((self.known(step, &source)?, self.take_stored(credit)));
        }

        if self.offered.len() == 1
            && let Some(only) = self.offered.iter().next()
        {
            let source = books.invoice(only)?;
            return Some((source, self.take_all_of(source)?));
        }
        let name = say!(self.linter.lang, "the credit {id}", "le crédit {id}");
        self.linter.not_in_snapshot(step, &name);
        None
    }

    /// A supplier's credit note that is neither applied nor refunded is not owed either.
    fn check_unclaimed_credit_notes(&mut self) {
        let books = self.linter.books;
        let lang = self.linter.lang;
        for note in books.invoices() {
            if note.is_credit_note(books.profile)
                && !note.is_idle_draft(books.profile)
                && let Some(bill) = books.source_of(note)
                && let Some(step) = self.paid_bills.get(&bill.key).copied()
                && let Some(credit) = self.debt(note).left().cloned()
            {
                let debt = self.debt(bill);
                let is_overpaid = debt.left().is_some_and(|left| *left < credit);
                debt.reduce(&credit);
                if is_overpaid {
                    let [bill, note] = [bill, note].map(|own| books.name(&own.key));
                    let credit = lang.number(credit);
                    let what = say!(
                        lang,
                        "pays {bill} without taking off {credit}, for its credit note {note}",
                        "règle {bill} sans déduire {credit}, pour son avoir {note}"
                    );
                    self.linter.raise(&OVERPAYS, step, &note, what);
                }
            }
        }
    }
}

/// What the snapshot leaves to pay on an invoice, or to refund on a credit note.
fn stored_debt<'a, 'p>(linter: &Linter<'_, 'a, 'p>, invoice: &Invoice<'a, 'p>) -> Debt {
    let books = linter.books;
    let profile = books.profile;
    // A draft with no price is priced by the ERP, from its products.
    let total = invoice
        .total()
        .filter(|total| invoice.stored.is_some() || !total.is_zero());
    let mut debt = Debt::new(books.name(&invoice.key), total);
    let (Some(snapshot), Some(stored)) = (books.snapshot, invoice.stored) else {
        return debt;
    };

    for row in snapshot.payments.all(&stored.key) {
        let amount = row
            .cells
            .amount("amount")
            .abs()
            .round_half_up(profile.decimals);
        if row.is_applied_credit(profile) {
            debt.reduce(&amount);
        } else {
            let payment = linter.payment(Some(amount), &row.cells);
            debt.record(&payment);
        }
    }
    if matches!(stored.phase(profile), Phase::Closed | Phase::Abandoned)
        || stored.cells.is_set("paid")
    {
        debt.close();
    }
    debt
}
