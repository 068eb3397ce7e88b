//! CSV and xlsx as rows of text. What the columns mean is left to the caller.

mod delimited;
mod workbook;

pub use delimited::{delimiters, rows};
pub use workbook::{Sheet, all_sheets, sheets};

/// The most cells in a file, empty ones included.
pub const MOST_CELLS: usize = 4_000_000;
/// The most bytes that a workbook may hold once unpacked, and the most text in its cells.
pub const MOST_UNPACKED: usize = 128 << 20;

/// A row with something in it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The line where it starts, or its number in its sheet, from 1.
    pub line: u64,
    /// Its cells, trimmed. Rows differ in width.
    pub cells: Vec<String>,
}

impl Row {
    /// The text in a column, which is empty beyond the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }
}

/// Why a file gave no rows.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TableError {
    /// A quoted cell runs to the end of the file.
    #[error("a quote in the row at line {line} is never closed")]
    UnclosedQuote {
        /// Where the row starts.
        line: u64,
    },
    /// Beyond [`MOST_CELLS`].
    #[error("it has more than {MOST_CELLS} cells")]
    TooManyCells,
    /// Beyond [`MOST_UNPACKED`].
    #[error("it unpacks to more than {} MiB", MOST_UNPACKED >> 20)]
    TooLarge,
    /// It is cut short, or is not what it seems.
    #[error("it is damaged ({0})")]
    Damaged(String),
}

fn damaged(error: impl ToString) -> TableError {
    TableError::Damaged(error.to_string())
}
