//! Whether a match is a whole value, and not a part of a longer one.

use gate_values::{WordList, currency};

use super::{PageText, Span, letters};
use crate::value::{self, Kind};

static VAT_ID_LENGTHS: WordList = WordList::new(include_str!("../../data/vat-id-lengths.txt"));
static NUMBER_SIGNS: WordList = WordList::new(include_str!("../../data/number-signs.txt"));
static PARTICLES: WordList = WordList::new(include_str!("../../data/korean-particles.txt"));
static NO_SUFFIXES: WordList = WordList::new(include_str!("../../data/words-after-reference.txt"));

/// The usual size of a group of an IBAN or a VAT id.
const GROUP: usize = 4;

impl PageText<'_> {
    pub(super) fn is_whole(&self, kind: Kind, wanted: &[char], span: &Span) -> bool {
        match kind {
            Kind::Iban | Kind::VatId => self.is_whole_code(kind, wanted, span),
            Kind::Text => self.is_whole_text(span),
            _ => {
                self.is_whole_words(span)
                    && !self.reference_starts_earlier(span)
                    && !self.reference_goes_on(span)
            }
        }
    }

    /// Whether a word goes on to the left, as it does from `0042` in `FA-0042` and in `1,0042`.
    pub(super) fn is_joined_left(&self, start: usize) -> bool {
        let edge = self.at(start);
        let neighbour = self.before(start, 1);
        letters::are_one_word(neighbour, edge) || joins(edge, neighbour, self.before(start, 2))
    }

    /// Whether a word goes on to the right, as it does from `42` in `42/B` and in `42.5`.
    pub(super) fn is_joined_right(&self, end: usize) -> bool {
        let edge = self.before(end, 1);
        let neighbour = self.at(end);
        letters::are_one_word(edge, neighbour) || joins(edge, neighbour, self.at(end + 1))
    }

    fn is_whole_words(&self, span: &Span) -> bool {
        !self.is_joined_left(span.start)
            && !self.is_joined_right(span.end)
            && !self.cuts_value(span)
    }

    /// A sentence has more ends of words than a reference: a long dash, or a Korean particle. It
    /// has fewer too, since a word goes on after a hyphen at the end of a line.
    fn is_whole_text(&self, span: &Span) -> bool {
        let Span { start, end } = *span;
        let is_long_dash = |index: usize| matches!(self.printed.get(index), Some('—' | '―'));
        let is_stop = |edge: char, neighbour: char| {
            matches!(
                edge,
                '"' | '(' | ')' | '[' | ']' | ',' | ';' | ':' | '!' | '?'
            ) && !neighbour.is_ascii_digit()
        };

        let starts_word = !self.is_joined_left(start)
            || is_long_dash(start.saturating_sub(1))
            || is_stop(self.at(start), self.before(start, 1));
        let ends_word = !self.is_joined_right(end)
            || is_long_dash(end)
            || is_stop(self.before(end, 1), self.at(end))
            || self.is_particle(end);
        let is_hyphenated = |hyphen: usize| {
            let rest = self.printed.get(hyphen + 2);
            self.is_hyphenation(hyphen)
                && self.at(hyphen + 1) == '\n'
                && rest.is_some_and(|letter| letter.is_lowercase())
        };
        // `we can` in `we can't`, and `5%` in `-5%`, say the opposite.
        let drops_negation = matches!(self.following(end.saturating_sub(1), 3), ['n', '\'', 't']);
        let drops_minus = self.at(start).is_ascii_digit()
            && self.before(start, 1) == '-'
            && matches!(self.before(start, 2), ' ' | '\t' | '(')
            && !is_long_dash(start.saturating_sub(1));

        starts_word
            && ends_word
            && !drops_negation
            && !drops_minus
            && !is_hyphenated(end)
            && !is_hyphenated(start.saturating_sub(2))
            && !self.cuts_value(span)
    }

    /// Whether the rest of a Korean word only gives its case, as `은` does in `박서준은`.
    fn is_particle(&self, start: usize) -> bool {
        let rest = self.following(start, 6).iter();
        let rest = String::from_iter(rest.take_while(|letter| letters::is_hangul(**letter)));
        PARTICLES.contains(&rest)
    }

    /// `200,00` cuts `1 200,00`, and `January` cuts `13 January 2026`.
    fn cuts_value(&self, span: &Span) -> bool {
        [span.start, span.end - 1].into_iter().any(|index| {
            self.value_at(index)
                .is_some_and(|value| value.start < span.start || value.end > span.end)
        })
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
            [.., ' '] if own.contains(&' ') && self.is_figure(start) && last_word().len() == 2 => {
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
            // `[INV 0042] A`
            [' ', 'a'..='z', ..] => self.is_suffix(end + 1, is_grouped),
            // `[2026] 0042`, `[INV 26] 0042` and `[INV] 0042`, but not `[FA-42] 3 items`
            [' ', ..] => {
                self.is_figure(end + 1) && (is_all_figures(own) || is_grouped || !has_digit(own))
            }
            _ => false,
        }
    }

    /// Whether the word after a reference is its last group. `C` and `bis` are in `KB 0318 C dated`
    /// and `0318 bis`. `A` and `PO` are not in `0318 A REGLER` and `KB 0318 PO: 7`.
    fn is_suffix(&self, start: usize, is_grouped: bool) -> bool {
        let word = self.word_at(start);
        let end = start + word.len();
        let next = self.after_space(end);
        let is_label = matches!(self.at(next), ':' | '°' | '#')
            || matches!(self.at(end), '.' | '\'' | '/' | '-') && self.at(end + 1).is_alphabetic();
        if is_label || self.is_in_value(start) {
            return false;
        }

        let is_capitals = (start..end).all(|at| self.is_capital(at) || self.is_figure(at));
        match word {
            // In German, `bis 13.02.2026` is a term.
            ['b', 'i', 's'] => {
                !self.at(next).is_ascii_digit() && self.end_of("zum", next).is_none()
            }
            ['t', 'e', 'r'] => !self.at(next).is_alphabetic(),
            _ if !is_capitals => false,
            // These are words too, in a sentence that is all capitals.
            ['a' | 'e' | 'i' | 'o' | 'y'] => !(self.is_capital(next) && self.is_capital(next + 1)),
            [_] => true,
            // Among other capitals, a word of four is as likely a label.
            [_, _, _, _] if self.is_capital(next) || self.at(end) == '\t' => false,
            [_, _] | [_, _, _] | [_, _, _, _] => {
                is_grouped
                    && !NO_SUFFIXES.contains(&String::from_iter(word))
                    && currency::named_by_letters(word).is_none()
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
        let is_glued = glued.first().is_some_and(|c| {
            c.is_ascii_digit() || c.is_alphabetic() && !letters::touches_figures(*c)
        }) && !(is_complete && glued.starts_with(&['b', 'i', 'c']));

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

/// Whether a mark at one end of a value ties it to more. `edge` is the value's own character at
/// that end, and `beyond` is one further out than `neighbour`.
fn joins(edge: char, neighbour: char, beyond: char) -> bool {
    let is_spaced = |letter: char| letter.is_alphanumeric() && !letters::touches_figures(letter);
    match neighbour {
        '-' | '/' | '_' => is_spaced(beyond),
        '.' | ',' | ':' | '\'' => edge.is_ascii_digit() && beyond.is_ascii_digit(),
        // A sign within a word, as in `AB$12`.
        _ => edge.is_ascii_punctuation() && is_spaced(neighbour),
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
