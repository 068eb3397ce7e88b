//! The CA3 that a period's entries give.

use std::collections::BTreeMap;

use gate_dolibarr::{Invoice, InvoiceKind};
use gate_values::Amount;

use super::{Rounding, entries::Entry};
use crate::fiscal::{
    boxes::to_euro,
    form::{CA3, Presence, tax_at},
};

/// Whether credit notes go on the lines for corrections, as the form's notice asks, or are netted
/// against the period's invoices, as many firms do. The VAT to pay is the same.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub nets_tax_due: bool,
    pub nets_deductions: bool,
}

impl Layout {
    pub const NOTICE: Self = Self::new(false, false);
    pub const OTHERS: [Self; 3] = [
        Self::new(true, true),
        Self::new(false, true),
        Self::new(true, false),
    ];

    const fn new(nets_tax_due: bool, nets_deductions: bool) -> Self {
        Self {
            nets_tax_due,
            nets_deductions,
        }
    }
}

#[derive(Default)]
pub(super) struct BookBox<'a> {
    pub exact: Amount,
    pub invoices: Vec<(&'a Invoice, Amount)>,
    /// What comes from the settings, and from no invoice.
    pub declared: Amount,
}

/// The boxes that are no totals.
pub(super) struct Declaration<'a> {
    pub boxes: BTreeMap<String, BookBox<'a>>,
    pub rounding: Rounding,
}

impl<'a> Declaration<'a> {
    pub fn new(entries: &[Entry<'a>], layout: Layout, rounding: Rounding) -> Self {
        let mut declaration = Self {
            boxes: BTreeMap::new(),
            rounding,
        };
        declaration.add_operations(entries, layout.nets_tax_due);
        declaration.add_deductions(entries, layout.nets_deductions);
        declaration
    }

    pub fn declare(&mut self, name: &str, amount: &Amount) {
        let filled = self.boxes.entry(name.to_owned()).or_default();
        filled.exact += amount;
        filled.declared += amount;
    }

    pub fn exact(&self, name: &str) -> Amount {
        let filled = self.boxes.get(name);
        filled
            .map(|filled| filled.exact.clone())
            .unwrap_or_default()
    }

    pub fn euros(&self, name: &str) -> Amount {
        self.rounded(name, self.rounding)
    }

    pub fn rounded(&self, name: &str, rounding: Rounding) -> Amount {
        match CA3.rate(name) {
            Some(rate) if rounding == Rounding::Base => {
                let base = to_euro(&self.exact(&format!("{name} base")));
                to_euro(&tax_at(rate, &base))
            }
            _ => to_euro(&self.exact(name)),
        }
    }

    /// Every box in euros, with the totals.
    pub fn with_totals(&self) -> BTreeMap<&str, Amount> {
        let mut all = BTreeMap::new();
        for name in self.boxes.keys() {
            all.insert(name.as_str(), self.euros(name));
        }
        for (name, total) in CA3.totals() {
            if total.presence != Presence::Optional
                && let Some((due, _)) = total.compute(|part| all.get(part))
            {
                all.insert(name, due);
            }
        }
        all
    }

    /// The form takes no negative amount, so a group of entries that adds up to less than zero goes
    /// on the lines for corrections.
    fn add_operations(&mut self, entries: &[Entry<'a>], is_netted: bool) {
        let group = |entry: &Entry<'_>| {
            let to = entry.part.destination;
            (to.operation, to.rate, is_credit(entry) && !is_netted)
        };
        let mut sums = BTreeMap::<_, Amount>::new();
        for entry in entries {
            *sums.entry(group(entry)).or_default() += &entry.part.base;
        }

        for entry in entries {
            let Entry { invoice, part } = entry;
            let to = part.destination;
            let Some(operation) = to.operation else {
                continue;
            };
            let is_correction = sums.get(&group(entry)).is_some_and(Amount::is_negative);
            match (to.rate, is_correction) {
                (None, false) => self.add(operation, invoice, part.base.clone()),
                (None, true) => self.add("F8", invoice, -part.base.clone()),
                (Some(rate), false) => {
                    self.add(operation, invoice, part.base.clone());
                    self.add(&format!("{rate} base"), invoice, part.base.clone());
                    for line in [rate].into_iter().chain(to.due_detail) {
                        self.add(line, invoice, part.tax.clone());
                    }
                }
                (Some(_), true) => {
                    self.add("B5", invoice, -part.base.clone());
                    self.add("21", invoice, -part.tax.clone());
                }
            }
        }
    }

    fn add_deductions(&mut self, entries: &[Entry<'a>], is_netted: bool) {
        let group = |entry: &Entry<'_>| {
            (
                entry.part.destination.deduction,
                is_credit(entry) && !is_netted,
            )
        };
        let mut sums = BTreeMap::<_, Amount>::new();
        for entry in entries {
            *sums.entry(group(entry)).or_default() += &entry.part.tax;
        }

        for entry in entries {
            let Entry { invoice, part } = entry;
            let Some(deduction) = part.destination.deduction else {
                continue;
            };
            if sums.get(&group(entry)).is_some_and(Amount::is_negative) {
                self.add("15", invoice, -part.tax.clone());
                continue;
            }
            for line in [deduction]
                .into_iter()
                .chain(part.destination.deduction_detail)
            {
                self.add(line, invoice, part.tax.clone());
            }
        }
    }

    fn add(&mut self, name: &str, invoice: &'a Invoice, amount: Amount) {
        let filled = self.boxes.entry(name.to_owned()).or_default();
        filled.exact += &amount;
        match filled.invoices.last_mut() {
            Some((last, sum)) if last.pointer == invoice.pointer => *sum += &amount,
            _ => filled.invoices.push((invoice, amount)),
        }
    }
}

fn is_credit(entry: &Entry<'_>) -> bool {
    entry.invoice.kind == InvoiceKind::CreditNote
}

/// The names of the form's boxes in its order, a base before its tax.
pub(super) fn box_names() -> impl Iterator<Item = String> {
    let lines = CA3.lines.iter();
    let names = lines.flat_map(|line| [format!("{} base", line.name), line.name.to_owned()]);
    names.filter(|name| CA3.has_box(name))
}
