//! Reads tesseract's TSV output.

use std::collections::BTreeMap;

use crate::{Page, layout, line::Word};

/// Below this, tesseract is guessing. Such a word still parts its neighbours, and says nothing.
const LEAST_CONFIDENCE: f32 = 30.0;

/// The values of the `level` column.
pub(crate) const SHEET: &str = "1";
pub(crate) const LINE: &str = "4";
pub(crate) const WORD: &str = "5";

/// The columns that are used. Lengths are in pixels.
#[derive(Clone, Copy)]
pub(crate) struct Row<'a> {
    pub level: &'a str,
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
    pub confidence: f32,
    pub text: &'a str,
}

impl<'a> Row<'a> {
    pub(crate) fn parse(line: &'a str) -> Self {
        let cells = Vec::from_iter(line.splitn(12, '\t'));
        let cell = |column: usize| cells.get(column).copied().unwrap_or_default();
        let number = |column: usize| cell(column).parse().unwrap_or_default();
        Self {
            level: cell(0),
            left: number(6),
            top: number(7),
            width: number(8),
            height: number(9),
            confidence: number(10),
            text: cell(11).trim(),
        }
    }
}

impl Page {
    /// Adds the words that tesseract found in this page's [scan](crate::Document::scan), from its
    /// `tsv` output.
    pub fn add_ocr(&mut self, tsv: &str) {
        // A TIFF may have several sheets.
        let mut words_by_sheet = BTreeMap::<u32, Vec<Word>>::new();
        let mut sheet = 0;
        let mut scale = 1.0;
        // A word's own box is that of its ink, which says little of its line's height.
        let mut line_top = 0.0;
        let mut line_bottom = 0.0;

        for row in tsv.lines().map(Row::parse) {
            match row.level {
                SHEET if row.width > 0.0 => {
                    sheet += 1;
                    scale = self.size.map_or(1.0, |[width, _]| width / row.width);
                }
                LINE => {
                    line_top = row.top;
                    line_bottom = row.top + row.height;
                }
                WORD if !row.text.is_empty() => {
                    let is_guess = row.confidence < LEAST_CONFIDENCE;
                    let text = if is_guess { "\u{fffd}" } else { row.text };
                    let pixels = [row.left, line_top, row.left + row.width, line_bottom];
                    words_by_sheet.entry(sheet).or_default().push(Word {
                        text: text.to_owned(),
                        bounds: pixels.map(|edge| edge * scale),
                        is_after_space: true,
                        is_ocr: true,
                        turns: 0,
                    });
                }
                _ => {}
            }
        }

        for words in words_by_sheet.into_values() {
            self.lines.extend(layout::lines(words));
        }
        self.pictures.clear();
    }
}
