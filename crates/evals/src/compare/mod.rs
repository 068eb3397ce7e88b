//! Two JSON documents, field by field.

mod field;
mod kinds;
mod lists;
mod meaning;
mod selection;

use std::{cmp::Reverse, collections::BTreeMap};

use gate_core::Text;
use gate_values::DayOrder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use field::is_blank;
pub(crate) use field::{Field, Place, State, is_within};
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
    /// How to read 04/03/2026: `day-first` or `month-first`. Without it, such a date equals only
    /// itself.
    pub dates: Option<Dates>,
    /// What a field holds, as in kinds.lot = "reference": `amount`, `date` or `reference`. Else its
    /// name and shape decide.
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

/// A [`Comparison`], ready for use.
pub(crate) struct Comparer {
    pub(crate) critical: Selection,
    /// Every field that `critical` or `kinds` names.
    pub(crate) named: Selection,
    /// The pointer of the field that says "refused". It is critical, and `false` is the same as no
    /// value.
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

        let mut deepest_first = Vec::from_iter(&comparison.kinds);
        deepest_first.sort_by_key(|(name, _)| Reverse(pointer_of(name).len()));
        let kinds = deepest_first
            .into_iter()
            .map(|(name, kind)| (Selection::new([name]), *kind))
            .collect();

        Self {
            critical: Selection::new(&comparison.critical),
            named: Selection::new(comparison.critical.iter().chain(comparison.kinds.keys())),
            refusal: None,
            kinds,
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
        // Most values are identical, and need no reading.
        expected == actual || meaning::same(expected, actual, self.reading(place), self.order)
    }

    fn reading(&self, place: &Place) -> Reading {
        match self.kinds.iter().find(|(field, _)| field.covers(place)) {
            Some((_, kind)) => Reading::As(*kind),
            None => Reading::of_name(&place.shape),
        }
    }

    /// Every field of either document. With no output, even a field that should be blank is
    /// missing.
    pub(crate) fn fields<'a>(
        &self,
        expected: &'a Value,
        actual: Option<&'a Value>,
    ) -> Vec<Field<'a>> {
        let mut fields = Vec::new();
        self.walk(Some(expected), actual, Place::default(), &mut fields);
        if actual.is_none() {
            for field in &mut fields {
                field.state = State::Missing;
            }
        }
        fields
    }

    /// Why two values that look alike were not found equal, worded to follow a message.
    pub(crate) fn ambiguity(&self, field: &Field<'_>) -> Text {
        if field.state != State::Wrong {
            return Text::english("");
        }
        [field.expected, field.actual]
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .find_map(|text| meaning::ambiguity(text, self.order))
            .unwrap_or(Text::english(""))
    }

    fn walk<'a>(
        &self,
        expected: Option<&'a Value>,
        actual: Option<&'a Value>,
        place: Place,
        out: &mut Vec<Field<'a>>,
    ) {
        let left = expected.filter(|value| self.is_filled(value, &place));
        let right = actual.filter(|value| self.is_filled(value, &place));
        let state = match (left, right) {
            (None, None) if expected.is_none() => return,
            (None, None) => State::Right,
            (Some(Value::Object(_)) | None, Some(Value::Object(_)) | None) => {
                let expected = left.and_then(Value::as_object);
                let actual = right.and_then(Value::as_object);
                return self.walk_objects(expected, actual, &place, out);
            }
            (Some(Value::Array(_)) | None, Some(Value::Array(_)) | None) => {
                return self.walk_lists(items(left), items(right), &place, out);
            }
            // An object or a list that became something else costs all of its fields.
            (Some(Value::Object(_) | Value::Array(_)), Some(_)) => {
                let first = out.len();
                self.walk(expected, None, place, out);
                for field in out.iter_mut().skip(first) {
                    field.state = State::Wrong;
                    field.actual = actual;
                }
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

    fn walk_objects<'a>(
        &self,
        expected: Option<&'a Map<String, Value>>,
        actual: Option<&'a Map<String, Value>>,
        place: &Place,
        out: &mut Vec<Field<'a>>,
    ) {
        for (key, value) in expected.into_iter().flatten() {
            let given = actual.and_then(|actual| actual.get(key));
            self.walk(Some(value), given, place.key(key), out);
        }
        for (key, value) in actual.into_iter().flatten() {
            if !expected.is_some_and(|expected| expected.contains_key(key)) {
                self.walk(None, Some(value), place.key(key), out);
            }
        }
    }

    fn walk_lists<'a>(
        &self,
        expected: &'a [Value],
        actual: &'a [Value],
        place: &Place,
        out: &mut Vec<Field<'a>>,
    ) {
        let pairs = if self.ordered.covers(place) {
            lists::in_order(expected, actual)
        } else {
            lists::by_likeness(expected, actual, self.order)
        };
        for (index, (expected, actual)) in pairs.into_iter().enumerate() {
            self.walk(expected, actual, place.item(index), out);
        }
    }

    /// In the refusal field, `false` is the same as no value.
    fn is_filled(&self, value: &Value, place: &Place) -> bool {
        let is_no_refusal = *value == Value::Bool(false) && self.is_refusal(place);
        !is_blank(value) && !is_no_refusal
    }
}

fn items(list: Option<&Value>) -> &[Value] {
    match list {
        Some(Value::Array(items)) => items,
        _ => &[],
    }
}
