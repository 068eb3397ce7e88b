//! What a heading or a label says of the text under it.

use gate_values::{WordList, fold};

use super::{deferral, refusal};

static ASIDES: WordList = WordList::new(include_str!("../../data/plans/asides.txt"));
static REMARKS: WordList = WordList::new(include_str!("../../data/plans/remarks.txt"));
static STEP_WORDS: WordList = WordList::new(include_str!("../../data/plans/step-words.txt"));

const LONGEST_TITLE: usize = 80;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Steps,
    /// Notes, risks or a copy of the criteria, where a mention is no step.
    Aside,
    Deferred,
}

/// `3. Out of scope (for now)` is [`Section::Deferred`]. `None` leaves the section as it is.
pub(super) fn section(title: &str) -> Option<Section> {
    if title.len() > LONGEST_TITLE {
        return None;
    }
    let title = fold::text(title);
    let title = title.trim_start_matches(|c: char| !c.is_alphabetic());
    let title = title.trim_end_matches(|c: char| !c.is_alphanumeric() && c != ')');

    let first_part = title.split(['(', '/', '&', ',']).next()?;
    let first_part = first_part.split(" and ").next()?.trim();
    if deferral::is_title(first_part) || refusal::is_refusal(first_part) {
        Some(Section::Deferred)
    } else {
        ASIDES.contains(first_part).then_some(Section::Aside)
    }
}

/// `Note: AC-3 is hard` and `Risks:` are.
pub(super) fn is_remark(text: &str) -> bool {
    let Some((label, _)) = text.split_once(':') else {
        return false;
    };
    let label = label.trim_matches(|c: char| !c.is_alphabetic());
    label.len() <= LONGEST_TITLE && REMARKS.contains(&fold::text(label))
}

/// `2. Add the route`, `Step 2: …`, `Phase 2` and `T002 …` are steps.
pub(super) fn is_step(text: &str) -> bool {
    name(text).is_some()
}

/// What a step calls itself: `2.1`, `T002` or `Step 2`.
pub(super) fn name(text: &str) -> Option<String> {
    let mut words = text
        .trim_start_matches(|c: char| !c.is_alphanumeric())
        .split_whitespace();
    let first = words.next()?;
    if is_number(first) && (first.contains(['.', ')']) || first.starts_with('T')) {
        return Some(without_stop(first).to_owned());
    }

    let second = words.next()?;
    let is_named = STEP_WORDS.contains(&fold::text(first)) && is_number(second);
    is_named.then(|| format!("{first} {}", without_stop(second)))
}

fn is_number(word: &str) -> bool {
    let digits = without_stop(word).trim_start_matches(['T', '-']);
    digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.chars().all(|c| c.is_ascii_digit() || c == '.')
}

fn without_stop(word: &str) -> &str {
    word.trim_end_matches(['.', ')', ':'])
}

/// Whether a table's column holds steps.
pub(super) fn names_steps(title: &str) -> bool {
    let title = fold::text(title);
    let mut words = title.split(|c: char| !c.is_alphabetic());
    words.any(|word| STEP_WORDS.contains(word.strip_suffix('s').unwrap_or(word)))
}

/// What fills a cell that has no step.
pub(super) fn is_placeholder(cell: &str) -> bool {
    let words = fold::text(cell.trim_matches(|c: char| !c.is_alphanumeric()));
    ["", "no", "none", "n/a", "tbd", "todo", "missing", "aucune"].contains(&words.as_str())
}
