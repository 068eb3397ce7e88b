use crate::patterns::{self, Patterns};

/// One word of a command, and what is known of it before the command runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Word {
    /// Without its quotes, and with its unknown expansions as they are written.
    pub(crate) text: String,
    /// Whether that is also what the program will get.
    pub(crate) is_literal: bool,
    /// What every word that it becomes starts with.
    pub(crate) start: String,
    /// Whether an unknown expansion may make several words of it.
    pub(crate) may_split: bool,
    pub(crate) patterns: Patterns,
}

impl Word {
    pub(crate) fn literal(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            is_literal: true,
            start: text.to_owned(),
            may_split: false,
            patterns: Patterns::one(patterns::escape(text)),
        }
    }

    pub(crate) fn unknown(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            is_literal: false,
            start: String::new(),
            may_split: false,
            patterns: Patterns::unknown(),
        }
    }

    pub(crate) fn is(&self, text: &str) -> bool {
        self.is_literal && self.text == text
    }

    pub(crate) fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    pub(crate) fn is_glob(&self) -> bool {
        self.patterns
            .known
            .iter()
            .any(|pattern| patterns::has_wildcard(pattern))
    }

    /// What follows a known start, such as the value in `--file=a`.
    pub(crate) fn after(&self, prefix: &str) -> Self {
        let rest = |text: &str| text.strip_prefix(prefix).unwrap_or_default().to_owned();
        let count = prefix.chars().count();
        Self {
            text: rest(&self.text),
            start: rest(&self.start),
            patterns: self
                .patterns
                .map(|pattern| patterns::skip(pattern, count).to_owned()),
            ..*self
        }
    }

    /// The variable that `NAME=value` or `NAME+=value` sets.
    pub(crate) fn variable(&self) -> &str {
        self.text.split(['=', '+']).next().unwrap_or_default()
    }

    pub(super) fn push(&mut self, piece: &Self) {
        if piece.may_split {
            self.start.clear();
        } else if self.is_literal {
            self.start += &piece.start;
        }
        self.text += &piece.text;
        self.is_literal &= piece.is_literal;
        self.may_split |= piece.may_split;
        self.patterns = self.patterns.then(&piece.patterns);
    }
}
