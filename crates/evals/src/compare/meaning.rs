//! When two spellings are one value.

use std::borrow::Cow;

use gate_core::{Text, Timestamp};
use gate_values::{Amount, AmountError, Date, DateError, DayOrder, currency, fold, read_date};
use serde_json::Value;

use super::kinds::{FieldKind, Reading};

/// An IBAN, a VAT number or a SIREN has this many digits, and is spaced at will.
const DIGITS_OF_A_CODE: usize = 8;

/// What a value says.
pub(super) struct Meaning {
    pub(super) core: Core,
    /// A currency, which either side may leave out, or a time of day, which only the expected side
    /// may.
    pub(super) detail: Option<String>,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Core {
    Amount(Amount),
    Date(Date),
    Text(String),
}

/// Whether two values mean the same: `"1 234,56 €"` is `1234.56`, and `"007"` is not `7`.
pub(super) fn same(
    expected: &Value,
    actual: &Value,
    reading: Reading,
    order: Option<DayOrder>,
) -> bool {
    if expected == actual {
        return true;
    }
    let (Some(one), Some(other)) = (scalar_text(expected), scalar_text(actual)) else {
        return false;
    };

    let are_texts = expected.is_string() && actual.is_string();
    let is_reference = match reading {
        Reading::As(kind) => kind == FieldKind::Reference,
        Reading::ByShape => {
            is_phone(&one) || is_phone(&other) || (are_texts && is_year_and_serial(&one))
        }
        Reading::Rate | Reading::Measure => false,
    };
    // `1.000` may be a thousand. It is a decimal only where the field is known to be a number.
    let is_ambiguous = reading != Reading::As(FieldKind::Amount)
        && expected.is_string()
        && (is_ambiguous_amount(&one) || (actual.is_string() && is_ambiguous_amount(&other)));
    if is_reference || is_ambiguous {
        return normalized(&one) == normalized(&other);
    }

    if let (Ok(one), Ok(other)) = (one.parse::<Timestamp>(), other.parse::<Timestamp>()) {
        return one == other;
    }
    if (are_texts || reading == Reading::As(FieldKind::Date))
        && same_day_or_text(&one, &other, order)
    {
        return true;
    }
    match (Meaning::of(expected, order), Meaning::of(actual, order)) {
        (Some(expected), Some(actual)) => expected.accepts(&actual, reading),
        _ => false,
    }
}

fn is_ambiguous_amount(text: &str) -> bool {
    Amount::read(text, None) == Err(AmountError::Ambiguous)
}

/// `None` for a list or an object.
fn scalar_text(value: &Value) -> Option<Cow<'_, str>> {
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

/// `2026.10`, the tenth invoice of a year, which is not the number `2026.1`.
fn is_year_and_serial(text: &str) -> bool {
    match text.as_bytes() {
        [b'2', b'0', b'0'..=b'9', b'0'..=b'9', b'.', serial @ ..] => {
            serial.iter().all(u8::is_ascii_digit)
        }
        _ => false,
    }
}

/// Tried before amounts, because bare digits would read as one: `20260314` is `2026-03-14`, and
/// `73282932000074` is `732 829 320 00074`.
fn same_day_or_text(one: &str, other: &str, order: Option<DayOrder>) -> bool {
    let day = |text: &str| read_date(text, order).ok().filter(|_| !text.contains(':'));
    day(one).is_some_and(|one| day(other) == Some(one)) || normalized(one) == normalized(other)
}

/// Why a text such as `04/03/2026` or `1.250` has two meanings, worded to follow a message.
pub(super) fn ambiguity(text: &str, order: Option<DayOrder>) -> Option<Text> {
    if read_date(text, order) == Err(DateError::Ambiguous) {
        Some(Text::new(
            "; day and month could be read either way, unless `dates` is set",
            " ; le jour et le mois se lisent dans les deux sens, sauf à régler `dates`",
        ))
    } else if is_ambiguous_amount(text) {
        Some(Text::new(
            "; a separator may mark decimals or thousands (see the setting `kinds`)",
            " ; un séparateur peut marquer les décimales ou les milliers (voir le réglage \
             `kinds`)",
        ))
    } else {
        None
    }
}

impl Meaning {
    /// `None` for a list or an object.
    pub(super) fn of(value: &Value, order: Option<DayOrder>) -> Option<Self> {
        let core = match value {
            Value::Number(number) => {
                let text = number.to_string();
                read_amount(&text).map_or(Core::Text(text), Core::Amount)
            }
            Value::String(text) => {
                let text = text.trim();
                if let Some(meaning) = amount(text).or_else(|| date(text, order)) {
                    return Some(meaning);
                }
                Core::Text(normalized(text))
            }
            Value::Bool(truth) => Core::Text(truth.to_string()),
            Value::Null | Value::Array(_) | Value::Object(_) => return None,
        };
        Some(Self { core, detail: None })
    }

    /// Whether `actual` will do where `self` is expected: `12` does for `12 €`, and `12 $` does
    /// not.
    fn accepts(&self, actual: &Self, reading: Reading) -> bool {
        let is_detail_kept = match (self.detail.as_deref(), actual.detail.as_deref()) {
            (Some(one), Some(other)) => one == other,
            (Some("%"), None) | (None, Some("%")) => {
                matches!(reading, Reading::Rate | Reading::As(FieldKind::Amount))
            }
            (Some(_), None) => !matches!(self.core, Core::Date(_)),
            (None, _) => true,
        };
        self.core == actual.core && is_detail_kept
    }
}

/// A bare `1.250` is how programs write a decimal, so that reading comes first.
fn read_amount(text: &str) -> Option<Amount> {
    text.parse().or_else(|_| Amount::read(text, None)).ok()
}

/// `1 234,56 €` is 1234.56 with the detail `EUR`, and `20 %` is 20 with the detail `%`.
fn amount(text: &str) -> Option<Meaning> {
    let is_percentage = text.ends_with('%');
    let number = text.strip_suffix('%').map_or(text, str::trim_end);

    // `007` and `12E3` are references, and `7` or `12000` would be others.
    let digits = number.trim_matches(|c: char| !c.is_ascii_digit());
    let is_padded =
        matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..]) && !digits.contains([',', '.']);
    if is_padded || digits.contains(char::is_alphabetic) {
        return None;
    }

    let amount = read_amount(number)?;
    let detail = currency_of(number).or_else(|| is_percentage.then(|| "%".to_owned()));
    Some(Meaning {
        core: Core::Amount(amount),
        detail,
    })
}

/// The ISO code of the currency written beside an amount: `12 euros` gives `EUR`.
fn currency_of(amount: &str) -> Option<String> {
    let unit: String = amount
        .chars()
        .filter(|c| c.is_alphabetic() || currency::named_by_letters(&[*c]).is_some())
        .collect();
    let code = match unit.as_str() {
        "" => return None,
        // A shared sign stands for one currency here, or `12 CAD` would be right for `$12`.
        "$" => "USD",
        "¥" => "JPY",
        unit => currency::code(unit).unwrap_or(unit),
    };
    Some(code.to_uppercase())
}

/// `14/03/2026 9:30` is that day, with the detail `09:30:00`.
fn date(text: &str, order: Option<DayOrder>) -> Option<Meaning> {
    let date = read_date(text, order).ok()?;
    Some(Meaning {
        core: Core::Date(date),
        detail: time_of_day(text),
    })
}

fn time_of_day(text: &str) -> Option<String> {
    let (before, after) = text.split_once(':')?;
    let hour = before
        .rsplit(|c: char| !c.is_ascii_digit())
        .next()
        .unwrap_or_default();
    let mut time = format!("{hour:0>2}:{}", normalized(after)).replace("+00:00", "z");
    if time.len() == "10:30".len() {
        time.push_str(":00");
    }
    Some(time)
}

/// Letter case, spacing and the shape of an apostrophe are set aside. Accents and punctuation
/// count.
///
/// `L’Été  SARL` gives `l'été sarl`. A code loses its spaces: `FR76 3000 6000` gives
/// `fr7630006000`.
fn normalized(text: &str) -> String {
    let text = fold::case_and_spacing(text);
    let is_code = text
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || c.is_whitespace() || c == '+')
        && text.bytes().filter(u8::is_ascii_digit).count() >= DIGITS_OF_A_CODE;
    if is_code { text.replace(' ', "") } else { text }
}
