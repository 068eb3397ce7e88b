use std::str::FromStr;

use bigdecimal::BigDecimal;

use super::{Amount, Repr, SCALE};
use crate::currency;

/// Every sum pays for the longest amount in it, so one absurd amount must not slow a million
/// others.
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
    /// Reads digits with an optional decimal mark, and an optional sign in front or at the end.
    /// Nothing else.
    #[inline]
    pub fn plain(text: &[u8], mark: DecimalMark) -> Option<Self> {
        let (negative, digits) = match text {
            [sign @ (b'+' | b'-'), digits @ ..] | [digits @ .., sign @ (b'+' | b'-')] => {
                (*sign == b'-', digits)
            }
            digits => (false, digits),
        };
        let amount = if digits.len() <= SCALE {
            read_short(digits, mark.byte())?
        } else {
            read_long(digits, mark.byte())?
        };
        Some(if negative { -amount } else { amount })
    }

    /// Reads an amount as people write it: grouped, with a currency, in brackets or with an
    /// exponent.
    ///
    /// `mark` settles `1.234` and `1,234`. It does not override a text that can be read in one way
    /// only.
    pub fn read(text: &str, mark: Option<DecimalMark>) -> Result<Self, AmountError> {
        let (negative, number) = sign_and_number(text).ok_or(AmountError::NotAnAmount)?;
        let amount = match number.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => {
                scientific(mantissa, exponent).ok_or(AmountError::NotAnAmount)?
            }
            None => with_either_mark(number, mark)?,
        };
        Ok(if negative { -amount } else { amount })
    }
}

/// A plain decimal with a point, as [`Display`](std::fmt::Display) writes it.
impl FromStr for Amount {
    type Err = AmountError;

    fn from_str(text: &str) -> Result<Self, AmountError> {
        Self::plain(text.as_bytes(), DecimalMark::Point).ok_or(AmountError::NotAnAmount)
    }
}

/// By the number of decimals, the factor that brings digits to the scale: 10^18, 10^17, down to 1.
const FACTORS: [u64; SCALE + 1] = {
    let mut factors = [1; SCALE + 1];
    let mut rest = factors.as_mut_slice();
    let mut factor = 1;
    while let [before @ .., last] = rest {
        *last = factor;
        factor *= 10;
        rest = before;
    }
    factors
};

/// At most 18 characters, which cannot overflow. Nearly every amount of a FEC is read here.
#[inline]
fn read_short(text: &[u8], mark: u8) -> Option<Amount> {
    let mut digits = 0_u64;
    let mut decimals = None;
    for (index, byte) in text.iter().enumerate() {
        match byte.wrapping_sub(b'0') {
            digit @ 0..=9 => digits = digits * 10 + u64::from(digit),
            _ if *byte == mark && decimals.is_none() => decimals = Some(text.len() - index - 1),
            _ => return None,
        }
    }

    let has_no_digit = text.len() == usize::from(decimals.is_some());
    if has_no_digit {
        return None;
    }
    let factor = FACTORS.get(decimals.unwrap_or(0))?;
    Some(Amount(Repr::Small(
        i128::from(digits) * i128::from(*factor),
    )))
}

fn read_long(text: &[u8], mark: u8) -> Option<Amount> {
    let text = str::from_utf8(text).ok()?;
    let (whole, fraction) = text.split_once(char::from(mark)).unwrap_or((text, ""));
    if !is_digits(whole) || !is_digits(fraction) {
        return None;
    }

    // Fixed-width exports pad with zeros, so a long text is often a small amount.
    let whole = whole.trim_start_matches('0');
    let fraction = fraction.trim_end_matches('0');
    match whole.len() + fraction.len() {
        0..SCALE => {
            let mut digits = 0;
            for digit in whole.bytes().chain(fraction.bytes()) {
                digits = digits * 10 + i128::from(digit - b'0');
            }
            let factor = 10_i128.pow((SCALE - fraction.len()) as u32);
            Some(Amount(Repr::Small(digits * factor)))
        }
        SCALE..=MOST_DIGITS => {
            let big = format!("0{whole}.{fraction}0").parse().ok()?;
            Some(Amount::from_big(big))
        }
        _ => None,
    }
}

/// Whether the amount is negative, and its number. Around the number there may be one sign or pair
/// of brackets, and one currency.
///
/// `(1 234,50 €)` gives `(true, "1 234,50")`. `12 kg` and `-(12)` give `None`.
fn sign_and_number(text: &str) -> Option<(bool, &str)> {
    let [before, number, after] = split_around_number(text)?;

    let is_bracketed = before.contains('(');
    let around = before.chars().chain(after.chars());
    let signs = around.filter(|c| is_minus(*c) || matches!(c, '+' | '('));
    if signs.count() > 1 || is_bracketed != after.contains(')') {
        return None;
    }

    let is_punctuation = |c: char| c.is_whitespace() || is_minus(c) || matches!(c, '+' | '(' | ')');
    match [before, after].map(|side| side.trim_matches(is_punctuation)) {
        ["", ""] => {}
        [word, ""] | ["", word] if currency::named(word).is_some() => {}
        _ => return None,
    }

    let negative = is_bracketed || before.contains(is_minus) || after.contains(is_minus);
    Some((negative, number))
}

/// The number runs from the first digit to the last: `$.50 net` gives `["$", ".50", " net"]`.
fn split_around_number(text: &str) -> Option<[&str; 3]> {
    let mut start = text.find(|c: char| c.is_ascii_digit())?;
    // A mark before the digits is the number's, unless it ends a word, as in `Fr.50`.
    if let Some(bare) = text.split_at(start).0.strip_suffix([',', '.'])
        && !bare.ends_with(char::is_alphabetic)
    {
        start = bare.len();
    }

    let (before, rest) = text.split_at(start);
    let last_digit = rest.rfind(|c: char| c.is_ascii_digit())?;
    let (number, after) = rest.split_at(last_digit + 1);
    let after = after.strip_prefix([',', '.']).unwrap_or(after);
    Some([before, number, after])
}

fn is_minus(character: char) -> bool {
    matches!(character, '-' | '\u{2212}' | '\u{2013}')
}

/// `1.234,5` can be read in one way only. `1.234` can be read in two, and needs `mark`.
fn with_either_mark(number: &str, mark: Option<DecimalMark>) -> Result<Amount, AmountError> {
    let by_comma = with_mark(number, DecimalMark::Comma);
    let by_point = with_mark(number, DecimalMark::Point);
    match (by_comma, by_point) {
        (Some(by_comma), Some(by_point)) if by_comma != by_point => match mark {
            Some(DecimalMark::Comma) => Ok(by_comma),
            Some(DecimalMark::Point) => Ok(by_point),
            None => Err(AmountError::Ambiguous),
        },
        (by_comma, by_point) => by_comma.or(by_point).ok_or(AmountError::NotAnAmount),
    }
}

/// Reads under one convention. With a comma, `1.234,5` gives 1234.5, and `1,234.5` gives `None`.
fn with_mark(number: &str, mark: DecimalMark) -> Option<Amount> {
    let mark_at = number.bytes().position(|byte| byte == mark.byte());
    let (whole, fraction) = number.split_at(mark_at.unwrap_or(number.len()));
    let Some(separator) = whole.chars().find(|c| !c.is_ascii_digit()) else {
        return Amount::plain(number.as_bytes(), mark);
    };

    let separates_thousands = separator == char::from(mark.other().byte())
        || separator.is_whitespace()
        || "'’".contains(separator);
    if !separates_thousands || !is_grouped(whole, separator) {
        return None;
    }

    let mut plain: Vec<u8> = whole.bytes().filter(u8::is_ascii_digit).collect();
    plain.extend(fraction.bytes());
    Amount::plain(&plain, mark)
}

/// `12,345,678` is grouped, and so is `1,23,456`, as India writes it. `0,123` and `12,34` are not.
fn is_grouped(whole: &str, separator: char) -> bool {
    let mut groups = whole.split(separator);
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else {
        return false;
    };
    let has_digits = |group: &str, count| group.len() == count && is_digits(group);
    let middle_has = |count| groups.clone().all(|group| has_digits(group, count));

    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && has_digits(last, 3)
        && (middle_has(3) || separator == ',' && middle_has(2))
}

/// `1,5E3`, as a spreadsheet may export it, gives 1500.
fn scientific(mantissa: &str, exponent: &str) -> Option<Amount> {
    let mantissa = Amount::plain(mantissa.replace(',', ".").as_bytes(), DecimalMark::Point)?;
    let exponent = exponent.parse::<i8>().ok()?;
    let power_of_ten = BigDecimal::new(1.into(), -i64::from(exponent));
    Some(Amount::from_big(mantissa.to_big() * power_of_ten))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}
