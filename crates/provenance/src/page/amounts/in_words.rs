//! Sums that are spelt out in English, as in `six thousand five hundred dollars`.

use gate_values::{Amount, WordList};

use super::{PrintedAmount, currencies};
use crate::page::{
    PageText,
    tokens::{Class, Token},
};

static NUMBERS: WordList = WordList::new(include_str!("../../../data/number-words.txt"));

const MOST_TOKENS: usize = 60;

pub(super) fn scan(page: &PageText, tokens: &[Token]) -> Vec<PrintedAmount> {
    let mut amounts = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        // This spares nearly every word a look-up.
        let may_be_currency = matches!(
            page.folded(token.span()),
            ['d', 'o', 'l', ..]
                | ['e', 'u', 'r', 'o', ..]
                | ['p', 'o', 'u', 'n', ..]
                | ['r', 'u', 'p', ..]
        );
        if may_be_currency {
            amounts.extend(read(page, tokens.split_at(index).0, token));
        }
    }
    amounts
}

fn read(page: &PageText, before: &[Token], name: &Token) -> Option<PrintedAmount> {
    let (currency, end) = currencies::after(page, name.start, false)?;
    // With cents that cannot be read, this is not the whole sum.
    let rest = page.following(end, 30);
    if page.end_of(" and", end).is_some()
        && cents_after(page, end).is_none()
        && rest.windows(4).any(|word| {
            matches!(
                word,
                ['c', 'e', 'n', 't'] | ['p', 'e', 'n', 'c'] | ['p', 'a', 'i', 's']
            )
        })
    {
        return None;
    }

    let mut words = Vec::new();
    let mut start = name.start;
    for token in before.iter().rev().take(MOST_TOKENS) {
        let word = String::from_iter(page.folded(token.span()));
        match (token.class, word.as_str()) {
            (Class::Mark(' ' | '-' | ',' | '\n'), _) | (_, "and") => {}
            // As in `two point five million` and `one half million`.
            (_, "point" | "half" | "quarter" | "trillion") => return None,
            _ if small_number(&word).is_some() || factor(&word).is_some() => {
                start = token.start;
                words.push(word);
            }
            _ => break,
        }
    }
    words.reverse();

    let amount = Amount::from_cents(number(&words)?.checked_mul(100)?);
    let mut printed = PrintedAmount::of_money(start..end, amount, currency);
    add_cents(page, &mut printed);
    Some(printed)
}

/// Makes `5 dollars and fifty cents` one amount.
pub(super) fn add_cents(page: &PageText, printed: &mut PrintedAmount) {
    if printed.currency.is_some()
        && !printed.has_cents
        && !printed.amount.is_negative()
        && page.before(printed.span.end, 1).is_alphabetic()
        && let Some((cents, end)) = cents_after(page, printed.span.end)
    {
        printed.amount += &Amount::from_cents(cents);
        printed.span.end = end;
    }
}

/// ` and fifty cents` gives 50, and where its words end.
fn cents_after(page: &PageText, end: usize) -> Option<(i64, usize)> {
    let mut words = Vec::<String>::new();
    let mut start = end + 1;
    if !matches!(page.at(end), ' ' | '\n') {
        return None;
    }

    let parts = page.following(start, 30).split(|c| !c.is_alphanumeric());
    for letters in parts.take(4) {
        let word = String::from_iter(letters);
        match word.as_str() {
            "and" if words.is_empty() => {}
            "cent" | "cents" | "pence" | "penny" | "paise" => {
                let cents = match words.as_slice() {
                    [only] if only == "no" || only == "zero" => Some(0),
                    [only] => str::parse(only).ok().or_else(|| number(&words)),
                    _ => number(&words),
                };
                return Some((cents.filter(|cents| *cents < 100)?, start + letters.len()));
            }
            _ => words.push(word),
        }
        start += letters.len() + 1;
    }
    None
}

/// `two hundred five thousand` gives 205,000. `two five` and `thousand` are no numbers.
fn number(words: &[String]) -> Option<i64> {
    let mut total = 0;
    let mut group = 0;
    let mut last_factor = i64::MAX;

    for word in words {
        match (small_number(word), factor(word)) {
            (Some(small), _) if group % 100 == 0 => group += small,
            (Some(units @ ..10), _) if group % 100 >= 20 && group % 10 == 0 => group += units,
            (_, Some(100)) if (1..100).contains(&group) => group *= 100,
            (_, Some(factor @ 1000..)) if group > 0 && factor < last_factor => {
                total += group * factor;
                group = 0;
                last_factor = factor;
            }
            _ => return None,
        }
    }
    Some(total + group).filter(|number| *number > 0)
}

fn small_number(word: &str) -> Option<i64> {
    match NUMBERS.position(word)? as i64 + 1 {
        number @ ..=20 => Some(number),
        place => Some((place - 18) * 10),
    }
}

fn factor(word: &str) -> Option<i64> {
    match word {
        "hundred" => Some(100),
        "thousand" => Some(1000),
        "lakh" | "lakhs" => Some(100_000),
        "million" => Some(1_000_000),
        "crore" | "crores" => Some(10_000_000),
        "billion" => Some(1_000_000_000),
        _ => None,
    }
}
