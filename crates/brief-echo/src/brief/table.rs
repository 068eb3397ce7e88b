use std::ops::Range;

use super::Criterion;
use crate::compare::fold;

/// Columns that are about a criterion, and no part of it.
const ABOUT: [&str; 24] = [
    "id",
    "no",
    "n",
    "ref",
    "ac",
    "key",
    "priority",
    "priorite",
    "owner",
    "status",
    "statut",
    "done",
    "test",
    "tests",
    "verified",
    "verification",
    "how",
    "notes",
    "note",
    "comment",
    "comments",
    "type",
    "source",
    "evidence",
];
const STATEMENT: [&str; 4] = ["criterion", "criteria", "critere", "criteres"];

type Row = (Vec<String>, Range<usize>);

pub(super) fn names_criteria(rows: &[Row]) -> bool {
    rows.first().is_some_and(|(header, _)| header.iter().any(|title| fold(title).starts_with("acceptance criteri")))
}

pub(super) fn criteria(rows: &[Row]) -> Vec<Criterion> {
    let Some(((header, _), rows)) = rows.split_first() else { return Vec::new() };
    let titles: Vec<String> = header.iter().map(|title| fold(title)).collect();
    let words = |title: &str| title.split(|c: char| !c.is_alphabetic()).map(str::to_owned).collect::<Vec<_>>();
    let is_statement = |title: &str| words(title).iter().any(|word| STATEMENT.contains(&word.as_str()));
    let is_part = |title: &str| {
        is_statement(title)
            || words(title).iter().find(|word| !word.is_empty()).is_some_and(|first| !ABOUT.contains(&first.as_str()))
    };
    let criterion = |(cells, span): &Row| {
        let join = |wanted: &dyn Fn(&str) -> bool| {
            Vec::from_iter(cells.iter().zip(&titles).filter(|(_, title)| wanted(title)).map(|(cell, _)| cell.as_str()))
                .join(", ")
        };
        let (statement, parts) = (join(&is_statement), join(&is_part));
        let longest = cells.iter().max_by_key(|cell| cell.len()).cloned().unwrap_or_default();
        // One cell may stand for the row only if it is a sentence, and no figure is left behind in the others.
        let figures = |text: &str| text.matches(|c: char| c.is_ascii_digit()).count();
        let alone = [statement, longest]
            .into_iter()
            .filter(|cell| cell.split_whitespace().count() >= 4 && figures(cell) == figures(&parts));
        Criterion::new(alone.chain([parts.clone(), cells.join(", ")]), span.clone())
    };
    rows.iter().filter_map(criterion).collect()
}
