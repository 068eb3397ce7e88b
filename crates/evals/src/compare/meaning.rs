//! When two spellings are one value.

use std::borrow::Cow;

use gate_core::Timestamp;
use gate_values::{Amount, AmountError, Date, DateError, DayOrder, read_date};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::kinds::{FieldKind, Reading};

/// An IBAN, a VAT number or a SIREN has this many digits, and is spaced at will.
const DIGITS_OF_A_CODE: usize = 8;

/// What a value says.
pub(super) struct Meaning {
    pub(super) core: Core,
    /// A currency, which either side may leave out, or a time of day, which only the expected side may.
    pub(super) detail: Option<String>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Core {
    Amount(Amount),
    Date(Date),
    Text(String),
}

pub(super) fn same(
    expected: &Value,
    actual: &Value,
    reading: Reading,
    order: Option<DayOrder>,
) -> bool {
    if expected == actual {
        return true;
    }
    let (Some(one), Some(other)) = (written(expected), written(actual)) else {
        return false;
    };
    let are_texts = expected.is_string() && actual.is_string();
    let is_reference = match reading {
        Reading::As(kind) => kind == FieldKind::Reference,
        Reading::ByShape => {
            is_phone(&one) || is_phone(&other) || are_texts && is_year_and_rank(&one)
        }
        Reading::Rate | Reading::Measure => false,
    };
    // `1.000` may be a thousand. Only a program's spelling of a known number is taken for a decimal.
    let is_doubtful = |text: &str| Amount::read(text, None) == Err(AmountError::Ambiguous);
    let is_doubtful = reading != Reading::As(FieldKind::Amount)
        && expected.is_string()
        && (is_doubtful(&one) || actual.is_string() && is_doubtful(&other));
    if is_reference || is_doubtful {
        return folded(&one) == folded(&other);
    }
    if let (Ok(one), Ok(other)) = (one.parse::<Timestamp>(), other.parse::<Timestamp>()) {
        return one == other;
    }
    if (are_texts || reading == Reading::As(FieldKind::Date)) && respelt(&one, &other, order) {
        return true;
    }
    let may_omit_percent = matches!(reading, Reading::Rate | Reading::As(FieldKind::Amount));
    let (Some(expected), Some(actual)) = (Meaning::of(expected, order), Meaning::of(actual, order))
    else {
        return false;
    };
    let is_detail_kept = match (expected.detail.as_deref(), actual.detail.as_deref()) {
        (Some(one), Some(other)) => one == other,
        (Some("%"), None) | (None, Some("%")) => may_omit_percent,
        (Some(_), None) => !matches!(expected.core, Core::Date(_)),
        (None, _) => true,
    };
    expected.core == actual.core && is_detail_kept
}

/// `None` for a list or an object.
fn written(value: &Value) -> Option<Cow<'_, str>> {
    match value {
        Value::String(text) => Some(text.trim().into()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string().into()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// `+33612345678`
fn is_phone(text: &str) -> bool {
    text.strip_prefix('+').is_some_and(|rest| {
        rest.chars()
            .all(|c| c.is_ascii_digit() || c.is_whitespace())
            && rest.bytes().filter(u8::is_ascii_digit).count() >= DIGITS_OF_A_CODE
    })
}

/// `2026.10`
fn is_year_and_rank(text: &str) -> bool {
    matches!(text.as_bytes(), [b'2', b'0', b'0'..=b'9', b'0'..=b'9', b'.', rank @ ..] if rank.iter().all(u8::is_ascii_digit))
}

/// Bare digits read as an amount, though they may be a SIRET without its spaces, or a date without its dashes.
fn respelt(one: &str, other: &str, order: Option<DayOrder>) -> bool {
    let day = |text: &str| read_date(text, order).ok().filter(|_| !text.contains(':'));
    day(one).is_some_and(|one| day(other) == Some(one)) || folded(one) == folded(other)
}

/// What keeps a text from having one meaning.
pub(super) fn doubt(text: &str, order: Option<DayOrder>) -> Option<&'static str> {
    if read_date(text, order) == Err(DateError::Ambiguous) {
        return Some("; day and month could be read either way, unless `dates` is set");
    }
    (Amount::read(text, None) == Err(AmountError::Ambiguous))
        .then_some("; a separator may mark decimals or thousands (see the setting `kinds`)")
}

impl Meaning {
    /// `None` for a list or an object.
    pub(super) fn of(value: &Value, order: Option<DayOrder>) -> Option<Self> {
        let bare = |core| Self { core, detail: None };
        Some(match value {
            Value::Number(number) => {
                let text = number.to_string();
                bare(
                    text.parse()
                        .or_else(|_| Amount::read(&text, None))
                        .map_or(Core::Text(text), Core::Amount),
                )
            }
            Value::String(text) => {
                let text = text.trim();
                amount(text)
                    .or_else(|| date(text, order))
                    .unwrap_or_else(|| bare(Core::Text(folded(text))))
            }
            Value::Bool(truth) => bare(Core::Text(truth.to_string())),
            Value::Null | Value::Array(_) | Value::Object(_) => return None,
        })
    }
}

fn amount(text: &str) -> Option<Meaning> {
    let (number, is_percentage) = text
        .strip_suffix('%')
        .map_or((text, false), |number| (number.trim_end(), true));
    let digits = number.trim_matches(|c: char| !c.is_ascii_digit());
    // `007` and `12E3` are references, and `7` or `12000` would be others.
    let is_padded =
        matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..]) && !digits.contains([',', '.']);
    if is_padded || digits.contains(char::is_alphabetic) {
        return None;
    }
    // A bare `1.250` is how programs write a decimal.
    let amount = number
        .parse()
        .or_else(|_| Amount::read(number, None))
        .ok()?;
    let unit: String = number
        .chars()
        .filter(|c| c.is_alphabetic() || "€$£¥₹".contains(*c))
        .collect();
    let detail = match unit.to_uppercase().as_str() {
        "" => is_percentage.then(|| "%".to_owned()),
        "€" | "EURO" | "EUROS" => Some("EUR".to_owned()),
        "$" | "US$" => Some("USD".to_owned()),
        "£" => Some("GBP".to_owned()),
        "¥" => Some("JPY".to_owned()),
        code => Some(code.to_owned()),
    };
    Some(Meaning {
        core: Core::Amount(amount),
        detail,
    })
}

fn date(text: &str, order: Option<DayOrder>) -> Option<Meaning> {
    let date = read_date(text, order).ok()?;
    let time = text.split_once(':').map(|(before, after)| {
        let hour = before
            .rsplit(|c: char| !c.is_ascii_digit())
            .next()
            .unwrap_or_default();
        let time = format!("{hour:0>2}:{}", folded(after)).replace("+00:00", "z");
        if time.len() == "10:30".len() {
            format!("{time}:00")
        } else {
            time
        }
    });
    Some(Meaning {
        core: Core::Date(date),
        detail: time,
    })
}

/// Letter case, spacing and the shape of an apostrophe are set aside. Accents and punctuation count.
fn folded(text: &str) -> String {
    let text = text
        .nfc()
        .collect::<String>()
        .to_lowercase()
        .replace('’', "'");
    let is_code = text
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || c.is_whitespace() || c == '+')
        && text.bytes().filter(u8::is_ascii_digit).count() >= DIGITS_OF_A_CODE;
    Vec::from_iter(text.split_whitespace()).join(if is_code { "" } else { " " })
}
