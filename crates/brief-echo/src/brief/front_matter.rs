//! Criteria in YAML or TOML front matter, or in a brief that is all YAML.

use gate_values::toml;
use serde_json::Value;

use super::{
    Criterion, Malformed, json,
    titles::{Topic, topic},
    yaml,
};

/// The criteria, and the offset of the body. Front matter that has no criteria is not parsed, so
/// its faults do not matter.
pub(super) fn read(text: &str) -> Result<(Vec<Criterion>, usize), Malformed> {
    let Some((inside, body_offset)) = split(text) else {
        return Ok((Vec::new(), 0));
    };
    if !keys(inside).any(announces_criteria) {
        return Ok((Vec::new(), body_offset));
    }

    let parsed = if text.starts_with('+') {
        read_toml(inside)
    } else {
        yaml::read(inside)
    };
    let value = parsed.map_err(|mut error| {
        // The opening fence.
        error.line += 1;
        error
    })?;
    Ok((json::under(&value, Topic::Criteria, text), body_offset))
}

/// `acceptance_criteria:` over a list is YAML, and `Acceptance criteria:` over one is prose.
pub(super) fn is_all_yaml(text: &str) -> bool {
    let is_key = |key: &str| key.starts_with(char::is_lowercase) && !key.contains(' ');
    let is_at_margin = |line: &&str| line.starts_with(|c: char| !c.is_whitespace() && c != '#');

    let mut lines = text.lines().filter(is_at_margin);
    let has_only_keys = lines.all(|line| {
        line.starts_with('-') || line.split_once(':').is_some_and(|(key, _)| is_key(key))
    });
    has_only_keys
        && split(text).is_none()
        && keys(text).any(|key| is_key(key) && announces_criteria(key))
}

/// What is between the fences, and the offset after the second. `---` over `title: x` opens front
/// matter, and `---` over `# Title` is a rule.
fn split(text: &str) -> Option<(&str, usize)> {
    let mut lines = text.split_inclusive('\n');
    let opening = lines.next()?;
    let fence = opening.trim_end();
    if !matches!(fence, "---" | "+++") {
        return None;
    }
    let is_blank_or_comment = |line: &&str| line.trim().is_empty() || line.starts_with('#');
    let first = lines.clone().find(|line| !is_blank_or_comment(line))?;
    let is_right_below = lines.clone().next() == Some(first);
    if !first.contains([':', '=']) || !is_right_below && !first.starts_with(char::is_lowercase) {
        return None;
    }

    let mut offset = opening.len();
    for line in lines {
        if line.trim_end() == fence {
            return Some((text.get(opening.len()..offset)?, offset + line.len()));
        }
        offset += line.len();
    }
    None
}

fn keys(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let line = line.trim_start_matches([' ', '-', '[']);
        Some(line.split_once([':', '=', ']'])?.0.trim())
    })
}

fn announces_criteria(key: &str) -> bool {
    !key.starts_with('#') && topic(&json::spaced_key(key)) == Some(Topic::Criteria)
}

fn read_toml(text: &str) -> Result<Value, Malformed> {
    let document = toml::Document::parse(text).map_err(|error| Malformed {
        language: "TOML",
        line: error.line,
        cause: error.message,
    })?;
    Ok(document.value().clone())
}
