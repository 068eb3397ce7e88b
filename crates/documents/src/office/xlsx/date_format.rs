//! Dates and times, which a workbook keeps as days since 1900 or 1904.

use jiff::{
    SignedDuration,
    civil::{DateTime, date},
};

use super::number_format::Token;

/// 31 December 9999.
const LAST_DAY: f64 = 2_958_465.0;

/// `None` if the number is no date. A date that the format leaves open to two readings, as
/// `03/04/25` is, is written year first, since the workbook knows which it is.
pub(super) fn show(tokens: &[Token], days: f64, counts_from_1904: bool) -> Option<String> {
    if !(0.0..=LAST_DAY).contains(&days) {
        return None;
    }
    let epoch = match counts_from_1904 {
        true => date(1904, 1, 1),
        // Excel counts a 29 February 1900.
        false if days < 60.0 => date(1899, 12, 31),
        false => date(1899, 12, 30),
    };
    let seconds = (days * 86_400.0).round() as i64;
    let moment = epoch
        .at(0, 0, 0, 0)
        .checked_add(SignedDuration::from_secs(seconds))
        .ok()?;

    let tokens = settled(with_minutes(tokens), moment);
    let has_am_pm = tokens.contains(&Token::AmPm);
    let mut shown = String::new();
    for token in &tokens {
        shown += &match token {
            Token::Date(unit, length) => part(moment, *unit, *length, has_am_pm),
            Token::Elapsed('h') => (seconds / 3600).to_string(),
            Token::Elapsed('m') => (seconds / 60).to_string(),
            Token::Elapsed(_) => seconds.to_string(),
            Token::AmPm => moment.strftime("%p").to_string(),
            Token::Literal(text) => text.clone(),
            Token::Point => ".".to_owned(),
            Token::Comma => ",".to_owned(),
            Token::Digit(_) => "0".to_owned(),
            _ => String::new(),
        };
    }
    Some(shown)
}

/// An `m` after hours or before seconds means minutes, and becomes an `n`.
fn with_minutes(tokens: &[Token]) -> Vec<Token> {
    let unit = |token: &Token| match token {
        Token::Date(unit, _) | Token::Elapsed(unit) => Some(*unit),
        _ => None,
    };

    let mut changed = tokens.to_vec();
    for (index, token) in changed.iter_mut().enumerate() {
        if let Token::Date(own @ 'm', 1 | 2) = token {
            let before = tokens.iter().take(index).rev().find_map(unit);
            let after = tokens.iter().skip(index + 1).find_map(unit);
            if before == Some('h') || after == Some('s') {
                *own = 'n';
            }
        }
    }
    changed
}

/// Puts `YYYY-MM-DD` in the place of a whole date that could be read as another.
fn settled(mut tokens: Vec<Token>, moment: DateTime) -> Vec<Token> {
    let find = |wanted: char, longest: usize| {
        tokens
            .iter()
            .enumerate()
            .find_map(|(index, token)| match token {
                Token::Date(unit, length) if *unit == wanted && *length <= longest => {
                    Some((index, *length))
                }
                _ => None,
            })
    };
    let (Some((year, year_length)), Some((month, month_length)), Some((day, _))) =
        (find('y', usize::MAX), find('m', usize::MAX), find('d', 2))
    else {
        return tokens;
    };

    let is_order_open = month_length <= 2 && moment.day() <= 12 && !(year < month && month < day);
    if is_order_open || year_length <= 2 {
        let whole = year.min(month).min(day)..=year.max(month).max(day);
        tokens.splice(whole, [Token::Literal(moment.date().to_string())]);
    }
    tokens
}

fn part(moment: DateTime, unit: char, length: usize, has_am_pm: bool) -> String {
    let pattern = match (unit, length) {
        ('y', 1 | 2) => return format!("{:02}", moment.year() % 100),
        ('y', _) => "%Y",
        ('m', 1) => "%-m",
        ('m', 2) => "%m",
        ('m', 4) => "%B",
        ('m', _) => "%b",
        ('d', 1) => "%-d",
        ('d', 2) => "%d",
        ('d', 3) => "%a",
        ('d', _) => "%A",
        ('h', 1) if has_am_pm => "%-I",
        ('h', _) if has_am_pm => "%I",
        ('h', 1) => "%-H",
        ('h', _) => "%H",
        ('n', 1) => "%-M",
        ('n', _) => "%M",
        (_, 1) => "%-S",
        _ => "%S",
    };
    moment.strftime(pattern).to_string()
}
