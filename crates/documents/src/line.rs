//! A line of text, made from words that have places.

use std::ops::Range;

use gate_values::fold;
use serde::Serialize;

use crate::Bounds;

/// The narrowest gap that is a space, in heights of the text.
pub(crate) const SPACE_GAP: f32 = 0.13;
/// The narrowest gap between two cells, in heights of the text.
const CELL_GAP: f32 = 0.85;

/// Characters with no space between them, in a frame in which they read from left to right.
#[derive(Debug, Clone, Default)]
pub(crate) struct Word {
    pub text: String,
    pub bounds: Bounds,
    /// The quarter turns from the page's frame to the word's.
    pub turns: u8,
    pub is_after_space: bool,
    pub is_ocr: bool,
}

impl Word {
    pub(crate) fn height(&self) -> f32 {
        let [_, top, _, bottom] = self.bounds;
        bottom - top
    }

    pub(crate) fn middle(&self) -> f32 {
        let [_, top, _, bottom] = self.bounds;
        f32::midpoint(top, bottom)
    }
}

/// A line of text. A space parts two words, and a tab two cells.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Line {
    /// Its words, composed (NFC) and without characters that have no width.
    pub text: String,
    /// Its number in the file, if the file is text. In a workbook, the number of its row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<u64>,
    /// The table's row or the record that it is part of. Lines of a page that have the same one
    /// belong together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<u32>,
    /// Whether it was recognised in a picture.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_ocr: bool,
    #[serde(skip)]
    words: Vec<PlacedWord>,
    #[serde(skip)]
    turns: u8,
}

/// A word of a line. `start` and `length` count characters.
#[derive(Debug, Clone, Copy)]
struct PlacedWord {
    start: usize,
    length: usize,
    bounds: Bounds,
    /// Its first character in the file's text, and the one after its last.
    source: Option<[u32; 2]>,
}

impl PlacedWord {
    fn end(&self) -> usize {
        self.start + self.length
    }

    /// The part of its box that these characters of the line take, if all are equally wide.
    fn part(&self, characters: &Range<usize>) -> Bounds {
        let [left, top, right, bottom] = self.bounds;
        let x = |index: usize| {
            let passed = index.saturating_sub(self.start).min(self.length);
            left + (right - left) * passed as f32 / self.length as f32
        };
        [x(characters.start), top, x(characters.end), bottom]
    }

    /// Where these characters of the line are in the file. A word that is spelt otherwise there, as
    /// `&amp;` is, counts whole.
    fn offsets(&self, characters: &Range<usize>) -> Option<Range<usize>> {
        let [start, end] = self.source?.map(|offset| offset as usize);
        if end - start != self.length {
            return Some(start..end);
        }
        let offset = |index: usize| start + index.saturating_sub(self.start).min(self.length);
        Some(offset(characters.start)..offset(characters.end))
    }
}

impl Line {
    /// Where these characters are as the line is read, which tells what stands beside and above
    /// them. It differs from [`bounds`](Self::bounds) if the line is turned on its page.
    pub fn extent(&self, characters: Range<usize>) -> Bounds {
        self.words_in(characters.clone())
            .map(|word| word.part(&characters))
            .reduce(union)
            .unwrap_or_default()
    }

    /// Where these characters are in the file's decoded text, in characters from 0. Plain text,
    /// Markdown, CSV, JSON and plain XML have such offsets.
    pub fn offsets(&self, characters: Range<usize>) -> Option<Range<usize>> {
        self.words_in(characters.clone())
            .filter_map(|word| word.offsets(&characters))
            .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    }

    fn words_in(&self, characters: Range<usize>) -> impl Iterator<Item = &PlacedWord> {
        let first = self
            .words
            .partition_point(|word| word.end() <= characters.start);
        let rest = self.words.iter().skip(first);
        rest.take_while(move |word| word.start < characters.end)
    }

    /// Where these characters are on the page.
    pub fn bounds(&self, characters: Range<usize>) -> Bounds {
        let mut bounds = self.extent(characters);
        for _ in 0..self.turns {
            let [left, top, right, bottom] = bounds;
            bounds = [-bottom, left, -top, right];
        }
        bounds
    }

    #[cfg(feature = "pdf")]
    pub(crate) fn word_bounds(&self) -> impl Iterator<Item = Bounds> {
        self.words
            .iter()
            .map(|word| self.bounds(word.start..word.end()))
    }

    /// The words must be in order.
    pub(crate) fn of(words: Vec<Word>) -> Self {
        let bytes = words.iter().map(|word| word.text.len() + 1).sum();
        let mut line = Self {
            text: String::with_capacity(bytes),
            words: Vec::with_capacity(words.len()),
            ..Self::default()
        };

        for word in words {
            line.push(word, None);
        }
        line
    }

    /// Adds a word at the end. `source` is where it is in the file's text.
    pub(crate) fn push(&mut self, mut word: Word, source: Option<Range<usize>>) {
        word.text = cleaned(word.text);
        if word.text.is_empty() {
            return;
        }

        let mut start = 0;
        if let Some(&last) = self.words.last() {
            if self.is_overprint(last, &word) {
                return;
            }
            start = last.end();
            if let Some(separator) = self.separator(last, &word) {
                self.text.push(separator);
                start += 1;
            }
        }

        self.words.push(PlacedWord {
            start,
            length: word.text.chars().count(),
            bounds: word.bounds,
            source: source.map(|source| [source.start as u32, source.end as u32]),
        });
        self.text.push_str(&word.text);
        self.turns = word.turns;
        self.is_ocr = word.is_ocr;
    }

    /// `Total`, and `Total` again 0.3 points to its right, is one word made to look bold.
    fn is_overprint(&self, last: PlacedWord, word: &Word) -> bool {
        let [last_left, last_top, _, last_bottom] = last.bounds;
        let [left, ..] = word.bounds;
        let height = word.height().min(last_bottom - last_top);

        (left - last_left).abs() < height * SPACE_GAP
            && self.text.ends_with(&word.text)
            && last.length == word.text.chars().count()
    }

    /// What goes between two words. In text of 10 points, a gap of 1 point gives nothing, one of 3
    /// a space, and one of 9 a tab.
    fn separator(&self, last: PlacedWord, word: &Word) -> Option<char> {
        let [_, last_top, last_right, last_bottom] = last.bounds;
        let [left, _, _, bottom] = word.bounds;
        let last_height = last_bottom - last_top;
        let height = word.height().min(last_height);
        let gap = left - last_right;

        let overlaps = gap < -height / 2.0;
        let is_on_other_baseline = (bottom - last_bottom).abs() > height * 0.7;
        if gap > height * CELL_GAP || overlaps || is_on_other_baseline {
            return Some('\t');
        }

        // As on a price tag, `12` with a small `50` gives `12,50`. A small `1` is a footnote's.
        let is_small_figure = gap < height / 2.0
            && !word.is_after_space
            && word.height() < 0.9 * last_height
            && self.text.ends_with(|c: char| c.is_ascii_digit())
            && word.text.starts_with(|c: char| c.is_ascii_digit());
        if is_small_figure {
            return Some(if word.text.len() == 2 { ',' } else { '\t' });
        }

        (word.is_after_space || gap > height * SPACE_GAP).then_some(' ')
    }
}

/// The smallest box that holds both.
pub fn union(a: Bounds, b: Bounds) -> Bounds {
    [
        a[0].min(b[0]),
        a[1].min(b[1]),
        a[2].max(b[2]),
        a[3].max(b[3]),
    ]
}

/// Composed, with ligatures spelt out, and without what has no width: `ﬁ` gives `fi`, and a soft
/// hyphen gives nothing.
fn cleaned(text: String) -> String {
    // Printable Latin-1 is composed already.
    let is_latin1 = |letter| matches!(letter, '!'..='~' | '\u{ae}'..='\u{ff}');
    if text.chars().all(is_latin1) {
        return text;
    }

    let mut clean = String::new();
    for letter in fold::composed(&text).chars() {
        match letter {
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {}
            '\u{fb00}'..='\u{fb06}' => clean.push_str(&fold::accents(&letter.to_string())),
            _ if letter.is_control() => {}
            _ => clean.push(letter),
        }
    }
    clean
}
