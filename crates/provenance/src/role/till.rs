//! What the foot of a receipt proves of its total: cash - change = total, and
//! subtotal + tax + rounding = total.

use gate_values::Amount;

use super::{FAINT, POSSIBLE, amounts::Meaning, evidence::Entry};

/// How many amounts back the terms of a sum are looked for.
const REACH: usize = 8;
/// Of the totals of one document.
const MOST_TOTALS: usize = 20;

#[derive(Default)]
pub(super) struct Till<'a> {
    /// A total that is rounded for cash is here both before and after.
    pub totals: Vec<&'a Entry>,
    /// What was handed over, where it is more than the total.
    pub tendered: Vec<&'a Amount>,
}

impl<'a> Till<'a> {
    /// `entries` are in the order of reading.
    pub(super) fn of(entries: &'a [Entry]) -> Self {
        let mut till = Self::default();
        let mut tries = 0;

        for (index, entry) in entries.iter().enumerate() {
            let (earlier, from_here) = entries.split_at(index);
            let (_, earlier) = earlier.split_at(index.saturating_sub(REACH));

            let payment = payment_before(entry, earlier);
            let total = match payment {
                Some((total, _)) => total,
                None if is_rounded_sum(entry, earlier) => entry,
                None => continue,
            };

            if !is_exceeded_in(&total.amount, from_here) {
                till.totals.push(total);
                till.totals.extend(before_rounding(total, earlier));
                if let Some((_, tender)) = payment
                    && tender.amount > total.amount
                {
                    till.tendered.push(&tender.amount);
                }
            }

            tries += 1;
            if tries == MOST_TOTALS {
                break;
            }
        }
        till
    }
}

/// The total before and after a tip. Several tips are suggestions, and none of them was paid.
///
/// ```text
/// Total   54.00
/// Tip     10.00
/// Total   64.00
/// ```
pub(super) fn totals_around_tip(entries: &[Entry]) -> Option<[&Entry; 2]> {
    let is_tip = |entry: &Entry| entry.meaning() == Some(Meaning::Tip);
    let (earlier, from_tip) = entries.split_at(entries.iter().position(is_tip)?);
    let ([.., before], [tip, after, later @ ..]) = (earlier, from_tip) else {
        return None;
    };

    let has_other_tip = later
        .iter()
        .any(|own| is_tip(own) && own.amount != tip.amount);
    let adds_up = is_total(after) && after.amount == before.amount.clone() + &tip.amount;
    (adds_up && !has_other_tip && !is_exceeded_in(&after.amount, later)).then_some([before, after])
}

/// The total and the tender of which this entry is the change. Two of the three must be labelled
/// so, since prices often differ by another price.
///
/// ```text
/// Total    7.30
/// Cash    20.00
/// Change  12.70
/// ```
fn payment_before<'a>(change: &Entry, earlier: &'a [Entry]) -> Option<(&'a Entry, &'a Entry)> {
    let is_called_change = match change.meaning() {
        Some(Meaning::Change) => true,
        // Some tills call it the balance.
        None | Some(Meaning::Sum(FAINT)) if !change.amount.is_zero() => false,
        _ => return None,
    };

    let position = earlier.iter().rposition(|entry| !is_rounding(entry))?;
    let (before_tender, from_tender) = earlier.split_at(position);
    let tender = from_tender.first()?;
    let is_called_tender = tender.meaning() == Some(Meaning::Paid);
    if !is_called_change && !is_called_tender || tender.amount <= change.amount {
        return None;
    }

    let mut owed = tender.amount.clone() - &change.amount;
    let mut found = None;
    for entry in before_tender.iter().rev() {
        let is_paid = entry.meaning() == Some(Meaning::Paid);
        if entry.amount == owed {
            if is_total(entry) {
                return Some((entry, tender));
            }
            if !is_paid && is_called_change && is_called_tender {
                found = found.or(Some((entry, tender)));
            }
        } else if is_paid && found.is_none() {
            // A part was paid by other means.
            owed += &entry.amount;
        } else if is_total(entry) && entry.amount > owed {
            break;
        }
    }
    found
}

/// Whether the entry is what the amounts before it come to, once rounded. On the right, the
/// rounding itself is not printed.
///
/// ```text
/// Subtotal  14.00      Total incl. GST  48.62
/// GST        0.84      Total            48.60
/// Rounding   0.01
/// Nett      14.85
/// ```
fn is_rounded_sum(entry: &Entry, earlier: &[Entry]) -> bool {
    let Some((last, terms)) = earlier.split_last() else {
        return false;
    };
    if !is_rounding(last) {
        return is_total(entry) && is_total(last) && rounds_to(&last.amount, &entry.amount);
    }
    if last.amount.is_zero() {
        return false;
    }

    // Tills print the rounding with either sign, whichever way it goes.
    let differs_by_rounding = |sum: &Amount| distance(sum, &entry.amount) == last.amount;
    let mut sum = Amount::ZERO;
    terms.iter().rev().any(|term| {
        sum += &term.amount;
        differs_by_rounding(&sum) || is_total(term) && differs_by_rounding(&term.amount)
    })
}

/// The total as it was printed before it was rounded. It is what net and VAT add up to, and so is
/// as true a total as the one that was paid.
fn before_rounding<'a>(total: &Entry, earlier: &'a [Entry]) -> Option<&'a Entry> {
    earlier.iter().rev().find(|other| {
        let difference = distance(&other.amount, &total.amount);
        let is_printed = |entry: &Entry| is_rounding(entry) && entry.amount == difference;

        is_total(other)
            && !difference.is_zero()
            && (earlier.iter().any(is_printed) || rounds_to(&other.amount, &total.amount))
    })
}

/// Whether the sum goes on: to a larger total, or by adding VAT.
fn is_exceeded_in(total: &Amount, later: &[Entry]) -> bool {
    let adds_vat = |(vat, sum): (&Entry, &Entry)| {
        matches!(vat.meaning(), Some(Meaning::Vat(_)))
            && !vat.amount.is_zero()
            && sum.meaning() != Some(Meaning::Paid)
            && sum.amount == total.clone() + &vat.amount
    };
    let is_larger = |entry: &Entry| {
        is_total(entry) && entry.amount > *total && !rounds_to(&entry.amount, total)
    };
    later.iter().any(is_larger) || later.iter().zip(later.iter().skip(1)).any(adds_vat)
}

/// To five cents, up or down: 48.62 rounds to 48.60 and to 48.65.
fn rounds_to(exact: &Amount, rounded: &Amount) -> bool {
    let difference = distance(exact, rounded);
    if difference.is_zero() || difference >= Amount::from_cents(5) {
        return false;
    }
    let coins = rounded.clone() * &Amount::from_cents(2000);
    coins.round_half_up(0) == coins
}

fn distance(a: &Amount, b: &Amount) -> Amount {
    (a.clone() - b).abs()
}

fn is_total(entry: &Entry) -> bool {
    matches!(
        entry.meaning(),
        Some(Meaning::Gross(POSSIBLE..) | Meaning::Sum(POSSIBLE..))
    )
}

/// Some tills print the rounded total under that label too, so the amount must be small.
fn is_rounding(entry: &Entry) -> bool {
    entry.meaning() == Some(Meaning::Rounding) && entry.amount < Amount::from_cents(100)
}
