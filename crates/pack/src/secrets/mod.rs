//! Keeps secrets out: first by leaving out what may hold any, then by masking what looks like one.

mod allowed;
mod markup;
mod outline;
mod shapes;
mod tables;

use std::{borrow::Cow, collections::BTreeSet, fmt};

use gate_values::table;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::entry::Entry;

/// What stands in a secret's place, in any language.
pub(crate) const MASK: &str = "[***]";
/// A shorter value would be found in amounts and ordinary words.
const SHORTEST: usize = 6;

/// Values that must appear nowhere in a pack. What has the shape of a secret is masked without being named here.
#[derive(Clone, Default)]
pub struct Secrets(BTreeSet<String>);

impl Secrets {
    /// The values of the variables whose names suggest a secret, and the passwords inside the others.
    pub fn from_variables(variables: impl IntoIterator<Item = (String, String)>) -> Self {
        let mut secrets = Self::default();
        for (name, value) in variables {
            let name = name.to_ascii_uppercase();
            let has_word = name.split('_').any(|word| ["KEY", "PASS", "SECRET", "TOKEN", "DSN"].contains(&word));
            let is_folder = ["PWD", "OLDPWD"].contains(&name.as_str());
            if has_word || name.starts_with("DOLIBARR_") || shapes::is_secret_name(&name) && !is_folder {
                secrets.add(&value);
            }
            secrets.learn(&value);
        }
        secrets
    }

    /// Adds a value, unless it has fewer than six characters.
    pub fn add(&mut self, value: &str) {
        let value = value.trim();
        if value.chars().count() >= SHORTEST && !value.contains(MASK) {
            let in_url = utf8_percent_encode(value, NON_ALPHANUMERIC).to_string();
            let in_json = Value::from(value).to_string().trim_matches('"').to_owned();
            self.0.extend([value.to_owned(), in_url, in_json]);
        }
    }

    /// A secret that its surroundings give away here may be echoed bare elsewhere. Plain words are not learnt.
    pub(crate) fn learn(&mut self, text: &str) {
        shapes::find(text).filter_map(|place| text.get(place)).for_each(|found| self.add_unless_plain(found));
    }

    fn add_unless_plain(&mut self, found: &str) {
        if found.contains(|c: char| c.is_ascii_digit()) && found.contains(char::is_alphabetic) {
            self.add(found);
        }
    }

    fn learn_value(&mut self, name: &str, value: &Value) {
        match value {
            Value::String(text) if shapes::is_secret_name(name) => self.add_unless_plain(text),
            Value::String(text) => self.learn(text),
            Value::Array(items) => named(name, items).for_each(|(name, item)| self.learn_value(name, item)),
            Value::Object(fields) => fields.iter().for_each(|(name, field)| self.learn_value(name, field)),
            _ => {}
        }
    }

    /// Learns from a record, then drops the parts of it that no pack holds.
    pub(crate) fn admit(&mut self, entry: &mut Entry) {
        self.learn_value("", &entry.event);
        if allowed::reduce(&mut entry.event) {
            entry.exact = None;
        }
    }

    pub(crate) fn mask_entry(&self, entry: &mut Entry) {
        let masked = self.mask_value("", &entry.event);
        // The stored text also has the lookup keys.
        if masked != entry.event || entry.exact.as_ref().is_some_and(|exact| self.is_in(exact)) {
            (entry.event, entry.exact) = (masked, None);
        }
    }

    fn mask_value(&self, name: &str, value: &Value) -> Value {
        match value {
            // A count of verdicts.
            Value::Number(_) if name == "pass" => value.clone(),
            _ if shapes::is_secret_name(name) && !allowed::is_blank(value) => MASK.into(),
            Value::String(text) => self.mask(text).into(),
            Value::Array(items) => named(name, items).map(|(name, item)| self.mask_value(name, item)).collect(),
            Value::Object(fields) => {
                fields.iter().map(|(name, field)| (self.mask(name), self.mask_value(name, field))).collect()
            }
            _ => value.clone(),
        }
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.0.iter().any(|secret| text.contains(secret))
    }

    pub(crate) fn is_in_workbook(&self, bytes: &[u8]) -> bool {
        table::sheets(bytes).unwrap_or_default().iter().any(|sheet| {
            let line = |row: &table::Row| {
                Vec::from_iter(row.cells.iter().map(|cell| cell.replace(['\t', '\n'], " "))).join("\t")
            };
            matches!(self.mask(&Vec::from_iter(sheet.rows.iter().map(line)).join("\n")), Cow::Owned(_))
        })
    }

    /// The text, borrowed if it holds no secret.
    pub(crate) fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let known = self.0.iter().flat_map(|secret| text.match_indices(secret)).map(|(at, it)| at..at + it.len());
        let mut places = Vec::from_iter(known.chain(shapes::find(text)));
        if places.is_empty() {
            return text.into();
        }
        places.sort_by_key(|place| place.start);
        let (mut masked, mut done) = (String::new(), 0);
        for place in places {
            if let Some(before) = text.get(done..place.start) {
                masked.extend([before, MASK]);
            }
            done = done.max(place.end);
        }
        (masked + text.get(done..).unwrap_or_default()).into()
    }
}

/// In a command's arguments, an option names the value that follows it.
fn named<'a>(name: &'a str, items: &'a [Value]) -> impl Iterator<Item = (&'a str, &'a Value)> {
    let option = move |item: &'a Value| item.as_str().filter(|word| word.starts_with('-')).unwrap_or(name);
    std::iter::once(name).chain(items.iter().map(option)).zip(items)
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Secrets").finish_non_exhaustive()
    }
}
