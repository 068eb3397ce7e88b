//! The opening and closing balances that a column of running balances implies.

use std::{
    cmp::Ordering,
    collections::{BTreeMap, HashSet},
};

use gate_values::{Amount, Date};

use crate::{Balance, Statement};

/// A booked row.
struct Step<'a> {
    date: Date,
    amount: &'a Amount,
    balance_after: Option<&'a Amount>,
}

/// Adds each account's balances, but for those that the file states. `running` has one item for
/// each transaction.
pub fn add_balances(statement: &mut Statement, running: &[Option<Amount>]) {
    let mut accounts = BTreeMap::<_, Vec<Step<'_>>>::new();
    for (entry, balance) in statement.transactions.iter().zip(running) {
        if !entry.is_pending
            && let Some(date) = entry.date.or(entry.value_date)
        {
            let step = Step {
                date,
                amount: &entry.amount,
                balance_after: balance.as_ref(),
            };
            accounts.entry(&entry.account).or_default().push(step);
        }
    }
    let stated: HashSet<_> = statement
        .balances
        .iter()
        .map(|balance| (balance.account.clone(), balance.is_closing))
        .collect();

    for (account, steps) in accounts {
        let Some(opening) = opening(&steps) else {
            continue;
        };
        let closing = steps
            .iter()
            .fold(opening.clone(), |total, step| total + step.amount);
        let days = || steps.iter().map(|step| step.date);
        let eve = days().min().and_then(|first| first.yesterday().ok());

        for (date, amount, is_closing) in [(eve, opening, false), (days().max(), closing, true)] {
            let is_stated = stated.contains(&(account.clone(), is_closing))
                || stated.contains(&(None, is_closing));
            if !is_stated {
                statement.balances.push(Balance {
                    account: account.clone(),
                    date,
                    amount,
                    is_closing,
                });
            }
        }
    }
}

/// The balance before the oldest row, if the column follows the amounts and leaves no doubt: -10
/// beside 90, then -5 beside 85, give 100.
fn opening(steps: &[Step<'_>]) -> Option<Amount> {
    // One figure among several rows cannot be checked.
    let shown = steps.iter().filter(|step| step.balance_after.is_some());
    if shown.count() < steps.len().min(2) {
        return None;
    }

    let top = steps.first()?.date;
    let bottom = steps.last()?.date;
    match top.cmp(&bottom) {
        Ordering::Less => balance_before(steps.iter()),
        Ordering::Greater => balance_before(steps.iter().rev()),
        // Within one day, the rows may run either way.
        Ordering::Equal => match (
            balance_before(steps.iter()),
            balance_before(steps.iter().rev()),
        ) {
            (Some(downward), Some(upward)) if downward != upward => None,
            (downward, upward) => downward.or(upward),
        },
    }
}

/// The balance before these rows, if all that show a balance agree on it.
fn balance_before<'a>(steps: impl Iterator<Item = &'a Step<'a>>) -> Option<Amount> {
    let mut moved = Amount::ZERO;
    let mut before = None;
    for step in steps {
        moved += step.amount;
        if let Some(after) = step.balance_after {
            let implied = after.clone() - &moved;
            if before.as_ref().is_some_and(|before| *before != implied) {
                return None;
            }
            before = Some(implied);
        }
    }
    before
}
