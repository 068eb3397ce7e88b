//! Whether an amount is a document's net, its VAT or its total.

use gate_core::{Phrase, phrase};
use gate_values::Amount;

use super::{
    CLEAR, FAINT, LIKELY, POSSIBLE, Role, Weight, WrongRole,
    cues::{Cue, Cues},
    evidence::{self, Amounts, Entry, Evidence},
    is_labelled_message,
    sums::{self, Sum},
    till::{Till, totals_around_tip},
};
use crate::page::{PageText, Place};

/// Added to a label's weight for a place in net + VAT = total.
const ADDS_UP: Weight = 3;

pub(crate) struct Totals<'a> {
    pub(super) pages: &'a [PageText<'a>],
    pub(super) entries: Vec<Entry>,
    amounts: Amounts,
    /// Best first.
    sums: Vec<Sum>,
    /// The totals that the change, the rounding or a tip proves.
    till_totals: Vec<Amount>,
    has_vat: bool,
    /// Whether the document says that it charges no VAT, which is more than showing none.
    is_exempt: bool,
}

impl<'a> Totals<'a> {
    pub(crate) fn of(pages: &'a [PageText<'a>]) -> Self {
        let entries = evidence::entries(pages);
        let mut amounts = evidence::gather(&entries);

        let till = Till::of(&entries);
        let mut till_totals = Vec::new();
        for total in till.totals {
            if !is_left_after_payment(&amounts, &total.amount)
                && let Some(evidence) = amounts.get_mut(&total.amount)
            {
                evidence.prove_total(total);
                till_totals.push(total.amount.clone());
            }
        }

        sums::add_totals_of_vat(&mut amounts);
        let mut sums = sums::find(&amounts);
        // Total + change = cash may look like net + VAT = total.
        sums.retain(|sum| !till.tendered.contains(&&sum.total));

        if let Some([before, after]) = totals_around_tip(&entries)
            && sums.iter().any(|sum| sum.total == before.amount)
        {
            for total in [before, after] {
                if let Some(evidence) = amounts.get_mut(&total.amount) {
                    evidence.prove_total(total);
                    till_totals.push(total.amount.clone());
                }
            }
        }

        let has_vat = match sums.first() {
            Some(best) => !best.vat.is_zero(),
            None => amounts
                .iter()
                .any(|(amount, evidence)| !amount.is_zero() && evidence.as_vat.weight >= LIKELY),
        };
        Self {
            is_exempt: !has_vat && says_exempt(&amounts, pages),
            pages,
            entries,
            amounts,
            sums,
            till_totals,
            has_vat,
        }
    }

    /// Where the amount best stands in this role. `None` if no label speaks for it, and nothing
    /// against it.
    pub(crate) fn check(&self, role: Role, amount: &Amount) -> Result<Option<Place>, WrongRole> {
        let amount = amount.abs();
        let Some(evidence) = self.amounts.get(&amount) else {
            return Ok(None);
        };
        let Some(why) = self.why_not(role, &amount, evidence) else {
            return Ok(evidence.support(role).place.clone());
        };

        let rival = match self.strongest(role) {
            Some((score, rival)) if score > self.score(role, &amount, evidence) => {
                let labelled = rival.support(role).place.as_ref();
                labelled.or(rival.last_place.as_ref()).cloned()
            }
            _ => None,
        };
        Err(WrongRole { why, rival })
    }

    /// Whether a label of its own or the arithmetic gives it the role, or no other amount could
    /// have it. `Paid 20` confirms no total.
    pub(crate) fn confirms(&self, role: Role, amount: &Amount) -> bool {
        let amount = amount.abs();
        let is_alone = self
            .amounts
            .keys()
            .all(|own| *own == amount || own.is_zero());
        let evidence = self.amounts.get(&amount);
        is_alone || evidence.is_some_and(|own| self.score(role, &amount, own) > FAINT)
    }

    /// Where the amount that best has this role stands, if a label says so.
    pub(crate) fn best(&self, role: Role) -> Option<Place> {
        let (_, evidence) = self.strongest(role)?;
        evidence.support(role).place.clone()
    }

    /// The same, if the label is clear or the amount adds up.
    pub(crate) fn certain(&self, role: Role) -> Option<Place> {
        let (score, evidence) = self.strongest(role)?;
        let place = evidence.support(role).place.clone();
        place.filter(|_| score >= CLEAR)
    }

    fn why_not(&self, role: Role, amount: &Amount, evidence: &Evidence) -> Option<Phrase> {
        let score = self.score(role, amount, evidence);

        // 100 as the total, in 100 + 20 = 120. With no VAT, the net and the total are one.
        if !self.adds_up(role, amount)
            && let Some(other) = self.role_in_sum(amount)
            && (self.has_vat || other == Role::Vat || role == Role::Vat)
        {
            let other = other.description();
            return Some(phrase!(
                "by net + VAT = total, it is {other}",
                "d'après HT + TVA = TTC, c'est {other:#}"
            ));
        }

        // 10 as the total, if it stands only in `Discount 10,00`
        if score == 0
            && !evidence.is_unlabelled
            && let Some(label) = &evidence.last_label
        {
            let page = self.pages.get(label.page);
            let message = page.map(|page| is_labelled_message(page, &label.span));
            return Some(message.unwrap_or_default());
        }

        if self.is_outweighed(role, amount, evidence) {
            return Some(phrase!(
                "another amount is {}",
                "c'est un autre montant qui est {:#}",
                role.description()
            ));
        }
        // 20 as the VAT, in `Chair 20,00  Total 120,00`
        if role == Role::Vat && score == 0 && !amount.is_zero() && self.has_total_without_vat() {
            return Some(phrase!(
                "the source shows no VAT",
                "la pièce ne porte pas de TVA"
            ));
        }
        // 60 as the VAT, in `Chair 60,00  Tax 9,00  Total 109,00`
        if role == Role::Vat && score == 0 && self.has_vat {
            return Some(phrase!(
                "it has no label, and another amount is labelled as a tax",
                "il est sans libellé, et un autre montant est libellé comme une taxe"
            ));
        }
        // 150 as the total, in `Desk 750,00  Chair 150,00`
        if role != Role::Vat && score == 0 && self.has_larger_item(amount) {
            return Some(phrase!(
                "no label says so, and a larger amount is printed",
                "aucun libellé ne le dit, et la pièce porte un montant plus élevé"
            ));
        }
        if role == Role::Total && score < CLEAR && is_left_after_payment(&self.amounts, amount) {
            return Some(phrase!(
                "it is what is left after a payment",
                "c'est ce qui reste dû après un règlement"
            ));
        }
        None
    }

    /// The weight of the amount's best label. With no VAT, `Total 120` speaks for the net too, and
    /// with an exemption, `Total HT 120` for the total.
    fn label_weight(&self, role: Role, evidence: &Evidence) -> Weight {
        let total = evidence.as_total.weight;
        let net = evidence.as_net.weight;
        match role {
            Role::Total if self.is_exempt => total.max(net.saturating_sub(1)),
            Role::Net if self.is_exempt => net.max(total.saturating_sub(1)),
            Role::Net if !self.has_vat => net.max(evidence.as_sum.min(POSSIBLE)),
            _ => evidence.support(role).weight,
        }
    }

    /// The weight of the label, with that of the arithmetic.
    fn score(&self, role: Role, amount: &Amount, evidence: &Evidence) -> Weight {
        let bonus = if self.adds_up(role, amount) {
            ADDS_UP
        } else {
            0
        };
        self.label_weight(role, evidence) + bonus
    }

    /// The best score for the role. Of two amounts that have it, the larger is meant.
    fn strongest(&self, role: Role) -> Option<(Weight, &Evidence)> {
        self.amounts
            .iter()
            .map(|(amount, evidence)| (self.score(role, amount, evidence), evidence))
            .max_by_key(|(score, _)| *score)
    }

    fn adds_up(&self, role: Role, amount: &Amount) -> bool {
        self.terms().any(|term| term == (role, amount))
    }

    fn role_in_sum(&self, amount: &Amount) -> Option<Role> {
        let (role, _) = self.terms().find(|(_, term)| *term == amount)?;
        Some(role)
    }

    /// Each amount to which arithmetic gives a role.
    fn terms(&self) -> impl Iterator<Item = (Role, &Amount)> {
        let of_till = self.till_totals.iter().map(|total| (Role::Total, total));
        self.sums.iter().flat_map(Sum::terms).chain(of_till)
    }

    fn is_outweighed(&self, role: Role, amount: &Amount, evidence: &Evidence) -> bool {
        let score = self.score(role, amount, evidence);

        // `Total 100` yields to `Total TTC 120`. A clear label yields only to one that adds up too.
        let is_clear = self.label_weight(role, evidence) >= CLEAR;
        let decisive = if is_clear { CLEAR + ADDS_UP } else { CLEAR };
        let best = self.strongest(role).map_or(0, |(best, _)| best);
        if best > score && best >= decisive {
            return true;
        }

        // `Cash 20` yields to a bare `Total 7,30`, though that is less.
        if role == Role::Total && evidence.is_paid && score <= FAINT && best >= POSSIBLE {
            return true;
        }

        // `Chair 80` yields to a bare `Total 120`, and `Zu begleichen 150` does not: a total whose
        // label is unknown here would be the larger.
        let enough = if role == Role::Total || !self.has_vat {
            POSSIBLE
        } else {
            LIKELY
        };
        let mut larger = self.amounts.range(amount..);
        score <= FAINT
            && larger.any(|(other, evidence)| self.score(role, other, evidence) >= enough)
    }

    /// Whether a larger amount stands with no label. That may be the cash that was handed over, if
    /// the change is printed too.
    fn has_larger_item(&self, amount: &Amount) -> bool {
        self.amounts.range(amount..).any(|(other, evidence)| {
            let change = other.clone() - amount;
            evidence.is_unlabelled && !change.is_zero() && !self.amounts.contains_key(&change)
        })
    }

    fn has_total_without_vat(&self) -> bool {
        !self.has_vat && self.amounts.values().any(|own| own.as_total.weight > 0)
    }
}

/// 70 is, in `Total 120  Deposit 50  Amount due 70`.
fn is_left_after_payment(amounts: &Amounts, amount: &Amount) -> bool {
    amounts
        .iter()
        .filter(|(paid, evidence)| evidence.is_paid && !paid.is_zero())
        .filter_map(|(paid, _)| amounts.get(&(amount.clone() + paid)))
        .any(|whole| whole.as_total.weight >= POSSIBLE)
}

/// `VAT 0,00` says so, and so does `TVA non applicable` anywhere.
fn says_exempt(amounts: &Amounts, pages: &[PageText]) -> bool {
    let zero = amounts.get(&Amount::ZERO);
    zero.is_some_and(|zero| zero.as_vat.weight > 0)
        || pages
            .iter()
            .any(|page| Cues::of(page.folded(0..page.len())).has(Cue::Exempt))
}
