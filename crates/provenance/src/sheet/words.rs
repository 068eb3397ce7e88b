//! References, IBANs, VAT ids and texts: found across spaces and line breaks, and only whole.

use super::{Sheet, Span};
use crate::value::{self, Kind};

/// With the country's letters.
const VAT_LENGTHS: &str = "at11 be12 bg11 bg12 ch12 ch15 ch16 cy11 cz10 cz12 de11 dk10 ee11 el11 es11 fi10 fr13 gb11 gb14 hr13 hu10 ie10 ie11 \
    it13 lt11 lu10 lv13 mt10 nl14 pl12 pt11 se14 si10 sk12 xi11";
/// Words that a number's dot may follow.
const NUMBER_SIGNS: [&str; 5] = ["n", "no", "nr", "num", "ref"];

impl Sheet<'_> {
    pub(crate) fn find(&self, kind: Kind, wanted: &[char]) -> Vec<Span> {
        let is_code = matches!(kind, Kind::Iban | Kind::VatId);
        let Some(first) = wanted.first() else {
            return Vec::new();
        };
        let starts = self
            .text
            .iter()
            .enumerate()
            .filter(|(_, letter)| *letter == first)
            .map(|(start, _)| start);
        let starts = starts.filter(|start| {
            !(first.is_alphanumeric() && self.before(*start, 1).is_alphanumeric())
                || is_code && self.follows_label(*start)
        });
        let spans =
            starts.filter_map(|start| Some(start..self.follow(kind, wanted, start, start, 0)?));
        spans
            .filter(|span| {
                if is_code {
                    self.is_whole_code(kind, wanted, span)
                } else {
                    self.is_whole(kind, span)
                }
            })
            .collect()
    }

    /// As in `IBANFR76…`.
    fn follows_label(&self, start: usize) -> bool {
        self.folded(start.saturating_sub(4)..start) == ['i', 'b', 'a', 'n']
    }

    /// Where the match ends. At the end of a cell, it may go on in the next one or in the one below.
    fn follow(
        &self,
        kind: Kind,
        wanted: &[char],
        start: usize,
        mut at: usize,
        breaks: usize,
    ) -> Option<usize> {
        let (is_code, mut rest) = (matches!(kind, Kind::Iban | Kind::VatId), wanted);
        while let [next, after @ ..] = rest {
            let (here, last) = (self.at(at), self.before(at, 1));
            // A space may be added or dropped beside a mark, or between letters and digits.
            let is_seam = |a: char, b: char| {
                !(a.is_ascii_digit() && b.is_ascii_digit()
                    || a.is_alphabetic() && b.is_alphabetic())
            };
            match here {
                _ if at >= self.len() => return None,
                _ if here == *next => (rest, at) = (after, at + 1),
                '\t' | '\n'
                    if breaks < 12 && (is_code || *next == ' ' || !last.is_alphanumeric()) =>
                {
                    let rest = rest.strip_prefix(&[' ']).unwrap_or(rest);
                    let beside = (here == '\t').then_some(at + 1);
                    return beside
                        .into_iter()
                        .chain(self.below(start, at))
                        .find_map(|at| self.follow(kind, rest, start, at, breaks + 1));
                }
                ' ' | '-' | '.' if is_code => at += 1,
                ' ' if is_seam(last, *next) => at += 1,
                _ if *next == ' ' && is_seam(last, here) => rest = after,
                _ => return None,
            }
        }
        Some(at)
    }

    /// Where a text that began at `start` and breaks at `end` may go on: at the start of a cell under it, or of the next line.
    fn below(&self, start: usize, end: usize) -> Vec<usize> {
        let (row, own) = (self.row(end), self.extent(&(self.cell_start(start)..end)));
        let is_under = |cell: &Span| {
            let [left, _, right, _] = self.extent(cell);
            left < own[2] && right > own[0]
        };
        let under = (row + 1..row + 3).find_map(|row| self.cells(row).take(50).find(is_under));
        under
            .map(|cell| cell.start)
            .into_iter()
            .chain((self.at(end) == '\n').then_some(end + 1))
            .collect()
    }

    /// The letters and digits from here on.
    fn word_at(&self, start: usize) -> &[char] {
        self.folded(
            start
                ..(start..)
                    .find(|at| !self.at(*at).is_alphanumeric())
                    .unwrap_or(start),
        )
    }

    fn word_before(&self, end: usize) -> &[char] {
        self.folded(
            (0..end)
                .rev()
                .find(|at| !self.at(*at).is_alphanumeric())
                .map_or(0, |at| at + 1)..end,
        )
    }

    fn is_whole_code(&self, kind: Kind, wanted: &[char], span: &Span) -> bool {
        let has_digit = |word: &[char]| word.iter().any(char::is_ascii_digit);
        let country = String::from_iter(wanted.iter().take(2));
        let is_grouped = self
            .folded(span.clone())
            .iter()
            .any(|letter| !letter.is_alphanumeric());
        let next = if matches!(self.at(span.end), ' ' | '-' | '.')
            && self.value_at(span.end + 1).is_none()
        {
            self.word_at(span.end + 1)
        } else {
            &[]
        };
        let is_known = |code: &[char]| match kind {
            Kind::Iban => value::is_iban(code),
            _ => VAT_LENGTHS
                .split(' ')
                .any(|known| known == format!("{country}{}", code.len())),
        };
        let is_complete = is_known(wanted)
            && (kind == Kind::Iban || !(is_grouped && next.len() <= 4 && has_digit(next)));
        // A postcode after it is not its last group.
        let overruns = is_grouped
            && !is_known(wanted)
            && (1..wanted.len()).any(|end| wanted.get(..end).is_some_and(is_known));
        let last_group = self.word_before(span.end).len();
        let wrapped =
            matches!(self.at(span.end), '\t' | '\n') && is_grouped && last_group <= 4 && {
                let mut starts = self
                    .below(span.start, span.end)
                    .into_iter()
                    .chain((self.at(span.end) == '\t').then_some(span.end + 1));
                starts.any(|start| {
                    self.word_at(start).len() <= 4
                        && has_digit(self.word_at(start))
                        && self.value_at(start).is_none()
                })
            };
        let before = if matches!(self.before(span.start, 1), ' ' | '-' | '.') {
            self.word_before(span.start - 1)
        } else {
            &[]
        };
        let lacks_start = !country.chars().all(char::is_alphabetic)
            && (has_digit(before)
                || before.len() == 2
                    && before != ['n', 'o']
                    && before != ['n', 'r']
                    && before != ['i', 'd']);
        let is_glued = self.at(span.end).is_ascii_digit()
            || self.at(span.end).is_alphabetic()
                && !(is_complete && self.word_at(span.end).starts_with(&['b', 'i', 'c']));
        !is_glued
            && !lacks_start
            && !overruns
            && (is_complete || !(has_digit(next) && (is_grouped || next.len() <= 4) || wrapped))
    }

    fn is_whole(&self, kind: Kind, span: &Span) -> bool {
        let cuts = |index: usize| {
            self.value_at(index)
                .is_some_and(|value| value.start < span.start || value.end > span.end)
        };
        if self.is_joined_left(span.start)
            || self.is_joined_right(span.end)
            || cuts(span.start)
            || cuts(span.end - 1)
        {
            return false;
        }
        let is_figure =
            |index: usize| self.at(index).is_ascii_digit() && self.value_at(index).is_none();
        let own = self.folded(span.clone());
        let (is_grouped, is_in_figures) = (
            own.contains(&' '),
            own.iter()
                .all(|letter| letter.is_ascii_digit() || *letter == ' '),
        );
        let dotted = self.before(span.start, 1) == '.' && {
            let word = String::from_iter(self.word_before(span.start - 1));
            !word.is_empty()
                && !NUMBER_SIGNS
                    .iter()
                    .any(|sign| word == *sign || word.ends_with("nr"))
        };
        let goes_on = match self.folded(span.end..(span.end + 3).min(self.len())) {
            ['-' | '/' | '_', '\n', next] | ['.', next, _] => next.is_alphanumeric(),
            [' ', '/', ' '] => is_figure(span.end + 3),
            [' ', '-', ' '] => is_in_figures && is_figure(span.end + 3),
            // A lone capital that ends the cell is no word of a sentence: it is the last group of `INV 0042 A`.
            [' ', 'a'..='z', '\t' | '\n'] => {
                is_grouped
                    && self
                        .printed
                        .get(span.end + 1)
                        .is_some_and(char::is_ascii_uppercase)
            }
            [' ', ..] => {
                is_figure(span.end + 1)
                    && (is_in_figures || is_grouped || !own.iter().any(char::is_ascii_digit))
            }
            _ => false,
        };
        let began = match self.folded(span.start.saturating_sub(3)..span.start) {
            [before, '-' | '/' | '_', '\n'] => before.is_alphanumeric(),
            [' ', '/', ' '] => is_figure(span.start.saturating_sub(4)) && is_figure(span.start),
            [' ', '-', ' '] => is_figure(span.start.saturating_sub(4)) && is_in_figures,
            [.., ' ']
                if is_grouped && is_in_figures && self.word_before(span.start - 1).len() == 2 =>
            {
                !NUMBER_SIGNS
                    .contains(&String::from_iter(self.word_before(span.start - 1)).as_str())
            }
            [.., ' '] => {
                is_figure(span.start)
                    && span.start >= 2
                    && is_figure(span.start - 2)
                    && self
                        .word_before(span.start - 1)
                        .iter()
                        .all(char::is_ascii_digit)
                    && self
                        .before(span.start - 1, self.word_before(span.start - 1).len() + 1)
                        .is_whitespace()
            }
            _ => false,
        };
        kind == Kind::Text || !(dotted || goes_on || began)
    }

    /// What may be a reference or a code: each word with a digit, and the groups that follow a country's letters.
    pub(crate) fn identifiers(&self) -> Vec<Span> {
        let mut spans = Vec::<Span>::new();
        let (mut start, mut is_code) = (0, false);
        for word in self
            .text
            .split(|letter| letter.is_whitespace() || ":;()#°".contains(*letter))
        {
            let span = start
                ..start
                    + word
                        .iter()
                        .rposition(|letter| letter.is_alphanumeric())
                        .map_or(0, |last| last + 1);
            let has_digit = word.iter().any(char::is_ascii_digit) && self.value_at(start).is_none();
            let has_country = self
                .printed
                .get(start..start + 2)
                .is_some_and(|two| two.iter().all(char::is_ascii_uppercase))
                && (word.len() == 2 && self.at(start + 3).is_ascii_digit()
                    || self.at(start + 2).is_ascii_digit()
                    || word.starts_with(&['a', 't', 'u']));
            match spans.last_mut() {
                Some(code)
                    if is_code
                        && has_digit
                        && word.len() <= 12
                        && code.len() < 45
                        && code.end + 1 == start
                        && self.at(code.end) == ' ' =>
                {
                    code.end = span.end
                }
                _ => {
                    is_code = has_country && word.len() <= 4;
                    spans.extend((has_digit || has_country).then_some(span));
                }
            }
            start += word.len() + 1;
        }
        spans
    }
}
