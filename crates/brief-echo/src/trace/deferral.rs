//! Where a plan says that it leaves a criterion for later.

use gate_values::WordList;

use crate::{cite::Citation, quote::is_in_word};

static STATES: WordList = WordList::new(include_str!("../../data/plans/deferred.txt"));
static VERBS: WordList = WordList::new(include_str!("../../data/plans/deferring-verbs.txt"));
static LINKS: WordList = WordList::new(include_str!("../../data/plans/linking-words.txt"));
static CAUSES: WordList = WordList::new(include_str!("../../data/plans/reason-words.txt"));

/// How many bytes may lie between a citation and the word that defers it.
const LONGEST_GAP: usize = 30;

pub(super) struct Deferral {
    /// The index of the one citation that it is about. `None` is for the whole passage.
    pub(super) citation: Option<usize>,
    /// Where its reason would begin.
    pub(super) end: usize,
}

/// `deferred`, `deferred criteria`, `out of scope`. The title is folded.
pub(super) fn is_title(title: &str) -> bool {
    let title = ["criteria", "requirements", "items", "work", "tasks"]
        .iter()
        .find_map(|noun| title.strip_suffix(noun))
        .map_or(title, str::trim_end);
    STATES
        .iter()
        .any(|state| gate_values::fold::text(state) == title)
}

/// `AC-2 is deferred`, `Skip AC-2` and `(deferred: no API)` each defer. `Add deferred loading
/// (AC-1)` and `Skip archived rows (AC-1)` are steps.
pub(super) fn find(text: &str, citations: &[Citation]) -> Vec<Deferral> {
    let text = text.to_ascii_lowercase();
    let mut deferrals = Vec::new();

    for (phrase, is_state) in STATES
        .iter()
        .map(|state| (state, true))
        .chain(VERBS.iter().map(|verb| (verb, false)))
    {
        for (start, _) in text.match_indices(phrase) {
            let end = start + phrase.len();
            let (before, _) = text.split_at(start);
            let (_, after) = text.split_at(end);
            if before.ends_with(is_in_word) || after.starts_with(is_in_word) {
                continue;
            }

            let next = citations.partition_point(|citation| citation.span.start < end);
            let gap_after = citations
                .get(next)
                .and_then(|next| text.get(end..next.span.start));
            let previous = next.checked_sub(1);
            let gap_before = previous
                .and_then(|index| citations.get(index))
                .and_then(|previous| text.get(previous.span.end..start));

            let is_whole = is_state && ends_phrase(after);
            let citation = if gap_after.is_some_and(|gap| gap.trim().is_empty()) {
                Some(next)
            } else if is_whole && gap_before.is_some_and(is_link) {
                previous
            } else if is_whole && opens_label(before) && !after.starts_with(',') {
                None
            } else {
                continue;
            };
            deferrals.push(Deferral { citation, end });
        }
    }
    deferrals
}

/// Whether only punctuation and words such as `will be` are there.
fn is_link(gap: &str) -> bool {
    let mut words = gap.split(|c: char| !c.is_alphanumeric());
    gap.len() <= LONGEST_GAP
        && !gap.contains(['.', ';'])
        && words.all(|word| word.is_empty() || LINKS.contains(word))
}

/// In `done, skipped, failed` and `"skipped"`, the word is only spoken of.
fn opens_label(before: &str) -> bool {
    !before
        .trim_end()
        .ends_with(|c: char| c.is_alphanumeric() || ",/`'\"“‘".contains(c))
}

/// Punctuation or a reason follows, and not a noun, as in `deferred jobs`.
fn ends_phrase(after: &str) -> bool {
    if after.starts_with('-') {
        return false;
    }
    let next_word = after
        .trim_start()
        .split(|c: char| !c.is_alphanumeric())
        .next();
    next_word.is_none_or(|word| word.is_empty() || CAUSES.contains(word))
}
