//! How many words two texts share. This only tells which criterion a text was meant for: nothing
//! passes by it.

use std::cmp::Ordering;

use gate_values::fold;

use super::tokens;

/// A criterion is known by its beginning, so that long ones stay quick to compare.
const MOST_WORDS: usize = 100;
const STEM_LETTERS: usize = 4;

/// The first letters of a text's words, sorted. `retry` and `retried` have the same.
pub(crate) struct Stems {
    stems: Vec<[char; STEM_LETTERS]>,
    weight: usize,
}

impl Stems {
    pub(crate) fn of(text: &str) -> Self {
        let words = tokens(text)
            .filter_map(|token| text.get(token))
            .filter(|token| token.starts_with(char::is_alphanumeric));

        let mut stems = Vec::with_capacity(MOST_WORDS / 4);
        for word in words.take(MOST_WORDS) {
            let mut stem = ['\0'; STEM_LETTERS];
            for (place, letter) in stem.iter_mut().zip(word.chars()) {
                *place = fold::letter(letter);
            }
            stems.push(stem);
        }
        stems.sort_unstable();
        stems.dedup();

        let weight = stems.iter().map(weight).sum();
        Self { stems, weight }
    }

    /// The percentage of their words that the two texts share.
    pub(crate) fn likeness(&self, other: &Self) -> usize {
        let mut ours = self.stems.iter().peekable();
        let mut theirs = other.stems.iter().peekable();

        let mut shared = 0;
        while let (Some(&one), Some(&another)) = (ours.peek(), theirs.peek()) {
            let order = one.cmp(another);
            if order == Ordering::Equal {
                shared += weight(one);
            }
            if order == Ordering::Greater {
                theirs.next();
            } else {
                ours.next();
            }
        }
        200 * shared / (self.weight + other.weight).max(1)
    }
}

/// Short words, such as `the` and `is`, say little.
fn weight(stem: &[char; STEM_LETTERS]) -> usize {
    match stem {
        [.., '\0'] => 1,
        _ => 3,
    }
}
