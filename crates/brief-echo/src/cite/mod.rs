//! Finds where a text cites criteria by their ids.

mod ids;
mod written;

use std::ops::Range;

use gate_values::WordList;

use crate::quote::is_in_word;
use ids::Lookup;
pub(crate) use ids::{Ids, Target};
use written::WrittenId;

static CITING_WORDS: WordList = WordList::new(include_str!("../../data/plans/citing-words.txt"));

const LIST_JOINTS: [&str; 9] = [", and ", ",", "and ", "et ", "&", "/", "+", "、", "，"];
const RANGE_JOINTS: [&str; 10] = [
    "...", "..", "…", "-", "–", "~", "〜", "to ", "through ", "à ",
];
/// From here on, a `#123` that the brief lacks is an issue or a colour.
const FIRST_ISSUE_NUMBER: u32 = 100;
const LONGEST_REMARK: usize = 120;

/// One id or a list of them, such as `AC: 1, 3-5`.
#[derive(Debug, Default)]
pub(crate) struct Citation {
    pub(crate) span: Range<usize>,
    pub(crate) targets: Vec<Target>,
    /// The ids that the brief lacks, as they are written.
    pub(crate) unknown: Vec<String>,
}

impl Ids<'_> {
    /// The citations of a text, in order. A number needs a prefix or a label.
    pub(crate) fn citations(&self, text: &str) -> Vec<Citation> {
        let mut citations: Vec<Citation> = Vec::new();
        for (at, first) in text.char_indices() {
            let is_read = citations.last().is_some_and(|last| at < last.span.end);
            if is_read || !(first.is_alphanumeric() || first == '#') {
                continue;
            }
            let (before, rest) = text.split_at(at);
            if continues_word(before) || first == '#' && !may_precede_hash(before) {
                continue;
            }

            let mut found = self.named(before, rest);
            if found.is_none() && !first.is_numeric() {
                found = self.numbered(rest);
            }
            if let Some(mut citation) = found {
                citation.span = at..at + citation.span.end;
                citations.push(citation);
            }
        }
        citations
    }

    /// The citation that a text begins with, even a bare number.
    pub(crate) fn leading(&self, text: &str) -> Option<Citation> {
        self.named("", text).or_else(|| self.numbered(text))
    }

    /// A name of one word, such as `Export`, counts only if it is set apart from the sentence.
    fn named(&self, before: &str, text: &str) -> Option<Citation> {
        if !self.has_names() {
            return None;
        }
        let Some((target, length)) = self.name_at(text) else {
            return unknown_name(before, text);
        };

        let (name, after) = text.split_at(length);
        let is_one_word = name.chars().all(is_in_word);
        let is_set_apart =
            !before.trim_end().ends_with(is_in_word) && !after.trim_start().starts_with(is_in_word);
        (!is_one_word || is_set_apart).then(|| Citation {
            span: 0..length,
            targets: vec![target],
            unknown: Vec::new(),
        })
    }

    fn numbered(&self, text: &str) -> Option<Citation> {
        let first = WrittenId::at(text)?;
        let is_issue = first.text.starts_with('#')
            && first
                .numbers
                .first()
                .is_some_and(|n| *n >= FIRST_ISSUE_NUMBER);

        let mut citation = Citation::default();
        match self.look_up(&first) {
            Lookup::Found(target) => citation.targets.push(target),
            Lookup::Unknown if !is_issue => citation.unknown.push(first.text.to_owned()),
            _ => return None,
        }
        citation.span.end = first.text.len();

        let mut previous = first.clone();
        while let Some(next) = text
            .get(citation.span.end..)
            .and_then(|rest| next_id(rest, &first))
        {
            let Next {
                mut id,
                is_range,
                length,
            } = next;
            if id.prefix.is_empty() {
                let label = if first.has_colon { &first } else { &previous };
                id.prefix.clone_from(&label.prefix);
            }
            // The `3` of `1.1-3` is `1.3`.
            if is_range
                && let ([only], [above, _]) = (id.numbers.as_slice(), previous.numbers.as_slice())
            {
                id.numbers = vec![*above, *only];
            }

            match self.look_up(&id) {
                Lookup::Found(last) if is_range => citation.extend_to(last, id.text),
                Lookup::Found(target) => citation.targets.push(target),
                Lookup::Unknown => citation.unknown.push(id.text.to_owned()),
                Lookup::Unrelated if first.has_colon => {}
                Lookup::Unrelated => break,
            }
            citation.span.end += length;
            previous = id;
        }
        Some(citation)
    }
}

impl Citation {
    fn extend_to(&mut self, last: Target, written: &str) {
        // Its first end may be the id that is unknown.
        let Some(first) = self.targets.last_mut().filter(|_| self.unknown.is_empty()) else {
            self.targets.push(last);
            return;
        };
        match first.through(&last) {
            Some(range) => *first = range,
            None => self
                .unknown
                .push(format!("a range that runs back to {written}")),
        }
    }
}

/// Whether what follows is inside a word or a path, as in `tests/ac-1.rs` and `test_ac_1`.
fn continues_word(before: &str) -> bool {
    let before = before
        .strip_suffix(['/', '.', '-', '_', '&'])
        .unwrap_or(before);
    before.ends_with(is_in_word)
}

/// `(#2)` and `covers #2` cite a criterion. `issue #2` and `step #2` do not.
fn may_precede_hash(before: &str) -> bool {
    let before = before.trim_end();
    let word = before.rsplit(|c: char| !is_in_word(c)).next();
    word.is_none_or(|word| word.is_empty() || CITING_WORDS.contains_ignore_case(word))
}

/// The `Kiln door` of `(Requirement: Kiln door)`, which is no name of the brief's.
fn unknown_name(before: &str, text: &str) -> Option<Citation> {
    let label = before.trim_end().strip_suffix(':')?;
    if !label.ends_with("Requirement") {
        return None;
    }
    let name = text.split([')', ']', ',', ';']).next()?.trim_end();
    Some(Citation {
        span: 0..name.len(),
        targets: Vec::new(),
        unknown: vec![name.to_owned()],
    })
}

/// A further id of a list or a range.
struct Next<'a> {
    id: WrittenId<'a>,
    is_range: bool,
    /// With what joins it to the one before.
    length: usize,
}

/// In `AC-1, 2 and 3`, each number is an id. In `AC-1, 3 retries` and `AC-1 - 3 retries`, it is
/// not.
fn next_id<'a>(text: &'a str, first: &WrittenId<'_>) -> Option<Next<'a>> {
    let joined = if first.has_colon {
        after_remark(text)
    } else {
        text
    };
    let (is_range, rest) = after_joint(joined)?;
    let id = WrittenId::at(rest)?;
    let after = rest.get(id.text.len()..)?;

    let is_tight_range =
        is_range && joined.len() - rest.len() <= '–'.len_utf8() && !joined.starts_with(' ');
    let is_listed = first.has_colon && !is_range;
    let is_quantity = after
        .trim_start()
        .starts_with(|c: char| c.is_alphabetic() || c == '%')
        && after_joint(after).is_none();
    if id.is_bare() && is_quantity && !is_tight_range && !is_listed {
        return None;
    }
    Some(Next {
        id,
        is_range,
        length: text.len() - after.len(),
    })
}

/// Steps over the `(login)` of `1.1 (login), 1.2`.
fn after_remark(text: &str) -> &str {
    let (head, _) = text.split_at(text.floor_char_boundary(LONGEST_REMARK));
    let end = head.find(')').filter(|_| head.starts_with(" ("));
    end.and_then(|end| text.get(end + 1..)).unwrap_or(text)
}

/// Whether the joint that a text begins with makes a range, and what follows it.
fn after_joint(text: &str) -> Option<(bool, &str)> {
    let is_gap = |c: char| c.is_whitespace() || c == '`';
    let text = text.trim_start_matches(is_gap);
    let after = |joints: &[&str]| {
        let rest = joints.iter().find_map(|joint| text.strip_prefix(joint))?;
        Some(rest.trim_start_matches(is_gap))
    };
    match after(&LIST_JOINTS) {
        Some(rest) => Some((false, rest)),
        None => Some((true, after(&RANGE_JOINTS)?)),
    }
}
