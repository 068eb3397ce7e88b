//! Where each field is in a line.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::scan::may_be_padding;
use crate::fec::{
    cell,
    field::{FIELDS, Field, PerField},
    posting::Cells,
};

#[derive(Debug, Clone)]
pub(in crate::fec) struct Layout {
    pub(super) separator: u8,
    /// Whether a spreadsheet's quotes are taken off. In a lawful file, a quote is an ordinary
    /// character.
    pub(super) quoted: bool,
    /// The field in each column of the header.
    pub(super) columns: Vec<Option<Field>>,
}

impl Layout {
    /// `starts` has the offset in `text` of each cell, and of where one more would start.
    pub(in crate::fec) fn cells<'a>(&self, text: &'a [u8], starts: &[u32]) -> Cells<'a> {
        let mut cells = PerField([&[][..]; FIELDS]);
        self.cut(text, starts, 0, &mut cells);
        self.trim(&mut cells);
        cells
    }

    /// How many of the first columns hold the fields in their legal order: nearly always, all.
    pub(super) fn columns_in_order(&self) -> usize {
        let columns = self.columns.iter().zip(Field::ALL);
        columns
            .take_while(|(column, field)| **column == Some(*field))
            .count()
    }

    /// Overwrites the cells of the columns that the line has, and trims none. The first `in_order`
    /// need no look-up, which would hold up each write.
    #[inline(always)]
    pub(super) fn cut<'a>(
        &self,
        text: &'a [u8],
        starts: &[u32],
        in_order: usize,
        cells: &mut Cells<'a>,
    ) {
        let between = |[start, next]: &[u32; 2]| {
            text.get(*start as usize..*next as usize - 1)
                .unwrap_or_default()
        };
        for (cell, bounds) in cells
            .0
            .iter_mut()
            .zip(starts.array_windows())
            .take(in_order)
        {
            *cell = between(bounds);
        }

        let columns = self.columns.get(in_order..).unwrap_or_default();
        let starts = starts.get(in_order..).unwrap_or_default();
        for (field, bounds) in columns.iter().zip(starts.array_windows()) {
            if let Some(field) = field {
                cells[*field] = between(bounds);
            }
        }
    }

    pub(super) fn trim(&self, cells: &mut Cells<'_>) {
        for cell in &mut cells.0 {
            if let [first, .., last] | [first @ last] = **cell
                && (may_be_padding(first) || may_be_padding(last))
            {
                *cell = cell::trim(cell, self.quoted);
            }
        }
    }

    /// Splits one line, for the rare one that the scan cannot: it knows of quotes.
    pub(in crate::fec) fn starts(&self, line: &[u8]) -> SmallVec<[u32; 32]> {
        let mut starts = smallvec![0];
        let mut start = 0;
        while let Some(rest) = line.get(start..) {
            let skipped = if self.quoted {
                self.quoted_length(rest, line.len())
            } else {
                0
            };
            let length = rest
                .iter()
                .skip(skipped)
                .position(|byte| *byte == self.separator)
                .map_or(rest.len(), |at| skipped + at);
            start += length + 1;
            starts.push(start as u32);
        }
        starts
    }

    /// The length of the quoted cell that `rest` begins with, or 0. Quotes around the whole line
    /// make no cell.
    fn quoted_length(&self, rest: &[u8], line_length: usize) -> usize {
        let [b'"', ..] = rest else { return 0 };
        let mut at = 1;
        while let Some(quote) = rest
            .get(at..)
            .and_then(|inside| memchr::memchr(b'"', inside))
        {
            at += quote + 1;
            match rest.get(at) {
                Some(b'"') => at += 1,
                Some(byte) if *byte != self.separator => break,
                _ => return if at == line_length { 0 } else { at },
            }
        }
        0
    }

    /// Every cell of one line, trimmed.
    pub(super) fn split<'a>(&self, line: &'a [u8]) -> Vec<&'a [u8]> {
        let cell = |[start, next]: &[u32; 2]| {
            line.get(*start as usize..*next as usize - 1)
                .unwrap_or_default()
        };
        self.starts(line)
            .array_windows()
            .map(|bounds| cell::trim(cell(bounds), self.quoted))
            .collect()
    }

    pub(in crate::fec) fn span(&self, line: &[u8], field: Field) -> Option<Range<usize>> {
        let column = self
            .columns
            .iter()
            .position(|column| *column == Some(field))?;
        let [start, next] = *self.starts(line).array_windows().nth(column)?;
        Some(start as usize..next as usize - 1)
    }
}
