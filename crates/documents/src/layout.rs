//! Words with places, put into lines.

use std::ops::Range;

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::Bounds;

/// In heights of the text: a gap under the first is no space, and one over the second parts two cells.
pub(crate) const SPACE: f32 = 0.13;
const CELL: f32 = 0.85;
/// The cell of one character, where a text has no geometry. Two spaces make a gap between cells.
pub(crate) const COLUMN: f32 = 6.0;
pub(crate) const ROW: f32 = 10.0;
pub(crate) const LEADING: f32 = 12.0;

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

/// A line of text. A space parts two words, and a tab two cells.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Line {
    /// What it says.
    pub text: String,
    /// Its number in the file, for plain text and XML.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<u64>,
    /// Whether it was recognised in a picture.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_ocr: bool,
    /// Each word's first character and number of characters, with its place.
    #[serde(skip)]
    words: Vec<(usize, usize, Bounds)>,
    #[serde(skip)]
    turns: u8,
}

impl Line {
    /// Where these characters are as the line is read, which tells what stands beside and above them.
    pub fn extent(&self, characters: Range<usize>) -> Bounds {
        let first = self
            .words
            .partition_point(|(start, length, _)| start + length <= characters.start);
        let touched = self
            .words
            .iter()
            .skip(first)
            .take_while(|(start, ..)| *start < characters.end);
        let parts = touched.map(|&(start, length, [left, top, right, bottom])| {
            let at = |index: usize| {
                left + (right - left) * index.saturating_sub(start).min(length) as f32
                    / length as f32
            };
            [at(characters.start), top, at(characters.end), bottom]
        });
        parts.reduce(union).unwrap_or_default()
    }

    /// Where these characters are on the page.
    pub fn bounds(&self, characters: Range<usize>) -> Bounds {
        (0..self.turns).fold(self.extent(characters), |[left, top, right, bottom], _| {
            [-bottom, left, -top, right]
        })
    }

    pub(crate) fn word_bounds(&self) -> impl Iterator<Item = Bounds> {
        self.words
            .iter()
            .map(|(start, length, _)| self.bounds(*start..start + length))
    }

    /// The words must be in order.
    pub(crate) fn of(words: Vec<Word>) -> Self {
        let text = String::with_capacity(words.iter().map(|word| word.text.len() + 1).sum());
        let (mut line, mut length) = (
            Self {
                text,
                words: Vec::with_capacity(words.len()),
                ..Self::default()
            },
            0,
        );
        for word in words {
            let (text, [left, top, right, bottom]) = (cleaned(word.text), word.bounds);
            if text.is_empty() {
                continue;
            }
            if let Some(&(start, count, [last_left, last_top, last_right, last_bottom])) =
                line.words.last()
            {
                let (gap, height) = (
                    left - last_right,
                    (bottom - top).min(last_bottom - last_top),
                );
                // Printed twice, to look bold.
                if (left - last_left).abs() < height * SPACE
                    && line.text.ends_with(&text)
                    && count == text.chars().count()
                {
                    continue;
                }
                let is_apart = gap > height * CELL
                    || gap < -height / 2.0
                    || (bottom - last_bottom).abs() > height * 0.7;
                let parting = if is_apart {
                    Some('\t')
                } else {
                    (word.is_after_space || gap > height * SPACE).then_some(' ')
                };
                // Small raised cents, as on a price tag.
                let is_cents = parting != Some('\t')
                    && gap < height / 2.0
                    && !word.is_after_space
                    && bottom - top < 0.9 * (last_bottom - last_top)
                    && line.text.ends_with(|c: char| c.is_ascii_digit())
                    && text.starts_with(|c: char| c.is_ascii_digit());
                let parting = if is_cents {
                    Some(if text.len() == 2 { ',' } else { '\t' })
                } else {
                    parting
                };
                line.text.extend(parting);
                length = start + count + usize::from(parting.is_some());
            }
            line.words
                .push((length, text.chars().count(), [left, top, right, bottom]));
            line.text.push_str(&text);
            (line.turns, line.is_ocr) = (word.turns, word.is_ocr);
        }
        line
    }
}

pub(crate) fn union(a: Bounds, b: Bounds) -> Bounds {
    [
        a[0].min(b[0]),
        a[1].min(b[1]),
        a[2].max(b[2]),
        a[3].max(b[3]),
    ]
}

/// Composed, with ligatures undone, and without what has no width.
fn cleaned(text: String) -> String {
    // Printable Latin-1 is composed already.
    if text
        .chars()
        .all(|letter| matches!(letter, '!'..='~' | '\u{ae}'..='\u{ff}'))
    {
        return text;
    }
    let has_no_width = |c: &char| {
        c.is_control()
            || matches!(
                c,
                '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}'
            )
    };
    let mut clean = String::new();
    for letter in text.nfc().filter(|letter| !has_no_width(letter)) {
        if ('\u{fb00}'..='\u{fb06}').contains(&letter) {
            clean.extend(letter.nfkc())
        } else {
            clean.push(letter)
        }
    }
    clean
}

/// Words whose middles are level make a line.
pub(crate) fn lines(mut words: Vec<Word>) -> Vec<Line> {
    let middle = |word: &Word| f32::midpoint(word.bounds[1], word.bounds[3]);
    let height = |word: &Word| word.bounds[3] - word.bounds[1];
    words.sort_by(|a, b| a.turns.cmp(&b.turns).then(middle(a).total_cmp(&middle(b))));
    let (mut words, mut lines) = (words.into_iter().peekable(), Vec::new());
    while let Some(first) = words.next() {
        let (turns, level, tall) = (first.turns, middle(&first), height(&first));
        let is_level = |word: &Word| {
            word.turns == turns
                && middle(word) - level
                    <= 0.45 * tall.max(height(word)).min(1.5 * tall.min(height(word)))
        };
        let mut row = Vec::from_iter(
            [first]
                .into_iter()
                .chain(std::iter::from_fn(|| words.next_if(is_level))),
        );
        row.sort_by(|a, b| a.bounds[0].total_cmp(&b.bounds[0]));
        lines.push(Line::of(row));
    }
    lines.retain(|line| !line.text.is_empty());
    lines
}

/// One line of a text with no geometry, as a terminal would show it.
pub(crate) fn typed(text: &str, row: usize, number: Option<u64>) -> Line {
    let (top, mut column, mut words) = (row as f32 * LEADING, 0, Vec::new());
    for piece in text.split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        let end = column + word.chars().count();
        let bounds = [column as f32 * COLUMN, top, end as f32 * COLUMN, top + ROW];
        words.push(Word {
            text: word.to_owned(),
            bounds,
            is_after_space: true,
            ..Word::default()
        });
        column = if piece.ends_with('\t') {
            (end + 2).next_multiple_of(8)
        } else {
            end + 1
        };
    }
    Line {
        number,
        ..Line::of(words)
    }
}

pub(crate) fn plain(text: &str) -> Vec<Line> {
    let rows = text.lines().flat_map(|line| line.split('\r')).enumerate();
    rows.map(|(row, line)| typed(line, row, Some(row as u64 + 1)))
        .filter(|line| !line.text.is_empty())
        .collect()
}
