//! Reads tesseract's TSV output.

use std::{cmp::Reverse, collections::BTreeMap};

use crate::{Bounds, Page, layout, line::Word};

/// Below this, tesseract is guessing. Such a word still parts its neighbours, and says nothing.
const LEAST_CONFIDENCE: f32 = 30.0;
/// In print of fewer pixels, one pixel makes a 5 a 6, and every reading errs alike. Figures there
/// need more confidence.
const SMALL_PRINT_HEIGHT: f32 = 14.0;
const LEAST_CONFIDENCE_IN_SMALL_FIGURES: f32 = 85.0;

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
        let number = |column: usize| {
            cell(column)
                .parse()
                .ok()
                .filter(|number: &f32| number.abs() < 1e9)
                .unwrap_or_default()
        };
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

    fn bounds(&self) -> Bounds {
        [
            self.left,
            self.top,
            self.left + self.width,
            self.top + self.height,
        ]
    }

    fn is_guess(&self, turns: u8) -> bool {
        let [_, top, _, bottom] = upright(self.bounds(), turns);
        let has_digit = self.text.contains(|letter: char| letter.is_ascii_digit());

        if has_digit && bottom - top < SMALL_PRINT_HEIGHT {
            self.confidence < LEAST_CONFIDENCE_IN_SMALL_FIGURES
        } else {
            self.confidence < LEAST_CONFIDENCE
        }
    }

    fn centre(&self) -> [f32; 2] {
        [self.left + self.width / 2.0, self.top + self.height / 2.0]
    }
}

/// For each sheet, the quarter turns by which its text is turned clockwise. Tesseract gives boxes in
/// the picture as it lies, and a line's words in the order of reading, so their direction tells.
pub(crate) fn turns(tsv: &str) -> Vec<u8> {
    // The steps from word to word that go right, down, left and up.
    let mut steps_by_sheet = Vec::<[usize; 4]>::new();
    let mut last = None;

    for row in tsv.lines().map(Row::parse) {
        if row.level == SHEET && row.width >= 1.0 {
            steps_by_sheet.push([0; 4]);
        }
        if row.level != WORD || row.text.contains(is_right_to_left) {
            last = None;
            continue;
        }

        let [x, y] = row.centre();
        if let Some([last_x, last_y]) = last.replace([x, y])
            && let Some([right, down, left, up]) = steps_by_sheet.last_mut()
        {
            let step = match (x - last_x, y - last_y) {
                (dx, dy) if dx >= dy.abs() => right,
                (dx, dy) if -dx >= dy.abs() => left,
                (_, dy) if dy > 0.0 => down,
                _ => up,
            };
            *step += 1;
        }
    }

    let commonest = |steps: [usize; 4]| (0..4).zip(steps).min_by_key(|(_, count)| Reverse(*count));
    steps_by_sheet
        .into_iter()
        .filter_map(commonest)
        .map(|(turns, _)| turns)
        .collect()
}

/// Hebrew, Arabic and their neighbours.
fn is_right_to_left(letter: char) -> bool {
    matches!(letter, '\u{590}'..='\u{8ff}')
}

/// A box in the frame in which the text reads from left to right.
fn upright(mut bounds: Bounds, turns: u8) -> Bounds {
    for _ in 0..turns {
        let [left, top, right, bottom] = bounds;
        bounds = [top, -right, bottom, -left];
    }
    bounds
}

impl Page {
    /// Adds the words that tesseract found in this page's [scan](crate::Document::scan), from its
    /// `tsv` output.
    pub fn add_ocr(&mut self, tsv: &str) {
        // A TIFF may have several sheets.
        let mut words_by_sheet = BTreeMap::<usize, Vec<Word>>::new();
        let mut sheet = 0;
        let mut scale = 1.0;
        // A word's own box is that of its ink, which says little of its line's height.
        let mut line = Bounds::default();
        let turns = turns(tsv);
        let mut sheet_turns = 0;

        for row in tsv.lines().map(Row::parse) {
            match row.level {
                SHEET if row.width >= 1.0 => {
                    sheet_turns = turns.get(sheet).copied().unwrap_or_default();
                    sheet += 1;
                    scale = self.size.map_or(1.0, |[width, _]| width / row.width);
                }
                LINE => line = upright(row.bounds(), sheet_turns),
                WORD if !row.text.is_empty() => {
                    let is_guess = row.is_guess(sheet_turns);
                    let text = if is_guess { "\u{fffd}" } else { row.text };
                    let [left, _, right, _] = upright(row.bounds(), sheet_turns);
                    let [_, top, _, bottom] = line;
                    let pixels = [left, top, right, bottom];
                    words_by_sheet.entry(sheet).or_default().push(Word {
                        text: text.to_owned(),
                        bounds: pixels.map(|edge| edge * scale),
                        is_after_space: true,
                        is_ocr: true,
                        turns: sheet_turns,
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

#[cfg(test)]
mod tests {
    use crate::Page;

    #[test]
    fn small_figures_need_more_confidence() {
        for (height, confidence, word, expected) in [
            (11, 75, "14.05.2026", "Date \u{fffd}"),
            (11, 92, "14.05.2026", "Date 14.05.2026"),
            (24, 75, "14.05.2026", "Date 14.05.2026"),
            (11, 75, "unknown", "Date unknown"),
        ] {
            let mut page = Page::default();
            page.add_ocr(&format!(
                "4\t1\t1\t1\t1\t0\t0\t0\t200\t{height}\t-1\t\n\
                 5\t1\t1\t1\t1\t1\t0\t0\t40\t{height}\t95\tDate\n\
                 5\t1\t1\t1\t1\t2\t45\t0\t80\t{height}\t{confidence}\t{word}"
            ));
            assert_eq!(page.lines[0].text, expected);
        }
    }
}
