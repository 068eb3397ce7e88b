//! The words that multiply a number, as in `$2.5 million`.

use std::sync::LazyLock;

use gate_values::{Amount, DecimalMark, WordList};

use super::{affixes::Affixed, currencies};
use crate::page::{PageText, letters};

static LINES: WordList = WordList::new(include_str!("../../../data/scales.txt"));
static WORDS: LazyLock<Vec<(&str, Scale)>> = LazyLock::new(words);

/// As in `2 hundred thousand million`.
const MOST_WORDS: usize = 3;

#[derive(Debug, Clone, Copy)]
pub(super) struct Scale {
    power: u32,
    /// The decimal mark of the word's language.
    pub mark: DecimalMark,
}

impl Scale {
    pub(super) fn apply(self, figure: Amount) -> Amount {
        times_ten_to(self.power, figure)
    }
}

pub(super) fn times_ten_to(power: u32, figure: Amount) -> Amount {
    let ten = Amount::from_cents(1000);
    (0..power).fold(figure, |product, _| product * &ten)
}

/// The scale that follows the figures, and where its words end.
pub(super) fn after(page: &PageText, amount: &Affixed) -> Option<(Scale, usize)> {
    let Some((mut scale, mut end)) = word_after(page, amount.span.end) else {
        return letter_after(page, amount);
    };

    for _ in 1..MOST_WORDS {
        if let Some((next, next_end)) = word_after(page, end) {
            scale.power += next.power;
            end = next_end;
        }
    }
    Some((scale, end))
}

/// `$5 mil` is five thousand in Mexico, and five million in Texas. So is `5 mil. Kč` in Prague.
pub(super) fn is_doubtful(page: &PageText, amount: &Affixed) -> bool {
    let start = page.after_space(amount.span.end);
    let abbreviation_end = page.end_of("mil.", start);
    if abbreviation_end.is_some_and(|end| currencies::after(page, end, false).is_some()) {
        return true;
    }

    let mut words = ["mil", "mill", "bil", "tril", "grand"].into_iter();
    matches!(amount.currency, Some("$" | "USD" | "GBP"))
        && !page.is_capital(start)
        && words.any(|word| page.end_of(word, start).is_some())
}

/// The word may be on the next line, or after a hyphen, as in `a $3-million loan`.
fn word_after(page: &PageText, end: usize) -> Option<(Scale, usize)> {
    let start = end + usize::from(matches!(page.at(end), ' ' | '\t' | '\n' | '-'));
    let first = page.at(start);
    let starts_other_text = matches!(page.at(end), '\t' | '\n') && page.is_capital(start)
        || start > end && letters::is_hangul(first);
    if !first.is_alphabetic() || starts_other_text {
        return None;
    }

    let mut words = WORDS.iter().filter(|(word, _)| word.starts_with(first));
    let (scale, end) =
        words.find_map(|(word, scale)| Some((*scale, end_of(page, word, start)?)))?;
    let is_article = first == '조' && !goes_on_as_korean_sum(page, end);
    (scale.power > 0 && !is_article).then_some((scale, end))
}

/// Where a listed word ends. `miljon*` takes in `miljoner`.
fn end_of(page: &PageText, word: &str, start: usize) -> Option<usize> {
    let Some(stem) = word.strip_suffix('*') else {
        return page.end_of(word, start);
    };
    let has_stem = (start..)
        .zip(stem.chars())
        .all(|(at, own)| page.at(at) == own);
    if !has_stem {
        return None;
    }
    (start..page.len()).find(|at| !page.at(*at).is_alphabetic())
}

/// `3조 원` and `3조 2천억` are trillions. `3조` alone may be an article of a contract.
fn goes_on_as_korean_sum(page: &PageText, end: usize) -> bool {
    let mut letters = (end..end + 8).map(|at| page.at(at));
    let next = letters.find(|letter| !matches!(letter, ' ' | ',' | '0'..='9'));
    matches!(next, Some('원' | '억' | '천' | '백'))
}

/// `40k`, `$3.4m` and `12 M€` have a scale. `5 m` is a length, and the letter that ends `$4.99 T`
/// is a receipt's code for a tax.
fn letter_after(page: &PageText, amount: &Affixed) -> Option<(Scale, usize)> {
    let start = page.after_space(amount.span.end);
    let is_glued = start == amount.span.end;
    let (power, length) = match page.following(start, 2) {
        ['m', 'm'] => (6, 2),
        ['k', _] => (3, 1),
        ['m', _] => (6, 1),
        ['b', _] => (9, 1),
        // `TEUR` and `T€` are German for thousands.
        ['t', 'e' | 'c' | '€'] => (3, 1),
        ['t', _] => (12, 1),
        _ => return None,
    };
    let end = start + length;

    let has_currency_after = currencies::after(page, end, false).is_some();
    let is_money = amount.currency.is_some() || has_currency_after;
    let is_in_word = page.at(end).is_alphanumeric() && !has_currency_after
        || !is_glued && matches!(page.following(end, 2), ['.' | '-' | '\'', 'a'..='z']);
    let is_tax_code = matches!(page.before(amount.span.end, 3), '.' | ',')
        && matches!(page.at(end), '\t' | '\n')
        && (power == 12 || power == 9 && !is_glued);
    if is_in_word || is_tax_code || !(is_money || is_glued && power == 3) {
        return None;
    }

    let mark = match amount.currency {
        None if has_currency_after => DecimalMark::Comma,
        _ => DecimalMark::Point,
    };
    Some((Scale { power, mark }, end))
}

fn words() -> Vec<(&'static str, Scale)> {
    let mut words = Vec::new();
    for line in LINES.iter() {
        let mut fields = line.split(' ');
        let power = fields.next().and_then(|power| power.parse().ok());
        let mark = match fields.next() {
            Some(",") => DecimalMark::Comma,
            _ => DecimalMark::Point,
        };
        if let Some(power) = power {
            words.extend(fields.map(|word| (word, Scale { power, mark })));
        }
    }
    words
}
