//! Finds the boxes in a table, with or without a header.

use gate_core::Location;
use gate_values::{
    Amount, AmountError,
    table::{self, Row, Sheet},
};

use super::boxes::Written;

/// The likeliest first: beside `Case`, a column `Ligne` may only count rows.
const BOX_WORDS: [&str; 8] = [
    "case", "cases", "box", "ligne", "line", "code", "rubrique", "cadre",
];
const AMOUNT_WORDS: [&str; 8] = [
    "montant", "montants", "amount", "valeur", "value", "taxe", "tax", "tva",
];

struct Header {
    row: usize,
    width: usize,
    name: usize,
    base: Option<usize>,
    amounts: Vec<usize>,
}

pub(super) fn of_text(text: &str, place: &Location) -> Result<Vec<Written>, String> {
    let [likeliest, others @ ..] = table::delimiters(text);
    let rows = |delimiter| table::rows(text, delimiter).collect::<Result<Vec<_>, _>>();
    // Commas in titles and decimals can outnumber the true delimiter, which the header shows.
    let mut headed = [likeliest]
        .into_iter()
        .chain(others)
        .filter_map(|delimiter| rows(delimiter).ok());
    match headed.find(|rows| header(rows).is_some()) {
        Some(rows) => of_rows(&rows, place),
        None => of_rows(&rows(likeliest).map_err(|error| error.to_string())?, place),
    }
}

/// Reads the sheets that have a header, else the first.
pub(super) fn of_workbook(sheets: &[Sheet], place: &Location) -> Result<Vec<Written>, String> {
    let mut chosen = Vec::from_iter(sheets.iter().filter(|sheet| header(&sheet.rows).is_some()));
    if chosen.is_empty() {
        chosen.extend(sheets.first());
    }
    let read = chosen
        .into_iter()
        .map(|sheet| of_rows(&sheet.rows, place))
        .collect::<Result<Vec<_>, _>>()?;
    Ok(read.into_iter().flatten().collect())
}

fn of_rows(rows: &[Row], place: &Location) -> Result<Vec<Written>, String> {
    let mut found = Vec::new();
    let mut push = |row: &Row, name: String, text: &str| {
        found.push(Written {
            name,
            text: text.to_owned(),
            mark: None,
            place: place.clone().line(row.line),
        });
    };
    let Some(header) = header(rows) else {
        for row in rows
            .iter()
            .skip_while(|row| !row.cells.iter().skip(1).any(|cell| is_amount(cell)))
        {
            let cells = Vec::from_iter(row.cells.iter().filter(|cell| !cell.is_empty()));
            match cells.as_slice() {
                [_] => {}
                [name, labels @ .., text] if !labels.iter().any(|cell| is_amount(cell)) => {
                    push(row, code(name), text)
                }
                _ => {
                    return Err(format!(
                        "line {} has several amounts; add a header such as Case;Base;Taxe",
                        row.line
                    ));
                }
            }
        }
        return Ok(found);
    };
    let names = rows.get(header.row).map(|row| row.cell(header.name));
    for row in rows.iter().skip(header.row) {
        let name = row.cell(header.name);
        if name.is_empty() || Some(name) == names {
            continue;
        }
        if row
            .cells
            .iter()
            .skip(header.width)
            .any(|cell| is_amount(cell))
        {
            return Err(format!(
                "line {} has more cells than the header; is a decimal comma unquoted?",
                row.line
            ));
        }
        if let Some(base) = header.base {
            push(row, format!("{} base", code(name)), row.cell(base));
        }
        for column in &header.amounts {
            push(row, code(name), row.cell(*column));
        }
    }
    Ok(found)
}

fn header(rows: &[Row]) -> Option<Header> {
    rows.iter().take(60).enumerate().find_map(|(index, row)| {
        let titles = Vec::from_iter(row.cells.iter().map(|cell| cell.to_lowercase()));
        let has = |title: &str, word: &str| {
            title
                .split(|c: char| !c.is_alphanumeric())
                .any(|part| part == word)
        };
        let find = |word: &str| titles.iter().position(|title| has(title, word));
        let name = BOX_WORDS.into_iter().find_map(find)?;
        let base = ["base", "ht"]
            .into_iter()
            .find_map(find)
            .filter(|base| *base != name);
        let amounts = titles.iter().enumerate().filter(|(column, title)| {
            let is_other = ["taux", "rate", "libellé", "libelle", "label", "code"]
                .iter()
                .any(|word| has(title, word));
            *column != name
                && Some(*column) != base
                && !is_other
                && AMOUNT_WORDS.iter().any(|word| has(title, word))
        });
        let amounts = Vec::from_iter(amounts.map(|(column, _)| column));
        (!amounts.is_empty()).then_some(Header {
            row: index,
            width: titles.len(),
            name,
            base,
            amounts,
        })
    })
}

/// `16` out of `16 - Total de la TVA brute due`.
fn code(cell: &str) -> String {
    let split = [" - ", " – ", " : "]
        .into_iter()
        .find_map(|dash| cell.split_once(dash));
    let labelled =
        split.filter(|(code, label)| code.len() <= 4 && !label.to_lowercase().starts_with("base"));
    labelled.map_or(cell, |(code, _)| code).to_owned()
}

fn is_amount(cell: &str) -> bool {
    Amount::read(cell, None) != Err(AmountError::NotAnAmount)
}
