//! Dates and amounts in cells, and the conventions that a whole file shows.

use std::time::Duration;

use gate_values::{Amount, AmountError, Date, DateError, DayOrder, DecimalMark, read_date};

use super::words;
use crate::field;

/// Reads a date, also without separators: `31012025` is 31 January 2025.
pub fn date(text: &str, order: Option<DayOrder>) -> Result<Date, DateError> {
    match read_date(text, order) {
        Err(error)
            if error != DateError::Ambiguous && text.len() == 8 && field::is_digits(text) =>
        {
            let parts = [0..2, 2..4, 4..8].map(|part| text.get(part).unwrap_or_default());
            read_date(&parts.join("/"), order)
        }
        result => result,
    }
}

pub fn is_date(text: &str) -> bool {
    // No statement is that old, so these are account numbers.
    text.len() < 40
        && date(text, Some(DayOrder::DayFirst))
            .is_ok_and(|date| (1970..2100).contains(&date.year()))
}

/// The day of an Excel serial number that has lost its format, from 1982 to 2064: `45688` is 31
/// January 2025.
pub fn serial_date(text: &str) -> Option<Date> {
    let whole = text.split_once('.').map_or(text, |(whole, _)| whole);
    let days: u64 = whole.parse().ok()?;
    if !(30_000..60_000).contains(&days) {
        return None;
    }
    let epoch = Date::new(1899, 12, 30).ok()?;
    epoch.checked_add(Duration::from_secs(days * 86_400)).ok()
}

/// Whether it begins as a date does, even a wrong or partial one: `32/01/2025`, `31/0`.
pub fn resembles_date(text: &str) -> bool {
    let first = text.split_whitespace().next().unwrap_or_default();
    let is_figures =
        first.starts_with(|c: char| c.is_ascii_digit()) && !first.contains(char::is_alphabetic);
    is_figures && (first.contains(['/', '-', '.']) || first.len() == 8) || is_date(text)
}

/// Whether it is meant as an amount, even a mistyped one (`12,5O`) or a spreadsheet's `#REF!`.
pub fn resembles_amount(text: &str) -> bool {
    let digits = text.matches(char::is_numeric).count();
    let letters = text.matches(char::is_alphabetic).count();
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
    // A leading apostrophe makes a spreadsheet keep a cell as text.
    let text = text.trim_start_matches('\'');
    let error = match Amount::read(text, mark) {
        Ok(amount) => return Ok(amount),
        Err(error) => error,
    };
    // Most cells are prose, which is not worth looking up in the word lists.
    if text.bytes().filter(u8::is_ascii_alphabetic).count() > 5 {
        return Err(error);
    }

    let figure = text.trim_end_matches(char::is_alphabetic);
    let suffix = text.strip_prefix(figure).unwrap_or_default();
    if suffix.len() <= 2
        && let Some(is_out) = words::is_out(suffix)
    {
        return Ok(field::signed(Amount::read(figure, mark)?, is_out));
    }

    let currency = words::currency_in(text).ok_or(error)?;
    Amount::read(&text.replacen(currency, "", 1), mark)
}

/// Whether it ends in `CR`, as a repayment does in a card's export.
pub fn is_marked_credit(text: &str) -> bool {
    let figure = text.trim_end_matches(char::is_alphabetic);
    text.strip_prefix(figure)
        .is_some_and(|mark| mark.eq_ignore_ascii_case("CR"))
}

/// The mark of an amount that has one or two decimals: a comma for `1.200,5`, and none for `1.200`.
pub fn mark_of(text: &str) -> Option<DecimalMark> {
    let (whole, fraction) = text.rsplit_once([',', '.'])?;
    let decimals = fraction.bytes().take_while(u8::is_ascii_digit).count();
    if !(1..=2).contains(&decimals) || amount(text, None).is_err() {
        return None;
    }
    match text.as_bytes().get(whole.len()) {
        Some(b',') => Some(DecimalMark::Comma),
        _ => Some(DecimalMark::Point),
    }
}

/// Whether it is an amount with decimals, which a count or an id is not.
pub fn is_money(text: &str) -> bool {
    mark_of(text).is_some()
}
