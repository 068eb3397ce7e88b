//! The proof of the balances. If the lines agree and so do the balances at one end, they agree at the other.

use gate_dolibarr::BankAccount;
use gate_values::Amount;

use super::{
    bank::Bank,
    groups::adding_up,
    line::{Line, Period, Side, day, excess, sum},
    matching::{How, Matching},
};

pub(super) struct Balances {
    /// At the start and at the end of the period, if the statement gives either.
    pub bank: Option<[Amount; 2]>,
    pub books: [Amount; 2],
    /// The statement's opening balance, its lines and its closing balance, if they do not add up.
    pub unsound: Option<[Amount; 3]>,
    /// Whether the bank's opening balance was given, and not worked back from the closing one.
    pub has_opening: bool,
    /// By how much the bank exceeds the books, beyond what the lines account for.
    pub gap: Amount,
}

/// Compares the balances. Book lines that the bank had cleared before the period are taken from `matching`.
pub(super) fn prove(
    statement: &Bank<'_>,
    account: &BankAccount,
    [bank, books]: [&[Line]; 2],
    matching: &mut Matching<'_>,
    days: i64,
) -> Balances {
    let Period { from, to } = statement.period;
    let ends = |start: Amount, lines: &[Line]| {
        let opening = start + &sum(lines.iter().filter(|line| line.date < from));
        [
            opening.clone(),
            opening + &sum(lines.iter().filter(|line| line.is_in_period)),
        ]
    };
    let initial = account
        .lines
        .iter()
        .filter(|line| line.is_opening && line.date <= to)
        .map(|line| &line.amount);
    let books = ends(initial.sum(), books);
    let moved = sum(bank);
    let start = statement
        .opening
        .clone()
        .or_else(|| Some(statement.closing.clone()? - &moved));
    let bank = start.map(|start| ends(start, bank));
    let stated = statement.opening.clone().zip(statement.closing.clone());
    let unsound = stated.filter(|(opening, closing)| opening.clone() + &moved != *closing);
    let unsound = unsound.map(|(opening, closing)| [opening, moved, closing]);

    let mut gap = Amount::ZERO;
    if let (Some([at_bank, _]), [in_books, _]) = (&bank, &books) {
        let straddling = matching
            .matches()
            .iter()
            .filter(|found| found.lines.iter().any(|line| line.date >= from));
        let in_transit = excess(
            straddling
                .flat_map(|found| &found.lines)
                .copied()
                .filter(|line| line.date < from),
        );
        gap = at_bank.clone() - in_books - &in_transit;
    }
    // The last statement's final lines may have been booked a few days late. The gap then equals them.
    let is_early =
        |line: &&Line| line.side == Side::Books && line.is_in_period && line.day < day(from) + days;
    let early = Vec::from_iter(matching.free().into_iter().filter(is_early));
    if let Some(lines) = (!gap.is_zero())
        .then(|| adding_up(&early, &gap, 1))
        .flatten()
    {
        lines
            .into_iter()
            .for_each(|line| matching.take(How::ClearedEarlier, vec![line]));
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
