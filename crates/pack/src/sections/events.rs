//! Any event in words, also one of a type that this version does not know.
//!
//! No conclusion rests on this. A field that has no label is shown under its own name.

use gate_core::{Digest, Text};
use gate_events::{approvals::BY_APPROVER, workflows};
use gate_values::{WordList, stats};
use serde_json::{Map, Value};

use super::Contents;
use crate::{
    entry::{Entry, file_name},
    page::{Cell, Style::*, Table},
    words,
};

const LONGEST_VALUE: usize = 400;
const COLUMNS: [Text; 3] = [
    Text::new("When", "Date"),
    Text::new("What happened", "Événement"),
    Text::new("Details", "Détails"),
];

static HIDDEN: WordList = WordList::new(include_str!("../../data/hidden-fields.txt"));
static KEYWORDS: WordList = WordList::new(include_str!("../../data/keyword-fields.txt"));
static SHARES: WordList = WordList::new(include_str!("../../data/share-fields.txt"));
static AMOUNTS: WordList = WordList::new(include_str!("../../data/amount-fields.txt"));
static PATHS: WordList = WordList::new(include_str!("../../data/path-fields.txt"));

/// A table of the records in some shared streams.
pub(super) fn of_streams(pack: &Contents<'_>, streams: &[&str]) -> Table {
    table(pack, |entry| streams.contains(&entry.raw_stream.as_str()))
}

pub(super) fn table(pack: &Contents<'_>, is_shown: impl Fn(&Entry) -> bool) -> Table {
    let row = |entry: &Entry| {
        [
            pack.when(entry),
            Strong.of(words::event(entry.kind(), pack.lang)).into(),
            details(entry, pack),
        ]
    };
    let rows = pack.entries.iter().filter(|entry| is_shown(entry)).map(row);
    Table::new(COLUMNS, pack.lang, rows)
}

/// An event's fields on one line: `Step: extract · Attempt: 2`.
pub(super) fn details(entry: &Entry, pack: &Contents<'_>) -> Cell {
    let mut fields = entry.event().fields.clone();
    // These reasons repeat, in the gate's English, what another field or record says.
    let reason = fields.get("reason").and_then(Value::as_str);
    if entry.kind() == workflows::PAUSED
        || reason.is_some_and(|reason| reason.starts_with(BY_APPROVER))
    {
        fields.remove("reason");
    }
    Plain.of(labelled(&fields, pack).join(" · ")).into()
}

fn labelled(fields: &Map<String, Value>, pack: &Contents<'_>) -> Vec<String> {
    fields
        .iter()
        .filter(|(name, _)| !HIDDEN.contains(name))
        .filter_map(|(name, value)| field(name, value, pack))
        .collect()
}

/// `Label: value`, unless the value is empty.
pub(super) fn field(name: &str, value: &Value, pack: &Contents<'_>) -> Option<String> {
    let whole = show_value(name, value, pack);
    if whole.is_empty() {
        return None;
    }
    let label = words::field(name, pack.lang).unwrap_or(name);
    let text = gate_core::shortened(&whole, LONGEST_VALUE);
    Some(words::pair(label, text, pack.lang))
}

fn show_value(name: &str, value: &Value, pack: &Contents<'_>) -> String {
    let lang = pack.lang;
    match value {
        Value::Null => String::new(),
        Value::Bool(flag) => words::value(&flag.to_string(), lang).to_owned(),
        Value::Number(number) => match number.as_f64() {
            // It is rounded down, since rounding up would show a bar as reached.
            Some(share) if SHARES.contains(name) => {
                lang.number(stats::percentage(share)) + "\u{a0}%"
            }
            _ => lang.number(number),
        },
        Value::String(text) => show_text(name, text, pack),
        Value::Array(items) => {
            let items: Vec<_> = items
                .iter()
                .map(|item| show_value(name, item, pack))
                .collect();
            items.join(", ")
        }
        Value::Object(fields) => format!("({})", labelled(fields, pack).join(", ")),
    }
}

/// `APPROVED` under `outcome` gives `approved`, and `/srv/ca3.json` under `filed` gives `ca3.json`.
/// Under any name, a digest is cut to 12 digits, and an instant is shown in the month's time zone.
fn show_text(name: &str, text: &str, pack: &Contents<'_>) -> String {
    let lang = pack.lang;
    if KEYWORDS.contains(name) {
        words::value(text, lang).to_owned()
    } else if AMOUNTS.contains(name) {
        lang.number(text)
    } else if PATHS.contains(name) {
        file_name(text).to_owned()
    } else if name == "gate" {
        words::gate(text, lang).to_owned()
    } else if let Ok(digest) = text.parse::<Digest>() {
        digest.short(12) + "…"
    } else if let Ok(at) = text.parse() {
        pack.time(at)
    } else {
        text.to_owned()
    }
}
