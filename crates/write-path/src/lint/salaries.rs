//! A salary that is booked twice, paid twice, or paid beyond its amount.

use std::collections::HashMap;

use gate_core::say;
use gate_values::Amount;

use super::{Linter, debt::Debt, movements::BookedTransactions, rules::BOOKED_TWICE};
use crate::{cell::Cells, manifest::Action, projection::Series, wording::shortened};

pub(super) fn check(linter: &mut Linter<'_, '_, '_>, booked: &BookedTransactions) {
    let books = linter.books;
    let lang = linter.lang;
    let mut debts = stored_debts(linter);
    let mut earlier = HashMap::<_, Vec<&Cells>>::new();
    for salary in books.stored(|snapshot| &snapshot.salaries) {
        let alike = earlier
            .entry(employee_and_amount(&salary.cells))
            .or_default();
        alike.push(&salary.cells);
    }

    for (step, action) in books.unsent() {
        match action {
            Action::CreateSalary(key, cells) => {
                debts.insert(key.id.clone(), debt(cells));
                let alike = earlier.entry(employee_and_amount(cells)).or_default();
                if let Some(first) = alike.iter().find(|other| overlap(cells, other)) {
                    let first = name(first);
                    let what = say!(
                        lang,
                        "has the employee, the period and the amount of {first}",
                        "a le salarié, la période et le montant de {first}"
                    );
                    linter.raise(&BOOKED_TWICE, step, &first, what);
                }
                alike.push(cells);
            }
            Action::PaySalary {
                salary,
                amount,
                payment: cells,
                ..
            } => {
                let id = books.id(Series::Salary, &salary.id);
                let Some(debt) = debts.get_mut(id) else {
                    let name = say!(lang, "the salary {id}", "le salaire {id}");
                    linter.not_in_snapshot(step, &name);
                    continue;
                };

                let payment = linter.payment(amount.clone(), cells);
                let objection = debt.objection(&payment, lang);
                let paid = debt.record(&payment).unwrap_or_default();
                match objection {
                    Some(objection) => linter.object(step, id, objection),
                    None => booked.check(linter, step, -paid, cells),
                }
            }
            _ => {}
        }
    }
}

fn stored_debts(linter: &Linter<'_, '_, '_>) -> HashMap<String, Debt> {
    let books = linter.books;
    let mut debts = HashMap::new();
    for salary in books.stored(|snapshot| &snapshot.salaries) {
        let mut debt = debt(&salary.cells);
        if salary.cells.is_set("paid") {
            debt.close();
        }
        debts.insert(salary.key.id.clone(), debt);
    }

    for row in books.stored(|snapshot| &snapshot.salary_payments) {
        if let Some(debt) = debts.get_mut(&row.key.id) {
            debt.record(&linter.payment(Some(row.cells.amount("amount")), &row.cells));
        }
    }
    debts
}

fn debt(salary: &Cells<'_>) -> Debt {
    Debt::new(name(salary), Some(salary.amount("amount")))
}

fn name(salary: &Cells<'_>) -> String {
    format!("\"{}\"", shortened(salary.text("label")))
}

/// A bonus for the same month has another amount.
fn employee_and_amount(salary: &Cells<'_>) -> (String, Amount) {
    (salary.text("employee").to_owned(), salary.amount("amount"))
}

/// A weekly wage may begin on the day on which the last one ends.
fn overlap(one: &Cells<'_>, other: &Cells<'_>) -> bool {
    let [start, end] = ["start", "end"].map(|name| one.text(name));
    let [other_start, other_end] = ["start", "end"].map(|name| other.text(name));
    (start, end) == (other_start, other_end) || start < other_end && other_start < end
}
