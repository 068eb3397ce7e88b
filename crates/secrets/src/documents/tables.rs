//! CSV and Markdown tables: the columns that are named like a secret.
//!
//! The table reader of `gate-values` gives a cell's text, and masking needs its place.

use std::ops::Range;

use crate::is_secret_name;

const LONGEST_HEADING: usize = 40;

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let is_one_column = text
        .lines()
        .next()
        .is_some_and(|first| is_heading(first.trim().trim_matches('"')));
    for delimiter in [',', ';', '\t', '|']
        .into_iter()
        .filter(|delimiter| is_one_column || text.contains(*delimiter))
    {
        let (mut at, mut width, mut columns) = (0, 0, Vec::new());
        while at < text.len() {
            let (is_first, cells) = (at == 0, row(text, &mut at, delimiter));
            let cell = |place: &Range<usize>| text.get(place.clone()).unwrap_or_default();
            let filled = Vec::from_iter(cells.iter().filter(|place| !place.is_empty()));
            // A Markdown table ends with its bars, and has a rule under its head.
            if delimiter == '|' && cells.len() == 1 && !filled.is_empty() {
                columns.clear();
            }
            let masked = columns
                .iter()
                .filter_map(|column: &usize| cells.get(*column));
            found.extend(
                masked
                    .filter(|place| cell(place).contains(|c| c != '-' && c != ':'))
                    .cloned(),
            );
            let is_among_its_like = std::mem::replace(&mut width, cells.len()) == cells.len();
            match filled.as_slice() {
                // `password,X` among other settings. `Sea salt,3.50` is a purchase.
                [name, value]
                    if is_among_its_like && is_heading(cell(name)) && !is_figure(cell(value)) =>
                {
                    found.push((*value).clone());
                }
                [] => {}
                [_] if !is_first => {}
                _ if filled.iter().any(|place| is_figure(cell(place)))
                    || !columns.is_empty() && is_among_its_like => {}
                _ => {
                    let named = (0..)
                        .zip(&cells)
                        .filter(|(_, place)| is_heading(cell(place)));
                    let named = Vec::from_iter(named.map(|(column, _)| column));
                    if !named.is_empty() {
                        columns = named;
                    }
                }
            }
        }
    }
    found
}

/// A name, and not a sentence that ends in one.
fn is_heading(cell: &str) -> bool {
    cell.len() <= LONGEST_HEADING
        && cell.split(' ').count() <= 3
        && cell
            .chars()
            .all(|c| c.is_alphanumeric() || " _-.*`".contains(c))
        && is_secret_name(cell)
}

/// An amount or a date.
fn is_figure(cell: &str) -> bool {
    cell.contains(['.', ',', '/', '-'])
        && cell.contains(|c: char| c.is_ascii_digit())
        && !cell.contains(char::is_alphabetic)
}

/// The places of the cells of the row at `at`, which moves to the next row. Padding and quotes are left out.
fn row(text: &str, at: &mut usize, delimiter: char) -> Vec<Range<usize>> {
    let mut cells = Vec::new();
    loop {
        let rest = text.get(*at..).unwrap_or_default();
        let pad = rest.len() - rest.trim_start_matches(' ').len();
        let (start, rest) = (*at + pad, rest.trim_start_matches(' '));
        let quoted = rest.strip_prefix('"').and_then(closing_quote);
        let after = quoted.map_or(0, |length| length + 2);
        let end = rest
            .get(after..)
            .and_then(|tail| tail.find([delimiter, '\n', '\r']))
            .map_or(rest.len(), |end| after + end);
        let (cell, tail) = rest.split_at_checked(end).unwrap_or_default();
        cells.push(match cell.trim_end().len() {
            length if quoted.is_some() && length == after => start + 1..start + length - 1,
            length => start..start + length,
        });
        *at = start + end + if tail.starts_with("\r\n") { 2 } else { 1 };
        if !tail.starts_with(delimiter) {
            return cells;
        }
    }
}

/// Where the first quote is that is not doubled.
fn closing_quote(text: &str) -> Option<usize> {
    let mut quotes = text.match_indices('"').map(|(at, _)| at).peekable();
    while let Some(at) = quotes.next() {
        if quotes.next_if_eq(&(at + 1)).is_none() {
            return Some(at);
        }
    }
    None
}
