//! All that a document's labels say of each of its amounts.

use std::collections::BTreeMap;

use gate_values::Amount;

use super::{
    CLEAR, FAINT, LIKELY, Role, Weight,
    amounts::{Meaning, is_labelled_amount, label_of, names_item},
    cues::Cues,
    label::{Label, Side},
};
use crate::page::{self, PageText, Place};

/// By amount, whatever its sign.
pub(super) type Amounts = BTreeMap<Amount, Evidence>;

#[derive(Debug, Default)]
pub(super) struct Evidence {
    pub as_total: Support,
    pub as_net: Support,
    pub as_vat: Support,
    /// The weight with which it is called a sum, with no word on VAT.
    pub as_sum: Weight,
    pub is_paid: bool,
    /// Whether it stands somewhere with no label.
    pub is_unlabelled: bool,
    pub last_label: Option<Place>,
    pub last_place: Option<Place>,
}

/// The best label that an amount has for one role.
#[derive(Debug, Default)]
pub(super) struct Support {
    pub weight: Weight,
    /// Where the amount stands with that label.
    pub place: Option<Place>,
}

/// One place at which an amount is printed.
pub(super) struct Entry {
    /// Without its sign.
    pub amount: Amount,
    pub place: Place,
    label: Option<Label<Meaning>>,
}

impl Entry {
    /// What its own label says. The head of a column says nothing of one entry.
    pub(super) fn meaning(&self) -> Option<Meaning> {
        let label = self.label.as_ref()?;
        (label.side != Side::Column).then_some(label.meaning)
    }

    pub(super) fn cues(&self, pages: &[PageText]) -> Option<Cues> {
        let span = self.label.as_ref()?.span.clone();
        Some(Cues::of(pages.get(self.place.page)?.folded(span)))
    }
}

/// In the order of reading.
pub(super) fn entries(pages: &[PageText]) -> Vec<Entry> {
    let has_money = page::has_money(pages);
    let mut entries = Vec::new();
    let mut is_in_foot = false;

    for (index, page) in pages.iter().enumerate() {
        for printed in &page.amounts {
            if printed.is_money || !has_money || is_labelled_amount(page, &printed.span) {
                let label =
                    label_of(page, printed).filter(|label| is_in_foot || !names_item(page, label));
                let entry = Entry {
                    amount: printed.amount.abs(),
                    place: Place::new(index, &printed.span),
                    label,
                };
                is_in_foot |= matches!(
                    entry.meaning(),
                    Some(Meaning::Gross(_) | Meaning::Sum(_) | Meaning::Paid)
                );
                entries.push(entry);
            }
        }
    }
    entries
}

pub(super) fn gather(entries: &[Entry]) -> Amounts {
    let mut amounts = Amounts::new();
    for entry in entries {
        amounts.entry(entry.amount.clone()).or_default().add(entry);
    }
    amounts
}

impl Evidence {
    /// `role` is one of the three that an amount may have.
    pub(super) fn support(&self, role: Role) -> &Support {
        match role {
            Role::Net => &self.as_net,
            Role::Vat => &self.as_vat,
            _ => &self.as_total,
        }
    }

    /// Arithmetic counts as a clear label.
    pub(super) fn prove_total(&mut self, entry: &Entry) {
        self.as_total.weight = CLEAR;
        self.as_total.place = Some(entry.place.clone());
    }

    fn add(&mut self, entry: &Entry) {
        let place = entry.place.clone();
        self.last_place = Some(place.clone());
        let Some(label) = &entry.label else {
            self.is_unlabelled = true;
            return;
        };
        self.last_label = Some(Place::new(place.page, &label.span));

        // `Total` above an amount may head a column of items, so it is never clear by itself.
        let ceiling = match label.side {
            Side::Beside => CLEAR,
            Side::Above => LIKELY,
            Side::Column => FAINT,
        };
        let (support, weight) = match label.meaning {
            Meaning::Gross(weight) => (&mut self.as_total, weight),
            Meaning::Net(weight) => (&mut self.as_net, weight),
            Meaning::Vat(weight) => (&mut self.as_vat, weight),
            Meaning::Sum(weight) => {
                self.as_sum = self.as_sum.max(weight.min(ceiling));
                (&mut self.as_total, weight)
            }
            Meaning::Paid => {
                self.is_paid = true;
                (&mut self.as_total, FAINT)
            }
            Meaning::Change | Meaning::Rounding | Meaning::Tip | Meaning::Other => return,
        };

        // Of two equal labels the later is kept, since totals come last.
        let weight = weight.min(ceiling);
        if weight >= support.weight {
            support.weight = weight;
            support.place = Some(place);
        }
    }
}
