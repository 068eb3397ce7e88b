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
        let ends = text
            .match_indices(['\n', '\r'])
            .map(|(at, ending)| (at + 1, ending));
        let starts = ends
            .filter(|(next, ending)| *ending == "\n" || text.as_bytes().get(*next) != Some(&b'\n'));
        Self {
            name,
            text,
            line_starts: std::iter::once(0)
                .chain(starts.map(|(next, _)| next))
                .collect(),
        }
    }

    /// Points a finding at a byte range. The excerpt is the line on which the range begins.
    pub fn place(&self, finding: &mut Finding, range: Range<usize>) {
        let at = self.text.floor_char_boundary(range.start);
        let line = self.line_starts.partition_point(|start| *start <= at);
        let start = self.line_starts.get(line - 1).copied().unwrap_or_default();
        let end = self
            .line_starts
            .get(line)
            .copied()
            .unwrap_or(self.text.len());
        let text = self
            .text
            .get(start..end)
            .unwrap_or_default()
            .trim_end_matches(['\n', '\r']);
        finding.location.artifact = Some(self.name.to_owned());
        finding.location.line = Some(line as u64);
        finding.location.column =
            Some(self.text.get(start..at).unwrap_or_default().chars().count() as u64 + 1);
        finding.excerpt = Some(Excerpt::new(
            text,
            Some(at - start..range.end.max(at) - start),
        ));
    }
}

impl Finding {
    /// Says where it is, as [`Source::place`] does.
    pub fn spanning(mut self, source: &Source<'_>, range: Range<usize>) -> Self {
        source.place(&mut self, range);
        self
    }
}
