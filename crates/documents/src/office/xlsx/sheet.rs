//! A sheet's cells, and which of them are out of sight.

use std::{borrow::Cow, collections::BTreeMap};

use roxmltree::Node;

use super::{
    conditional,
    covers::Covers,
    number_format::general,
    strings::{self, Run},
    styles::Styles,
};
use crate::{
    Document, DocumentError, Hidden, MOST_TEXT_BYTES,
    office::{LEAST_SIZE, flag, number, shapes::COVERED},
    typeset::{MOST_CELLS, Row, TOO_MANY_CELLS, TOO_MUCH_TEXT, Text, Typesetter},
    xml::{self, child},
};

/// In characters.
const LEAST_WIDTH: f32 = 0.5;
/// Of a cell with a picture or a shape, in the whole workbook.
const MOST_COMPARISONS: usize = 1_000_000_000;
const BY_FORMAT: &str = "its cell's format shows nothing";

/// A row and a column, from 1.
pub(super) type Address = (u32, u32);

struct Cell<'a, 'x> {
    node: Node<'a, 'x>,
    why_hidden: Option<&'static str>,
}

pub(super) struct Reader<'w> {
    styles: &'w Styles,
    strings: &'w [Vec<Run>],
    counts_from_1904: bool,
    typesetter: Typesetter,
    /// The sheet's hidden text, by the reason.
    hidden: BTreeMap<&'static str, String>,
    cells: usize,
    comparisons: usize,
    /// Hidden ones too. One shared string may be in every cell.
    bytes: usize,
    /// The formulas that have no result.
    pub uncomputed: usize,
}

impl<'w> Reader<'w> {
    pub(super) fn new(styles: &'w Styles, strings: &'w [Vec<Run>], counts_from_1904: bool) -> Self {
        Self {
            styles,
            strings,
            counts_from_1904,
            typesetter: Typesetter::default(),
            hidden: BTreeMap::new(),
            cells: 0,
            comparisons: 0,
            bytes: 0,
            uncomputed: 0,
        }
    }

    /// Adds a sheet to the document, and gives the cells that are wholly in sight, in order.
    pub(super) fn sheet(
        &mut self,
        root: Node,
        is_shown: bool,
        covers: &Covers,
        document: &mut Document,
    ) -> Result<Vec<Address>, DocumentError> {
        let mut cells = cells(root);
        self.cells += cells.len();
        if self.cells > MOST_CELLS {
            return Err(TOO_MANY_CELLS);
        }
        self.comparisons += cells.len() * covers.count();
        if self.comparisons > MOST_COMPARISONS {
            return Err(DocumentError::Limit(
                "it has too many pictures and shapes for its cells; save it as CSV",
            ));
        }
        hide_merged(root, &mut cells)?;
        hide_conditionally(root, self.styles, &mut cells)?;

        let mut whole = Vec::new();
        let mut rows = Vec::<Row>::new();
        for ((row, column), cell) in cells {
            let why_hidden = if is_shown {
                cell.why_hidden
            } else {
                Some("its sheet is hidden")
            };
            let (text, is_whole) = self.text(cell.node, (row, column), covers, why_hidden)?;
            if is_whole {
                whole.push((row, column));
            }

            let number = Some(row.into());
            let cell = (column as usize, text);
            match rows.last_mut() {
                Some(last) if last.number == number => last.cells.push(cell),
                _ => rows.push(Row {
                    number,
                    cells: vec![cell],
                }),
            }
        }

        if is_shown {
            self.typesetter.table(&rows)?;
            document.pages.push(self.typesetter.page());
        }
        for (reason, text) in std::mem::take(&mut self.hidden) {
            document.hidden.extend(Hidden::unplaced(&text, reason));
        }
        Ok(whole)
    }

    /// What is seen of a cell, and whether that is all of it. The rest is added to the hidden text.
    fn text(
        &mut self,
        cell: Node,
        at: Address,
        covers: &Covers,
        mut why_hidden: Option<&'static str>,
    ) -> Result<(Text, bool), DocumentError> {
        let (format, number_format) = self.styles.of_cell(cell);
        let value = child(cell, "v").map(xml::own_text).unwrap_or_default();
        let plain = |text: String| Cow::Owned(vec![Run { text, font: None }]);
        let kind = cell.attribute("t").unwrap_or("n");
        if value.is_empty() && kind == "n" && child(cell, "f").is_some() {
            self.uncomputed += 1;
        }

        let mut ink = number_format.text_colour();
        let mut is_blanked = number_format.hides_text();
        let runs: Cow<[Run]> = match (kind, value.trim().parse::<f64>()) {
            ("n", Ok(number)) if number.is_finite() => {
                let shown;
                (shown, ink) = number_format.show(number, self.counts_from_1904);
                is_blanked = shown.trim().is_empty();
                plain(if is_blanked { general(number) } else { shown })
            }
            ("s", _) => {
                let shared = value
                    .trim()
                    .parse()
                    .ok()
                    .and_then(|index: usize| self.strings.get(index));
                let lacking = || DocumentError::Damaged("the text of a cell is missing".to_owned());
                Cow::Borrowed(shared.ok_or_else(lacking)?)
            }
            ("inlineStr", _) => {
                let runs = child(cell, "is").map(|item| strings::runs(item, self.styles));
                Cow::Owned(runs.unwrap_or_default())
            }
            ("b", _) => plain(if value == "0" { "FALSE" } else { "TRUE" }.to_owned()),
            ("d", _) => plain(value.trim_end_matches("T00:00:00").replace('T', " ")),
            _ => plain(value),
        };
        if is_blanked {
            why_hidden.get_or_insert(BY_FORMAT);
        }
        if covers.count() > 0 {
            let written = String::from_iter(runs.iter().map(|run| run.text.as_str()));
            if covers.hide(at, format, &written, matches!(kind, "n" | "d")) {
                why_hidden.get_or_insert(COVERED);
            }
        }

        let mut is_whole = true;
        let mut text = Text::default();
        for run in runs.iter() {
            self.bytes += run.text.len().max(1);
            if self.bytes > MOST_TEXT_BYTES {
                return Err(TOO_MUCH_TEXT);
            }

            let mut font = run.font.unwrap_or(format.font);
            font.ink = ink.or(font.ink);
            match why_hidden.or(font.why_hidden(format.fill)) {
                Some(reason) => {
                    self.hide(&run.text, reason);
                    is_whole &= run.text.trim().is_empty();
                    text.seam();
                }
                None if font.is_raised => {
                    text.seam();
                    text.push(&run.text, None);
                    text.seam();
                }
                None => text.push(&run.text, None),
            }
        }
        Ok((text, is_whole))
    }

    fn hide(&mut self, text: &str, reason: &'static str) {
        let hidden = self.hidden.entry(reason).or_default();
        if !hidden.is_empty() {
            hidden.push_str(" | ");
        }
        hidden.push_str(text);
    }
}

/// The cells that hold something. A row or a cell that gives no address follows the one before it.
fn cells<'a, 'x>(root: Node<'a, 'x>) -> BTreeMap<Address, Cell<'a, 'x>> {
    let hidden_columns = hidden_columns(root);
    let is_hidden_column = |column: u32| {
        let nearest = hidden_columns.range(..=column).next_back();
        nearest.is_some_and(|(_, last)| column <= *last)
    };

    let mut cells = BTreeMap::new();
    let mut row_number = 0_u32;
    for row in child(root, "sheetData")
        .into_iter()
        .flat_map(|data| xml::children(data, "row"))
    {
        row_number = number(row, "r").unwrap_or(row_number.saturating_add(1));
        let is_flat = number(row, "ht").is_some_and(|height: f32| height < LEAST_SIZE);
        let is_hidden_row = flag(row, "hidden") || is_flat;

        let mut column = 0_u32;
        for node in xml::children(row, "c") {
            let given = node.attribute("r").and_then(address);
            column = given.map_or(column.saturating_add(1), |(_, column)| column);

            let why_hidden = if is_hidden_row {
                Some("its row is hidden")
            } else {
                is_hidden_column(column).then_some("its column is hidden")
            };
            if node.has_children() {
                cells.insert((row_number, column), Cell { node, why_hidden });
            }
        }
    }
    cells
}

/// The last column of each hidden span, by its first.
fn hidden_columns(root: Node) -> BTreeMap<u32, u32> {
    let spans = xml::children(root, "cols").flat_map(|list| xml::children(list, "col"));
    let hidden = spans.filter(|span| {
        flag(*span, "hidden")
            || number(*span, "width").is_some_and(|width: f32| width < LEAST_WIDTH)
    });
    hidden
        .filter_map(|span| Some((number(span, "min")?, number(span, "max")?)))
        .collect()
}

/// The first and the last cell of each merged range.
pub(super) fn merges(root: Node) -> impl Iterator<Item = (Address, Address)> {
    let merges = child(root, "mergeCells")
        .into_iter()
        .flat_map(|list| xml::children(list, "mergeCell"));
    let corners = merges.filter_map(|merge| {
        let (first, last) = merge.attribute("ref")?.split_once(':')?;
        Some((address(first)?, address(last)?))
    });
    corners.filter(|(first, last)| first < last)
}

/// Merged cells show the value of the first, and the others may keep theirs.
fn hide_merged(root: Node, cells: &mut BTreeMap<Address, Cell>) -> Result<(), DocumentError> {
    let mut visited = 0;
    for (first, last) in merges(root) {
        for (&(row, column), cell) in cells.range_mut(first..=last) {
            visited += 1;
            if (row, column) != first && (first.1..=last.1).contains(&column) {
                cell.why_hidden = Some("it is under a merged cell");
            }
        }
        if visited > 20 * MOST_CELLS {
            return Err(DocumentError::Limit(
                "a sheet's merged cells may span 20 million others",
            ));
        }
    }
    Ok(())
}

fn hide_conditionally(
    root: Node,
    styles: &Styles,
    cells: &mut BTreeMap<Address, Cell>,
) -> Result<(), DocumentError> {
    let rules = conditional::rules(root, styles)?;
    if rules.is_empty() {
        return Ok(());
    }

    for (address, cell) in cells {
        let (format, _) = styles.of_cell(cell.node);
        let is_number = cell.node.attribute("t").is_none_or(|kind| kind == "n");
        let value = child(cell.node, "v").filter(|_| is_number);
        let value = value.and_then(|value| value.text()?.trim().parse().ok());

        if rules.iter().any(|rule| rule.hides(*address, format, value)) {
            cell.why_hidden
                .get_or_insert("a conditional format may hide it");
        }
    }
    Ok(())
}

/// `AB7` gives row 7 and column 28.
pub(super) fn address(reference: &str) -> Option<Address> {
    let (letters, row) = reference.split_at(reference.find(|c: char| c.is_ascii_digit())?);
    let mut column = 0_u32;
    for letter in letters.chars() {
        let place = letter.to_digit(36)? - 9;
        column = column.checked_mul(26)?.checked_add(place)?;
    }
    Some((row.parse().ok()?, column))
}
