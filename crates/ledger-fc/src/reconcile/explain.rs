//! Bank lines that the books lack for a known reason: own transfers and fees.

use std::collections::{BTreeMap, HashMap};

use gate_dolibarr::{BankAccount, Snapshot};
use gate_values::Amount;

use super::{
    ReconcileConfig,
    bank::Bank,
    books::movements,
    keys::{key, words},
    line::{Line, Side, day},
    matching::{MatchKind, Matching},
};

/// Movements of the firm's other accounts, counted by the amount and day that their other leg would
/// have here.
pub(super) struct Legs(BTreeMap<(Amount, i64), usize>);

impl Legs {
    /// Those in the statement.
    pub fn at_bank(bank: &Bank<'_>) -> Self {
        Self::of(
            bank.elsewhere
                .iter()
                .map(|(date, transaction)| (&transaction.amount, day(*date))),
        )
    }

    /// Those in the books, unless they pay an invoice.
    pub fn in_books(
        snapshot: &Snapshot,
        account: &BankAccount,
        refs: &HashMap<&str, Vec<&str>>,
    ) -> Self {
        let lines = snapshot
            .bank_accounts
            .iter()
            .filter(|other| other.id != account.id)
            .flat_map(movements);
        Self::of(
            lines
                .filter(|line| !refs.contains_key(line.id.as_str()))
                .map(|line| (&line.amount, day(line.date))),
        )
    }

    fn of<'a>(movements: impl Iterator<Item = (&'a Amount, i64)>) -> Self {
        let mut legs = BTreeMap::new();
        for (amount, day) in movements {
            *legs.entry((-amount.clone(), day)).or_default() += 1;
        }
        Self(legs)
    }

    /// Uses up the nearest leg that mirrors a line.
    fn claim(&mut self, line: &Line, days: i64) -> bool {
        let near = self.0.range_mut(
            (line.amount.clone(), line.day - days)..=(line.amount.clone(), line.day + days),
        );
        let nearest = near
            .filter(|(_, left)| **left > 0)
            .min_by_key(|((_, day), _)| (day - line.day).abs());
        let Some((_, left)) = nearest else {
            return false;
        };
        *left -= 1;
        true
    }
}

pub(super) fn explain<'a>(
    matching: &mut Matching<'a>,
    [bank, books]: [&'a [Line]; 2],
    [mut at_bank, mut in_books]: [Legs; 2],
    own_ibans: &[&str],
    config: &ReconcileConfig,
) {
    let days = i64::from(config.days);
    // A transfer that is already accounted for explains no second line.
    for line in bank.iter().filter(|line| !matching.is_free(line)) {
        at_bank.claim(line, days);
    }
    for line in books {
        in_books.claim(line, days);
    }

    let own_accounts = config.own_accounts.iter().map(String::as_str);
    let own: Vec<_> = own_accounts
        .chain(own_ibans.iter().copied())
        .map(|name| (key(name), words(name)))
        .collect();
    let fees = Vec::from_iter(
        config
            .fees
            .iter()
            .map(|fee| (words(&fee.label), fee.max.as_ref().map(Amount::abs))),
    );

    for line in matching.free() {
        if line.side != Side::Bank || !line.is_in_period {
            continue;
        }
        let label = words(&line.label);
        let is_fee = |(words, max): &(String, Option<Amount>)| {
            label.contains(words) && max.as_ref().is_none_or(|max| line.amount.abs() <= *max)
        };
        let is_own = |(iban, words): &(String, String)| {
            line.counterparty_iban.as_ref() == Some(iban)
                || label.contains(words)
                || label.contains(&self::words(iban))
        };
        if line.amount.is_negative() && fees.iter().any(is_fee) {
            matching.take(MatchKind::Fee, vec![line]);
            continue;
        }

        // Both are used up, since the statement and the books may show the same leg.
        let has_leg_at_bank = at_bank.claim(line, days);
        let has_leg_in_books = in_books.claim(line, days);
        if has_leg_at_bank || has_leg_in_books || own.iter().any(is_own) {
            matching.take(MatchKind::OwnTransfer, vec![line]);
        }
    }
}
