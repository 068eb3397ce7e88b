//! Finds the id of a message that may be too large to keep, or not JSON at all, so that it can
//! still be answered.

use std::{fmt, ops::Range};

use serde_json::Value;

use super::surrogates;

const LONGEST_ID: usize = 4096;
/// Longer than the keys that are looked for, even with every letter escaped.
const LONGEST_KEY: usize = 64;
/// Of a batch, no more than this many messages are answered.
const MOST_ENVELOPES: usize = 1024;

/// A request's id. It is shown as it was written, since a parser would alter `1e30` or half a
/// surrogate pair.
#[derive(Debug, Clone)]
pub(super) struct Id {
    written: String,
    /// The same for any spelling: a server may answer `"é"` with `"\u00e9"`.
    pub key: String,
}

impl Id {
    /// `None` unless it is a JSON string or number.
    pub(super) fn read(written: &[u8]) -> Option<Self> {
        let key = match serde_json::from_slice(&surrogates::repair(written)).ok()? {
            text @ Value::String(_) => text.to_string(),
            Value::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
            _ => return None,
        };
        Some(Self {
            written: String::from_utf8(written.to_vec()).ok()?,
            key,
        })
    }

    pub(super) fn of(value: &Value) -> Option<Self> {
        Self::read(value.to_string().as_bytes())
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}

/// What a message's outermost keys say of it.
#[derive(Debug, Default)]
pub(super) struct Envelope {
    pub id: Option<Id>,
    /// Where the id is in the line.
    pub id_span: Range<usize>,
    has_method: bool,
    has_outcome: bool,
}

impl Envelope {
    /// One for each message of a batch, and none for a line with no object.
    pub(super) fn all(line: &[u8]) -> Vec<Self> {
        let mut scanner = Scanner::default();
        scanner.feed(line);
        scanner.finish()
    }

    /// The id, if the message is a response.
    pub(super) fn answers(&self) -> Option<&Id> {
        self.id
            .as_ref()
            .filter(|_| self.has_outcome && !self.has_method)
    }

    /// The id, if the sender waits for a response.
    pub(super) fn asks(&self) -> Option<&Id> {
        self.id.as_ref().filter(|_| self.answers().is_none())
    }
}

/// Follows strings and brackets through a line that comes in pieces. It checks nothing.
#[derive(Debug, Default)]
pub(super) struct Scanner {
    found: Vec<Envelope>,
    open: Option<Envelope>,
    /// Brackets open within the message, its own not counted.
    depth: usize,
    is_in_string: bool,
    is_escaped: bool,
    position: usize,
    key: Vec<u8>,
    /// Once past the colon: where the value starts, and its first bytes.
    value: Option<(usize, Vec<u8>)>,
}

impl Scanner {
    pub(super) fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.position += 1;
            if self.open.is_none() {
                if byte == b'{' && self.found.len() < MOST_ENVELOPES {
                    self.open = Some(Envelope::default());
                }
                continue;
            }
            if self.is_in_string {
                self.is_in_string = self.is_escaped || byte != b'"';
                self.is_escaped = !self.is_escaped && byte == b'\\';
                self.keep(byte);
                continue;
            }
            match (byte, self.depth) {
                (b':', 0) => self.value = Some((self.position, Vec::new())),
                (b',', 0) => self.end_member(),
                (b'}', 0) => self.end_message(),
                _ => {
                    match byte {
                        b'"' => self.is_in_string = true,
                        b'{' | b'[' => self.depth += 1,
                        b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                        _ => {}
                    }
                    self.keep(byte);
                }
            }
        }
    }

    pub(super) fn finish(mut self) -> Vec<Envelope> {
        self.end_message();
        self.found
    }

    /// Adds a byte to the key or the value that is being read, up to their limits.
    fn keep(&mut self, byte: u8) {
        match &mut self.value {
            Some((_, value)) if value.len() < LONGEST_ID => value.push(byte),
            None if self.key.len() < LONGEST_KEY && !byte.is_ascii_whitespace() => {
                self.key.push(byte)
            }
            _ => {}
        }
    }

    fn end_member(&mut self) {
        let key: String =
            serde_json::from_slice(&std::mem::take(&mut self.key)).unwrap_or_default();
        let (Some(envelope), Some((start, value))) = (&mut self.open, self.value.take()) else {
            return;
        };
        match key.as_str() {
            "id" => {
                let written = value.trim_ascii();
                let start = start + value.len() - value.trim_ascii_start().len();
                envelope.id = Id::read(written);
                envelope.id_span = start..start + written.len();
            }
            "method" => envelope.has_method = true,
            "result" | "error" => envelope.has_outcome = true,
            _ => {}
        }
    }

    fn end_message(&mut self) {
        self.end_member();
        if let Some(envelope) = self.open.take() {
            self.found.push(envelope);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Envelope;

    #[test]
    fn an_id_is_found_as_it_was_written() {
        for (line, expected) in [
            (
                r#"{"params": {"id": 1, "a": ["}\"", {}]}, "id" : 2 }"#,
                &["2"][..],
            ),
            (
                r#"{"\u0069d": "a\ud83d", "method": NaN}"#,
                &[r#""a\ud83d""#],
            ),
            (
                r#"{"id": 123456789012345678901234567890, "params": {"cut"#,
                &["123456789012345678901234567890"],
            ),
            (
                r#"[{"id": 1}, {"method": "x"}, {"id": "b"}]"#,
                &["1", r#""b""#],
            ),
            (r#"{"id": {"a": 1}}"#, &[]),
            ("id: 1", &[]),
        ] {
            let mut found = Vec::new();
            for envelope in Envelope::all(line.as_bytes()) {
                if let Some(id) = envelope.id {
                    assert_eq!(line.get(envelope.id_span), Some(&*id.to_string()));
                    found.push(id.to_string());
                }
            }
            assert_eq!(found, expected, "{line}");
        }
    }
}
