//! A JSON parser that forgives punctuation and nothing else. No maintained crate reads curly quotes
//! as delimiters without also closing what was left open.

use serde_json::{Map, Value};

use crate::json::unrounded;

/// Nesting beyond this is malformed, so that no text can exhaust the stack.
const DEEPEST: u8 = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ParseError {
    Unclosed,
    Malformed,
    RepeatedKey,
}

pub(super) struct Parser<'a> {
    rest: &'a str,
    depth: u8,
    is_exact: bool,
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self {
            rest: text,
            depth: 0,
            is_exact: false,
        }
    }

    /// A parser that loses nothing: it refuses a repeated key, and rounds no number.
    pub(super) fn exact(text: &'a str) -> Self {
        Self {
            is_exact: true,
            ..Self::new(text)
        }
    }

    pub(super) fn rest(&self) -> &'a str {
        self.rest
    }

    pub(super) fn value(&mut self) -> Result<Value, ParseError> {
        match self.peek()? {
            '{' => self.object(),
            '[' => self.array(),
            quote if is_quote(quote) => self.string(quote).map(Value::from),
            _ => self.literal(),
        }
    }

    fn object(&mut self) -> Result<Value, ParseError> {
        let mut object = Map::new();
        self.open()?;
        while self.has_item_before('}')? {
            let (key, value) = self.member()?;
            if object.insert(key, value).is_some() && self.is_exact {
                return Err(ParseError::RepeatedKey);
            }
        }
        Ok(object.into())
    }

    fn array(&mut self) -> Result<Value, ParseError> {
        let mut array = Vec::new();
        self.open()?;
        while self.has_item_before(']')? {
            array.push(self.value()?);
        }
        Ok(array.into())
    }

    /// A number, `true`, `false` or `null`, which may be spelt as in Python.
    fn literal(&mut self) -> Result<Value, ParseError> {
        match self.word() {
            "True" => Ok(true.into()),
            "False" => Ok(false.into()),
            "None" => Ok(Value::Null),
            word => match serde_json::from_str(word) {
                Ok(Value::Number(number)) if self.is_exact => Ok(unrounded(word, &number)),
                Ok(value) => Ok(value),
                Err(_) if self.rest.is_empty() => Err(ParseError::Unclosed),
                Err(_) => Err(ParseError::Malformed),
            },
        }
    }

    /// Steps over an opening bracket.
    fn open(&mut self) -> Result<(), ParseError> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(ParseError::Malformed);
        }
        self.advance();
        Ok(())
    }

    /// Steps over any commas, and over the closing bracket if that comes next.
    fn has_item_before(&mut self, closer: char) -> Result<bool, ParseError> {
        while self.peek()? == ',' {
            self.advance();
        }
        if self.peek()? != closer {
            return Ok(true);
        }
        self.advance();
        self.depth -= 1;
        Ok(false)
    }

    fn member(&mut self) -> Result<(String, Value), ParseError> {
        let key = match self.peek()? {
            quote if is_quote(quote) => self.string(quote)?,
            _ => self.word().to_owned(),
        };
        if self.peek()? != ':' {
            return Err(ParseError::Malformed);
        }
        self.advance();
        Ok((key, self.value()?))
    }

    /// A quote closes the string only where JSON could go on after it, so that one inside the text
    /// needs no escape.
    ///
    /// `"a 5" disk", …` gives `a 5" disk`.
    fn string(&mut self, opener: char) -> Result<String, ParseError> {
        let closers: &[char] = match opener {
            '"' => &['"'],
            '\'' | '‘' => &['\'', '’'],
            _ => &['”', '“', '"'],
        };
        self.advance();

        let is_special = |byte: u8| !byte.is_ascii() || matches!(byte, b'\\' | b'"' | b'\'');
        let mut text = String::new();
        // How many `“` inside the text still wait for their `”`.
        let mut inner_quotes = 0_u32;
        loop {
            let special_at = self.rest.bytes().position(is_special);
            text.push_str(self.take_until(special_at));
            match self.advance().ok_or(ParseError::Unclosed)? {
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
        let is_in_word = |c: char| c.is_alphanumeric() || "_+-.".contains(c);
        self.take_until(self.rest.find(|c| !is_in_word(c)))
    }

    /// With no `end`, takes all that is left.
    fn take_until(&mut self, end: Option<usize>) -> &'a str {
        let (taken, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// The next character after spaces and comments.
    fn peek(&mut self) -> Result<char, ParseError> {
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest.as_bytes() {
                [b'/', b'/', ..] => "\n",
                [b'/', b'*', ..] => "*/",
                _ => return self.rest.chars().next().ok_or(ParseError::Unclosed),
            };
            self.rest = self.rest.split_once(end).map_or("", |(_, after)| after);
        }
    }

    fn advance(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }
}

fn is_quote(character: char) -> bool {
    matches!(character, '"' | '\'' | '“' | '”' | '„' | '‘')
}

/// Whether JSON could go on in this way after a string: yes for `, "b"]` and `, size: 2}`, and no
/// for `, he said`.
fn may_follow_string(rest: &str) -> bool {
    let next = rest.trim_start();
    if let Some(item) = next.strip_prefix(',') {
        return !is_prose(item.trim_start());
    }

    let (gap, _) = rest.split_at(rest.len() - next.len());
    next.is_empty()
        || next.starts_with([':', ']', '}'])
        || next.starts_with("//")
        || next.starts_with("/*")
        || gap.contains('\n')
}

/// After a comma, a word goes on with the sentence, unless it is a literal or a bare key.
fn is_prose(item: &str) -> bool {
    if !item.starts_with(char::is_alphabetic) {
        return false;
    }
    let after = item.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
    let (word, _) = item.split_at(item.len() - after.len());
    let is_key = after.trim_start().starts_with(':');
    !is_key && !["true", "false", "null"].contains(&word)
}

/// Decodes the JSON string that `text` begins with, as far as it goes, and gives its length in
/// `text`.
pub(super) fn decode_string(text: &str) -> (String, usize) {
    let mut rest = text.get(1..).unwrap_or_default();
    let mut decoded = String::new();
    while let Some(at) = rest.find(['"', '\\']) {
        let (plain, after) = rest.split_at(at);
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
    let (character, length) = match rest.as_bytes() {
        [b'u', ..] => unicode_escape(rest).unwrap_or(('\\', 0)),
        [b'n', ..] => ('\n', 1),
        [b't', ..] => ('\t', 1),
        [b'r', ..] => ('\r', 1),
        [b'b', ..] => ('\x08', 1),
        [b'f', ..] => ('\x0c', 1),
        [same @ (b'"' | b'\'' | b'\\' | b'/'), ..] => (char::from(*same), 1),
        _ => ('\\', 0),
    };
    text.push(character);
    rest.get(length..).unwrap_or_default()
}

/// The character of `u00e9`, or of a pair such as `ud83d\ude00`, and the length of what spells it.
fn unicode_escape(rest: &str) -> Option<(char, usize)> {
    const UNIT: usize = "u00e9".len();
    let unit_at = |at: usize| {
        let digits = rest.get(at..at + UNIT)?.strip_prefix('u')?;
        u16::from_str_radix(digits, 16).ok()
    };

    let units = [unit_at(0)?].into_iter().chain(unit_at(UNIT + 1));
    Some(match char::decode_utf16(units).next() {
        Some(Ok(character)) if character.len_utf16() == 2 => (character, 2 * UNIT + 1),
        Some(Ok(character)) => (character, UNIT),
        _ => (char::REPLACEMENT_CHARACTER, UNIT),
    })
}
