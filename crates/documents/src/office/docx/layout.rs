//! Which paragraphs a floating picture or shape may cover.
//!
//! A Word file does not say where its lines are. Their heights are estimated here, each as a least
//! and a most, so the doubt about a line grows with its distance from what a drawing is tied to.

use std::collections::HashSet;

use roxmltree::{Node, NodeId};

use super::{
    body::unwrapped,
    floating::{Drawing, Wrap},
    place::{Depth, Paper, Place},
    spacing::{shift, twips},
    styles::{Look, Styles},
    table::{count, named},
};
use crate::{
    DocumentError,
    office::{shapes::Area, switch, value},
    xml::{self, attribute, child},
};

/// Of a paragraph with a shape.
const MOST_COMPARISONS: usize = 200_000_000;
/// The least and the most, in font sizes.
const LETTER_WIDTHS: [f32; 2] = [0.42, 0.6];
const LINE_HEIGHTS: [f32; 2] = [1.12, 1.28];
/// In points, on each side of the text of a cell or a text box.
const PADDING: f32 = 5.4;

/// The left edge and the width of a page's text, a cell or a text box.
type Column = (f32, f32);

/// What a paragraph holds up to a line break.
#[derive(Default)]
struct Stretch {
    /// The font sizes of its letters, added up.
    length: f32,
    size: f32,
    has_tab: bool,
    /// The width and the height of the pictures in it.
    pictures: [f32; 2],
}

/// The places of one part's texts and shapes.
pub(super) struct Layout<'s> {
    styles: &'s Styles,
    paper: Paper,
    is_body: bool,
    depth: Depth,
    texts: Vec<(NodeId, Place)>,
    covers: Vec<Place>,
    shapes: usize,
}

impl<'s> Layout<'s> {
    fn new(styles: &'s Styles, paper: Paper) -> Self {
        Self {
            styles,
            paper,
            is_body: false,
            depth: Depth::default(),
            texts: Vec::new(),
            covers: Vec::new(),
            shapes: 0,
        }
    }

    /// `top` is how far a tall header pushes it down.
    pub(super) fn of_body(body: Node, top: [f32; 2], styles: &'s Styles, paper: Paper) -> Self {
        let mut layout = Self::new(styles, paper);
        layout.is_body = true;
        layout.fill(body, top)
    }

    /// Of a header or a footer.
    pub(super) fn of_margin(root: Node, styles: &'s Styles, paper: Paper) -> Self {
        let from_top = Self::new(styles, paper).fill(root, [paper.header_top; 2]);
        if xml::name(root) == "hdr" {
            return from_top;
        }

        let [least, most] = from_top.end().map(|end| end - paper.header_top);
        let top = [paper.footer_bottom - most, paper.footer_bottom - least];
        Self::new(styles, paper).fill(root, top)
    }

    /// The least and the most depth of its end.
    pub(super) fn end(&self) -> [f32; 2] {
        [self.depth.least, self.depth.most]
    }

    /// The paragraphs that its own shapes may cover, or those of the `body`, which is in front of
    /// headers and footers.
    pub(super) fn covered(&self, body: Option<&Self>) -> Result<HashSet<NodeId>, DocumentError> {
        let mut covers = self.covers.clone();
        for cover in body.iter().flat_map(|body| &body.covers) {
            if cover.layer.0 > 0 {
                covers.push(Place {
                    layer: (i64::MAX, 0),
                    is_wrapped: false,
                    ..*cover
                });
            }
        }
        if covers.len().saturating_mul(self.texts.len()) > MOST_COMPARISONS {
            return Err(DocumentError::Limit(
                "it has too many pictures and shapes for its length; print it to a PDF",
            ));
        }

        let is_covered = |text: &Place| covers.iter().any(|cover| cover.may_cover(text));
        let covered = self.texts.iter().filter(|(_, text)| is_covered(text));
        Ok(covered.map(|(paragraph, _)| *paragraph).collect())
    }

    fn fill(mut self, root: Node, top: [f32; 2]) -> Self {
        self.depth.add(top);
        let look = self.styles.defaults;
        let column = (0.0, self.paper.text.width);
        self.story(root, look, column);
        self
    }

    fn story(&mut self, parent: Node, look: Look, column: Column) {
        for block in unwrapped(parent) {
            match xml::name(block) {
                "p" => self.paragraph(block, look, column),
                "tbl" => self.table(block, look, column),
                _ => {}
            }
        }
    }

    fn table(&mut self, table: Node, look: Look, (left, room): Column) {
        let properties = child(table, "tblPr");
        let setting = |name| properties.and_then(|properties| value(properties, name));
        let look = look.with(self.styles.look("table", setting("tblStyle"), &[]));

        let mut edges = vec![0.0];
        let mut width = 0.0;
        for column in child(table, "tblGrid").iter().flat_map(Node::children) {
            if let Some(own) = twips(column, "w") {
                width += own;
                edges.push(width);
            }
        }
        let indent = properties.and_then(|properties| twips(child(properties, "tblInd")?, "w"));
        let left = left + indent.unwrap_or(0.0) + setting("jc").map_or(0.0, shift) * (room - width);

        for row in named(table, "tr") {
            let height = child(row, "trPr").and_then(|own| child(own, "trHeight"));
            let top = self.depth;
            let mut bottom = top;
            bottom.add([height.and_then(|own| twips(own, "val")).unwrap_or(0.0); 2]);
            let is_exact = height.is_some_and(|own| attribute(own, "hRule") == Some("exact"));

            let mut unplaced = Vec::new();
            let mut index = count(row, "trPr", "gridBefore").unwrap_or(0);
            for cell in named(row, "tc") {
                let start = edges.get(index);
                index += count(cell, "tcPr", "gridSpan").unwrap_or(1).max(1);
                let column = match (start, edges.get(index)) {
                    (Some(start), Some(end)) => (left + start, end - start - 2.0 * PADDING),
                    _ => (left, room),
                };

                let first = self.texts.len();
                self.depth = top;
                self.story(cell, look, column);
                if !is_exact {
                    bottom.least = bottom.least.max(self.depth.least);
                    bottom.most = bottom.most.max(self.depth.most);
                }
                let alignment = child(cell, "tcPr").and_then(|own| value(own, "vAlign"));
                if alignment.is_some_and(|alignment| alignment != "top") {
                    unplaced.push((first..self.texts.len(), self.depth.most));
                }
            }

            // Text that is not at the top of its cell is lower, by up to the room that is left.
            for (texts, end) in unplaced {
                for (_, text) in self.texts.get_mut(texts).unwrap_or_default() {
                    text.area.height += (bottom.most - end).max(0.0);
                }
            }
            self.depth = bottom;
            // Borders and margins.
            self.depth.add([0.0, 2.0]);
        }
    }

    fn paragraph(&mut self, paragraph: Node, inherited: Look, column: Column) {
        let look = self.styles.of_paragraph(paragraph, inherited);
        let properties = child(paragraph, "pPr");
        if properties.is_some_and(|own| switch(own, "pageBreakBefore") == Some(true)) {
            self.depth.break_page();
        }

        // The space before may overlap that after the last paragraph.
        self.depth.add([0.0, look.spacing.before.unwrap_or(0.0)]);
        let mut top = self.depth;
        let mut stretch = Stretch::default();
        for run in named(paragraph, "r") {
            let size = self.styles.of_run(run, look).size();
            for node in unwrapped(run) {
                match xml::name(node) {
                    "t" => {
                        stretch.length += size * node.text().unwrap_or("").chars().count() as f32;
                        stretch.size = stretch.size.max(size);
                    }
                    "tab" | "ptab" => stretch.has_tab = true,
                    "br" | "cr" => {
                        self.set(paragraph, std::mem::take(&mut stretch), look, column);
                        if attribute(node, "type") == Some("page") {
                            self.depth.break_page();
                            top = self.depth;
                        }
                    }
                    "drawing" | "pict" | "object" => {
                        for drawing in node.children().filter_map(Drawing::read) {
                            self.drawing(&drawing, top, column, &mut stretch);
                        }
                    }
                    _ => {}
                }
            }
        }

        // An empty line is as high as the paragraph's mark.
        if stretch.size == 0.0 {
            let mark = properties.map(|own| look.with(self.styles.look_in(own)));
            stretch.size = mark.unwrap_or(look).size();
        }
        self.set(paragraph, stretch, look, column);
        self.depth.add([look.spacing.after.unwrap_or(0.0); 2]);

        let section = properties.and_then(|own| child(own, "sectPr"));
        if section.is_some_and(|section| value(section, "type") != Some("continuous")) {
            self.depth.break_page();
        }
    }

    /// Places a stretch of text, and moves down by its lines.
    fn set(&mut self, paragraph: Node, stretch: Stretch, look: Look, (left, room): Column) {
        let indent = look.spacing.indent.unwrap_or(0.0);
        let room = (room - indent).max(10.0);
        let size = if stretch.size > 0.0 {
            stretch.size
        } else {
            look.size()
        };

        let [picture_width, picture_height] = stretch.pictures;
        let width = |letter: f32| stretch.length * letter + picture_width;
        let height = |letter: f32, line: f32| {
            let lines = (width(letter) / room).ceil().max(1.0);
            let line = look.spacing.line_height(size * line);
            (lines - 1.0) * line + line.max(picture_height)
        };
        let least = height(LETTER_WIDTHS[0], LINE_HEIGHTS[0]);
        let most = height(LETTER_WIDTHS[1], LINE_HEIGHTS[1]);

        if stretch.length > 0.0 {
            let width = if stretch.has_tab {
                room
            } else {
                width(LETTER_WIDTHS[1]).min(room)
            };
            // Letters do not reach the edges of their line.
            let area = Area {
                left: left + indent + look.spacing.shift.unwrap_or(0.0) * (room - width),
                top: 0.2 * size,
                width,
                height: (most - 0.4 * size).max(0.5 * size),
            };
            let place = Place {
                from: self.depth,
                area,
                layer: Place::TEXT_LAYER,
                is_wrapped: false,
            };
            self.texts.push((paragraph.id(), place));
        }
        self.depth.add([least, most]);
    }

    /// `top` is that of the paragraph that it is tied to.
    fn drawing(&mut self, drawing: &Drawing, top: Depth, column: Column, stretch: &mut Stretch) {
        let (from, mut area) = self.locate(drawing, top, column);
        if drawing.wrap == Wrap::Inline {
            area.left += stretch.pictures[0];
        }

        for shape in drawing.shapes(area) {
            self.shapes += 1;
            let place = Place {
                from,
                area: shape.area,
                layer: (drawing.layer, self.shapes),
                is_wrapped: drawing.wrap != Wrap::None,
            };
            if shape.is_opaque {
                self.covers.push(place);
            }
            if let Some(content) = text_box(shape.node) {
                self.text_box(content, place);
            }
        }

        match drawing.wrap {
            Wrap::Inline => {
                let [width, height] = stretch.pictures;
                stretch.pictures = [width + area.width, height.max(area.height)];
            }
            Wrap::Beside | Wrap::AboveAndBelow => self.depth.add([0.0, area.height]),
            Wrap::None => {}
        }
    }

    /// Its text may be at any height in it.
    fn text_box(&mut self, content: Node, place: Place) {
        let mut inner = Self::new(self.styles, self.paper);
        let column = (place.area.left + PADDING, place.area.width - 2.0 * PADDING);
        inner.story(content, self.styles.defaults, column);

        for (paragraph, text) in inner.texts {
            let area = Area {
                top: place.area.top + PADDING,
                height: (place.area.height - 2.0 * PADDING).max(PADDING),
                ..text.area
            };
            self.texts.push((paragraph, Place { area, ..place }));
        }
    }

    fn locate(&self, drawing: &Drawing, top: Depth, column: Column) -> (Depth, Area) {
        let Paper { sheet, text, .. } = self.paper;
        let [width, height] = drawing.size;

        let (start, room) = match drawing.across.relative_to {
            "page" => (sheet.left, sheet.width),
            "margin" => (0.0, text.width),
            "leftMargin" | "insideMargin" => (sheet.left, -sheet.left),
            "rightMargin" | "outsideMargin" => (text.width, sheet.right() - text.width),
            _ => column,
        };
        let mut area = Area {
            left: drawing.across.within(start, room, width),
            top: 0.0,
            width,
            height,
        };
        // The character that it is tied to may be anywhere in the line.
        if drawing.across.relative_to.starts_with("char") {
            area.width += room;
        }

        let (start, room) = match drawing.down.relative_to {
            "page" => (sheet.top, sheet.height),
            "margin" => (0.0, text.height),
            "topMargin" | "insideMargin" => (sheet.top, -sheet.top),
            "bottomMargin" | "outsideMargin" => (text.height, sheet.bottom() - text.height),
            _ => {
                area.top = drawing.down.within(0.0, 0.0, height);
                return (top, area);
            }
        };
        area.top = drawing.down.within(start, room, height);

        // It is on its paragraph's page, which may be one of several.
        if self.is_body {
            let page_top = |depth: f32| (depth / text.height).floor().max(0.0) * text.height;
            area.top += page_top(top.least);
            area.height += page_top(top.most) - page_top(top.least);
        }
        let from = Depth {
            breaks: top.breaks,
            ..Depth::default()
        };
        (from, area)
    }
}

fn text_box<'a, 'x>(shape: Node<'a, 'x>) -> Option<Node<'a, 'x>> {
    shape
        .descendants()
        .find(|node| xml::name(*node) == "txbxContent")
}
