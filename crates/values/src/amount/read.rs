use std::str::FromStr;

use bigdecimal::BigDecimal;

use super::{Amount, Repr, SCALE};

/// Every sum pays for the longest amount in it, so one absurd amount must not slow a million others.
const MOST_DIGITS: usize = 200;

/// What separates the decimals.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    /// `1234,50`
    Comma,
    /// `1234.50`
    Point,
}

impl DecimalMark {
    fn byte(self) -> u8 {
        match self {
            Self::Comma => b',',
            Self::Point => b'.',
        }
    }

    fn other(self) -> Self {
        match self {
            Self::Comma => Self::Point,
            Self::Point => Self::Comma,
        }
    }
}

/// Why a text gave no amount.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AmountError {
    /// It is something else, or has more than 200 significant digits.
    #[error("it is not an amount")]
    NotAnAmount,
    /// Like `1.234`.
    #[error("its separator may mark decimals or thousands; write it with two decimals")]
    Ambiguous,
}

impl Amount {
    /// Reads digits with an optional decimal mark, and an optional sign in front or at the end. Nothing else.
    #[inline]
    pub fn plain(text: &[u8], mark: DecimalMark) -> Option<Self> {
        let (negative, digits) = match text {
            [sign @ (b'+' | b'-'), digits @ ..] | [digits @ .., sign @ (b'+' | b'-')] => {
                (*sign == b'-', digits)
            }
            digits => (false, digits),
        };
        let amount = if digits.len() <= SCALE {
            short(digits, mark.byte())
        } else {
            long(digits, mark.byte())
        }?;
        Some(if negative { -amount } else { amount })
    }

    /// Reads an amount as people write it: grouped, with a currency, in brackets or with an exponent.
    ///
    /// `mark` settles `1.234` and `1,234`. It does not override a text that can be read in one way only.
    pub fn read(text: &str, mark: Option<DecimalMark>) -> Result<Self, AmountError> {
        let (negative, number) = undress(text).ok_or(AmountError::NotAnAmount)?;
        let amount = match number.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => scientific(mantissa, exponent),
            None => match (
                grouped(number, DecimalMark::Comma),
                grouped(number, DecimalMark::Point),
            ) {
                (Some(comma), Some(point)) if comma != point => {
                    match mark.ok_or(AmountError::Ambiguous)? {
                        DecimalMark::Comma => Some(comma),
                        DecimalMark::Point => Some(point),
                    }
                }
                (comma, point) => comma.or(point),
            },
        };
        amount
            .map(|amount| if negative { -amount } else { amount })
            .ok_or(AmountError::NotAnAmount)
    }
}

/// A plain decimal with a point, as [`Display`](std::fmt::Display) writes it.
impl FromStr for Amount {
    type Err = AmountError;

    fn from_str(text: &str) -> Result<Self, AmountError> {
        Self::plain(text.as_bytes(), DecimalMark::Point).ok_or(AmountError::NotAnAmount)
    }
}

/// At most 18 characters, which cannot overflow.
#[inline]
fn short(text: &[u8], mark: u8) -> Option<Amount> {
    const POWERS: [u64; SCALE + 1] = {
        let mut powers = [1; SCALE + 1];
        let (mut rest, mut power) = (powers.as_mut_slice(), 1);
        while let [before @ .., last] = rest {
            (*last, power, rest) = (power, power * 10, before);
        }
        powers
    };
    let (mut units, mut decimals) = (0_u64, None);
    for (index, byte) in text.iter().enumerate() {
        match byte.wrapping_sub(b'0') {
            digit @ 0..=9 => units = units * 10 + u64::from(digit),
            _ if *byte == mark && decimals.is_none() => decimals = Some(text.len() - index - 1),
            _ => return None,
        }
    }
    if text.len() == usize::from(decimals.is_some()) {
        return None;
    }
    Some(Amount(Repr::Small(
        i128::from(units) * i128::from(*POWERS.get(decimals.unwrap_or(0))?),
    )))
}

fn long(text: &[u8], mark: u8) -> Option<Amount> {
    let text = str::from_utf8(text).ok()?;
    let (whole, fraction) = text.split_once(char::from(mark)).unwrap_or((text, ""));
    if !is_digits(whole) || !is_digits(fraction) {
        return None;
    }
    let (whole, fraction) = (
        whole.trim_start_matches('0'),
        fraction.trim_end_matches('0'),
    );
    match whole.len() + fraction.len() {
        0..SCALE => {
            let units = whole
                .bytes()
                .chain(fraction.bytes())
                .fold(0, |units, digit| units * 10 + i128::from(digit - b'0'));
            Some(Amount(Repr::Small(
                units * 10_i128.pow((SCALE - fraction.len()) as u32),
            )))
        }
        SCALE..=MOST_DIGITS => format!("0{whole}.{fraction}0")
            .parse()
            .ok()
            .map(Amount::from_big),
        _ => None,
    }
}

/// Takes off the sign, brackets and currency, and returns what runs from the first digit to the last.
fn undress(text: &str) -> Option<(bool, &str)> {
    let start = text.find(|c: char| c.is_ascii_digit())?;
    let (before, rest) = text.split_at(start);
    let (before, rest) = match before.strip_suffix([',', '.']) {
        Some(bare) if !bare.ends_with(char::is_alphabetic) => text.split_at(bare.len()),
        _ => (before, rest),
    };
    let (number, after) = rest.split_at(rest.rfind(|c: char| c.is_ascii_digit())? + 1);
    let after = after.strip_prefix([',', '.']).unwrap_or(after);
    let is_minus = |c: char| matches!(c, '-' | '\u{2212}' | '\u{2013}');
    let is_punctuation = |c: char| c.is_whitespace() || is_minus(c) || matches!(c, '+' | '(' | ')');
    let bracketed = before.contains('(');
    let signs = before
        .chars()
        .chain(after.chars())
        .filter(|c| is_minus(*c) || matches!(c, '+' | '('))
        .count();
    let mut words = [before, after]
        .map(|side| side.trim_matches(is_punctuation))
        .into_iter()
        .filter(|w| !w.is_empty());
    let sound =
        signs <= 1 && bracketed == after.contains(')') && words.next().is_none_or(is_currency);
    (sound && words.next().is_none()).then_some((
        bracketed || before.contains(is_minus) || after.contains(is_minus),
        number,
    ))
}

fn is_currency(word: &str) -> bool {
    const WORDS: [&str; 17] = [
        "€", "$", "£", "¥", "US$", "EUR", "euro", "euros", "USD", "GBP", "CHF", "CAD", "JPY",
        "SEK", "NOK", "DKK", "PLN",
    ];
    WORDS.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// Reads under one convention: groups of three digits before the mark, all set apart in the same way.
fn grouped(number: &str, mark: DecimalMark) -> Option<Amount> {
    let (whole, fraction) = number.split_at(
        number
            .bytes()
            .position(|byte| byte == mark.byte())
            .unwrap_or(number.len()),
    );
    let Some(separator) = whole.chars().find(|c| !c.is_ascii_digit()) else {
        return Amount::plain(number.as_bytes(), mark);
    };
    let known = separator == char::from(mark.other().byte())
        || separator.is_whitespace()
        || "'’".contains(separator);
    let mut groups = whole.split(separator);
    let leads = groups
        .next()
        .is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
    let ends = groups
        .next_back()
        .is_some_and(|last| last.len() == 3 && is_digits(last));
    let are_of = |length| {
        groups
            .clone()
            .all(|group| group.len() == length && is_digits(group))
    };
    // India groups by two after the thousands: 1,23,456.
    let is_grouped = known && leads && ends && (are_of(3) || separator == ',' && are_of(2));
    is_grouped.then(|| {
        Amount::plain(
            &Vec::from_iter(
                whole
                    .bytes()
                    .filter(u8::is_ascii_digit)
                    .chain(fraction.bytes()),
            ),
            mark,
        )
    })?
}

fn scientific(mantissa: &str, exponent: &str) -> Option<Amount> {
    let mantissa = Amount::plain(mantissa.replace(',', ".").as_bytes(), DecimalMark::Point)?;
    let exponent = exponent.parse::<i8>().ok()?;
    Some(Amount::from_big(
        mantissa.to_big() * BigDecimal::new(1.into(), -i64::from(exponent)),
    ))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
