//! Small things that several formats write alike.

use gate_values::{Amount, Date, read_date};

/// The text on one line, if there is any.
pub fn filled(text: &str) -> Option<String> {
    Some(Vec::from_iter(text.split_whitespace()).join(" ")).filter(|text| !text.is_empty())
}

/// The text without spaces, if it has the shape of an IBAN.
pub fn iban(text: &str) -> Option<String> {
    let compact = String::from_iter(text.split_whitespace()).to_ascii_uppercase();
    let is_iban = matches!(compact.as_bytes(), [b'A'..=b'Z', b'A'..=b'Z', b'0'..=b'9', b'0'..=b'9', rest @ ..]
        if (11..=30).contains(&rest.len())
            && rest.iter().all(u8::is_ascii_alphanumeric)
            && rest.iter().filter(|byte| byte.is_ascii_digit()).count() > 6);
    is_iban.then_some(compact)
}

/// The day that begins a timestamp, year first. The time zone is not applied: the day is the one that the bank wrote.
pub fn day(timestamp: &str) -> Option<Date> {
    [10, 8]
        .into_iter()
        .find_map(|length| read_date(timestamp.trim().get(..length)?, None).ok())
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
