use std::ops::Range;

use crate::{Excerpt, Finding};

/// The text of an artifact, indexed so that a byte range gives a line, a column and an excerpt.
///
/// ```
/// # use gate_core::{Finding, Rule, Source};
/// # const RULE: Rule = Rule::error("demo/word", "", "");
/// let mut finding = Finding::new(&RULE, "a rude word");
/// Source::new("note.txt", "dear\r\nmr é darn").place(&mut finding, 12..16);
/// assert_eq!(finding.location.to_string(), "note.txt:2:6");
/// assert_eq!(finding.excerpt.unwrap().parts(), ["mr é ", "darn", ""]);
/// ```
#[derive(Debug, Clone)]
pub struct Source<'a> {
    name: &'a str,
    text: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> Source<'a> {
    /// Indexes a text whose lines end with LF, CRLF or a lone CR.
    pub fn new(name: &'a str, text: &'a str) -> Self {
        let mut line_starts = vec![0];
        let bytes = text.as_bytes();
        for (at, byte) in bytes.iter().enumerate() {
            if *byte == b'\n' || *byte == b'\r' && bytes.get(at + 1) != Some(&b'\n') {
                line_starts.push(at + 1);
            }
        }
        Self {
            name,
            text,
            line_starts,
        }
    }

    /// Points a finding at a byte range. The excerpt is the line on which the range begins.
    pub fn place(&self, finding: &mut Finding, range: Range<usize>) {
        let at = self.text.floor_char_boundary(range.start);
        let line = self.line_starts.partition_point(|start| *start <= at);
        let bounds = self.line_bounds(line);

        let before = self.text.get(bounds.start..at).unwrap_or_default();
        finding.location.artifact = Some(self.name.to_owned());
        finding.location.line = Some(line as u64);
        finding.location.column = Some(before.chars().count() as u64 + 1);

        let mark = at - bounds.start..range.end.max(at) - bounds.start;
        let text = self.text.get(bounds).unwrap_or_default();
        finding.excerpt = Some(Excerpt::new(
            text.trim_end_matches(['\n', '\r']),
            Some(mark),
        ));
    }

    /// The bytes of a line, counted from 1, with its ending.
    fn line_bounds(&self, line: usize) -> Range<usize> {
        let start = self.line_starts.get(line - 1).copied();
        let end = self.line_starts.get(line).copied();
        start.unwrap_or(0)..end.unwrap_or(self.text.len())
    }
}

impl Finding {
    /// Says where it is, as [`Source::place`] does.
    pub fn spanning(mut self, source: &Source<'_>, range: Range<usize>) -> Self {
        source.place(&mut self, range);
        self
    }
}
