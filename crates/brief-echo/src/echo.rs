//! The plan's `brief_echo` block.

use gate_core::GateError;
use gate_values::answer::{self, Missing};
use serde_json::Value;

use crate::brief::{key_of, sentence};

pub(crate) const KEY: &str = "brief_echo";
const MOST_ITEMS: usize = 1000;
const MOST_BYTES: usize = 1 << 20;

pub(crate) struct Echo {
    pub(crate) files: Vec<String>,
    pub(crate) symbols: Vec<String>,
    pub(crate) criteria: Vec<String>,
    /// Where the plan has it.
    pub(crate) offset: usize,
}

const FILES: &str = "referencedfiles";
const SYMBOLS: &str = "symbols";
const CRITERIA: &str = "acceptancecriteria";

pub(crate) fn read(plan: &str) -> Result<Echo, Missing> {
    // A JSON Schema has the same keys, with objects under them.
    let has_a_list = |block: &Value| {
        [FILES, SYMBOLS, CRITERIA]
            .iter()
            .any(|key| list(block, key).is_some_and(Value::is_array))
    };
    let found = answer::find(plan, KEY, &has_a_list)?;
    let name = |item: &Value| {
        item.get("path")
            .or(item.get("file"))
            .or(item.get("name"))
            .map_or_else(|| sentence(item), sentence)
    };
    let items = |key, word: &dyn Fn(&Value) -> String| {
        let all = list(&found.value, key).map_or(&[][..], |list| {
            list.as_array()
                .map_or(std::slice::from_ref(list), Vec::as_slice)
        });
        let is_filler = |item: &String| {
            ["", "none", "n/a"]
                .iter()
                .any(|filler| item.trim().eq_ignore_ascii_case(filler))
        };
        all.iter()
            .map(word)
            .filter(|item| !is_filler(item))
            .collect()
    };
    Ok(Echo {
        files: items(FILES, &name),
        symbols: items(SYMBOLS, &name),
        criteria: items(CRITERIA, &sentence),
        offset: found.offset,
    })
}

fn list<'a>(block: &'a Value, key: &str) -> Option<&'a Value> {
    block
        .as_object()?
        .iter()
        .find(|(name, _)| key_of(name) == key)
        .map(|(_, list)| list)
}

impl Echo {
    pub(crate) fn within_limits(&self, plan_name: &str) -> Result<(), GateError> {
        let lists = [
            ("referenced_files", &self.files),
            ("symbols", &self.symbols),
            ("acceptance_criteria", &self.criteria),
        ];
        let is_over = |list: &[String]| {
            list.len() > MOST_ITEMS || list.iter().map(String::len).sum::<usize>() > MOST_BYTES
        };
        lists.into_iter().find(|(_, list)| is_over(list)).map_or(Ok(()), |(name, _)| {
            Err(GateError::Limit(format!(
                "{plan_name}: `{name}` of the {KEY} block has more than {MOST_ITEMS} items or 1 MiB"
            )))
        })
    }
}
