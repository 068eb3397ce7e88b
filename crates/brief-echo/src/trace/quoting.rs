//! Quotes in a Markdown plan, whose steps are otherwise in the planner's own words.

use std::ops::Range;

use super::{headings, refusal};
use crate::{
    quote::{Quotes, Stems, wording},
    restated::words_after_id,
};

const OPENING_QUOTES: [char; 5] = ['"', '“', '«', '„', '「'];
const CLOSING_QUOTES: [char; 4] = ['"', '”', '»', '」'];
/// How many places in a passage are tried as the start of a quote, and as its end.
const MOST_PLACES: usize = 6;
const LONGEST_PASSAGE: usize = 8 << 10;
/// Words after an id that share this percentage with the criterion were meant as a quote of it.
const QUOTE_LIKENESS: usize = 70;

/// The first quote in a passage, and its criteria. A quote runs to the end of the passage or of its
/// quotation marks, so that `…, unless it is large` is none.
pub(super) fn find<'q>(text: &str, quotes: &'q Quotes) -> Option<(Range<usize>, &'q [usize])> {
    if text.len() > LONGEST_PASSAGE {
        return None;
    }

    let mut places = Vec::from_iter(std::iter::once(0..text.len()));
    let openers = text.match_indices(|c| ":：(—|".contains(c) || OPENING_QUOTES.contains(&c));
    for (at, opener) in openers.take(MOST_PLACES) {
        let start = at + opener.len();
        let (_, rest) = text.split_at(start);
        if opener.starts_with(OPENING_QUOTES) {
            places.extend(closings(rest).map(|end| start..start + end));
        } else if opener == "(" {
            let inside = rest.trim_end_matches('.').strip_suffix(')');
            places.extend(inside.map(|inside| start..start + inside.len()));
        } else {
            places.push(start..text.len());
        }
    }

    places.into_iter().find_map(|place| {
        let criteria = quotes.find(text.get(place.clone())?);
        (!criteria.is_empty()).then_some((place, criteria))
    })
}

/// The closing quotation marks that no further word follows.
fn closings(text: &str) -> impl Iterator<Item = usize> {
    let marks = text.match_indices(CLOSING_QUOTES).take(MOST_PLACES);
    marks.filter_map(|(at, mark)| {
        let after = text.get(at + mark.len()..)?.trim_start_matches([' ', ',']);
        (!after.starts_with(char::is_alphabetic)).then_some(at)
    })
}

/// The words that follow an id, if they are nearly the criterion's. After `AC-1`, that is
/// `: Exports may include old rows`, but not `: add a filter`.
pub(super) fn misquote<'t>(after_id: &'t str, criterion: &str, quotes: &Quotes) -> Option<&'t str> {
    if after_id.len() > LONGEST_PASSAGE {
        return None;
    }
    let words = words_after_id(after_id).trim_end_matches(['(', '[', ' ']);
    if 3 * words.len() < criterion.len() {
        return None;
    }
    if find(words, quotes).is_some_and(|(place, _)| place.start <= '「'.len_utf8()) {
        return None;
    }

    let words = match words.strip_prefix(OPENING_QUOTES) {
        Some(inside) => inside.get(..closings(inside).last().unwrap_or(inside.len()))?,
        None => words,
    };
    let is_near = wording(words).starts_with(&wording(criterion))
        || Stems::of(words).likeness(&Stems::of(criterion)) >= QUOTE_LIKENESS;
    is_near.then_some(words)
}

/// The words before an id, if they are the criterion's but for a number, a sign or a negation, as
/// in `An export ends within 60 seconds (AC-2)`. A step is often a close rewording, so no looser
/// likeness counts here.
pub(super) fn misquote_before<'t>(
    before_id: &'t str,
    criterion: &str,
    quotes: &Quotes,
) -> Option<&'t str> {
    let name = headings::name(before_id).unwrap_or_default();
    let words = before_id
        .strip_prefix(name.as_str())?
        .trim_start_matches(['.', ')', ':', ' '])
        .trim_end_matches(['(', '[', ' ']);

    let is_near = !words.is_empty() && bare_words(words).eq(bare_words(criterion));
    (is_near && find(words, quotes).is_none()).then_some(words)
}

fn bare_words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphabetic())
        .map(str::to_lowercase)
        .filter(|word| !word.is_empty() && !refusal::is_negation(word))
}
