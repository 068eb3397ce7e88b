//! The opening and closing balances that a column of running balances implies.

use std::collections::{BTreeMap, HashSet};

use gate_values::{Amount, Date};

use crate::{Balance, Statement};

/// A booked row's day and amount, and the balance after it.
type Step<'a> = (Date, &'a Amount, Option<&'a Amount>);

/// Adds each account's balances, but for those that the file states. `running` has one item for each transaction.
pub fn add_balances(statement: &mut Statement, running: &[Option<Amount>]) {
    let mut accounts = BTreeMap::<_, Vec<Step<'_>>>::new();
    for (entry, after) in statement
        .transactions
        .iter()
        .zip(running)
        .filter(|(entry, _)| !entry.is_pending)
    {
        let step = entry
            .date
            .or(entry.value_date)
            .map(|date| (date, &entry.amount, after.as_ref()));
        accounts.entry(&entry.account).or_default().extend(step);
    }
    let stated = HashSet::<_>::from_iter(
        statement
            .balances
            .iter()
            .map(|it| (it.account.clone(), it.is_closing)),
    );
    for (account, steps) in accounts {
        let Some(opening) = opening(&steps) else {
            continue;
        };
        let closing = steps
            .iter()
            .fold(opening.clone(), |total, (_, amount, _)| total + *amount);
        let days = || steps.iter().map(|(date, ..)| *date);
        let eve = days().min().and_then(|first| first.yesterday().ok());
        for (date, amount, is_closing) in [(eve, opening, false), (days().max(), closing, true)] {
            if !stated.contains(&(account.clone(), is_closing))
                && !stated.contains(&(None, is_closing))
            {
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

/// The balance before the oldest row, if the column follows the amounts and leaves no doubt.
fn opening(steps: &[Step<'_>]) -> Option<Amount> {
    // One figure among several rows cannot be checked.
    if steps.iter().filter(|(.., after)| after.is_some()).count() < steps.len().min(2) {
        return None;
    }
    let ((first, ..), (last, ..)) = (steps.first()?, steps.last()?);
    let downward = (first <= last).then(|| start(steps.iter())).flatten();
    let upward = (first >= last).then(|| start(steps.iter().rev())).flatten();
    match (downward, upward) {
        (Some(one), Some(other)) if one != other => None,
        (one, other) => one.or(other),
    }
}

/// The balance before these rows, if all that show a balance agree on it.
fn start<'a>(steps: impl Iterator<Item = &'a Step<'a>>) -> Option<Amount> {
    let mut moved = Amount::ZERO;
    let mut starts = steps.filter_map(|(_, amount, after)| {
        moved += *amount;
        after.map(|after| after.clone() - &moved)
    });
    starts
        .next()
        .filter(|first| starts.all(|start| start == *first))
}
