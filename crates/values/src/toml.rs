//! TOML as JSON values that remember their line.

use serde_json::Value;
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use crate::slip;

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
            SyntaxError {
                message: slip(text, offset).unwrap_or(error.message()).to_owned(),
                line: line_at(text, offset),
            }
        };
        let tree = DeTable::parse(text).map_err(located)?;
        if let Some(offset) = tree
            .get_ref()
            .values()
            .find_map(|value| mangled_path(text, value))
        {
            return Err(SyntaxError {
                message: WINDOWS_PATH.to_owned(),
                line: line_at(text, offset),
            });
        }
        let value = to_json(toml::Value::Table(text.parse().map_err(located)?));
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        Ok(Self {
            breaks,
            tree: Spanned::new(tree.span(), DeValue::Table(tree.into_inner())),
            value,
        })
    }

    /// The value, an object.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The line of the value at a path of keys and indices, or of the nearest value above it.
    pub fn line(&self, path: &[impl AsRef<str>]) -> usize {
        let mut value = &self.tree;
        for step in path.iter().map(AsRef::as_ref) {
            let inner = value.get_ref();
            let Some(next) = inner
                .get(step)
                .or_else(|| inner.get(step.parse::<usize>().ok()?))
            else {
                break;
            };
            value = next;
        }
        1 + self.breaks.partition_point(|at| *at < value.span().start)
    }
}

/// The parser stops at a slip, or a little after it in the same line.
fn slip(text: &str, offset: usize) -> Option<&'static str> {
    let (before, rest) = text.split_at_checked(offset)?;
    let before = before.rsplit('\n').next()?;
    let line = text.get(offset - before.len()..)?.trim_ascii_start();
    let word = rest.split(|c: char| !c.is_ascii_alphabetic()).next()?;
    let is_bare = before.trim_end().ends_with('=')
        && !word.is_empty()
        && !["true", "false"]
            .iter()
            .any(|truth| word.eq_ignore_ascii_case(truth));
    let is_escape = before.contains('"')
        && before
            .trim_end_matches(|c: char| c.is_ascii_alphanumeric())
            .ends_with('\\');
    let in_key = || {
        line.get(
            line.find(|c: char| !c.is_ascii())
                .filter(|at| Some(*at) < line.find(['=', '\n']))?..,
        )
    };
    slip::at(rest)
        .or_else(|| slip::at(line))
        .or_else(|| slip::at(in_key()?))
        .or(match () {
            () if is_escape => Some(WINDOWS_PATH),
            () if is_bare => Some("a text needs quotes around it"),
            () if line.starts_with("//") || line.starts_with(';') => {
                Some("a comment begins with `#`")
            }
            () => None,
        })
}

/// Where a path such as `"C:\temp\new.db"` stands. It is valid TOML, and holds a tab and a line feed.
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

fn line_at(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|byte| *byte == b'\n')
        .count()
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
