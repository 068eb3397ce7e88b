//! Sorts placed words into lines.

use crate::line::{Line, Word};

/// The box of one character in a text with no geometry. Two spaces make a gap between cells.
pub(crate) const CHARACTER_WIDTH: f32 = 6.0;
pub(crate) const CHARACTER_HEIGHT: f32 = 10.0;
/// From the top of one such line to the top of the next.
pub(crate) const LINE_PITCH: f32 = 12.0;

/// The lines that the words make, from the top. The order in which they were drawn does not count.
pub(crate) fn lines(mut words: Vec<Word>) -> Vec<Line> {
    words.sort_by(|a, b| {
        let by_height = a.middle().total_cmp(&b.middle());
        a.turns.cmp(&b.turns).then(by_height)
    });

    let mut lines = Vec::new();
    let mut words = words.into_iter().peekable();
    while let Some(first) = words.next() {
        let mut row = vec![first];
        while let Some(first) = row.first()
            && let Some(word) = words.next_if(|word| is_level(first, word))
        {
            row.push(word);
        }
        row.sort_by(|a, b| a.bounds[0].total_cmp(&b.bounds[0]));

        let line = Line::of(row);
        if !line.text.is_empty() {
            lines.push(line);
        }
    }
    lines
}

/// Whether a word is on the line that `first` begins. In text of 10 points, a word 4 points lower
/// is, and one 5 points lower is not. A large title does not take in the small lines beside it.
fn is_level(first: &Word, word: &Word) -> bool {
    let taller = first.height().max(word.height());
    let shorter = first.height().min(word.height());
    word.turns == first.turns && word.middle() - first.middle() <= 0.45 * taller.min(1.5 * shorter)
}
