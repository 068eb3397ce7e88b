//! The id that a line begins with, and an id for each criterion that has none.

use std::collections::{HashMap, HashSet};

use gate_values::{WordList, fold};

use super::{Criterion, Format, split_leading};

static ID_WORDS: WordList = WordList::new(include_str!("../../data/id-words.txt"));
static ID_PREFIXES: WordList = WordList::new(include_str!("../../data/id-prefixes.txt"));
static EARS_WORDS: WordList = WordList::new(include_str!("../../data/ears-words.txt"));

/// In letters, as in `PERF-2`.
const LONGEST_PREFIX: usize = 4;

/// `- [ ] AC-01: It retries`, `FR-2 - It retries` and `#3 It retries` all give `It retries`.
/// `3 retries are made` and `HTTP 404 is returned` have no id.
pub(crate) fn without_id(text: &str) -> &str {
    split(text).1
}

/// The id, if any, and the rest. A bullet, or a label such as `Scenario:`, is in neither.
pub(super) fn split(text: &str) -> (Option<&str>, &str) {
    let text = without_bullet(text);
    let start = text.trim_start_matches(['*', '[', '(']);
    let (letters, rest) = split_leading(start, char::is_alphabetic);

    let found = if letters.is_empty() {
        bare_number(start)
    } else if ID_WORDS.contains(&fold::text(letters)) {
        if let Some(named) = rest.trim_start().strip_prefix(':') {
            return (None, named.trim_start());
        }
        let (number, rest) = number(rest.trim_start_matches([' ', '-', '_', '#']));
        let (is_set_apart, rest) = separator(rest);
        (!number.is_empty() && is_set_apart).then_some((number, rest))
    } else {
        prefixed(start, letters)
    };

    match found {
        Some((id, rest)) => (Some(id), rest),
        None => (None, text),
    }
}

/// The id, if the text is nothing else: `3`, `#3` or `AC-3`.
pub(super) fn alone(text: &str) -> Option<&str> {
    let text = text.trim().trim_start_matches('#');
    match (number(text), split(text)) {
        ((number, "" | "."), _) if !number.is_empty() => Some(number),
        (_, (id, "")) => id,
        _ => None,
    }
}

/// Whether a line is a requirement by its id alone, wherever it stands: `FR-001: …`, or Kiro's
/// `2.1 WHEN …`.
pub(super) fn has_requirement_id(text: &str) -> bool {
    let (Some(id), rest) = split(text) else {
        return false;
    };
    let (letters, _) = split_leading(id, char::is_alphabetic);
    ID_PREFIXES.contains(letters) || id.contains('.') && opens_as_ears(rest)
}

/// `#2 It retries`, `3. It retries`, `1.2.1: It retries` and `1.2 WHEN it fails` have one.
/// `404: a page is shown` and `1.5 MB is the limit` have none.
fn bare_number(text: &str) -> Option<(&str, &str)> {
    let has_hash = text.starts_with('#');
    let (number, after) = number(text.trim_start_matches('#'));
    let (is_set_apart, rest) = separator(after);
    if number.is_empty() || rest.is_empty() || rest.len() == after.len() {
        return None;
    }

    let is_dotted = number.contains('.');
    let is_range = rest.starts_with(|c: char| c.is_ascii_digit()) && after.starts_with(' ');
    let is_id = has_hash
        || is_set_apart && !is_range && (is_dotted || number.len() <= 2)
        || is_dotted && opens_as_ears(rest);
    is_id.then_some((number, rest))
}

/// `FR-CORE-001a: …`, `AC #3 …` and `S3: …` have one. `S3 buckets …` has none.
fn prefixed<'a>(text: &'a str, letters: &str) -> Option<(&'a str, &'a str)> {
    if letters.len() > LONGEST_PREFIX || letters.contains(char::is_lowercase) {
        return None;
    }

    let is_known = ID_PREFIXES.contains(letters);
    let is_in_prefix = |c: char| c == '-' || c == '_' || is_known && c.is_ascii_uppercase();
    let (_, mut rest) = split_leading(text.get(letters.len()..)?, is_in_prefix);
    if letters == "AC" {
        rest = rest.trim_start_matches([' ', '#']);
    }
    let (number, after) = number(rest);
    let after = after
        .strip_prefix(|c: char| is_known && c.is_ascii_alphabetic())
        .unwrap_or(after);

    let id = text.strip_suffix(after)?;
    let (is_set_apart, rest) = separator(after);
    let is_id = is_set_apart || is_known && after.starts_with(' ');
    (!number.is_empty() && is_id).then_some((id, rest))
}

/// `1.2. Title` gives `1.2` and `. Title`.
pub(super) fn number(text: &str) -> (&str, &str) {
    if !text.starts_with(|c: char| c.is_ascii_digit()) {
        return ("", text);
    }
    let (run, _) = split_leading(text, |c| c.is_ascii_digit() || c == '.');
    text.split_at(run.trim_end_matches('.').len())
}

/// Whether a mark and a space set an id apart from what follows, and what follows. The sign of
/// `AC-1: -5 is refused` stays.
pub(super) fn separator(text: &str) -> (bool, &str) {
    let is_mark = |c: char| "*:：.)]-–—".contains(c);
    let (run, rest) = split_leading(text, |c| c.is_whitespace() || is_mark(c));
    if rest.is_empty() {
        return (true, rest);
    }

    let run = run.trim_end_matches(|c: char| !c.is_whitespace() && c != '：');
    (run.contains(is_mark), text.split_at(run.len()).1)
}

fn opens_as_ears(text: &str) -> bool {
    let (word, _) = split_leading(text, char::is_alphabetic);
    EARS_WORDS.contains_ignore_case(word)
}

/// The star of `*.log files are kept` is no bullet.
fn without_bullet(text: &str) -> &str {
    let mut text = text.trim_start_matches(|c: char| c.is_whitespace() || "•☐☑✅".contains(c));
    for mark in ["- ", "* ", "[ ]", "[x]", "[X]"] {
        text = text.strip_prefix(mark).unwrap_or(text);
    }
    text.trim_start()
}

/// Leaves every criterion with an id that no other has. The first to bear an author's id keeps it.
pub(super) fn complete(criteria: &mut [Criterion], format: Format) {
    // Their groups have names, and no numbers to count from.
    let counts_in_groups = !matches!(format, Format::Gherkin | Format::OpenSpec);
    if counts_in_groups {
        qualify_by_group(criteria);
    }

    let mut taken = HashSet::new();
    for criterion in criteria.iter_mut() {
        criterion.has_own_id = !criterion.id.is_empty() && taken.insert(criterion.id.clone());
    }

    let mut position = 0;
    let mut positions_in_groups = HashMap::new();
    for criterion in criteria.iter_mut() {
        position += 1;
        let (prefix, number) = match &criterion.group {
            Some(group) if counts_in_groups => {
                let position = positions_in_groups.entry(group.id.clone()).or_insert(0);
                *position += 1;
                (format!("{}.", group.id), position)
            }
            _ => (String::new(), &mut position),
        };

        while !criterion.has_own_id {
            criterion.id = format!("{prefix}{number}");
            if taken.insert(criterion.id.clone()) {
                break;
            }
            *number += 1;
        }
    }
}

/// Item 2 under `Requirement 1` is `1.2`. So an `AC2` that every story has becomes `US1.AC2`.
fn qualify_by_group(criteria: &mut [Criterion]) {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for criterion in criteria.iter().filter(|one| one.group.is_some()) {
        *uses.entry(criterion.id.clone()).or_default() += 1;
    }

    for Criterion { id, group, .. } in criteria {
        if let Some(group) = group
            && !id.is_empty()
            && (is_positional(id) || uses.get(id).is_some_and(|uses| *uses > 1) && *id != group.id)
        {
            *id = format!("{}.{id}", group.id);
        }
    }
}

/// Whether an id only tells a place in a list: it is a whole number, or is yet to be given.
pub(super) fn is_positional(id: &str) -> bool {
    id.bytes().all(|byte| byte.is_ascii_digit())
}
