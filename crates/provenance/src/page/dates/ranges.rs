//! Two dates that share their year, as in `March 3-5, 2026` and `du 30 mars au 2 avril 2026`.

use gate_values::{WordList, month_named};

use super::{PrintedDate, date, written::number};
use crate::page::{
    PageText,
    tokens::{Class, Token},
};

static LINKS: WordList = WordList::new(include_str!("../../../data/date-range-links.txt"));

/// Before the year, as in `3-5 May 2026`.
const FEWEST_TOKENS: usize = 6;
const MOST_TOKENS: usize = 22;

#[derive(Clone, Copy)]
enum Part {
    Day(i16),
    Month(i16),
    Link,
    Year(i16),
}

/// Both ends of the range that starts with these tokens.
pub(super) fn read(page: &PageText, tokens: &[Token]) -> Option<[PrintedDate; 2]> {
    use Part::{Day, Link, Month, Year};

    // This spares most numbers the work.
    let is_year = |token: &Token| token.class == Class::Digits && token.len() == 4;
    let year_at = tokens.iter().take(MOST_TOKENS).position(is_year)?;
    if year_at < FEWEST_TOKENS {
        return None;
    }

    let parts = parts(page, tokens)?;
    let kinds = Vec::from_iter(parts.iter().map(|(part, _)| *part));
    let (from, to, year) = match *kinds.as_slice() {
        [Month(month), Day(a), Link, Day(b), Year(year)]
        | [Day(a), Link, Day(b), Month(month), Year(year)] => ((month, a), (month, b), year),
        [Month(m), Day(a), Link, Month(n), Day(b), Year(year)]
        | [Day(a), Month(m), Link, Day(b), Month(n), Year(year)] => ((m, a), (n, b), year),
        _ => return None,
    };

    let link = kinds.iter().position(|part| matches!(part, Link))?;
    let token = |index: usize| parts.get(index).map(|(_, token)| *token);
    let first = token(0)?.start..token(link - 1)?.end;
    let second = token(link + 1)?.start..parts.last()?.1.end;

    // The 3 of `Room 3 - 5 March 2026` is no day.
    let is_parted = link == 1 && page.folded(first.end..second.start) == [' ', '-', ' '];
    if is_parted
        && page.cell_start(first.start) != first.start
        && page.before(first.start, 2) != ':'
    {
        return None;
    }

    let first_year = if from.0 > to.0 { year - 1 } else { year };
    let start = date(first_year, from.0, from.1)?;
    let end = date(year, to.0, to.1)?;
    (start < end && !page.is_joined_right(second.end)).then(|| {
        [
            PrintedDate::new(first, start),
            PrintedDate::new(second, end),
        ]
    })
}

/// The parts up to a year, if nothing else stands among them.
fn parts<'t>(page: &PageText, tokens: &'t [Token]) -> Option<Vec<(Part, &'t Token)>> {
    let mut parts = Vec::new();
    for token in tokens.iter().take(MOST_TOKENS) {
        let letters = page.folded(token.span());
        let part = match token.class {
            Class::Digits if letters.len() <= 2 => Part::Day(number(letters)?),
            Class::Digits if letters.len() == 4 => {
                parts.push((Part::Year(number(letters)?), token));
                return Some(parts);
            }
            Class::Mark('-') => Part::Link,
            Class::Mark(' ' | '.' | ',' | '\n') => continue,
            Class::Letters => match String::from_iter(letters).as_str() {
                "st" | "nd" | "rd" | "th" | "er" | "de" | "of" | "the" | "zum" => continue,
                word if LINKS.contains(word) => Part::Link,
                word => Part::Month(month_named(word)?.into()),
            },
            _ => return None,
        };
        parts.push((part, token));
    }
    None
}
