//! From two texts, or from a patch, to the lines of a diff.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::{DiffLine, LineKind};

/// How many unchanged lines are shown on each side of a change.
const CONTEXT: usize = 3;
/// After this, the diff is still right, but may be longer than it need be.
const PATIENCE: Duration = Duration::from_millis(250);

/// Every line of both texts.
pub(super) fn compare(old: &str, new: &str) -> Vec<DiffLine> {
    let old_lines: Vec<&str> = old.split_inclusive('\n').collect();
    let new_lines: Vec<&str> = new.split_inclusive('\n').collect();
    let ending = usual_ending(old_lines.iter().chain(&new_lines).copied());

    let mut lines = Vec::new();
    let mut add = |kind, texts: Option<&[&str]>| {
        for text in texts.unwrap_or_default() {
            let text = text.strip_suffix(ending).unwrap_or(text);
            lines.push(DiffLine::new(kind, text));
        }
    };
    let deadline = Instant::now().checked_add(PATIENCE);
    for change in capture_diff_slices_deadline(Algorithm::Myers, &old_lines, &new_lines, deadline) {
        let (tag, before, after) = change.as_tag_tuple();
        if tag == DiffTag::Equal {
            add(LineKind::Kept, new_lines.get(after));
        } else {
            add(LineKind::Removed, old_lines.get(before));
            add(LineKind::Added, new_lines.get(after));
        }
    }

    // Otherwise a line that only gains or loses the final line feed would look unchanged.
    let is_comparable = !old.is_empty() && !new.is_empty();
    if is_comparable && old.ends_with('\n') != new.ends_with('\n') {
        let other_side = if old.ends_with('\n') {
            LineKind::Added
        } else {
            LineKind::Removed
        };
        if let Some(last) = lines.iter_mut().rfind(|line| line.kind != other_side)
            && last.kind != LineKind::Kept
        {
            last.text.push_str(ending);
        }
    }
    lines
}

/// CRLF only if every line that ends does so with it. A stray carriage return then stays in sight.
fn usual_ending<'a>(lines: impl Iterator<Item = &'a str>) -> &'static str {
    let mut ended = lines.filter(|line| line.ends_with('\n'));
    if ended.all(|line| line.ends_with("\r\n")) {
        "\r\n"
    } else {
        "\n"
    }
}

/// A patch is a diff already. Whatever is no line of a file, such as `*** Delete File: a`, is a
/// heading.
pub(super) fn of_patch(patch: &str) -> Vec<DiffLine> {
    let mut lines = Vec::new();
    for line in patch.lines() {
        let (kind, text) = match line.split_at_checked(1) {
            _ if matches!(line, "*** Begin Patch" | "*** End Patch") => continue,
            Some(("+", text)) => (LineKind::Added, text),
            Some(("-", text)) => (LineKind::Removed, text),
            Some((" ", text)) => (LineKind::Kept, text),
            _ if line.is_empty() => (LineKind::Kept, line),
            _ => (LineKind::Heading, line),
        };
        lines.push(DiffLine::new(kind, text));
    }
    lines
}

/// Keeps the changes and the lines around them. Where lines are skipped, a heading gives the number
/// of the next one in the new text, if that is a whole file.
pub(super) fn near_changes(lines: &[DiffLine], is_whole_file: bool) -> Vec<DiffLine> {
    let mut shown = Vec::new();
    let mut number = 1;
    let mut has_skipped = false;
    for (at, line) in lines.iter().enumerate() {
        let around = at.saturating_sub(CONTEXT)..lines.len().min(at + CONTEXT + 1);
        let around = lines.get(around).unwrap_or_default();
        if around.iter().all(|near| near.kind == LineKind::Kept) {
            has_skipped = true;
        } else {
            if std::mem::take(&mut has_skipped) {
                let heading = if is_whole_file {
                    format!("… {number}")
                } else {
                    "…".to_owned()
                };
                shown.push(DiffLine::new(LineKind::Heading, heading));
            }
            shown.push(line.clone());
        }
        if line.kind != LineKind::Removed {
            number += 1;
        }
    }
    shown
}
