//! Invented statements with their right values, and seeded properties.

#![cfg(test)]

mod balances;
mod damage;
mod encodings;
mod fees;
mod formats;
mod mutated;
mod pages;
mod signs;
mod tables;
mod workbooks;

use gate_bank::{Statement, read};

fn statement(file: impl AsRef<[u8]>) -> Statement {
    read(file.as_ref()).expect("a statement").unwrap()
}

fn error(file: impl AsRef<[u8]>) -> String {
    read(file.as_ref())
        .expect("a statement")
        .unwrap_err()
        .to_string()
}

/// `2025-01-31 -12.50` for each transaction, with commas between.
fn entries(statement: &Statement) -> String {
    let entries = statement.transactions.iter().map(|entry| {
        format!(
            "{} {}",
            entry
                .date
                .map_or("undated".to_owned(), |date| date.to_string()),
            entry.amount
        )
    });
    Vec::from_iter(entries).join(", ")
}

fn balances(statement: &Statement) -> String {
    let balances = statement.balances.iter();
    let side = |is_closing| if is_closing { "closing" } else { "opening" };
    Vec::from_iter(
        balances.map(|balance| format!("{} {}", side(balance.is_closing), balance.amount)),
    )
    .join(", ")
}
