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
    NotASens,
}

/// Writes the flat spelling to `flat`, as far as the value can be read: `12.50` gives `12,50`, and
/// `2025-01-31` gives `20250131`. The schemas allow spaces around a number or a date, but not
/// around an account or a Sens.
pub(super) fn respell(field: Field, text: &str, flat: &mut Vec<u8>) -> Option<Violation> {
    flat.clear();
    match field {
        Debit | Credit | Montant => float(text.trim_ascii(), flat),
        // To the schemas, this one is any text.
        Montantdevise => {
            float(text.trim_ascii(), flat);
            None
        }
        EcritureDate | PieceDate | DateLet | ValidDate | DateRglt => {
            let (day, violation) = date(text.trim_ascii());
            flat.extend(
                day.map_or_else(|| text.to_owned(), |day| day.to_string())
                    .bytes(),
            );
            violation
        }
        _ => {
            flat.extend(text.trim().bytes());
            match field {
                CompteNum if !is_account(text) => Some(Violation::NotAnAccount),
                Sens if !matches!(text, "D" | "d" | "C" | "c" | "+1" | "-1") => {
                    Some(Violation::NotASens)
                }
                _ => None,
            }
        }
    }
}

fn is_account(text: &str) -> bool {
    text.split_at_checked(3).is_some_and(|(class, rest)| {
        class.bytes().all(|byte| byte.is_ascii_digit())
            && rest.bytes().all(|byte| byte.is_ascii_alphanumeric())
    })
}

/// An `xs:float`, which may have an exponent: Java writes ten million `1.0E7`.
fn float(text: &str, flat: &mut Vec<u8>) -> Option<Violation> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    let has_exponent = mantissa.len() < text.len();
    let reads_with = |mark| {
        Amount::plain(mantissa.as_bytes(), mark).is_some()
            && !mantissa.ends_with(['+', '-'])
            && !digits.is_empty()
            && digits.bytes().all(|byte| byte.is_ascii_digit())
    };
    let violation = if reads_with(DecimalMark::Point) || matches!(text, "INF" | "-INF" | "NaN") {
        None
    } else if reads_with(DecimalMark::Comma) {
        Some(Violation::DecimalComma)
    } else {
        Some(Violation::NotAnAmount)
    };

    let mut expanded = None;
    if has_exponent && violation.is_none() {
        let amount = Amount::read(text, Some(DecimalMark::Point)).ok();
        expanded = amount.map(|amount| amount.to_string());
    }
    let plain = expanded.as_deref().unwrap_or(text);
    flat.extend(
        plain
            .bytes()
            .map(|byte| if byte == b'.' { b',' } else { byte }),
    );
    violation
}

/// `YYYY-MM-DD`, then perhaps a time or a zone.
pub(super) fn date(text: &str) -> (Option<Day>, Option<Violation>) {
    if let [y0, y1, y2, y3, b'-', m0, m1, b'-', d0, d1, ref rest @ ..] = *text.as_bytes()
        && let Some(day) = Day::lawful(&[y0, y1, y2, y3, m0, m1, d0, d1])
        && !text.starts_with("0000")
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
    let Some((clock, rest)) = time.split_at_checked(8) else {
        return false;
    };
    let (decimals, zone) = match rest.strip_prefix(b".") {
        Some(rest) => rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count()),
        None => (&b"0"[..], rest),
    };

    let is_in_day = fits_digits(clock, b"29:59:59") && clock < &b"24"[..];
    let is_end_of_day = clock == b"24:00:00" && decimals.iter().all(|digit| *digit == b'0');
    (is_in_day || is_end_of_day) && !decimals.is_empty() && is_zone(zone)
}

fn is_zone(text: &[u8]) -> bool {
    match text {
        [] | [b'Z'] => true,
        [b'+' | b'-', offset @ ..] => fits_digits(offset, b"19:59") && offset <= &b"14:00"[..],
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
