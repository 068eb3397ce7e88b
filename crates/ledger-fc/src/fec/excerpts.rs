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
pub(super) struct Atlas {
    pub(super) stream: Stream,
    /// For each chunk, the lines before it and its offset.
    pub(super) chunks: Vec<(u64, u64)>,
    /// `None` for XML.
    pub(super) layout: Option<Layout>,
    /// Whether reading stopped before the end.
    pub(super) abandoned: bool,
}

/// A line that cannot be fetched is left out: the finding stands without it.
pub(super) fn add(findings: &mut [Finding], atlas: &Atlas) {
    let name = atlas.stream.artifact.name();
    let mut wanted: Vec<(u64, &mut Finding)> = findings
        .iter_mut()
        .filter(|finding| finding.location.artifact.as_deref() == Some(name))
        .filter_map(|finding| Some((finding.location.line?, finding)))
        .collect();
    wanted.sort_by_key(|(line, _)| *line);
    fetch(wanted, atlas);
}

fn fetch(wanted: Vec<(u64, &mut Finding)>, atlas: &Atlas) -> Option<()> {
    let (mut wanted, mut buffer) = (wanted.into_iter().peekable(), Vec::new());
    let (mut chunks, mut passed) = (atlas.stream.chunks(0).ok()?, 0);
    while let Some((next, _)) = wanted.peek() {
        let nearest = atlas
            .chunks
            .get(..atlas.chunks.partition_point(|(before, _)| before < next))?
            .last();
        // UTF-16 cannot be entered in the middle.
        if let Some((before, offset)) =
            nearest.filter(|(before, _)| *before > passed && atlas.stream.utf16.is_none())
        {
            (chunks, passed) = (atlas.stream.chunks(*offset).ok()?, *before);
        }
        for (text, _) in stream::lines(chunks.next(&mut buffer).ok()??.1) {
            passed += 1;
            while let Some((_, finding)) = wanted.next_if(|(line, _)| *line <= passed) {
                quote(finding, &cell::text(text), atlas.layout.as_ref());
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
    let start = line
        .find(&tag)
        .filter(|first| line.rfind(&tag) == Some(*first))?
        + tag.len();
    Some(start..start + line.get(start..)?.find('<')?)
}
