//! Sorts invoices into series, and finds what breaks each.

use std::collections::BTreeMap;

use gate_dolibarr::{Invoice, Side, Status};

use super::mask::{Mask, Number};

/// The invoices that share a counter, in its order. There is at least one.
pub(super) struct Series<'a> {
    pub mask: &'a Mask,
    pub name: String,
    pub members: Vec<(Number, &'a Invoice)>,
    /// Whether the mask was in use in an earlier period.
    follows_reset: bool,
}

pub(super) enum Fault<'a> {
    Missing {
        series: &'a Series<'a>,
        from: u64,
        to: u64,
        next: &'a Invoice,
        is_start: bool,
    },
    Duplicate {
        first: &'a Invoice,
        second: &'a Invoice,
    },
    Backdated {
        previous: &'a Invoice,
        invoice: &'a Invoice,
    },
    OtherMonth(&'a Invoice),
    Reopened(&'a Invoice),
    OutsideMask(&'a Invoice),
    /// With one of them, and how many they are.
    NotChecked(&'a Invoice, usize),
}

/// The series of one side's invoices, and those that were issued under no mask.
pub(super) fn sort<'a>(
    invoices: &'a [Invoice],
    masks: &[&'a Mask],
) -> (Vec<Series<'a>>, Vec<&'a Invoice>) {
    let mut groups = BTreeMap::new();
    let mut outside = Vec::new();
    for invoice in invoices {
        let fits = masks
            .iter()
            .enumerate()
            .filter_map(|(rank, mask)| Some((rank, *mask, mask.read(&invoice.reference)?)));
        match fits.min_by_key(|(.., number)| number.widened) {
            Some((rank, mask, number)) => {
                let (_, members) = groups
                    .entry((rank, number.period))
                    .or_insert((mask, Vec::new()));
                members.push((number, invoice));
            }
            None if invoice.status == Status::Draft => {}
            None => outside.push(invoice),
        }
    }

    let mut series = Vec::new();
    let mut last_rank = None;
    for ((rank, period), (mask, mut members)) in groups {
        members.sort_by_key(|(number, invoice)| (number.counter, invoice.id.len(), &invoice.id));
        let name = match period {
            (Some(year), Some(month)) => format!("{} ({year:02}-{month:02})", mask.text),
            (Some(year), None) => format!("{} ({year:02})", mask.text),
            _ => mask.text.clone(),
        };
        series.push(Series {
            mask,
            name,
            members,
            follows_reset: last_rank == Some(rank),
        });
        last_rank = Some(rank);
    }
    (series, outside)
}

impl<'a> Series<'a> {
    pub fn faults(&'a self) -> Vec<Fault<'a>> {
        let mut faults = Vec::new();
        let mut before = None::<(u64, &Invoice)>;
        for &(number, invoice) in &self.members {
            let from = before.map_or(self.mask.first, |(counter, _)| counter.saturating_add(1));
            if number.counter > from {
                let is_start = before.is_none() && !self.follows_reset;
                faults.push(Fault::Missing {
                    series: self,
                    from,
                    to: number.counter - 1,
                    next: invoice,
                    is_start,
                });
            }
            match before {
                Some((counter, first)) if counter == number.counter => {
                    faults.push(Fault::Duplicate {
                        first,
                        second: invoice,
                    });
                }
                Some((_, previous))
                    if invoice.side == Side::Customer
                        && invoice.date.is_some()
                        && invoice.date < previous.date =>
                {
                    faults.push(Fault::Backdated { previous, invoice });
                }
                _ => {}
            }
            if invoice.date.is_some_and(|date| number.contradicts(date)) {
                faults.push(Fault::OtherMonth(invoice));
            }
            if invoice.status == Status::Draft {
                faults.push(Fault::Reopened(invoice));
            }
            before = Some((number.counter, invoice));
        }
        faults
    }
}
