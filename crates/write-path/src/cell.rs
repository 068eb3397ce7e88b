//! A field's value, without what differs between the sent form and the stored one.

use std::{collections::BTreeMap, fmt};

use gate_values::{Amount, DateError, DecimalMark, entities, read_date};
use jiff::{Timestamp, tz::TimeZone};
use serde_json::{Map, Value};

use crate::{
    profile::{Field, Kind, Layout},
    unknown::{self, Leaves},
};

/// A field's value.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Cell {
    /// An amount, a quantity or a rate.
    Number(Amount),
    /// A code, a text or an ISO day. Empty when unset.
    Text(String),
}

impl Cell {
    /// Zero or the empty text, as its kind has it.
    pub(crate) fn unset(&self) -> &'static Self {
        static ZERO: Cell = Cell::Number(Amount::ZERO);
        static EMPTY: Cell = Cell::Text(String::new());
        match self {
            Self::Number(_) => &ZERO,
            Self::Text(_) => &EMPTY,
        }
    }

    /// Whether it is neither empty nor zero.
    pub fn is_set(&self) -> bool {
        match self {
            Self::Number(number) => !number.is_zero(),
            Self::Text(text) => !text.is_empty(),
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// A record's values by their meaning. A field whose keys are all absent is left out.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cells<'p> {
    /// By the name that the profile gives to each field, such as `total`.
    pub by_name: BTreeMap<&'p str, Cell>,
    /// What a stored record holds under keys that the profile does not know.
    pub(crate) unknown: Leaves,
}

/// A key whose value is not of its field's kind.
#[derive(Debug)]
pub struct Unreadable(pub(crate) String, pub(crate) Cause);

#[derive(Debug, Clone, Copy)]
pub(crate) enum Cause {
    /// A list or an object.
    NotAValue,
    NotANumber,
    NotPositive,
    /// A line has one price with tax and another without.
    SecondPrice,
    NotADate,
    /// Such as `01/02/2025`.
    AmbiguousDate,
    NotAnObject,
    NotAListOfObjects,
}

impl<'p> Cells<'p> {
    /// Reads a record of a snapshot. What is under `lines_at` is read apart.
    pub(crate) fn stored(
        object: &Map<String, Value>,
        layout: &'p Layout,
        lines_at: Option<&str>,
        zone: &TimeZone,
    ) -> Result<Self, Unreadable> {
        let mut cells = Self::read(object, layout, zone, false)?;
        let is_known = |key: &str| layout.knows_stored(key) || lines_at == Some(key);
        cells.unknown = unknown::in_object(object, &is_known);
        Ok(cells)
    }

    /// Reads the body of a write.
    pub(crate) fn sent(
        object: &Map<String, Value>,
        layout: &'p Layout,
        zone: &TimeZone,
    ) -> Result<Self, Unreadable> {
        Self::read(object, layout, zone, true)
    }

    fn read(
        object: &Map<String, Value>,
        layout: &'p Layout,
        zone: &TimeZone,
        sent: bool,
    ) -> Result<Self, Unreadable> {
        let mut cells = BTreeMap::new();
        for (name, field) in &layout.fields {
            let keys = field.sent.iter().filter(|_| sent).chain(&field.keys);
            let present = keys.filter_map(|key| Some((key, value_at(object, key)?)));
            // The first key that is not null counts.
            if let Some((key, value)) = present.min_by_key(|(_, value)| value.is_null()) {
                let cell =
                    cell(value, field, zone).map_err(|cause| Unreadable(key.clone(), cause))?;
                cells.insert(name.as_str(), cell);
            }
        }
        Ok(Self {
            by_name: cells,
            unknown: Leaves::new(),
        })
    }

    /// The code, text or day. It is empty if the field is absent or unset.
    pub fn text(&self, name: &str) -> &str {
        match self.by_name.get(name) {
            Some(Cell::Text(text)) => text,
            _ => "",
        }
    }

    /// The number, if the field is there.
    pub fn number(&self, name: &str) -> Option<&Amount> {
        match self.by_name.get(name) {
            Some(Cell::Number(number)) => Some(number),
            _ => None,
        }
    }

    /// The number, or zero.
    pub fn amount(&self, name: &str) -> Amount {
        self.number(name).cloned().unwrap_or_default()
    }

    /// Whether the field is there, and is neither empty nor zero.
    pub fn is_set(&self, name: &str) -> bool {
        self.by_name.get(name).is_some_and(Cell::is_set)
    }

    /// Whether the field holds one of these codes.
    pub(crate) fn is(&self, name: &str, codes: &[String]) -> bool {
        self.by_name.contains_key(name)
            && codes.iter().any(|listed| code(listed) == self.text(name))
    }

    /// The fields that differ from a later state of the same record. A key that one of them lacks
    /// counts as unset, or as the field's default.
    pub(crate) fn changes<'a>(
        &'a self,
        later: &'a Self,
        layout: &'p Layout,
    ) -> Vec<(&'p str, &'a Cell, &'a Cell)> {
        let mut changes = Vec::new();
        if self.by_name == later.by_name {
            return changes;
        }
        for (name, field) in layout.fields.iter().filter(|(name, _)| *name != "id") {
            let name = name.as_str();
            let is_telling = |cell: &Cell| cell.is_set() && default(field).as_ref() != Some(cell);
            match (self.by_name.get(name), later.by_name.get(name)) {
                (Some(was), Some(is)) if was != is => changes.push((name, was, is)),
                (Some(was), None) if is_telling(was) => changes.push((name, was, was.unset())),
                (None, Some(is)) if is_telling(is) => changes.push((name, is.unset(), is)),
                _ => {}
            }
        }
        changes
    }

    /// The fields that both records have, with different values.
    pub(crate) fn differences<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'p str, &'a Cell, &'a Cell)> {
        let shared = self
            .by_name
            .iter()
            .filter_map(|(name, cell)| Some((*name, cell, other.by_name.get(name)?)));
        shared.filter(|(name, ours, theirs)| *name != "id" && ours != theirs)
    }
}

/// A key that starts with `/` is a JSON pointer into the record.
fn value_at<'a>(object: &'a Map<String, Value>, key: &str) -> Option<&'a Value> {
    let Some(path) = key.strip_prefix('/') else {
        return object.get(key);
    };
    let (first, rest) = path.split_at_checked(path.find('/').unwrap_or(path.len()))?;
    object.get(first)?.pointer(rest)
}

/// The field's `default`, if it has one that can be read.
pub(crate) fn default(field: &Field) -> Option<Cell> {
    let value = Value::from(field.default.as_deref()?);
    cell(&value, field, &TimeZone::UTC).ok()
}

pub(crate) fn cell(value: &Value, field: &Field, zone: &TimeZone) -> Result<Cell, Cause> {
    let text = match field.kind {
        Kind::Nested => unknown::as_text(value),
        _ => scalar(value).ok_or(Cause::NotAValue)?,
    };
    let text = field.words.get(&text.to_lowercase()).unwrap_or(&text);
    Ok(match field.kind {
        Kind::Code => Cell::Text(code(text).to_owned()),
        Kind::Text | Kind::Nested => Cell::Text(plain(text)),
        Kind::Label => Cell::Text(plain(&plain(text).replace('"', ""))),
        Kind::Compact => Cell::Text(String::from_iter(text.split_whitespace()).to_uppercase()),
        Kind::Amount | Kind::Number if text.is_empty() => Cell::Number(Amount::ZERO),
        Kind::Amount | Kind::Number => Cell::Number(number(text).ok_or(Cause::NotANumber)?),
        Kind::Date => Cell::Text(day(text, zone)?),
    })
}

/// A JSON scalar as text. PHP writes "unset" as `null`, `false` or `[]`.
pub(crate) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(true) => Some("1".to_owned()),
        Value::Null | Value::Bool(false) => Some(String::new()),
        Value::Array(items) if items.is_empty() => Some(String::new()),
        Value::Array(_) | Value::Object(_) => None,
    }
}

pub(crate) fn is_set(value: &Value) -> bool {
    scalar(value).is_none_or(|text| !code(&text).is_empty())
}

/// `007` and `7` name one record, and `0` names none.
pub(crate) fn code(text: &str) -> &str {
    let whole = text.strip_suffix(".0").unwrap_or(text);
    if whole.bytes().all(|byte| byte.is_ascii_digit()) {
        whole.trim_start_matches('0')
    } else {
        text
    }
}

pub(crate) fn number(text: &str) -> Option<Amount> {
    Amount::plain(text.as_bytes(), DecimalMark::Point)
        .or_else(|| Amount::read(text, Some(DecimalMark::Point)).ok())
}

/// An ISO day, from Unix seconds or from a date as text. It is empty if the field is unset.
pub(crate) fn day(text: &str, zone: &TimeZone) -> Result<String, Cause> {
    let text = code(text);
    if text.is_empty() {
        return Ok(String::new());
    }
    if let Ok(seconds) = text.parse() {
        let instant = Timestamp::from_second(seconds).map_err(|_| Cause::NotADate)?;
        return Ok(zone.to_datetime(instant).date().to_string());
    }
    match read_date(text, None) {
        Ok(date) => Ok(date.to_string()),
        Err(DateError::Ambiguous) => Err(Cause::AmbiguousDate),
        Err(_) => Err(Cause::NotADate),
    }
}

/// The objects under a key, such as an invoice's lines. An unset key holds none.
pub(crate) fn objects<'a>(
    holder: &'a Map<String, Value>,
    key: &str,
) -> Result<Vec<&'a Map<String, Value>>, Unreadable> {
    let Some(list) = holder.get(key).filter(|list| is_set(list)) else {
        return Ok(Vec::new());
    };
    let objects = list
        .as_array()
        .and_then(|items| items.iter().map(Value::as_object).collect());
    objects.ok_or_else(|| Unreadable(key.to_owned(), Cause::NotAListOfObjects))
}

/// Undoes what an ERP does to the text that it stores: `R&amp;D<br>2025` gives `R&D 2025`.
fn plain(text: &str) -> String {
    let mut text = text.to_owned();
    if text.contains(['&', '<']) {
        // Twice, since text that was sent escaped is stored escaped again.
        text = entities::decode(&entities::decode(&text)).into_owned();
        for line_break in ["<br>", "<br/>", "<br />"] {
            text = text.replace(line_break, " ");
        }
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
