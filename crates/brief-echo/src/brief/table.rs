//! A row is a criterion. Of its cells, the statement and its parts must be echoed; any other may
//! be.

use gate_values::fold;

use super::{
    Criterion,
    blocks::Row,
    fields::{Field, field, is_id},
    ids, word_count,
};

/// In words.
const SHORTEST_SENTENCE: usize = 3;

/// Whether a column is titled `Acceptance criteria`.
pub(super) fn names_criteria(rows: &[Row]) -> bool {
    let mut titles = rows.first().into_iter().flat_map(|header| &header.cells);
    titles.any(|title| fold::text(title).starts_with("acceptance criteri"))
}

pub(super) fn criteria(rows: &[Row]) -> Vec<Criterion> {
    let Some((header, rows)) = rows.split_first() else {
        return Vec::new();
    };
    let fields = columns(&header.cells, rows);
    // Under `Status`, `404` is no id.
    let has_ids = header.cells.first().is_some_and(|title| is_id(title));
    let criterion = |row: &Row| {
        let criterion = Criterion::new(readings(&row.cells, &fields), &row.span)?;
        Some(criterion.with_id(id(row).filter(|id| has_ids || ids::has_requirement_id(id))))
    };
    rows.iter().filter_map(criterion).collect()
}

/// The rows of a table whose first column has ids such as `FR-001`. Any other table has none.
pub(super) fn requirements(rows: &[Row]) -> Vec<Criterion> {
    if rows.iter().filter_map(id).any(ids::has_requirement_id) {
        criteria(rows)
    } else {
        Vec::new()
    }
}

/// The first cell, if it is `3` or `AC-3`.
fn id(row: &Row) -> Option<&str> {
    ids::alone(row.cells.first()?)
}

/// Where no title announces the statement, the column with most words holds it. In `# | What |
/// Owner`, that is `What`. A column such as `Test` holds it only if no other may, and it has
/// sentences.
fn columns(header: &[String], rows: &[Row]) -> Vec<Field> {
    let mut fields = Vec::from_iter(header.iter().map(|title| field(title)));
    if let Some(first) = fields.first_mut()
        && rows
            .iter()
            .all(|row| id(row).is_some_and(ids::has_requirement_id))
    {
        *first = Field::Metadata;
    }
    if fields.contains(&Field::Statement) {
        return fields;
    }

    let words_in = |column: usize| -> usize {
        let cells = rows.iter().filter_map(|row| row.cells.get(column));
        cells.map(|cell| word_count(cell)).sum()
    };
    let has_parts = fields.contains(&Field::Part);
    let wordiest = fields
        .iter_mut()
        .enumerate()
        .filter(|(_, field)| **field != Field::Part)
        .max_by_key(|(column, field)| (**field != Field::Metadata, words_in(*column)));

    if let Some((column, field)) = wordiest {
        let has_sentences = words_in(column) >= SHORTEST_SENTENCE * rows.len();
        if *field != Field::Metadata || has_sentences && !has_parts {
            *field = Field::Statement;
        }
    }
    fields
}

/// From the shortest that says all that must be said, to the whole row. `1 | Latency | < 200 ms`
/// gives `Latency, < 200 ms`, and then the same with its number.
fn readings(cells: &[String], fields: &[Field]) -> Vec<String> {
    let statement = join(cells, fields, |_, field| field == Field::Statement);

    // A bare "Latency" says nothing without the cells beside it.
    let is_bare = word_count(&statement) < SHORTEST_SENTENCE && !fields.contains(&Field::Part);
    let required = join(cells, fields, |cell, field| match field {
        Field::Statement | Field::Part => true,
        Field::Title | Field::Unknown => {
            is_bare || cell.trim_start().starts_with(['<', '>', '≤', '≥'])
        }
        Field::Metadata => false,
    });

    vec![
        required,
        join(cells, fields, |_, field| field != Field::Metadata),
        join(cells, fields, |_, _| true),
    ]
}

fn join(cells: &[String], fields: &[Field], is_wanted: impl Fn(&str, Field) -> bool) -> String {
    let wanted = cells
        .iter()
        .zip(fields)
        .filter(|(cell, field)| !cell.trim().is_empty() && is_wanted(cell, **field));
    Vec::from_iter(wanted.map(|(cell, _)| cell.as_str())).join(", ")
}
