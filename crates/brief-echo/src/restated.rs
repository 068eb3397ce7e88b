//! Sets the criteria of a `brief_echo` block against those of the brief.

use std::{cell::OnceCell, cmp::Reverse};

use foldhash::HashMap;

use crate::{
    brief::{Brief, without_id},
    cite::{Citation, Ids},
    coverage::{Coverage, Mention},
    markup,
    quote::{Quotes, Stems, without_marker},
};

/// An item that shares less of its words with each criterion is an extra one, in percent.
const LEAST_LIKENESS: usize = 20;

/// `text` is what the brief was read from.
pub(crate) fn coverage(brief: &Brief, text: &str, items: &[String]) -> Coverage {
    let mut coverage = Coverage::new(brief.criteria.len());
    let others = carry_copies(brief, items, &mut coverage);
    if others.is_empty() {
        return coverage;
    }

    let criteria = brief.criteria.iter().enumerate().zip(&coverage.fates);
    let missing = criteria.filter(|(_, fate)| fate.mention == Mention::None);
    let mut matcher = Matcher {
        brief,
        text,
        missing: Quotes::of(missing.map(|(criterion, _)| criterion), text),
        all: OnceCell::new(),
        ids: Ids::of(brief),
        coverage,
    };
    let reworded: Vec<&str> = others
        .into_iter()
        .filter(|item| !matcher.place(item))
        .collect();
    pair(brief, &reworded, &mut matcher.coverage);
    matcher.coverage
}

/// Most items are a criterion byte for byte, which takes no reading. Gives the others.
fn carry_copies<'a>(brief: &Brief, items: &'a [String], coverage: &mut Coverage) -> Vec<&'a str> {
    let mut is_copy: HashMap<&str, bool> =
        items.iter().map(|item| (item.as_str(), false)).collect();
    for (index, criterion) in brief.criteria.iter().enumerate() {
        if let Some(is_copy) = is_copy.get_mut(criterion.text()) {
            *is_copy = true;
            coverage.carry(&[index], Mention::Named);
        }
    }
    let items = items.iter().map(String::as_str);
    items
        .filter(|item| is_copy.get(item) == Some(&false))
        .collect()
}

struct Matcher<'a> {
    brief: &'a Brief,
    text: &'a str,
    /// The criteria that no item copies, which are usually few.
    missing: Quotes,
    /// Every criterion, for the words after an id.
    all: OnceCell<Quotes>,
    ids: Ids<'a>,
    coverage: Coverage,
}

impl Matcher<'_> {
    /// Whether the item is a quote, ids, or an id with some words.
    fn place(&mut self, item: &str) -> bool {
        let quoted = self.missing.find(item);
        if !quoted.is_empty() {
            self.coverage.carry(quoted, Mention::Named);
            return true;
        }

        if let Some(index) = self.labelled_quote(item) {
            self.coverage.carry(&[index], Mention::Named);
            return true;
        }

        // The words are tried as written too, where `__init__` is no markup.
        let plain = markup::plain(item);
        self.place_by_id(item, false) || self.place_by_id(&plain, true)
    }

    /// Words that are not the criterion's are an alteration only at the `is_last` try.
    fn place_by_id(&mut self, item: &str, is_last: bool) -> bool {
        let Some((citation, words)) = self.split(item) else {
            return false;
        };
        if words.is_empty() {
            self.coverage.cite(&citation, &self.ids);
            self.coverage.add_unknown(&citation, None);
            return true;
        }

        let cited: Vec<usize> = match citation.targets.as_slice() {
            [only] => self.ids.criteria(only).to_vec(),
            _ => Vec::new(),
        };
        let criteria = self.brief.criteria.iter().enumerate();
        let quoted = self
            .all
            .get_or_init(|| Quotes::of(criteria, self.text))
            .find(words);
        if let Some(index) = quoted.iter().find(|index| cited.contains(index)) {
            self.coverage.carry(&[*index], Mention::Named);
            return true;
        }

        // A number before other words may be a list's, or a quantity.
        if !is_last || item.trim_start().starts_with(|c: char| c.is_ascii_digit()) {
            return false;
        }
        if let [only] = cited.as_slice() {
            self.coverage.alter(*only, words, None);
            return true;
        }
        self.coverage.add_unknown(&citation, None);
        false
    }

    /// `AC-1: words` and `words (AC-1)` both give the citation and `words`.
    fn split<'t>(&self, item: &'t str) -> Option<(Citation, &'t str)> {
        let item = without_marker(item).trim_end();
        let opened = item.trim_start_matches(['(', '[', '`']);
        if let Some(citation) = self.ids.leading(opened) {
            let after = opened.get(citation.span.end..)?;
            return Some((citation, words_after_id(after)));
        }

        let closed = item.trim_end_matches('.').strip_suffix([')', ']'])?;
        let (words, inside) = closed.rsplit_once(['(', '['])?;
        let citation = self.ids.leading(inside)?;
        (citation.span.end == inside.len()).then_some((citation, words.trim_end()))
    }

    /// Where the brief has no ids, a planner's own `C2:` before the second criterion is only a list
    /// marker.
    fn labelled_quote(&self, item: &str) -> Option<usize> {
        let words = without_id(item);
        let label = item.strip_suffix(words).filter(|label| !label.is_empty())?;
        let number = label
            .trim_matches(|c: char| !c.is_ascii_digit())
            .trim_start_matches('0');

        let mut quoted = self.missing.find(words).iter().copied();
        quoted.find(|index| {
            let criterion = self.brief.criteria.get(*index);
            criterion.is_some_and(|one| number.is_empty() || !one.has_own_id && one.id == number)
        })
    }
}

/// `): - It retries` gives `It retries`. The sign of `: -5 is refused` stays.
pub(crate) fn words_after_id(after: &str) -> &str {
    let rest = after.trim_start_matches([')', ']', '`', '.']).trim_start();
    let rest = rest
        .strip_prefix([':', '：', '—', '–'])
        .unwrap_or(rest)
        .trim_start();
    rest.strip_prefix("- ").unwrap_or(rest).trim()
}

/// Takes each item for a rewording of the missing criterion that is most like it.
fn pair(brief: &Brief, items: &[&str], coverage: &mut Coverage) {
    let item_stems: Vec<Stems> = items.iter().map(|item| Stems::of(item)).collect();

    let mut pairs = Vec::new();
    for (index, (criterion, fate)) in brief.criteria.iter().zip(&coverage.fates).enumerate() {
        if fate.mention != Mention::None || fate.altered.is_some() {
            continue;
        }
        let stems = Stems::of(criterion.text());
        for (item, item_stems) in item_stems.iter().enumerate() {
            let likeness = stems.likeness(item_stems);
            if likeness >= LEAST_LIKENESS {
                pairs.push((Reverse(likeness), index, item));
            }
        }
    }
    pairs.sort_unstable();

    let mut free: Vec<Option<&str>> = items.iter().copied().map(Some).collect();
    for (_, criterion, item) in pairs {
        let is_open = coverage
            .fates
            .get(criterion)
            .is_some_and(|fate| fate.altered.is_none());
        if is_open && let Some(words) = free.get_mut(item).and_then(Option::take) {
            coverage.alter(criterion, words, None);
        }
    }
}
