//! Transfers, salary payments, and the links that say what a bank line is for.

use gate_core::say;
use gate_values::Amount;

use super::{Audit, Discrepancy, compare::Compared};
use crate::{
    binding::transfer_keys,
    cell::{Cell, Cells},
    changes::Subject,
    manifest::Step,
    snapshot::Key,
    wording,
};

impl<'a, 'p> Audit<'a, 'p> {
    pub(super) fn transfer(&mut self, step: &'a Step<'p>, from: &Cells<'p>, to: &Cells<'p>) {
        let [from_key, to_key] = transfer_keys(step);
        self.create_record(step, Subject::Bank, &from_key, from);
        self.create_record(step, Subject::Bank, &to_key, to);

        let [from, to] = [from_key, to_key].map(|key| self.binding.key(&key));
        if self.after.bank.get(&from).is_some() && self.after.bank.get(&to).is_some() {
            let kind = self.profile.values.transfer_link.as_ref();
            self.implied_link(step, &from, kind, &to.id);
            self.implied_link(step, &to, kind, &from.id);
        }
    }

    pub(super) fn pay_salary(
        &mut self,
        step: &'a Step<'p>,
        salary: &Key<'p>,
        stated: Option<&Amount>,
        payment: &Cells<'p>,
        bank: &Cells<'p>,
    ) {
        let profile = self.profile;
        if !self.can_show(step, &profile.salary) || !self.can_show(step, &profile.salary_payment) {
            return;
        }
        let key = self.binding.key(salary);
        let drafted = self.records.get(&(Subject::Salary, key.clone()));
        let terms = match (drafted, self.before.salaries.get(&key)) {
            (Some(drafted), _) => drafted.cells.clone(),
            (None, Some(stored)) => stored.cells.clone(),
            (None, None) => Cells::default(),
        };

        let paid = self
            .salaries_paid
            .entry(key.clone())
            .or_insert_with(|| self.before.salary_paid(&key));
        let amount = stated
            .cloned()
            .unwrap_or_else(|| terms.amount("amount") - paid);
        *paid += &amount;

        let name = say!(self.lang, "salary {}", "salaire {}", key.id);
        let Some(row) =
            self.check_payment(step, Subject::SalaryPayment, &key, &name, payment, &amount)
        else {
            return;
        };
        if self.after.has(&profile.bank) {
            self.check_movement(step, row, -amount, bank);
        }

        let line = Key::new("", row.cells.text("bank_line"));
        if self.after.bank.get(&line).is_some() {
            let values = &profile.values;
            self.implied_link(
                step,
                &line,
                values.salary_link.as_ref(),
                row.cells.text("id"),
            );
            self.implied_link(
                step,
                &line,
                values.employee_link.as_ref(),
                terms.text("employee"),
            );
        }
    }

    /// A link that a step asks for.
    pub(super) fn link(&mut self, step: &Step<'p>, line: &Key<'p>, link: &Cells<'p>) {
        let line = self.binding.key(line);
        // A line that was never written is reported already.
        if self.can_show(step, &self.profile.bank_link) && !line.id.starts_with('@') {
            let mut link = link.clone();
            link.by_name
                .entry("target")
                .or_insert(Cell::Text(String::new()));
            self.check_link(step, &line, &link);
        }
    }

    /// A link that the ERP makes by itself, checked if the snapshots list links.
    fn implied_link(
        &mut self,
        step: &Step<'p>,
        line: &Key<'p>,
        kind: Option<&String>,
        target: &str,
    ) {
        if let Some(kind) = kind
            && self.both_have(&self.profile.bank_link)
        {
            let mut link = Cells::default();
            link.by_name.insert("type", Cell::Text(kind.clone()));
            link.by_name.insert("target", Cell::Text(target.to_owned()));
            self.check_link(step, line, &link);
        }
    }

    fn check_link(&mut self, step: &Step<'p>, line: &Key<'p>, link: &Cells<'p>) {
        let kind = link.text("type");
        let name = say!(self.lang, "bank line {}", "écriture bancaire {}", line.id);
        let Some(record) = self.claim(Subject::BankLink, line, |row| {
            row.cells.text("type") == kind
        }) else {
            let kind = wording::shortened(kind);
            let what = say!(
                self.lang,
                "{name} has no new link of type {kind}",
                "{name} n'a pas de nouveau lien de type {kind}"
            );
            return self.report(
                Discrepancy::Missing,
                step,
                &format!("{} {kind}", line.id),
                what,
            );
        };
        let compared = Compared {
            step,
            name: &format!("{name}, {kind}"),
            subject: Subject::BankLink,
            record,
            layout: &self.profile.bank_link,
            line: None,
        };
        self.compare(&compared, link);
    }
}
