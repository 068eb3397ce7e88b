//! Whether a title or a loose paragraph asks for something, or only labels and introduces.

use gate_values::{WordList, fold};

static DEMAND_WORDS: WordList = WordList::new(include_str!("../../data/demand-words.txt"));
static NEGATIONS: WordList = WordList::new(include_str!("../../data/negations.txt"));
static ARTICLES: WordList = WordList::new(include_str!("../../data/articles.txt"));
static BOUNDS: WordList = WordList::new(include_str!("../../data/bounds.txt"));

/// `Under 200`, `30 seconds` and `99%` have one. `Phase 2` and `2. Export` have none.
pub(super) fn has_measure(text: &str) -> bool {
    let words = Vec::from_iter(text.split_whitespace());
    words.iter().enumerate().any(|(index, word)| {
        if !word.starts_with(|c: char| c.is_ascii_digit() || "<>≤≥$€".contains(c)) {
            return false;
        }
        let unit = word.trim_start_matches(|c: char| c.is_ascii_digit() || ".,:)".contains(c));
        let before = index.checked_sub(1).and_then(|index| words.get(index));
        let counts_next = word.ends_with(|c: char| c.is_ascii_digit())
            && words
                .get(index + 1)
                .is_some_and(|next| next.starts_with(|c: char| c.is_alphabetic() || c == '%'));

        !unit.is_empty()
            || counts_next
            || before.is_some_and(|before| BOUNDS.contains(&fold::text(before)))
    })
}

/// Whether it has a measure, a negation or a word such as "must".
pub(super) fn is_demand(text: &str) -> bool {
    let folded = fold::text(text);
    has_measure(text)
        || is_negated(&folded)
        || words(&folded).any(|word| DEMAND_WORDS.contains(word))
}

/// Whether it has a requirement's keyword, in capitals.
pub(super) fn is_normative(text: &str) -> bool {
    ["MUST", "SHALL", "DOIT"]
        .into_iter()
        .any(|keyword| text.contains(keyword) && words(text).any(|word| word == keyword))
}

/// Whether it opens as a statement about something does, or names code.
pub(super) fn is_statement(text: &str) -> bool {
    let first = words(text).next().unwrap_or_default();
    text.contains('`') || ARTICLES.contains(&fold::text(first))
}

fn is_negated(folded: &str) -> bool {
    folded.contains("n't") || words(folded).any(|word| NEGATIONS.contains(word))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
}
