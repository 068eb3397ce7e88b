use serde_json::Value;

use super::{
    Brief, Criterion, item,
    titles::{Topic, topic},
};

pub(super) fn read(analysis: &Value, text: &str) -> Brief {
    let mut brief = Brief {
        criteria: Vec::new(),
        prose: String::new(),
    };
    write_prose(analysis, false, &mut brief.prose);
    for wanted in [Topic::Criteria, Topic::Requirements] {
        if brief.criteria.is_empty() {
            collect(analysis, wanted, text, &mut brief.criteria);
        }
    }
    if brief.criteria.is_empty() {
        // An issue exported as JSON has its Markdown in a string.
        brief.criteria = super::markdown(&brief.prose)
            .into_iter()
            .filter_map(|found| located(found.readings, text))
            .collect();
    }
    brief
}

fn collect(value: &Value, wanted: Topic, text: &str, criteria: &mut Vec<Criterion>) {
    value
        .as_array()
        .into_iter()
        .flatten()
        .for_each(|item| collect(item, wanted, text, criteria));
    for (key, value) in value.as_object().into_iter().flatten() {
        if topic(&spaced(key)) == Some(wanted) {
            list(value, text, criteria)
        } else {
            collect(value, wanted, text, criteria)
        }
    }
}

pub(super) fn list(value: &Value, text: &str, criteria: &mut Vec<Criterion>) {
    match value {
        Value::String(lines) => {
            let listed = super::markdown(&format!("# Criteria\n{lines}"));
            criteria.extend(
                listed
                    .into_iter()
                    .filter_map(|found| located(found.readings, text)),
            );
        }
        Value::Array(items) => criteria.extend(
            items
                .iter()
                .filter_map(|one| located(item::readings(one), text)),
        ),
        Value::Object(groups) => groups.values().for_each(|group| match group {
            Value::Array(_) => list(group, text, criteria),
            one => criteria.extend(located(item::readings(one), text)),
        }),
        _ => {}
    }
}

fn located(readings: Vec<String>, text: &str) -> Option<Criterion> {
    let start = readings.first()?.split(['"', '\\']).next()?;
    let at = text.find(start).unwrap_or(0);
    let span = at..at + start.len();
    Criterion::new(readings, span)
}

/// Strings under a key that speaks of files are set in backticks, so that any name counts as one.
fn write_prose(value: &Value, is_file: bool, prose: &mut String) {
    match value {
        Value::String(text) if is_file && !text.contains('`') => {
            prose.push_str(&format!("`{text}`\n\n"))
        }
        Value::String(text) => prose.push_str(&format!("{text}\n\n")),
        Value::Array(items) => items
            .iter()
            .for_each(|item| write_prose(item, is_file, prose)),
        Value::Object(fields) => {
            for (key, value) in fields {
                prose.push_str(&format!("{key}\n\n"));
                write_prose(
                    value,
                    ["file", "path", "fichier"]
                        .iter()
                        .any(|word| key_of(key).contains(word)),
                    prose,
                );
            }
        }
        _ => {}
    }
}

/// A key without its case or punctuation.
pub(crate) fn key_of(key: &str) -> String {
    key.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// `acceptanceCriteria` as words.
pub(super) fn spaced(key: &str) -> String {
    let before = std::iter::once(' ').chain(key.chars());
    key.chars()
        .zip(before)
        .flat_map(|(this, before)| {
            (this.is_uppercase() && before.is_lowercase())
                .then_some(' ')
                .into_iter()
                .chain([this])
        })
        .collect()
}
