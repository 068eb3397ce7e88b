//! Fetches the lines of the findings that are kept, so that reading need not hold on to any.

use std::ops::Range;

use gate_core::{Excerpt, Finding};

use super::{
    cell,
    field::Field,
    flat::Layout,
    stream::{self, Stream},
};

/// How to find a line of a part again.
pub(super) struct LineIndex {
    pub(super) stream: Stream,
    /// For each chunk, the lines before it and its offset.
    pub(super) chunks: Vec<(u64, u64)>,
    /// `None` for XML.
    pub(super) layout: Option<Layout>,
    /// Whether reading stopped before the end.
    pub(super) abandoned: bool,
}

impl LineIndex {
    fn chunk_with(&self, line: u64) -> Option<(u64, u64)> {
        let after = self.chunks.partition_point(|(before, _)| *before < line);
        self.chunks.get(after.checked_sub(1)?).copied()
    }
}

/// A line that cannot be fetched is left out: the finding stands without it.
pub(super) fn add(findings: &mut [Finding], index: &LineIndex) {
    let name = index.stream.artifact.name();
    let mut wanted: Vec<(u64, &mut Finding)> = findings
        .iter_mut()
        .filter(|finding| finding.location.artifact.as_deref() == Some(name))
        .filter_map(|finding| Some((finding.location.line?, finding)))
        .collect();
    wanted.sort_by_key(|(line, _)| *line);
    fetch(wanted, index);
}

/// `wanted` is sorted by line. `None` means that the file could not be read again to the last one.
fn fetch(wanted: Vec<(u64, &mut Finding)>, index: &LineIndex) -> Option<()> {
    let mut wanted = wanted.into_iter().peekable();
    let mut buffer = Vec::new();
    let mut chunks = index.stream.chunks(0).ok()?;
    let mut lines_read = 0;

    while let Some((next, _)) = wanted.peek() {
        // UTF-16 cannot be entered in the middle.
        if let Some((lines_before, offset)) = index.chunk_with(*next)
            && lines_before > lines_read
            && index.stream.utf16.is_none()
        {
            chunks = index.stream.chunks(offset).ok()?;
            lines_read = lines_before;
        }

        let Ok(Some((_, chunk))) = chunks.next(&mut buffer) else {
            return None;
        };
        for (text, _) in stream::lines(chunk) {
            lines_read += 1;
            while let Some((_, finding)) = wanted.next_if(|(line, _)| *line <= lines_read) {
                quote(finding, &cell::text(text), index.layout.as_ref());
            }
        }
    }
    Some(())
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
