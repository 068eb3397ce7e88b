use std::ops::Range;

/// A longer value is cut here, so that no text takes quadratic time.
const LONGEST_VALUE: usize = 4096;
/// Each name within a value has its own value read, as in `token=token=token=`.
const LONGEST_WITH_NAMES: usize = 128;
const QUOTES: [&str; 4] = ["\\\"", "\"", "'", "&quot;"];

/// A place in a text.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    pub(super) at: usize,
}

/// A value, without its quotes.
pub(super) struct Value<'a> {
    pub(super) text: &'a str,
    pub(super) start: usize,
    pub(super) is_quoted: bool,
    pub(super) after: Cursor<'a>,
}

impl Value<'_> {
    pub(super) fn place(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    pub(super) fn before(self) -> &'a str {
        self.text.get(..self.at).unwrap_or_default()
    }

    pub(super) fn rest(self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    /// As much of the rest as a value may take.
    pub(super) fn ahead(self) -> &'a str {
        let rest = self.rest();
        rest.split_at(rest.floor_char_boundary(LONGEST_VALUE)).0
    }

    pub(super) fn back(self, bytes: usize) -> Self {
        Self {
            at: self.at.saturating_sub(bytes),
            ..self
        }
    }

    fn past(self, text: &str) -> Self {
        Self {
            at: self.at + text.len(),
            ..self
        }
    }

    pub(super) fn take_while(self, is_taken: impl Fn(char) -> bool) -> (&'a str, Self) {
        let taken = self
            .rest()
            .split(|c| !is_taken(c))
            .next()
            .unwrap_or_default();
        (taken, self.past(taken))
    }

    /// Past the first of these that comes next, in any letter case.
    pub(super) fn skip(self, texts: &[&str]) -> Option<Self> {
        let text = texts.iter().find(|text| self.is_at(text))?;
        Some(self.past(text))
    }

    fn is_at(self, text: &str) -> bool {
        let next = self.rest().get(..text.len());
        next.is_some_and(|next| next.eq_ignore_ascii_case(text))
    }

    /// Past the first of these if one comes next, and else unmoved.
    pub(super) fn skip_optional(self, texts: &[&str]) -> Self {
        self.skip(texts).unwrap_or(self)
    }

    pub(super) fn skip_while(self, is_skipped: impl Fn(char) -> bool) -> Self {
        let (_, after) = self.take_while(is_skipped);
        after
    }

    pub(super) fn skip_quote(self) -> Self {
        self.skip_optional(&QUOTES)
    }

    /// Past any spaces, and any line that a backslash carries on.
    pub(super) fn skip_spaces(mut self) -> Self {
        while let Some(next) = self.skip(&[" ", "\t", "\u{a0}", "\\\n"]) {
            self = next;
        }
        self
    }

    /// The same, if there is at least one.
    pub(super) fn after_space(self) -> Option<Self> {
        let next = self.skip_spaces();
        (next.at > self.at).then_some(next)
    }

    /// The value that begins here: `"a b" c` gives `a b`, and `a1, b` gives `a1`.
    pub(super) fn value(self) -> Option<Value<'a>> {
        match QUOTES.iter().find(|quote| self.rest().starts_with(**quote)) {
            Some(quote) => self.past(quote).quoted(quote),
            None => self.bare(),
        }
    }

    fn quoted(self, quote: &str) -> Option<Value<'a>> {
        let line = self.ahead().lines().next()?;
        let is_escaped = |before: &str| quote == "\"" && before.ends_with('\\');
        let text = line
            .match_indices(quote)
            .map(|(at, _)| line.split_at(at).0)
            .find(|before| !is_escaped(before))?;

        // In `grep "token=" "a"`, the first quote closes a text.
        if text.starts_with([' ', ',', ')', ';']) {
            return None;
        }
        Some(Value {
            text,
            start: self.at,
            is_quoted: true,
            after: self.past(text).past(quote),
        })
    }

    /// A list, an object or a call such as `get_token()` is no value.
    fn bare(self) -> Option<Value<'a>> {
        let word = bare_word(self.ahead());
        let text = word.trim_end_matches([',', '.', '}', ']']);

        let is_call = self.past(word).rest().starts_with('(') && !word.ends_with('$');
        if text.is_empty() || text.starts_with(['[', '{', ',', '=']) || is_call {
            return None;
        }
        Some(Value {
            text,
            start: self.at,
            is_quoted: false,
            after: self.past(text),
        })
    }
}

/// Up to a space, a quote or a shell's operator.
fn bare_word(text: &str) -> &str {
    for (at, character) in text.char_indices() {
        let ends_word = match character {
            '"' | '\'' | '`' | '&' | ';' | '|' | '<' | '>' | '(' | ')' | '\\' => true,
            '=' | ':' => at > LONGEST_WITH_NAMES,
            _ => character.is_whitespace(),
        };
        if ends_word {
            return text.split_at(at).0;
        }
    }
    text
}
