//! The payments, bank lines and applied credits that a manifest should leave.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use gate_core::say;
use gate_values::Amount;

use super::{Audit, Gap, LOOKAHEAD};
use crate::{
    cell::{Cell, Cells},
    changes::{Change, Subject, What},
    manifest::Step,
    snapshot::{Key, Record, Snapshot},
};

/// What a payment and its bank line share, besides the amount.
const TIES: [&str; 2] = ["date", "reference"];

/// The new bank lines that no payment names. Each is listed under its amount, with and without its ties.
pub(super) struct Unlinked<'a, 'p>(
    HashMap<(Amount, Option<[&'a str; 2]>), VecDeque<&'a Record<'p>>>,
);

impl<'a, 'p> Unlinked<'a, 'p> {
    pub fn new(after: &'a Snapshot<'p>, changes: &[Change<'a, 'p>]) -> Self {
        let linked: HashSet<_> = after
            .payments
            .rows
            .iter()
            .map(|row| row.cells.text("bank_line"))
            .collect();
        let added = changes
            .iter()
            .filter(|change| change.subject == Subject::Bank && matches!(change.what, What::Added));
        let mut lines = HashMap::<_, VecDeque<_>>::new();
        for line in added
            .map(|change| change.record)
            .filter(|line| !linked.contains(&*line.key.id))
        {
            for ties in [Some(TIES.map(|name| line.cells.text(name))), None] {
                lines
                    .entry((line.cells.amount("amount"), ties))
                    .or_default()
                    .push_back(line);
            }
        }
        Self(lines)
    }

    /// A payment's line. Among equals, the one that is as drafted, since two accounts may hold the same movement.
    fn find(
        &mut self,
        payment: &'a Record<'p>,
        amount: &Amount,
        drafted: &Cells<'p>,
        claimed: &HashSet<&'a str>,
    ) -> Option<&'a Record<'p>> {
        let tied = |line: &Record<'p>| {
            let known = |name: &str| payment.cells.is_set(name) && line.cells.is_set(name);
            TIES.iter()
                .all(|name| !known(name) || payment.cells.text(name) == line.cells.text(name))
        };
        [Some(TIES.map(|name| payment.cells.text(name))), None]
            .into_iter()
            .find_map(|ties| {
                let lines = self.0.get_mut(&(amount.clone(), ties))?;
                while lines
                    .front()
                    .is_some_and(|line| claimed.contains(&*line.pointer))
                {
                    lines.pop_front();
                }
                let near = lines.iter().copied().take(LOOKAHEAD);
                let mut fitting =
                    near.filter(|line| !claimed.contains(&*line.pointer) && tied(line));
                fitting
                    .clone()
                    .find(|line| drafted.differences(&line.cells).next().is_none())
                    .or_else(|| fitting.next())
            })
    }
}

impl<'a, 'p> Audit<'a, 'p> {
    pub(super) fn pay(
        &mut self,
        step: &'a Step<'p>,
        shares: &[(Key<'p>, Option<Amount>)],
        payment: &Cells<'p>,
        bank: &Cells<'p>,
    ) {
        let (lang, profile) = (self.lang, self.profile);
        let mut movements = BTreeMap::<&str, (&'a Record<'p>, Amount)>::new();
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
            drafted
                .0
                .retain(|name, _| !matches!(*name, "invoice" | "ledger"));
            drafted.0.insert("amount", Cell::Number(amount.clone()));
            let cash = |row: &Record<'p>| !row.is_applied_credit(profile);
            let exact = self.claim(Subject::Payment, &key, |row| {
                cash(row) && drafted.differences(&row.cells).next().is_none()
            });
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
            self.compare(
                step,
                &format!("{name}, {}", row.cells.text("id")),
                row,
                &profile.payment,
                None,
                &drafted,
            );
            let outgoing = profile
                .ledgers
                .get(key.ledger)
                .is_some_and(|ledger| ledger.outgoing);
            let (_, sum) = movements
                .entry(row.cells.text("bank_line"))
                .or_insert((row, Amount::ZERO));
            *sum += &if outgoing { -amount } else { amount };
        }
        if !self.after.has(&profile.bank) {
            return;
        }
        for (id, (row, amount)) in movements {
            if !id.is_empty() {
                self.bank_line(step, id, amount, bank.clone());
            } else if let Some(line) = self.unlinked.find(row, &amount, bank, &self.claimed) {
                self.bank_line(step, &line.key.id, amount, bank.clone());
            } else if bank.is_set("account") && !row.cells.0.contains_key("bank_line") {
                // An empty link is the ERP's word that there is no line. An absent one says nothing.
                let (id, amount) = (row.cells.text("id"), lang.number(&amount));
                let what = say!(
                    lang,
                    "{id} has no new bank line of {amount}",
                    "{id} n'a pas de nouvelle écriture bancaire de {amount}"
                );
                self.at_step(Gap::Missing, step, id, what);
            }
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
                say!(
                    self.lang,
                    "there is no new {name}",
                    "pas de nouvelle {name}"
                ),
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
                let what = say!(
                    self.lang,
                    "no credit was applied to {name}",
                    "aucun avoir n'a été imputé sur {name}"
                );
                self.at_step(Gap::Missing, step, "", what);
            }
        }
    }

    fn paid(&mut self, key: &Key<'p>) -> &mut Amount {
        let earlier = || {
            self.before
                .payments
                .all(key)
                .fold(Amount::ZERO, |sum, row| sum + &row.cells.amount("amount"))
        };
        self.paid.entry(key.clone()).or_insert_with(earlier)
    }
}
