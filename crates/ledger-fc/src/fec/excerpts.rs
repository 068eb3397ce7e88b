//! Fetches the lines of the findings that are kept, so that reading need not hold on to any.

use std::ops::Range;

use gate_core::{Excerpt, Finding};

use super::{
    cell,
    faults::Line,
    field::Field,
    flat::Layout,
    posting::Requirements,
    stream::{self, Stream},
};

/// How to find a line of a part again.
pub(super) struct LineIndex {
    pub(super) stream: Stream,
    /// For each chunk, the lines before it and its offset.
    pub(super) chunks: Vec<(u64, u64)>,
    /// Its lines, among those of the whole year.
    pub(super) lines: Range<Line>,
    /// How its lines are read. `None` for XML.
    pub(super) flat: Option<(Layout, Requirements)>,
    /// Whether reading stopped before the end.
    pub(super) abandoned: bool,
}

impl LineIndex {
    fn chunk_with(&self, line: u64) -> Option<(u64, u64)> {
        let after = self.chunks.partition_point(|(before, _)| *before < line);
        self.chunks.get(after.checked_sub(1)?).copied()
    }

    /// Gives `visit` each wanted line in file order: its number in this part, what it was wanted
    /// for, and its text. `None` means that the file could not be read again to the last one.
    pub(super) fn fetch<T>(
        &self,
        mut wanted: Vec<(u64, T)>,
        mut visit: impl FnMut(u64, T, &[u8]),
    ) -> Option<()> {
        wanted.sort_by_key(|(line, _)| *line);
        let mut wanted = wanted.into_iter().peekable();
        let mut buffer = Vec::new();
        let mut chunks = self.stream.chunks(0).ok()?;
        let mut lines_read = 0;

        while let Some((next, _)) = wanted.peek() {
            // UTF-16 cannot be entered in the middle.
            if let Some((lines_before, offset)) = self.chunk_with(*next)
                && lines_before > lines_read
                && self.stream.utf16.is_none()
            {
                chunks = self.stream.chunks(offset).ok()?;
                lines_read = lines_before;
            }

            let Ok(Some((_, chunk))) = chunks.next(&mut buffer) else {
                return None;
            };
            for (text, _) in stream::lines(chunk) {
                lines_read += 1;
                while let Some((line, purpose)) = wanted.next_if(|(line, _)| *line <= lines_read) {
                    visit(line, purpose, text);
                }
            }
        }
        Some(())
    }
}

/// A line that cannot be fetched is left out: the finding stands without it.
pub(super) fn add(findings: &mut [Finding], index: &LineIndex) {
    let name = index.stream.artifact.name();
    let wanted: Vec<(u64, &mut Finding)> = findings
        .iter_mut()
        .filter(|finding| finding.location.artifact.as_deref() == Some(name))
        .filter_map(|finding| Some((finding.location.line?, finding)))
        .collect();
    let layout = index.flat.as_ref().map(|(layout, _)| layout);
    index.fetch(wanted, |_, finding, text| {
        quote(finding, &cell::text(text), layout);
    });
}

fn quote(finding: &mut Finding, line: &str, layout: Option<&Layout>) {
    let field = finding.location.field.as_deref().and_then(Field::named);
    let span = field.and_then(|field| match layout {
        Some(layout) => layout.span(line.as_bytes(), field),
        None => element(line, field),
    });
    let span = span.unwrap_or(0..line.len());
    finding.location.column = line
        .get(..span.start)
        .map(|before| before.chars().count() as u64 + 1);
    finding.excerpt = Some(Excerpt::new(line, Some(span)));
}

/// The field's value, if the line has only one.
fn element(line: &str, field: Field) -> Option<Range<usize>> {
    let tag = format!("<{}>", field.name());
    let (before, after) = line.split_once(&tag)?;
    if after.contains(&tag) {
        return None;
    }
    let start = before.len() + tag.len();
    Some(start..start + after.find('<')?)
}
