//! Every number that stands whole on a page, with its sign and currency.

mod affixes;
mod currencies;
mod headings;
mod in_words;
mod neighbours;
mod qualifiers;
mod scales;
mod tables;

use gate_values::{Amount, DecimalMark};

use super::{
    PageText, Span, decimal_mark,
    tokens::{Class, Token},
};
use affixes::Affixed;
pub(super) use headings::{Heading, scan as scan_headings};
use scales::Scale;
use tables::Scaling;
pub(super) use tables::scale as scale_tables;

/// More characters before a figure are a sentence.
const LONGEST_LABEL: usize = 30;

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
    /// What a heading such as `in thousands` makes of it. `amount` is scaled already.
    pub scaling: Option<Scaling>,
    pub(super) unit: Option<Unit>,
    scale: Option<Scale>,
    /// The decimal mark that it proves, as `1,50` does.
    pub(super) shown_mark: Option<DecimalMark>,
    /// Whether it has just two decimals.
    pub(super) has_cents: bool,
    /// What `1.234` is if that mark is the decimal one, while that is open.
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
            scaling: None,
            unit: None,
            scale: None,
            shown_mark: None,
            has_cents: false,
            as_fraction: None,
        }
    }

    /// `1.234` stays 1234 in a document that has `9,50`, and is a fraction in one that has `9.50`.
    pub(super) fn resolve(&mut self, mark: DecimalMark) {
        if let Some((own, fraction)) = self.as_fraction.take()
            && own == mark
        {
            self.amount = fraction;
            self.is_money = true;
        }
    }

    /// The mark of `1.234`, while it may be the decimal one or not.
    pub(crate) fn open_mark(&self) -> Option<DecimalMark> {
        self.as_fraction.as_ref().map(|(mark, _)| *mark)
    }

    /// The decimal mark of the language of its word of scale.
    pub(super) fn mark_of_scale(&self) -> Option<DecimalMark> {
        self.scale.map(|scale| scale.mark)
    }

    /// That of a heading such as `k€`. Under `M€`, three decimals are usual.
    pub(super) fn currency_of_thousands(&self) -> Option<&'static str> {
        self.scaling.as_ref().filter(|own| own.power == 3)?.currency
    }

    pub(super) fn is_scaled(&self) -> bool {
        self.scale.is_some()
    }

    fn scale_by(&mut self, scaling: Scaling) {
        self.amount = scaling.apply(self.amount.clone());
        if let Some((_, fraction)) = &mut self.as_fraction {
            *fraction = scaling.apply(fraction.clone());
        }
        self.is_money = true;
        self.scaling = Some(scaling);
    }

    /// Whether it has this value, and no other reading.
    pub(crate) fn is(&self, amount: &Amount) -> bool {
        self.equals(&self.amount, amount)
            && self.as_fraction.is_none()
            && self.scaling.as_ref().is_none_or(|scaling| scaling.is_sure)
    }

    /// Under a heading in a currency, the only number is the figure as it is printed. Under any
    /// other, it may be scaled too.
    pub(crate) fn is_number(&self, number: &Amount) -> bool {
        let Some(scaling) = &self.scaling else {
            return self.is(number);
        };
        self.as_fraction.is_none() && self.equals(&self.amount, &scaling.apply(number.clone()))
            || scaling.currency.is_none() && self.is(number)
    }

    /// Whether any reading gives this value, with or without its heading's scale.
    pub(crate) fn may_be(&self, amount: &Amount) -> bool {
        let scaled = self.scaling.as_ref().map(|own| own.apply(amount.clone()));
        let fraction = self.as_fraction.as_ref().map(|(_, fraction)| fraction);
        [Some(&self.amount), fraction]
            .into_iter()
            .flatten()
            .any(|reading| self.equals(reading, amount) || scaled.as_ref() == Some(reading))
    }

    fn equals(&self, reading: &Amount, amount: &Amount) -> bool {
        reading == amount || self.is_either_sign && reading.abs() == amount.abs()
    }

    /// Where the space of `2 100,00` is, if it has decimals and nothing stands before its figures.
    pub(crate) fn lone_space(&self, page: &PageText) -> Option<usize> {
        let space = self
            .span
            .clone()
            .find(|at| !page.at(*at).is_ascii_digit())?;
        let is_before_price = matches!(
            page.following(space, 5),
            [' ', '1'..='9', '0'..='9', '0'..='9', ',' | '.']
        );
        (self.has_cents && space > self.span.start && is_before_price).then_some(space)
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

        // `FA-120` and `#120` are references, and the 6 of `10^6` is an exponent. Their figures are
        // passed over all the same.
        let stands_alone = !page.is_joined_left(prefix.start)
            && !matches!(page.before(prefix.start, 1), '#' | '^');
        // The second price of `$10-$20` has a sign of its own.
        let ends_range =
            prefix.start == last_end + 1 && prefix.start < start && !amounts.is_empty();
        let stands_alone = stands_alone || ends_range && page.at(last_end) == '-';
        let (number, after) = rest.split_at(number_length(page, rest, stands_alone && !has_point));
        read_to = number.last().map_or(token.end, |last| last.end);
        if has_parted_cents(page, &(start..read_to), prefix.start < start) {
            read_to += 4;
        }

        if stands_alone
            && let Some(affixed) = affixes::complete(page, prefix, start..read_to, after)
            && let Some(mut amount) = parse(affixed)
        {
            in_words::add_cents(page, &mut amount);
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

/// OCR often puts a space after the decimal mark, as in `Total 170. 00`. In `pages 12, 15` and in a
/// sentence, those are two numbers.
fn has_parted_cents(page: &PageText, whole: &Span, has_prefix: bool) -> bool {
    let [mark @ ('.' | ','), ' ', tens @ '0'..='9', units @ '0'..='9'] =
        *page.following(whole.end, 4)
    else {
        return false;
    };

    let end = whole.end + 4;
    let has_currency_after = currencies::after(page, end, false).is_some();
    let is_ocr = page.line(page.row(end)).is_some_and(|line| line.is_ocr);
    let is_price = mark == '.' || is_ocr || has_prefix || [tens, units] == ['0', '0'];
    is_price
        && (matches!(page.at(end), '\t' | '\n') || has_currency_after)
        && whole.start - page.cell_start(whole.start) <= LONGEST_LABEL
        && !page.folded(whole.clone()).contains(&mark)
        && !headings::is_year(page, whole.start)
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
        _ if as_fraction.is_some() => None,
        // As in `1,234,567`.
        Some((mark, 3))
            if figures.matches(',').count() > 1 && mark == DecimalMark::Comma
                || figures.matches('.').count() > 1 && mark == DecimalMark::Point =>
        {
            Some(decimal_mark::other(mark))
        }
        last => last.map(|(mark, _)| mark),
    };
    let decimals = last_mark.map(|(_, decimals)| decimals);

    let is_money = affixed.has_dash_for_cents
        || decimals.is_some_and(|count| count != 3) && affixed.scale.is_none()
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
        scaling: None,
        has_cents: decimals == Some(2),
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
