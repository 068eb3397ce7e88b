//! The export's CSV. A quote counts only at the start of a cell, since each V1 row ends with a
//! stray one.

use std::borrow::Cow;

pub(super) struct Record<'a> {
    pub line: u64,
    /// Its first byte in the text.
    pub start: usize,
    cells: Vec<Cow<'a, str>>,
}

impl Record<'_> {
    pub fn cell(&self, index: usize) -> &str {
        self.cells.get(index).map_or("", |cell| cell)
    }

    pub fn width(&self) -> usize {
        self.cells.len()
    }

    pub fn last(&self) -> &str {
        self.cells
            .iter()
            .rfind(|cell| !cell.is_empty())
            .map_or("", |cell| cell)
    }
}

/// The records that are not blank.
pub(super) fn records(text: &str) -> impl Iterator<Item = Record<'_>> {
    let mut rest = text;
    let mut line = 1;
    let all = std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }

        let start = text.len() - rest.len();
        let mut cells = Vec::new();
        loop {
            let (cell, after) = cell(rest);
            cells.push(cell);
            rest = after.get(1..).unwrap_or_default();
            if !after.starts_with(';') {
                break;
            }
        }

        let record = Record { line, start, cells };
        let taken = text.get(start..text.len() - rest.len())?;
        line += taken.matches('\n').count() as u64;
        Some(record)
    });
    all.filter(|record| !record.last().trim().is_empty())
}

/// A cell, and the text from the separator that ends it.
fn cell(text: &str) -> (Cow<'_, str>, &str) {
    if let Some((inside, after)) = text.strip_prefix('"').and_then(quoted) {
        return (Cow::Owned(inside.replace("\"\"", "\"")), after);
    }
    let (cell, after) = text.split_at(text.find([';', '\n']).unwrap_or(text.len()));
    (Cow::Borrowed(cell.trim_end_matches('\r')), after)
}

/// Splits at the closing quote, if a separator follows it: `a""b";c` gives `a""b` and `;c`.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let mut rest = text;
    loop {
        let (_, after) = rest.split_once('"')?;
        if let Some(after_pair) = after.strip_prefix('"') {
            rest = after_pair;
            continue;
        }

        let inside = text.get(..text.len() - after.len() - 1)?;
        let after = after.trim_start_matches('\r');
        let ends_cell = after.is_empty() || after.starts_with([';', '\n']);
        return ends_cell.then_some((inside, after));
    }
}
