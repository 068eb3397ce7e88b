//! Phrases that name no work: `covers`, and those that turn it down, such as `we don't need`.
//!
//! A negation alone tells nothing, since `Do not keep old rows (AC-1)` is a step. It is about the
//! criterion when the phrase has nothing else that it could be about.

use std::ops::Range;

use gate_values::WordList;

static AUXILIARIES: WordList = WordList::new(include_str!("../../data/plans/auxiliaries.txt"));
static EMPTY_WORDS: WordList = WordList::new(include_str!("../../data/plans/empty-words.txt"));
static REFUSALS: WordList = WordList::new(include_str!("../../data/plans/refusals.txt"));
static WORK_VERBS: WordList = WordList::new(include_str!("../../data/plans/work-verbs.txt"));

const BREAKS: [char; 16] = [
    ',', '.', ';', ':', '!', '?', '(', ')', '[', ']', '|', '—', '–', '"', '“', '”',
];
/// How many bytes are read on each side of a citation.
const REACH: usize = 100;

/// Whether some word says what is to be done. None does in `This plan covers` or `TBD`.
pub(super) fn names_work(text: &str) -> bool {
    let mut words = text.split(BREAKS).flat_map(words);
    words.any(|word| {
        word.contains(char::is_alphabetic) && (!is_plain(&word) || WORK_VERBS.contains(&word))
    })
}

/// Whether a phrase says no, and nothing else: `Not in this PR`, `won't fix`.
pub(super) fn is_refusal(phrase: &str) -> bool {
    words(phrase).all(|word| is_plain(&word)) && words(phrase).any(|word| refuses(&word))
}

/// If the words beside a citation turn it down, where their reason would begin.
pub(super) fn around(text: &str, citation: &Range<usize>) -> Option<usize> {
    let before =
        text.get(text.floor_char_boundary(citation.start.saturating_sub(REACH))..citation.start)?;
    let after = text.get(citation.end..text.floor_char_boundary(citation.end + REACH))?;

    match refusal_after(after) {
        Some(length) => Some(citation.end + length),
        None => is_refused_before(before).then_some(citation.end),
    }
}

/// `Skip: AC-1` and `The team will not do AC-1`, but not `Show paid, rejected (AC-1)`.
fn is_refused_before(before: &str) -> bool {
    let phrase = before.rsplit(BREAKS).next().unwrap_or_default();
    if phrase.trim().is_empty() {
        return is_refusal(before.trim_end_matches([' ', ':', '(', '[', '"', '“']));
    }
    let mut nearest = words(phrase).rev().take_while(|word| is_plain(word));
    is_refusal(phrase) || nearest.any(|word| is_negation(&word))
}

/// The length of the refusal in `AC-1 is blocked by legal` or `(AC-1) - won't fix`.
fn refusal_after(after: &str) -> Option<usize> {
    let rest = after.trim_start_matches(|c: char| c != '.' && c != ';' && !c.is_alphanumeric());
    let gap = after.strip_suffix(rest)?;
    let mut phrase = rest.split(BREAKS).next()?.split(" - ").next()?;

    let is_subject = gap.trim().is_empty() && AUXILIARIES.contains(&words(phrase).next()?);
    if is_subject {
        let plain = phrase
            .split_inclusive(' ')
            .take_while(|piece| words(piece).all(|word| is_plain(&word)));
        phrase = phrase.get(..plain.map(str::len).sum::<usize>())?;
    }

    // A cell that says only `No` answers its column's title.
    let is_answer = gap.contains('|') && words(phrase).count() == 1;
    (is_refusal(phrase) && !is_answer).then_some(gap.len() + phrase.len())
}

fn words(phrase: &str) -> impl DoubleEndedIterator<Item = String> {
    phrase
        .split_whitespace()
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(|word| !word.is_empty())
        .map(|word| word.to_lowercase().replace('’', "'"))
}

/// Whether a word could be said of any criterion.
fn is_plain(word: &str) -> bool {
    refuses(word)
        || EMPTY_WORDS.contains(word)
        || AUXILIARIES.contains(word)
        || WORK_VERBS.contains(word)
}

fn refuses(word: &str) -> bool {
    is_negation(word) || REFUSALS.contains(word)
}

pub(super) fn is_negation(word: &str) -> bool {
    matches!(word, "not" | "never") || word.ends_with("n't")
}
