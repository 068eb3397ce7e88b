//! XML and HTML: the elements, attributes and table columns that are named like a secret.

use std::{collections::HashMap, ops::Range, sync::LazyLock};

use regex::{Match, Regex};

use super::{compiled, tables::is_secret_heading};
use crate::is_secret_name;

/// The slash of a closing tag, the name, and the attributes.
static TAG: LazyLock<Regex> =
    LazyLock::new(|| compiled(r#"<(/?)([\w:.-]+)((?:"[^"<]*"|'[^'<]*'|[^<>"'])*)>"#));
/// The name, and the value in double or in single quotes.
static ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| compiled(r#"([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')"#));
/// `<key>password</key><string>X</string>`
static PAIR: LazyLock<Regex> = LazyLock::new(|| {
    compiled(r"(?i)<(?:key|name)>([^<]+)</(?:key|name)>\s*<(?:value|string)>([^<]+)")
});

/// The slash and the name of a table's own tags. HTML lets a cell's closing tag be left out.
static TABLE_TAG: LazyLock<Regex> =
    LazyLock::new(|| compiled(r"(?i-u:<(/?)(table|tr|td|th)\b)[^<>]*>"));

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = in_pairs(text);
    found.extend(in_tags(text));
    found.extend(in_tables(text));
    found
}

fn in_pairs(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for pair in PAIR.captures_iter(text) {
        if let (Some(name), Some(value)) = (pair.get(1), pair.get(2))
            && is_secret_name(name.as_str())
        {
            found.push(value.range());
        }
    }
    found
}

/// The `X` of `<password>X</password>`, `<db password="X"/>` and
/// `<property name="password" value="X"/>`.
fn in_tags(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    // Where the content starts, for each secret element that is open.
    let mut open = HashMap::new();
    for tag in TAG.captures_iter(text) {
        let (Some(whole), Some(rest)) = (tag.get(0), tag.get(3)) else {
            continue;
        };
        let (_, [slash, name, _]) = tag.extract();
        if !slash.is_empty() {
            if let Some(start) = open.remove(name) {
                found.push(start..whole.start());
            }
            continue;
        }

        let attributes = attributes(rest.as_str());
        let is_labelled_secret = attributes
            .iter()
            .any(|(key, value)| is_label(key) && is_secret_name(value.as_str()));
        let is_secret = is_secret_name(name) || is_labelled_secret;

        for (key, value) in attributes {
            if is_secret_name(key) || is_secret && key.eq_ignore_ascii_case("value") {
                found.push(rest.start() + value.start()..rest.start() + value.end());
            }
        }
        if is_secret && !rest.as_str().ends_with('/') {
            open.entry(name).or_insert(whole.end());
        }
    }
    found
}

/// The `X` of `<tr><th>password<tr><td>X`, and of `<tr><td>Password:<td>X`.
fn in_tables(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for rows in tables(text) {
        let is_heading = |cell: &Range<usize>| {
            let words = TAG.replace_all(text.get(cell.clone()).unwrap_or_default(), "");
            is_secret_heading(words.trim().trim_end_matches(':'))
        };

        let mut secret_columns: Vec<usize> = Vec::new();
        for (number, row) in rows.iter().enumerate() {
            let inside = secret_columns.iter().map_while(|at| row.get(*at));
            found.extend(inside.cloned());
            if let [name, value] = row.as_slice()
                && is_heading(name)
            {
                found.push(value.clone());
            }
            if number == 0 {
                let named = row.iter().enumerate().filter(|(_, cell)| is_heading(cell));
                secret_columns.extend(named.map(|(at, _)| at));
            }
        }
    }
    found
}

/// The places of each table's cells, row by row. A table inside another ends it.
fn tables(text: &str) -> Vec<Vec<Vec<Range<usize>>>> {
    let mut tables = Vec::new();
    let mut rows = Vec::new();
    let mut row = Vec::new();
    let mut cell_start = None;
    for tag in TABLE_TAG.captures_iter(text) {
        let whole = tag.get_match();
        let (_, [slash, name]) = tag.extract();
        if let Some(start) = cell_start.take() {
            row.push(start..whole.start());
        }

        let name = name.to_ascii_lowercase();
        if name == "td" || name == "th" {
            cell_start = slash.is_empty().then_some(whole.end());
            continue;
        }
        if !row.is_empty() {
            rows.push(std::mem::take(&mut row));
        }
        if name == "table" {
            tables.push(std::mem::take(&mut rows));
        }
    }
    tables
}

fn attributes(text: &str) -> Vec<(&str, Match<'_>)> {
    let mut attributes = Vec::new();
    for attribute in ATTRIBUTE.captures_iter(text) {
        if let Some(key) = attribute.get(1)
            && let Some(value) = attribute.get(2).or(attribute.get(3))
        {
            attributes.push((key.as_str(), value));
        }
    }
    attributes
}

/// Whether an attribute says what its element holds.
fn is_label(key: &str) -> bool {
    ["name", "key", "id", "type"]
        .iter()
        .any(|label| key.eq_ignore_ascii_case(label))
}
