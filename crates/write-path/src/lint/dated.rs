//! Finds a record that is like another and close to it in time.

use std::{
    collections::{BTreeMap, HashMap},
    hash::Hash,
};

use jiff::{ToSpan as _, civil::Date};

/// Two records this many days apart, or fewer, are not of a weekly series.
pub(super) const WITHIN_A_WEEK: i32 = 5;
/// Nor of a monthly one, which February and a weekend may bring down to 25 days.
pub(super) const WITHIN_A_MONTH: i32 = 24;

/// The names of records, by what they have in common and by their day.
pub(super) struct Dated<K>(HashMap<K, BTreeMap<Date, String>>);

impl<K: Hash + Eq> Dated<K> {
    pub fn new() -> Self {
        Self(HashMap::new())
    }

    pub fn insert(&mut self, key: K, day: Date, name: String) {
        self.0.entry(key).or_default().entry(day).or_insert(name);
    }

    pub fn near(&self, key: &K, day: Date, days: i32) -> Option<&str> {
        let around = day.saturating_sub(days.days())..=day.saturating_add(days.days());
        let (_, name) = self.0.get(key)?.range(around).next()?;
        Some(name)
    }
}
