use std::collections::HashMap;

use gate_core::{Lang, say};
use gate_events::summaries::{Anchor, ExtractedField};
use serde_json::Value;

use crate::{MarkedValue, Sourcing, file_name};

/// What the checks of one draft found of its values.
#[derive(Debug, Clone, Default)]
pub struct Anchors {
    /// By document, name and value: where it is, or `None` if a check did not find it.
    places: HashMap<[String; 3], Option<String>>,
}

impl Anchors {
    /// Adds a checked value. One that any check missed stays missed.
    pub(crate) fn add(&mut self, field: &ExtractedField, lang: Lang) {
        let document = field.details.get("draft").and_then(Value::as_str);
        let (Some(document), Some(value)) = (document, field.value.as_str()) else {
            return;
        };

        // A later operation may move a line, so a line's value is known by what it is.
        let is_index = |part: &&str| part.parse::<usize>().is_ok();
        let parts: Vec<&str> = field.name.split('.').filter(|p| !is_index(p)).collect();
        let key = [document.to_owned(), parts.join("."), value.to_owned()];

        match field.anchor.as_ref().filter(|_| field.anchored) {
            Some(anchor) => {
                self.places.entry(key).or_insert(Some(place(anchor, lang)));
            }
            None => {
                self.places.insert(key, None);
            }
        }
    }

    /// Marks a value, if a check looked for exactly `claimed` under this name in this document. A
    /// line's value is named without its index, as in `lines.amount`.
    pub fn mark(&self, value: &mut MarkedValue, document: &str, name: &str, claimed: &str) {
        let key = [document, name, claimed].map(str::to_owned);
        if let Some(place) = self.places.get(&key) {
            value.source.clone_from(place);
            value.sourcing = match place {
                Some(_) => Sourcing::Anchored,
                None => Sourcing::NotFound,
            };
        }
    }
}

fn place(anchor: &Anchor, lang: Lang) -> String {
    let detail = |key: &str| anchor.details.get(key);
    let source = detail("source").and_then(Value::as_str).unwrap_or_default();
    let mut parts = vec![file_name(source).to_owned()];

    if let Some(page) = detail("page").and_then(Value::as_u64) {
        parts.push(format!("page {page}"));
    } else if let Some(line) = detail("line").and_then(Value::as_u64) {
        parts.push(say!(lang, "line {line}", "ligne {line}"));
    }
    if detail("evidence").and_then(Value::as_str) == Some("ocr") {
        parts.push(say!(lang, "by OCR", "par OCR"));
    }
    parts.join(", ")
}
