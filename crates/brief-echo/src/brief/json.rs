//! A brief in JSON: an analysis, or an issue that was exported.

use serde_json::Value;

use super::{
    Brief, Criterion, Format, fields, ids, item, markdown,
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
pub(super) fn under(value: &Value, wanted: Topic, text: &str) -> Vec<Criterion> {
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
fn list(value: &Value, text: &str) -> Vec<Criterion> {
    let mut criteria = Vec::new();
    match value {
        Value::String(lines) => return in_markdown(&format!("# Criteria\n{lines}"), text),
        Value::Array(items) => criteria.extend(items.iter().filter_map(criterion)),
        Value::Object(groups) => {
            for (key, items) in groups {
                let found = as_list(items).iter().filter_map(criterion);
                criteria.extend(found.map(|one| one.or_id(ids::alone(key))));
            }
        }
        _ => {}
    }
    locate(criteria, text)
}

fn criterion(item: &Value) -> Option<Criterion> {
    let criterion = Criterion::new(item::readings(item), &(0..0))?;
    let mut keys = item.as_object().into_iter().flatten();
    let id = match keys.find(|(key, _)| fields::is_id(key)) {
        Some((_, Value::String(id))) => Some(id.trim().to_owned()),
        Some((_, Value::Number(id))) => Some(id.to_string()),
        _ => None,
    };
    Some(criterion.with_id(id.as_deref()))
}

/// The items of a list. Any other value is a list of one.
pub(crate) fn as_list(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        one => std::slice::from_ref(one),
    }
}

fn in_markdown(markdown: &str, text: &str) -> Vec<Criterion> {
    let (_, criteria) = markdown::read(markdown, 0, false);
    locate(criteria, text)
}

/// Parsed values have no positions. So each criterion is looked for after the one before it, by its
/// words up to the first escape, or else by fewer of them.
fn locate(mut criteria: Vec<Criterion>, text: &str) -> Vec<Criterion> {
    // The brief is searched once for each, and one with more is refused anyway.
    const MOST_LOCATED: usize = 2000;

    let mut from = 0;
    for criterion in &mut criteria {
        criterion.span = 0..0;
    }
    for criterion in criteria.iter_mut().take(MOST_LOCATED) {
        let words = criterion
            .text()
            .split(['"', '\\'])
            .next()
            .unwrap_or_default();
        let first_words = |count: usize| {
            let end = words.match_indices(' ').nth(count - 1);
            words.split_at(end.map_or(words.len(), |(end, _)| end)).0
        };
        let find = |words: &str, from: usize| {
            let start = from + text.get(from..)?.find(words)?;
            Some(start..start + words.len())
        };

        let span = find(words, from)
            .or_else(|| find(words, 0))
            .or_else(|| find(first_words(4), from))
            .or_else(|| find(first_words(2), from))
            .unwrap_or(from..from);
        from = span.end;
        criterion.span = span;
    }
    criteria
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
