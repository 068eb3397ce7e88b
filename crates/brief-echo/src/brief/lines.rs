//! What a line is, by its words: a step of a scenario, a remark, an introduction, or one with an
//! id.

use gate_values::{WordList, fold};

use super::{ids::without_id, split_leading};

static TRIGGER_STEPS: WordList = WordList::new(include_str!("../../data/trigger-steps.txt"));
static OUTCOME_STEPS: WordList = WordList::new(include_str!("../../data/outcome-steps.txt"));
static REMARK_WORDS: WordList = WordList::new(include_str!("../../data/remark-words.txt"));
static REMARK_NOUNS: WordList = WordList::new(include_str!("../../data/remark-nouns.txt"));
static REMARK_LABELS: WordList = WordList::new(include_str!("../../data/remark-labels.txt"));
static REMARK_PHRASES: WordList = WordList::new(include_str!("../../data/remark-phrases.txt"));
static INTRODUCTIONS: WordList = WordList::new(include_str!("../../data/introduction-words.txt"));

/// `Scenario: a late payment`
pub(super) fn names_scenario(line: &str) -> bool {
    line.contains(':') && first_word(line) == "scenario"
}

/// `Given an unpaid invoice`
pub(super) fn opens_scenario(line: &str) -> bool {
    matches!(first_word(line).as_str(), "given" | "etant" | "soit")
}

/// `When 30 days pass`, or any line that concludes a scenario.
pub(super) fn continues_scenario(line: &str) -> bool {
    let word = first_word(line);
    TRIGGER_STEPS.contains(&word) || OUTCOME_STEPS.contains(&word)
}

/// `Then a reminder is sent`, or `And it is logged`.
pub(super) fn concludes_scenario(line: &str) -> bool {
    OUTCOME_STEPS.contains(&first_word(line))
}

/// `Scenario: …`, `Given …` and `AC-1: …` each begin a criterion.
pub(super) fn begins_criterion(text: &str) -> bool {
    names_scenario(text) || has_id(text.trim_start()) || opens_scenario(text)
}

/// Whether it begins with an id or a bullet.
pub(super) fn has_id(line: &str) -> bool {
    without_id(line).len() < line.len()
}

/// Whether a line comments on a criterion. `Note: …`, `Owner: Ana` and `see the old ticket` do;
/// `Notes are saved` and `Owner gets a mail` are criteria.
pub(super) fn is_remark(line: &str) -> bool {
    let line = fold::text(line.trim_start_matches(|c: char| !c.is_alphanumeric()));
    let (first, rest) = split_leading(&line, char::is_alphabetic);
    let is_label = rest.trim_start().starts_with(':');

    REMARK_WORDS.contains(first)
        || REMARK_NOUNS.contains(first) && (is_label || rest.starts_with(" that"))
        || REMARK_LABELS.contains(first) && is_label
        || REMARK_PHRASES.iter().any(|start| line.starts_with(start))
}

/// Whether a paragraph speaks of the criteria, and not of the work. `All the points below must
/// hold` does, and `It must stay below 200 ms` does not.
pub(super) fn is_introduction(text: &str) -> bool {
    let text = fold::text(text);
    let mut words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .peekable();

    while let Some(word) = words.next() {
        let next = words.peek().copied().unwrap_or_default();
        if INTRODUCTIONS.contains(word) && !next.starts_with(|c: char| c.is_ascii_digit()) {
            return true;
        }
    }
    false
}

fn first_word(line: &str) -> String {
    let (word, _) = split_leading(line.trim_start(), char::is_alphabetic);
    fold::text(word)
}
