//! What credit notes take off an invoice before tax, which its total alone does not bound.

use std::collections::BTreeMap;

use gate_values::Amount;

use crate::projection::Invoice;

/// The net of the credit notes on one invoice, by VAT rate, in that invoice's currency.
#[derive(Default)]
pub(super) struct CreditedNet {
    by_rate: BTreeMap<Amount, Amount>,
    /// A cent for each taxed line: 100 with tax at 20 % is 83.33 net, and its halves 41.67 each.
    rounding: Amount,
}

/// More is credited than was billed.
pub(super) struct Excess {
    /// `None` for all rates together.
    pub rate: Option<Amount>,
    pub credited: Amount,
    pub billed: Amount,
}

impl CreditedNet {
    pub fn add(&mut self, note: &Invoice<'_, '_>, source: &Invoice<'_, '_>) {
        let column = net_column(source);
        let is_stored_negative = note.cells.amount(column).is_negative();
        for line in note.lines.iter() {
            let rate = line.amount("rate");
            if !rate.is_zero() {
                self.rounding += &Amount::from_cents(1);
            }

            let net = line.amount(column);
            let credited = if is_stored_negative { -net } else { net };
            *self.by_rate.entry(rate).or_default() += &credited;
        }
    }

    /// A line with no VAT may credit one of any rate, so only the whole net bounds it.
    pub fn excess(&self, source: &Invoice<'_, '_>) -> Option<Excess> {
        let column = net_column(source);
        let beyond = |rate: Option<&Amount>, credited: Amount, billed: Amount| {
            let most = billed.clone().max(Amount::ZERO) + &self.rounding;
            (credited > most).then(|| Excess {
                rate: rate.cloned(),
                credited,
                billed,
            })
        };

        let net = source.cells.number(column)?.clone();
        let whole = beyond(None, self.by_rate.values().sum(), net);
        if whole.is_some() || source.lines.is_empty() {
            return whole;
        }

        let mut billed = BTreeMap::<Amount, Amount>::new();
        for line in source.lines.iter() {
            *billed.entry(line.amount("rate")).or_default() += line.number(column)?;
        }
        let mut taxed = self.by_rate.iter().filter(|(rate, _)| !rate.is_zero());
        taxed.find_map(|(rate, credited)| {
            beyond(Some(rate), credited.clone(), billed.get(rate)?.clone())
        })
    }
}

fn net_column(source: &Invoice<'_, '_>) -> &'static str {
    if source.is_foreign() {
        "currency_net"
    } else {
        "net"
    }
}
