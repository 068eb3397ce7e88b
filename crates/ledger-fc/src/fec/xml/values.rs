//! Respells an XML value as a flat file would have it, so that both forms meet the same rules.

use gate_values::{Amount, DayOrder, DecimalMark};

use crate::fec::{
    cell::Day,
    field::Field::{self, *},
};

/// How a value departs from the schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Departure {
    DecimalComma,
    NotAnAmount,
    NotADate,
    NotAnAccount,
}

/// Writes the flat spelling to `flat`, as far as the value can be read.
pub(super) fn respell(field: Field, text: &str, flat: &mut Vec<u8>) -> Option<Departure> {
    flat.clear();
    match field {
        Debit | Credit | Montant | Montantdevise => {
            let reads_with = |mark| {
                Amount::plain(text.as_bytes(), mark).is_some() && !text.ends_with(['+', '-'])
            };
            let departure = match () {
                () if reads_with(DecimalMark::Point) => None,
                () if reads_with(DecimalMark::Comma) => Some(Departure::DecimalComma),
                () => Some(Departure::NotAnAmount),
            };
            flat.extend(
                text.bytes()
                    .map(|byte| if byte == b'.' { b',' } else { byte }),
            );
            departure
        }
        EcritureDate | PieceDate | DateLet | ValidDate | DateRglt => {
            let (day, departure) = date(text);
            flat.extend(
                day.map_or_else(|| text.to_owned(), |day| day.to_string())
                    .bytes(),
            );
            departure
        }
        _ => {
            flat.extend(text.bytes());
            let is_account = text.len() >= 3
                && text.bytes().enumerate().all(|(rank, byte)| {
                    byte.is_ascii_digit() || rank >= 3 && byte.is_ascii_alphabetic()
                });
            (field == CompteNum && !is_account).then_some(Departure::NotAnAccount)
        }
    }
}

/// `YYYY-MM-DD`, then perhaps a time or a zone.
pub(super) fn date(text: &str) -> (Option<Day>, Option<Departure>) {
    if let [y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1, ref rest @ ..] = *text.as_bytes()
        && let Some(day) = Day::lawful(&[y0, y1, y2, y3, m0, m1, d0, d1])
        && is_time_or_zone(rest)
    {
        return (Some(day), None);
    }
    (
        Day::lenient(text.as_bytes(), DayOrder::DayFirst),
        Some(Departure::NotADate),
    )
}

fn is_time_or_zone(text: &[u8]) -> bool {
    match text {
        []
        | [b'Z']
        | [
            b'+' | b'-',
            b'0'..=b'1',
            b'0'..=b'9',
            b':',
            b'0'..=b'5',
            b'0'..=b'9',
        ] => true,
        [
            b'T',
            b'0'..=b'2',
            b'0'..=b'9',
            b':',
            b'0'..=b'5',
            b'0'..=b'9',
            b':',
            b'0'..=b'5',
            b'0'..=b'9',
            rest @ ..,
        ] => {
            let decimals = rest.strip_prefix(b".").map_or(0, |digits| {
                1 + digits
                    .iter()
                    .take_while(|byte| byte.is_ascii_digit())
                    .count()
            });
            rest.get(decimals..)
                .is_some_and(|zone| !zone.starts_with(b"T") && is_time_or_zone(zone))
        }
        _ => false,
    }
}
