//! A JSON parser that forgives punctuation and nothing else. No maintained crate reads curly quotes as delimiters
//! without also closing what was left open.

use serde_json::{Map, Value};

const DEEPEST: u8 = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Broken {
    Unclosed,
    Malformed,
}

pub(super) struct Parser<'a> {
    rest: &'a str,
    depth: u8,
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            rest: text,
            depth: 0,
        }
    }

    pub(super) fn rest(&self) -> &'a str {
        self.rest
    }

    pub(super) fn value(&mut self) -> Result<Value, Broken> {
        match self.peek()? {
            '{' => {
                let mut object = Map::new();
                self.items('}', |parser| {
                    parser
                        .member()
                        .map(|(key, value)| drop(object.insert(key, value)))
                })?;
                Ok(object.into())
            }
            '[' => {
                let mut array = Vec::new();
                self.items(']', |parser| parser.value().map(|value| array.push(value)))?;
                Ok(array.into())
            }
            quote if is_quote(quote) => self.string(quote).map(Value::from),
            _ => match self.word() {
                "True" => Ok(true.into()),
                "False" => Ok(false.into()),
                "None" => Ok(Value::Null),
                word => serde_json::from_str(word).map_err(|_| {
                    if self.rest.is_empty() {
                        Broken::Unclosed
                    } else {
                        Broken::Malformed
                    }
                }),
            },
        }
    }

    fn items(
        &mut self,
        closer: char,
        mut item: impl FnMut(&mut Self) -> Result<(), Broken>,
    ) -> Result<(), Broken> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(Broken::Malformed);
        }
        self.bump();
        loop {
            match self.peek()? {
                ',' => drop(self.bump()),
                next if next == closer => break,
                _ => item(self)?,
            }
        }
        self.bump();
        self.depth -= 1;
        Ok(())
    }

    fn member(&mut self) -> Result<(String, Value), Broken> {
        let key = match self.peek()? {
            quote if is_quote(quote) => self.string(quote)?,
            _ => self.word().to_owned(),
        };
        if self.peek()? != ':' {
            return Err(Broken::Malformed);
        }
        self.bump();
        Ok((key, self.value()?))
    }

    /// A quote closes the string only where JSON could go on after it, so that one inside the text needs no escape.
    fn string(&mut self, opener: char) -> Result<String, Broken> {
        let closers: &[char] = match opener {
            '"' => &['"'],
            '\'' | '‘' => &['\'', '’'],
            _ => &['”', '“', '"'],
        };
        self.bump();
        let (mut text, mut inner_quotes) = (String::new(), 0_u32);
        loop {
            let is_special = |byte: u8| !byte.is_ascii() || matches!(byte, b'\\' | b'"' | b'\'');
            let (plain, rest) = self.rest.split_at(
                self.rest
                    .bytes()
                    .position(is_special)
                    .unwrap_or(self.rest.len()),
            );
            text.push_str(plain);
            self.rest = rest;
            match self.bump().ok_or(Broken::Unclosed)? {
                '\\' => self.rest = unescape(self.rest, &mut text),
                '”' if opener != '"' && inner_quotes > 0 => {
                    inner_quotes -= 1;
                    text.push('”');
                }
                quote if closers.contains(&quote) && may_follow_string(self.rest) => {
                    return Ok(text);
                }
                other => {
                    inner_quotes += u32::from(other == '“');
                    text.push(other);
                }
            }
        }
    }

    fn word(&mut self) -> &'a str {
        let end = self
            .rest
            .find(|c: char| !(c.is_alphanumeric() || "_+-.".contains(c)))
            .unwrap_or(self.rest.len());
        let word;
        (word, self.rest) = self.rest.split_at(end);
        word
    }

    /// The next character after spaces and comments.
    fn peek(&mut self) -> Result<char, Broken> {
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest.as_bytes() {
                [b'/', b'/', ..] => "\n",
                [b'/', b'*', ..] => "*/",
                _ => return self.rest.chars().next().ok_or(Broken::Unclosed),
            };
            self.rest = self.rest.split_once(end).map_or("", |(_, after)| after);
        }
    }

    fn bump(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }
}

fn is_quote(character: char) -> bool {
    matches!(character, '"' | '\'' | '“' | '”' | '„' | '‘')
}

fn may_follow_string(rest: &str) -> bool {
    let next = rest.trim_start();
    let is_on_a_new_line = rest
        .get(..rest.len() - next.len())
        .is_some_and(|gap| gap.contains('\n'));
    match next.strip_prefix(',').map(str::trim_start) {
        // After a comma, a word goes on the sentence, unless it is a literal or a bare key.
        Some(item) if item.starts_with(char::is_alphabetic) => {
            let after = item.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
            after.trim_start().starts_with(':')
                || ["true", "false", "null"].contains(&item.strip_suffix(after).unwrap_or_default())
        }
        Some(_) => true,
        None => {
            next.is_empty()
                || next.starts_with([':', ']', '}'])
                || next.starts_with("//")
                || next.starts_with("/*")
                || is_on_a_new_line
        }
    }
}

/// Decodes the JSON string that `text` begins with, as far as it goes, and gives its length in `text`.
pub(super) fn decode_string(text: &str) -> (String, usize) {
    let (mut rest, mut decoded) = (text.get(1..).unwrap_or_default(), String::new());
    while let Some((plain, after)) = rest.find(['"', '\\']).map(|at| rest.split_at(at)) {
        decoded.push_str(plain);
        match after.strip_prefix('\\') {
            Some(escaped) => rest = unescape(escaped, &mut decoded),
            None => return (decoded, text.len() - after.len() + 1),
        }
    }
    (decoded + rest, text.len())
}

/// Reads what follows a backslash. An unknown escape keeps its backslash, as in a Windows path.
fn unescape<'a>(rest: &'a str, text: &mut String) -> &'a str {
    let unit = |at: usize| {
        rest.get(at..at + 5)?
            .strip_prefix('u')
            .and_then(|digits| u16::from_str_radix(digits, 16).ok())
    };
    let (character, length) = match (rest.as_bytes(), unit(0)) {
        (_, Some(first)) => {
            let character = char::decode_utf16([first].into_iter().chain(unit(6)))
                .next()
                .and_then(Result::ok);
            (
                character.unwrap_or('�'),
                if character.is_some_and(|character| character.len_utf16() == 2) {
                    11
                } else {
                    5
                },
            )
        }
        ([b'n', ..], _) => ('\n', 1),
        ([b't', ..], _) => ('\t', 1),
        ([b'r', ..], _) => ('\r', 1),
        ([b'b', ..], _) => ('\x08', 1),
        ([b'f', ..], _) => ('\x0c', 1),
        ([same @ (b'"' | b'\'' | b'\\' | b'/'), ..], _) => (char::from(*same), 1),
        _ => ('\\', 0),
    };
    text.push(character);
    rest.get(length..).unwrap_or_default()
}
