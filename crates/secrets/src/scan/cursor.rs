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
        rest.get(..rest.floor_char_boundary(LONGEST_VALUE))
            .unwrap_or_default()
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
        let is_next = |text: &&&str| {
            self.rest()
                .get(..text.len())
                .is_some_and(|next| next.eq_ignore_ascii_case(text))
        };
        texts.iter().find(is_next).map(|text| self.past(text))
    }

    pub(super) fn skip_quote(self) -> Self {
        self.skip(&QUOTES).unwrap_or(self)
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
        Some(self.skip_spaces()).filter(|next| next.at > self.at)
    }

    pub(super) fn value(self) -> Option<Value<'a>> {
        match QUOTES.iter().find(|quote| self.rest().starts_with(**quote)) {
            Some(quote) => self.past(quote).quoted(quote),
            None => self.bare(),
        }
    }

    fn quoted(self, quote: &str) -> Option<Value<'a>> {
        let line = self.ahead().lines().next()?;
        let is_escaped = |at: usize| {
            quote == "\"" && line.get(..at).is_some_and(|before| before.ends_with('\\'))
        };
        let (end, _) = line.match_indices(quote).find(|(at, _)| !is_escaped(*at))?;
        // In `grep "token=" "a"`, the first quote closes a text.
        let text = line
            .get(..end)
            .filter(|text| !text.starts_with([' ', ',', ')', ';']))?;
        Some(Value {
            text,
            start: self.at,
            is_quoted: true,
            after: self.past(text).past(quote),
        })
    }

    fn bare(self) -> Option<Value<'a>> {
        let is_end = |(at, c): &(usize, char)| match c {
            '"' | '\'' | '`' | '&' | ';' | '|' | '<' | '>' | '(' | ')' | '\\' => true,
            '=' | ':' => *at > LONGEST_WITH_NAMES,
            _ => c.is_whitespace(),
        };
        let ahead = self.ahead();
        let word = ahead.get(
            ..ahead
                .char_indices()
                .find(is_end)
                .map_or(ahead.len(), |(at, _)| at),
        )?;
        let text = word.trim_end_matches([',', '.', '}', ']']);
        let is_call = self.past(word).rest().starts_with('(') && !word.ends_with('$');
        let is_value = !text.is_empty() && !text.starts_with(['[', '{', ',', '=']) && !is_call;
        is_value.then(|| Value {
            text,
            start: self.at,
            is_quoted: false,
            after: self.past(text),
        })
    }
}
