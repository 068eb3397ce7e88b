//! Every number that stands whole on a sheet, with its sign and currency.

use gate_values::{Amount, DecimalMark};

use super::{Class, Sheet, Span, Token, currency};

const MOST_CHARACTERS: usize = 40;
/// Longer ones come before their starts.
const QUALIFIERS: &str = "htva|ht|h.t.|ttc|t.t.c.|tvac|hors taxes|de tva|netto|brutto|net|gross|incl. vat|incl vat|inc. vat|\
    inc vat|excl. vat|plus vat|+ vat|in total|au total|excl vat|ex vat|inkl. mwst|exkl. mwst|incl. btw|excl. btw|iva incluido|iva inclusa|iva esclusa";

#[derive(Debug, Clone)]
pub(crate) struct PrintedAmount {
    /// With its sign and currency.
    pub span: Span,
    pub amount: Amount,
    pub currency: Option<&'static str>,
    /// Whether it has decimals or a currency. A bare whole number is more often a quantity or a street's.
    pub is_money: bool,
    /// Whether a dash near it may or may not be a minus.
    pub is_either_sign: bool,
    /// A word after it that says what it is, as in `800 € HT`. It is part of `span`.
    pub qualifier: Option<Span>,
    /// The decimal mark that it shows, if any.
    mark: Option<DecimalMark>,
    /// What `1.234` is if that mark is the decimal one.
    as_fraction: Option<(DecimalMark, Amount)>,
}

impl PrintedAmount {
    pub(super) fn settle(&mut self, mark: Option<DecimalMark>) {
        if let Some((_, fraction)) = self.as_fraction.take_if(|(own, _)| Some(*own) == mark) {
            (self.amount, self.is_money) = (fraction, true);
        }
    }

    pub(crate) fn is(&self, amount: &Amount) -> bool {
        self.amount == *amount || self.is_either_sign && self.amount.abs() == amount.abs()
    }
}

/// The mark that most amounts show.
pub(super) fn mark<'a>(amounts: impl Iterator<Item = &'a PrintedAmount>) -> Option<DecimalMark> {
    let lead: i64 = amounts
        .filter_map(|amount| amount.mark)
        .map(|mark| if mark == DecimalMark::Comma { 1 } else { -1 })
        .sum();
    (lead != 0).then_some(if lead > 0 {
        DecimalMark::Comma
    } else {
        DecimalMark::Point
    })
}

pub(super) fn scan(sheet: &Sheet, tokens: &[Token]) -> Vec<PrintedAmount> {
    let (mut amounts, mut taken) = (Vec::<PrintedAmount>::new(), 0);
    for (rank, token) in tokens.iter().enumerate() {
        if token.class != Class::Digits
            || token.start < taken
            || sheet.date_at(token.start).is_some()
        {
            continue;
        }
        let (before, from) = tokens.split_at(rank);
        let (lead, start) = lead(
            sheet,
            before,
            token.start,
            amounts.last().map_or(0, |last| last.span.end),
        );
        let is_free = !sheet.is_joined_left(start) && sheet.before(start, 1) != '#';
        let (number, after) = from.split_at(length(sheet, from, is_free));
        taken = number.last().map_or(token.end, |last| last.end);
        if is_free && let Some(amount) = read(sheet, start, token.start..taken, lead, after) {
            taken = taken.max(amount.span.end);
            amounts.push(amount);
        }
    }
    qualify(sheet, &mut amounts);
    amounts
}

/// A word between two amounts labels the second, unless that one has a word after it too.
fn qualify(sheet: &Sheet, amounts: &mut [PrintedAmount]) {
    let mut unqualified_next = None;
    for amount in amounts.iter_mut().rev() {
        let start = amount.span.end + usize::from(sheet.at(amount.span.end) == ' ');
        let is_here = |word: &&str| {
            (start..)
                .zip(word.chars())
                .all(|(at, letter)| sheet.at(at) == letter)
                && !sheet.at(start + word.len()).is_alphanumeric()
        };
        let word = (sheet.at(start).is_alphabetic() || sheet.at(start) == '+')
            .then(|| QUALIFIERS.split('|').find(is_here))
            .flatten();
        let leads_on = |end: usize| {
            unqualified_next.is_some_and(|next| {
                sheet
                    .folded(end..next)
                    .iter()
                    .take(40)
                    .all(|letter| letter.is_alphabetic() || " :".contains(*letter))
            })
        };
        amount.qualifier = word
            .map(|word| start..start + word.len())
            .filter(|word| !leads_on(word.end));
        if let Some(qualifier) = &amount.qualifier {
            (amount.span.end, amount.is_money) = (qualifier.end, true);
        }
        unqualified_next = amount.qualifier.is_none().then_some(amount.span.start);
    }
}

/// How many tokens the number has. A space groups thousands only where nothing else has.
fn length(sheet: &Sheet, tokens: &[Token], may_have_spaces: bool) -> usize {
    let (mut length, mut may_have_spaces) = (
        1,
        may_have_spaces
            && tokens
                .first()
                .is_some_and(|first| first.end - first.start <= 3 && sheet.at(first.start) != '0'),
    );
    while let Some([mark, digits]) = tokens.get(length..length + 2)
        && digits.class == Class::Digits
    {
        match mark.class {
            Class::Mark('.' | ',' | '\'') => may_have_spaces = false,
            Class::Mark(' ') if may_have_spaces && digits.end - digits.start == 3 => {}
            _ => break,
        }
        length += 2;
    }
    length
}

fn currency_of(sheet: &Sheet, token: &Token) -> Option<&'static str> {
    let may_be = token.end - token.start <= 5
        && !matches!(token.class, Class::Digits | Class::Mark('\0'..='#' | '%'..='~'));
    may_be
        .then(|| currency::named(sheet.folded(token.start..token.end)))
        .flatten()
}

#[derive(Default)]
struct Lead {
    currency: Option<&'static str>,
    is_negative: bool,
    is_either_sign: bool,
}

/// What stands before the digits, and where that starts. Nothing before `free` is looked at.
fn lead(sheet: &Sheet, before: &[Token], digits: usize, free: usize) -> (Lead, usize) {
    let (mut lead, mut start) = (Lead::default(), digits);
    for token in before
        .iter()
        .rev()
        .take(5)
        .take_while(|token| token.start >= free)
    {
        let is_signed = lead.is_negative || lead.is_either_sign;
        match token.class {
            Class::Mark(' ') => continue,
            // After a word, it joins a reference or a range.
            Class::Mark('-')
                if sheet.before(token.start, 1).is_alphanumeric()
                    && !before.iter().rev().take(5).any(|other| {
                        other.end == token.start && currency_of(sheet, other).is_some()
                    }) =>
            {
                break;
            }
            Class::Mark('-') if !is_signed && sheet.before(token.start, 1) != '-' => {
                let is_after_label = matches!(sheet.before(token.start, 1), '\t' | ':')
                    || sheet.before(token.start, 2) == ':';
                lead.is_negative = token.end == start
                    || is_after_label
                    || lead.currency.is_some() && sheet.before(token.start, 1) == '\t';
                lead.is_either_sign = !lead.is_negative;
            }
            _ if lead.currency.is_none() && currency_of(sheet, token).is_some() => {
                lead.currency = currency_of(sheet, token)
            }
            // As in `US$`.
            Class::Letters
                if token.end == start && sheet.at(start) == '$' && token.end - token.start <= 2 =>
            {
                lead.currency =
                    currency::named(sheet.folded(token.start..start + 1)).or(lead.currency);
            }
            _ => break,
        }
        start = token.start;
    }
    (lead, start)
}

fn read(
    sheet: &Sheet,
    start: usize,
    digits: Span,
    lead: Lead,
    after: &[Token],
) -> Option<PrintedAmount> {
    let mut number = String::from_iter(
        sheet
            .folded(digits.clone())
            .iter()
            .take(MOST_CHARACTERS + 1),
    );
    let (
        Lead {
            mut currency,
            mut is_negative,
            is_either_sign,
        },
        mut end,
    ) = (lead, digits.end);
    let mut has_decimals = false;
    if matches!(sheet.at(end), ',' | '.') && sheet.at(end + 1) == '-' {
        // `120,-` is a whole amount.
        (end, has_decimals) = (end + 2, true);
    } else if sheet.at(end) == '-'
        && !sheet.at(end + 1).is_alphanumeric()
        && sheet.at(end + 1) != '-'
        && number.contains([',', '.'])
    {
        (end, is_negative) = (end + 1, true);
    }
    let next = after
        .iter()
        .find(|token| token.start >= end && token.class != Class::Mark(' '));
    if let Some((token, named)) = next.and_then(|token| Some((token, currency_of(sheet, token)?))) {
        let cents = sheet.folded(token.end..token.end + 2);
        let has_cents = token.start == end
            && sheet.at(token.start) == '€'
            && cents.iter().all(char::is_ascii_digit)
            && !number.contains(',');
        if has_cents {
            // `12€50`.
            number.extend([','].iter().chain(cents));
            (end, currency) = (token.end + 2, Some(named));
        } else if currency.is_none_or(|sign| sign != named && currency::agree(sign, named))
            && !sheet.at(token.end).is_ascii_digit()
        {
            (end, currency) = (token.end, Some(named));
        }
    }
    let is_tax_note = end == digits.end
        && next.is_some_and(|token| {
            matches!(
                sheet.folded(token.start..token.end),
                ['h', 't'] | ['t', 't', 'c'] | ['c', 'r']
            )
        });
    let is_rate = currency.is_some() && matches!(sheet.at(end), '/' | 'a'..='z');
    if number.len() > MOST_CHARACTERS
        || next.is_some_and(|token| token.class == Class::Mark('%'))
        || sheet.is_joined_right(end) && !is_tax_note && !is_rate
    {
        return None;
    }
    // In brackets at the end of its cell it is negative, unless it only glosses a rate.
    let is_bracketed = sheet.before(start, 1) == '('
        && sheet.at(end) == ')'
        && !matches!(
            sheet.folded(end + 1..(end + 3).min(sheet.len())),
            ['.', ..] | [' ', 'a'..='z']
        );
    is_negative |= is_bracketed && !matches!(sheet.before(start, 3), '%');

    let is_credit = matches!(
        sheet.folded(end..(end + 4).min(sheet.len())),
        [' ', 'c', 'r', ' ' | '\t' | '\n']
            | ['c', 'r', ..]
            | [' ', '-', '\t' | '\n', ..]
            | ['-', '\t' | '\n', ..]
    );
    is_negative |= is_credit && (currency.is_some() || !sheet.folded(end..end + 2).contains(&'-'));
    let signed = |amount: Amount| if is_negative { -amount } else { amount };
    let last_mark = number.rsplit_once([',', '.']).map(|(whole, decimals)| {
        (
            if number.as_bytes().get(whole.len()) == Some(&b',') {
                DecimalMark::Comma
            } else {
                DecimalMark::Point
            },
            decimals.len(),
        )
    });
    let (amount, as_fraction) = match (Amount::read(&number, None), last_mark) {
        (Ok(amount), _) => (amount, None),
        (Err(_), Some((mark, 3))) => (
            Amount::read(&number.replace([',', '.'], ""), None).ok()?,
            Some((mark, signed(Amount::read(&number, Some(mark)).ok()?))),
        ),
        (Err(_), _) => return None,
    };
    let mark = last_mark
        .filter(|(_, decimals)| *decimals != 3)
        .map(|(mark, _)| mark);
    let is_money = has_decimals || mark.is_some() || currency.is_some() || !amount.is_whole_cents();
    let is_code = !is_money && number.len() > 1 && number.starts_with('0');
    (!is_code).then(|| PrintedAmount {
        span: start..end,
        amount: signed(amount),
        currency,
        is_money,
        is_either_sign,
        qualifier: None,
        mark,
        as_fraction,
    })
}
