//! A payment with its fee or its exchange difference: one line on one side, and two on the other.
//! The two may differ in sign, as a receipt and its fee do, which no search by sum allows.

use std::collections::BTreeMap;

use gate_values::Amount;

use super::{
    line::{Difference, Line, Side},
    matching::{MatchKind, Matching},
};

/// The bank's rate is taken to be within one part in this many of the books'.
const RATE_PARTS: i64 = 10;

pub(super) fn match_all(matching: &mut Matching<'_>, days: i64) {
    let (bank, books): (Vec<&Line>, Vec<&Line>) = matching
        .free()
        .into_iter()
        .partition(|line| line.side == Side::Bank);
    let by_rank = BTreeMap::from_iter(bank.iter().map(|line| (line.rank, *line)));
    let index = ByAmount::of(&books, days);

    for &line in &bank {
        match &line.difference {
            Difference::IncludesFee(fee) => {
                let gross = index.nearest(line.amount.clone() + fee, line, matching);
                let fee = index.nearest(-fee.clone(), line, matching);
                if let (Some(gross), Some(fee)) = (gross, fee)
                    && gross.rank != fee.rank
                {
                    matching.take(MatchKind::Grouped, vec![line, gross, fee]);
                }
            }
            Difference::IsFee => {
                let payment = line.rank.checked_sub(1).and_then(|rank| by_rank.get(&rank));
                if let Some(&payment) = payment
                    && payment.place == line.place
                    && let Some(net) =
                        index.nearest(payment.amount.clone() + &line.amount, line, matching)
                {
                    matching.take(MatchKind::Split, vec![net, payment, line]);
                }
            }
            Difference::None | Difference::Converted => {}
        }
    }

    for &book in &books {
        if book.difference == Difference::Converted
            && let Some(lines) = with_exchange_difference(book, &bank, &index, matching)
        {
            matching.take(MatchKind::Grouped, lines);
        }
    }
}

/// 100 dollars booked as -90.91 and debited as -90.50 match if the books also hold the 0.41.
fn with_exchange_difference<'a>(
    book: &'a Line,
    bank_by_date: &[&'a Line],
    index: &ByAmount<'a>,
    matching: &Matching<'a>,
) -> Option<Vec<&'a Line>> {
    let parts = Amount::from_cents(RATE_PARTS * 100);
    let first = bank_by_date.partition_point(|line| line.day < book.day - index.days);
    let near = bank_by_date
        .get(first..)?
        .iter()
        .take_while(|line| line.day <= book.day + index.days);
    for &line in near.filter(|line| matching.is_free(line)) {
        let difference = line.amount.clone() - &book.amount;
        if difference.abs() * &parts <= book.amount.abs()
            && !line.names_another_invoice(&[book])
            && let Some(booked) = index.nearest(difference, line, matching)
        {
            return Some(vec![line, book, booked]);
        }
    }
    None
}

/// Book lines by amount, day and rank.
struct ByAmount<'a> {
    lines: BTreeMap<(Amount, i64, usize), &'a Line>,
    days: i64,
}

impl<'a> ByAmount<'a> {
    fn of(books: &[&'a Line], days: i64) -> Self {
        let keyed = |line: &&'a Line| ((line.amount.clone(), line.day, line.rank), *line);
        Self {
            lines: books.iter().map(keyed).collect(),
            days,
        }
    }

    /// The free line of this amount whose day is nearest to a bank line's.
    fn nearest(&self, amount: Amount, to: &Line, matching: &Matching<'_>) -> Option<&'a Line> {
        let first = (amount.clone(), to.day - self.days, 0);
        let last = (amount, to.day + self.days, usize::MAX);
        self.lines
            .range(first..=last)
            .map(|(_, line)| *line)
            .filter(|line| matching.is_free(line))
            .min_by_key(|line| (line.day - to.day).abs())
    }
}
