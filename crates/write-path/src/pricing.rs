//! The totals that an ERP must reach from an invoice's lines.

use std::collections::BTreeMap;

use bigdecimal::{BigDecimal, RoundingMode};
use gate_values::Amount;

use crate::{
    cell::{Cell, Cells, number},
    profile::{Profile, Rounding},
};

pub(crate) const TOTALS: [&str; 3] = ["net", "tax", "total"];
/// The amounts in the invoice's own currency.
pub(crate) const CONVERTED: Columns = [
    "currency_price",
    "currency_net",
    "currency_tax",
    "currency_total",
];

/// The names of a unit price and of its three sums, in one currency.
type Columns = [&'static str; 4];
pub(crate) const HOME: Columns = ["price", "net", "tax", "total"];

/// More than an ERP keeps of a unit price.
const PRICE_DECIMALS: u8 = 10;

/// Fills in the amounts that the invoice and its lines do not state: 3 at 10.00, with a discount of
/// 10 % and a rate of 20 %, give 27.00 net and 32.40 in total. A credit note is stored negative.
///
/// Without an `exchange_rate`, an invoice gets sums only in the currency that its prices are in.
pub(crate) fn price<'p>(
    invoice: &mut Cells<'p>,
    lines: &mut [Cells<'p>],
    credit_note: bool,
    profile: &Profile,
) {
    if credit_note {
        negate(invoice);
        lines.iter_mut().for_each(negate);
    }
    let exchange_rate = invoice
        .number("exchange_rate")
        .filter(|rate| !rate.is_zero());
    let exchange_rate = exchange_rate.cloned();

    for line in lines.iter_mut() {
        if TOTALS.iter().any(|name| line.number(name).is_none()) {
            price_line(line, exchange_rate.as_ref(), profile);
        }
    }
    add_up(invoice, lines, HOME, invoice.amount("stamp"), profile);
    if let Some(rate) = &exchange_rate {
        let stamp = (invoice.amount("stamp") * rate).round_half_up(profile.decimals);
        add_up(invoice, lines, CONVERTED, stamp, profile);
    } else if !lines.is_empty() {
        add_up(invoice, lines, CONVERTED, Amount::ZERO, profile);
    }
}

/// Whether a stored unit price is this one, rounded: 16.65833 for 16.658333…, and never 16.7.
pub(crate) fn is_rounded_from(stored: &Amount, exact: &Amount, profile: &Profile) -> bool {
    (profile.decimals..=PRICE_DECIMALS).any(|decimals| exact.round_half_up(decimals) == *stored)
}

/// Whether the line's only price is in the invoice's currency.
pub(crate) fn is_priced_in_currency(line: &Cells<'_>) -> bool {
    line.is_set("currency_price") && !line.is_set("price")
}

fn price_line(line: &mut Cells<'_>, exchange_rate: Option<&Amount>, profile: &Profile) {
    let price = line.amount("price");
    let currency_price = line.amount("currency_price");

    // A price is kept as a fraction, so that nothing is rounded before the sums.
    let home = if is_priced_in_currency(line) {
        exchange_rate.map(|rate| (currency_price.clone(), rate.clone()))
    } else {
        Some((price.clone(), one()))
    };
    let converted = if currency_price.is_zero() {
        exchange_rate.map(|rate| (price * rate, one()))
    } else {
        Some((currency_price, one()))
    };

    for (columns, fraction) in [(HOME, home), (CONVERTED, converted)] {
        if let Some((price, divisor)) = fraction {
            fill_line(line, columns, price, &divisor, profile);
        }
    }
    line.by_name.remove("with_tax");

    if let Some(decimals) = profile.price_decimals {
        retax(line, decimals, exchange_rate, profile);
    }
}

/// Works the tax out again from the price as it is kept, unless that would move the net too.
///
/// 2.5 at 200.25, with 10 % of tax included, come to 500.63. The price is kept as 182.04545, which
/// gives the same net and a total of 500.62.
fn retax(line: &mut Cells<'_>, decimals: u8, exchange_rate: Option<&Amount>, profile: &Profile) {
    let kept = line.amount("price").round_half_up(decimals);
    if kept == line.amount("price") {
        return;
    }
    let mut again = line.clone();
    again
        .by_name
        .retain(|name, _| matches!(*name, "quantity" | "discount" | "rate"));
    fill_line(&mut again, HOME, kept.clone(), &one(), profile);
    if again.amount("net") != line.amount("net") || again.amount("tax") == line.amount("tax") {
        return;
    }

    if let Some(rate) = exchange_rate {
        fill_line(&mut again, CONVERTED, kept * rate, &one(), profile);
    }
    again
        .by_name
        .retain(|name, _| matches!(*name, "tax" | "total" | "currency_tax" | "currency_total"));
    line.by_name.extend(again.by_name);
}

/// Works out a line in one currency, from a unit price of `price / divisor`.
fn fill_line(
    line: &mut Cells<'_>,
    [unit_name, net_name, tax_name, total_name]: Columns,
    price: Amount,
    divisor: &Amount,
    profile: &Profile,
) {
    let taxed = one() + &percent(line.amount("rate"));
    let divisor = if line.is_set("with_tax") {
        divisor.clone() * &taxed
    } else {
        divisor.clone()
    };

    // The books hold a price without tax.
    let unit = quotient(&price, &divisor, PRICE_DECIMALS);
    line.by_name.insert(unit_name, Cell::Number(unit));

    let quantity = line.number("quantity").cloned().unwrap_or_else(one);
    let exact = price * &quantity * &(one() - &percent(line.amount("discount")));
    let net = quotient(&exact, &divisor, profile.decimals);
    if profile.rounding == Rounding::Line {
        let total = quotient(&(exact * &taxed), &divisor, profile.decimals);
        fill(
            line,
            [(tax_name, total.clone() - &net), (total_name, total)],
        );
    }
    fill(line, [(net_name, net)]);
}

/// Gives the invoice its sums in one currency, if every line has them.
fn add_up(
    invoice: &mut Cells<'_>,
    lines: &[Cells<'_>],
    [_, net_name, tax_name, total_name]: Columns,
    stamp: Amount,
    profile: &Profile,
) {
    if lines.iter().any(|line| line.number(net_name).is_none()) {
        return;
    }
    let sum = |name| lines.iter().filter_map(|line| line.number(name)).sum();

    let net: Amount = sum(net_name);
    let tax = match profile.rounding {
        Rounding::Line => sum(tax_name),
        Rounding::Invoice => {
            let mut bases = BTreeMap::<Amount, Amount>::new();
            for line in lines {
                *bases.entry(line.amount("rate")).or_default() += &line.amount(net_name);
            }
            let mut tax = Amount::ZERO;
            for (rate, base) in bases {
                tax += &(base * &percent(rate)).round_half_up(profile.decimals);
            }
            tax
        }
    };
    let total = stamp + &net + &tax;
    fill(
        invoice,
        [(net_name, net), (tax_name, tax), (total_name, total)],
    );
}

/// Rounded half up. Dividing by zero, as a VAT rate of -100 % would, gives zero.
fn quotient(dividend: &Amount, divisor: &Amount, decimals: u8) -> Amount {
    if *divisor == one() {
        return dividend.round_half_up(decimals);
    }
    let big = |amount: &Amount| amount.to_string().parse::<BigDecimal>().ok();
    match (big(dividend), big(divisor)) {
        (Some(top), Some(bottom)) if !divisor.is_zero() => {
            let rounded = (top / bottom).with_scale_round(decimals.into(), RoundingMode::HalfUp);
            number(&rounded.to_plain_string()).unwrap_or_default()
        }
        _ => Amount::ZERO,
    }
}

pub(crate) fn one() -> Amount {
    Amount::from_cents(100)
}

pub(crate) fn percent(number: Amount) -> Amount {
    number * &Amount::from_cents(1)
}

fn fill<const N: usize>(cells: &mut Cells<'_>, amounts: [(&'static str, Amount); N]) {
    for (name, amount) in amounts {
        cells.by_name.entry(name).or_insert(Cell::Number(amount));
    }
}

/// Makes every price and sum negative.
pub(crate) fn negate(cells: &mut Cells<'_>) {
    for name in HOME.into_iter().chain(CONVERTED) {
        if let Some(Cell::Number(amount)) = cells.by_name.get_mut(name) {
            *amount = -amount.abs();
        }
    }
}
