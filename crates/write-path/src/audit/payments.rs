//! The payments, and their bank lines, that a manifest should leave.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use gate_core::say;
use gate_values::Amount;

use super::{
    Audit, Discrepancy, LOOKAHEAD,
    compare::{Compared, differences},
};
use crate::{
    cell::{Cell, Cells},
    changes::{Change, ChangeKind, Subject},
    manifest::Step,
    snapshot::{Key, Record, Snapshot},
};

/// The fields that a payment and its bank line share, besides the amount.
const SHARED: [&str; 2] = ["date", "reference"];

/// An amount, with or without the values of the [`SHARED`] fields.
type LineKey<'a> = (Amount, Option<[&'a str; 2]>);

/// The new bank lines that no payment names. Each is listed under both of its keys.
pub(super) struct Unlinked<'a, 'p> {
    lines: HashMap<LineKey<'a>, VecDeque<&'a Record<'p>>>,
}

fn keys<'a>(record: &'a Record<'_>, amount: &Amount) -> [LineKey<'a>; 2] {
    let shared = SHARED.map(|name| record.cells.text(name));
    [(amount.clone(), Some(shared)), (amount.clone(), None)]
}

impl<'a, 'p> Unlinked<'a, 'p> {
    pub fn new(after: &'a Snapshot<'p>, changes: &[Change<'a, 'p>]) -> Self {
        let linked = after.bank_lines_of_payments();
        let unlinked = changes
            .iter()
            .filter(|change| {
                change.subject == Subject::Bank && matches!(change.kind, ChangeKind::Added)
            })
            .map(|change| change.record)
            .filter(|line| !linked.contains(&*line.key.id));

        let mut lines = HashMap::<_, VecDeque<_>>::new();
        for line in unlinked {
            for key in keys(line, &line.cells.amount("amount")) {
                lines.entry(key).or_default().push_back(line);
            }
        }
        Self { lines }
    }

    /// A payment's line. Among equals, the one that is as drafted, since two accounts may hold the
    /// same movement.
    fn find(
        &mut self,
        payment: &'a Record<'p>,
        amount: &Amount,
        drafted: &Cells<'p>,
        claimed: &HashSet<&'a str>,
    ) -> Option<&'a Record<'p>> {
        let is_claimed = |line: &Record<'p>| claimed.contains(&*line.pointer);
        let agrees = |line: &Record<'p>| {
            SHARED
                .iter()
                .filter(|name| payment.cells.is_set(name) && line.cells.is_set(name))
                .all(|name| payment.cells.text(name) == line.cells.text(name))
        };
        let is_as_drafted = |line: &&Record<'p>| drafted.differences(&line.cells).next().is_none();

        for key in keys(payment, amount) {
            let Some(lines) = self.lines.get_mut(&key) else {
                continue;
            };
            while lines.front().is_some_and(|line| is_claimed(line)) {
                lines.pop_front();
            }
            let mut fitting = lines
                .iter()
                .copied()
                .take(LOOKAHEAD)
                .filter(|line| !is_claimed(line) && agrees(line));
            if let Some(line) = fitting
                .clone()
                .find(is_as_drafted)
                .or_else(|| fitting.next())
            {
                return Some(line);
            }
        }
        None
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
        // Shares that name one bank line add up to it.
        let mut movements = BTreeMap::<&str, (&'a Record<'p>, Amount)>::new();
        for (key, stated) in shares {
            let key = self.binding.key(key);
            let amount = self.apply_share(step, &key, stated.as_ref());
            let name = self.after.name(&key);
            let Some(row) =
                self.check_payment(step, Subject::Payment, &key, &name, payment, &amount)
            else {
                continue;
            };

            let amount = self.in_currency_of_account(&key, amount, bank);
            let movement = if self.profile.is_outgoing(key.ledger) {
                -amount
            } else {
                amount
            };
            let (_, sum) = movements
                .entry(row.cells.text("bank_line"))
                .or_insert((row, Amount::ZERO));
            *sum += &movement;
        }

        if self.after.has(&self.profile.bank) {
            for (row, amount) in movements.into_values() {
                self.check_movement(step, row, amount, bank);
            }
        }
    }

    /// An account that is kept in the invoice's currency moves by the amount in that currency.
    fn in_currency_of_account(&self, key: &Key<'p>, amount: Amount, bank: &Cells<'p>) -> Amount {
        let account = self.after.accounts.get(&Key::new("", bank.text("account")));
        let (Some(account), Some(invoice)) = (account, self.after.invoices.get(key)) else {
            return amount;
        };
        let currency = account.cells.text("currency");
        let invoice = &invoice.cells;
        if currency.is_empty()
            || Some(currency) == self.home_currency
            || currency != invoice.text("currency")
        {
            amount
        } else if amount == invoice.amount("total") && !amount.is_negative() {
            invoice.amount("currency_total")
        } else {
            (amount * &invoice.amount("exchange_rate")).round_half_up(self.profile.decimals)
        }
    }

    /// Counts a share as paid, and gives its amount. One with no amount pays what is left.
    fn apply_share(
        &mut self,
        step: &'a Step<'p>,
        key: &Key<'p>,
        stated: Option<&Amount>,
    ) -> Amount {
        let profile = self.profile;
        let expected = self.expected(step, key);
        expected.settled = true;
        let total = expected.total(profile);

        let paid = self.paid(key);
        let amount = match stated {
            Some(amount) if total.is_negative() => -amount.abs(),
            Some(amount) => amount.clone(),
            None => total - paid,
        };
        *paid += &amount;
        amount
    }

    /// Finds the new payment of an invoice or a salary, and compares it with the one that was sent.
    pub(super) fn check_payment(
        &mut self,
        step: &Step<'p>,
        subject: Subject,
        key: &Key<'p>,
        name: &str,
        sent: &Cells<'p>,
        amount: &Amount,
    ) -> Option<&'a Record<'p>> {
        let profile = self.profile;
        let layout = match subject {
            Subject::SalaryPayment => &profile.salary_payment,
            _ => &profile.payment,
        };
        let mut drafted = sent.clone();
        drafted
            .by_name
            .retain(|name, _| !matches!(*name, "invoice" | "ledger"));
        drafted
            .by_name
            .insert("amount", Cell::Number(amount.clone()));

        let is_cash = |row: &Record<'p>| !row.is_applied_credit(profile);
        let is_exact = |row: &Record<'p>| {
            is_cash(row)
                && differences(&drafted, &row.cells, layout, &step.mark, profile).is_empty()
        };
        let row = self
            .claim(subject, key, is_exact)
            .or_else(|| self.claim(subject, key, is_cash));

        let Some(row) = row else {
            let amount = self.lang.number(amount);
            let what = say!(
                self.lang,
                "{name} has no new payment of {amount}",
                "{name} n'a pas de nouveau règlement de {amount}"
            );
            self.report(Discrepancy::Missing, step, &key.id, what);
            return None;
        };
        let payment = Compared {
            step,
            name: &format!("{name}, {}", row.cells.text("id")),
            subject,
            record: row,
            layout,
            line: None,
        };
        self.compare(&payment, &drafted);
        self.check_new(&payment, &drafted);
        Some(row)
    }

    /// Checks the bank line that a payment names, or else one that fits it.
    pub(super) fn check_movement(
        &mut self,
        step: &Step<'p>,
        payment: &'a Record<'p>,
        amount: Amount,
        drafted: &Cells<'p>,
    ) {
        let link = payment.cells.text("bank_line");
        if !link.is_empty() {
            self.bank_line(step, link, amount, drafted.clone());
        } else if let Some(line) = self.unlinked.find(payment, &amount, drafted, &self.claimed) {
            self.bank_line(step, &line.key.id, amount, drafted.clone());
        } else if drafted.is_set("account") {
            let id = payment.cells.text("id");
            let amount = self.lang.number(&amount);
            let what = say!(
                self.lang,
                "{id} has no new bank line of {amount}",
                "{id} n'a pas de nouvelle écriture bancaire de {amount}"
            );
            self.report(Discrepancy::Missing, step, id, what);
        }
    }

    fn bank_line(&mut self, step: &Step<'p>, id: &str, amount: Amount, mut drafted: Cells<'p>) {
        let name = say!(self.lang, "bank line {id}", "écriture bancaire {id}");
        let Some(line) = self.claim(Subject::Bank, &Key::new("", id), |_| true) else {
            let what = say!(
                self.lang,
                "there is no new {name}",
                "pas de nouvelle {name}"
            );
            return self.report(Discrepancy::Missing, step, id, what);
        };
        // An ERP may leave a converted amount unrounded: -90.90909 for a payment of 90.91.
        let stored = line.cells.amount("amount");
        let is_unrounded = stored.round_half_up(self.profile.decimals) == amount;
        let amount = if is_unrounded { stored } else { amount };
        drafted.by_name.insert("amount", Cell::Number(amount));

        let line = Compared {
            step,
            name: &name,
            subject: Subject::Bank,
            record: line,
            layout: &self.profile.bank,
            line: None,
        };
        self.compare(&line, &drafted);
        self.check_new(&line, &drafted);
    }

    pub(super) fn paid(&mut self, key: &Key<'p>) -> &mut Amount {
        self.paid
            .entry(key.clone())
            .or_insert_with(|| self.before.paid(key))
    }
}
