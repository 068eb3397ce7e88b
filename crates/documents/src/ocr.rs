//! Tesseract's TSV.

use std::collections::BTreeMap;

use crate::{
    Page,
    layout::{self, Word},
};

/// Below this, tesseract is guessing. Such a word still parts its neighbours, and says nothing.
const LEAST_CONFIDENCE: f32 = 30.0;

impl Page {
    /// Adds the words that tesseract found in this page's [scan](crate::Document::scan), from its `tsv` output.
    pub fn add_ocr(&mut self, tsv: &str) {
        let (mut scale, mut words, mut line, mut sheet) =
            (1.0, BTreeMap::<u32, Vec<Word>>::new(), [0.0; 2], 0);
        for row in tsv.lines() {
            let cells = Vec::from_iter(row.splitn(12, '\t'));
            let number = |column: usize| {
                cells
                    .get(column)
                    .and_then(|cell| cell.parse::<f32>().ok())
                    .unwrap_or_default()
            };
            let [left, top, width, height, confidence] = [6, 7, 8, 9, 10].map(number);
            match (cells.first(), cells.get(11).map(|text| text.trim())) {
                (Some(&"1"), _) if width > 0.0 => {
                    (scale, sheet) = (self.size.map_or(1.0, |[own, _]| own / width), sheet + 1)
                }
                // A word's own box is that of its ink, which says little of its line's height.
                (Some(&"4"), _) => line = [top, top + height],
                (Some(&"5"), Some(text)) if !text.is_empty() => {
                    words.entry(sheet).or_default().push(Word {
                        text: if confidence < LEAST_CONFIDENCE {
                            "\u{fffd}"
                        } else {
                            text
                        }
                        .to_owned(),
                        bounds: [left, line[0], left + width, line[1]].map(|pixels| pixels * scale),
                        is_after_space: true,
                        is_ocr: true,
                        turns: 0,
                    })
                }
                _ => {}
            }
        }
        // A TIFF may have several sheets.
        self.lines
            .extend(words.into_values().flat_map(layout::lines));
        self.pictures.clear();
    }
}
