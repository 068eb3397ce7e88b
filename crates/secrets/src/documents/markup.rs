//! XML and HTML: the elements and attributes that are named like a secret.

use std::{collections::HashMap, ops::Range, sync::LazyLock};

use regex::{Match, Regex};

use super::compiled;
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

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = in_pairs(text);
    found.extend(in_tags(text));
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
