//! A list of criteria in YAML or TOML front matter. Other keys matter only for the paths that they
//! name.

use gate_values::answer;
use serde_json::{Map, Value};

use super::{
    Criterion,
    fields::{Field, field},
    item, json,
    titles::{Topic, topic},
};

/// A line with its line end, and where it starts in the brief.
struct Line<'a> {
    offset: usize,
    text: &'a str,
}

/// The criteria, and the offset of the body.
pub(super) fn read(text: &str) -> (Vec<Criterion>, usize) {
    let Some((lines, body_offset)) = split(text) else {
        return (Vec::new(), 0);
    };

    let mut criteria = Vec::new();
    // A key is at the margin, and its value goes on up to the next one.
    for entry in lines.chunk_by(|_, next| !next.text.starts_with(char::is_alphabetic)) {
        if let [first, below @ ..] = entry
            && let Some((key, inline)) = first.text.split_once([':', '='])
            && topic(&json::spaced_key(key)) == Some(Topic::Criteria)
        {
            criteria.extend(list(inline, below, text));
        }
    }
    (criteria, body_offset)
}

/// The lines between the fences, and the offset after the second. `---` over `title: x` opens front
/// matter, and `---` over `# Title` is a rule.
fn split(text: &str) -> Option<(Vec<Line<'_>>, usize)> {
    let mut lines = text.split_inclusive('\n');
    let opening = lines.next()?;
    let fence = opening.trim_end();
    let first = lines.clone().next()?;
    if !matches!(fence, "---" | "+++") || !first.contains([':', '=']) || first.starts_with('#') {
        return None;
    }

    let mut inside = Vec::new();
    let mut offset = opening.len();
    for text in lines {
        if text.trim_end() == fence {
            return Some((inside, offset + text.len()));
        }
        inside.push(Line { offset, text });
        offset += text.len();
    }
    None
}

/// The value of one key: `["a", "b"]`, `[a, b]`, or `- a` over `- b` on the lines below.
fn list(inline: &str, below: &[Line], brief: &str) -> Vec<Criterion> {
    let mut whole = inline.to_owned();
    whole.extend(below.iter().map(|line| line.text));
    if let Some(list) = answer::whole(&whole) {
        return json::list(&list, brief);
    }

    if let Some(unquoted) = inline.trim().strip_prefix('[') {
        let list = unquoted.trim_end_matches(']').split(',').collect();
        return json::list(&list, brief);
    }

    below
        .chunk_by(|_, next| !next.text.trim_start().starts_with("- "))
        .filter_map(criterion)
        .collect()
}

/// One item of a block list. `- text: It retries` is a mapping, and `- speed: under 2 s` is a
/// sentence, since `speed` is no known field.
fn criterion(item: &[Line]) -> Option<Criterion> {
    let first = item.first()?;
    let lines: Vec<&str> = item
        .iter()
        .map(|line| line.text.trim().trim_start_matches("- "))
        .filter(|line| !line.starts_with('#'))
        .collect();

    let value = match lines.first().and_then(|line| key_and_value(line)) {
        Some((key, _)) if field(key) != Field::Unknown => mapping(&lines),
        _ => scalar(&lines),
    };
    let span = first.offset..first.offset + first.text.len();
    Criterion::new(item::readings(&value), &span)
}

fn mapping(lines: &[&str]) -> Value {
    let mut fields = Map::new();
    for entry in lines.chunk_by(|_, next| key_and_value(next).is_none()) {
        if let [first, below @ ..] = entry
            && let Some((key, inline)) = key_and_value(first)
        {
            fields.insert(key.to_owned(), scalar(&[&[inline], below].concat()));
        }
    }
    Value::Object(fields)
}

/// `given: a user` has a key. `Note: a user` and `https://example.org` have none.
fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let is_key =
        key.starts_with(char::is_lowercase) && key.chars().all(|c| c.is_alphanumeric() || c == '_');
    (is_key && (value.is_empty() || value.starts_with(' '))).then_some((key, value))
}

/// The lines as one text, without its quotes or the `>` or `|` that begins a block.
fn scalar(lines: &[&str]) -> Value {
    let lines = lines.iter().map(|line| line.trim());
    let lines = lines.filter(|line| !matches!(*line, ">" | ">-" | "|" | "|-"));
    let text = Vec::from_iter(lines).join(" ");

    let within = |quote| text.trim().strip_prefix(quote)?.strip_suffix(quote);
    let unquoted = within('"').or_else(|| within('\'')).unwrap_or(&text);
    unquoted.replace("\\\"", "\"").into()
}
