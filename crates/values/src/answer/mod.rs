//! JSON as models write it: in fences or prose, after reasoning, with trailing commas or curly quotes, encoded twice, or
//! inside a completion's envelope. What never closes is never repaired. Time is linear in the text.

mod loose;
mod reasoning;

use serde_json::Value;

use loose::{Broken, Parser};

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
    let answer = text.get(reasoning::answer(text))?.trim();
    let fenced = || {
        answer
            .split("```")
            .nth(1)
            .map(|block| block.trim_start_matches(char::is_alphabetic))
    };
    [Some(answer), fenced()]
        .into_iter()
        .flatten()
        .find_map(|candidate| {
            let mut parser = Parser::new(candidate.trim());
            let value = parser
                .value()
                .ok()
                .filter(|_| parser.rest().trim().is_empty())?;
            Some(undo_encoding(value)).filter(|value| value.is_object() || value.is_array())
        })
}

fn undo_encoding(value: Value) -> Value {
    (0..MOST_LAYERS).fold(value, |value, _| {
        value
            .as_str()
            .and_then(|text| Parser::new(text).value().ok())
            .unwrap_or(value)
    })
}

struct Search<'a> {
    key: &'a str,
    fits: &'a dyn Fn(&Value) -> bool,
}

impl Search<'_> {
    fn within(&self, whole: &str, layers: u8) -> Result<Found, Missing> {
        let range = reasoning::answer(whole);
        let text = whole.get(range.clone()).unwrap_or_default();
        let finder = memchr::memmem::Finder::new(self.key);
        let mut best = Err(Missing::Absent);
        // A failed reading may have swallowed a good block, so it is gone over again, while that stays linear.
        let (mut from, mut budget) = (0, 2 * text.len());
        while let Some(at) = text
            .as_bytes()
            .get(from..)
            .and_then(|rest| finder.find(rest))
            .map(|at| from + at)
        {
            let (reading, end) = self.read_at(text, from, at, layers);
            let span = end - at;
            from = if reading.is_err() && span <= budget && !is_escaped(text, at) {
                at + self.key.len()
            } else {
                end
            };
            budget = budget.saturating_sub(span);
            best = match (best, reading) {
                (Ok(_), Err(Missing::Unclosed)) => Err(Missing::Unclosed),
                (Ok(found), Err(_)) | (_, Ok(found)) => Ok(found),
                (Err(earlier), Err(Missing::Absent)) | (_, Err(earlier)) => Err(earlier),
            };
        }
        match best {
            Ok(found) => Ok(Found {
                offset: range.start + found.offset,
                ..found
            }),
            Err(Missing::Absent)
                if range.len() < whole.len()
                    && finder.find(text.as_bytes()).is_none()
                    && finder.find(whole.as_bytes()).is_some() =>
            {
                Err(Missing::OnlyInReasoning)
            }
            Err(missing) => Err(missing),
        }
    }

    /// Reads at one mention of the key, and says where the reading ended. It looks no further back than `floor`.
    fn read_at(
        &self,
        text: &str,
        floor: usize,
        at: usize,
        layers: u8,
    ) -> (Result<Found, Missing>, usize) {
        let after_key = at + self.key.len();
        let (before, after) = (
            text.get(floor..at).unwrap_or_default(),
            text.get(after_key..).unwrap_or_default(),
        );
        if is_escaped(text, at) {
            return match (opening_quote(before), layers) {
                (Some(quote), 1..) => self.read_encoded(
                    text,
                    floor + quote,
                    before.get(..quote).unwrap_or_default(),
                    after_key,
                    layers - 1,
                ),
                _ => (Err(Missing::Absent), after_key),
            };
        }
        let is_whole_word = !before.ends_with(|c: char| c.is_alphanumeric() || c == '_');
        let colon = after
            .trim_start_matches(['"', '\'', '“', '”', '’', '`', '*'])
            .trim_start()
            .strip_prefix(':');
        let Some(rest) = colon.filter(|_| is_whole_word) else {
            return (Err(Missing::Absent), after_key);
        };
        let mut parser = Parser::new(
            rest.trim_start_matches('*')
                .trim_start()
                .trim_start_matches("```json")
                .trim_start_matches("```"),
        );
        let opens = parser.rest().trim_start().starts_with(['{', '[', '"']);
        let reading = match parser.value().map(undo_encoding) {
            Ok(value) if (self.fits)(&value) => Ok(Found { value, offset: at }),
            Err(Broken::Unclosed) if opens => Err(Missing::Unclosed),
            _ => Err(Missing::Malformed),
        };
        (reading, text.len() - parser.rest().len())
    }

    fn read_encoded(
        &self,
        text: &str,
        quote: usize,
        before: &str,
        least_end: usize,
        layers: u8,
    ) -> (Result<Found, Missing>, usize) {
        let (decoded, length) = loose::decode_string(text.get(quote..).unwrap_or_default());
        let owner = before
            .trim_end()
            .trim_end_matches(':')
            .trim_end()
            .trim_end_matches('"')
            .rsplit('"')
            .next();
        let reading = match owner {
            Some(owner) if NOT_THE_ANSWER.contains(&owner) => Err(Missing::OnlyInReasoning),
            _ => self.within(&decoded, layers).map(|found| Found {
                offset: quote,
                ..found
            }),
        };
        (reading, least_end.max(quote + length))
    }
}

fn is_escaped(text: &str, key_start: usize) -> bool {
    text.get(..key_start)
        .is_some_and(|before| before.ends_with("\\\""))
}

/// The last quote that no backslash escapes.
fn opening_quote(before: &str) -> Option<usize> {
    let is_bare = |at: &usize| {
        before
            .as_bytes()
            .iter()
            .take(*at)
            .rev()
            .take_while(|byte| **byte == b'\\')
            .count()
            % 2
            == 0
    };
    memchr::memrchr_iter(b'"', before.as_bytes()).find(is_bare)
}
