//! Cuts a title or a footer into words, dates and figures, wherever its cells begin and end.

use gate_values::{month_named, table::Row};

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

pub struct Piece {
    pub kind: Kind,
    pub text: String,
    pub column: usize,
}

/// Times of day and punctuation are left out.
pub fn of(row: &Row) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (column, text) in row.cells.iter().enumerate() {
        if is_missing(text) {
            pieces.push(Piece {
                kind: Kind::Missing,
                text: text.clone(),
                column,
            });
            continue;
        }
        let timeless = text
            .split_whitespace()
            .map(|word| if is_time(word) { ":" } else { word });
        for phrase in Vec::from_iter(timeless).join(" ").split([':', '=']) {
            cut(
                &Vec::from_iter(phrase.split_whitespace()),
                column,
                &mut pieces,
            );
        }
    }
    pieces
}

fn cut(mut rest: &[&str], column: usize, pieces: &mut Vec<Piece>) {
    let mut previous = None;
    while !rest.is_empty() {
        let (kind, length) = next(rest, previous, pieces.last());
        let Some((taken, after)) = rest.split_at_checked(length) else {
            return;
        };
        let text = taken.join(" ");
        match (kind, pieces.last_mut()) {
            (Some(Kind::Words), Some(last)) if previous == kind => last.text.extend([" ", &text]),
            (Some(kind), _) => pieces.push(Piece {
                kind,
                text: bare(&text).to_owned(),
                column,
            }),
            (None, _) => {}
        }
        (previous, rest) = (kind.or(previous), after);
    }
}

/// What the words begin with, and how many of them it takes. `previous` is in the same phrase, and `last` in the row.
fn next(rest: &[&str], previous: Option<Kind>, last: Option<&Piece>) -> (Option<Kind>, usize) {
    let word = rest.first().map_or("", |word| bare(word));
    if let Some(length) = date_length(rest) {
        return (Some(Kind::Date), length);
    }
    if let length @ 1.. = figure_length(rest) {
        let text = rest.get(..length).unwrap_or_default().join(" ");
        let before = last
            .filter(|last| last.kind == Kind::Words)
            .map_or("", |last| &last.text);
        let is_named = words::announces_number(before, previous.is_some());
        let digits = text.matches(char::is_numeric).count();
        let is_whole = !text.contains([',', '.']);
        let is_number = is_whole && (is_named || digits > 9 || digits > 1 && text.starts_with('0'));
        return (
            Some(if is_number {
                Kind::Number
            } else {
                Kind::Figure
            }),
            length,
        );
    }
    if !word.contains(char::is_alphanumeric)
        || words::currency(word.trim_matches(['(', ')'])).is_some()
    {
        return (None, 1);
    }
    // `D`, `S` or `A` is a side only alone, in brackets, or after an amount, where `a` and `à` may lead to a date.
    let is_mark = match previous {
        None => rest.len() == 1,
        Some(Kind::Figure) => rest.len() == 1 || words::fold(word) != ["a"] && word != "in",
        Some(_) => word.starts_with('(') && word.ends_with(')'),
    };
    let side = words::is_overdrawn(word).or_else(|| words::is_out(word).filter(|_| is_mark));
    (Some(side.map_or(Kind::Words, Kind::Side)), 1)
}

/// A date may be wrong or partial, as `28/02` and `février 2026` are. Its figures are no amount all the same.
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
    match () {
        () if is_in_figures || cell::is_date(word(0)) => Some(1),
        () if is_day(0) && word(1) == "de" && is_month(2) && is_year(4) => Some(5),
        () if is_day(0) && is_month(1) || is_month(0) && is_day(1) && is_year(2) => {
            Some(2 + usize::from(is_year(2)))
        }
        () if is_month(0) && is_year(1) => Some(2),
        () => None,
    }
}

/// An amount's groups of digits, with its sign and its currency.
fn figure_length(rest: &[&str]) -> usize {
    const MOST_WORDS: usize = 12;
    let is_sign = |word: &str| matches!(word, "+" | "-" | "−" | "–");
    let has_digit = |word: &str| word.contains(|c: char| c.is_ascii_digit());
    let is_currency =
        |word: &str| word == "$" || words::currency(bare(word).trim_end_matches(')')).is_some();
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
    end += usize::from(rest.get(end).is_some_and(|word| is_currency(word)));
    end + usize::from(matches!(rest.get(end..), Some([last]) if is_sign(last)))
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

fn is_missing(text: &str) -> bool {
    text.starts_with("Err:") || words::is_in("na nd nc nan null", &words::fold(text).concat())
}
