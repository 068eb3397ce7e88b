//! Places on a page, of which the height is known only within bounds.

use roxmltree::Node;

use super::spacing::twips;
use crate::{office::shapes::Area, xml::child};

/// A page, measured from the top left corner of its text.
#[derive(Clone, Copy)]
pub(super) struct Paper {
    pub sheet: Area,
    pub text: Area,
    pub header_top: f32,
    pub footer_bottom: f32,
}

impl Paper {
    pub(super) fn of(section: Option<Node>) -> Self {
        let length = |element, name, usual: f32| {
            let node = section.and_then(|section| child(section, element));
            node.and_then(|node| twips(node, name))
                .map_or(usual, f32::abs)
        };
        let margin = |name| length("pgMar", name, 72.0);
        let sheet = Area {
            left: -margin("left"),
            top: -margin("top"),
            width: length("pgSz", "w", 612.0),
            height: length("pgSz", "h", 792.0),
        };
        let text = Area {
            width: sheet.right() - margin("right"),
            height: (sheet.bottom() - margin("bottom")).max(1.0),
            ..Area::default()
        };
        Self {
            sheet,
            text,
            header_top: sheet.top + length("pgMar", "header", 36.0),
            footer_bottom: sheet.bottom() - length("pgMar", "footer", 36.0),
        }
    }
}

/// How far down the text has come since the last page break that the file asks for.
#[derive(Clone, Copy, Default)]
pub(super) struct Depth {
    pub breaks: u32,
    pub least: f32,
    pub most: f32,
}

impl Depth {
    pub(super) fn add(&mut self, [least, most]: [f32; 2]) {
        self.least += least;
        self.most += most;
    }

    pub(super) fn break_page(&mut self) {
        *self = Self {
            breaks: self.breaks + 1,
            ..Self::default()
        };
    }
}

/// An area whose top is measured from some depth.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub from: Depth,
    pub area: Area,
    /// Its drawing's layer, then its own place in the order of drawing.
    pub layer: (i64, usize),
    /// Whether the text makes way for it, so that it can cover only what floats.
    pub is_wrapped: bool,
}

impl Place {
    pub(super) const TEXT_LAYER: (i64, usize) = (0, 0);

    pub(super) fn may_cover(&self, text: &Self) -> bool {
        let is_in_flow = text.layer == Self::TEXT_LAYER;
        if self.is_wrapped && is_in_flow {
            return false;
        }
        if self.layer <= text.layer || self.from.breaks != text.from.breaks {
            return false;
        }
        let least = text.from.least - self.from.least;
        let most = text.from.most - self.from.most;
        self.area.overlaps(Area {
            top: text.area.top + least.min(most),
            height: text.area.height + (most - least).abs(),
            ..text.area
        })
    }
}
