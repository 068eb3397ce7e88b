//! A column of fees. Some banks take the fee on top of the amount, and others include it.

use std::mem;

use gate_values::Amount;

use super::Beside;
use crate::{Statement, Transaction};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fees {
    Included,
    /// On top of the amount, and a charge is written `6.00`.
    Positive,
    /// On top of the amount, and a charge is written `-6.00`.
    Negative,
}

/// Leaves in `beside` the fees that were taken on top of the amounts, with a charge positive.
///
/// The balances tell, if they can: `stated_change` is the closing one less the opening one.
/// Otherwise a fee is on top, unless the headings say that it is included.
pub fn settle(
    transactions: &mut [Transaction],
    beside: &mut [Beside],
    stated_change: Option<Amount>,
    is_net_of_fees: bool,
) {
    if beside.iter().all(|row| row.fee.is_zero()) {
        return;
    }
    let booked: Vec<_> = transactions
        .iter()
        .zip(beside.iter())
        .filter(|(transaction, _)| !transaction.is_pending)
        .map(|(transaction, row)| (&transaction.amount, row))
        .collect();
    let shown = by_running_balance(&booked).or_else(|| by_change(&booked, stated_change?));
    let total: Amount = beside.iter().map(|row| &row.fee).sum();
    let fees = match shown {
        Some(fees) => fees,
        None if is_net_of_fees => Fees::Included,
        None if total.is_negative() => Fees::Negative,
        None => Fees::Positive,
    };

    for (transaction, row) in transactions.iter_mut().zip(beside) {
        match fees {
            Fees::Included => transaction.include_fee(&mem::take(&mut row.fee)),
            Fees::Negative => row.fee = -mem::take(&mut row.fee),
            Fees::Positive => {}
        }
    }
}

/// -600 with a fee of 6, beside a balance that goes from 1,900 to 1,294, shows a fee on top. The
/// rows may run either way, so both neighbours are tried.
fn by_running_balance(rows: &[(&Amount, &Beside)]) -> Option<Fees> {
    let mut shown = Vec::new();
    for (upper, lower) in rows.iter().zip(rows.iter().skip(1)) {
        for ((amount, row), (_, previous)) in [(upper, lower), (lower, upper)] {
            if let (Some(after), Some(before)) = (&row.balance, &previous.balance) {
                shown.extend(explaining(after.clone() - before - *amount, &row.fee));
            }
        }
    }
    // A refund next to its payment looks like an included fee from the wrong side.
    [Fees::Positive, Fees::Negative, Fees::Included]
        .into_iter()
        .find(|fees| shown.contains(fees))
}

fn by_change(rows: &[(&Amount, &Beside)], change: Amount) -> Option<Fees> {
    let moved: Amount = rows.iter().map(|(amount, _)| *amount).sum();
    let fees: Amount = rows.iter().map(|(_, row)| &row.fee).sum();
    explaining(change - &moved, &fees)
}

/// The reading of a fee that accounts for what the balance moved beyond the amount.
fn explaining(beyond: Amount, fee: &Amount) -> Option<Fees> {
    if fee.is_zero() {
        None
    } else if beyond.is_zero() {
        Some(Fees::Included)
    } else if beyond == *fee {
        Some(Fees::Negative)
    } else if -beyond == *fee {
        Some(Fees::Positive)
    } else {
        None
    }
}

/// Makes a transaction of each fee that was taken on top, right after the one that it is for.
pub fn add_transactions(statement: &mut Statement, beside: Vec<Beside>) {
    for (transaction, row) in mem::take(&mut statement.transactions)
        .into_iter()
        .zip(beside)
    {
        let fee = (!row.fee.is_zero()).then(|| transaction.fee(row.fee));
        statement.transactions.push(transaction);
        statement.transactions.extend(fee);
    }
}
