//! What a heading, a label or a key announces.

use gate_values::{WordList, fold};

use super::letter_runs;

/// In words.
const LONGEST_TITLE: usize = 8;

static CRITERIA_PHRASES: WordList = WordList::new(include_str!("../../data/criteria-phrases.txt"));
static CRITERIA_TITLES: WordList = WordList::new(include_str!("../../data/criteria-titles.txt"));
static REQUIREMENTS: WordList = WordList::new(include_str!("../../data/requirement-titles.txt"));
static OUTCOMES: WordList = WordList::new(include_str!("../../data/outcome-titles.txt"));
static BACKGROUNDS: WordList = WordList::new(include_str!("../../data/background-titles.txt"));
static RECORDS: WordList = WordList::new(include_str!("../../data/record-titles.txt"));
static ASIDES: WordList = WordList::new(include_str!("../../data/aside-titles.txt"));

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Topic {
    Criteria,
    Requirements,
    /// What an issue wants, in place of criteria.
    Outcome,
    /// A heading that is a story or a requirement, and announces no criteria below it.
    Itself,
    /// What explains, unless it stands among the criteria.
    Background,
    /// A review or a log, which goes over the criteria again.
    Record,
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
    } else if REQUIREMENTS.contains(&phrase) && !is_numbered {
        Some(Topic::Requirements)
    } else if OUTCOMES.contains(&phrase) && !is_numbered {
        Some(Topic::Outcome)
    } else if BACKGROUNDS.contains(&phrase) {
        Some(Topic::Background)
    } else if RECORDS.contains(&phrase) {
        Some(Topic::Record)
    } else if CRITERIA_TITLES.contains(&phrase) && !is_numbered
        || CRITERIA_PHRASES.iter().any(|known| phrase.contains(known))
    {
        Some(Topic::Criteria)
    } else {
        None
    }
}
