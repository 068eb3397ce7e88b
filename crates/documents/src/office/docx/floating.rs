//! How a drawing is placed, in either of Word's two markups.

use roxmltree::Node;

use super::spacing::shift;
use crate::{
    office::{
        flag, number,
        shapes::{self, Area, Shape, legacy_style, pair, points},
    },
    xml::{self, attribute, child},
};

pub(super) struct Drawing<'a, 'x> {
    node: Node<'a, 'x>,
    pub size: [f32; 2],
    pub across: Position<'a>,
    pub down: Position<'a>,
    pub wrap: Wrap,
    /// It is in front of those with a lower one, and of the text if it is over 0.
    pub layer: i64,
}

/// How the text makes way for a drawing.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wrap {
    Inline,
    Beside,
    AboveAndBelow,
    None,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Position<'a> {
    /// Such as `page` or `paragraph`.
    pub relative_to: &'a str,
    offset: f32,
    /// The share of the spare room that is before it.
    shift: f32,
}

impl Position<'_> {
    /// Where a drawing of this length starts, in a frame that has `start` and `room`.
    pub(super) fn within(self, start: f32, room: f32, length: f32) -> f32 {
        start + self.offset + self.shift * (room - length)
    }
}

impl<'a, 'x> Drawing<'a, 'x> {
    /// From a child of `drawing`, `pict` or `object`.
    pub(super) fn read(node: Node<'a, 'x>) -> Option<Self> {
        if node.has_attribute("style") {
            return Self::read_legacy(node);
        }

        let has = |name| child(node, name).is_some();
        let wrap = if xml::name(node) == "inline" {
            Wrap::Inline
        } else if has("wrapSquare") || has("wrapTight") || has("wrapThrough") {
            Wrap::Beside
        } else if has("wrapTopAndBottom") {
            Wrap::AboveAndBelow
        } else {
            Wrap::None
        };
        let height = i64::from(number::<u32>(node, "relativeHeight").unwrap_or(0));
        let layer = if wrap == Wrap::Inline {
            0
        } else if flag(node, "behindDoc") {
            height - (1 << 32)
        } else {
            height + 1
        };

        Some(Self {
            node,
            size: pair(node, "extent", ["cx", "cy"])?,
            across: position(node, "positionH").unwrap_or_default(),
            down: position(node, "positionV").unwrap_or_default(),
            wrap,
            layer,
        })
    }

    fn read_legacy(node: Node<'a, 'x>) -> Option<Self> {
        let style = |name: &str| legacy_style(node, name);
        let length = |name: &str| style(name).and_then(legacy_length);
        let position = |axis: &str, edge: &str| Position {
            relative_to: style(&format!("mso-position-{axis}-relative")).unwrap_or_default(),
            offset: [length(edge), length(&format!("margin-{edge}"))]
                .into_iter()
                .flatten()
                .sum(),
            shift: style(&format!("mso-position-{axis}")).map_or(0.0, shift),
        };

        let wrap = match child(node, "wrap").and_then(|wrap| attribute(wrap, "type")) {
            _ if style("position") != Some("absolute") => Wrap::Inline,
            Some("square" | "tight" | "through") => Wrap::Beside,
            Some("topAndBottom") => Wrap::AboveAndBelow,
            _ => Wrap::None,
        };
        let layer = match style("z-index").and_then(|index| index.parse::<i64>().ok()) {
            _ if wrap == Wrap::Inline => 0,
            Some(behind @ ..0) => behind,
            index => index.unwrap_or(0).saturating_add(1),
        };

        Some(Self {
            node,
            size: [length("width")?, length("height")?],
            across: position("horizontal", "left"),
            down: position("vertical", "top"),
            wrap,
            layer,
        })
    }

    /// Its shapes, from the back to the front, once it takes up `area`.
    pub(super) fn shapes(&self, area: Area) -> Vec<Shape<'a, 'x>> {
        if self.node.has_attribute("style") {
            vec![Shape::legacy(self.node, area)]
        } else {
            shapes::shapes(self.node, area)
        }
    }
}

fn position<'a>(anchor: Node<'a, '_>, name: &'static str) -> Option<Position<'a>> {
    // One in percent is an alternative, beside the same in plain lengths.
    let mut alternatives = xml::children(anchor, "AlternateContent");
    let node = child(anchor, name)
        .or_else(|| alternatives.find_map(|own| child(child(own, "Fallback")?, name)))?;
    let text = |name| Some(child(node, name)?.text()?.trim());

    Some(Position {
        relative_to: attribute(node, "relativeFrom").unwrap_or_default(),
        offset: points(
            text("posOffset")
                .and_then(|emu| emu.parse().ok())
                .unwrap_or(0.0),
        ),
        shift: text("align").map_or(0.0, shift),
    })
}

/// `1in` and `72pt` both give 72.
fn legacy_length(text: &str) -> Option<f32> {
    let figure = text.trim_end_matches(char::is_alphabetic);
    let unit = match text.strip_prefix(figure)? {
        "pt" => 1.0,
        "pc" => 12.0,
        "in" => 72.0,
        "cm" => 72.0 / 2.54,
        "mm" => 72.0 / 25.4,
        _ => 0.75,
    };
    Some(figure.parse::<f32>().ok()? * unit)
}
