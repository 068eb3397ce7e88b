//! The quantity that a bill prints for a line's amount.

use gate_values::Amount;

use super::DocumentSearch;
use crate::page::{PageText, Span};

/// How many of a row's last numbers are read. A table has fewer columns.
const MOST_NUMBERS: usize = 8;
/// How many elements of an e-invoice may part a line's quantity from its amount.
const MOST_ELEMENTS: usize = 64;

const QUANTITY_ELEMENTS: [&str; 3] = ["BilledQuantity", "InvoicedQuantity", "CreditedQuantity"];
const AMOUNT_ELEMENTS: [&str; 2] = [
    "LineMonetarySummation/LineTotalAmount",
    "Line/LineExtensionAmount",
];

impl DocumentSearch<'_> {
    /// What may be the quantity of the line whose amount is on this row, without its sign.
    pub(crate) fn quantities(&self, (page, row): (usize, usize), amount: &Amount) -> Vec<Amount> {
        if self.document.format.is_xml() {
            return Vec::from_iter(self.element_quantity(row));
        }
        match self.pages.get(page) {
            Some(page) => self.row_quantities(page, &page.row_span(row), &amount.abs()),
            None => Vec::new(),
        }
    }

    /// In CII and in UBL, a line's quantity comes before its amount.
    fn element_quantity(&self, row: usize) -> Option<Amount> {
        let is_one_of = |path: &str, names: &[&str]| names.iter().any(|name| path.ends_with(name));
        let (amount, before) = self.document.elements.get(..=row)?.split_last()?;
        if !is_one_of(&amount.path, &AMOUNT_ELEMENTS) {
            return None;
        }

        let mut nearest = before.iter().rev().take(MOST_ELEMENTS);
        let element = nearest.find(|element| is_one_of(&element.path, &QUANTITY_ELEMENTS))?;
        Some(element.text.parse::<Amount>().ok()?.abs())
    }

    /// A number is a quantity if the row has a price that it multiplies into the amount. So
    /// `2  Bell  4  120,00  10 %  432,00` gives 4, and not the position 2.
    fn row_quantities(&self, page: &PageText, row: &Span, amount: &Amount) -> Vec<Amount> {
        let first = page
            .amounts
            .partition_point(|own| own.span.end <= row.start);
        let on_row = page.amounts.iter().skip(first);
        let mut numbers = Vec::from_iter(on_row.take_while(|own| own.span.start < row.end));
        let Some(at) = numbers.iter().rposition(|own| own.amount.abs() == *amount) else {
            return Vec::new();
        };
        numbers.truncate(at);
        numbers.drain(..at.saturating_sub(MOST_NUMBERS));

        let factors = factors(&page.printed(row.clone()));
        let mut quantities = Vec::new();
        for number in &numbers {
            let quantity = number.amount.abs();
            let others = numbers.iter().filter(|other| other.span != number.span);
            let mut prices = others.filter(|other| other.is_money || !self.has_money);
            if prices.any(|price| comes_to(&quantity, &price.amount.abs(), &factors, amount)) {
                quantities.push(quantity);
            }
        }
        quantities
    }
}

/// The printed price may be rounded to the cent, and so may the amount.
fn comes_to(quantity: &Amount, price: &Amount, factors: &[Amount], amount: &Amount) -> bool {
    let half_a_cent = Amount::from_cents(1) * &Amount::from_cents(50);
    let rounding = half_a_cent.clone() * quantity + &half_a_cent;
    let product = quantity.clone() * price;
    !product.is_zero()
        && factors
            .iter()
            .any(|factor| (product.clone() * factor - amount).abs() <= rounding)
}

/// What a row's percentages may multiply a price by, each as a discount, as a tax or not at all.
/// `10 %` gives 1, 0.9 and 1.1.
fn factors(row: &str) -> Vec<Amount> {
    let one = Amount::from_cents(100);
    let mut factors = vec![one.clone()];
    for before in row.rsplit('%').skip(1).take(2) {
        let is_of_number = |letter: char| letter.is_ascii_digit() || matches!(letter, '.' | ',');
        let figures = before.trim_end().rsplit(|c| !is_of_number(c)).next();
        let Some(Ok(rate)) = figures.map(|own| own.replace(',', ".").parse::<Amount>()) else {
            continue;
        };

        let share = rate * &Amount::from_cents(1);
        for factor in factors.clone() {
            factors.push(factor.clone() * &(one.clone() - &share));
            factors.push(factor * &(one.clone() + &share));
        }
    }
    factors
}
