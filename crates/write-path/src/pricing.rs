//! The totals that an ERP must reach from an invoice's lines.

use std::collections::BTreeMap;

use gate_values::Amount;

use crate::{
    cell::{Cell, Cells},
    profile::{Profile, Rounding},
};

pub(crate) const TOTALS: [&str; 3] = ["net", "tax", "total"];
/// The amounts in the invoice's own currency, which the ERP works out from the others.
pub(crate) const CONVERTED: [&str; 4] = [
    "currency_price",
    "currency_net",
    "currency_tax",
    "currency_total",
];

/// Fills in the totals that the invoice and its lines do not state: 3 at 10.00, with a discount of
/// 10 % and a rate of 20 %, give 27.00 net and 32.40 in total. A credit note is stored negative.
pub(crate) fn price<'p>(
    invoice: &mut Cells<'p>,
    lines: &mut [Cells<'p>],
    credit_note: bool,
    profile: &Profile,
) {
    let round = |amount: Amount| amount.round_half_up(profile.decimals);
    let one = || Amount::from_cents(100);

    // The net amount at each rate, for an ERP that rounds the tax once an invoice.
    let mut bases = BTreeMap::<Amount, Amount>::new();
    for line in lines.iter_mut() {
        if credit_note {
            negate(line);
        }
        let quantity = line.number("quantity").cloned().unwrap_or_else(one);
        let exact = line.amount("price") * &quantity * &(one() - &percent(line.amount("discount")));
        let net = round(exact.clone());
        let rate = percent(line.amount("rate"));
        *bases.entry(rate.clone()).or_default() += &net;
        if profile.rounding == Rounding::Line {
            let total = round(exact * &(one() + &rate));
            fill(line, [("tax", total.clone() - &net), ("total", total)]);
        }
        fill(line, [("net", net)]);
    }

    let sum = |name| {
        lines
            .iter()
            .fold(Amount::ZERO, |sum, line| sum + &line.amount(name))
    };
    let tax = match profile.rounding {
        Rounding::Line => sum("tax"),
        Rounding::Invoice => bases
            .into_iter()
            .fold(Amount::ZERO, |sum, (rate, base)| sum + &round(base * &rate)),
    };
    if credit_note {
        negate(invoice);
    }
    let total = sum("net") + &tax + &invoice.amount("stamp");
    fill(
        invoice,
        [("net", sum("net")), ("tax", tax), ("total", total)],
    );
}

fn percent(number: Amount) -> Amount {
    number * &Amount::from_cents(1)
}

fn fill<const N: usize>(cells: &mut Cells<'_>, amounts: [(&'static str, Amount); N]) {
    for (name, amount) in amounts {
        cells.by_name.entry(name).or_insert(Cell::Number(amount));
    }
}

fn negate(cells: &mut Cells<'_>) {
    for name in ["price", "net", "tax", "total"] {
        if let Some(Cell::Number(amount)) = cells.by_name.get_mut(name) {
            *amount = -amount.abs();
        }
    }
}
