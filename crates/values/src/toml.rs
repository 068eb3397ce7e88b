//! TOML as JSON values that remember their line.

use serde_json::Value;
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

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
    text: &'a str,
    tree: Spanned<DeValue<'a>>,
    value: Value,
}

impl<'a> Document<'a> {
    /// Parses a text.
    pub fn parse(text: &'a str) -> Result<Self, SyntaxError> {
        let located = |error: toml::de::Error| SyntaxError {
            message: error.message().to_owned(),
            line: line_at(text, error.span().map_or(0, |span| span.start)),
        };
        let tree = DeTable::parse(text).map_err(located)?;
        let value = to_json(toml::Value::Table(text.parse().map_err(located)?));
        Ok(Self { text, tree: Spanned::new(tree.span(), DeValue::Table(tree.into_inner())), value })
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
            let Some(next) = inner.get(step).or_else(|| inner.get(step.parse::<usize>().ok()?)) else { break };
            value = next;
        }
        line_at(self.text, value.span().start)
    }
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

fn to_json(value: toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(truth) => truth.into(),
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(to_json).collect(),
        toml::Value::Table(table) => table.into_iter().map(|(key, value)| (key, to_json(value))).collect(),
    }
}
