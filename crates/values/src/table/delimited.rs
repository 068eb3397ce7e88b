use std::{
    cmp::Reverse,
    io::{Chain, Read},
};

use super::{MOST_CELLS, Row, TableError, damaged};

const SNIFFED_BYTES: usize = 32 << 10;
const SNIFFED_ROWS: usize = 100;
/// The parser closes an open quote at the end without a word. This row, added there, shows it by
/// being swallowed.
const SENTINEL: &[u8] = b"\n.";

/// Tab, semicolon, bar and comma, the likeliest first: the one that cuts the most cells in rows of
/// equal width.
pub fn delimiters(text: &str) -> [u8; 4] {
    let (head, _) = text.split_at(text.floor_char_boundary(SNIFFED_BYTES));
    // A tie leaves the comma last, since it also marks decimals.
    let mut delimiters = *b"\t;|,";
    delimiters.sort_by_cached_key(|delimiter| Reverse(regular_cuts(head, *delimiter)));
    delimiters
}

/// The most cuts that a delimiter makes in rows of one width. In `a;b`, `1,5;2` and `3;4`, the
/// semicolon makes 3 and the comma 1.
fn regular_cuts(head: &str, delimiter: u8) -> Option<usize> {
    let mut cuts: Vec<usize> = rows(head, delimiter)
        .take(SNIFFED_ROWS)
        .map_while(Result::ok)
        .map(|row| row.cells.len().saturating_sub(1))
        .collect();
    cuts.sort_unstable();
    cuts.chunk_by(usize::eq)
        .map(|equal| equal.iter().sum())
        .max()
}

/// The rows of delimited text, without the blank ones. An error is the last item.
pub fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Result<Row, TableError>> {
    let bytes = text.as_bytes();
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(bytes.chain(SENTINEL));
    Rows {
        bytes,
        reader,
        record: csv::StringRecord::new(),
        line: 1,
        line_counted_to: 0,
        cells: 0,
        is_too_large: has_too_many_cuts(bytes, delimiter),
        has_failed: false,
    }
}

struct Rows<'a> {
    bytes: &'a [u8],
    reader: csv::Reader<Chain<&'a [u8], &'static [u8]>>,
    record: csv::StringRecord,
    /// The line of the byte at `line_counted_to`.
    line: u64,
    line_counted_to: usize,
    cells: usize,
    is_too_large: bool,
    has_failed: bool,
}

impl Iterator for Rows<'_> {
    type Item = Result<Row, TableError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_failed {
            return None;
        }
        let row = self.next_row();
        self.has_failed = row.is_err();
        row.transpose()
    }
}

impl Rows<'_> {
    fn next_row(&mut self) -> Result<Option<Row>, TableError> {
        if self.is_too_large {
            return Err(TableError::TooManyCells);
        }
        while let Some(start) = self.next_record_start() {
            self.count_lines_to(start);
            self.read_record()?;

            let cells = self.record.iter().map(bare);
            if self.record.iter().any(|cell| !bare(cell).is_empty()) {
                return Ok(Some(Row {
                    line: self.line,
                    cells: cells.map(str::to_owned).collect(),
                }));
            }
        }
        Ok(None)
    }

    fn offset(&self) -> usize {
        self.reader.position().byte() as usize
    }

    /// `None` if only line ends are left.
    fn next_record_start(&self) -> Option<usize> {
        let rest = self.bytes.get(self.offset()..)?;
        let line_ends = rest
            .iter()
            .position(|byte| !matches!(byte, b'\r' | b'\n'))?;
        Some(self.offset() + line_ends)
    }

    /// The parser's own count misses blank lines and lone carriage returns.
    fn count_lines_to(&mut self, offset: usize) {
        let line_ends = (self.line_counted_to..offset).filter(|at| ends_line(self.bytes, *at));
        self.line += line_ends.count() as u64;
        self.line_counted_to = offset;
    }

    fn read_record(&mut self) -> Result<(), TableError> {
        self.reader.read_record(&mut self.record).map_err(damaged)?;
        if self.offset() >= self.bytes.len() + SENTINEL.len() {
            return Err(TableError::UnclosedQuote { line: self.line });
        }
        self.cells += self.record.len();
        if self.cells > MOST_CELLS {
            return Err(TableError::TooManyCells);
        }
        Ok(())
    }
}

/// Known at once, where the parser would first hold all the cells of one endless row.
fn has_too_many_cuts(bytes: &[u8], delimiter: u8) -> bool {
    let unquoted = bytes.split(|byte| *byte == b'"').step_by(2);
    bytes.len() > MOST_CELLS
        && unquoted
            .flat_map(|part| memchr::memchr_iter(delimiter, part))
            .nth(MOST_CELLS)
            .is_some()
}

/// A line feed does, and so does a carriage return before anything else.
fn ends_line(bytes: &[u8], at: usize) -> bool {
    match bytes.get(at..) {
        Some([b'\n', ..]) => true,
        Some([b'\r', next, ..]) => *next != b'\n',
        _ => false,
    }
}

/// Takes off padding, and the `="007"` that keeps Excel from dropping zeros.
fn bare(cell: &str) -> &str {
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\0' | '\x1a'));
    cell.strip_prefix("=\"")
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_separators_outside_quotes_count_towards_the_limit() {
        let cuts = ";".repeat(MOST_CELLS + 1);
        assert_eq!(
            rows(&format!("a;b\n{cuts}"), b';').next(),
            Some(Err(TableError::TooManyCells))
        );
        assert!(!has_too_many_cuts(format!("a;\"{cuts}\"").as_bytes(), b';'));
    }
}
