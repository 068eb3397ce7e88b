//! A row is a criterion. Of its cells, the statement and its parts must be echoed; any other may be.

use std::ops::Range;

use super::{
    Criterion,
    fields::{Field, field},
};
use crate::compare::{Specifics, fold};

const SHORTEST_SENTENCE: usize = 3;

type Row = (Vec<String>, Range<usize>);

pub(super) fn names_criteria(rows: &[Row]) -> bool {
    rows.first().is_some_and(|(header, _)| {
        header
            .iter()
            .any(|title| fold(title).starts_with("acceptance criteri"))
    })
}

pub(super) fn criteria(rows: &[Row]) -> Vec<Criterion> {
    let Some(((header, _), rows)) = rows.split_first() else {
        return Vec::new();
    };
    let fields = columns(header, rows);
    rows.iter()
        .filter_map(|(cells, span)| Criterion::new(readings(cells, &fields), span.clone()))
        .collect()
}

/// Where no title announces the statement, the column with most words holds it.
fn columns(header: &[String], rows: &[Row]) -> Vec<Field> {
    let mut fields = Vec::from_iter(header.iter().map(|title| field(title)));
    let length = |column: usize| {
        rows.iter()
            .filter_map(|(cells, _)| cells.get(column))
            .map(|cell| words(cell))
            .sum::<usize>()
    };
    if !fields.contains(&Field::Statement) {
        let others = fields
            .iter_mut()
            .enumerate()
            .filter(|(_, field)| **field != Field::Part);
        let wordiest =
            others.max_by_key(|(column, field)| (**field != Field::About, length(*column)));
        let is_sentence = |column| length(column) >= SHORTEST_SENTENCE * rows.len();
        let has_parts = header.iter().any(|title| field(title) == Field::Part);
        wordiest
            .filter(|(column, field)| **field != Field::About || !has_parts && is_sentence(*column))
            .into_iter()
            .for_each(|(_, field)| *field = Field::Statement);
    }
    fields
}

fn readings(cells: &[String], fields: &[Field]) -> Vec<String> {
    let join = |is_wanted: &dyn Fn(&str, Field) -> bool| {
        let wanted = cells
            .iter()
            .zip(fields)
            .filter(|(cell, field)| !cell.trim().is_empty() && is_wanted(cell, **field));
        Vec::from_iter(wanted.map(|(cell, _)| cell.as_str())).join(", ")
    };
    let statement = join(&|_, field| field == Field::Statement);
    // A bare "Latency" says nothing without the cells beside it.
    let is_bare = words(&statement) < SHORTEST_SENTENCE && !fields.contains(&Field::Part);
    let is_required = |cell: &str, field| match field {
        Field::Statement | Field::Part => true,
        Field::Title | Field::Unknown => {
            is_bare || cell.trim_start().starts_with(['<', '>', '≤', '≥'])
        }
        Field::About => false,
    };
    let required = join(&is_required);
    let longest = cells
        .iter()
        .max_by_key(|cell| cell.len())
        .cloned()
        .unwrap_or_default();
    let alone = [statement, longest]
        .into_iter()
        .filter(|cell| words(cell) > SHORTEST_SENTENCE && required.contains(cell))
        .filter(|cell| *cell == required || !Specifics::of(&required).exceed(cell));
    alone
        .chain([
            required.clone(),
            join(&|_, field| field != Field::About),
            join(&|_, _| true),
        ])
        .collect()
}

fn words(text: &str) -> usize {
    text.split_whitespace().count()
}
