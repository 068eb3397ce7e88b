//! Any event in words, also one of a type that this version does not know.

use serde_json::Value;

use super::Contents;
use crate::{
    entry::{Entry, file_name},
    page::{Cell, Style::*, Table},
    words,
};

const LONGEST_VALUE: usize = 400;
/// Fields that only a program needs. They stay in the exact records.
const PLUMBING: &str = "type stream atomsSeen dutiesSeen dossier seed content cwd definition embedding format grantable \
    input inputs key probe producer projectId run sessionId stageId suggestions tier trials uncovered vectors";
/// Fields that hold one of a few fixed words.
const KEYWORDS: &str = "action cause duty outcome reason result ruling scope tcd toolName verdict";
const SHARES: &str = "bar criticalAccuracy documentAccuracy fieldAccuracy lowerBound";
const AMOUNTS: &str = "totalCredit totalDebit";

pub(super) fn table(pack: &Contents<'_>, is_shown: impl Fn(&Entry) -> bool) -> Table {
    let row = |entry: &Entry| {
        [
            pack.when(entry),
            Strong.of(words::event(entry.kind(), pack.lang)).into(),
            details(entry, pack),
        ]
    };
    let head = pack
        .lang
        .pick("When|What happened|Details", "Date|Événement|Détails");
    Table::new(
        head,
        pack.entries.iter().filter(|entry| is_shown(entry)).map(row),
    )
}

pub(super) fn details(entry: &Entry, pack: &Contents<'_>) -> Cell {
    // These repeat, in the gate's English, what another field or record says.
    let is_echo = |name: &str| {
        name == "reason"
            && (entry.kind() == "WorkflowPausedEvent"
                || entry.text("/reason").starts_with("approver:"))
    };
    let fields = entry
        .event
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(name, _)| !is_among(name, PLUMBING) && !is_echo(name));
    Plain
        .of(Vec::from_iter(fields.filter_map(|(name, value)| field(name, value, pack))).join(" · "))
        .into()
}

pub(super) fn field(name: &str, value: &Value, pack: &Contents<'_>) -> Option<String> {
    let whole = Some(shown(name, value, pack)).filter(|text| !text.is_empty())?;
    let text = gate_core::shortened(&whole, LONGEST_VALUE);
    Some(words::pair(
        words::field(name, pack.lang).unwrap_or(name),
        text,
        pack.lang,
    ))
}

fn shown(name: &str, value: &Value, pack: &Contents<'_>) -> String {
    let lang = pack.lang;
    match value {
        Value::Null => String::new(),
        Value::Bool(is_so) => words::value(if *is_so { "true" } else { "false" }, lang).to_owned(),
        Value::Number(number) => match number.as_f64().filter(|_| is_among(name, SHARES)) {
            // Rounding up would show a bar as reached.
            Some(share) => lang.number(gate_values::stats::percentage(share)) + "\u{a0}%",
            None => lang.number(number),
        },
        Value::String(text) if is_among(name, KEYWORDS) => words::value(text, lang).to_owned(),
        Value::String(text) if is_among(name, AMOUNTS) => lang.number(text),
        Value::String(text) if is_among(name, "workflow filed name prepared") => {
            file_name(text).to_owned()
        }
        Value::String(text) if name == "gate" => words::gate(text, lang).to_owned(),
        Value::String(text) => match (text.parse::<gate_core::Digest>(), text.parse()) {
            (Ok(digest), _) => digest.short(12) + "…",
            (_, Ok(at)) => pack.time(at),
            _ => text.clone(),
        },
        Value::Array(items) => {
            Vec::from_iter(items.iter().map(|item| shown(name, item, pack))).join(", ")
        }
        Value::Object(fields) => {
            let fields = fields.iter().filter(|(name, _)| !is_among(name, PLUMBING));
            format!(
                "({})",
                Vec::from_iter(fields.filter_map(|(name, value)| field(name, value, pack)))
                    .join(", ")
            )
        }
    }
}

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known == name)
}
