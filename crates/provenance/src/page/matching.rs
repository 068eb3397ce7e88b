//! Finds a reference, an IBAN, a VAT id or a text, across spaces and line breaks.

use super::{PageText, Span};
use crate::value::Kind;

/// How many ends of cells one match may cross.
const MOST_BREAKS: usize = 12;
const MOST_CELLS: usize = 50;

impl PageText<'_> {
    /// Every place at which the folded letters stand whole.
    pub(crate) fn find(&self, kind: Kind, wanted: &[char]) -> Vec<Span> {
        let mut spans = Vec::new();
        let Some(first) = wanted.first() else {
            return spans;
        };

        for (start, letter) in self.folded.iter().enumerate() {
            if letter == first
                && self.may_start_match(kind, start)
                && let Some(end) = self.match_end(kind, wanted, start, start, 0)
                && self.is_whole(kind, wanted, &(start..end))
            {
                spans.push(start..end);
            }
        }
        spans
    }

    /// No match starts within a word, but for a code that is glued to its label: `IBANFR76…`.
    fn may_start_match(&self, kind: Kind, start: usize) -> bool {
        let is_within_word =
            self.at(start).is_alphanumeric() && self.before(start, 1).is_alphanumeric();
        !is_within_word
            || kind.is_code() && self.folded(start.saturating_sub(4)..start) == ['i', 'b', 'a', 'n']
    }

    /// Where a match that began at `start` ends, if `rest` stands at `at`. `fa-42` matches
    /// `FA - 42`, and `FA-` over `42`. `1234` does not match `12 34`, unless it is in a code.
    fn match_end(
        &self,
        kind: Kind,
        mut rest: &[char],
        start: usize,
        mut at: usize,
        breaks: usize,
    ) -> Option<usize> {
        while let [next, after @ ..] = rest {
            if at >= self.len() {
                return None;
            }
            let here = self.at(at);
            if here == *next {
                rest = after;
                at += 1;
                continue;
            }

            let last = self.before(at, 1);
            let may_break = kind.is_code() || *next == ' ' || !last.is_alphanumeric();
            match here {
                '\t' | '\n' if may_break && breaks < MOST_BREAKS => {
                    let rest = rest.strip_prefix(&[' ']).unwrap_or(rest);
                    return self
                        .continuations(start, at)
                        .find_map(|at| self.match_end(kind, rest, start, at, breaks + 1));
                }
                ' ' | '-' | '.' if kind.is_code() => at += 1,
                ' ' if is_space_optional(last, *next) => at += 1,
                _ if *next == ' ' && is_space_optional(last, here) => rest = after,
                _ => return None,
            }
        }
        Some(at)
    }

    /// Where a text that began at `start` may go on, after its cell ends at `end`: in the next
    /// cell, in a cell under it, or on the next line.
    pub(super) fn continuations(&self, start: usize, end: usize) -> impl Iterator<Item = usize> {
        let own = self.extent(&(self.cell_start(start)..end));
        let row = self.row(end);
        let cell_under = (row + 1..row + 3)
            .flat_map(|row| self.cells(row).take(MOST_CELLS))
            .find(|cell| self.extent(cell).is_aligned_with(&own));

        let next_cell = (self.at(end) == '\t').then_some(end + 1);
        let next_line = (self.at(end) == '\n').then_some(end + 1);
        [next_cell, cell_under.map(|cell| cell.start), next_line]
            .into_iter()
            .flatten()
    }
}

/// A space may be added or dropped beside a mark, or between a letter and a digit.
fn is_space_optional(a: char, b: char) -> bool {
    let are_digits = a.is_ascii_digit() && b.is_ascii_digit();
    let are_letters = a.is_alphabetic() && b.is_alphabetic();
    !are_digits && !are_letters
}
