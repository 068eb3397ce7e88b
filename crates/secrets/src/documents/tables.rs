//! CSV and Markdown tables: the columns that are named like a secret.
//!
//! The table reader of `gate-values` gives a cell's text, and masking needs its place.

use std::ops::Range;

use crate::is_secret_name;

const LONGEST_HEADING: usize = 40;

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let first_line = text.lines().next().unwrap_or_default();
    let is_one_column = is_secret_heading(first_line.trim().trim_matches('"'));

    // The delimiter is not known, so each is tried.
    let mut found = Vec::new();
    for delimiter in [',', ';', '\t', '|'] {
        if is_one_column || text.contains(delimiter) {
            found.extend(find_with(text, delimiter));
        }
    }
    found
}

/// A cell, without its padding and quotes.
struct Cell<'a> {
    text: &'a str,
    place: Range<usize>,
}

/// Any row may be a head, since a document may hold several tables. After `user,password`, the row
/// `ada,X` gives `X`.
fn find_with(text: &str, delimiter: char) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut secret_columns: Vec<usize> = Vec::new();
    let mut last_width = 0;
    let mut at = 0;
    while at < text.len() {
        let is_first = at == 0;
        let cells = row(text, &mut at, delimiter);
        let filled: Vec<&Cell<'_>> = cells.iter().filter(|cell| !cell.text.is_empty()).collect();
        let is_as_wide_as_last = cells.len() == last_width;
        last_width = cells.len();

        // A Markdown table ends with its bars.
        if delimiter == '|' && cells.len() == 1 && !filled.is_empty() {
            secret_columns.clear();
        }
        for column in &secret_columns {
            if let Some(cell) = cells.get(*column)
                && !is_markdown_rule(cell.text)
            {
                found.push(cell.place.clone());
            }
        }

        // `password,X` among other settings. `Sea salt,3.50` is a purchase.
        if let [name, value] = filled.as_slice()
            && is_as_wide_as_last
            && is_secret_heading(name.text)
            && !is_figure(value.text)
        {
            found.push(value.place.clone());
            continue;
        }

        let goes_on_with_table = !secret_columns.is_empty() && is_as_wide_as_last;
        let may_be_head = (filled.len() > 1 || is_first)
            && !goes_on_with_table
            && !filled.iter().any(|cell| is_figure(cell.text));
        if may_be_head {
            let named = columns_named_as_secrets(&cells);
            if !named.is_empty() {
                secret_columns = named;
            }
        }
    }
    found
}

fn columns_named_as_secrets(head: &[Cell<'_>]) -> Vec<usize> {
    head.iter()
        .enumerate()
        .filter(|(_, cell)| is_secret_heading(cell.text))
        .map(|(column, _)| column)
        .collect()
}

/// `:---:`, or nothing.
fn is_markdown_rule(cell: &str) -> bool {
    cell.chars().all(|c| c == '-' || c == ':')
}

/// `API token` is one. `Ask Ada for the token` is a sentence that ends in one.
pub(super) fn is_secret_heading(cell: &str) -> bool {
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

/// The cells of the row at `at`, which moves to the next row.
fn row<'a>(text: &'a str, at: &mut usize, delimiter: char) -> Vec<Cell<'a>> {
    let mut cells = Vec::new();
    loop {
        let padded = text.get(*at..).unwrap_or_default();
        let rest = padded.trim_start_matches(' ');
        let start = *at + padded.len() - rest.len();

        // Between quotes, a delimiter or a line end is part of the cell.
        let inner_length = rest.strip_prefix('"').and_then(closing_quote);
        let quoted_length = inner_length.map_or(0, |length| length + 2);
        let (_, unquoted) = rest.split_at(quoted_length);
        let unquoted_length = unquoted
            .find([delimiter, '\n', '\r'])
            .unwrap_or(unquoted.len());
        let (written, tail) = rest.split_at(quoted_length + unquoted_length);

        let length = written.trim_end().len();
        let place = if inner_length.is_some() && length == quoted_length {
            start + 1..start + length - 1
        } else {
            start..start + length
        };
        cells.push(Cell {
            text: text.get(place.clone()).unwrap_or_default(),
            place,
        });

        let ending_length = if tail.starts_with("\r\n") { 2 } else { 1 };
        *at = start + written.len() + ending_length;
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
