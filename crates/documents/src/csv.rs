//! Delimited text, as a table.

use gate_values::table::{self, TableError};

use crate::{
    Document, DocumentError, Format,
    origin::{Locator, Origin},
    typeset::{MOST_CELLS, Row, TOO_MANY_CELLS, Text, Typesetter},
};

const SNIFFED_BYTES: usize = 32 << 10;
const SNIFFED_ROWS: usize = 100;
/// The rows that may stand above a table.
const MOST_TITLES: usize = 5;

/// Whether a text that is not named as a table is one: under its titles, nine rows in ten have the
/// same number of cells. Tabs part cells in plain text too, so they are not looked for.
pub(crate) fn is_table(text: &str) -> bool {
    let (head, _) = text.split_at(text.floor_char_boundary(SNIFFED_BYTES));
    if memchr::memchr2(b',', b';', head.as_bytes()).is_none() {
        return false;
    }
    let [delimiter, ..] = table::delimiters(head);
    if !matches!(delimiter, b',' | b';') {
        return false;
    }

    let rows = table::rows(head, delimiter).take(SNIFFED_ROWS);
    let rows = Vec::from_iter(rows.map_while(Result::ok));
    let titles = rows.iter().take_while(|row| row.cells.len() == 1).count();
    let Some([first, rest @ ..]) = rows.get(titles..) else {
        return false;
    };

    let is_as_wide = |row: &&table::Row| row.cells.len() == first.cells.len();
    let regular = rest.iter().filter(is_as_wide).count();
    let first_line = head.lines().nth(first.line as usize - 1).unwrap_or(head);
    titles <= MOST_TITLES
        && regular > 0
        && regular * 10 >= rest.len() * 9
        && has_bare_delimiter(first_line, delimiter)
}

/// `Depot,Vans` has one. `Total 12,50` and `Dear Sir, hello` have none.
fn has_bare_delimiter(line: &str, delimiter: u8) -> bool {
    line.as_bytes().windows(3).any(|window| match *window {
        [before, middle, after] if middle == delimiter => {
            let is_in_number = before.is_ascii_digit() && after.is_ascii_digit();
            after != b' ' && !is_in_number
        }
        _ => false,
    })
}

pub(crate) fn read(text: &str) -> Result<Document, DocumentError> {
    let [delimiter, ..] = table::delimiters(text);
    let mut finder = Finder {
        text,
        from: Some(0),
        locator: Locator::new(text),
    };

    let mut rows = Vec::new();
    let mut cells = 0;
    for row in table::rows(text, delimiter) {
        let row = row.map_err(|error| match error {
            TableError::TooManyCells => TOO_MANY_CELLS,
            error => DocumentError::Damaged(error.to_string()),
        })?;
        cells += row.cells.len();
        if cells > MOST_CELLS {
            return Err(TOO_MANY_CELLS);
        }

        let filled = row
            .cells
            .iter()
            .enumerate()
            .filter(|(_, cell)| !cell.is_empty());
        rows.push(Row {
            number: Some(row.line),
            cells: filled
                .map(|(column, cell)| (column, finder.next(cell)))
                .collect(),
        });
    }

    let mut typesetter = Typesetter::default();
    typesetter.table(&rows)?;
    Ok(Document::new(Format::Csv, vec![typesetter.page()]))
}

/// Finds the cells in the file, in order, since the parser does not say where they were.
struct Finder<'a> {
    text: &'a str,
    /// `None` once a cell is not found, as `"a"b` is not, which the parser reads as `ab`.
    from: Option<usize>,
    locator: Locator<'a>,
}

impl Finder<'_> {
    fn next(&mut self, cell: &str) -> Text {
        if !cell.contains('"') {
            return Text::new(cell, self.find(cell));
        }

        // The file doubles each quote.
        let mut text = Text::default();
        for piece in cell.split_inclusive('"') {
            text.push(piece, self.find(piece));
        }
        text
    }

    fn find(&mut self, piece: &str) -> Option<Origin> {
        let from = self.from.take()?;
        let start = from + self.text.get(from..)?.find(piece)?;
        self.from = Some(start + piece.len());
        self.locator.locate(start..start + piece.len())
    }
}
