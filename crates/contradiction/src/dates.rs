//! The day on which a record's decision was made, wherever the record has it.

use std::ops::RangeInclusive;

use gate_values::{Date, DateError, read_date};

use crate::{
    file_name,
    outline::{self, Outline},
};

/// Outside these, `0001-02-03` is a record's number.
const YEARS: RangeInclusive<i16> = 1970..=2099;
/// As in `5th of March 2024`.
const MOST_WORDS: usize = 4;
/// A longer line under the title is prose, and its date may be that of anything.
const LONGEST_BYLINE: usize = 8;

const CREATED: &[&str] = &[
    "decision date",
    "date decided",
    "date of decision",
    "decided",
    "decided on",
    "date accepted",
    "created",
    "created on",
    "date created",
    "date proposed",
    "date started",
];
const CHANGED: &[&str] = &[
    "changelog",
    "history",
    "updated",
    "last updated",
    "last_updated",
    "last modified",
];

/// The first that reads in one way, from the surest place to the least sure.
pub(crate) fn of_record(outline: &Outline, file: &str) -> Result<Date, DateError> {
    let in_field = |names| first_in(outline.field(names).unwrap_or_default());

    // Under its own label, a date is one even with a year of two digits.
    let labelled = outline.field(outline::DATE).unwrap_or_default();
    let first_word = labelled.split_whitespace().next().unwrap_or_default();

    // With any other label, as in `Review by: 2027-01-01`, it is the date of something else.
    let bylines = outline
        .opening_lines()
        .filter(|line| line.split_whitespace().count() <= LONGEST_BYLINE)
        .filter(|line| !line.contains(": ") && !outline::is_labelled(line, CHANGED));

    first_of([
        read_date(labelled, None),
        read_date(first_word, None),
        first_in(labelled),
        first_of(bylines.map(first_in)),
        in_field(CREATED),
        file_name::date(file).ok_or(DateError::NotADate),
        in_field(outline::STATUS),
        in_field(CHANGED),
    ])
}

/// A date whose year is written in full, so that the version `1.2.25` is none.
pub(crate) fn read(text: &str) -> Result<Date, DateError> {
    let has_year = text.split(|c: char| !c.is_ascii_digit()).any(|digits| {
        let year = digits.get(..4).and_then(|year| year.parse::<i16>().ok());
        year.is_some_and(|year| YEARS.contains(&year))
    });
    if has_year {
        read_date(text, None)
    } else {
        Err(DateError::NotADate)
    }
}

/// `Accepted (5 March 2024), amended 2025-01-01` gives the day in March.
fn first_in(text: &str) -> Result<Date, DateError> {
    let words: Vec<&str> = text
        .split(|c: char| c.is_whitespace() || matches!(c, '(' | ')'))
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(|word| !word.is_empty())
        .collect();

    let phrases = (0..words.len()).flat_map(|start| {
        let words = &words;
        (1..=MOST_WORDS).filter_map(move |length| words.get(start..start + length))
    });
    first_of(phrases.map(|phrase| read(&phrase.join(" "))))
}

/// With no date among them, the error tells whether one was ambiguous.
fn first_of(
    readings: impl IntoIterator<Item = Result<Date, DateError>>,
) -> Result<Date, DateError> {
    let mut failure = DateError::NotADate;
    for reading in readings {
        match reading {
            Ok(date) => return Ok(date),
            Err(DateError::NotADate) => {}
            Err(error) => failure = error,
        }
    }
    Err(failure)
}
