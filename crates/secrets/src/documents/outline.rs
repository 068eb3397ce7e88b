//! JSON, YAML, TOML and INI: the whole value of a key that is named like a secret.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;

use super::compiled;
use crate::is_secret_name;

const QUOTED: &str = r#""((?:[^"\\\n]|\\.)*)"|'((?:[^'\n]|'')*)'"#;

/// In each, the first group is a name, and the next that matches is its value.
static ENTRIES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        // A key in quotes or in braces, with a text, a number or a flat list; then with a flat object.
        format!(r#"(?:["']|[{{,] *)([\w.-]+)["']?\s*[:=]\s*(?:{QUOTED}|(\d[\w.-]*)|\[([^\[\]{{}}]*)\])"#),
        r#"["']([\w.-]+)["']\s*:\s*\{([^{}]*)\}"#.to_owned(),
        // `name: DB_PASSWORD`, and then `value: X`.
        format!(r#"(?:name|key)["']?: *["']?([\w.-]+)["']?[\s,]+["']?value["']?: *(?:{QUOTED}|([^\r\n]+))"#),
    ]
    .map(|pattern| compiled(&pattern))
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

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for entry in ENTRIES
        .iter()
        .flat_map(|entries| entries.captures_iter(text))
    {
        let mut groups = entry.iter().skip(1).flatten();
        if groups
            .next()
            .is_some_and(|name| is_secret_name(name.as_str()))
        {
            found.extend(groups.next().map(|value| value.range()));
        }
    }
    let mut done = 0;
    for line in LINE.captures_iter(text) {
        let (Some(whole), Some(margin), Some(name)) = (line.get(0), line.get(1), line.get(2))
        else {
            continue;
        };
        if whole.start() < done || !is_secret_name(name.as_str()) {
            continue;
        }
        let value = match line.get(6) {
            Some(_) => block(text, whole.end(), margin.len()),
            None => line
                .iter()
                .skip(3)
                .flatten()
                .next()
                .map(|value| value.range()),
        };
        done = value.as_ref().map_or(done, |value| value.end);
        found.extend(value);
    }
    found
}

/// The lines after `from` that are indented beyond a margin, or are items of a list at that margin.
fn block(text: &str, from: usize, margin: usize) -> Option<Range<usize>> {
    let (mut at, mut found) = (from, None::<Range<usize>>);
    for line in text.get(from..)?.split_inclusive('\n') {
        let (indent, content) = (line.len() - line.trim_start().len(), line.trim());
        if !content.is_empty() {
            if indent < margin || indent == margin && !content.starts_with("- ") {
                break;
            }
            found =
                Some(found.map_or(at + indent, |found| found.start)..at + indent + content.len());
        }
        at += line.len();
    }
    found
}
