//! Finds the boxes in a table, with or without a header.

use gate_core::Location;
use gate_values::{
    Amount, AmountError, WordList,
    table::{self, Row, Sheet},
};

use super::boxes::{BASE_WORDS, RawBox};

static BOX_HEADINGS: WordList = WordList::new(include_str!("../../data/box-headings.txt"));
static AMOUNT_HEADINGS: WordList =
    WordList::new(include_str!("../../data/box-amount-headings.txt"));
static OTHER_HEADINGS: WordList = WordList::new(include_str!("../../data/box-other-headings.txt"));

/// The header is among this many rows.
const MOST_TITLES: usize = 60;

/// Where a table's header is, and which column holds what.
struct Header {
    row: usize,
    width: usize,
    name: usize,
    base: Option<usize>,
    amounts: Vec<usize>,
}

pub(super) fn of_text(text: &str, place: &Location) -> Result<Vec<RawBox>, String> {
    let delimiters @ [likeliest, ..] = table::delimiters(text);
    let rows = |delimiter| table::rows(text, delimiter).collect::<Result<Vec<_>, _>>();

    // Commas in titles and decimals can outnumber the true delimiter, which the header shows.
    for delimiter in delimiters {
        if let Ok(rows) = rows(delimiter)
            && let Some(header) = header(&rows)
        {
            return under_header(&rows, &header, place);
        }
    }
    let rows = rows(likeliest).map_err(|error| error.to_string())?;
    without_header(&rows, place)
}

/// Reads the sheets that have a header, else the first.
pub(super) fn of_workbook(sheets: &[Sheet], place: &Location) -> Result<Vec<RawBox>, String> {
    let mut found = Vec::new();
    let mut has_header = false;
    for Sheet { rows, .. } in sheets {
        if let Some(header) = header(rows) {
            has_header = true;
            found.extend(under_header(rows, &header, place)?);
        }
    }
    match sheets.first() {
        Some(first) if !has_header => without_header(&first.rows, place),
        _ => Ok(found),
    }
}

/// Rows such as `16;Total de la TVA brute;1 200`: a box first, an amount last, and no amount
/// between.
fn without_header(rows: &[Row], place: &Location) -> Result<Vec<RawBox>, String> {
    let is_title = |row: &&Row| !row.cells.iter().skip(1).any(|cell| is_amount(cell));

    let mut found = Vec::new();
    for row in rows.iter().skip_while(is_title) {
        let cells = Vec::from_iter(row.cells.iter().filter(|cell| !cell.is_empty()));
        match cells.as_slice() {
            [_] => {}
            [name, labels @ .., text] if !labels.iter().any(|cell| is_amount(cell)) => {
                found.push(raw_box(code(name), text, row, place));
            }
            _ => {
                return Err(format!(
                    "line {} has several amounts; add a header such as Case;Base;Taxe",
                    row.line
                ));
            }
        }
    }
    Ok(found)
}

fn under_header(rows: &[Row], header: &Header, place: &Location) -> Result<Vec<RawBox>, String> {
    let heading = rows.get(header.row).map(|row| row.cell(header.name));

    let mut found = Vec::new();
    for row in rows.iter().skip(header.row) {
        let name = row.cell(header.name);
        // The header may be repeated on each page.
        if name.is_empty() || Some(name) == heading {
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
            found.push(raw_box(
                format!("{} base", code(name)),
                row.cell(base),
                row,
                place,
            ));
        }
        for column in &header.amounts {
            found.push(raw_box(code(name), row.cell(*column), row, place));
        }
    }
    Ok(found)
}

fn raw_box(name: String, text: &str, row: &Row, place: &Location) -> RawBox {
    RawBox {
        name,
        text: text.to_owned(),
        mark: None,
        place: place.clone().line(row.line),
    }
}

fn header(rows: &[Row]) -> Option<Header> {
    let mut candidates = rows.iter().take(MOST_TITLES).enumerate();
    candidates.find_map(|(index, row)| as_header(row, index))
}

/// `Case;Libellé;Base HT;Taux de TVA;Taxe` has its box first, its base third, and one amount, last.
fn as_header(row: &Row, index: usize) -> Option<Header> {
    let titles = Vec::from_iter(row.cells.iter().map(|cell| cell.to_lowercase()));
    let column_with = |word: &str| {
        titles
            .iter()
            .position(|title| words(title).any(|part| part == word))
    };
    let name = BOX_HEADINGS.iter().find_map(column_with)?;
    let base = BASE_WORDS
        .iter()
        .find_map(column_with)
        .filter(|base| *base != name);

    let mut amounts = Vec::new();
    for (column, title) in titles.iter().enumerate() {
        let is_taken = column == name || Some(column) == base;
        let has = |list: &WordList| words(title).any(|word| list.contains(word));
        if !is_taken && has(&AMOUNT_HEADINGS) && !has(&OTHER_HEADINGS) {
            amounts.push(column);
        }
    }
    (!amounts.is_empty()).then_some(Header {
        row: index,
        width: titles.len(),
        name,
        base,
        amounts,
    })
}

fn words(title: &str) -> impl Iterator<Item = &str> {
    title.split(|c: char| !c.is_alphanumeric())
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
