//! A Word table's rows and cells.

use roxmltree::Node;

use super::{
    body::{DELETED, Reader, TextBox, unwrapped},
    styles::Look,
};
use crate::{
    DocumentError,
    office::{TOO_SMALL, flag, number, value},
    typeset::{Row, Text},
    xml::{self, attribute, child},
};

/// In twentieths of a point.
const LEAST_ROW_HEIGHT: f32 = 60.0;

pub(super) fn read<'a, 'x>(
    reader: &mut Reader,
    table: Node<'a, 'x>,
    inherited: Look,
    boxes: &mut Vec<TextBox<'a, 'x>>,
) -> Result<(), DocumentError> {
    let styles = reader.styles;
    let properties = child(table, "tblPr");
    let style = properties.and_then(|properties| value(properties, "tblStyle"));
    let options = Options::of(properties.and_then(|properties| child(properties, "tblLook")));
    let direct = styles.look_in(table);

    let rows = named(table, "tr");
    let mut set = Vec::new();
    for (row_index, row) in rows.iter().enumerate() {
        let cells = named(*row, "tc");
        let row_look = row_look(*row, direct.with(styles.look_in(*row)));
        // A row that holds a table only arranges the page. Its inner rows are the records.
        let is_layout = cells.iter().any(|cell| !named(*cell, "tbl").is_empty());
        if is_layout {
            reader.typesetter.table(&std::mem::take(&mut set))?;
        }

        let mut texts = Vec::new();
        let mut column = count(*row, "trPr", "gridBefore").unwrap_or(0);
        for (index, cell) in cells.iter().enumerate() {
            let regions = options.regions((row_index, rows.len()), (index, cells.len()));
            let look = inherited
                .with(styles.look("table", style, &regions))
                .with(row_look)
                .with(cell_look(*cell, styles.look_in(*cell)));

            if is_layout {
                reader.story(*cell, look)?;
            } else {
                let mut text = Text::default();
                for paragraph in named(*cell, "p") {
                    reader.paragraph(paragraph, look, &mut text, boxes);
                    text.push("\n", None);
                }
                texts.push((column, text));
            }
            column += count(*cell, "tcPr", "gridSpan").unwrap_or(1).max(1);
        }
        set.push(Row {
            number: None,
            cells: texts,
        });
    }
    reader.typesetter.table(&set)
}

pub(super) fn named<'a, 'x>(parent: Node<'a, 'x>, name: &str) -> Vec<Node<'a, 'x>> {
    let mut nodes = unwrapped(parent);
    nodes.retain(|node| xml::name(*node) == name);
    nodes
}

pub(super) fn count(node: Node, properties: &'static str, name: &'static str) -> Option<usize> {
    let count: u8 = value(child(node, properties)?, name)?.parse().ok()?;
    Some(count.into())
}

fn row_look(row: Node, look: Look) -> Look {
    let Some(properties) = child(row, "trPr") else {
        return look;
    };
    let is_flat = child(properties, "trHeight").is_some_and(|height| {
        attribute(height, "hRule") == Some("exact")
            && number(height, "val").is_some_and(|height: f32| height < LEAST_ROW_HEIGHT)
    });

    if child(properties, "del").is_some() {
        look.concealed_as(DELETED)
    } else if is_flat {
        look.concealed_as(TOO_SMALL)
    } else {
        look
    }
}

fn cell_look(cell: Node, look: Look) -> Look {
    let Some(properties) = child(cell, "tcPr") else {
        return look;
    };
    let continues = |name| {
        child(properties, name).is_some_and(|merge| attribute(merge, "val") != Some("restart"))
    };

    if child(properties, "cellDel").is_some() {
        look.concealed_as(DELETED)
    } else if continues("vMerge") || continues("hMerge") {
        look.concealed_as("it is under a merged cell")
    } else {
        look
    }
}

/// Which of its style's special formats a table uses.
struct Options {
    first_row: bool,
    last_row: bool,
    first_column: bool,
    last_column: bool,
    row_bands: bool,
    column_bands: bool,
}

impl Options {
    /// Each is an attribute of its own, or in older files a bit of `val`.
    fn of(node: Option<Node>) -> Self {
        let bits = node.and_then(|node| u16::from_str_radix(attribute(node, "val")?, 16).ok());
        let is_set = |name: &str, bit: u16| match node {
            Some(node) if attribute(node, name).is_some() => flag(node, name),
            _ => bits.unwrap_or(0x04a0) & bit != 0,
        };
        Self {
            first_row: is_set("firstRow", 0x20),
            last_row: is_set("lastRow", 0x40),
            first_column: is_set("firstColumn", 0x80),
            last_column: is_set("lastColumn", 0x100),
            row_bands: !is_set("noHBand", 0x200),
            column_bands: !is_set("noVBand", 0x400),
        }
    }

    /// The regions of a cell, the strongest last. Each pair is an index and a count.
    fn regions(
        &self,
        (row, rows): (usize, usize),
        (column, columns): (usize, usize),
    ) -> Vec<&'static str> {
        let is_heading = self.first_row && row == 0;
        let is_odd_row = (row + usize::from(self.first_row)).is_multiple_of(2);
        let is_odd_column = (column + usize::from(self.first_column)).is_multiple_of(2);
        let all = [
            (true, "wholeTable"),
            (
                self.column_bands,
                if is_odd_column {
                    "band1Vert"
                } else {
                    "band2Vert"
                },
            ),
            (
                self.row_bands && !is_heading,
                if is_odd_row { "band1Horz" } else { "band2Horz" },
            ),
            (self.first_column && column == 0, "firstCol"),
            (self.last_column && column + 1 == columns, "lastCol"),
            (is_heading, "firstRow"),
            (self.last_row && row + 1 == rows, "lastRow"),
        ];
        all.into_iter()
            .filter_map(|(applies, name)| applies.then_some(name))
            .collect()
    }
}
