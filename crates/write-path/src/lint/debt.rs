//! What is owed on one invoice or salary, from payment to payment.

use gate_core::{Lang, Rule, say};
use gate_values::Amount;
use jiff::civil::Date;

use super::{
    dated::{Dated, WITHIN_A_MONTH},
    rules::{OVERPAYS, PAID_TWICE},
};
use crate::{cell::Cells, projection::compact};

pub(super) struct Debt {
    pub name: String,
    /// `None` while the total is unknown.
    left: Option<Amount>,
    /// By amount and reference. Each is also under its amount alone.
    payments: Dated<(Amount, Option<String>)>,
}

/// A payment, or a credit that is applied.
pub(super) struct Payment {
    /// `None` pays what is left.
    pub amount: Option<Amount>,
    pub day: Date,
    pub reference: String,
}

/// Why a payment must not be made.
pub(super) struct Objection {
    pub rule: &'static Rule,
    pub what: String,
}

impl Debt {
    pub fn new(name: String, total: Option<Amount>) -> Self {
        Self {
            name,
            left: total,
            payments: Dated::new(),
        }
    }

    pub fn left(&self) -> Option<&Amount> {
        self.left.as_ref()
    }

    pub fn close(&mut self) {
        self.left = Some(Amount::ZERO);
    }

    pub fn reduce(&mut self, amount: &Amount) {
        if let Some(left) = &mut self.left {
            *left = (left.clone() - amount).max(Amount::ZERO);
        }
    }

    /// Counts a payment, and returns its amount if that is known.
    pub fn record(&mut self, payment: &Payment) -> Option<Amount> {
        let amount = payment.amount.clone().or_else(|| self.left.clone());
        if payment.amount.is_none() {
            self.close();
        }

        let amount = amount?;
        self.reduce(&amount);
        for reference in [Some(payment.reference.clone()), None] {
            let key = (amount.clone(), reference);
            self.payments
                .insert(key, payment.day, payment.day.to_string());
        }
        Some(amount)
    }

    pub fn objection(&self, payment: &Payment, lang: Lang) -> Option<Objection> {
        let name = &self.name;
        let amount = payment.amount.as_ref().or(self.left.as_ref())?;
        let shown = lang.number(amount);
        if self.left.as_ref().is_some_and(|left| !left.is_zero())
            && payment.amount.is_some()
            && let Some(day) = self.same_payment(amount, payment)
        {
            let what = say!(
                lang,
                "pays {shown} on {name}, as the payment of {day} already does",
                "règle {shown} sur {name}, comme le fait déjà le règlement du {day}"
            );
            return Some(Objection {
                rule: &PAID_TWICE,
                what,
            });
        }
        self.excess(amount, lang)
    }

    pub fn excess(&self, amount: &Amount, lang: Lang) -> Option<Objection> {
        let name = &self.name;
        let left = self.left.as_ref()?;
        if left.is_zero() {
            let what = say!(
                lang,
                "settles {name}, on which nothing is left to pay",
                "règle {name}, dont il ne reste rien à payer"
            );
            return Some(Objection {
                rule: &PAID_TWICE,
                what,
            });
        }
        if amount <= left && *amount > Amount::ZERO {
            return None;
        }

        let [amount, left] = [amount, left].map(|amount| lang.number(amount));
        let what = say!(
            lang,
            "pays {amount} on {name}, of which {left} is owed",
            "règle {amount} sur {name}, dont il reste {left} à payer"
        );
        Some(Objection {
            rule: &OVERPAYS,
            what,
        })
    }

    /// Instalments differ by their reference or, under a standing order's, by a month. Where one of
    /// two payments has no reference, they differ by their day.
    fn same_payment(&self, amount: &Amount, payment: &Payment) -> Option<&str> {
        let near = |reference: Option<&str>, days| {
            let key = (amount.clone(), reference.map(str::to_owned));
            self.payments.near(&key, payment.day, days)
        };
        match payment.reference.as_str() {
            "" => near(None, 0),
            reference => near(Some(reference), WITHIN_A_MONTH).or_else(|| near(Some(""), 0)),
        }
    }
}

/// A reference or a label, for comparing, without the mark that the applier may have added.
pub(super) fn unmarked(cells: &Cells<'_>, name: &str) -> String {
    let words = cells.text(name).split_whitespace();
    words
        .filter(|word| !word.starts_with("gate-"))
        .map(compact)
        .collect()
}
