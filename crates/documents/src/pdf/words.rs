//! Joins a page's letters into words, by their places.

use std::collections::BTreeMap;

use hayro::hayro_interpret::hayro_cmap::BfString;

use super::{
    canvas::{Drawing, Letter},
    visibility::Visibility,
};
use crate::{
    Bounds,
    line::{SPACE_GAP, Word},
};

pub(super) struct Words {
    pub shown: Vec<Word>,
    /// By the reason for which they are not seen.
    pub hidden: BTreeMap<&'static str, Vec<Word>>,
}

impl Words {
    pub(super) fn of(drawing: &Drawing) -> Self {
        let visibility = Visibility::of(drawing);
        let mut shown = Vec::new();
        let mut hidden = BTreeMap::new();
        let mut is_after_space = false;

        for letter in &drawing.letters {
            let is_space = match &letter.text {
                BfString::Char(only) => only.is_whitespace(),
                BfString::String(text) => text.trim().is_empty(),
            };
            if !is_space && let Some((turns, bounds)) = upright_box(letter) {
                let words = match visibility.why_hidden(letter) {
                    Some(reason) => hidden.entry(reason).or_default(),
                    None => &mut shown,
                };
                let place = Word {
                    bounds,
                    turns,
                    is_after_space,
                    ..Word::default()
                };
                add_letter(words, &letter.text, place);
            }
            is_after_space = is_space;
        }

        Self {
            shown: join_letter_spaced(shown),
            hidden,
        }
    }
}

/// The quarter turns after which a letter reads from left to right, and its box in that frame. A
/// note up the margin has one; a stamp at 45 degrees has none, and is left out.
fn upright_box(letter: &Letter) -> Option<(u8, Bounds)> {
    let mut origin = letter.origin.to_vec2();
    let mut advance = letter.advance;

    for turns in 0..4 {
        if advance.y.abs() <= 0.2 * advance.x {
            let size = (letter.rise.cross(letter.advance) / letter.advance.length()).abs();
            let top = origin.y - 0.8 * size;
            let bottom = origin.y + 0.2 * size;
            let bounds = [origin.x, top, origin.x + advance.x, bottom];

            let is_finite = bounds.iter().all(|edge| edge.is_finite());
            return is_finite.then(|| (turns, bounds.map(|edge| edge as f32)));
        }
        origin = -origin.turn_90();
        advance = -advance.turn_90();
    }
    None
}

/// `place` is the letter as a word with no text yet.
fn add_letter(words: &mut Vec<Word>, text: &BfString, place: Word) {
    let [_, _, right, _] = place.bounds;
    if !words.last().is_some_and(|word| continues(word, &place)) {
        words.push(place);
    }

    if let Some(word) = words.last_mut() {
        word.bounds[2] = right;
        match text {
            BfString::Char(only) => word.text.push(*only),
            BfString::String(several) => word.text.push_str(several),
        }
    }
}

/// In text of 10 points, a letter on the same baseline continues a word from 3 points before its
/// end, as in kerning, to 1.3 points after it.
fn continues(word: &Word, letter: &Word) -> bool {
    let [_, _, word_right, word_bottom] = word.bounds;
    let [left, _, _, bottom] = letter.bounds;
    let size = word.height();

    !letter.is_after_space
        && word.turns == letter.turns
        && (bottom - word_bottom).abs() < 0.1 * size
        && (-0.3 * size..SPACE_GAP * size).contains(&(left - word_right))
}

/// `T O T A L`, set with even gaps and no space characters, gives `TOTAL`.
fn join_letter_spaced(words: Vec<Word>) -> Vec<Word> {
    // How many of the words make each joined one.
    let mut lengths = Vec::with_capacity(words.len());
    for run in words.chunk_by(are_spaced_letters) {
        if is_evenly_spaced(run) {
            lengths.push(run.len());
        } else {
            lengths.extend(std::iter::repeat_n(1, run.len()));
        }
    }

    let mut joined = Vec::with_capacity(lengths.len());
    let mut words = words.into_iter();
    for length in lengths {
        let Some(mut word) = words.next() else { break };
        for letter in words.by_ref().take(length - 1) {
            word.text.push_str(&letter.text);
            word.bounds[2] = letter.bounds[2];
        }
        joined.push(word);
    }
    joined
}

fn are_spaced_letters(a: &Word, b: &Word) -> bool {
    let is_one_letter = |word: &Word| word.text.len() <= 4 && word.text.chars().count() == 1;
    is_one_letter(a)
        && is_one_letter(b)
        && !b.is_after_space
        && a.bounds[3] == b.bounds[3]
        && (0.0..0.6).contains(&gap(a, b))
}

fn is_evenly_spaced(run: &[Word]) -> bool {
    let [first, second, _, ..] = run else {
        return false;
    };
    let first_gap = gap(first, second);
    run.array_windows()
        .all(|[a, b]| (gap(a, b) - first_gap).abs() < 0.12)
}

/// In heights of the text.
fn gap(a: &Word, b: &Word) -> f32 {
    (b.bounds[0] - a.bounds[2]) / a.height()
}
