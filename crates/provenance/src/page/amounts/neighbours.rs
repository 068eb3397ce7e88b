//! Two numbers in a row, of which one changes what the other means.

use gate_values::{Amount, currency};

use super::PrintedAmount;
use crate::page::{PageText, letters};

/// The widest gap that may be within an amount, in widths of a digit.
const WIDEST_GAP: f32 = 2.5;

pub(super) fn read_together(page: &PageText, amounts: Vec<PrintedAmount>) -> Vec<PrintedAmount> {
    let mut kept = Vec::<PrintedAmount>::with_capacity(amounts.len());
    for mut next in amounts {
        let Some(last) = kept.last_mut() else {
            kept.push(next);
            continue;
        };

        if is_compound(page, last, &next) {
            // In `2千5百万`, the last word multiplies both parts. Neither is a number of its own.
            if next.amount >= last.amount.abs() {
                kept.pop();
                continue;
            }
            last.amount += &if last.amount.is_negative() {
                -next.amount
            } else {
                next.amount
            };
            last.span.end = next.span.end;
            last.currency = next.currency.or(last.currency);
            last.is_money |= next.is_money;
            last.scale = next.scale;
            continue;
        }

        if let Some([quantity, price]) = as_quantity_and_price(page, last, &next) {
            *last = quantity;
            kept.extend([price, next]);
            continue;
        }

        if is_conversion(page, last, &next) {
            next.amount = next.amount.abs();
            if let Some((_, fraction)) = &mut next.as_fraction {
                *fraction = fraction.abs();
            }
        }

        if may_share_scale(page, last, &next) {
            kept.pop();
        } else if may_be_halves(page, last, &next) {
            if is_no_quantity(page, last) {
                kept.pop();
                continue;
            }
            last.may_be_half = true;
            next.may_be_half = true;
        }
        kept.push(next);
    }
    kept
}

/// `1億2000万` and `3만 5000원` are one number each.
fn is_compound(page: &PageText, first: &PrintedAmount, second: &PrintedAmount) -> bool {
    let last_letter = page.before(first.span.end, 1);
    let has_currency_after = first.currency.is_some() && page.at(first.span.start).is_ascii_digit();
    first.is_scaled()
        && letters::touches_figures(last_letter)
        && !has_currency_after
        && page.after_space(first.span.end) == second.span.start
        && page.at(second.span.start).is_ascii_digit()
}

/// In `2 100,00 200,00`, the product shows that the first figures are two numbers.
fn as_quantity_and_price(
    page: &PageText,
    first: &PrintedAmount,
    next: &PrintedAmount,
) -> Option<[PrintedAmount; 2]> {
    let space = first.lone_space(page)?;
    let mut between = page.folded(first.span.end..next.span.start).iter();
    if between.any(|letter| letter.is_alphabetic() || matches!(letter, '\t' | '\n')) {
        return None;
    }

    let read = |span| Amount::read(&String::from_iter(page.folded(span)), None).ok();
    let quantity = PrintedAmount {
        span: first.span.start..space,
        amount: read(first.span.start..space)?,
        currency: None,
        is_money: false,
        shown_mark: None,
        has_cents: false,
        ..first.clone()
    };
    let price = PrintedAmount {
        span: space + 1..first.span.end,
        amount: read(space + 1..space + 7)?,
        ..first.clone()
    };

    // `1 250,00 250,00` may as well be a net and its VAT.
    let is_product = quantity.amount.clone() * &price.amount == next.amount;
    (is_product && price.amount != next.amount).then_some([quantity, price])
}

/// The brackets of `$100 (€92)` give the same sum in another currency, and are no minus.
fn is_conversion(page: &PageText, first: &PrintedAmount, second: &PrintedAmount) -> bool {
    let (Some(one), Some(other)) = (first.currency, second.currency) else {
        return false;
    };
    !currency::agree(one, other)
        && !first.amount.is_negative()
        && page.folded(first.span.end..second.span.start) == [' ', '(']
        && page.at(second.span.end) == ')'
        && !page.folded(second.span.clone()).contains(&'-')
}

/// The first of `$2 to $3 million` may be two dollars or two million. That of `$500 to $3 million`
/// is 500.
fn may_share_scale(page: &PageText, first: &PrintedAmount, second: &PrintedAmount) -> bool {
    let Some(scale) = second.scale.filter(|_| !first.is_scaled()) else {
        return false;
    };
    let between = page.folded(first.span.end..second.span.start);
    let between = String::from_iter(between.iter().take(8));
    let links = [
        "", "-", "~", "to", "and", "or", "a", "et", "bis", "und", "y", "至", "到",
    ];

    links.contains(&between.trim_matches(' '))
        && scale.apply(first.amount.clone()) < second.amount.abs()
}

/// `3  418,20` may be one amount, or a quantity and a price.
fn may_be_halves(page: &PageText, head: &PrintedAmount, tail: &PrintedAmount) -> bool {
    let end = head.span.end;
    let is_parted_group = matches!(
        page.following(end.saturating_sub(1), 6),
        ['0'..='9', '\t', '0'..='9', '0'..='9', '0'..='9', after] if !after.is_ascii_digit()
    );
    let is_whole = head.shown_mark.is_none() && head.as_fraction.is_none();
    let may_lead = head.amount.abs() < Amount::from_cents(100_000) || page.before(end, 4) == ' ';
    if !is_parted_group || tail.span.start != end + 1 || !is_whole || !may_lead {
        return false;
    }

    // The cells of a real table are never one amount.
    if page
        .line(page.row(end))
        .is_some_and(|line| line.row.is_some())
    {
        return false;
    }

    let digit = page.extent(&(end - 1..end));
    let gap = page.extent(&tail.span).left - digit.right;
    let widest = WIDEST_GAP + f32::from(is_no_quantity(page, head));
    gap <= widest * (digit.right - digit.left)
}

/// As the 3 of `Total: 3` or `€3`.
fn is_no_quantity(page: &PageText, amount: &PrintedAmount) -> bool {
    amount.currency.is_some() || page.before(amount.span.start, 2) == ':'
}
