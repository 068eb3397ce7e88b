//! The sign and the currency that stand before and after a number's figures.

use gate_values::{WordList, currency};

use super::{
    LONGEST_LABEL, Unit, currencies,
    scales::{self, Scale},
};
use crate::page::{
    PageText, Span, letters,
    tokens::{Class, Token},
};

static PERCENT_SIGNS: WordList = WordList::new(include_str!("../../../data/percent-signs.txt"));
static UNITS: WordList = WordList::new(include_str!("../../../data/units.txt"));

const MOST_CHARACTERS: usize = 40;
/// How many tokens before the figures may belong to the amount.
const MOST_PREFIX_TOKENS: usize = 5;

/// What stands before the figures.
pub(super) struct Prefix {
    /// Where the amount starts.
    pub start: usize,
    currency: Option<&'static str>,
    dash: Option<Dash>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dash {
    Minus,
    /// It may as well be a bullet, or part a label from its value.
    Doubtful,
}

/// A number's figures, with all that is said around them.
pub(super) struct Affixed {
    pub span: Span,
    pub figures: String,
    pub currency: Option<&'static str>,
    pub unit: Option<Unit>,
    pub scale: Option<Scale>,
    pub is_negative: bool,
    pub is_either_sign: bool,
    /// As in `120,-`.
    pub has_dash_for_cents: bool,
}

/// `- US$ 120` gives a dash and USD. Nothing before `earliest` is looked at, since that belongs to
/// the amount before.
pub(super) fn prefix(page: &PageText, before: &[Token], figures: usize, earliest: usize) -> Prefix {
    let mut prefix = Prefix {
        start: figures,
        currency: None,
        dash: None,
    };

    let nearest = before.iter().rev().take(MOST_PREFIX_TOKENS);
    for token in nearest.take_while(|token| token.start >= earliest) {
        match token.class {
            Class::Mark(' ') => continue,
            Class::Mark('-') => {
                let is_rule = page.before(token.start, 1) == '-';
                if prefix.dash.is_some() || is_rule || is_hyphen(page, token, before) {
                    break;
                }
                prefix.dash = Some(dash(page, token, prefix.start));
            }
            Class::Mark('△' | '▲') if is_japanese_minus(page, token, prefix.start) => {
                prefix.dash = Some(Dash::Minus);
            }
            _ if prefix.currency.is_none() && currency_of(page, token).is_some() => {
                prefix.currency = currency_of(page, token);
            }
            // As in `Rs. 120`.
            Class::Mark('.') if currencies::is_abbreviated_before(page, token.start) => continue,
            Class::Letters if token.end == figures && currencies::is_rand(page, token) => {
                prefix.currency = Some("ZAR");
            }
            Class::Mark('/' | '.') if currencies::is_in_sol_sign(page, token.start) => continue,
            Class::Letters if currencies::is_in_sol_sign(page, token.start) => {
                prefix.currency = Some("PEN");
            }
            // As in `US$`.
            Class::Letters
                if token.end == prefix.start && page.at(token.end) == '$' && token.len() <= 2 =>
            {
                let sign = page.folded(token.start..token.end + 1);
                prefix.currency = currency::named_by_letters(sign).or(prefix.currency);
            }
            _ => break,
        }
        prefix.start = token.start;
    }
    prefix
}

/// `営業利益 △120` is a loss. In English, `▲120` is a rise.
fn is_japanese_minus(page: &PageText, mark: &Token, amount_start: usize) -> bool {
    let line = page.row_span(page.row(mark.start));
    let label = page.folded(line.start..mark.start.min(line.start + LONGEST_LABEL));
    mark.end == amount_start && label.iter().copied().any(letters::is_unspaced)
}

/// The dash of `FA-120` or `100-120` joins a reference or a range. That of `EUR-120` does not.
fn is_hyphen(page: &PageText, dash: &Token, before: &[Token]) -> bool {
    let mut nearest = before.iter().rev().take(MOST_PREFIX_TOKENS);
    let last = page.before(dash.start, 1);
    (last == '%' || last.is_alphanumeric())
        && !nearest.any(|token| token.end == dash.start && currency_of(page, token).is_some())
}

/// `-120`, `Total: - 120`, and `- 120` at the start of a cell are negative. `Total - 120` may be.
fn dash(page: &PageText, dash: &Token, amount_start: usize) -> Dash {
    let follows_label =
        matches!(page.before(dash.start, 1), '\t' | ':') || page.before(dash.start, 2) == ':';
    if dash.end == amount_start || follows_label {
        Dash::Minus
    } else {
        Dash::Doubtful
    }
}

/// Reads what follows the figures. `None` if that makes them no number, as in `120A`.
pub(super) fn complete(
    page: &PageText,
    prefix: Prefix,
    figures: Span,
    after: &[Token],
) -> Option<Affixed> {
    let letters = page.folded(figures.clone());
    let mut amount = Affixed {
        span: prefix.start..figures.end,
        figures: String::from_iter(letters.iter().take(MOST_CHARACTERS + 3))
            .replace(". ", ".")
            .replace(", ", ","),
        currency: prefix.currency,
        unit: None,
        scale: None,
        is_negative: prefix.dash == Some(Dash::Minus),
        is_either_sign: prefix.dash == Some(Dash::Doubtful),
        has_dash_for_cents: false,
    };

    if amount.figures.len() > MOST_CHARACTERS {
        return None;
    }
    if amount.currency.is_none()
        && let Some((unit, end)) = unit_after(page, figures.end)
    {
        amount.unit = Some(unit);
        amount.span.end = end;
        return Some(amount);
    }

    if amount.follows_percent_sign(page) {
        amount.unit = Some(Unit::Percent);
        amount.span.start -= 1;
        return Some(amount);
    }

    if scales::is_doubtful(page, &amount)
        || amount.is_before_fraction(page)
        || amount.is_before_power(page)
    {
        return None;
    }

    amount.take_dash(page);
    if let Some((scale, end)) = scales::after(page, &amount) {
        amount.scale = Some(scale);
        amount.span.end = end;
    }
    amount.take_currency(page);

    // `120HT` and `9 €/h` are amounts, though a word goes on from them.
    let end = amount.span.end;
    let has_note = end == figures.end && after.first().is_some_and(|token| is_note(page, token));
    let is_rate = amount.currency.is_some() && matches!(page.at(end), '/' | 'a'..='z');
    let is_in_word = page.is_joined_right(end) && !letters::touches_figures(page.before(end, 1));
    if is_in_word && !has_note && !is_rate || page.at(page.after_space(end)) == '%' {
        return None;
    }

    amount.is_negative |= amount.is_bracketed(page) || amount.is_marked_as_credit(page);
    Some(amount)
}

/// The unit of `20 %`, `20 per cent` or `12kg`, and where it ends.
fn unit_after(page: &PageText, figures_end: usize) -> Option<(Unit, usize)> {
    let start = page.after_space(figures_end);
    if page.at(start).is_ascii_whitespace() {
        return None;
    }
    if let Some(end) = PERCENT_SIGNS
        .iter()
        .find_map(|sign| page.end_of(sign, start))
    {
        return Some((Unit::Percent, end));
    }

    let end = UNITS.iter().find_map(|unit| page.end_of(unit, start))?;
    // After a space, `G` or `L` may as well be the code of a tax rate.
    let is_code = start > figures_end && page.is_capital(start);
    (!is_code).then_some((Unit::Other, end))
}

impl Affixed {
    /// As Turkish writes a rate: `KDV %20`. The sign of `5 %20` is the first number's.
    fn follows_percent_sign(&self, page: &PageText) -> bool {
        let Span { start, end } = self.span;
        page.before(start, 1) == '%'
            && matches!(page.before(start, 2), ' ' | '\t' | '\n' | '(')
            && !page.before(start, 3).is_ascii_digit()
            && page.at(start).is_ascii_digit()
            && !page.at(end).is_alphanumeric()
    }

    /// Neither the 3 nor the 10 of `3 × 10^6` is the number.
    fn is_before_power(&self, page: &PageText) -> bool {
        let sign = page.after_space(self.span.end);
        let is_factor = matches!(page.at(sign), '×' | 'x' | '*')
            && page.following(page.after_space(sign + 1), 3) == ['1', '0', '^'];
        is_factor || matches!(page.following(self.span.end, 2), ['^', '-' | '0'..='9'])
    }

    /// The 2 of `2 3/4` is not the whole number.
    fn is_before_fraction(&self, page: &PageText) -> bool {
        let end = self.span.end;
        let has_fraction = matches!(
            page.following(end, 4),
            [' ', above @ '1'..='7', '/', below @ ('2' | '3' | '4' | '8')] if above < below
        );
        has_fraction && !self.figures.contains([',', '.']) && !page.is_joined_right(end + 4)
    }

    /// `120,-`, `120/-` and `¥1,200-` are whole amounts, and `120,00-` a negative one.
    fn take_dash(&mut self, page: &PageText) {
        let end = self.span.end;
        match (page.at(end), page.at(end + 1)) {
            // A range, as in `$2.50-$3.00`.
            ('-', sign) if currency::named_by_letters(&[sign]).is_some() => {}
            (',' | '.' | '/', '-') => {
                self.span.end += 2;
                self.has_dash_for_cents = true;
            }
            ('-', next) if self.currency == Some("¥") && !next.is_alphanumeric() => {
                self.span.end += 1;
            }
            ('-', next)
                if !next.is_alphanumeric() && next != '-' && self.figures.contains([',', '.']) =>
            {
                self.span.end += 1;
                self.is_negative = true;
            }
            _ => {}
        }
    }

    /// `120 €` is in euros, `$120 CAD` in Canadian dollars, and `12€50` is 12.50. In `€120 €30` and
    /// `120 €30`, the sign after 120 is the next amount's.
    fn take_currency(&mut self, page: &PageText) {
        let Some((named, sign_end)) = currencies::after(page, self.span.end, self.scale.is_some())
        else {
            return;
        };

        let cents = page.folded(sign_end..sign_end + 2);
        let has_cents = page.at(self.span.end) == '€'
            && self.scale.is_none()
            && cents.iter().all(char::is_ascii_digit)
            && !self.figures.contains(',');
        let says_more = self
            .currency
            .is_none_or(|sign| sign != named && currency::agree(sign, named));

        if has_cents {
            self.figures.push(',');
            self.figures.extend(cents);
            self.span.end = sign_end + 2;
            self.currency = Some(named);
        } else if says_more && !page.at(sign_end).is_ascii_digit() {
            self.span.end = sign_end;
            self.currency = Some(named);
        }
    }

    /// `(120,00)` is negative, as accountants write it. In `20 % (24,00)` and `the fee (24,00) is
    /// due`, the brackets are the sentence's.
    fn is_bracketed(&self, page: &PageText) -> bool {
        let Span { start, end } = self.span;
        let is_in_sentence = matches!(page.following(end + 1, 2), ['.', ..] | [' ', 'a'..='z']);
        let glosses_rate = page.before(start, 3) == '%';

        page.before(start, 1) == '(' && page.at(end) == ')' && !is_in_sentence && !glosses_rate
    }

    /// `120,00 CR` is negative, and so is `120,00 € -` at the end of its cell. With no currency,
    /// such a dash may be an empty column.
    fn is_marked_as_credit(&self, page: &PageText) -> bool {
        match page.following(self.span.end, 4) {
            [' ', 'c', 'r', ' ' | '\t' | '\n'] | ['c', 'r', ..] => true,
            [' ', '-', '\t' | '\n', ..] | ['-', '\t' | '\n', ..] => self.currency.is_some(),
            _ => false,
        }
    }
}

/// `HT`, `TTC` or `CR`, which are often set with no space after the figures.
fn is_note(page: &PageText, token: &Token) -> bool {
    let letters = page.folded(token.span());
    matches!(letters, ['h', 't'] | ['t', 't', 'c'] | ['c', 'r'])
}

fn currency_of(page: &PageText, token: &Token) -> Option<&'static str> {
    // Most tokens are ruled out without a look-up: of ASCII's marks, only `$` is a currency.
    match token.class {
        Class::Digits | Class::Mark('\0'..='#' | '%'..='~') => None,
        _ if token.len() > 5 => None,
        _ => currencies::named(page, token.span()),
    }
}
