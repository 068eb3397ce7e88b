//! Small things that several formats write alike.

use gate_values::{Amount, Date, read_date};

use crate::error::Fault;

/// The text with single spaces, unless it is blank.
pub fn non_blank(text: &str) -> Option<String> {
    let words: Vec<_> = text.split_whitespace().collect();
    (!words.is_empty()).then(|| words.join(" "))
}

/// The text without spaces, if it has the shape of an IBAN: `fr76 3000 6000 0112` gives
/// `FR76300060000112`.
pub fn iban(text: &str) -> Option<String> {
    let compact = String::from_iter(text.split_whitespace()).to_ascii_uppercase();
    let (prefix, account) = compact.as_bytes().split_at_checked(4)?;

    let has_prefix = matches!(prefix, [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9']);
    let digits = account.iter().filter(|byte| byte.is_ascii_digit()).count();
    let has_account = (11..=30).contains(&account.len())
        && account.iter().all(u8::is_ascii_alphanumeric)
        && digits > 6;
    (has_prefix && has_account).then_some(compact)
}

/// The day that begins a timestamp: `2025-01-31T23:30Z` and `20250131233000` give 31 January. The
/// time zone is not applied, so the day is the one that the bank wrote.
pub fn day(timestamp: &str) -> Option<Date> {
    ["YYYY-MM-DD".len(), "YYYYMMDD".len()]
        .into_iter()
        .filter_map(|length| timestamp.trim().get(..length))
        .find_map(|day| read_date(day, None).ok())
}

/// The first day of a period that starts then. Banks write a local midnight in UTC, so the nearest
/// midnight is taken: `2025-01-01T00:00Z` and `2024-12-31T23:00Z` both give 1 January.
pub fn first_day(start: &str) -> Option<Date> {
    match hour(start) {
        Some(12..) => day(start)?.tomorrow().ok(),
        _ => day(start),
    }
}

/// The last day of a period that ends then: `2025-02-01T00:00Z`, `2025-01-31T23:59Z` and
/// `2025-01-31` all give 31 January.
pub fn last_day(end: &str) -> Option<Date> {
    match hour(end) {
        Some(..12) => day(end)?.yesterday().ok(),
        _ => day(end),
    }
}

/// The day that a balance closes. One struck at the first instant of a month closes the month
/// before. On any other day, midnight is how some banks write a bare date.
pub fn closing_day(timestamp: &str) -> Option<Date> {
    let day = day(timestamp)?;
    if day.day() == 1 && hour(timestamp) == Some(0) {
        day.yesterday().ok()
    } else {
        Some(day)
    }
}

/// 23 for `2025-01-31T23:30Z` and `20250131233000`, and none for `2025-01-31+01:00`.
fn hour(timestamp: &str) -> Option<u8> {
    let timestamp = timestamp.trim();
    let time = if timestamp.get(..8).is_some_and(is_digits) {
        timestamp.get(8..)?
    } else {
        timestamp.get(10..)?.strip_prefix(['T', ' '])?
    };
    time.get(..2).filter(|hour| is_digits(hour))?.parse().ok()
}

/// As [`day`], for a field that must hold one.
pub fn required_day(timestamp: &str, line: u64) -> Result<Date, Fault> {
    day(timestamp).ok_or_else(|| Fault::field(line, "date", timestamp))
}

/// The amount, negative if it is money out.
pub fn signed(amount: Amount, is_out: bool) -> Amount {
    if is_out { -amount.abs() } else { amount }
}

/// Whether it is digits, and not empty.
pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Each line with its number, whichever way lines end.
pub fn lines(text: &str) -> impl Iterator<Item = (u64, &str)> {
    (1..).zip(
        text.lines()
            .flat_map(|line| line.trim_end_matches('\r').split('\r')),
    )
}

/// Turns byte offsets into line numbers.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        Self(text.match_indices('\n').map(|(offset, _)| offset).collect())
    }

    pub fn at(&self, offset: usize) -> u64 {
        self.0.partition_point(|end| *end < offset) as u64 + 1
    }
}
