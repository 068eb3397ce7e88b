//! What floats over a sheet's cells, and which of their texts it covers.

use std::collections::HashMap;

use roxmltree::Node;

use super::{
    sheet::{Address, merges},
    styles::{Alignment, CellFormat},
};
use crate::{
    DocumentError,
    office::{
        flag, number,
        package::Package,
        shapes::{Area, Shape, pair, points, shapes},
    },
    xml::{self, child},
};

/// In points.
const PIXEL: f32 = 0.75;
/// A column's width counts digits of 7 pixels.
const DIGIT: f32 = 7.0 * PIXEL;

#[derive(Default)]
pub(super) struct Covers {
    areas: Vec<Area>,
    columns: Axis,
    rows: Axis,
    /// The last cell of each merged range, by its first.
    merges: HashMap<Address, Address>,
}

impl Covers {
    /// `part` is the name of the sheet's own.
    pub(super) fn read(
        sheet: Node,
        part: &str,
        package: &mut Package,
    ) -> Result<Self, DocumentError> {
        let drawing = child(sheet, "drawing");
        let notes = child(sheet, "legacyDrawing");
        if drawing.is_none() && notes.is_none() {
            return Ok(Self::default());
        }

        let relationships = package.relationships(part)?;
        let mut covers = Self {
            areas: Vec::new(),
            columns: columns(sheet),
            rows: rows(sheet),
            merges: merges(sheet).collect(),
        };
        if let Some(drawing) = drawing {
            package.read(Some(relationships.named_by(drawing)?), |root| {
                covers.add_drawing(root);
                Ok(())
            })?;
        }
        if let Some(notes) = notes {
            // Excel writes a button's line break as in HTML.
            let text = package.part(&relationships.named_by(notes)?)?;
            covers.add_legacy(xml::parse(&text.replace("<br>", ""))?.root_element());
        }
        Ok(covers)
    }

    pub(super) fn count(&self) -> usize {
        self.areas.len()
    }

    fn add_drawing(&mut self, root: Node) {
        for anchor in root.descendants() {
            if let Some(area) = self.area_of(anchor) {
                let opaque = shapes(anchor, area).into_iter().filter(|own| own.is_opaque);
                self.areas.extend(opaque.map(|shape| shape.area));
            }
        }
    }

    fn area_of(&self, anchor: Node) -> Option<Area> {
        let corner = |name| {
            let marker = child(anchor, name)?;
            let field = |name| child(marker, name)?.text()?.trim().parse::<f32>().ok();
            Some([
                self.columns.start(field("col")? as u32) + points(field("colOff").unwrap_or(0.0)),
                self.rows.start(field("row")? as u32) + points(field("rowOff").unwrap_or(0.0)),
            ])
        };
        let ([left, top], [width, height]) = match xml::name(anchor) {
            "twoCellAnchor" => return Some(between(corner("from")?, corner("to")?)),
            "oneCellAnchor" => (corner("from")?, pair(anchor, "ext", ["cx", "cy"])?),
            "absoluteAnchor" => (
                pair(anchor, "pos", ["x", "y"])?,
                pair(anchor, "ext", ["cx", "cy"])?,
            ),
            _ => return None,
        };
        Some(between([left, top], [left + width, top + height]))
    }

    /// Notes that are always shown, controls and embedded objects.
    fn add_legacy(&mut self, root: Node) {
        for node in root.children() {
            let Some(data) = child(node, "ClientData") else {
                continue;
            };
            let is_note = data.attribute("ObjectType") == Some("Note");
            if is_note && child(data, "Visible").is_none() {
                continue;
            }

            // For each corner, a column and a row, each with an offset in pixels.
            let anchor = child(data, "Anchor").map(xml::own_text).unwrap_or_default();
            let numbers = anchor.split(',').filter_map(|own| own.trim().parse().ok());
            let numbers: Vec<u32> = numbers.collect();
            let corner = |&[column, across, row, down]: &[u32; 4]| {
                [
                    self.columns.start(column) + across as f32 * PIXEL,
                    self.rows.start(row) + down as f32 * PIXEL,
                ]
            };
            if let ([from, to], []) = numbers.as_chunks() {
                let shape = Shape::legacy(node, between(corner(from), corner(to)));
                self.areas.extend(shape.is_opaque.then_some(shape.area));
            }
        }
    }

    /// Whether a cell's text is covered, in whole or in part. A logo at the left of a wide cell
    /// does not cover a title in its centre.
    pub(super) fn hide(
        &self,
        at: Address,
        format: CellFormat,
        text: &str,
        is_number: bool,
    ) -> bool {
        let (row, column) = at;
        let (last_row, last_column) = self.merges.get(&at).copied().unwrap_or(at);
        let cell = between(
            [
                self.columns.start(column.saturating_sub(1)),
                self.rows.start(row.saturating_sub(1)),
            ],
            [self.columns.start(last_column), self.rows.start(last_row)],
        );

        let written = text_area(cell, format, text, is_number);
        self.areas.iter().any(|area| area.overlaps(written))
    }
}

/// An estimate, at a little over half the font's size for each character.
fn text_area(cell: Area, format: CellFormat, text: &str, is_number: bool) -> Area {
    let size = format.font.size.unwrap_or(11.0);
    let length = 0.55 * size * text.chars().count() as f32;

    // A text that is not wrapped runs on into the cells beside it.
    let mut width = length;
    let mut lines = 1.0;
    if is_number {
        width = length.min(cell.width);
    } else if format.is_wrapped {
        width = length.min(cell.width);
        lines = (length / cell.width.max(1.0)).ceil() + text.matches('\n').count() as f32;
    }
    let height = (1.2 * size * lines).min(cell.height);

    let usual = if is_number {
        Alignment::End
    } else {
        Alignment::Start
    };
    let (left, width) = (format.across.unwrap_or(usual)).place(cell.left, cell.width, width);
    let (top, height) =
        (format.down.unwrap_or(Alignment::End)).place(cell.top, cell.height, height);

    // Letters do not reach the edges of their line.
    let margin = (0.15 * size).min(height / 4.0);
    between([left, top + margin], [left + width, top + height - margin])
}

fn between([left, top]: [f32; 2], [right, bottom]: [f32; 2]) -> Area {
    Area {
        left,
        top,
        width: right - left,
        height: bottom - top,
    }
}

/// Where each column or each row starts.
#[derive(Default)]
struct Axis {
    usual_size: f32,
    /// In order, and each with where it starts.
    spans: Vec<(Span, f32)>,
}

/// Columns or rows of one size, counted from 0. `end` is the first after them.
struct Span {
    first: u32,
    end: u32,
    size: f32,
}

impl Axis {
    fn new(usual_size: f32, mut spans: Vec<Span>) -> Self {
        spans.sort_by_key(|span| span.first);
        let mut axis = Self {
            usual_size,
            spans: Vec::new(),
        };
        for span in spans {
            let start = axis.start(span.first);
            axis.spans.push((span, start));
        }
        axis
    }

    fn start(&self, index: u32) -> f32 {
        let before = self.spans.partition_point(|(span, _)| span.first <= index);
        let Some((span, start)) = before.checked_sub(1).and_then(|last| self.spans.get(last))
        else {
            return index as f32 * self.usual_size;
        };
        let within = index.min(span.end).saturating_sub(span.first);
        let beyond = index.saturating_sub(span.end);
        start + within as f32 * span.size + beyond as f32 * self.usual_size
    }
}

fn columns(sheet: Node) -> Axis {
    let usual = usual_size(sheet, "defaultColWidth").unwrap_or(9.14);
    let nodes = xml::children(sheet, "cols").flat_map(|list| xml::children(list, "col"));
    let spans = nodes.filter_map(|node| {
        Some(Span {
            first: number::<u32>(node, "min")?.checked_sub(1)?,
            end: number(node, "max")?,
            size: own_size(node, "width")? * DIGIT,
        })
    });
    Axis::new(usual * DIGIT, spans.collect())
}

fn rows(sheet: Node) -> Axis {
    let mut spans = Vec::new();
    let mut end = 0_u32;
    for row in xml::children(sheet, "sheetData").flat_map(|data| xml::children(data, "row")) {
        end = number(row, "r").unwrap_or(end.saturating_add(1));
        if let Some(size) = own_size(row, "ht") {
            let first = end.saturating_sub(1);
            spans.push(Span { first, end, size });
        }
    }
    Axis::new(usual_size(sheet, "defaultRowHeight").unwrap_or(15.0), spans)
}

fn usual_size(sheet: Node, name: &str) -> Option<f32> {
    number(child(sheet, "sheetFormatPr")?, name).filter(|size| *size > 0.0)
}

fn own_size(node: Node, name: &str) -> Option<f32> {
    if flag(node, "hidden") {
        Some(0.0)
    } else {
        number(node, name)
    }
}
