//! Whether a match is a whole value, and not a part of a longer one.

use gate_values::WordList;

use super::{PageText, Span};
use crate::value::{self, Kind};

static VAT_ID_LENGTHS: WordList = WordList::new(include_str!("../../data/vat-id-lengths.txt"));
static NUMBER_SIGNS: WordList = WordList::new(include_str!("../../data/number-signs.txt"));

/// The usual size of a group of an IBAN or a VAT id.
const GROUP: usize = 4;

impl PageText<'_> {
    pub(super) fn is_whole(&self, kind: Kind, wanted: &[char], span: &Span) -> bool {
        match kind {
            Kind::Iban | Kind::VatId => self.is_whole_code(kind, wanted, span),
            Kind::Text => self.is_whole_words(span),
            _ => {
                self.is_whole_words(span)
                    && !self.reference_starts_earlier(span)
                    && !self.reference_goes_on(span)
            }
        }
    }

    /// Whether a word goes on to the left, as it does from `0042` in `FA-0042` and in `1,0042`.
    pub(super) fn is_joined_left(&self, start: usize) -> bool {
        joins(self.at(start), self.before(start, 1), self.before(start, 2))
    }

    /// Whether a word goes on to the right, as it does from `42` in `42/B` and in `42.5`.
    pub(super) fn is_joined_right(&self, end: usize) -> bool {
        joins(self.before(end, 1), self.at(end), self.at(end + 1))
    }

    /// `200,00` is not whole in `1 200,00`, nor is `January` in `13 January 2026`.
    fn is_whole_words(&self, span: &Span) -> bool {
        let cuts_value = |index: usize| {
            self.value_at(index)
                .is_some_and(|value| value.start < span.start || value.end > span.end)
        };
        !self.is_joined_left(span.start)
            && !self.is_joined_right(span.end)
            && !cuts_value(span.start)
            && !cuts_value(span.end - 1)
    }

    /// Each arm shows a reference, with the match in square brackets.
    fn reference_starts_earlier(&self, span: &Span) -> bool {
        let start = span.start;
        let own = self.folded(span.clone());
        let last_word = || self.word_before(start.saturating_sub(1));

        match self.folded(start.saturating_sub(3)..start) {
            // `F.[0042]`, but not `No.[0042]` or `Rechnungsnr.[0042]`
            [.., '.'] => {
                let word = String::from_iter(last_word());
                !word.is_empty() && !NUMBER_SIGNS.contains(&word) && !word.ends_with("nr")
            }
            // `FA-` over `[0042]`
            [before, '-' | '/' | '_', '\n'] => before.is_alphanumeric(),
            // `2026 / [0042]`
            [' ', '/', ' '] => self.is_figure(start.saturating_sub(4)) && self.is_figure(start),
            // `2026 - [0042]`
            [' ', '-', ' '] => self.is_figure(start.saturating_sub(4)) && is_all_figures(own),
            // `FA [26 0042]`, but not `No [26 0042]`
            [.., ' '] if own.contains(&' ') && is_all_figures(own) && last_word().len() == 2 => {
                !NUMBER_SIGNS.contains(&String::from_iter(last_word()))
            }
            // `2026 [0042]`, but not `A-7 [0042]`
            [.., ' '] if start >= 2 && self.is_figure(start) && self.is_figure(start - 2) => {
                let word = last_word();
                word.iter().all(char::is_ascii_digit)
                    && self.before(start - 1, word.len() + 1).is_whitespace()
            }
            _ => false,
        }
    }

    /// Each arm shows a reference, with the match in square brackets.
    fn reference_goes_on(&self, span: &Span) -> bool {
        let end = span.end;
        let own = self.folded(span.clone());
        let is_grouped = own.contains(&' ');

        match self.following(end, 3) {
            // `[FA]-` over `0042`, and `[0042].A`
            ['-' | '/' | '_', '\n', next] | ['.', next, _] => next.is_alphanumeric(),
            // `[FA26] / 0042`
            [' ', '/', ' '] => self.is_figure(end + 3),
            // `[2026] - 0042`
            [' ', '-', ' '] => is_all_figures(own) && self.is_figure(end + 3),
            // `[INV 0042] A`: a lone capital that ends the cell is no word of a sentence.
            [' ', 'a'..='z', '\t' | '\n'] => {
                let letter = self.printed.get(end + 1);
                is_grouped && letter.is_some_and(char::is_ascii_uppercase)
            }
            // `[2026] 0042`, `[INV 26] 0042` and `[INV] 0042`, but not `[FA-42] 3 items`
            [' ', ..] => {
                self.is_figure(end + 1) && (is_all_figures(own) || is_grouped || !has_digit(own))
            }
            _ => false,
        }
    }

    /// An IBAN or a VAT id. A valid one is whole whatever follows it; any other is whole only if
    /// nothing that follows may be its next group.
    fn is_whole_code(&self, kind: Kind, wanted: &[char], span: &Span) -> bool {
        let is_grouped = !self
            .folded(span.clone())
            .iter()
            .all(|c| c.is_alphanumeric());
        let is_valid = is_valid_code(kind, wanted);
        let next = self.next_group(span.end);

        // A VAT id has only its length to go by, so `BG 123 456 789` may go on with `0`.
        let may_be_longer = kind == Kind::VatId && is_grouped && is_short_group(next);
        let is_complete = is_valid && !may_be_longer;

        // `FR76…189BIC` has the next label glued to it. Any other letter or digit is the code's.
        let glued = self.word_at(span.end);
        let is_glued = glued
            .first()
            .is_some_and(|c| c.is_ascii_digit() || c.is_alphabetic())
            && !(is_complete && glued.starts_with(&['b', 'i', 'c']));

        // In `FR 32 123456789 75001`, the postcode is not the last group.
        let mut starts = (1..wanted.len()).filter_map(|length| wanted.get(..length));
        let overruns = is_grouped && !is_valid && starts.any(|start| is_valid_code(kind, start));

        if is_glued || overruns || self.code_starts_earlier(wanted, span) {
            return false;
        }
        is_complete
            || !(is_short_group(next) || is_grouped && (has_digit(next) || self.is_wrapped(span)))
    }

    /// `32 123456789` lacks its start in `FR 32 123456789`, but not in `No 32 123456789`.
    fn code_starts_earlier(&self, wanted: &[char], span: &Span) -> bool {
        let has_country = wanted.iter().take(2).all(|letter| letter.is_alphabetic());
        if has_country || !matches!(self.before(span.start, 1), ' ' | '-' | '.') {
            return false;
        }

        match self.word_before(span.start - 1) {
            ['n', 'o' | 'r'] | ['i', 'd'] => false,
            [_, _] => true,
            word => has_digit(word),
        }
    }

    /// Whether a grouped code ends its cell and goes on in another: `FR76 3000` over `6000 0112`.
    fn is_wrapped(&self, span: &Span) -> bool {
        matches!(self.at(span.end), '\t' | '\n')
            && self.word_before(span.end).len() <= GROUP
            && self
                .continuations(span.start, span.end)
                .any(|start| is_short_group(self.word_at(start)) && !self.is_in_value(start))
    }

    /// The word after one separator, unless it is an amount or a date.
    fn next_group(&self, end: usize) -> &[char] {
        if matches!(self.at(end), ' ' | '-' | '.') && !self.is_in_value(end + 1) {
            self.word_at(end + 1)
        } else {
            &[]
        }
    }

    /// Whether it is a digit, and not of an amount or a date.
    fn is_figure(&self, index: usize) -> bool {
        self.at(index).is_ascii_digit() && !self.is_in_value(index)
    }

    /// The letters and digits from here on.
    fn word_at(&self, start: usize) -> &[char] {
        let rest = self.folded(start..self.len());
        let mut words = rest.split(|letter| !letter.is_alphanumeric());
        words.next().unwrap_or_default()
    }

    /// The letters and digits up to here.
    fn word_before(&self, end: usize) -> &[char] {
        let mut words = self.folded(0..end).rsplit(|c| !c.is_alphanumeric());
        words.next().unwrap_or_default()
    }
}

/// Whether `neighbour` continues the word that has `edge` at that end. `beyond` is one further out.
/// U+FFFD stands for a letter that could not be read.
fn joins(edge: char, neighbour: char, beyond: char) -> bool {
    match neighbour {
        '-' | '/' | '_' => beyond.is_alphanumeric(),
        '.' | ',' | ':' | '\'' => edge.is_ascii_digit() && beyond.is_ascii_digit(),
        _ => neighbour.is_alphanumeric() || neighbour == char::REPLACEMENT_CHARACTER,
    }
}

/// An IBAN whose checksum holds, or a VAT id of a length that its country has.
fn is_valid_code(kind: Kind, code: &[char]) -> bool {
    match code {
        _ if kind == Kind::Iban => value::is_iban(code),
        [a, b, ..] => VAT_ID_LENGTHS.contains(&format!("{a}{b} {}", code.len())),
        _ => false,
    }
}

fn is_short_group(word: &[char]) -> bool {
    word.len() <= GROUP && has_digit(word)
}

fn has_digit(word: &[char]) -> bool {
    word.iter().any(char::is_ascii_digit)
}

fn is_all_figures(letters: &[char]) -> bool {
    letters.iter().all(|c| c.is_ascii_digit() || *c == ' ')
}
