//! What a table's column, or a key of an item, holds.

use gate_values::{WordList, fold};

use super::{json::spaced_key, letter_runs};

static CRITERION: WordList = WordList::new(include_str!("../../data/fields/criterion.txt"));
static STATEMENT: WordList = WordList::new(include_str!("../../data/fields/statement.txt"));
static TITLE: WordList = WordList::new(include_str!("../../data/fields/title.txt"));
static PART: WordList = WordList::new(include_str!("../../data/fields/part.txt"));
static METADATA: WordList = WordList::new(include_str!("../../data/fields/metadata.txt"));

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Statement,
    Title,
    /// A step or a figure, without which the statement is not whole.
    Part,
    /// About the criterion, and no part of it.
    Metadata,
    Unknown,
}

/// `#`, `ID`, `criterionId` or `AC`.
pub(super) fn is_id(name: &str) -> bool {
    let name = fold::text(&spaced_key(name));
    matches!(
        letter_runs(&name).last(),
        None | Some(&("id" | "ref" | "no" | "n" | "ac"))
    )
}

/// The first test that holds decides. Each has a name that it is for.
pub(super) fn field(name: &str) -> Field {
    let name = fold::text(&spaced_key(name));
    let words = letter_runs(&name);
    let has_one_of = |list: &WordList| words.iter().any(|word| list.contains(word));
    let has = |word| words.contains(&word);

    if matches!(words.last(), None | Some(&("id" | "ref" | "no"))) {
        Field::Metadata // "#", "criterionId"
    } else if has_one_of(&CRITERION) {
        Field::Statement // "Test criterion"
    } else if (has("expected") || has("attendu")) && !has("date") && !has("release") {
        Field::Part // "Expected status", but not "Expected date"
    } else if has_one_of(&METADATA) {
        Field::Metadata // "Test description"
    } else if has_one_of(&STATEMENT) {
        Field::Statement // "Description"
    } else if has_one_of(&PART) {
        Field::Part // "Threshold"
    } else if has_one_of(&TITLE) {
        Field::Title // "Summary"
    } else {
        Field::Unknown
    }
}
