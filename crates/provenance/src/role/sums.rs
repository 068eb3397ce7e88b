//! Which of a document's amounts make net + VAT = total.

use std::cmp::Reverse;

use gate_values::Amount;

use super::{
    CLEAR, FAINT, LIKELY, POSSIBLE, Role, Weight,
    evidence::{Amounts, Evidence},
};

/// Of amounts, for each role.
const MOST_TRIED: usize = 100;
/// The usual rates of VAT in Europe, in thousandths.
const RATES: [u32; 16] = [
    21, 26, 50, 55, 60, 70, 77, 81, 90, 100, 190, 200, 210, 220, 230, 250,
];
const HIGHEST_RATE: f64 = 0.3;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sum {
    pub total: Amount,
    pub net: Amount,
    pub vat: Amount,
}

impl Sum {
    /// Of the two parts of the total, the larger is the net.
    fn of(total: &Amount, part: &Amount) -> Self {
        let rest = total.clone() - part;
        let (net, vat) = if rest > *part {
            (rest, part.clone())
        } else {
            (part.clone(), rest)
        };
        Self {
            total: total.clone(),
            net,
            vat,
        }
    }

    pub(super) fn terms(&self) -> [(Role, &Amount); 3] {
        [
            (Role::Total, &self.total),
            (Role::Net, &self.net),
            (Role::Vat, &self.vat),
        ]
    }

    /// 20 on 100 is at a usual rate, and 13 on 100 is not.
    fn has_usual_rate(&self) -> bool {
        let net = approximate(&self.net);
        let vat = approximate(&self.vat);
        let fits = |rate: u32| (net * f64::from(rate) / 1000.0 - vat).abs() < 0.02;
        !self.vat.is_zero() && RATES.into_iter().any(fits)
    }

    /// The weight of its three labels together, if all three amounts are printed and the sum is
    /// more than chance. The fewer labels it has, the more its rate must show.
    fn weight(&self, amounts: &Amounts) -> Option<Weight> {
        let total = amounts.get(&self.total)?;
        let net = amounts.get(&self.net)?;
        let vat = amounts.get(&self.vat)?;

        let total_weight = total.as_total.weight;
        // A bare "Total" may label the net.
        let net_weight = net.as_net.weight.max(net.as_sum.min(FAINT));
        let vat_weight = vat.as_vat.weight;

        let is_plausible = if vat_weight == 0 {
            // `100,00  20,00  120,00`, with nothing larger on the page
            self.has_usual_rate()
                && vat.is_unlabelled
                && (total.is_unlabelled || total_weight > 0)
                && amounts.keys().next_back() == Some(&self.total)
        } else if total_weight == 0 && net_weight == 0 {
            // `100,00  VAT 20,00  120,00`
            self.has_usual_rate()
        } else {
            // `100,00  VAT 13,00  Total 113,00`
            approximate(&self.vat) <= HIGHEST_RATE * approximate(&self.net) && !self.total.is_zero()
        };
        is_plausible.then_some(total_weight + net_weight + vat_weight)
    }
}

/// The best sum first. Others follow only if they are clearly labelled too, as when an invoice
/// gives its totals in two currencies.
pub(super) fn find(amounts: &Amounts) -> Vec<Sum> {
    let largest = || amounts.keys().rev();
    let mut totals = best_labelled(amounts, Role::Total);
    totals.extend(largest().take(3));
    let mut parts = best_labelled(amounts, Role::Net);
    parts.extend(best_labelled(amounts, Role::Vat));
    parts.extend(largest().take(MOST_TRIED));

    let mut found = Vec::new();
    for total in totals {
        for part in parts.iter().filter(|part| **part <= total) {
            let sum = Sum::of(total, part);
            if let Some(weight) = sum.weight(amounts) {
                found.push((weight, sum));
            }
        }
    }
    found.sort_by(|a, b| b.cmp(a));
    found.dedup();

    let clear = found.partition_point(|(weight, _)| *weight >= 2 * CLEAR + LIKELY);
    found.truncate(clear.max(1));
    found.into_iter().map(|(_, sum)| sum).collect()
}

/// With several rates, the total of VAT may not be printed. `Net 200`, `VAT 20`, `VAT 5,50` and
/// `Total 225,50` add 25,50 as a likely VAT.
pub(super) fn add_totals_of_vat(amounts: &mut Amounts) {
    let totals = largest_labelled(amounts, Role::Total, POSSIBLE, 10);
    let nets = largest_labelled(amounts, Role::Net, POSSIBLE, 10);
    let parts = largest_labelled(amounts, Role::Vat, FAINT, 6);

    // Each bit of `subset` chooses one part.
    for subset in (0..1_u32 << parts.len()).filter(|subset| subset.count_ones() > 1) {
        let chosen = (0..)
            .zip(&parts)
            .filter(|(bit, _)| subset & (1 << bit) != 0);
        let vat: Amount = chosen.map(|(_, part)| part).sum();

        if nets.iter().any(|net| totals.contains(&(vat.clone() + net))) {
            let support = &mut amounts.entry(vat).or_default().as_vat;
            support.weight = support.weight.max(LIKELY);
        }
    }
}

/// The amounts that have a label for the role, by its weight and then from the largest down.
fn best_labelled(amounts: &Amounts, role: Role) -> Vec<&Amount> {
    let weight = |evidence: &Evidence| evidence.support(role).weight;
    let mut labelled = Vec::from_iter(amounts.iter().rev().filter(|(_, own)| weight(own) > 0));
    labelled.sort_by_key(|(_, evidence)| Reverse(weight(evidence)));
    labelled.truncate(MOST_TRIED);
    labelled.into_iter().map(|(amount, _)| amount).collect()
}

fn largest_labelled(amounts: &Amounts, role: Role, least: Weight, count: usize) -> Vec<Amount> {
    amounts
        .iter()
        .rev()
        .filter(|(amount, evidence)| evidence.support(role).weight >= least && !amount.is_zero())
        .take(count)
        .map(|(amount, _)| amount.clone())
        .collect()
}

/// Only for comparing rates. No amount is ever matched as a float.
fn approximate(amount: &Amount) -> f64 {
    amount.to_string().parse().unwrap_or_default()
}
