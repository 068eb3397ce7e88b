//! Finds a reference, an IBAN, a VAT id or a text, across spaces and line breaks.

use super::{PageText, Span, letters};
use crate::value::Kind;

/// How many ends of cells may be tried for one match.
const MOST_BREAKS: usize = 100;
const MOST_CELLS: usize = 50;

/// How far a match gets within one cell.
enum Step<'w> {
    /// It ends here.
    Done(usize),
    /// These letters are left, and the cell ends here.
    Broken(&'w [char], usize),
    Failed,
}

impl PageText<'_> {
    /// Every place at which the folded letters stand whole.
    pub(crate) fn find(&self, kind: Kind, wanted: &[char]) -> Vec<Span> {
        let mut spans = Vec::new();
        let Some(first) = wanted.first() else {
            return spans;
        };

        for (start, letter) in self.folded.iter().enumerate() {
            let spelling = letters::spelt_out(*letter);
            if (letter == first || spelling.is_some_and(|parts| wanted.starts_with(parts)))
                && self.may_start_match(kind, start)
                && let Some(end) = self.match_end(kind, wanted, start)
                && self.is_whole(kind, wanted, &(start..end))
            {
                spans.push(start..end);
            }
        }
        spans
    }

    /// No match starts within a word, but for a code that is glued to its label: `IBANFR76…`.
    fn may_start_match(&self, kind: Kind, start: usize) -> bool {
        !letters::are_one_word(self.before(start, 1), self.at(start))
            || kind.is_code() && self.folded(start.saturating_sub(4)..start) == ['i', 'b', 'a', 'n']
    }

    /// Where a match that begins at `start` ends. At the end of a cell, each way on is tried.
    fn match_end(&self, kind: Kind, wanted: &[char], start: usize) -> Option<usize> {
        let mut ways = Vec::new();
        let mut way = (wanted, start);

        for _ in 0..MOST_BREAKS {
            let (rest, at) = way;
            match self.match_in_cell(kind, rest, at) {
                Step::Done(end) => return Some(end),
                Step::Failed => {}
                Step::Broken(rest, end) => {
                    let mut starts = Vec::from_iter(self.continuations(start, end));
                    starts.dedup();
                    ways.extend(starts.into_iter().rev().map(|at| (rest, at)));
                }
            }
            way = ways.pop()?;
        }
        None
    }

    /// `fa-42` matches `FA - 42`, and `FA-` over `42`. `1234` does not match `12 34`, unless it is
    /// in a code.
    fn match_in_cell<'w>(&self, kind: Kind, mut rest: &'w [char], mut at: usize) -> Step<'w> {
        while let [next, after @ ..] = rest {
            if at >= self.len() {
                return Step::Failed;
            }
            let here = self.at(at);
            if here == *next {
                rest = after;
                at += 1;
                continue;
            }
            if let Some(after) = letters::spelt_out(here).and_then(|own| rest.strip_prefix(own)) {
                rest = after;
                at += 1;
                continue;
            }

            let last = self.before(at, 1);
            let may_break = kind.is_code()
                || *next == ' '
                || !last.is_alphanumeric()
                || letters::touches_figures(last)
                || letters::touches_figures(*next);
            match here {
                '\t' | '\n' if may_break => {
                    return Step::Broken(rest.strip_prefix(&[' ']).unwrap_or(rest), at);
                }
                ' ' | '-' | '.' if kind.is_code() => at += 1,
                '-' if kind == Kind::Text && next.is_alphabetic() && self.is_hyphenation(at) => {
                    return Step::Broken(rest, at + 1);
                }
                ' ' if is_space_optional(last, *next) => at += 1,
                _ if letters::is_optional(here) => at += 1,
                _ if *next == ' ' && is_space_optional(last, here) => rest = after,
                _ => return Step::Failed,
            }
        }

        while letters::is_optional(self.at(at)) {
            at += 1;
        }
        Step::Done(at)
    }

    /// Whether this is a hyphen that cuts a word at the end of a line, as in `condi-` over `tion`.
    pub(super) fn is_hyphenation(&self, index: usize) -> bool {
        matches!(self.printed.get(index), Some('-' | '\u{2010}'))
            && self.before(index, 1).is_alphabetic()
            && matches!(self.at(index + 1), '\t' | '\n')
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

/// A space may be added or dropped beside a mark, between a letter and a digit, and in a script
/// that needs none.
fn is_space_optional(a: char, b: char) -> bool {
    let are_digits = a.is_ascii_digit() && b.is_ascii_digit();
    let has_digit = a.is_ascii_digit() || b.is_ascii_digit();
    let is_unspaced = letters::is_unspaced(a) || letters::is_unspaced(b);
    !are_digits && (has_digit || is_unspaced || !letters::are_one_word(a, b))
}
