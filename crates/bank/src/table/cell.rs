//! Dates and amounts in cells, and the conventions that a whole file shows.

use gate_values::{Amount, AmountError, Date, DateError, DayOrder, DecimalMark, read_date};

use super::words;
use crate::field;

pub fn date(text: &str, order: Option<DayOrder>) -> Result<Date, DateError> {
    read_date(text, order).or_else(|error| match (error, text.len()) {
        (DateError::Ambiguous, _) => Err(error),
        // `31012025`
        (_, 8) if field::is_digits(text) => read_date(
            &[0..2, 2..4, 4..8]
                .map(|part| text.get(part).unwrap_or_default())
                .join("/"),
            order,
        ),
        _ => Err(error),
    })
}

pub fn is_date(text: &str) -> bool {
    // No statement is that old, so these are account numbers.
    text.len() < 40
        && date(text, Some(DayOrder::DayFirst))
            .is_ok_and(|date| (1970..2100).contains(&date.year()))
}

/// The day of an Excel serial number that has lost its format, from 1982 to 2064.
pub fn serial_date(text: &str) -> Option<Date> {
    let days = text
        .split('.')
        .next()?
        .parse::<u32>()
        .ok()
        .filter(|days| (30_000..60_000).contains(days))?;
    Date::new(1899, 12, 30)
        .ok()?
        .checked_add(std::time::Duration::from_secs(u64::from(days) * 86_400))
        .ok()
}

/// Whether it begins as a date does, be it wrong or cut short.
pub fn resembles_date(text: &str) -> bool {
    let first = text.split_whitespace().next().unwrap_or_default();
    let is_figures =
        first.starts_with(|c: char| c.is_ascii_digit()) && !first.contains(char::is_alphabetic);
    is_figures && (first.contains(['/', '-', '.']) || first.len() == 8) || is_date(text)
}

/// Whether it is meant as an amount, be it mistyped, or a spreadsheet's `#REF!` in its place.
pub fn resembles_amount(text: &str) -> bool {
    let (digits, letters) = (
        text.matches(char::is_numeric).count(),
        text.matches(char::is_alphabetic).count(),
    );
    let is_figure = text
        .chars()
        .find(|c| c.is_alphanumeric())
        .is_some_and(char::is_numeric)
        && digits > letters;
    text.starts_with('#') || is_figure && !text.contains('/') && !is_date(text)
}

/// Whether it holds nothing, or a dash for nothing.
pub fn is_void(text: &str) -> bool {
    text.chars().all(|c| matches!(c, '-' | '–' | '—'))
}

/// Reads an amount that may be followed by its direction (`12.50 DR`), or carry any currency.
pub fn amount(text: &str, mark: Option<DecimalMark>) -> Result<Amount, AmountError> {
    let text = text.trim_start_matches('\'');
    Amount::read(text, mark).or_else(|error| {
        // Most cells are prose, and the lists are long.
        if text.bytes().filter(u8::is_ascii_alphabetic).count() > 5 {
            return Err(error);
        }
        let figure = text.trim_end_matches(char::is_alphabetic);
        let suffix = text.strip_prefix(figure).unwrap_or_default();
        match words::is_out(suffix) {
            Some(is_out) if suffix.len() <= 2 => {
                Ok(field::signed(Amount::read(figure, mark)?, is_out))
            }
            _ => Amount::read(
                &text.replacen(words::currency_in(text).ok_or(error)?, "", 1),
                mark,
            ),
        }
    })
}

/// The mark of an amount that has one or two decimals.
pub fn mark_of(text: &str) -> Option<DecimalMark> {
    let (whole, decimals) = text.rsplit_once([',', '.'])?;
    let is_shown = (1..=2).contains(&decimals.bytes().take_while(u8::is_ascii_digit).count())
        && amount(text, None).is_ok();
    is_shown.then(|| {
        if text.as_bytes().get(whole.len()) == Some(&b',') {
            DecimalMark::Comma
        } else {
            DecimalMark::Point
        }
    })
}

/// Whether it is an amount with decimals, which a count or an id is not.
pub fn is_money(text: &str) -> bool {
    mark_of(text).is_some()
}
