//! The payments, bank lines and applied credits that a manifest should leave.

use std::collections::BTreeMap;

use gate_values::Amount;

use super::{Audit, Gap};
use crate::{
    cell::{Cell, Cells},
    changes::Subject,
    manifest::Step,
    snapshot::{Key, Record},
    wording::say,
};

impl<'a, 'p> Audit<'a, 'p> {
    pub(super) fn pay(
        &mut self,
        step: &'a Step<'p>,
        shares: &[(Key<'p>, Option<Amount>)],
        payment: &Cells<'p>,
        bank: &Cells<'p>,
    ) {
        let (lang, profile) = (self.lang, self.profile);
        let mut movements = BTreeMap::<&str, Amount>::new();
        for (key, amount) in shares {
            let key = self.binding.key(key);
            let expected = self.expected(step, &key);
            expected.settled = true;
            let total = expected.total(profile);
            let paid = self.paid(&key);
            let amount = match amount {
                Some(amount) if total.is_negative() => -amount.abs(),
                Some(amount) => amount.clone(),
                None => total - paid,
            };
            *paid += &amount;
            let mut drafted = payment.clone();
            drafted.0.retain(|name, _| !matches!(*name, "invoice" | "ledger"));
            drafted.0.insert("amount", Cell::Number(amount.clone()));
            let cash = |row: &Record<'p>| !row.is_applied_credit(profile);
            let exact =
                self.claim(Subject::Payment, &key, |row| cash(row) && drafted.differences(&row.cells).next().is_none());
            let name = self.after.name(&key);
            let Some(row) = exact.or_else(|| self.claim(Subject::Payment, &key, cash)) else {
                let amount = lang.number(&amount);
                let what = say!(
                    lang,
                    "{name} has no new payment of {amount}",
                    "{name} n'a pas de nouveau règlement de {amount}"
                );
                self.at_step(Gap::Missing, step, &key.id, what);
                continue;
            };
            self.compare(step, &format!("{name}, {}", row.cells.text("id")), row, &profile.payment, None, &drafted);
            let outgoing = profile.ledgers.get(key.ledger).is_some_and(|ledger| ledger.outgoing);
            *movements.entry(row.cells.text("bank_line")).or_default() += &if outgoing { -amount } else { amount };
        }
        movements.remove("");
        if self.after.has(&profile.bank) {
            movements.into_iter().for_each(|(id, amount)| self.bank_line(step, id, amount, bank.clone()));
        }
    }

    fn bank_line(&mut self, step: &Step<'p>, id: &str, amount: Amount, mut drafted: Cells<'p>) {
        let name = say!(self.lang, "bank line {id}", "écriture bancaire {id}");
        match self.claim(Subject::Bank, &Key::new("", id), |_| true) {
            Some(line) => {
                drafted.0.insert("amount", Cell::Number(amount));
                self.compare(step, &name, line, &self.profile.bank, None, &drafted);
            }
            None => self.at_step(
                Gap::Missing,
                step,
                id,
                say!(self.lang, "there is no new {name}", "pas de nouvelle {name}"),
            ),
        }
    }

    /// The call names the credit by an id that no snapshot holds, so its amount is taken from the books.
    pub(super) fn apply_credit(&mut self, step: &'a Step<'p>, key: &Key<'p>) {
        let profile = self.profile;
        self.expected(step, key).settled = true;
        match self.claim(Subject::Payment, key, |row| row.is_applied_credit(profile)) {
            Some(row) => *self.paid(key) += &row.cells.amount("amount"),
            None => {
                let name = self.after.name(key);
                let what = say!(self.lang, "no credit was applied to {name}", "aucun avoir n'a été imputé sur {name}");
                self.at_step(Gap::Missing, step, "", what);
            }
        }
    }

    fn paid(&mut self, key: &Key<'p>) -> &mut Amount {
        let earlier = || self.before.payments.all(key).fold(Amount::ZERO, |sum, row| sum + &row.cells.amount("amount"));
        self.paid.entry(key.clone()).or_insert_with(earlier)
    }
}
