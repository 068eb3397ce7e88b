//! A list of criteria in YAML or TOML front matter. Other keys matter only for the paths that they name.

use gate_values::answer;
use serde_json::Value;

use super::{
    Criterion,
    fields::{Field, field},
    item, json,
    titles::{Topic, topic},
};

/// The criteria, and the offset of the body.
pub(super) fn read(text: &str) -> (Vec<Criterion>, usize) {
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len(), line))
    });
    let Some((_, fence)) = lines
        .next()
        .filter(|(_, first)| matches!(first.trim_end(), "---" | "+++"))
    else {
        return (Vec::new(), 0);
    };
    let matter: Vec<(usize, &str)> = lines
        .clone()
        .take_while(|(_, line)| line.trim_end() != fence.trim_end())
        .collect();
    let is_keyed = matter
        .first()
        .is_some_and(|(_, first)| first.contains([':', '=']) && !first.starts_with('#'));
    let Some((at, closing)) = lines.nth(matter.len()).filter(|_| is_keyed) else {
        return (Vec::new(), 0);
    };

    let mut criteria = Vec::new();
    for entry in matter.chunk_by(|_, (_, next)| !next.starts_with(char::is_alphabetic)) {
        let [(_, first), rest @ ..] = entry else {
            continue;
        };
        let Some((_, inline)) = first
            .split_once([':', '='])
            .filter(|(key, _)| topic(&json::spaced(key)) == Some(Topic::Criteria))
        else {
            continue;
        };
        let value: String = [inline]
            .into_iter()
            .chain(rest.iter().map(|(_, line)| *line))
            .collect();
        match (answer::whole(&value), inline.trim().strip_prefix('[')) {
            (Some(list), _) => json::list(&list, text, &mut criteria),
            (None, Some(bare)) => json::list(
                &bare.trim_end_matches(']').split(',').collect(),
                text,
                &mut criteria,
            ),
            (None, None) => criteria.extend(
                rest.chunk_by(|_, (_, next)| !next.trim_start().starts_with("- "))
                    .filter_map(criterion),
            ),
        }
    }
    (criteria, at + closing.len())
}

fn criterion(lines: &[(usize, &str)]) -> Option<Criterion> {
    let (at, first) = lines.first()?;
    let lines = lines
        .iter()
        .map(|(_, line)| line.trim().trim_start_matches("- "))
        .filter(|line| !line.starts_with('#'));
    let lines = Vec::from_iter(lines);
    let is_mapping = lines
        .first()
        .and_then(|line| entry(line))
        .is_some_and(|(key, _)| field(key) != Field::Unknown);
    let value = if is_mapping {
        let pair = |lines: &[&str]| {
            let (first, rest) = lines.split_first()?;
            entry(first).map(|(key, value)| (key.to_owned(), scalar(&[&[value], rest].concat())))
        };
        Value::Object(
            lines
                .chunk_by(|_, next| entry(next).is_none())
                .filter_map(pair)
                .collect(),
        )
    } else {
        scalar(&lines)
    };
    Criterion::new(item::readings(&value), *at..at + first.len())
}

fn entry(line: &str) -> Option<(&str, &str)> {
    let is_key = |key: &str| {
        key.starts_with(char::is_lowercase) && key.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    line.split_once(':')
        .filter(|(key, value)| is_key(key) && (value.is_empty() || value.starts_with(' ')))
}

fn scalar(lines: &[&str]) -> Value {
    let text = Vec::from_iter(
        lines
            .iter()
            .map(|line| line.trim())
            .filter(|line| ![">-", ">", "|", "|-"].contains(line)),
    )
    .join(" ");
    let unquoted = ['"', '\'']
        .into_iter()
        .find_map(|quote| text.trim().strip_prefix(quote)?.strip_suffix(quote));
    unquoted.unwrap_or(&text).replace("\\\"", "\"").into()
}
