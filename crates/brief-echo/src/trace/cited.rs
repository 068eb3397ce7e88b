//! What one passage cites, and what it defers.

use std::ops::Range;

use super::{deferral, outline::Passage, refusal};
use crate::{
    cite::Citation,
    coverage::{Deferred, Written},
};

const LONGEST_DEFERRAL: usize = 300;

/// A passage, with what it cites.
pub(super) struct Cited<'a> {
    pub(super) passage: &'a Passage,
    /// Its ids, or else its quote.
    pub(super) citations: Vec<Citation>,
    pub(super) is_quote: bool,
    pub(super) deferrals: Vec<deferral::Deferral>,
}

impl Cited<'_> {
    /// Whether it says anything but ids, from this byte on.
    pub(super) fn has_words_from(&self, start: usize) -> bool {
        self.any_words_from(start, |words| words.contains(char::is_alphabetic))
    }

    /// Whether it says what is to be done, which `Covers AC-1, AC-2` does not.
    pub(super) fn names_work(&self) -> bool {
        self.any_words_from(0, refusal::names_work)
    }

    /// Adds the deferrals that are in the planner's own words, such as `AC-1 is not needed`.
    pub(super) fn add_refusals(&mut self) {
        if self.deferrals.iter().any(|known| known.citation.is_none()) {
            return;
        }
        let refusals = self
            .citations
            .iter()
            .enumerate()
            .filter_map(|(index, citation)| {
                Some(deferral::Deferral {
                    citation: Some(index),
                    end: refusal::around(&self.passage.text, &citation.span)?,
                })
            });
        // Of two deferrals of one citation, the last counts.
        self.deferrals.splice(..0, refusals);
    }

    /// Whether some text between the citations passes the test.
    fn any_words_from(&self, start: usize, test: impl Fn(&str) -> bool) -> bool {
        let text = &self.passage.text;
        let passes = |place: Range<usize>| text.get(place).is_some_and(&test);

        let earlier = self
            .citations
            .partition_point(|citation| citation.span.end <= start);
        let mut from = start;
        for citation in self.citations.get(earlier..).unwrap_or_default() {
            if passes(from..citation.span.start) {
                return true;
            }
            from = citation.span.end;
        }
        passes(from..text.len())
    }
}

/// For each citation of a passage, how the passage itself defers it.
pub(super) fn own_deferrals(cited: &Cited<'_>, next: Option<&Cited<'_>>) -> Vec<Option<Deferred>> {
    let of_passage = cited
        .deferrals
        .iter()
        .find(|deferral| deferral.citation.is_none());
    let of_passage = of_passage.map(|deferral| deferred(cited, deferral, next));

    let mut deferrals = vec![of_passage; cited.citations.len()];
    for deferral in &cited.deferrals {
        if let Some(place) = deferral.citation.and_then(|index| deferrals.get_mut(index)) {
            *place = Some(deferred(cited, deferral, next));
        }
    }
    deferrals
}

/// The reason follows in the passage, or in the next one of the same step.
pub(super) fn deferred(
    cited: &Cited<'_>,
    deferral: &deferral::Deferral,
    next: Option<&Cited<'_>>,
) -> Deferred {
    let Passage {
        text, span, step, ..
    } = cited.passage;
    let is_explained_next = next.is_some_and(|next| {
        step.is_some()
            && next.passage.step == *step
            && next.citations.is_empty()
            && next.has_words_from(0)
    });

    let (shown, _) = text.split_at(text.floor_char_boundary(LONGEST_DEFERRAL));
    Deferred {
        passage: Written {
            text: shown.to_owned(),
            span: Some(span.clone()),
        },
        has_reason: cited.has_words_from(deferral.end) || is_explained_next,
    }
}
