//! Gives places to paragraphs and tables that have none, as a terminal would show them.

use std::{collections::BTreeMap, ops::Range};

use crate::{
    DocumentError, Line, MOST_TEXT_BYTES, Page,
    layout::{CHARACTER_HEIGHT, CHARACTER_WIDTH, LINE_PITCH},
    line::Word,
    origin::Origin,
};

const MOST_LINES: usize = 500_000;
const MOST_WORDS: usize = 2_000_000;
pub(crate) const MOST_CELLS: usize = 1_000_000;
pub(crate) const TOO_MUCH_TEXT: DocumentError =
    DocumentError::Limit("a text may have 8 MiB, 500,000 lines and 2 million words");
pub(crate) const TOO_MANY_CELLS: DocumentError =
    DocumentError::Limit("a file may have a million cells");

/// The blank columns between two cells.
const GUTTER: usize = 3;

/// A paragraph, or what a cell holds. It may have line breaks.
#[derive(Debug, Default)]
pub(crate) struct Text {
    runs: Vec<Run>,
    is_at_seam: bool,
}

#[derive(Debug)]
struct Run {
    text: String,
    origin: Option<Origin>,
}

impl Text {
    pub(crate) fn new(text: &str, origin: Option<Origin>) -> Self {
        let text = text.to_owned();
        Self {
            runs: vec![Run { text, origin }],
            is_at_seam: false,
        }
    }

    pub(crate) fn push(&mut self, text: &str, origin: Option<Origin>) {
        if text.is_empty() {
            return;
        }
        if std::mem::take(&mut self.is_at_seam) && self.would_join_number(text) {
            self.push("\t", None);
        }

        match self.runs.last_mut() {
            Some(last) if last.origin.is_none() && origin.is_none() => last.text.push_str(text),
            _ => self.runs.push(Run {
                text: text.to_owned(),
                origin,
            }),
        }
    }

    /// Marks a place that no number crosses: `10` and a raised `2` are not 102.
    pub(crate) fn seam(&mut self) {
        self.is_at_seam = true;
    }

    fn would_join_number(&self, next: &str) -> bool {
        let is_digit = |c: char| c.is_ascii_digit();
        let last = self.runs.last().map_or("", |run| &run.text);
        last.ends_with(is_digit) && next.starts_with(is_digit)
    }

    /// The characters of its longest line.
    fn width(&self) -> usize {
        let mut widest = 0;
        let mut width = 0;
        for letter in self.runs.iter().flat_map(|run| run.text.chars()) {
            width = if letter == '\n' { 0 } else { width + 1 };
            widest = widest.max(width);
        }
        widest
    }
}

#[derive(Debug, Default)]
pub(crate) struct Row {
    /// The number that its lines get, unless their text has an origin.
    pub number: Option<u64>,
    /// From the left, each with its column.
    pub cells: Vec<(usize, Text)>,
}

/// Fills pages. Its limits are for all of them together.
#[derive(Default)]
pub(crate) struct Typesetter {
    lines: Vec<Line>,
    /// How many lines down the next one stands, blank ones included.
    depth: usize,
    rows: u32,
    bytes: usize,
    words: usize,
}

impl Typesetter {
    pub(crate) fn paragraph(&mut self, text: &Text) -> Result<(), DocumentError> {
        self.side_by_side([(0, text)], None, None)
    }

    /// Each column is as wide as its widest cell, so that a heading stands above its values.
    pub(crate) fn table(&mut self, rows: &[Row]) -> Result<(), DocumentError> {
        let lefts = column_lefts(rows);
        for row in rows {
            let left = |column: &usize| lefts.get(column).copied().unwrap_or_default();
            let cells = row.cells.iter().map(|(column, text)| (left(column), text));
            let id = self.new_row();
            self.side_by_side(cells, Some(id), row.number)?;
        }
        Ok(())
    }

    /// A value beside its name, as a part of the record `row`.
    pub(crate) fn field(
        &mut self,
        name: &Text,
        value: &Text,
        row: u32,
    ) -> Result<(), DocumentError> {
        self.side_by_side([(0, name), (0, value)], Some(row), None)
    }

    pub(crate) fn new_row(&mut self) -> u32 {
        self.rows += 1;
        self.rows
    }

    /// Ends the page.
    pub(crate) fn page(&mut self) -> Page {
        Page::of_lines(std::mem::take(&mut self.lines))
    }

    /// Sets each text from its left edge, with the first lines of all level.
    fn side_by_side<'a>(
        &mut self,
        texts: impl IntoIterator<Item = (usize, &'a Text)>,
        row: Option<u32>,
        number: Option<u64>,
    ) -> Result<(), DocumentError> {
        let mut pens = Vec::new();
        for (left, text) in texts {
            self.set(text, left, &mut pens)?;
        }

        self.depth += pens.len();
        for Pen { mut line, .. } in pens {
            if !line.text.is_empty() {
                line.row = row;
                line.number = line.number.or(number);
                self.lines.push(line);
            }
        }
        Ok(())
    }

    /// Adds a text to the lines of its row, of which each has a pen.
    fn set(&mut self, text: &Text, left: usize, pens: &mut Vec<Pen>) -> Result<(), DocumentError> {
        let mut index = 0;
        let mut is_line_start = true;

        for run in &text.runs {
            self.bytes += run.text.len();
            for (piece, origin) in run.lines() {
                self.words += piece.split_whitespace().count();
                let lines = self.depth + index;
                if self.bytes > MOST_TEXT_BYTES || self.words > MOST_WORDS || lines > MOST_LINES {
                    return Err(TOO_MUCH_TEXT);
                }

                if index == pens.len() {
                    pens.push(Pen::at(lines));
                }
                if let Some(pen) = pens.get_mut(index) {
                    if is_line_start {
                        pen.begin_cell(left);
                    }
                    pen.write(piece, origin);
                }

                is_line_start = piece.ends_with(['\n', '\r']);
                index += usize::from(is_line_start);
            }
        }
        Ok(())
    }
}

impl Run {
    /// Each line with its end. If the file spells the run otherwise, each has the whole origin.
    fn lines(&self) -> impl Iterator<Item = (&str, Option<Origin>)> {
        let mut origin = self.origin.clone();
        let is_verbatim = origin
            .as_ref()
            .is_some_and(|origin| origin.characters.len() == self.text.chars().count());
        let mut rest = self.text.as_str();

        std::iter::from_fn(move || {
            let (line, after) = rest.split_at(first_line_length(rest)?);
            rest = after;

            let mut own = origin.clone();
            if is_verbatim && let (Some(own), Some(next)) = (&mut own, &mut origin) {
                own.characters.end = own.characters.start + line.chars().count();
                next.characters.start = own.characters.end;
                next.line += 1;
            }
            Some((line, own))
        })
    }
}

/// In bytes, with its LF, CRLF or CR. `None` if nothing is left.
fn first_line_length(text: &str) -> Option<usize> {
    let Some(end) = memchr::memchr2(b'\n', b'\r', text.as_bytes()) else {
        return (!text.is_empty()).then_some(text.len());
    };
    let is_crlf = text.get(end..end + 2) == Some("\r\n");
    Some(end + 1 + usize::from(is_crlf))
}

/// The left edge of each column that has a cell. A title alone in its row widens no column.
fn column_lefts(rows: &[Row]) -> BTreeMap<usize, usize> {
    let mut widths = BTreeMap::<usize, usize>::new();
    for row in rows {
        for (column, text) in &row.cells {
            let width = widths.entry(*column).or_default();
            if row.cells.len() > 1 {
                *width = text.width().max(*width);
            }
        }
    }

    let mut lefts = BTreeMap::new();
    let mut left = 0;
    for (column, width) in widths {
        lefts.insert(column, left);
        left += width + GUTTER;
    }
    lefts
}

/// A line that is being written.
struct Pen {
    line: Line,
    top: f32,
    column: usize,
}

impl Pen {
    fn at(depth: usize) -> Self {
        Self {
            line: Line::default(),
            top: depth as f32 * LINE_PITCH,
            column: 0,
        }
    }

    fn begin_cell(&mut self, left: usize) {
        if self.column > 0 {
            self.column += GUTTER;
        }
        self.column = self.column.max(left);
    }

    fn write(&mut self, text: &str, origin: Option<Origin>) {
        if let Some(origin) = &origin {
            self.line.number.get_or_insert(origin.line);
        }
        let whole = origin.map(|origin| origin.characters);
        let is_verbatim = whole
            .as_ref()
            .is_some_and(|whole| whole.len() == text.chars().count());

        let mut offset = whole.as_ref().map_or(0, |whole| whole.start);
        for piece in text.split_inclusive(char::is_whitespace) {
            let word = piece.trim_end();
            let length = word.chars().count();
            if length > 0 {
                let exact = is_verbatim.then_some(offset..offset + length);
                self.word(word, length, exact.or(whole.clone()));
            }
            offset += length + 1;

            // A tab is at least two columns wide, so that it always parts two cells.
            if piece.ends_with('\t') {
                self.column = (self.column + 2).next_multiple_of(8);
            } else if word.len() < piece.len() {
                self.column += 1;
            }
        }
    }

    fn word(&mut self, text: &str, length: usize, source: Option<Range<usize>>) {
        let left = self.column as f32 * CHARACTER_WIDTH;
        self.column += length;
        let right = self.column as f32 * CHARACTER_WIDTH;

        let word = Word {
            text: text.to_owned(),
            bounds: [left, self.top, right, self.top + CHARACTER_HEIGHT],
            ..Word::default()
        };
        self.line.push(word, source);
    }
}

/// One line, `depth` lines down its page.
pub(crate) fn line(text: &str, depth: usize, number: Option<u64>) -> Line {
    let mut pen = Pen::at(depth);
    pen.write(text, None);
    pen.line.number = number;
    pen.line
}
