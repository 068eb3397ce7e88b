//! Where a piece of text is in its file.

use std::ops::Range;

#[derive(Debug, Clone)]
pub(crate) struct Origin {
    pub characters: Range<usize>,
    /// The line on which it begins, from 1.
    pub line: u64,
}

/// Turns byte offsets into characters and lines. It counts from the last place that it was asked
/// for, so a reader that goes through the file in order counts it once.
pub(crate) struct Locator<'a> {
    text: &'a str,
    byte: usize,
    character: usize,
    line: u64,
}

impl<'a> Locator<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self {
            text,
            byte: 0,
            character: 0,
            line: 1,
        }
    }

    pub(crate) fn locate(&mut self, bytes: Range<usize>) -> Option<Origin> {
        let is_ahead = bytes.start >= self.byte;
        let between = self.byte.min(bytes.start)..self.byte.max(bytes.start);
        let passed = self.text.get(between)?;
        let characters = passed.chars().count();
        let lines = passed.matches('\n').count() as u64;

        if is_ahead {
            self.character += characters;
            self.line += lines;
        } else {
            self.character -= characters;
            self.line -= lines;
        }
        self.byte = bytes.start;

        let length = self.text.get(bytes)?.chars().count();
        Some(Origin {
            characters: self.character..self.character + length,
            line: self.line,
        })
    }
}
