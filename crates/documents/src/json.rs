//! JSON and JSON Lines, as a line for each value, beside its key. A number keeps its spelling.

use std::ops::Range;

use serde::de::IgnoredAny;

use crate::{
    Document, DocumentError, Format,
    origin::Locator,
    typeset::{Text, Typesetter},
};

const MOST_DEPTH: usize = 100;

pub(crate) fn is_json(text: &str) -> bool {
    check_syntax(text).is_ok()
}

/// Builds nothing, and does not recurse.
fn check_syntax(text: &str) -> serde_json::Result<()> {
    for value in serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>() {
        value?;
    }
    Ok(())
}

pub(crate) fn read(text: &str) -> Result<Document, DocumentError> {
    check_syntax(text).map_err(damaged)?;

    let mut reader = Reader {
        text,
        locator: Locator::new(text),
        typesetter: Typesetter::default(),
        open: Vec::new(),
    };
    let mut at = 0;
    while let Some(token) = next_token(text, at) {
        at = token.end;
        reader.take(token)?;
    }
    Ok(Document::new(Format::Json, vec![reader.typesetter.page()]))
}

fn damaged(error: serde_json::Error) -> DocumentError {
    if error.is_eof() {
        DocumentError::Truncated
    } else {
        DocumentError::Damaged(format!("it is not JSON: {error}"))
    }
}

/// The next bracket, string, number or word of valid JSON.
fn next_token(text: &str, from: usize) -> Option<Range<usize>> {
    let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | ':');
    let start = from + text.get(from..)?.find(|c| !is_separator(c))?;
    let rest = text.get(start..)?;

    let length = if rest.starts_with(['{', '}', '[', ']']) {
        1
    } else if let Some(string) = rest.strip_prefix('"') {
        let mut is_escaped = false;
        let closing = string.bytes().position(|byte| {
            let closes = byte == b'"' && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            closes
        });
        closing? + 2
    } else {
        rest.find(|c| is_separator(c) || "{}[]\"".contains(c))
            .unwrap_or(rest.len())
    };
    Some(start..start + length)
}

enum Container {
    /// Its values are one record. It has a key while it waits for that key's value.
    Object { row: u32, key: Option<Text> },
    /// Within another array it is a table's row. Otherwise its items have nothing in common.
    Array { row: Option<u32> },
}

struct Reader<'a> {
    text: &'a str,
    locator: Locator<'a>,
    typesetter: Typesetter,
    open: Vec<Container>,
}

impl Reader<'_> {
    fn take(&mut self, token: Range<usize>) -> Result<(), DocumentError> {
        let text = self.text;
        match text.get(token.clone()).unwrap_or_default() {
            "}" | "]" => {
                self.open.pop();
                Ok(())
            }
            "{" => {
                let row = self.enclosing_item();
                let row = row.unwrap_or_else(|| self.typesetter.new_row());
                self.enter(Container::Object { row, key: None })
            }
            "[" => {
                let is_row = matches!(self.open.last(), Some(Container::Array { .. }));
                let row = is_row.then(|| self.typesetter.new_row());
                self.enter(Container::Array { row })
            }
            string if string.starts_with('"') => {
                let value = self.string(token.start + 1..token.end - 1)?;
                self.add(value)
            }
            literal => {
                let value = Text::new(literal, self.locator.locate(token));
                self.add(value)
            }
        }
    }

    /// The row that a new object is part of: in `[{"day": 1, "price": {"amount": 2}}]`, the price
    /// is the item's. Outside a list, each object is its own record.
    fn enclosing_item(&self) -> Option<u32> {
        let is_list = |container: &Container| matches!(container, Container::Array { .. });
        match self.open.last()? {
            Container::Object { row, .. } if self.open.iter().any(is_list) => Some(*row),
            _ => None,
        }
    }

    /// The key of an object or an array is a line of its own, as a heading is.
    fn enter(&mut self, container: Container) -> Result<(), DocumentError> {
        if self.open.len() >= MOST_DEPTH {
            return Err(DocumentError::Limit("JSON may be nested 100 deep"));
        }
        if let Some(Container::Object { key, .. }) = self.open.last_mut()
            && let Some(key) = key.take()
        {
            self.typesetter.paragraph(&key)?;
        }
        self.open.push(container);
        Ok(())
    }

    fn add(&mut self, value: Text) -> Result<(), DocumentError> {
        match self.open.last_mut() {
            Some(Container::Object { row, key }) => match key.take() {
                Some(key) => self.typesetter.field(&key, &value, *row),
                None => {
                    *key = Some(value);
                    Ok(())
                }
            },
            Some(Container::Array { row: Some(row) }) => {
                self.typesetter.field(&Text::default(), &value, *row)
            }
            _ => self.typesetter.paragraph(&value),
        }
    }

    /// Escapes are runs of their own, so that the words around them keep their exact offsets.
    fn string(&mut self, inside: Range<usize>) -> Result<Text, DocumentError> {
        let mut text = Text::default();
        let mut start = inside.start;
        let mut rest = self.text.get(inside).unwrap_or_default();

        while !rest.is_empty() {
            let escaped = escapes_length(rest);
            let plain = || rest.find('\\').unwrap_or(rest.len());
            let (piece, after) = rest.split_at(if escaped > 0 { escaped } else { plain() });

            let origin = self.locator.locate(start..start + piece.len());
            if escaped > 0 {
                let decoded: String =
                    serde_json::from_str(&format!("\"{piece}\"")).map_err(|_| {
                        let line = origin.as_ref().map_or(1, |origin| origin.line);
                        DocumentError::Damaged(format!("an escape on line {line} is no character"))
                    })?;
                text.push(&decoded, origin);
            } else {
                text.push(piece, origin);
            }
            start += piece.len();
            rest = after;
        }
        Ok(text)
    }
}

/// The bytes of the escapes with which a string begins: 8 for `\n\u00e9t`.
fn escapes_length(string: &str) -> usize {
    let mut length = 0;
    loop {
        length += match string.as_bytes().get(length..) {
            Some([b'\\', b'u', _, _, _, _, ..]) => 6,
            Some([b'\\', _, ..]) => 2,
            _ => return length,
        };
    }
}
