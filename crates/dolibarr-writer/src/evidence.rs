//! How the books show that a write took effect.

use gate_core::Digest;
use gate_values::{Amount, DecimalMark, entities};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A GET, and the rows that its reply has once a write has taken effect. It is journalled with the
/// write, so that whoever comes next can settle it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Evidence {
    pub path: String,
    /// Whether the rows are the `lines` of the reply.
    is_in_lines: bool,
    conditions: Vec<(String, Condition)>,
    expected: Expected,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Condition {
    /// A value may be an IBAN or a name, so the journal holds its digest.
    Is(Digest),
    IsSet,
    HasWord(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Expected {
    /// The one row that bears the write's mark.
    Marked,
    AtLeast(usize),
    NoRow,
}

/// A write that has taken effect.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Found {
    /// The id of the row that shows it.
    pub id: Option<String>,
}

impl Evidence {
    /// Any row of this reply.
    pub fn at(path: String) -> Self {
        Self {
            path,
            is_in_lines: false,
            conditions: Vec::new(),
            expected: Expected::AtLeast(1),
        }
    }

    /// A row of a list whose column ends with the mark. The server filters, so the column need not
    /// be one that it shows.
    pub fn filtered(list: &str, column: &str, mark: &str) -> Self {
        Self {
            expected: Expected::Marked,
            ..Self::at(format!("{list}?sqlfilters=({column}:like:%27%25{mark}%27)"))
        }
    }

    pub fn in_lines(mut self) -> Self {
        self.is_in_lines = true;
        self
    }

    pub fn marked(mut self, key: &str, mark: &str) -> Self {
        self.expected = Expected::Marked;
        self.with_condition(key, Condition::HasWord(mark.to_owned()))
    }

    pub fn with(self, key: &str, value: &str) -> Self {
        self.with_condition(key, Condition::Is(digest(value)))
    }

    pub fn with_any(self, key: &str) -> Self {
        self.with_condition(key, Condition::IsSet)
    }

    pub fn at_least(mut self, count: usize) -> Self {
        self.expected = Expected::AtLeast(count);
        self
    }

    pub fn gone(mut self) -> Self {
        self.expected = Expected::NoRow;
        self
    }

    fn with_condition(mut self, key: &str, condition: Condition) -> Self {
        self.conditions.push((key.to_owned(), condition));
        self
    }

    /// Whether only this very write can have left it.
    pub fn is_marked(&self) -> bool {
        self.expected == Expected::Marked
    }

    /// `reply` is `None` after a 404.
    pub fn find_in(&self, reply: Option<&Value>) -> Option<Found> {
        let holder = match reply {
            Some(reply) if self.is_in_lines => reply.get("lines"),
            reply => reply,
        };
        let mut matching = rows(holder).iter().filter(|row| self.matches(row));
        let row = match self.expected {
            Expected::NoRow => return matching.next().is_none().then(Found::default),
            Expected::Marked => matching.next()?,
            Expected::AtLeast(count) => matching.nth(count.saturating_sub(1))?,
        };
        let id = text(row, "id");
        Some(Found {
            id: is_id(&id).then_some(id),
        })
    }

    fn matches(&self, row: &Value) -> bool {
        self.conditions.iter().all(|(key, condition)| {
            let stored = text(row, key);
            match condition {
                Condition::Is(wanted) => digest(&stored) == *wanted,
                Condition::IsSet => is_set(&stored),
                Condition::HasWord(word) => stored.split_whitespace().any(|held| held == word),
            }
        })
    }
}

/// The rows of a list. A single record is one row.
pub(crate) fn rows(reply: Option<&Value>) -> &[Value] {
    match reply {
        Some(Value::Array(rows)) => rows,
        Some(record @ Value::Object(_)) => std::slice::from_ref(record),
        _ => &[],
    }
}

/// A field as text, since PHP writes a number either way.
pub(crate) fn text(row: &Value, key: &str) -> String {
    match row.get(key) {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Number(number)) => number.to_string(),
        _ => String::new(),
    }
}

pub(crate) fn amount(row: &Value, key: &str) -> Amount {
    number(&text(row, key)).unwrap_or_default()
}

pub(crate) fn is_set(text: &str) -> bool {
    !matches!(text, "" | "0")
}

pub(crate) fn is_id(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn number(text: &str) -> Option<Amount> {
    Amount::plain(text.as_bytes(), DecimalMark::Point)
        .or_else(|| Amount::read(text, Some(DecimalMark::Point)).ok())
}

/// The same for a value as it is sent and as it is stored: `2.5` and `2.50000000`, or `R&D` and
/// `R&amp;D`.
fn digest(value: &str) -> Digest {
    let is_decimal = value
        .split_once('.')
        .is_some_and(|(whole, fraction)| is_id(whole.trim_start_matches('-')) && is_id(fraction));
    if is_decimal {
        return Digest::of(value.trim_end_matches('0').trim_end_matches('.'));
    }
    Digest::of(String::from_iter(
        entities::decode(value).split_whitespace(),
    ))
}
