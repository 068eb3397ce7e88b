//! What the tax office's Test Compta Demat 1_00_10b accepts, where that differs from the law.

use super::{
    Regime,
    cell::Day,
    field::{Field::*, Fields},
    rules::Kind,
};

/// The rules for which it would reject the file.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Rejections(u64);

impl Rejections {
    pub(super) fn reject(&mut self, kind: Kind) {
        self.0 |= kind.bit();
    }

    pub(super) fn reject_if(&mut self, kind: Kind, condition: bool) {
        self.0 |= if condition { kind.bit() } else { 0 };
    }

    pub(super) fn has(self, kind: Kind) -> bool {
        self.0 & kind.bit() != 0
    }

    pub(super) fn extend(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub(super) fn reasons(self) -> Vec<&'static str> {
        Kind::ALL
            .iter()
            .filter(|kind| self.has(**kind))
            .map(|kind| kind.rule().id)
            .collect()
    }
}

/// It asks less of a year that closed before 2013.
pub(super) fn is_lenient(closing: Option<Day>) -> bool {
    closing.is_some_and(|closing| closing.month() / 100 < 2013)
}

const ALWAYS_FILLED: Fields = Fields::of(&[
    EcritureNum,
    EcritureDate,
    CompteNum,
    CompteLib,
    EcritureLib,
    Sens,
]);

/// The fields that it does not let be blank.
pub(super) fn required(regime: Regime, closing: Option<Day>) -> Fields {
    match regime {
        _ if is_lenient(closing) => ALWAYS_FILLED,
        Regime::Bic | Regime::Com => {
            ALWAYS_FILLED | Fields::of(&[PieceRef, PieceDate, JournalCode, JournalLib, ValidDate])
        }
        Regime::Bat | Regime::Bnct => ALWAYS_FILLED | Fields::of(&[PieceRef, PieceDate]),
    }
}

pub(super) fn accepts_missing(missing: Fields, closing: Option<Day>) -> bool {
    is_lenient(closing)
        && (missing & (ALWAYS_FILLED | Fields::of(&[Debit, Credit, Montant]))).is_empty()
}

/// Anything, `FEC`, then `20dd[01]d[0-3]d`.
pub(super) fn accepts_name(file_name: &str) -> bool {
    let is_date = |date: &[u8]| {
        matches!(date, [b'2', b'0', _, _, b'0'..=b'1', _, b'0'..=b'3', _])
            && date.iter().all(u8::is_ascii_digit)
    };
    let mut windows = file_name
        .as_bytes()
        .windows(11)
        .skip(1)
        .map(|window| window.split_at(3));
    windows.any(|(word, date)| word.eq_ignore_ascii_case(b"FEC") && is_date(date))
}

/// It also takes a lone comma, a space before a final sign, and an exponent: `,`, `12,5 -`, `1E3`.
pub(super) fn accepts_amount(cell: &[u8]) -> bool {
    let is_sign = |byte: &u8| matches!(byte, b'+' | b'-');
    let mut parts = cell.splitn(2, |byte| byte.eq_ignore_ascii_case(&b'e'));
    let number = parts.next().unwrap_or_default();
    let exponent = parts.next();
    let mut cores = number
        .split(is_sign)
        .filter(|core| !core.is_empty())
        .map(<[u8]>::trim_ascii_end);
    let is_number = |core: &[u8]| {
        core.iter()
            .all(|byte| byte.is_ascii_digit() || *byte == b',')
            && core.iter().filter(|byte| **byte == b',').count() < 2
    };
    let is_exponent =
        |text: &[u8]| str::from_utf8(text).is_ok_and(|text| text.parse::<i32>().is_ok());
    cores.next().is_some_and(is_number)
        && cores.next().is_none()
        && number.iter().filter(|byte| **byte == b'-').count() < 2
        && exponent.is_none_or(is_exponent)
}

/// It also takes the day first, separators, a time of day, and any day up to 31:
/// `31/02/2025 10:00:00`.
pub(super) fn accepts_date(cell: &[u8], is_entry_date: bool) -> bool {
    let date_length = cell.iter().position(|byte| matches!(byte, b' ' | b'T'));
    let (date, time) = cell.split_at(date_length.unwrap_or(cell.len()));
    if let [_, clock @ ..] = time
        && !is_clock(clock)
    {
        return false;
    }

    let fits = |[_, month, day]: &[u32; 3]| *month < 20 && *day < 40;
    let year_first = numbers(date, [4, 2, 2]);
    let day_first = numbers(date, [2, 2, 4]).map(|[day, month, year]| [year, month, day]);
    match year_first.filter(fits).or(day_first.filter(fits)) {
        Some([0, 0, 0]) => !is_entry_date,
        Some([1900..2100, month, day]) => month <= 12 && day <= 31,
        other_century => other_century.is_some(),
    }
}

fn is_clock(text: &[u8]) -> bool {
    let parts = || text.split(|byte| *byte == b':');
    parts().count() == 3 && parts().all(|part| part.iter().all(u8::is_ascii_digit))
}

/// Three numbers of these widths, with or without separators between them.
fn numbers(mut text: &[u8], widths: [usize; 3]) -> Option<[u32; 3]> {
    let mut numbers = [0; 3];
    for (rank, (number, width)) in numbers.iter_mut().zip(widths).enumerate() {
        while rank > 0
            && let [b'/' | b'.' | b'-', rest @ ..] = text
        {
            text = rest;
        }
        for byte in text.split_off(..width)? {
            *number = *number * 10 + char::from(*byte).to_digit(10)?;
        }
    }
    text.is_empty().then_some(numbers)
}
