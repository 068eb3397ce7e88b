use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A line of an artifact, so that a report can show it without opening the artifact again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Excerpt {
    /// The line, cut with `…` if it is long.
    pub text: String,
    /// The characters of `text` that the finding is about, from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<Range<usize>>,
}

impl Excerpt {
    const BEFORE_MARK: usize = 240;
    const LONGEST: usize = 480;

    /// A line, and the byte range in it to mark.
    pub fn new(line: &str, mark: Option<Range<usize>>) -> Self {
        let mark_start = mark.as_ref().map_or(0, |mark| mark.start);
        let from = line.floor_char_boundary(mark_start.saturating_sub(Self::BEFORE_MARK));
        let to = line.floor_char_boundary(from + Self::LONGEST);

        let shown = line.get(from..to).unwrap_or_default();
        let lead = if from > 0 { "…" } else { "" };
        let tail = if to < line.len() { "…" } else { "" };

        let character_at = |byte: usize| {
            let end = line.floor_char_boundary(byte.clamp(from, to));
            let before = line.get(from..end).unwrap_or_default();
            lead.chars().count() + before.chars().count()
        };
        Self {
            text: format!("{lead}{shown}{tail}"),
            mark: mark.map(|mark| character_at(mark.start)..character_at(mark.end)),
        }
    }

    /// The text before the mark, under it and after it. With no mark, all is before.
    pub fn parts(&self) -> [&str; 3] {
        let Some(mark) = &self.mark else {
            return [&self.text, "", ""];
        };
        let (head, after) = self.text.split_at(self.byte_at(mark.end.max(mark.start)));
        let (before, marked) = head.split_at(self.byte_at(mark.start));
        [before, marked, after]
    }

    fn byte_at(&self, character: usize) -> usize {
        let found = self.text.char_indices().nth(character);
        found.map_or(self.text.len(), |(at, _)| at)
    }
}
