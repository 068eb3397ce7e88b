//! Respells an XML value as a flat file would have it, so that both forms meet the same rules.

use gate_values::{Amount, DayOrder, DecimalMark};

use crate::fec::{
    cell::Day,
    field::Field::{self, *},
};

/// How a value departs from the schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Violation {
    DecimalComma,
    NotAnAmount,
    NotADate,
    NotAnAccount,
}

/// Writes the flat spelling to `flat`, as far as the value can be read: `12.50` gives `12,50`, and
/// `2025-01-31` gives `20250131`.
pub(super) fn respell(field: Field, text: &str, flat: &mut Vec<u8>) -> Option<Violation> {
    flat.clear();
    match field {
        Debit | Credit | Montant | Montantdevise => {
            let reads_with = |mark| {
                Amount::plain(text.as_bytes(), mark).is_some() && !text.ends_with(['+', '-'])
            };
            let violation = if reads_with(DecimalMark::Point) {
                None
            } else if reads_with(DecimalMark::Comma) {
                Some(Violation::DecimalComma)
            } else {
                Some(Violation::NotAnAmount)
            };
            flat.extend(
                text.bytes()
                    .map(|byte| if byte == b'.' { b',' } else { byte }),
            );
            violation
        }
        EcritureDate | PieceDate | DateLet | ValidDate | DateRglt => {
            let (day, violation) = date(text);
            flat.extend(
                day.map_or_else(|| text.to_owned(), |day| day.to_string())
                    .bytes(),
            );
            violation
        }
        _ => {
            flat.extend(text.bytes());
            let is_account = text.len() >= 3
                && text.bytes().enumerate().all(|(rank, byte)| {
                    byte.is_ascii_digit() || rank >= 3 && byte.is_ascii_alphabetic()
                });
            (field == CompteNum && !is_account).then_some(Violation::NotAnAccount)
        }
    }
}

/// `YYYY-MM-DD`, then perhaps a time or a zone.
pub(super) fn date(text: &str) -> (Option<Day>, Option<Violation>) {
    if let [y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1, ref rest @ ..] = *text.as_bytes()
        && let Some(day) = Day::lawful(&[y0, y1, y2, y3, m0, m1, d0, d1])
        && is_time_or_zone(rest)
    {
        return (Some(day), None);
    }
    (
        Day::lenient(text.as_bytes(), DayOrder::DayFirst),
        Some(Violation::NotADate),
    )
}

/// Nothing, `T10:30:00.5`, `+01:00`, or both.
fn is_time_or_zone(text: &[u8]) -> bool {
    let Some(time) = text.strip_prefix(b"T") else {
        return is_zone(text);
    };
    let Some((clock, mut rest)) = time.split_at_checked(8) else {
        return false;
    };
    if let Some(decimals) = rest.strip_prefix(b".") {
        let count = decimals
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        rest = decimals.get(count..).unwrap_or_default();
    }
    fits_digits(clock, b"29:59:59") && is_zone(rest)
}

fn is_zone(text: &[u8]) -> bool {
    match text {
        [] | [b'Z'] => true,
        [b'+' | b'-', offset @ ..] => fits_digits(offset, b"19:59"),
        _ => false,
    }
}

/// Whether the text has the pattern's colons, and at each other place a digit no higher than its
/// own.
fn fits_digits(text: &[u8], highest: &[u8]) -> bool {
    let fits = |(byte, highest): (&u8, &u8)| match highest {
        b':' => *byte == b':',
        _ => (b'0'..=*highest).contains(byte),
    };
    text.len() == highest.len() && text.iter().zip(highest).all(fits)
}
