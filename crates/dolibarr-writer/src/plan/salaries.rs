//! Salaries and their payments.

use gate_values::Amount;
use gate_write_path::grammar::{Action, Cells, Key, Step};
use serde_json::json;

use super::{
    Planned, Planner, Write,
    fields::{Field, Kind::*, add_mark, set},
    refuse,
};
use crate::evidence::{self, Evidence, rows, text};

/// These lists ignore a filter.
const SALARIES: &str = "/salaries?limit=0";
const PAYMENTS: &str = "/salaries/payments?limit=0";

const NOTE: Field = ("private_note", "note", Html(&["note_private", "note"]));

const SALARY: &[Field] = &[
    ("employee", "fk_user", Id("users")),
    ("label", "label", Label(255)),
    ("amount", "amount", Code),
    ("start", "datesp", Date),
    ("end", "dateep", Date),
    ("account", "accountid", Id("bankaccounts")),
    ("project", "fk_project", Code),
    ("mode", "type_payment", Omitted),
    NOTE,
];

impl<'p> Planner<'_, 'p> {
    pub(super) fn create_salary(&self, step: &Step<'p>, cells: &Cells<'p>) -> Planned<Write> {
        self.check_salaries_are_read()?;
        let mut body = self.body(cells, &step.body, &[SALARY])?;
        for key in ["fk_user", "label", "datesp", "dateep"] {
            if !body.contains_key(key) {
                return refuse(format!("it has no `{key}`"));
            }
        }
        if cells.is_set("mode") {
            set(
                &mut body,
                "type_payment",
                self.books.mode(cells.text("mode"))?.0,
            );
        }
        add_mark(&mut body, "note", step);

        let evidence = Evidence::at(SALARIES.to_owned()).marked("note_private", &step.mark);
        Ok(Write::post("/salaries".to_owned(), body, evidence))
    }

    pub(super) fn pay_salary(
        &self,
        step: &Step<'p>,
        salary: &Key<'p>,
        amount: Option<&Amount>,
        payment: &Cells<'p>,
        bank: &Cells<'p>,
    ) -> Planned<Write> {
        self.check_salaries_are_read()?;
        let id = self.id("salaries", &salary.id)?;
        let mut body = self.payment_body(step, payment, bank, &[NOTE], amount.is_some())?;
        add_mark(&mut body, "note", step);

        // With only the first of these keys, the answer is 200 and no bank line is made.
        let (mode, _) = self.books.mode(payment.text("mode"))?;
        set(&mut body, "paiementtype", &mode);
        set(&mut body, "fk_typepayment", &mode);

        let owed = self.owed_on_salary(salary, &id)?;
        let amount = amount.unwrap_or(&owed);
        set(&mut body, "chid", &id);
        body.insert("amounts".to_owned(), json!({&id: amount.to_string()}));

        let evidence = Evidence::at(PAYMENTS.to_owned()).marked("note_private", &step.mark);
        let mut write = Write::post(format!("/salaries/{id}/payments"), body, evidence);
        if *amount > owed || *amount <= Amount::ZERO {
            write.obstacle = Some(format!("it pays {amount}, and {owed} is owed"));
        }
        Ok(write)
    }

    fn owed_on_salary(&self, salary: &Key<'p>, id: &str) -> Planned<Amount> {
        let mut owed = match self.creations.get(salary.id.as_str()) {
            Some(Action::CreateSalary(_, cells)) => cells.amount("amount"),
            _ => {
                let stored = self.read(&format!("/salaries/{id}"))?;
                evidence::amount(&stored.unwrap_or_default(), "amount")
            }
        };
        for payment in rows(self.read(PAYMENTS)?.as_ref()) {
            if text(payment, "fk_salary") == id {
                owed -= &evidence::amount(payment, "amount");
            }
        }
        Ok(owed)
    }

    fn check_salaries_are_read(&self) -> Planned<()> {
        if self.books.has_read("salarypayments") {
            return Ok(());
        }
        refuse("the Salaries module is off, or the key's user may not read salaries")
    }
}
