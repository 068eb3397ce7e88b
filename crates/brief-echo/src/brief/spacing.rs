//! No-break spaces and lone carriage returns, which pasted text brings. Markdown and YAML take them
//! for letters, and would then miss a list's item.

use std::{borrow::Cow, ops::Range};

const NO_BREAK_SPACE: char = '\u{a0}';

/// A text with ordinary spaces and line ends.
pub(super) struct Plain<'a> {
    pub(super) text: Cow<'a, str>,
    /// Where it has a space that was one byte longer.
    shortened: Vec<usize>,
}

impl<'a> Plain<'a> {
    pub(super) fn of(original: &'a str) -> Self {
        let mut text = Cow::Borrowed(original);
        if original.contains('\r') && !original.contains('\n') {
            text = original.replace('\r', "\n").into();
        }

        let spaces = original.match_indices(NO_BREAK_SPACE).enumerate();
        let shortened = Vec::from_iter(spaces.map(|(earlier, (offset, _))| offset - earlier));
        if !shortened.is_empty() {
            text = text.replace(NO_BREAK_SPACE, " ").into();
        }
        Self { text, shortened }
    }

    /// Where the original has this part of the text.
    pub(super) fn original_span(&self, span: &Range<usize>) -> Range<usize> {
        let original = |offset| offset + self.shortened.partition_point(|space| *space < offset);
        original(span.start)..original(span.end)
    }
}
