//! What a heading, a label or a key announces.

use gate_values::{WordList, fold};

use super::letter_runs;

/// In words.
const LONGEST_TITLE: usize = 8;

static CRITERIA_PHRASES: WordList = WordList::new(include_str!("../../data/criteria-phrases.txt"));
static CRITERIA_TITLES: WordList = WordList::new(include_str!("../../data/criteria-titles.txt"));
static REQUIREMENTS: WordList = WordList::new(include_str!("../../data/requirement-titles.txt"));
static ASIDES: WordList = WordList::new(include_str!("../../data/aside-titles.txt"));

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    Criteria,
    /// Criteria only where a brief has no other.
    Requirements,
    /// What is never a criterion, even under a heading that announces them.
    Aside,
}

/// `3. Acceptance criteria (draft)` and `DoD:` announce criteria, and `Out of scope` an aside.
/// `Criterion 2` announces nothing, since it is one.
pub(super) fn topic(title: &str) -> Option<Topic> {
    let title = match title.split_once('(') {
        Some((before, _)) if !before.trim().is_empty() => fold::text(before),
        _ => fold::text(title),
    };
    let words = letter_runs(&title);
    if words.len() > LONGEST_TITLE {
        return None;
    }

    let phrase = words.join(" ");
    let is_numbered = title
        .trim_end_matches([':', ' '])
        .ends_with(|c: char| c.is_ascii_digit());

    if ASIDES.contains(&phrase) || phrase.starts_with("non acceptance") {
        Some(Topic::Aside)
    } else if REQUIREMENTS.contains(&phrase) {
        Some(Topic::Requirements)
    } else if CRITERIA_TITLES.contains(&phrase) && !is_numbered
        || CRITERIA_PHRASES.iter().any(|known| phrase.contains(known))
    {
        Some(Topic::Criteria)
    } else {
        None
    }
}
