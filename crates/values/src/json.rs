//! JSON that remembers where each value was written.

use std::{cell::OnceCell, collections::HashSet, ops::Range};

use jsonc_parser::{ast, common::Ranged, parse_to_ast};
use serde_json::{Number, Value};

use crate::{Amount, DecimalMark, typography};

/// The text is not JSON.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message} at line {line}, column {column}")]
#[non_exhaustive]
pub struct SyntaxError {
    /// What is wrong.
    pub message: String,
    /// The line, from 1.
    pub line: usize,
    /// The byte in that line, from 1.
    pub column: usize,
    /// The byte in the text, from 0.
    pub offset: usize,
}

impl SyntaxError {
    /// Words serde_json's error about a text, for a reader that builds no [`Document`].
    pub fn new(text: &str, error: &serde_json::Error) -> Self {
        let line = error.line();
        let column = error.column().max(1);
        let lines_before = text.split_inclusive('\n').take(line.saturating_sub(1));
        let line_start: usize = lines_before.map(str::len).sum();
        let offset = text.floor_char_boundary(line_start + column - 1);
        Self {
            message: describe(text, offset, error),
            line,
            column,
            offset,
        }
    }
}

/// Names the likely cause where serde_json says only what it expected: `{'a': 1}` gives "a single
/// quote in place of a double one".
fn describe(text: &str, offset: usize, error: &serde_json::Error) -> String {
    let rest = if error.is_syntax() {
        text.get(offset..).unwrap_or_default()
    } else {
        ""
    };
    let original = error.to_string();

    let message = if let Some(mistake) = typography::mistake_at(rest) {
        mistake
    } else if text.trim_ascii().is_empty() {
        "no text"
    } else if original.starts_with("recursion limit") {
        "more than 127 levels of nesting"
    } else if ["//", "/*", "#"].iter().any(|mark| rest.starts_with(mark)) {
        "a comment is not allowed"
    } else if rest.starts_with('\'') {
        "a single quote in place of a double one"
    } else if let Some((message, _place)) = original.rsplit_once(" at line ") {
        message
    } else {
        &original
    };
    message.to_owned()
}

/// Strict JSON, nested at most 127 deep, with its text.
#[derive(Debug)]
pub struct Document<'a> {
    text: &'a str,
    value: Value,
    tree: OnceCell<Option<ast::Value<'a>>>,
}

impl<'a> Document<'a> {
    /// Parses a text.
    pub fn parse(text: &'a str) -> Result<Self, SyntaxError> {
        let value = serde_json::from_str(text).map_err(|error| SyntaxError::new(text, &error))?;
        Ok(Self {
            text,
            value,
            tree: OnceCell::new(),
        })
    }

    /// The value.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The value, with its text in place of each number that [`Value`] would round.
    pub fn exact_value(&self) -> Value {
        let mut value = self.value.clone();
        if let Some(tree) = self.tree() {
            restore_numbers(&mut value, tree);
        }
        value
    }

    /// The bytes that hold the value at a JSON pointer, its key included.
    pub fn span(&self, pointer: &str) -> Option<Range<usize>> {
        let mut value = self.tree()?;
        let mut start = value.start();
        for step in pointer.split('/').skip(1) {
            let step = step.replace("~1", "/").replace("~0", "~");
            match value {
                ast::Value::Object(object) => {
                    // Of two equal keys, the last is the one that `value` holds.
                    let mut properties = object.properties.iter();
                    let property = properties.rfind(|property| property.name.as_str() == step)?;
                    value = &property.value;
                    start = property.start();
                }
                ast::Value::Array(array) => {
                    let index: usize = step.parse().ok()?;
                    value = array.elements.get(index)?;
                    start = value.start();
                }
                _ => return None,
            }
        }
        Some(start..value.end())
    }

    /// The pointer of each key that an object holds more than once. Readers disagree on which of
    /// them counts.
    pub fn repeated_keys(&self) -> Vec<String> {
        let mut found = Vec::new();
        if let Some(tree) = self.tree() {
            find_repeated(tree, &mut Vec::new(), &mut found);
        }
        found
    }

    /// The text is parsed a second time, with positions, only when one is asked for.
    fn tree(&self) -> Option<&ast::Value<'a>> {
        let parse = || {
            let parsed = parse_to_ast(self.text, &Default::default(), &Default::default());
            parsed.ok()?.value
        };
        self.tree.get_or_init(parse).as_ref()
    }
}

/// The pointer of a key under another pointer.
pub fn child(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// The number that was read from `written`, or that text if reading it lost a digit.
///
/// `0.1` and `1e3` stay numbers. `94001112062134567890123` and `0.10000000000000000001` do not.
pub(crate) fn unrounded(written: &str, number: &Number) -> Value {
    let amount = |text: &str| Amount::read(text, Some(DecimalMark::Point)).ok();
    // A float would be shown with an exponent, though the long whole number is often a reference.
    let is_whole = !written.contains(['.', 'e', 'E']);
    let is_exact = !number.is_f64()
        || (!is_whole
            && amount(written).is_some_and(|exact| Some(exact) == amount(&number.to_string())));
    if is_exact {
        number.clone().into()
    } else {
        written.into()
    }
}

fn restore_numbers(value: &mut Value, tree: &ast::Value<'_>) {
    match (&mut *value, tree) {
        (Value::Number(number), ast::Value::NumberLit(written)) => {
            *value = unrounded(written.value, number);
        }
        (Value::Array(items), ast::Value::Array(array)) => {
            for (item, tree) in items.iter_mut().zip(&array.elements) {
                restore_numbers(item, tree);
            }
        }
        (Value::Object(fields), ast::Value::Object(object)) => {
            // Of two equal keys, the last is the one that `value` holds.
            let mut seen = HashSet::new();
            for property in object.properties.iter().rev() {
                let key = property.name.as_str();
                if seen.insert(key)
                    && let Some(field) = fields.get_mut(key)
                {
                    restore_numbers(field, &property.value);
                }
            }
        }
        _ => {}
    }
}

enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

fn pointer(path: &[Step<'_>]) -> String {
    let mut pointer = String::new();
    for step in path {
        pointer = match step {
            Step::Key(key) => child(&pointer, key),
            Step::Index(index) => format!("{pointer}/{index}"),
        };
    }
    pointer
}

fn find_repeated<'a>(value: &'a ast::Value<'_>, path: &mut Vec<Step<'a>>, found: &mut Vec<String>) {
    match value {
        ast::Value::Object(object) => {
            let mut seen = HashSet::new();
            let mut reported = HashSet::new();
            for property in &object.properties {
                let key = property.name.as_str();
                path.push(Step::Key(key));
                if !seen.insert(key) && reported.insert(key) {
                    found.push(pointer(path));
                }
                find_repeated(&property.value, path, found);
                path.pop();
            }
        }
        ast::Value::Array(array) => {
            for (index, item) in array.elements.iter().enumerate() {
                path.push(Step::Index(index));
                find_repeated(item, path, found);
                path.pop();
            }
        }
        _ => {}
    }
}
