//! The plan's `brief_echo` block.

use gate_core::GateError;
use gate_values::answer::{self, Missing};
use serde_json::Value;

use crate::brief::{as_list, bare_key, sentence};

pub(crate) const KEY: &str = "brief_echo";
const MOST_ITEMS: usize = 1000;
const MOST_BYTES: usize = 1 << 20;

const FILES: &str = "referenced_files";
const SYMBOLS: &str = "symbols";
const CRITERIA: &str = "acceptance_criteria";

pub(crate) struct Echo {
    pub(crate) files: Vec<String>,
    pub(crate) symbols: Vec<String>,
    pub(crate) criteria: Vec<String>,
    /// Where the plan has it.
    pub(crate) offset: usize,
}

impl Echo {
    pub(crate) fn read(plan: &str) -> Result<Self, Missing> {
        let block = answer::find(plan, KEY, &has_a_list)?;
        Ok(Self {
            files: items(&block.value, FILES, name),
            symbols: items(&block.value, SYMBOLS, name),
            criteria: items(&block.value, CRITERIA, criterion),
            offset: block.offset,
        })
    }

    pub(crate) fn check_limits(&self, plan_name: &str) -> Result<(), GateError> {
        for (key, list) in [
            (FILES, &self.files),
            (SYMBOLS, &self.symbols),
            (CRITERIA, &self.criteria),
        ] {
            let bytes: usize = list.iter().map(String::len).sum();
            if list.len() > MOST_ITEMS || bytes > MOST_BYTES {
                return Err(GateError::Limit(format!(
                    "{plan_name}: `{key}` of the {KEY} block has more than {MOST_ITEMS} items or \
                     1 MiB"
                )));
            }
        }
        Ok(())
    }
}

/// A JSON Schema of the block has the same keys, with objects under them.
fn has_a_list(block: &Value) -> bool {
    let is_list = |key| get(block, key).is_some_and(Value::is_array);
    is_list(FILES) || is_list(SYMBOLS) || is_list(CRITERIA)
}

/// The key may have another case or punctuation, as `acceptanceCriteria` has.
fn get<'a>(block: &'a Value, wanted: &str) -> Option<&'a Value> {
    let fields = block.as_object()?;
    if let Some(value) = fields.get(wanted) {
        return Some(value);
    }
    let is_usual = |key: &str| [FILES, SYMBOLS, CRITERIA].contains(&key);
    let mut others = fields.iter().filter(|(key, _)| !is_usual(key));
    let (_, value) = others.find(|(key, _)| bare_key(key) == bare_key(wanted))?;
    Some(value)
}

fn items(block: &Value, key: &str, text_of: fn(&Value) -> String) -> Vec<String> {
    let items = get(block, key).map(as_list).unwrap_or_default();
    let texts = items.iter().map(text_of);
    texts.filter(|text| !is_placeholder(text)).collect()
}

/// `"a.rs"` and `{"path": "a.rs", "why": "…"}` both give `a.rs`.
fn name(item: &Value) -> String {
    let named = item.get("path").or(item.get("file")).or(item.get("name"));
    sentence(named.unwrap_or(item))
}

/// `{"id": 2}` cites a criterion, and `{"id": 2, "text": "…"}` quotes it.
fn criterion(item: &Value) -> String {
    match item.get("id") {
        Some(id) if item.as_object().is_some_and(|fields| fields.len() == 1) => sentence(id),
        _ => sentence(item),
    }
}

/// What a model writes where it should leave a list empty.
fn is_placeholder(item: &str) -> bool {
    let item = item.trim();
    item.is_empty() || item.eq_ignore_ascii_case("none") || item.eq_ignore_ascii_case("n/a")
}
