//! Jira's wiki markup as Markdown of the same length, so that every place stays where it was.

use std::borrow::Cow;

pub(super) fn to_markdown(text: &str) -> Cow<'_, str> {
    if !text.lines().any(|line| heading(line).is_some()) {
        return text.into();
    }
    let convert = |line: &str| {
        let line = line.replace("{{", "``").replace("}}", "``");
        let (marks, rest) = line.split_at(line.len() - line.trim_start_matches(['*', '#']).len());
        match heading(&line) {
            Some((level, title)) => format!("{:<4}{title}", "#".repeat(level.min(3))),
            None if !marks.is_empty() && rest.starts_with(' ') => {
                format!("{:>1$}{rest}", "-", marks.len())
            }
            None => line,
        }
    };
    text.split_inclusive('\n')
        .map(convert)
        .collect::<String>()
        .into()
}

/// The level and the title of `h2. Title`.
fn heading(line: &str) -> Option<(usize, &str)> {
    let (level, title) = line.strip_prefix('h')?.split_at_checked(1)?;
    Some((
        level.parse().ok().filter(|level| (1..=6).contains(level))?,
        title.strip_prefix(". ")?,
    ))
}
