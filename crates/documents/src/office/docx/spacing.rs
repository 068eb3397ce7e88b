//! The formatting that decides where a paragraph's text stands.

use roxmltree::Node;

use crate::{
    office::{number, value},
    xml::{attribute, child},
};

/// In points. What is `None` is inherited.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Spacing {
    pub before: Option<f32>,
    pub after: Option<f32>,
    pub indent: Option<f32>,
    /// The share of a line's spare room that is on its left: 0.5 if it is centred.
    pub shift: Option<f32>,
    line: Option<LineHeight>,
}

#[derive(Debug, Clone, Copy)]
enum LineHeight {
    Times(f32),
    AtLeast(f32),
    Exactly(f32),
}

impl Spacing {
    /// From a `pPr`.
    pub(super) fn read(properties: Node) -> Self {
        let spacing = child(properties, "spacing");
        let line = spacing.and_then(|spacing| {
            let height = twips(spacing, "line")?;
            Some(match attribute(spacing, "lineRule") {
                Some("exact") => LineHeight::Exactly(height),
                Some("atLeast") => LineHeight::AtLeast(height),
                _ => LineHeight::Times(height / 12.0),
            })
        });
        let indent = child(properties, "ind");

        Self {
            before: spacing.and_then(|spacing| twips(spacing, "before")),
            after: spacing.and_then(|spacing| twips(spacing, "after")),
            indent: indent.and_then(|indent| twips(indent, "left").or(twips(indent, "start"))),
            shift: value(properties, "jc").map(shift),
            line,
        }
    }

    /// This, with what `inner` sets.
    pub(super) fn with(self, inner: Self) -> Self {
        Self {
            before: inner.before.or(self.before),
            after: inner.after.or(self.after),
            indent: inner.indent.or(self.indent),
            shift: inner.shift.or(self.shift),
            line: inner.line.or(self.line),
        }
    }

    /// The height of a line whose font asks for `single`.
    pub(super) fn line_height(self, single: f32) -> f32 {
        match self.line {
            Some(LineHeight::Times(factor)) => single * factor,
            Some(LineHeight::AtLeast(least)) => single.max(least),
            Some(LineHeight::Exactly(height)) => height,
            None => single,
        }
    }
}

/// The share of the spare room that an alignment leaves before a thing.
pub(super) fn shift(alignment: &str) -> f32 {
    match alignment {
        "center" => 0.5,
        "right" | "end" | "bottom" | "outside" => 1.0,
        _ => 0.0,
    }
}

/// An attribute in twentieths of a point, as points.
pub(super) fn twips(node: Node, name: &str) -> Option<f32> {
    number(node, name).map(|twips: f32| twips / 20.0)
}
