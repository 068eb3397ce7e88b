//! The proof of the balances. If the lines agree and so do the balances at one end, they agree at
//! the other.

use gate_dolibarr::BankAccount;
use gate_values::{Amount, Date};

use super::{
    bank::Bank,
    groups::adding_up,
    line::{Line, Period, Side, day, excess, sum},
    matching::{MatchKind, Matching},
};

pub(super) struct Balances {
    /// At the start and at the end of the period, if the statement gives either.
    pub bank: Option<[Amount; 2]>,
    pub books: [Amount; 2],
    /// The statement's opening balance, the sum of its lines and its closing balance, if they do
    /// not add up.
    pub unsound: Option<[Amount; 3]>,
    /// Whether the bank's opening balance was given, and not worked back from the closing one.
    pub has_opening: bool,
    /// By how much the bank exceeds the books, beyond what the lines account for.
    pub gap: Amount,
}

/// Compares the balances. Book lines that the bank had cleared before the period are taken from
/// `matching`.
pub(super) fn prove(
    statement: &Bank<'_>,
    account: &BankAccount,
    [bank, books]: [&[Line]; 2],
    matching: &mut Matching<'_>,
    days: i64,
) -> Balances {
    let Period { from, to } = statement.period;
    let initial = account
        .lines
        .iter()
        .filter(|line| line.is_opening && line.date <= to)
        .map(|line| &line.amount);
    let books = period_ends(initial.sum(), books, from);

    let moved = sum(bank);
    let start = match (&statement.opening, &statement.closing) {
        (Some(opening), _) => Some(opening.clone()),
        (None, Some(closing)) => Some(closing.clone() - &moved),
        (None, None) => None,
    };
    let bank = start.map(|start| period_ends(start, bank, from));
    let unsound = match (&statement.opening, &statement.closing) {
        (Some(opening), Some(closing)) if opening.clone() + &moved != *closing => {
            Some([opening.clone(), moved, closing.clone()])
        }
        _ => None,
    };

    let mut gap = match (&bank, &books) {
        (Some([at_bank, _]), [in_books, _]) => {
            at_bank.clone() - in_books - &in_transit(matching, from)
        }
        (None, _) => Amount::ZERO,
    };
    if !gap.is_zero() && take_cleared_earlier(matching, &gap, day(from) + days) {
        gap = Amount::ZERO;
    }

    Balances {
        bank,
        books,
        unsound,
        has_opening: statement.opening.is_some(),
        gap,
    }
}

/// The balances at both ends of the period, given the one before the first of these lines.
fn period_ends(start: Amount, lines: &[Line], from: Date) -> [Amount; 2] {
    let opening = start + &sum(lines.iter().filter(|line| line.date < from));
    let closing = opening.clone() + &sum(lines.iter().filter(|line| line.is_in_period));
    [opening, closing]
}

/// What the matches that straddle the start of the period add to the bank's excess at that time.
fn in_transit(matching: &Matching<'_>, from: Date) -> Amount {
    let straddling = matching
        .matches()
        .iter()
        .filter(|found| found.lines.iter().any(|line| line.date >= from));
    let lines = straddling.flat_map(|found| &found.lines).copied();
    excess(lines.filter(|line| line.date < from))
}

/// The previous statement's last lines may have been booked a few days late, and the gap then
/// equals them: a payment of 40 that cleared on 31 January and was booked on 2 February leaves a
/// gap of 40.
fn take_cleared_earlier(matching: &mut Matching<'_>, gap: &Amount, before_day: i64) -> bool {
    let mut early = matching.free();
    early.retain(|line| line.side == Side::Books && line.is_in_period && line.day < before_day);
    let Some(lines) = adding_up(&early, gap, 1) else {
        return false;
    };
    for line in lines {
        matching.take(MatchKind::ClearedEarlier, vec![line]);
    }
    true
}
