//! What one cell holds: text, a date or an amount.

use std::{borrow::Cow, fmt};

use encoding_rs::{ISO_8859_15, WINDOWS_1252};
use gate_values::{Amount, Date, DayOrder, DecimalMark, read_date};
use smallvec::SmallVec;

use super::rules::Kind;

/// Lines are checked as bytes, and only what is shown is decoded.
pub(super) fn text(bytes: &[u8]) -> Cow<'_, str> {
    let legacy = if bytes.iter().copied().any(is_windows_only) {
        WINDOWS_1252
    } else {
        ISO_8859_15
    };
    str::from_utf8(bytes).map_or_else(
        |_| legacy.decode_without_bom_handling(bytes).0,
        Cow::Borrowed,
    )
}

/// A printable character in Windows-1252, and none in ISO 8859-15.
pub(super) fn is_windows_only(byte: u8) -> bool {
    byte & 0xe0 == 0x80
}

/// A cell for a message: short enough to read.
pub(super) fn shown(bytes: &[u8]) -> String {
    const LONGEST: usize = 80;
    gate_core::shortened(&text(bytes), LONGEST)
}

/// A cell with no such byte at either end needs no [`trim`].
#[inline]
pub(super) fn may_be_padding(byte: u8) -> bool {
    (byte <= b'"') | (byte == 0xa0) | (byte == 0xc2)
}

/// Takes off spaces of both kinds, control bytes used as padding, and if asked, quotes.
#[inline]
pub(super) fn trim(mut cell: &[u8], quotes: bool) -> &[u8] {
    let is_padding = |byte: u8| byte <= b' ' || quotes && byte == b'"';
    loop {
        let start = cell
            .iter()
            .position(|byte| !is_padding(*byte))
            .unwrap_or(cell.len());
        let end = cell
            .iter()
            .rposition(|byte| !is_padding(*byte))
            .map_or(start, |last| last + 1);
        cell = match cell.get(start..end).unwrap_or_default() {
            [0xc2, 0xa0, rest @ ..] | [0xa0, rest @ ..] | [rest @ .., 0xc2, 0xa0] => rest,
            // In UTF-8, this byte also ends `à`.
            whole @ [rest @ .., 0xa0] if str::from_utf8(whole).is_err() => rest,
            bare => return bare,
        };
    }
}

/// A date as the number YYYYMMDD, which orders as dates do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Day(std::num::NonZeroU32);

impl Day {
    /// Eight digits that are a day of the calendar.
    #[inline]
    pub(super) fn lawful(cell: &[u8]) -> Option<Self> {
        const EACH: u64 = u64::MAX / 255;
        let digits = u64::from_le_bytes(cell.try_into().ok()?) ^ (EACH * u64::from(b'0'));
        if (digits | digits.wrapping_add(EACH * 6)) & (EACH * 0xf0) != 0 {
            return None;
        }
        let [century, _, year, _, month, _, day, _] = (digits * 10 + (digits >> 8)).to_le_bytes();
        let year = i16::from(century) * 100 + i16::from(year);
        Date::new(year, month as i8, day as i8)
            .ok()
            .and_then(Self::of)
    }

    /// A date in any usual spelling.
    pub(super) fn lenient(cell: &[u8], order: DayOrder) -> Option<Self> {
        read_date(str::from_utf8(cell).ok()?, Some(order))
            .ok()
            .and_then(Self::of)
    }

    #[inline]
    pub(super) fn of(date: Date) -> Option<Self> {
        let year = u32::try_from(date.year()).ok()?;
        (year * 10_000 + date.month() as u32 * 100 + date.day() as u32)
            .try_into()
            .ok()
            .map(Self)
    }

    pub(super) fn is_plausible(self) -> bool {
        (1900_0000..2100_0000).contains(&self.0.get())
    }

    /// YYYYMM.
    pub(super) fn month(self) -> u32 {
        self.0.get() / 100
    }
}

/// As the file writes it.
impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08}", self.0)
    }
}

/// What is wrong with a cell that is not a lawful amount, and its likeliest value.
pub(super) fn unlawful_amount(cell: &[u8]) -> (Kind, Option<Amount>) {
    if let Some(amount) = Amount::plain(cell, DecimalMark::Point) {
        return (Kind::AmountDecimalPoint, Some(amount));
    }
    let is_space = |byte: u8| matches!(byte, b' ' | 0xa0 | 0xc2 | 0xe2 | 0x80 | 0xaf);
    let first = cell.iter().position(u8::is_ascii_digit).unwrap_or(0);
    let number = cell
        .get(first..=cell.iter().rposition(u8::is_ascii_digit).unwrap_or(0))
        .unwrap_or_default();
    let spaced = number
        .split(u8::is_ascii_digit)
        .any(|between| !between.is_empty() && between.iter().copied().all(is_space));
    let marks = cell
        .iter()
        .filter(|byte| matches!(byte, b'.' | b','))
        .count();
    let kind = if spaced || marks > 1 && cell.iter().any(u8::is_ascii_digit) {
        Kind::AmountThousandsSeparator
    } else {
        Kind::AmountFormat
    };
    // A spreadsheet's usual dress comes on every line, so it is worth taking off without the general reader.
    let bare = cell
        .strip_suffix("€".as_bytes())
        .or(cell.strip_suffix(b"EUR"))
        .unwrap_or(cell);
    let packed: SmallVec<[u8; 32]> = bare
        .iter()
        .copied()
        .filter(|byte| !is_space(*byte))
        .collect();
    (
        kind,
        Amount::plain(&packed, DecimalMark::Comma)
            .or_else(|| Amount::read(&text(cell), Some(DecimalMark::Comma)).ok()),
    )
}
