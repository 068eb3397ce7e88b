//! What a document's words say of the way it writes numbers.

use gate_values::{DecimalMark, WordList};

use super::{PageText, decimal_mark::Tally, letters};

static POINT_WORDS: WordList =
    WordList::new(include_str!("../../data/decimal-mark/point-words.txt"));
static COMMA_WORDS: WordList =
    WordList::new(include_str!("../../data/decimal-mark/comma-words.txt"));
static THREE_DECIMALS: WordList =
    WordList::new(include_str!("../../data/decimal-mark/three-decimals.txt"));

/// The first words of a document are enough to tell its language.
const MOST_WORDS: usize = 2000;

#[derive(Default)]
pub(super) struct Language {
    /// The decimal mark of the language that most of the words are in.
    pub mark: Option<DecimalMark>,
    pub has_total: bool,
    /// Whether it names a currency such as the dinar.
    pub has_three_decimals: bool,
}

impl Language {
    pub(super) fn of(pages: &[PageText]) -> Self {
        let words = pages
            .iter()
            .flat_map(|page| page.folded.split(|letter| !letter.is_alphabetic()));

        let mut language = Self::default();
        let mut tally = Tally::default();
        let mut word = String::new();
        for letters in words.filter(|word| !word.is_empty()).take(MOST_WORDS) {
            word.clear();
            word.extend(letters);
            if let Some(mark) = mark_of(&word) {
                tally.add(mark);
            }
            language.has_total |= word.ends_with("total");
            language.has_three_decimals |= THREE_DECIMALS.contains(&word);
        }
        language.mark = tally.winner();
        language
    }
}

fn mark_of(word: &str) -> Option<DecimalMark> {
    let is_in = |list: &WordList| list.entries().binary_search(&word).is_ok();
    let mut letters = word.chars();
    match letters.next()? {
        // Greek and Cyrillic. One letter alone may be a symbol.
        '\u{370}'..='\u{52f}' => letters.next().map(|_| DecimalMark::Comma),
        // Hebrew, Arabic, and the scripts of India.
        '\u{590}'..='\u{dff}' => Some(DecimalMark::Point),
        first if letters::touches_figures(first) => Some(DecimalMark::Point),
        _ if is_in(&POINT_WORDS) => Some(DecimalMark::Point),
        _ if is_in(&COMMA_WORDS) => Some(DecimalMark::Comma),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lists_that_are_searched_by_halves_are_sorted() {
        assert!(POINT_WORDS.entries().is_sorted());
        assert!(COMMA_WORDS.entries().is_sorted());
    }
}
