use std::{cell::OnceCell, ops::Range};

use gate_core::{Finding, Location, Phrase, Rule, Source};

/// An artifact's text. Its lines are indexed only if a finding points into it.
pub(crate) struct File<'a> {
    pub(crate) name: &'a str,
    pub(crate) text: &'a str,
    source: OnceCell<Source<'a>>,
}

impl<'a> File<'a> {
    pub(crate) fn new(name: &'a str, text: &'a str) -> Self {
        Self {
            name,
            text,
            source: OnceCell::new(),
        }
    }

    pub(crate) fn finding(&self, rule: &Rule, message: Phrase, span: Range<usize>) -> Finding {
        let source = self
            .source
            .get_or_init(|| Source::new(self.name, self.text));
        Finding::new(rule, message).spanning(source, span)
    }

    /// A finding about the whole file.
    pub(crate) fn finding_of_all(&self, rule: &Rule, message: Phrase) -> Finding {
        Finding::new(rule, message).at(Location::new(self.name))
    }
}
