//! JSON that remembers where each value was written.

use std::{cell::OnceCell, collections::HashSet, ops::Range};

use jsonc_parser::{ast, common::Ranged, parse_to_ast};
use serde_json::Value;

use crate::slip;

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
        let (line, column) = (error.line(), error.column().max(1));
        let start: usize = text
            .split_inclusive('\n')
            .take(line.saturating_sub(1))
            .map(str::len)
            .sum();
        let (offset, described) = (
            text.floor_char_boundary(start + column - 1),
            error.to_string(),
        );
        let rest = text
            .get(offset..)
            .filter(|_| error.is_syntax())
            .unwrap_or_default();
        let message = slip::at(rest).unwrap_or_else(|| match () {
            () if text.trim_ascii().is_empty() => "no text",
            () if described.starts_with("recursion limit") => "more than 127 levels of nesting",
            () if ["//", "/*", "#"].iter().any(|mark| rest.starts_with(mark)) => {
                "a comment is not allowed"
            }
            () if rest.starts_with('\'') => "a single quote in place of a double one",
            () => described
                .rsplit_once(" at line ")
                .map_or(&*described, |(message, _)| message),
        });
        Self {
            message: message.to_owned(),
            line,
            column,
            offset,
        }
    }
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

    /// The bytes that hold the value at a JSON pointer, its key included.
    pub fn span(&self, pointer: &str) -> Option<Range<usize>> {
        let mut value = self.tree()?;
        let mut start = value.start();
        for step in pointer.split('/').skip(1) {
            let step = step.replace("~1", "/").replace("~0", "~");
            (start, value) = match value {
                // Of two equal keys, the last is the one that `value` holds.
                ast::Value::Object(object) => {
                    let property = object
                        .properties
                        .iter()
                        .rfind(|property| property.name.as_str() == step)?;
                    (property.start(), &property.value)
                }
                ast::Value::Array(array) => array
                    .elements
                    .get(step.parse::<usize>().ok()?)
                    .map(|item| (item.start(), item))?,
                _ => return None,
            };
        }
        Some(start..value.end())
    }

    /// The pointer of each key that an object holds more than once. Readers disagree on which of them counts.
    pub fn repeated_keys(&self) -> Vec<String> {
        let mut found = Vec::new();
        if let Some(tree) = self.tree() {
            find_repeated(tree, &mut Vec::new(), &mut found);
        }
        found
    }

    fn tree(&self) -> Option<&ast::Value<'a>> {
        self.tree
            .get_or_init(|| {
                parse_to_ast(self.text, &Default::default(), &Default::default())
                    .ok()?
                    .value
            })
            .as_ref()
    }
}

/// The pointer of a key under another pointer.
pub fn child(pointer: &str, key: &str) -> String {
    format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"))
}

enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

fn find_repeated<'a>(value: &'a ast::Value<'_>, path: &mut Vec<Step<'a>>, found: &mut Vec<String>) {
    match value {
        ast::Value::Object(object) => {
            let (mut seen, mut told) = (HashSet::new(), HashSet::new());
            for property in &object.properties {
                let key = property.name.as_str();
                path.push(Step::Key(key));
                if !seen.insert(key) && told.insert(key) {
                    found.push(path.iter().fold(String::new(), |pointer, step| match step {
                        Step::Key(key) => child(&pointer, key),
                        Step::Index(index) => format!("{pointer}/{index}"),
                    }));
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
