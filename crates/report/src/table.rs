//! A table as lines for a terminal.

use gate_core::Table;

/// A longer cell is cut, unless it is the last of its row.
const WIDEST_CELL: usize = 64;

/// The titles, then each row, in aligned columns.
pub(crate) fn lines(table: &Table) -> Vec<String> {
    let titles: Vec<String> = table
        .columns
        .iter()
        .map(|column| column.name.clone())
        .collect();
    let rows = || {
        [&titles]
            .into_iter()
            .chain(&table.rows)
            .chain([&table.footer])
    };

    let mut widths = vec![0; titles.len()];
    for row in rows() {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().clamp(*width, WIDEST_CELL);
        }
    }
    rows().filter_map(|row| line(row, &widths)).collect()
}

fn line(row: &[String], widths: &[usize]) -> Option<String> {
    let (last, others) = row.split_last()?;
    let mut line = String::new();
    for (cell, &width) in others.iter().zip(widths) {
        if cell.chars().count() > width {
            line.extend(cell.chars().take(width - 1));
            line.push_str("…  ");
        } else {
            line.push_str(&format!("{cell:width$}  "));
        }
    }
    Some(line + last)
}
