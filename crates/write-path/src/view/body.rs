//! Which keys of a sent object are on the card.

use std::collections::HashSet;

use gate_card::{MarkedValue, Sourcing};
use jiff::tz::TimeZone;
use serde_json::{Map, Value};

use crate::{
    cell::{Cell, cell},
    profile::Layout,
};

#[derive(Clone)]
pub(super) struct Body<'a> {
    sent: &'a Map<String, Value>,
    said: HashSet<&'a str>,
}

impl<'a> Body<'a> {
    pub fn new(sent: &'a Map<String, Value>) -> Self {
        Self {
            sent,
            said: HashSet::new(),
        }
    }

    pub fn get(&self, key: &str) -> Option<&'a Value> {
        self.sent.get(key)
    }

    /// Notes that the card says this key.
    pub fn take(&mut self, key: &str) {
        if let Some((key, _)) = self.sent.get_key_value(key) {
            self.said.insert(key);
        }
    }

    /// Takes the keys that give a field this value, and returns what the first one holds. A key
    /// that gives it another is left: of `{"price_ht": 10, "subprice": 99}`, `subprice` is.
    pub fn take_field(
        &mut self,
        layout: &Layout,
        name: &str,
        shown: &Cell,
        zone: &TimeZone,
    ) -> Option<&'a Value> {
        let field = layout.fields.get(name)?;
        let mut first = None;
        for key in field.sent.iter().chain(&field.keys) {
            if let Some(value) = self.get(key)
                && cell(value, field, zone).is_ok_and(|given| given == *shown)
            {
                self.take(key);
                first.get_or_insert(value);
            }
        }
        first
    }

    /// The keys that were not taken, with their JSON.
    pub fn rest(&self) -> Vec<MarkedValue> {
        let sent = self.sent.iter();
        sent.filter(|(key, _)| !self.said.contains(key.as_str()))
            .map(|(key, value)| unworded(key, value))
            .collect()
    }
}

pub(super) fn unworded(key: &str, value: &Value) -> MarkedValue {
    MarkedValue {
        sourcing: Sourcing::Unworded,
        ..MarkedValue::new(key, value.to_string())
    }
}
