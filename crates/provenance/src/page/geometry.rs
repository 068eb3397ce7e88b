//! Where a page's spans and cells are.

use gate_documents::{Bounds, Line};

use super::{PageText, Span};

/// A box in the frame in which its line reads from left to right.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Rect {
    pub left: f32,
    pub top: f32,
    pub right: f32,
    pub bottom: f32,
}

impl Rect {
    pub(crate) fn height(&self) -> f32 {
        self.bottom - self.top
    }

    /// Whether some upright line goes through both.
    pub(crate) fn is_aligned_with(&self, other: &Self) -> bool {
        self.left < other.right && self.right > other.left
    }

    /// The width that the two share. It is negative by the gap between them, if there is one.
    pub(crate) fn shared_width(&self, other: &Self) -> f32 {
        self.right.min(other.right) - self.left.max(other.left)
    }
}

impl From<Bounds> for Rect {
    fn from([left, top, right, bottom]: Bounds) -> Self {
        Self {
            left,
            top,
            right,
            bottom,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Cell {
    pub span: Span,
    pub rect: Rect,
    pub has_words: bool,
}

impl PageText<'_> {
    pub(crate) fn placed_cells(&self, row: usize) -> &[Cell] {
        let rows = self.placed_cells.get_or_init(|| {
            let rows = 0..self.line_starts.len();
            rows.map(|row| self.place_cells(row)).collect()
        });
        rows.get(row).map_or(&[], Vec::as_slice)
    }

    fn place_cells(&self, row: usize) -> Vec<Cell> {
        let line_start = self.row_span(row).start;
        let mut cells = Vec::new();
        for span in self.cells(row) {
            let in_line = span.start - line_start..span.end - line_start;
            let extent = self.line(row).map(|line| line.extent(in_line));
            cells.push(Cell {
                rect: extent.unwrap_or_default().into(),
                has_words: self.has_words(&span),
                span,
            });
        }
        cells
    }

    /// Where a span's first line is, as it is read.
    pub(crate) fn extent(&self, span: &Span) -> Rect {
        match self.parts_by_line(span).next() {
            Some((line, part)) => line.extent(part).into(),
            None => Rect::default(),
        }
    }

    /// Where a span is on the page, over all its lines.
    pub(crate) fn bounds(&self, span: &Span) -> Bounds {
        self.parts_by_line(span)
            .map(|(line, part)| line.bounds(part))
            .reduce(gate_documents::union)
            .unwrap_or_default()
    }

    /// Where a span is in the file's text, if its reader knows.
    pub(crate) fn offsets_in_file(&self, span: &Span) -> Option<Span> {
        self.parts_by_line(span)
            .filter_map(|(line, part)| line.offsets(part))
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    }

    /// Each line that the span touches, with the span as counted from that line's start.
    fn parts_by_line(&self, span: &Span) -> impl Iterator<Item = (&Line, Span)> {
        let rows = self.row(span.start)..=self.row(span.end.saturating_sub(1));
        rows.filter_map(move |row| {
            let line = self.line(row)?;
            let start = self.row_span(row).start;
            Some((line, span.start.saturating_sub(start)..span.end - start))
        })
    }
}
