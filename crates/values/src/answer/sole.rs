//! The one JSON value of an answer, for a reader that must not choose among several.

use serde_json::Value;

use super::{
    MOST_LAYERS,
    loose::{ParseError, Parser},
    reasoning,
};

/// Why a text is not one answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NotSole {
    /// It has no object or array.
    #[error("it holds no JSON object or array")]
    Absent,
    /// It has some that cannot be read, which may have been the answer.
    #[error("it holds JSON that is malformed or cut off")]
    Broken,
    /// An object has a key more than once.
    #[error("it gives a key twice")]
    RepeatedKey,
    /// It has a draft and a correction, say, or an example and an answer.
    #[error("it holds several JSON values that differ")]
    Several,
    /// What follows may be more of the answer, or take it back.
    #[error("text follows its JSON, which is in no code fence")]
    Continued,
}

/// The object or array of an answer, alone, after prose or in a code fence, if it has no other.
///
/// A number that [`Value`] would round is given as its text.
pub fn sole(text: &str) -> Result<Value, NotSole> {
    let answer = text.get(reasoning::answer(text)).unwrap_or_default();
    let mut answer = answer.to_owned();
    for _ in 0..MOST_LAYERS {
        match serde_json::from_str(&answer) {
            Ok(decoded) => answer = decoded,
            Err(_) => break,
        }
    }

    let mut found = containers(&answer)?;
    if found.iter().any(|(value, _)| value.is_object()) {
        found.retain(|(value, _)| !is_aside(value));
    }
    let (value, after) = found.pop().ok_or(NotSole::Absent)?;
    if found.iter().any(|(other, _)| *other != value) {
        return Err(NotSole::Several);
    }

    // The fence marks the answer, even if the text after it quotes the same value.
    let ends_a_fence = |after: &str| after.trim_start().starts_with("```");
    let is_fenced = ends_a_fence(after) || found.iter().any(|(_, after)| ends_a_fence(after));
    if is_fenced || after.trim().chars().all(|c| c == '.' || c == '`') {
        Ok(value)
    } else {
        Err(NotSole::Continued)
    }
}

/// Each outermost object or array, with the text after it.
fn containers(mut rest: &str) -> Result<Vec<(Value, &str)>, NotSole> {
    let mut found = Vec::new();
    while let Some(start) = rest.find(['{', '[']) {
        let (_, opened) = rest.split_at(start);
        let mut parser = Parser::exact(opened);
        let parsed = parser.value();
        rest = parser.rest();

        let (read, _) = opened.split_at(opened.len() - rest.len());
        match parsed {
            Ok(value) => found.push((value, rest)),
            Err(ParseError::RepeatedKey) => return Err(NotSole::RepeatedKey),
            Err(ParseError::Malformed) if is_prose(read, rest) => {}
            Err(_) => return Err(NotSole::Broken),
        }
    }
    Ok(found)
}

/// Whether a bracket that was `read` up to a fault is like `[see below]` or `{name}`: it began no
/// key or string, and closes before another opens.
fn is_prose(read: &str, rest: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || c.is_whitespace() || "_+-.,".contains(c);
    let next_bracket = rest.chars().find(|c| "{}[]".contains(*c));
    read.chars().skip(1).all(is_plain) && matches!(next_bracket, Some('}' | ']'))
}

/// Beside an object, `[1]` is a footnote and `[ ]` a box to tick.
fn is_aside(value: &Value) -> bool {
    let items = value.as_array().map(Vec::as_slice);
    matches!(items, Some([] | [Value::Number(_)]))
}
