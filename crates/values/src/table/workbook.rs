use std::{
    collections::BTreeMap,
    io::{self, Cursor, Read},
};

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::{MOST_CELLS, MOST_UNPACKED, Row, TableError, damaged};

/// The serial number of 10000-01-01, the first day that Excel cannot show.
const END_OF_DAYS: f64 = 2_958_466.0;

/// A sheet of a workbook.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sheet {
    /// The name on its tab.
    pub name: String,
    /// Its rows, without the blank ones.
    pub rows: Vec<Row>,
}

/// The visible sheets of an xlsx workbook.
///
/// A date becomes `2025-01-31`. A number becomes a plain decimal without its float noise, and never
/// has exactly three decimals, which could be taken for thousands. A formula gives its saved
/// result.
pub fn sheets(bytes: &[u8]) -> Result<Vec<Sheet>, TableError> {
    read_sheets(bytes, |visibility| visibility == SheetVisible::Visible)
}

/// As [`sheets`], with the hidden ones too: all that whoever gets the file can read.
pub fn all_sheets(bytes: &[u8]) -> Result<Vec<Sheet>, TableError> {
    read_sheets(bytes, |_| true)
}

fn read_sheets(
    bytes: &[u8],
    is_wanted: fn(SheetVisible) -> bool,
) -> Result<Vec<Sheet>, TableError> {
    check_unpacked_size(bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(damaged)?;
    let listed = workbook.sheets_metadata().to_vec();

    let mut usage = Usage::default();
    let mut sheets = Vec::new();
    for sheet in listed {
        if sheet.typ == SheetType::WorkSheet && is_wanted(sheet.visible) {
            let rows = read_rows(&mut workbook, &sheet.name, &mut usage)?;
            sheets.push(Sheet {
                name: sheet.name,
                rows,
            });
        }
    }
    Ok(sheets)
}

/// Reads cell by cell, since a range would allocate the whole rectangle between two distant cells.
fn read_rows(
    workbook: &mut Xlsx<Cursor<&[u8]>>,
    sheet: &str,
    usage: &mut Usage,
) -> Result<Vec<Row>, TableError> {
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(damaged)?;
    let mut rows = BTreeMap::<u32, Vec<String>>::new();
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        let (index, column) = cell.get_position();
        let column = column as usize;
        let text = text_of(cell.get_value());

        // An empty cell does not widen its row.
        let width = if text.is_empty() { 0 } else { column + 1 };
        let row = rows.entry(index).or_default();
        usage.add(width.saturating_sub(row.len()).max(1), &text)?;

        row.resize(row.len().max(width), String::new());
        if let Some(slot) = row.get_mut(column) {
            *slot = text;
        }
    }

    let filled = rows
        .into_iter()
        .filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()))
        .map(|(index, cells)| Row {
            line: u64::from(index) + 1,
            cells,
        });
    Ok(filled.collect())
}

/// How much of the limits the sheets of a workbook have used.
#[derive(Default)]
struct Usage {
    cells: usize,
    /// Counted apart from the archive's size, since one shared string can fill every cell.
    text_bytes: usize,
}

impl Usage {
    fn add(&mut self, cells: usize, text: &str) -> Result<(), TableError> {
        self.cells += cells;
        self.text_bytes += text.len();
        if self.cells > MOST_CELLS {
            return Err(TableError::TooManyCells);
        }
        if self.text_bytes > MOST_UNPACKED {
            return Err(TableError::TooLarge);
        }
        Ok(())
    }
}

/// Unpacks every member to nowhere, since the sizes that an archive declares may be false.
fn check_unpacked_size(bytes: &[u8]) -> Result<(), TableError> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut left = MOST_UNPACKED as u64;
    for index in 0..archive.len() {
        let member = archive.by_index(index).map_err(damaged)?;
        if member.size() > left {
            return Err(TableError::TooLarge);
        }
        let size = io::copy(&mut member.take(left + 1), &mut io::sink()).map_err(damaged)?;
        left = left.checked_sub(size).ok_or(TableError::TooLarge)?;
    }
    Ok(())
}

fn text_of(value: &DataRef<'_>) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::SharedString(text) => text.trim().to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.trim().to_owned()
        }
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => decimal(*number),
        DataRef::DateTime(moment)
            if moment.is_datetime() && (1.0..END_OF_DAYS).contains(&moment.as_f64()) =>
        {
            let (year, month, day, ..) = moment.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        DataRef::DateTime(moment) => decimal(moment.as_f64()),
        DataRef::Bool(value) => value.to_string(),
        DataRef::Error(error) => error.to_string(),
    }
}

/// Keeps the 15 digits that Excel shows, and at most 9 decimals: a difference of large numbers is
/// noisy sooner.
///
/// 0.30000000000000004 gives `0.3`, and 1.234 gives `1.2340`.
fn decimal(number: f64) -> String {
    let whole_digits = format!("{:.0}", number.abs().trunc()).len();
    let decimals = 15_usize.saturating_sub(whole_digits).min(9);
    let text = format!("{number:.decimals$}");

    let Some((whole, fraction)) = text.split_once('.') else {
        return text;
    };
    match fraction.trim_end_matches('0') {
        "" => whole.to_owned(),
        fraction if fraction.len() == 3 => format!("{whole}.{fraction}0"),
        fraction => format!("{whole}.{fraction}"),
    }
}
