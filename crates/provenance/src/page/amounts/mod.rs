//! Every number that stands whole on a page, with its sign and currency.

mod affixes;
mod currencies;
mod in_words;
mod neighbours;
mod qualifiers;
mod scales;

use std::cmp::Ordering;

use gate_values::{Amount, DecimalMark};

use super::{
    PageText, Span,
    tokens::{Class, Token},
};
use affixes::Affixed;
use scales::Scale;

#[derive(Debug, Clone)]
pub(crate) struct PrintedAmount {
    /// With its sign and currency.
    pub span: Span,
    pub amount: Amount,
    pub currency: Option<&'static str>,
    /// Whether it has decimals or a currency. A bare whole number is more often a quantity or a
    /// street's.
    pub is_money: bool,
    /// Whether a dash near it may or may not be a minus.
    pub is_either_sign: bool,
    /// A word after it that says what it is, as in `800 € HT`. It is part of `span`.
    pub qualifier: Option<Span>,
    /// Whether it may be one half of an amount that a wide space parts, as in `3  418,20`.
    pub may_be_half: bool,
    pub(super) unit: Option<Unit>,
    scale: Option<Scale>,
    /// The decimal mark that it proves, as `1,50` does.
    shown_mark: Option<DecimalMark>,
    /// What `1.234` is if that mark is the decimal one.
    as_fraction: Option<(DecimalMark, Amount)>,
}

/// What follows a number that is no money.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Percent,
    Other,
}

impl PrintedAmount {
    fn of_money(span: Span, amount: Amount, currency: &'static str) -> Self {
        Self {
            span,
            amount,
            currency: Some(currency),
            is_money: true,
            is_either_sign: false,
            qualifier: None,
            may_be_half: false,
            unit: None,
            scale: None,
            shown_mark: None,
            as_fraction: None,
        }
    }

    /// `1.234` stays 1234 in a document that has `9,50`, and is a fraction in one that has `9.50`.
    pub(super) fn resolve(&mut self, mark: Option<DecimalMark>) {
        let mark = mark.or(self.scale.map(|scale| scale.mark));
        // A rate of `4.125%` is not in the thousands.
        let mark = mark.or((self.unit == Some(Unit::Percent)).then_some(DecimalMark::Point));
        if let Some((_, fraction)) = self.as_fraction.take_if(|(own, _)| Some(*own) == mark) {
            self.amount = fraction;
            self.is_money = true;
        }
    }

    /// What `1.234` is as a fraction, while that is open.
    pub(super) fn with_decimal_point(&self) -> Option<&Amount> {
        let (mark, fraction) = self.as_fraction.as_ref()?;
        (*mark == DecimalMark::Point).then_some(fraction)
    }

    pub(super) fn is_scaled(&self) -> bool {
        self.scale.is_some()
    }

    pub(crate) fn is(&self, amount: &Amount) -> bool {
        self.amount == *amount || self.is_either_sign && self.amount.abs() == amount.abs()
    }
}

/// The mark that most amounts show: `1,50`, `2,00` and `3.10` give the comma.
pub(super) fn common_mark<'a>(
    amounts: impl Iterator<Item = &'a PrintedAmount>,
) -> Option<DecimalMark> {
    let mut commas = 0_usize;
    let mut points = 0_usize;
    for mark in amounts.filter_map(|amount| amount.shown_mark) {
        if mark == DecimalMark::Comma {
            commas += 1;
        } else {
            points += 1;
        }
    }

    match commas.cmp(&points) {
        Ordering::Greater => Some(DecimalMark::Comma),
        Ordering::Less => Some(DecimalMark::Point),
        Ordering::Equal => None,
    }
}

/// The numbers that may be money, then those that have a unit.
pub(super) fn scan(page: &PageText, tokens: &[Token]) -> (Vec<PrintedAmount>, Vec<PrintedAmount>) {
    let mut measures = Vec::new();
    let mut amounts = Vec::<PrintedAmount>::new();
    let mut read_to = 0;

    for (index, token) in tokens.iter().enumerate() {
        if token.class != Class::Digits
            || token.start < read_to
            || page.date_at(token.start).is_some()
        {
            continue;
        }

        let has_point = starts_with_point(page, token);
        let start = token.start - usize::from(has_point);
        let (before, _) = tokens.split_at(index - usize::from(has_point));
        let (_, rest) = tokens.split_at(index);
        let last_end = amounts.last().map_or(0, |last| last.span.end);
        let prefix = affixes::prefix(page, before, start, last_end);

        // `FA-120` and `#120` are references. Their figures are passed over all the same.
        let stands_alone =
            !page.is_joined_left(prefix.start) && page.before(prefix.start, 1) != '#';
        // The second price of `$10-$20` has a sign of its own.
        let ends_range =
            prefix.start == last_end + 1 && prefix.start < start && !amounts.is_empty();
        let stands_alone = stands_alone || ends_range && page.at(last_end) == '-';
        let (number, after) = rest.split_at(number_length(page, rest, stands_alone && !has_point));
        read_to = number.last().map_or(token.end, |last| last.end);

        if stands_alone
            && let Some(affixed) = affixes::complete(page, prefix, start..read_to, after)
            && let Some(amount) = parse(affixed)
        {
            read_to = read_to.max(amount.span.end);
            match amount.unit {
                Some(_) => measures.push(amount),
                None => amounts.push(amount),
            }
        }
    }

    let mut amounts = neighbours::read_together(page, amounts);
    amounts.extend(in_words::scan(page, tokens));
    amounts.sort_by_key(|amount| amount.span.start);
    qualifiers::attach(page, &mut amounts);
    (amounts, measures)
}

/// `$.50` is half a dollar. The points of `No.50`, `Total...50` and `Total .50,00` are not decimal.
fn starts_with_point(page: &PageText, digits: &Token) -> bool {
    page.before(digits.start, 1) == '.'
        && matches!(
            page.before(digits.start, 2),
            ' ' | '\t' | '\n' | '$' | '£' | '€' | '-' | '('
        )
        && !matches!(page.following(digits.end, 2), ['.' | ',', '0'..='9'])
}

/// How many tokens the number has. A space groups thousands only where nothing else has: `1 200,50`
/// is one number, and `1,50 200`, `2026 200` and `01 200` are two each.
fn number_length(page: &PageText, tokens: &[Token], may_have_spaces: bool) -> usize {
    let may_lead_groups = |first: &Token| first.len() <= 3 && page.at(first.start) != '0';
    let mut may_have_spaces = may_have_spaces && tokens.first().is_some_and(may_lead_groups);

    let mut length = 1;
    while let Some([mark, digits]) = tokens.get(length..length + 2)
        && digits.class == Class::Digits
    {
        match mark.class {
            Class::Mark('.' | ',' | '\'') => may_have_spaces = false,
            Class::Mark(' ') if may_have_spaces && digits.len() == 3 => {}
            _ => break,
        }
        length += 2;
    }
    length
}

/// `1 200,50` is money, `120` a bare number, and `1.234` open until the document's decimal mark is
/// known. `0042` is a code, and gives nothing.
fn parse(affixed: Affixed) -> Option<PrintedAmount> {
    let figures = &affixed.figures;
    let signed = |figure: Amount| {
        let amount = match affixed.scale {
            Some(scale) => scale.apply(figure),
            None => figure,
        };
        if affixed.is_negative { -amount } else { amount }
    };

    let last_mark = last_mark(figures);
    let (amount, as_fraction) = match (Amount::read(figures, None), last_mark) {
        (Ok(amount), _) => (amount, None),
        (Err(_), Some((mark, 3))) => {
            let whole = Amount::read(&figures.replace([',', '.'], ""), None).ok()?;
            let fraction = Amount::read(figures, Some(mark)).ok()?;
            (whole, Some((mark, signed(fraction))))
        }
        (Err(_), _) => return None,
    };
    let shown_mark = match last_mark {
        Some((_, 3)) | None => None,
        Some((mark, _)) => Some(mark),
    };

    let is_money = affixed.has_dash_for_cents
        || shown_mark.is_some() && affixed.scale.is_none()
        || affixed.currency.is_some()
        || !amount.is_whole_cents();
    if !is_money && figures.len() > 1 && figures.starts_with('0') {
        return None;
    }

    Some(PrintedAmount {
        amount: signed(amount),
        span: affixed.span,
        currency: affixed.currency,
        is_money,
        is_either_sign: affixed.is_either_sign,
        qualifier: None,
        may_be_half: false,
        unit: affixed.unit,
        scale: affixed.scale,
        shown_mark,
        as_fraction,
    })
}

/// The last comma or point, and how many characters follow it.
fn last_mark(figures: &str) -> Option<(DecimalMark, usize)> {
    let index = figures.rfind([',', '.'])?;
    let mark = match figures.as_bytes().get(index) {
        Some(b',') => DecimalMark::Comma,
        _ => DecimalMark::Point,
    };
    Some((mark, figures.len() - index - 1))
}
