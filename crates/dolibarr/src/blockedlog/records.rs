//! The export's CSV. A quote counts only at the start of a cell, since each V1 row ends with a stray one.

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
    let (mut rest, mut line) = (text, 1);
    let all = std::iter::from_fn(move || {
        let whole = Some(rest).filter(|rest| !rest.is_empty())?;
        let mut record = Record {
            line,
            start: text.len() - rest.len(),
            cells: Vec::new(),
        };
        loop {
            let (cell, after) = cell(rest);
            record.cells.push(cell);
            rest = after.get(1..).unwrap_or_default();
            if !after.starts_with(';') {
                break;
            }
        }
        line += whole.get(..whole.len() - rest.len())?.matches('\n').count() as u64;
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

fn quoted(text: &str) -> Option<(&str, &str)> {
    let mut from = 0;
    loop {
        let quote = from + text.get(from..)?.find('"')?;
        let after = text.get(quote + 1..)?;
        if !after.starts_with('"') {
            let after = after.trim_start_matches('\r');
            return (after.is_empty() || after.starts_with([';', '\n']))
                .then_some((text.get(..quote)?, after));
        }
        from = quote + 2;
    }
}
