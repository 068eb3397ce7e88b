//! The opening and closing balances that a column of running balances implies.

use std::{
    cmp::Ordering,
    collections::{BTreeMap, BTreeSet, HashSet},
};

use gate_values::{Amount, Date};

use super::Beside;
use crate::{Balance, Statement, Transaction, Unused, UnusedBalance};

/// A booked row.
struct Step<'a> {
    entry: &'a Transaction,
    date: Date,
    /// With the fee that was taken on top.
    amount: Amount,
    balance_after: Option<&'a Amount>,
}

/// Adds each account's balances, but for those that the file states. `beside` has one item for
/// each transaction.
pub fn add_balances(statement: &mut Statement, beside: &[Beside]) {
    let mut accounts = BTreeMap::<_, Vec<Step<'_>>>::new();
    for (entry, row) in statement.transactions.iter().zip(beside) {
        if !entry.is_pending
            && let Some(date) = entry.date.or(entry.value_date)
        {
            let step = Step {
                entry,
                date,
                amount: entry.amount.clone() - &row.fee,
                balance_after: row.balance.as_ref(),
            };
            accounts.entry(&entry.account).or_default().push(step);
        }
    }
    let stated: HashSet<_> = statement
        .balances
        .iter()
        .map(|balance| (balance.account.clone(), balance.is_closing))
        .collect();

    let has_pending = statement.transactions.iter().any(|entry| entry.is_pending);

    for (account, steps) in accounts {
        let is_stated = |is_closing| {
            stated.contains(&(account.clone(), is_closing)) || stated.contains(&(None, is_closing))
        };
        let found = match opening(&steps) {
            Some(opening) => Ok(Some(opening)),
            None => opening_by_day(&steps),
        };
        let conflict = match &found {
            Ok(Some(opening)) => {
                let stated = statement.balances.iter();
                let mut own = stated.filter(|balance| balance.account == *account);
                let running = running_balances(opening, &steps);
                own.find_map(|balance| disagreement(balance, &running, &steps, has_pending))
            }
            Ok(None) => with_wrong_sign(&steps).map(Step::conflict),
            Err(step) => Some(step.conflict()),
        };
        statement.conflicts.extend(conflict);

        let opening = match found {
            Ok(Some(opening)) => opening,
            // Two stated balances check the amounts without the column.
            Err(step) if !is_stated(false) || !is_stated(true) => {
                statement.unused_balances.push(step.out_of_step());
                continue;
            }
            _ => continue,
        };
        let closing = steps
            .iter()
            .fold(opening.clone(), |total, step| total + &step.amount);
        let days = || steps.iter().map(|step| step.date);
        let eve = days().min().and_then(|first| first.yesterday().ok());

        for (date, amount, is_closing) in [(eve, opening, false), (days().max(), closing, true)] {
            if !is_stated(is_closing) {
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

/// `change` is the stated closing balance less the opening one. It shows wrong signs if it is the
/// opposite of what the amounts make, or less than they make while none is negative.
pub fn sign_conflict(
    entries: &[Transaction],
    beside: &[Beside],
    change: &Amount,
) -> Option<String> {
    let booked = || {
        entries
            .iter()
            .zip(beside)
            .filter(|(entry, _)| !entry.is_pending)
    };
    let moved = booked().fold(Amount::ZERO, |sum, (entry, row)| {
        sum + &entry.amount - &row.fee
    });

    let is_unsigned = booked().all(|(entry, _)| !entry.amount.is_negative());
    let is_opposite = moved == -change.clone();
    let is_wrong = !moved.is_zero() && (is_opposite || is_unsigned && *change < moved);
    is_wrong
        .then(|| format!("its amounts make {moved}, and its stated balances differ by {change}"))
}

/// Every balance that the account had: before its rows, at the end of each day, and beside a row.
fn running_balances(opening: &Amount, steps: &[Step<'_>]) -> HashSet<Amount> {
    let mut by_date = Vec::from_iter(steps);
    by_date.sort_by_key(|step| step.date);

    let mut balance = opening.clone();
    let mut all = HashSet::from([balance.clone()]);
    for day in by_date.chunk_by(|a, b| a.date == b.date) {
        balance += &day.iter().map(|step| &step.amount).sum::<Amount>();
        all.insert(balance.clone());
    }
    all.extend(steps.iter().filter_map(|step| step.balance_after.cloned()));
    all
}

/// A stated balance must be one that the account had. One of a day beyond the rows, or beside
/// pending ones, may count other entries, and only its sign is held to the column.
fn disagreement(
    stated: &Balance,
    running: &HashSet<Amount>,
    steps: &[Step<'_>],
    has_pending: bool,
) -> Option<String> {
    let is_among_rows = stated.date.is_none_or(|day| {
        steps.iter().any(|step| step.date <= day) && steps.iter().any(|step| step.date >= day)
    });
    let amount = &stated.amount;
    let is_at_odds = !running.contains(amount)
        && (is_among_rows && !has_pending || running.contains(&-amount.clone()));
    is_at_odds
        .then(|| format!("it states a balance of {amount}, which its running balance never is"))
}

/// Within one day, a row whose balance moves by its amount, but the other way: 18.40 beside 881.60,
/// after 900.00. The rows may be in any order.
fn with_wrong_sign<'s, 'a>(steps: &'s [Step<'a>]) -> Option<&'s Step<'a>> {
    let shown: HashSet<_> = steps.iter().filter_map(|step| step.balance_after).collect();
    steps.iter().find(|step| {
        step.balance_after.is_some_and(|after| {
            let follows = shown.contains(&(after.clone() - &step.amount));
            !follows && shown.contains(&(after.clone() + &step.amount))
        })
    })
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

/// As [`opening`], for a bank that shuffles a day's rows, or repeats the day's balance on each.
/// One of a day's figures must be the balance at its end. The error is a row of the first day that
/// has no such figure.
fn opening_by_day<'s, 'a>(steps: &'s [Step<'a>]) -> Result<Option<Amount>, &'s Step<'a>> {
    let mut by_date = Vec::from_iter(steps);
    by_date.sort_by_key(|step| step.date);

    let mut moved = Amount::ZERO;
    let mut candidates = BTreeSet::new();
    let mut days_shown = 0;
    for day in by_date.chunk_by(|a, b| a.date == b.date) {
        moved += &day.iter().map(|step| &step.amount).sum::<Amount>();
        let Some(first) = day.iter().find(|step| step.balance_after.is_some()) else {
            continue;
        };
        let implied = day
            .iter()
            .filter_map(|step| step.balance_after)
            .map(|after| after.clone() - &moved);
        candidates = implied
            .filter(|opening| days_shown == 0 || candidates.contains(opening))
            .collect();
        if candidates.is_empty() {
            return Err(first);
        }
        days_shown += 1;
    }

    let is_settled = days_shown > 1 && candidates.len() == 1;
    Ok(candidates.pop_first().filter(|_| is_settled))
}

impl Step<'_> {
    fn conflict(&self) -> String {
        let line = self.entry.line.unwrap_or(1);
        format!(
            "the running balance at line {line} does not follow from the amounts, so a sign is \
             wrong or a row is missing"
        )
    }

    fn out_of_step(&self) -> UnusedBalance {
        let cells = [
            self.date.to_string(),
            self.entry.description.clone(),
            self.entry.amount.to_string(),
            self.balance_after
                .map(Amount::to_string)
                .unwrap_or_default(),
        ];
        UnusedBalance::new(self.entry.line.unwrap_or(1), &cells, Unused::OutOfStep)
    }
}

/// The balance before these rows, if all that show a balance agree on it.
fn balance_before<'a>(steps: impl Iterator<Item = &'a Step<'a>>) -> Option<Amount> {
    let mut moved = Amount::ZERO;
    let mut before = None;
    for step in steps {
        moved += &step.amount;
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
