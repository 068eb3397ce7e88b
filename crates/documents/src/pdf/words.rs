//! Joins a page's letters into words, by their places.

use std::collections::BTreeMap;

use hayro::{
    hayro_interpret::hayro_cmap::BfString,
    kurbo::{Affine, Rect},
};

use super::{drawing::Letter, visibility::Sight};
use crate::{
    Bounds,
    line::{SPACE_GAP, Word},
};

/// The letters of one word, drawn one after the other and all equally in sight.
pub(super) struct Run<'a> {
    pub letters: &'a [Letter],
    /// How many letters were drawn before it.
    pub start: usize,
    /// On the page.
    pub bounds: Rect,
    pub sight: Sight,
    /// In degrees, if it is neither level nor upright. `word` is then placed as if it were level.
    slant: Option<i16>,
    word: Word,
}

impl Run<'_> {
    /// As typed over a word to strike it out.
    pub(super) fn is_dashes(&self) -> bool {
        let mut letters = self.word.text.chars();
        letters.all(|letter| matches!(letter, '-' | '=' | '\u{2010}'..='\u{2015}' | '\u{2500}'))
    }

    pub(super) fn repeats(&self, other: &Run) -> bool {
        let colour = |run: &Run| run.letters.first().map(|letter| letter.colour);
        self.word.text == other.word.text && colour(self) == colour(other)
    }
}

pub(super) fn runs(letters: &[Letter], sight_of: impl Fn(&Letter) -> Sight) -> Vec<Run<'_>> {
    let mut runs: Vec<Run> = Vec::new();
    let mut is_after_space = false;

    for (index, letter) in letters.iter().enumerate() {
        let is_space = letter.is_space();
        if !is_space && let Some((slant, mut place)) = place(letter) {
            place.is_after_space = is_after_space;
            let sight = sight_of(letter);
            let [_, _, right, _] = place.bounds;

            let is_hidden = |sight| matches!(sight, Sight::Hidden(_));
            let continues_last = runs.last().is_some_and(|run| {
                (run.sight == sight || !is_hidden(run.sight) && !is_hidden(sight))
                    && run.slant == slant
                    && continues(&run.word, &place)
            });
            if !continues_last {
                runs.push(Run {
                    letters: &[],
                    start: index,
                    bounds: letter.bounds(),
                    sight,
                    slant,
                    word: place,
                });
            }

            if let Some(run) = runs.last_mut() {
                run.letters = letters.get(run.start..=index).unwrap_or_default();
                run.bounds = run.bounds.union(letter.bounds());
                run.word.bounds[2] = right;
                if sight == Sight::InDoubt {
                    run.sight = sight;
                }
                match &letter.glyph.text {
                    BfString::Char(only) => run.word.text.push(*only),
                    BfString::String(several) => run.word.text.push_str(several),
                }
            }
        }
        is_after_space = is_space;
    }
    runs
}

/// Hides each phrase that has a misnamed letter. Hiding less would leave `918,40` of `1 918,40`.
pub(super) fn hide_misnamed(runs: &mut [Run]) {
    let is_one_phrase = |a: &Run, b: &Run| {
        (a.word.middle() - b.word.middle()).abs() < 0.3 * b.word.height()
            && (-0.85..0.85).contains(&gap(&a.word, &b.word))
    };
    for phrase in runs.chunk_by_mut(is_one_phrase) {
        let mut letters = phrase.iter().flat_map(|run| run.letters);
        if letters.any(|letter| letter.glyph.is_misnamed) {
            for run in phrase {
                run.sight = Sight::Hidden("its font draws other characters than the file names");
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Words {
    pub shown: Vec<Word>,
    /// Each phrase of a stamp or a watermark, with its box on the page.
    pub slanted: Vec<Word>,
    /// By the reason for which they are not seen.
    pub hidden: BTreeMap<&'static str, Vec<Word>>,
}

impl Words {
    pub(super) fn of(runs: Vec<Run>) -> Self {
        let mut words = Self::default();
        for run in join_slanted(runs) {
            match (run.sight, run.slant) {
                (Sight::Hidden(reason), _) => words.hidden.entry(reason).or_default(),
                (_, Some(_)) => &mut words.slanted,
                (_, None) => &mut words.shown,
            }
            .push(run.into_word());
        }
        words.shown = join_letter_spaced(words.shown);
        words
    }
}

impl Run<'_> {
    fn into_word(mut self) -> Word {
        if self.slant.is_some() {
            self.word.bounds = super::bounds(self.bounds);
        }
        self.word
    }
}

/// Joins the slanted words that follow each other at the distance of a space.
fn join_slanted(runs: Vec<Run>) -> Vec<Run> {
    let mut joined: Vec<Run> = Vec::with_capacity(runs.len());
    for run in runs {
        if run.slant.is_some()
            && let Some(last) = joined.last_mut()
            && (last.slant, last.sight) == (run.slant, run.sight)
            && (last.word.middle() - run.word.middle()).abs() < 0.3 * run.word.height()
            && (0.0..0.85).contains(&gap(&last.word, &run.word))
        {
            last.word.text.extend([" ", &run.word.text]);
            last.word.bounds = run.word.bounds;
            last.bounds = last.bounds.union(run.bounds);
        } else {
            joined.push(run);
        }
    }
    joined
}

/// A letter's slant, and the letter as a word with no text yet, in a frame in which it reads from
/// left to right. A note up the margin has one quarter turn; a stamp may have a slant of 45.
fn place(letter: &Letter) -> Option<(Option<i16>, Word)> {
    let size = (letter.rise.cross(letter.advance) / letter.advance.length()).abs();
    let word = |x: f64, y: f64, width: f64, turns| {
        let bounds: Bounds = [x, y - 0.8 * size, x + width, y + 0.2 * size].map(|edge| edge as f32);
        bounds.iter().all(|edge| edge.is_finite()).then(|| Word {
            bounds,
            turns,
            ..Word::default()
        })
    };

    let mut origin = letter.origin.to_vec2();
    let mut advance = letter.advance;
    for turns in 0..4 {
        if advance.y.abs() <= 0.2 * advance.x {
            return Some((None, word(origin.x, origin.y, advance.x, turns)?));
        }
        origin = -origin.turn_90();
        advance = -advance.turn_90();
    }

    let angle = letter.advance.angle();
    let origin = Affine::rotate(-angle) * letter.origin;
    let level = word(origin.x, origin.y, letter.advance.length(), 0)?;
    Some((Some(angle.to_degrees().round() as i16), level))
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
