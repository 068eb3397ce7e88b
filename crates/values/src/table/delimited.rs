use std::{cmp::Reverse, io::Read, iter};

use super::{MOST_CELLS, Row, TableError, damaged};

const SNIFFED_BYTES: usize = 32 << 10;
const SNIFFED_ROWS: usize = 100;

/// Tab, semicolon, bar and comma, the likeliest first: the one that cuts the most cells in rows of equal width.
pub fn delimiters(text: &str) -> [u8; 4] {
    let head = text
        .get(..text.floor_char_boundary(SNIFFED_BYTES))
        .unwrap_or(text);
    // A tie leaves the comma last, since it also marks decimals.
    let mut delimiters = *b"\t;|,";
    delimiters.sort_by_cached_key(|delimiter| {
        let sample = rows(head, *delimiter)
            .take(SNIFFED_ROWS)
            .map_while(Result::ok);
        let mut cuts = Vec::from_iter(sample.map(|row| row.cells.len().saturating_sub(1)));
        cuts.sort_unstable();
        Reverse(
            cuts.chunk_by(usize::eq)
                .map(|equal| equal.iter().sum::<usize>())
                .max(),
        )
    });
    delimiters
}

/// The rows of delimited text, without the blank ones. An error is the last item.
pub fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Result<Row, TableError>> {
    // The parser closes an open quote at the end without a word. A row added there shows it, by being swallowed.
    const END: &[u8] = b"\n.";
    let bytes = text.as_bytes();
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(bytes.chain(END));
    let mut record = csv::StringRecord::new();
    let (mut counted, mut line, mut cells, is_too_large) =
        (0, 1, 0, has_too_many_cuts(bytes, delimiter));
    let mut next = move || loop {
        if is_too_large {
            return Err(TableError::TooManyCells);
        }
        let from = reader.position().byte() as usize;
        let Some(blank) = bytes
            .iter()
            .skip(from)
            .position(|byte| !matches!(byte, b'\r' | b'\n'))
        else {
            return Ok(None);
        };
        // The parser's own count misses blank lines and lone carriage returns.
        line += (counted..from + blank)
            .filter(|at| ends_line(bytes, *at))
            .count() as u64;
        counted = from + blank;
        reader.read_record(&mut record).map_err(damaged)?;
        if reader.position().byte() as usize >= bytes.len() + END.len() {
            return Err(TableError::UnclosedQuote { line });
        }
        cells += record.len();
        if cells > MOST_CELLS {
            return Err(TableError::TooManyCells);
        }
        if record.iter().any(|cell| !bare(cell).is_empty()) {
            return Ok(Some(Row {
                line,
                cells: record.iter().map(|cell| bare(cell).to_owned()).collect(),
            }));
        }
    };
    let mut has_failed = false;
    iter::from_fn(move || {
        let row = if has_failed { None } else { next().transpose() }?;
        has_failed = row.is_err();
        Some(row)
    })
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

fn ends_line(bytes: &[u8], at: usize) -> bool {
    matches!(
        bytes.get(at..),
        Some([b'\n', ..] | [b'\r', 0..=9 | 11.., ..])
    )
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
