//! TOML as JSON values that remember their line.

use serde_json::Value;
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use crate::typography::mistake_at;

const WINDOWS_PATH: &str =
    "a backslash between double quotes is an escape; put a Windows path in single quotes";

/// The text is not TOML.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message} at line {line}")]
#[non_exhaustive]
pub struct SyntaxError {
    /// What is wrong.
    pub message: String,
    /// The line, from 1.
    pub line: usize,
}

impl SyntaxError {
    fn at(text: &str, offset: usize, message: &str) -> Self {
        let before = text.bytes().take(offset);
        Self {
            message: message.to_owned(),
            line: 1 + before.filter(|byte| *byte == b'\n').count(),
        }
    }
}

/// A TOML document. Its dates are strings.
#[derive(Debug)]
pub struct Document<'a> {
    /// The offset of each line feed, since a reader may ask for the line of every key.
    breaks: Vec<usize>,
    tree: Spanned<DeValue<'a>>,
    value: Value,
}

impl<'a> Document<'a> {
    /// Parses a text.
    pub fn parse(text: &'a str) -> Result<Self, SyntaxError> {
        let located = |error: toml::de::Error| {
            let offset = error.span().map_or(0, |span| span.start);
            let message = likely_cause(text, offset).unwrap_or(error.message());
            SyntaxError::at(text, offset, message)
        };

        let table = DeTable::parse(text).map_err(located)?;
        let tree = Spanned::new(table.span(), DeValue::Table(table.into_inner()));
        if let Some(offset) = mangled_path(text, &tree) {
            return Err(SyntaxError::at(text, offset, WINDOWS_PATH));
        }

        let table = text.parse().map_err(located)?;
        Ok(Self {
            breaks: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
            tree,
            value: to_json(toml::Value::Table(table)),
        })
    }

    /// The value, an object.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The line of the value at a path of keys and indices, or of the nearest value above it.
    pub fn line(&self, path: &[impl AsRef<str>]) -> usize {
        let mut value = &self.tree;
        for step in path {
            let Some(next) = child(value.get_ref(), step.as_ref()) else {
                break;
            };
            value = next;
        }
        1 + self.breaks.partition_point(|at| *at < value.span().start)
    }
}

/// The parser stops at a slip, or a little after it in the same line.
fn child<'a, 'i>(value: &'a DeValue<'i>, step: &str) -> Option<&'a Spanned<DeValue<'i>>> {
    match value {
        DeValue::Array(_) => value.get(step.parse::<usize>().ok()?),
        _ => value.get(step),
    }
}

/// The parser stops at a mistake, or a little after it in the same line, and says only what it
/// expected. `lang = fr` gives "a text needs quotes around it".
fn likely_cause(text: &str, offset: usize) -> Option<&'static str> {
    let (head, rest) = text.split_at_checked(offset)?;
    let before = head.rsplit('\n').next()?;
    let line = text.get(offset - before.len()..)?.trim_ascii_start();

    let typographic = mistake_at(rest)
        .or_else(|| mistake_at(line))
        .or_else(|| mistake_in_key(line));
    if typographic.is_some() {
        typographic
    } else if is_in_escape(before) {
        Some(WINDOWS_PATH)
    } else if before.trim_end().ends_with('=') && is_bare_text(rest) {
        Some("a text needs quotes around it")
    } else if line.starts_with("//") || line.starts_with(';') {
        Some("a comment begins with `#`")
    } else {
        None
    }
}

/// Such as a no-break space between a key and its `=`.
fn mistake_in_key(line: &str) -> Option<&'static str> {
    let (key, _) = line.split_once(['=', '\n'])?;
    mistake_at(key.trim_start_matches(|c: char| c.is_ascii()))
}

/// Whether the line so far ends inside an escape, as `store = "C:\Us` does.
fn is_in_escape(before: &str) -> bool {
    let before_word = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric());
    before.contains('"') && before_word.ends_with('\\')
}

/// `fr` is. `True` is not: it is a misspelt boolean, which the parser names well.
fn is_bare_text(value: &str) -> bool {
    let word = value.split(|c: char| !c.is_ascii_alphabetic()).next();
    let word = word.unwrap_or_default().to_ascii_lowercase();
    !matches!(word.as_str(), "" | "true" | "false")
}

/// Where a path such as `"C:\temp\new.db"` stands. It is valid TOML, and holds a tab and a line
/// feed.
fn mangled_path(text: &str, value: &Spanned<DeValue<'_>>) -> Option<usize> {
    match value.get_ref() {
        DeValue::Table(table) => table.values().find_map(|value| mangled_path(text, value)),
        DeValue::Array(items) => items.iter().find_map(|value| mangled_path(text, value)),
        _ => match text.get(value.span())?.as_bytes() {
            [b'"', b'A'..=b'Z' | b'a'..=b'z', b':', b'\\', escape, ..]
            | [b'"', b'.', b'.', b'\\', escape, ..]
            | [b'"', b'.', b'\\', escape, ..] => {
                b"befnrt".contains(escape).then(|| value.span().start)
            }
            _ => None,
        },
    }
}

fn to_json(value: toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(truth) => truth.into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(to_json).collect(),
        toml::Value::Table(table) => table
            .into_iter()
            .map(|(key, value)| (key, to_json(value)))
            .collect(),
    }
}
