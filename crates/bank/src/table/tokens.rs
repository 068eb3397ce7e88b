//! Cuts a title or a footer into words, dates and figures, wherever its cells begin and end.

use gate_values::{currency, month_named, table::Row};

use super::{cell, words};
use crate::field;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Words,
    Date,
    /// What is meant as an amount, be it mistyped.
    Figure,
    /// An account's number, or the like.
    Number,
    /// `N/A`, in the place of an amount.
    Missing,
    /// Whether it says that the account is overdrawn.
    Side(bool),
}

pub struct Token {
    pub kind: Kind,
    pub text: String,
    pub column: usize,
    /// Whether it begins with a dash that may only part it from the words before it, as in
    /// `Solde au 28/02 - 4 150,00`.
    pub has_loose_dash: bool,
}

/// `Solde au 31/01/2025 : 1 087,50 €` gives words, a date and a figure. Times of day and
/// punctuation are left out.
pub fn tokenize(row: &Row) -> Vec<Token> {
    let mut tokens = Vec::new();
    for (column, text) in row.cells.iter().enumerate() {
        if words::is_missing(text) {
            tokens.push(Token {
                kind: Kind::Missing,
                text: text.clone(),
                column,
                has_loose_dash: false,
            });
            continue;
        }
        let timeless: Vec<_> = text
            .split_whitespace()
            .map(|word| if is_time(word) { ":" } else { word })
            .collect();
        for phrase in timeless.join(" ").split([':', '=']) {
            let words: Vec<_> = phrase.split_whitespace().collect();
            push_phrase(&words, column, &mut tokens);
        }
    }
    tokens
}

fn push_phrase(mut rest: &[&str], column: usize, tokens: &mut Vec<Token>) {
    let mut previous = None;
    while !rest.is_empty() {
        let (kind, length) = next(rest, previous, tokens.last());
        let Some((taken, after)) = rest.split_at_checked(length) else {
            return;
        };
        let text = taken.join(" ");
        match (kind, tokens.last_mut()) {
            (Some(Kind::Words), Some(last)) if previous == kind => last.text.extend([" ", &text]),
            (Some(kind), _) => tokens.push(Token {
                kind,
                text: bare(&text).to_owned(),
                column,
                has_loose_dash: previous.is_some() && matches!(taken, ["-" | "–", _, ..]),
            }),
            (None, _) => {}
        }
        previous = kind.or(previous);
        rest = after;
    }
}

/// What the words begin with, and how many of them it takes. `previous` is in the same phrase, and
/// `last` in the row.
fn next(rest: &[&str], previous: Option<Kind>, last: Option<&Token>) -> (Option<Kind>, usize) {
    let word = rest.first().map_or("", |word| bare(word));
    if let Some(length) = date_length(rest) {
        return (Some(Kind::Date), length);
    }
    if let length @ 1.. = figure_length(rest) {
        let text = rest.get(..length).unwrap_or_default().join(" ");
        let label = last.filter(|last| last.kind == Kind::Words);
        let is_announced =
            label.is_some_and(|label| words::announces_number(&label.text, previous.is_some()));
        let kind = if is_number(&text, is_announced) {
            Kind::Number
        } else {
            Kind::Figure
        };
        return (Some(kind), length);
    }
    if !word.contains(char::is_alphanumeric)
        || currency::code(word.trim_matches(['(', ')'])).is_some()
    {
        return (None, 1);
    }

    // `D`, `S` or `A` is a side only alone, in brackets, or after an amount, where `a` and `à` may
    // lead to a date.
    let is_mark = match previous {
        None => rest.len() == 1,
        Some(Kind::Figure) => rest.len() == 1 || words::fold(word) != ["a"] && word != "in",
        Some(_) => word.starts_with('(') && word.ends_with(')'),
    };
    let side = words::is_overdrawn(word).or_else(|| words::is_out(word).filter(|_| is_mark));
    (Some(side.map_or(Kind::Words, Kind::Side)), 1)
}

/// Whether digits identify something: `0042`, `12345678901`, or `42` after "n°". `42,00` never
/// does.
fn is_number(text: &str, is_announced: bool) -> bool {
    let digits = text.matches(char::is_numeric).count();
    let has_leading_zero = digits > 1 && text.starts_with('0');
    !text.contains([',', '.']) && (is_announced || digits > 9 || has_leading_zero)
}

/// How many words a leading date takes. It may be wrong or partial, as `28/02` and `février 2026`
/// are. Its figures are no amount all the same.
fn date_length(rest: &[&str]) -> Option<usize> {
    let word = |at: usize| {
        rest.get(at)
            .map_or("", |word| word.trim_matches(|c: char| !c.is_alphanumeric()))
    };
    let is_day = |at| {
        let digits = word(at).trim_end_matches(char::is_alphabetic);
        digits.len() <= 2 && field::is_digits(digits)
    };
    let is_year = |at| {
        word(at).len() == 4
            && word(at)
                .parse()
                .is_ok_and(|year: u16| (1970..2100).contains(&year))
    };
    let is_month = |at| month_named(word(at)).is_some();
    let is_in_figures =
        word(0).starts_with(|c: char| c.is_ascii_digit()) && word(0).contains(['/', '-']);

    if is_in_figures || cell::is_date(word(0)) {
        Some(1)
    } else if is_day(0) && word(1) == "de" && is_month(2) && is_year(4) {
        // `31 de enero de 2025`
        Some(5)
    } else if is_day(0) && is_month(1) || is_month(0) && is_day(1) && is_year(2) {
        Some(if is_year(2) { 3 } else { 2 })
    } else if is_month(0) && is_year(1) {
        Some(2)
    } else {
        None
    }
}

/// How many words a leading amount takes, with its sign and its currency: four of
/// `- 1 087,50 € au`.
fn figure_length(rest: &[&str]) -> usize {
    const MOST_WORDS: usize = 12;
    let is_sign = |word: &str| matches!(word, "+" | "-" | "−" | "–");
    let has_digit = |word: &str| word.contains(|c: char| c.is_ascii_digit());
    let is_currency =
        |word: &str| word == "$" || currency::code(bare(word).trim_end_matches(')')).is_some();

    let lead = rest
        .iter()
        .take(2)
        .take_while(|word| is_sign(word) || is_currency(word))
        .count();
    let opens = rest.get(lead).is_some_and(|word| {
        cell::resembles_amount(word) || has_digit(word) && cell::amount(bare(word), None).is_ok()
    });
    let is_group = |at: &usize| {
        rest.get(*at..).is_some_and(|from| {
            from.first().is_some_and(|it| has_digit(it)) && date_length(from).is_none()
        })
    };
    if !opens || rest.get(lead..).and_then(date_length).is_some() {
        return 0;
    }

    let mut end = lead + 1 + (lead + 1..MOST_WORDS).take_while(is_group).count();
    if rest.get(end).is_some_and(|word| is_currency(word)) {
        end += 1;
    }
    if matches!(rest.get(end..), Some([last]) if is_sign(last)) {
        end += 1;
    }
    end
}

/// Without a full stop or a footnote's star.
fn bare(text: &str) -> &str {
    text.trim_end_matches(['.', ',', '*'])
}

/// `12:30`, `12:30:45` or `12h30`.
fn is_time(word: &str) -> bool {
    let word = word
        .trim_matches([':', '(', ')', ',', '.'])
        .to_ascii_lowercase();
    let clock = word.trim_end_matches(['a', 'p', 'm']);
    let is_part = |part: &str| part.len() <= 2 && field::is_digits(part);
    clock.contains([':', 'h']) && clock.trim_end_matches('h').split([':', 'h']).all(is_part)
}
