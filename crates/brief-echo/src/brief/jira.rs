//! Jira's wiki markup as Markdown of the same length, so that every place stays where it was.

use std::borrow::Cow;

/// A text is taken for Jira's only if it has a heading such as `h2. Title`.
pub(super) fn to_markdown(text: &str) -> Cow<'_, str> {
    if text.lines().any(|line| heading(line).is_some()) {
        Cow::Owned(text.split_inclusive('\n').map(convert_line).collect())
    } else {
        Cow::Borrowed(text)
    }
}

/// `h2. Title` gives `##  Title`, and `** item` gives ` - item`. Double braces give backticks.
fn convert_line(line: &str) -> String {
    let line = line.replace("{{", "``").replace("}}", "``");
    if let Some((level, title)) = heading(&line) {
        return format!("{:<4}{title}", "#".repeat(level.min(3)));
    }

    let rest = line.trim_start_matches(['*', '#']);
    let depth = line.len() - rest.len();
    if depth > 0 && rest.starts_with(' ') {
        format!("{}-{rest}", " ".repeat(depth - 1))
    } else {
        line
    }
}

/// The level and the title of `h2. Title`.
fn heading(line: &str) -> Option<(usize, &str)> {
    match line.as_bytes() {
        [b'h', level @ b'1'..=b'6', b'.', b' ', ..] => {
            Some((usize::from(level - b'0'), line.get(4..)?))
        }
        _ => None,
    }
}
