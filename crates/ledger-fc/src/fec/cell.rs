//! What one cell holds: text, a date or an amount.

use std::{borrow::Cow, fmt};

use encoding_rs::{ISO_8859_15, WINDOWS_1252};
use gate_values::{Amount, Date, DayOrder, DecimalMark, read_date};
use smallvec::SmallVec;

use super::rules::Kind;

/// Lines are checked as bytes, and only what is shown is decoded. Each cell is decoded alone, so a
/// stray byte changes no other.
pub(super) fn text(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let charset = if bytes.iter().copied().any(is_windows_only) {
        WINDOWS_1252
    } else {
        ISO_8859_15
    };
    let (text, _) = charset.decode_without_bom_handling(bytes);
    text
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
        // All eight bytes are handled at once. `EACH * n` has `n` in each byte.
        const EACH: u64 = u64::MAX / 255;
        let digits = u64::from_le_bytes(cell.try_into().ok()?) ^ (EACH * u64::from(b'0'));
        // A byte is from 0 to 9 if its high half is zero, and stays so when 6 is added.
        if (digits | digits.wrapping_add(EACH * 6)) & (EACH * 0xf0) != 0 {
            return None;
        }

        // Each byte becomes ten times its digit plus the next one.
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

    /// The same day so many years earlier. 29 February stays, and still orders as it should.
    pub(super) fn years_before(self, years: u32) -> Option<Self> {
        let number = self.0.get().checked_sub(years * 10_000)?;
        number.try_into().ok().map(Self)
    }

    #[cfg(feature = "coherence")]
    pub(super) fn date(self) -> Option<Date> {
        let number = self.0.get();
        let [month, day] = [number / 100 % 100, number % 100].map(|part| part as i8);
        Date::new((number / 10_000) as i16, month, day).ok()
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

/// The cents of an amount in the spelling that nearly all have: `1250,50`.
#[inline]
pub(super) fn cents(cell: &[u8]) -> Option<i64> {
    const MOST_DIGITS: usize = 15;
    let [euros @ .., b',', tenths, hundredths] = cell else {
        return None;
    };
    if euros.len() > MOST_DIGITS {
        return None;
    }

    let mut cents = 0;
    let mut append = |byte: &u8| {
        let digit = byte.wrapping_sub(b'0');
        cents = cents * 10 + i64::from(digit);
        (digit <= 9).then_some(())
    };
    euros.iter().try_for_each(&mut append)?;
    append(tenths)?;
    append(hundredths)?;
    Some(cents)
}

/// What is wrong with a cell that is not a lawful amount, and its likeliest value: `1 250,50 €` has
/// a thousands separator, and is 1250.50.
pub(super) fn unlawful_amount(cell: &[u8]) -> (Kind, Option<Amount>) {
    if let Some(amount) = Amount::plain(cell, DecimalMark::Point) {
        return (Kind::AmountDecimalPoint, Some(amount));
    }
    let kind = if has_thousands_separator(cell) {
        Kind::AmountThousandsSeparator
    } else {
        Kind::AmountFormat
    };

    // A spreadsheet formats every line alike, so this usual case avoids the general reader.
    let bare = cell
        .strip_suffix("€".as_bytes())
        .or(cell.strip_suffix(b"EUR"))
        .unwrap_or(cell);
    let packed: SmallVec<[u8; 32]> = bare
        .iter()
        .copied()
        .filter(|byte| !is_space(*byte))
        .collect();
    let amount = Amount::plain(&packed, DecimalMark::Comma)
        .or_else(|| Amount::read(&text(cell), Some(DecimalMark::Comma)).ok());
    (kind, amount)
}

/// `1 250` and `1.250,50` have one.
fn has_thousands_separator(cell: &[u8]) -> bool {
    let Some(first) = cell.iter().position(u8::is_ascii_digit) else {
        // With no digit, only the first byte is looked at.
        return cell.first().copied().is_some_and(is_space);
    };
    let last = cell.iter().rposition(u8::is_ascii_digit).unwrap_or(first);
    let number = cell.get(first..=last).unwrap_or_default();

    let is_spaced = number
        .split(u8::is_ascii_digit)
        .any(|between| !between.is_empty() && between.iter().copied().all(is_space));
    let marks = cell.iter().filter(|byte| matches!(byte, b'.' | b','));
    is_spaced || marks.count() > 1
}

/// Whether it is a space, or a byte of a no-break one (U+00A0 or U+202F) in either encoding.
fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | 0xa0 | 0xc2 | 0xe2 | 0x80 | 0xaf)
}
