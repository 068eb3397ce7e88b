//! The operations that move money without an invoice.

use gate_values::Amount;
use serde_json::Value;

use super::{
    Action, StepError,
    call::{Call, Target, sent_key},
};
use crate::{
    cell::{Cause, Cell, Cells, Unreadable, code, is_set},
    snapshot::Key,
};

impl<'p> Call<'_, 'p> {
    pub fn bank_entry(&mut self) -> Result<Action<'p>, StepError> {
        let key = self.define(Target::BankLine)?;
        let mut line = self.new_record(&self.profile.bank, &["account", "amount", "date"])?;
        if self.argument("outgoing").is_some_and(is_set) {
            let amount = self.positive_amount(&line)?;
            line.by_name.insert("amount", Cell::Number(-amount));
        }

        let link = self.text("link").map(|kind| {
            let mut link = Cells::default();
            link.by_name.insert("type", Cell::Text(kind));
            link
        });
        Ok(Action::BankEntry { key, line, link })
    }

    pub fn transfer(&self) -> Result<Action<'p>, StepError> {
        let shared = self.new_record(&self.profile.bank, &["amount", "date"])?;
        let sent = self.positive_amount(&shared)?;
        // The two amounts differ between accounts in two currencies.
        let received = self.amount(self.argument("received"))?;
        let received = received.filter(|amount| !amount.is_zero());
        let received = received.unwrap_or_else(|| sent.clone());

        let line = |argument, amount| -> Result<Cells<'p>, StepError> {
            let account = code(&self.required(argument)?).to_owned();
            let mut line = shared.clone();
            line.by_name.insert("account", Cell::Text(account));
            line.by_name.insert("amount", Cell::Number(amount));
            Ok(line)
        };
        Ok(Action::Transfer {
            from: line("from", -sent)?,
            to: line("to", received)?,
        })
    }

    pub fn pay_salary(&self) -> Result<Action<'p>, StepError> {
        let salary = self.record("id", Target::Salary)?;
        let amount = if self.operation.arguments.contains_key("shares") {
            Some(self.share_of(&salary)?)
        } else {
            self.argument("amount")
        };

        let mut payment = self.new_cells(&self.body, &self.profile.salary_payment)?;
        payment.by_name.remove("salary");
        Ok(Action::PaySalary {
            amount: self.amount(amount)?,
            bank: self.new_cells(&self.body, &self.profile.bank)?,
            salary,
            payment,
        })
    }

    /// The amount in `{"7": 1500}`, which must name this salary and no other.
    fn share_of(&self, salary: &Key<'p>) -> Result<&Value, StepError> {
        let shares = self.argument("shares").and_then(Value::as_object);
        let only = shares.filter(|shares| shares.len() == 1);
        only.and_then(|shares| shares.get(&salary.id))
            .ok_or_else(|| {
                StepError::MissingArgument(format!("{}/{}", self.key("shares"), salary.id))
            })
    }

    fn positive_amount(&self, line: &Cells<'p>) -> Result<Amount, Unreadable> {
        let amount = line.amount("amount");
        if amount.is_negative() {
            let key = sent_key(&self.profile.bank, "amount");
            return Err(Unreadable(key, Cause::NotPositive));
        }
        Ok(amount)
    }
}
