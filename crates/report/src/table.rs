//! A table as lines for a terminal.

use gate_core::{ColumnKind, Lang, Table, say};

/// A longer cell is cut, unless it is the last of its row.
const WIDEST_CELL: usize = 64;

/// The titles, then each row, in aligned columns. Past `most_rows`, a table that ends with totals
/// only says how many more it has.
pub(crate) fn lines(table: &Table, most_rows: usize, lang: Lang) -> Vec<String> {
    let shown = if table.footer.is_empty() {
        table.rows.len()
    } else {
        table.rows.len().min(most_rows)
    };
    let titles = table.columns.iter().map(|column| column.name.clone());
    let mut rows = vec![Vec::from_iter(titles)];
    for row in table.rows.iter().take(shown).chain([&table.footer]) {
        let cells = row.iter().zip(&table.columns);
        let cells = cells.map(|(cell, column)| match column.kind {
            ColumnKind::Number => lang.number(cell),
            _ => cell.clone(),
        });
        rows.push(cells.collect());
    }

    let mut widths = vec![0; table.columns.len()];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().clamp(*width, WIDEST_CELL);
        }
    }
    let filled = rows.iter().filter(|row| !row.is_empty());
    let mut lines = Vec::from_iter(filled.map(|row| line(row, table, &widths)));

    if shown < table.rows.len() {
        let more = lang.number(table.rows.len() - shown);
        let note = say!(
            lang,
            "… {more} more; `--all` shows them",
            "… {more} de plus\u{a0}; `--all` les affiche"
        );
        lines.insert(lines.len() - 1, note);
    }
    lines
}

fn line(row: &[String], table: &Table, widths: &[usize]) -> String {
    let mut cells = Vec::new();
    for ((cell, column), &width) in row.iter().zip(&table.columns).zip(widths) {
        let is_last = cells.len() + 1 == row.len();
        cells.push(if column.kind == ColumnKind::Number {
            format!("{cell:>width$}")
        } else if is_last {
            cell.clone()
        } else if cell.chars().count() > width {
            cell.chars().take(width - 1).chain(['…']).collect()
        } else {
            format!("{cell:width$}")
        });
    }
    cells.join("  ").trim_end().to_owned()
}
