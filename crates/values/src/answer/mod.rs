//! JSON as models write it: in fences or prose, after reasoning, with trailing commas or curly
//! quotes, encoded twice, or inside a completion's envelope. What never closes is never repaired.
//! Time is linear in the text.

mod loose;
mod reasoning;
mod sole;

use serde_json::Value;

use loose::{ParseError, Parser};
pub use sole::{NotSole, sole};

/// How many times a text is decoded to reach JSON that is inside a string.
const MOST_LAYERS: u8 = 4;
/// Keys under which an envelope keeps what is not the answer.
const NOT_THE_ANSWER: [&str; 6] = [
    "reasoning",
    "reasoning_content",
    "thinking",
    "thought",
    "thoughts",
    "prompt",
];

/// A value, and where the text holds it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// The value.
    pub value: Value,
    /// The byte at which its key begins, or the string that encodes it.
    pub offset: usize,
}

/// Why a text gave no value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Missing {
    /// It is not in the answer.
    #[error("the answer has none")]
    Absent,
    /// It is only in the model's reasoning.
    #[error("it is only in the reasoning, not in the answer")]
    OnlyInReasoning,
    /// It is there, and is not JSON or has another shape.
    #[error("it is not JSON of the expected shape")]
    Malformed,
    /// The text ends inside it.
    #[error("it is cut off before it closes")]
    Unclosed,
}

/// The last value under `key` that `fits`, wherever the answer has it.
pub fn find(text: &str, key: &str, fits: &dyn Fn(&Value) -> bool) -> Result<Found, Missing> {
    Search { key, fits }.within(text, MOST_LAYERS)
}

/// The object or array that is the answer, alone or in a code fence.
pub fn whole(text: &str) -> Option<Value> {
    let answer = text.get(reasoning::answer(text))?;
    container(answer).or_else(|| container(first_fenced_block(answer)?))
}

/// The bytes of a text that are the answer, and not the model's reasoning.
pub fn without_reasoning(text: &str) -> std::ops::Range<usize> {
    reasoning::answer(text)
}

/// The object or array that a text holds, with nothing after it.
fn container(text: &str) -> Option<Value> {
    let mut parser = Parser::new(text.trim());
    let value = parser.value().ok()?;
    if !parser.rest().trim().is_empty() {
        return None;
    }
    let value = undo_encoding(value);
    (value.is_object() || value.is_array()).then_some(value)
}

/// Without the name of its language.
fn first_fenced_block(text: &str) -> Option<&str> {
    let block = text.split("```").nth(1)?;
    Some(block.trim_start_matches(char::is_alphabetic))
}

/// The string `"[1, 2]"` gives the array `[1, 2]`.
fn undo_encoding(mut value: Value) -> Value {
    for _ in 0..MOST_LAYERS {
        let Some(text) = value.as_str() else { break };
        let Ok(inner) = Parser::new(text).value() else {
            break;
        };
        value = inner;
    }
    value
}

type Reading = Result<Found, Missing>;

struct Search<'a> {
    key: &'a str,
    fits: &'a dyn Fn(&Value) -> bool,
}

impl Search<'_> {
    /// `layers` is how many more times a string may be decoded and searched in its turn.
    fn within(&self, whole: &str, layers: u8) -> Reading {
        let range = reasoning::answer(whole);
        let text = whole.get(range.clone()).unwrap_or_default();
        let finder = memchr::memmem::Finder::new(self.key);

        let mut best = Err(Missing::Absent);
        let mut from = 0;
        // A failed reading may have swallowed a good block, so it is gone over again, while that
        // stays linear.
        let mut budget = 2 * text.len();
        while let Some(rest) = text.as_bytes().get(from..)
            && let Some(distance) = finder.find(rest)
        {
            let at = from + distance;
            let (reading, end) = self.read_at(text, from, at, layers);

            let span = end - at;
            let goes_over_again = reading.is_err() && span <= budget && !is_escaped(text, at);
            from = if goes_over_again {
                at + self.key.len()
            } else {
                end
            };
            budget = budget.saturating_sub(span);
            best = better(best, reading);
        }

        let names_key = |text: &str| finder.find(text.as_bytes()).is_some();
        let has_reasoning = text.len() < whole.len();
        match best {
            Ok(found) => Ok(Found {
                offset: range.start + found.offset,
                ..found
            }),
            Err(Missing::Absent) if has_reasoning && !names_key(text) && names_key(whole) => {
                Err(Missing::OnlyInReasoning)
            }
            Err(missing) => Err(missing),
        }
    }

    /// Reads at one mention of the key, and says where the reading ended. It looks no further back
    /// than `floor`.
    fn read_at(&self, text: &str, floor: usize, at: usize, layers: u8) -> (Reading, usize) {
        let key_end = at + self.key.len();
        let before = text.get(floor..at).unwrap_or_default();
        let after = text.get(key_end..).unwrap_or_default();
        let absent = (Err(Missing::Absent), key_end);

        if is_escaped(text, at) {
            let Some(quote) = opening_quote(before).filter(|_| layers > 0) else {
                return absent;
            };
            let (reading, end) = self.read_encoded(text, floor, floor + quote, layers - 1);
            return (reading, end.max(key_end));
        }

        if before.ends_with(|c: char| c.is_alphanumeric() || c == '_') {
            return absent;
        }
        let Some(value) = after_colon(after) else {
            return absent;
        };

        let opens = value.trim_start().starts_with(['{', '[', '"']);
        let mut parser = Parser::new(value);
        let reading = match parser.value().map(undo_encoding) {
            Ok(value) if (self.fits)(&value) => Ok(Found { value, offset: at }),
            Err(ParseError::Unclosed) if opens => Err(Missing::Unclosed),
            _ => Err(Missing::Malformed),
        };
        (reading, text.len() - parser.rest().len())
    }

    /// Searches the string that opens at `quote`, as in `"content": "{\"key\": 1}"`, and says where
    /// it ends.
    fn read_encoded(&self, text: &str, floor: usize, quote: usize, layers: u8) -> (Reading, usize) {
        let (decoded, length) = loose::decode_string(text.get(quote..).unwrap_or_default());
        let end = quote + length;

        let before = text.get(floor..quote).unwrap_or_default();
        if NOT_THE_ANSWER.contains(&last_key(before)) {
            return (Err(Missing::OnlyInReasoning), end);
        }
        let reading = self.within(&decoded, layers).map(|found| Found {
            offset: quote,
            ..found
        });
        (reading, end)
    }
}

/// The later value wins. A later block that is cut off voids an earlier one, which it was to
/// replace.
fn better(earlier: Reading, later: Reading) -> Reading {
    match (earlier, later) {
        (_, later @ (Ok(_) | Err(Missing::Unclosed))) => later,
        (earlier @ Ok(_), Err(_)) | (earlier, Err(Missing::Absent)) => earlier,
        (Err(_), later) => later,
    }
}

/// Where the value begins after a key, past quotes, Markdown emphasis and a code fence: `**: [1]`
/// gives `[1]`.
fn after_colon(after_key: &str) -> Option<&str> {
    let rest = after_key
        .trim_start_matches(['"', '\'', '“', '”', '’', '`', '*'])
        .trim_start()
        .strip_prefix(':')?;
    let value = rest
        .trim_start_matches('*')
        .trim_start()
        .trim_start_matches("```json")
        .trim_start_matches("```");
    Some(value)
}

/// `{"id": 1, "thinking": ` gives `thinking`.
fn last_key(before_value: &str) -> &str {
    let to_key_end = before_value
        .trim_end()
        .trim_end_matches(':')
        .trim_end()
        .trim_end_matches('"');
    to_key_end.rsplit('"').next().unwrap_or_default()
}

/// Whether the key follows `\"`, and so is inside a JSON string.
fn is_escaped(text: &str, key_start: usize) -> bool {
    text.get(..key_start)
        .is_some_and(|before| before.ends_with("\\\""))
}

/// The last quote that no backslash escapes.
fn opening_quote(before: &str) -> Option<usize> {
    memchr::memrchr_iter(b'"', before.as_bytes()).find(|at| {
        let (head, _) = before.split_at(*at);
        let backslashes = head.len() - head.trim_end_matches('\\').len();
        backslashes % 2 == 0
    })
}
