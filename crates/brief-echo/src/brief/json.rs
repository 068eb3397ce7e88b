//! A brief in JSON: an analysis, or an issue that was exported.

use serde_json::Value;

use super::{
    Brief, Criterion, Format, item, markdown_criteria,
    titles::{Topic, topic},
};

/// `text` is what `root` was parsed from.
pub(super) fn read(root: &Value, text: &str) -> Brief {
    let mut prose = String::new();
    write_prose(root, false, &mut prose);

    let mut criteria = under(root, Topic::Criteria, text);
    if criteria.is_empty() {
        criteria = under(root, Topic::Requirements, text);
    }
    if criteria.is_empty() {
        // An exported issue has its Markdown in a string.
        criteria = in_markdown(&prose, text);
    }
    Brief {
        format: Format::Other,
        criteria,
        prose,
    }
}

/// The criteria under each key that announces the topic, at any depth.
fn under(value: &Value, wanted: Topic, text: &str) -> Vec<Criterion> {
    let mut criteria = Vec::new();
    match value {
        Value::Array(items) => {
            for item in items {
                criteria.extend(under(item, wanted, text));
            }
        }
        Value::Object(fields) => {
            for (key, value) in fields {
                if topic(&spaced_key(key)) == Some(wanted) {
                    criteria.extend(list(value, text));
                } else {
                    criteria.extend(under(value, wanted, text));
                }
            }
        }
        _ => {}
    }
    criteria
}

/// The criteria of a list, of a string of Markdown, or of an object such as `{"AC1": "…"}` or
/// `{"security": […]}`.
pub(super) fn list(value: &Value, text: &str) -> Vec<Criterion> {
    let criterion = |item: &Value| locate(item::readings(item), text);
    match value {
        Value::String(lines) => in_markdown(&format!("# Criteria\n{lines}"), text),
        Value::Array(items) => items.iter().filter_map(criterion).collect(),
        Value::Object(groups) => groups
            .values()
            .flat_map(as_list)
            .filter_map(criterion)
            .collect(),
        _ => Vec::new(),
    }
}

/// The items of a list. Any other value is a list of one.
pub(crate) fn as_list(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

fn in_markdown(markdown: &str, text: &str) -> Vec<Criterion> {
    markdown_criteria(markdown)
        .into_iter()
        .filter_map(|found| locate(found.readings, text))
        .collect()
}

/// Parsed JSON has no positions, so a criterion is found by its words up to the first escape.
fn locate(readings: Vec<String>, text: &str) -> Option<Criterion> {
    let first = readings.first()?;
    let unescaped = first.split(['"', '\\']).next().unwrap_or_default();
    let start = text.find(unescaped).unwrap_or(0);
    Criterion::new(&readings, &(start..start + unescaped.len()))
}

/// Each key and each string, as a paragraph. Strings under a key that speaks of files are set in
/// backticks, so that any name counts as one: `{"files": ["run"]}` names the file `run`.
fn write_prose(value: &Value, is_file: bool, prose: &mut String) {
    match value {
        Value::String(text) if is_file && !text.contains('`') => prose.extend(["`", text, "`\n\n"]),
        Value::String(text) => prose.extend([text, "\n\n"]),
        Value::Array(items) => {
            for item in items {
                write_prose(item, is_file, prose);
            }
        }
        Value::Object(fields) => {
            for (key, value) in fields {
                prose.extend([key, "\n\n"]);
                write_prose(value, names_files(key), prose);
            }
        }
        _ => {}
    }
}

fn names_files(key: &str) -> bool {
    let key = bare_key(key);
    key.contains("file") || key.contains("path") || key.contains("fichier")
}

/// `Acceptance_Criteria` gives `acceptancecriteria`.
pub(crate) fn bare_key(key: &str) -> String {
    key.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// `acceptanceCriteria` gives `acceptance Criteria`.
pub(super) fn spaced_key(key: &str) -> String {
    let mut spaced = String::with_capacity(key.len());
    for letter in key.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(letter);
    }
    spaced
}
