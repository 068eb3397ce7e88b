//! Two JSON documents, field by field.

mod kinds;
mod lists;
mod meaning;
mod selection;

use std::{cmp::Reverse, collections::BTreeMap, slice};

use gate_values::{DayOrder, json::child};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::words::shown;
pub use kinds::FieldKind;
use kinds::Reading;
pub(crate) use selection::{Selection, names, pointer_of};

/// How two documents are compared.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Comparison {
    /// The fields that matter most, such as `total` or `lines.amount`. If none is named, all do.
    #[serde(deserialize_with = "names")]
    pub critical: Vec<String>,
    /// The lists whose order counts. The items of any other are paired by likeness.
    #[serde(deserialize_with = "names")]
    pub ordered: Vec<String>,
    /// How to read 04/03/2026: `day-first` or `month-first`. Without it, such a date equals only itself.
    pub dates: Option<Dates>,
    /// What a field holds, as in kinds.lot = "reference": `amount`, `date` or `reference`. Else its name and shape decide.
    #[serde(deserialize_with = "kinds::by_field")]
    pub kinds: BTreeMap<String, FieldKind>,
}

/// How to read `04/03/2026`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Dates {
    /// The fourth of March.
    DayFirst,
    /// The third of April.
    MonthFirst,
}

/// What became of a field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    Right,
    Wrong,
    Missing,
    Invented,
}

/// One value of either document.
#[derive(Debug)]
pub(crate) struct Field<'a> {
    pub(crate) place: Place,
    pub(crate) state: State,
    pub(crate) expected: Option<&'a Value>,
    pub(crate) actual: Option<&'a Value>,
}

/// Where a field is. An item is numbered as in the expected list, and an invented one after its end.
#[derive(Debug, Clone, Default)]
pub(crate) struct Place {
    pub(crate) pointer: String,
    /// The pointer without the numbers of items.
    pub(crate) shape: String,
}

impl Place {
    fn key(&self, key: &str) -> Self {
        Self {
            pointer: child(&self.pointer, key),
            shape: child(&self.shape, key),
        }
    }

    fn item(&self, index: usize) -> Self {
        Self {
            pointer: format!("{}/{index}", self.pointer),
            shape: self.shape.clone(),
        }
    }

    /// `lines.amount`, as a setting would name it.
    pub(crate) fn dotted(&self) -> String {
        self.shape.trim_start_matches('/').replace('/', ".")
    }

    /// `lines/0/amount`
    pub(crate) fn name(&self) -> &str {
        self.pointer.strip_prefix('/').unwrap_or("the document")
    }
}

impl Field<'_> {
    /// Neither side has a value.
    pub(crate) fn is_blank(&self) -> bool {
        self.expected.into_iter().chain(self.actual).all(is_blank)
    }

    /// The expected value and the actual one, for a message.
    pub(crate) fn shown(&self) -> [String; 2] {
        [self.expected, self.actual].map(shown)
    }
}

/// A [`Comparison`], ready for use.
pub(crate) struct Comparer {
    pub(crate) critical: Selection,
    /// Every field that `critical` or `kinds` names.
    pub(crate) named: Selection,
    /// The pointer of the field that says "refused". It is critical, and `false` is the same as no value.
    refusal: Option<String>,
    /// The deepest first.
    kinds: Vec<(Selection, FieldKind)>,
    ordered: Selection,
    order: Option<DayOrder>,
}

impl Comparer {
    pub(crate) fn new(comparison: &Comparison) -> Self {
        let order = comparison.dates.map(|dates| match dates {
            Dates::DayFirst => DayOrder::DayFirst,
            Dates::MonthFirst => DayOrder::MonthFirst,
        });
        let mut kinds = Vec::from_iter(&comparison.kinds);
        kinds.sort_by_key(|(name, _)| Reverse(pointer_of(name).len()));
        Self {
            critical: Selection::new(&comparison.critical),
            named: Selection::new(&Vec::from_iter(
                comparison
                    .critical
                    .iter()
                    .chain(comparison.kinds.keys())
                    .cloned(),
            )),
            refusal: None,
            kinds: kinds
                .into_iter()
                .map(|(name, kind)| (Selection::new(slice::from_ref(name)), *kind))
                .collect(),
            ordered: Selection::new(&comparison.ordered),
            order,
        }
    }

    pub(crate) fn with_refusal(self, field: Option<&str>) -> Self {
        Self {
            refusal: field.map(pointer_of),
            ..self
        }
    }

    pub(crate) fn is_critical(&self, field: &Field<'_>) -> bool {
        self.critical.is_empty()
            || self.critical.covers(&field.place)
            || self.is_refusal(&field.place)
    }

    fn is_refusal(&self, place: &Place) -> bool {
        self.refusal.as_ref() == Some(&place.pointer)
    }

    /// Whether two values mean the same, in a field of which nothing is known.
    pub(crate) fn are_alike(&self, one: &Value, other: &Value) -> bool {
        meaning::same(one, other, Reading::ByShape, self.order)
    }

    fn same(&self, expected: &Value, actual: &Value, place: &Place) -> bool {
        let set = || {
            self.kinds
                .iter()
                .find(|(field, _)| field.covers(place))
                .map(|(_, kind)| Reading::As(*kind))
        };
        expected == actual
            || meaning::same(
                expected,
                actual,
                set().unwrap_or_else(|| Reading::of_name(&place.shape)),
                self.order,
            )
    }

    /// Every field of either document. With no output, even a field that should be blank is missing.
    pub(crate) fn fields<'a>(
        &self,
        expected: &'a Value,
        actual: Option<&'a Value>,
    ) -> Vec<Field<'a>> {
        let mut fields = Vec::new();
        self.walk(Some(expected), actual, Place::default(), &mut fields);
        if actual.is_none() {
            fields
                .iter_mut()
                .for_each(|field| field.state = State::Missing);
        }
        fields
    }

    /// Why two values that look alike were not found equal, worded to follow a message.
    pub(crate) fn doubt(&self, field: &Field<'_>) -> &'static str {
        let mut values = field
            .expected
            .into_iter()
            .chain(field.actual)
            .filter(|_| field.state == State::Wrong);
        values
            .find_map(|value| meaning::doubt(value.as_str()?, self.order))
            .unwrap_or_default()
    }

    fn walk<'a>(
        &self,
        expected: Option<&'a Value>,
        actual: Option<&'a Value>,
        place: Place,
        out: &mut Vec<Field<'a>>,
    ) {
        let is_no_refusal = |value: &Value| *value == Value::Bool(false) && self.is_refusal(&place);
        let filled = |value: Option<&'a Value>| {
            value.filter(|value| !is_blank(value) && !is_no_refusal(value))
        };
        let state = match (filled(expected), filled(actual)) {
            (None, None) if expected.is_none() => return,
            (None, None) => State::Right,
            (left @ (Some(Value::Object(_)) | None), right @ (Some(Value::Object(_)) | None)) => {
                let [left, right] = [left, right].map(|side| side.and_then(Value::as_object));
                for (key, value) in left.into_iter().flatten() {
                    self.walk(
                        Some(value),
                        right.and_then(|right| right.get(key)),
                        place.key(key),
                        out,
                    );
                }
                let is_new = |key: &str| left.is_none_or(|left| !left.contains_key(key));
                for (key, value) in right.into_iter().flatten().filter(|(key, _)| is_new(key)) {
                    self.walk(None, Some(value), place.key(key), out);
                }
                return;
            }
            (left @ (Some(Value::Array(_)) | None), right @ (Some(Value::Array(_)) | None)) => {
                let [left, right] = [left, right]
                    .map(|side| side.and_then(Value::as_array).map_or(&[][..], |list| list));
                let pairs = match self.ordered.covers(&place) {
                    true => lists::in_order(left, right),
                    false => lists::by_likeness(left, right, self.order),
                };
                for (index, (left, right)) in pairs.into_iter().enumerate() {
                    self.walk(left, right, place.item(index), out);
                }
                return;
            }
            // A structure that became something else costs all of its fields.
            (Some(Value::Object(_) | Value::Array(_)), Some(_)) => {
                let first = out.len();
                self.walk(expected, None, place, out);
                out.iter_mut()
                    .skip(first)
                    .for_each(|field| (field.state, field.actual) = (State::Wrong, actual));
                return;
            }
            (Some(left), Some(right)) if self.same(left, right, &place) => State::Right,
            (Some(_), Some(_)) => State::Wrong,
            (Some(_), None) => State::Missing,
            (None, Some(_)) => State::Invented,
        };
        out.push(Field {
            place,
            state,
            expected,
            actual,
        });
    }
}

/// All the ways to give no value.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(_) | Value::Number(_) => false,
    }
}
