//! Which amounts are the net, the VAT and the total.

use std::collections::BTreeMap;

use gate_values::Amount;

use super::{
    CLEAR, Objection, Role, Spot, Weight,
    amounts::{Meaning, is_labelled_amount, label_of},
    cues::{Cue::Exempt, Cues},
    label::{Label, Side},
    labelled,
};
use crate::sheet::{self, Sheet};

/// Added for a place in the best net + VAT = total.
const ADDS_UP: Weight = 3;
const ROLES: [Role; 3] = [Role::Total, Role::Net, Role::Vat];
const MOST_TRIED: usize = 100;
/// In thousandths: the rates by which three amounts with no label are still a net, its VAT and their total.
const RATES: [u32; 16] = [
    21, 26, 50, 55, 60, 70, 77, 81, 90, 100, 190, 200, 210, 220, 230, 250,
];

/// All that the document says of one amount, whatever its sign.
#[derive(Debug, Default)]
struct Evidence {
    /// The best label for the total, the net and the VAT, and where it stands.
    best: [(Weight, Option<Spot>); 3],
    is_unlabelled: bool,
    is_paid: bool,
    /// The weight with which it is called a sum.
    sum: Weight,
    a_label: Option<Spot>,
    a_place: Option<Spot>,
}

impl Evidence {
    fn weights(&self) -> [Weight; 3] {
        self.best.each_ref().map(|(weight, _)| *weight)
    }
}

pub(crate) struct Totals {
    amounts: BTreeMap<Amount, Evidence>,
    /// The best total, net and VAT that add up. There are several only if all are clearly labelled.
    triples: Vec<[Amount; 3]>,
    is_exempt: bool,
    has_vat: bool,
}

impl Totals {
    pub(crate) fn of(sheets: &[Sheet]) -> Self {
        let mut amounts = BTreeMap::<Amount, Evidence>::new();
        let has_money = sheet::has_money(sheets);
        for (page, sheet) in sheets.iter().enumerate() {
            for printed in sheet.amounts.iter().filter(|printed| {
                printed.is_money || !has_money || is_labelled_amount(sheet, &printed.span)
            }) {
                let (evidence, spot) = (
                    amounts.entry(printed.amount.abs()).or_default(),
                    (page, printed.span.clone()),
                );
                evidence.a_place = Some(spot.clone());
                let Some(Label {
                    meaning,
                    side,
                    span,
                }) = label_of(sheet, printed)
                else {
                    evidence.is_unlabelled = true;
                    continue;
                };
                // A head may be that of a column of items, so it is never clear by itself.
                let most = match side {
                    Side::Beside => CLEAR,
                    Side::Above => 3,
                    Side::Column => 1,
                };
                let weights = match meaning {
                    Meaning::Role(weights) => weights,
                    Meaning::Sum(weight) => {
                        evidence.sum = evidence.sum.max(weight.min(most));
                        [weight, 0, 0]
                    }
                    Meaning::Paid => {
                        evidence.is_paid = true;
                        [1, 0, 0]
                    }
                    Meaning::Other => [0; 3],
                };
                for (best, weight) in evidence
                    .best
                    .iter_mut()
                    .zip(weights)
                    .filter(|(best, weight)| best.0 <= most.min(*weight) && *weight > 0)
                {
                    *best = (weight.min(most), Some(spot.clone()));
                }
                evidence.a_label = Some((page, span));
            }
        }
        add_sums_of_vat(&mut amounts);
        let triples = triples(&amounts);
        let is_vat = |(amount, evidence): (&Amount, &Evidence)| {
            !amount.is_zero() && evidence.weights()[2] >= 3
        };
        let has_vat = triples
            .first()
            .map_or_else(|| amounts.iter().any(is_vat), |[_, _, vat]| !vat.is_zero());
        let says_exempt = || {
            sheets
                .iter()
                .any(|sheet| Cues::of(sheet.folded(0..sheet.len())).has(Exempt))
        };
        let is_exempt = !has_vat
            && (amounts
                .get(&Amount::ZERO)
                .is_some_and(|zero| zero.weights()[2] > 0)
                || says_exempt());
        Self {
            amounts,
            triples,
            is_exempt,
            has_vat,
        }
    }

    /// The weights of the label alone, and with the arithmetic.
    fn weigh(&self, amount: &Amount, evidence: &Evidence, slot: usize) -> (Weight, Weight) {
        let [total, net, vat] = evidence.weights();
        let label = match slot {
            0 if self.is_exempt => total.max(net.saturating_sub(1)),
            0 => total,
            1 if self.is_exempt => net.max(total.saturating_sub(1)),
            1 if !self.has_vat => net.max(evidence.sum.min(2)),
            1 => net,
            _ => vat,
        };
        (
            label,
            label
                + if self
                    .triples
                    .iter()
                    .any(|triple| triple.get(slot) == Some(amount))
                {
                    ADDS_UP
                } else {
                    0
                },
        )
    }

    /// Where the amount best stands in this role, if a label says so.
    pub(crate) fn judge(
        &self,
        role: Role,
        amount: &Amount,
        sheets: &[Sheet],
    ) -> Result<Option<Spot>, Objection> {
        let (roles, amount) = (ROLES, amount.abs());
        let slot = roles
            .iter()
            .position(|own| *own == role)
            .unwrap_or_default();
        let Some(evidence) = self.amounts.get(&amount) else {
            return Ok(None);
        };
        let place =
            |evidence: &Evidence| evidence.best.get(slot).and_then(|(_, spot)| spot.clone());
        let (label, own) = self.weigh(&amount, evidence, slot);
        let best = self
            .amounts
            .iter()
            .map(|(other, evidence)| (self.weigh(other, evidence, slot).1, evidence))
            .max_by_key(|(weight, _)| *weight);
        let (most, rival) = best.map_or((0, None), |(weight, rival)| {
            (weight, place(rival).or(rival.a_place.clone()))
        });
        let plays = self
            .triples
            .iter()
            .flat_map(|triple| triple.iter().zip(roles))
            .find(|(other, _)| **other == amount)
            .filter(|_| own == label);
        // A clear label yields only to another that also adds up.
        let is_outweighed = most > own
            && most
                >= if label >= CLEAR {
                    CLEAR + ADDS_UP
                } else {
                    CLEAR
                };
        // A total with a label that we do not know would be the larger.
        let is_outweighed = is_outweighed
            || own <= 1
                && self.amounts.range(&amount..).any(|(other, evidence)| {
                    self.weigh(other, evidence, slot).1
                        >= if role == Role::Total || !self.has_vat {
                            2
                        } else {
                            3
                        }
                });
        let why = match (plays, &evidence.a_label) {
            (Some((_, other)), _) if self.has_vat || other == Role::Vat || role == Role::Vat => {
                format!("by net + VAT = total, it is {}", other.words())
            }
            (_, Some((page, span))) if own == 0 && !evidence.is_unlabelled => sheets
                .get(*page)
                .map(|sheet| labelled(sheet, span))
                .unwrap_or_default(),
            _ if is_outweighed => format!("another amount is {}", role.words()),
            _ if role == Role::Vat
                && own == 0
                && !amount.is_zero()
                && !self.has_vat
                && self.amounts.values().any(|other| other.weights()[0] > 0) =>
            {
                "the source shows no VAT".to_owned()
            }
            _ if role == Role::Total && own < CLEAR && self.is_rest(&amount) => {
                "it is what is left after a payment".to_owned()
            }
            _ => return Ok(place(evidence)),
        };
        Err(Objection {
            why,
            rival: rival.filter(|_| most > own),
        })
    }

    /// Where the amount that best has this role stands, if a label says so.
    pub(crate) fn best(&self, role: Role) -> Option<Spot> {
        let slot = ROLES.iter().position(|own| *own == role)?;
        let (_, evidence) = self
            .amounts
            .iter()
            .max_by_key(|(amount, evidence)| self.weigh(amount, evidence, slot).1)?;
        evidence.best.get(slot)?.1.clone()
    }

    /// Whether it and a payment make a larger total.
    fn is_rest(&self, amount: &Amount) -> bool {
        let mut payments = self
            .amounts
            .iter()
            .filter(|(paid, evidence)| evidence.is_paid && !paid.is_zero());
        payments.any(|(paid, _)| {
            self.amounts
                .get(&(amount.clone() + paid))
                .is_some_and(|whole| whole.weights()[0] >= 2)
        })
    }
}

/// With several rates, the total of VAT may not be printed, though it makes the net and the total add up.
fn add_sums_of_vat(amounts: &mut BTreeMap<Amount, Evidence>) {
    let with = |slot: usize, least, most| {
        let labelled = amounts.iter().rev().filter(move |(amount, evidence)| {
            evidence.weights().get(slot) >= Some(&least) && !amount.is_zero()
        });
        Vec::from_iter(labelled.take(most).map(|(amount, _)| amount.clone()))
    };
    let (totals, nets, parts) = (with(0, 2, 10), with(1, 2, 10), with(2, 1, 6));
    for chosen in (0..1_u32 << parts.len()).filter(|chosen| chosen.count_ones() > 1) {
        let sum: Amount = parts
            .iter()
            .enumerate()
            .filter(|(rank, _)| chosen >> rank & 1 == 1)
            .map(|(_, part)| part)
            .sum();
        if nets.iter().any(|net| totals.contains(&(sum.clone() + net))) {
            let [.., (weight, _)] = &mut amounts.entry(sum).or_default().best;
            *weight = (*weight).max(3);
        }
    }
}

fn triples(amounts: &BTreeMap<Amount, Evidence>) -> Vec<[Amount; 3]> {
    let strongest = |slot: usize| {
        let mut labelled = Vec::from_iter(
            amounts
                .iter()
                .rev()
                .filter(|(_, evidence)| evidence.weights().get(slot) > Some(&0)),
        );
        labelled
            .sort_by_key(|(_, evidence)| std::cmp::Reverse(evidence.weights().get(slot).copied()));
        labelled
            .into_iter()
            .take(MOST_TRIED)
            .map(|(amount, _)| amount)
    };
    let largest = Vec::from_iter(amounts.keys().rev().take(MOST_TRIED));
    let parts = Vec::from_iter(
        strongest(1)
            .chain(strongest(2))
            .chain(largest.iter().copied()),
    );
    let mut found = Vec::new();
    for total in strongest(0).chain(largest.iter().copied().take(3)) {
        for part in parts.iter().filter(|part| **part <= total) {
            let other = total.clone() - part;
            let (net, vat) = if other > **part {
                (other, (*part).clone())
            } else {
                ((*part).clone(), other)
            };
            let (Some(of_total), Some(of_net), Some(of_vat)) =
                (amounts.get(total), amounts.get(&net), amounts.get(&vat))
            else {
                continue;
            };
            // A bare "Total" may head the net.
            let weights = [
                of_total.weights()[0],
                of_net.weights()[1].max(of_net.sum.min(1)),
                of_vat.weights()[2],
            ];
            let [net_figure, vat_figure] =
                [&net, &vat].map(|amount| amount.to_string().parse::<f64>().unwrap_or_default());
            let has_rate = !vat.is_zero()
                && RATES
                    .iter()
                    .any(|rate| (net_figure * f64::from(*rate) / 1000.0 - vat_figure).abs() < 0.02);
            let is_spoken_for = match weights {
                [_, _, 0] => {
                    has_rate
                        && of_vat.is_unlabelled
                        && (of_total.is_unlabelled || weights[0] > 0)
                        && largest.first() == Some(&total)
                }
                [0, 0, _] => has_rate,
                _ => vat_figure <= 0.3 * net_figure && !total.is_zero(),
            };
            found.extend(
                is_spoken_for.then(|| (weights.iter().sum::<Weight>(), [total.clone(), net, vat])),
            );
        }
    }
    found.sort_by(|a, b| b.cmp(a));
    found.dedup();
    let is_kept =
        |(rank, (weight, _)): &(usize, (Weight, _))| *rank == 0 || *weight >= 3 * CLEAR - 1;
    found
        .into_iter()
        .enumerate()
        .take_while(is_kept)
        .map(|(_, (_, triple))| triple)
        .collect()
}
