//! JSON, YAML, TOML and INI: the whole value of a key that is named like a secret.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::compiled;
use crate::is_secret_name;

const QUOTED: &str = r#""((?:[^"\\\n]|\\.)*)"|'((?:[^'\n]|'')*)'"#;

/// In each, the first group is a name, and the next that matches is its value.
static ENTRIES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    let key = r#"(?:["']|[{,] *)([\w.-]+)["']?\s*[:=]\s*"#;
    let number = r"(\d[\w.-]*)";
    let flat_list = r"\[([^\[\]{}]*)\]";
    let label = r#"(?:name|key)["']?: *["']?([\w.-]+)["']?[\s,]+"#;
    [
        // `"token": "X"`, `{pin = 1234}` or `"tokens": ["X", "Y"]`.
        compiled(&format!("{key}(?:{QUOTED}|{number}|{flat_list})")),
        // `"credentials": {"user": "X"}`.
        compiled(r#"["']([\w.-]+)["']\s*:\s*\{([^{}]*)\}"#),
        // `name: DB_PASSWORD`, and then `value: X`.
        compiled(&format!(
            r#"{label}["']?value["']?: *(?:{QUOTED}|([^\r\n]+))"#
        )),
    ]
});
/// The margin, the key, and a value in quotes, one that is on the next lines, or a bare one.
static LINE: LazyLock<Regex> = LazyLock::new(|| {
    let value = format!(
        r#"(?:"""((?s:.*?))"""|{QUOTED}|([|>][+\-0-9]*|[\[{{]|)[ \t]*(?:#.*)?\r?$|([^\r\n]+))"#
    );
    compiled(&format!(
        r#"(?m)^([ \t]*(?:- +)?)["']?([\w.-]+)["']?[ \t]*[:=][ \t]*{value}"#
    ))
});

/// The group of [`LINE`] that matches when the value is on the next lines.
const BLOCK_GROUP: usize = 6;

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = in_entries(text);
    found.extend(in_lines(text));
    found
}

fn in_entries(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for entry in ENTRIES
        .iter()
        .flat_map(|pattern| pattern.captures_iter(text))
    {
        let mut groups = entry.iter().skip(1).flatten();
        if let (Some(name), Some(value)) = (groups.next(), groups.next())
            && is_secret_name(name.as_str())
        {
            found.push(value.range());
        }
    }
    found
}

fn in_lines(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for line in LINE.captures_iter(text) {
        let (Some(whole), Some(margin), Some(name)) = (line.get(0), line.get(1), line.get(2))
        else {
            continue;
        };
        let is_in_last_value = found.last().is_some_and(|last| whole.start() < last.end);
        if is_in_last_value || !is_secret_name(name.as_str()) {
            continue;
        }

        if line.get(BLOCK_GROUP).is_some() {
            found.extend(block(text, whole.end(), margin.len()));
        } else if let Some(value) = line.iter().skip(3).flatten().next() {
            found.push(value.range());
        }
    }
    found
}

/// The lines after `from` that are indented beyond a margin, or are items of a list at that margin.
fn block(text: &str, from: usize, margin: usize) -> Option<Range<usize>> {
    let mut found: Option<Range<usize>> = None;
    let mut at = from;
    for line in text.get(from..)?.split_inclusive('\n') {
        let indent = line.len() - line.trim_start().len();
        let content = line.trim();
        let start = at + indent;
        at += line.len();
        if content.is_empty() {
            continue;
        }

        let is_in_block = indent > margin || indent == margin && content.starts_with("- ");
        if !is_in_block {
            break;
        }
        found.get_or_insert(start..start).end = start + content.len();
    }
    found
}
