//! Colours, enough to tell whether text stands out from what is behind it.

use roxmltree::Node;

use super::package::{Package, Relationships};
use crate::{DocumentError, xml};

/// Of 255. Text in `#eeeeee` on white is under it, and in `#dddddd` over it.
const LEAST_DIFFERENCE: f32 = 26.0;

/// Red, green and blue, from 0 to 255.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Colour([f32; 3]);

impl Colour {
    pub(super) const BLACK: Self = Self([0.0; 3]);
    pub(super) const WHITE: Self = Self([255.0; 3]);

    /// `RRGGBB`, or Excel's `AARRGGBB`, whose alpha has no effect.
    pub(super) fn from_hex(hex: &str) -> Option<Self> {
        let [_, channels @ ..] = u32::from_str_radix(hex.trim_start_matches('#'), 16)
            .ok()?
            .to_be_bytes();
        Some(Self(channels.map(f32::from)))
    }

    pub(super) fn from_name(name: &str) -> Option<Self> {
        let [channels @ .., _] = csscolorparser::parse(name).ok()?.to_rgba8();
        Some(Self(channels.map(f32::from)))
    }

    /// With a share of another colour, from 0 to 1.
    pub(super) fn mixed(self, other: Self, share: f32) -> Self {
        let mut mixed = self.0;
        for (own, other) in mixed.iter_mut().zip(other.0) {
            *own += (other - *own) * share.clamp(0.0, 1.0);
        }
        Self(mixed)
    }

    /// Lighter by a tint up to 1, or darker by one down to -1.
    pub(super) fn tinted(self, tint: f32) -> Self {
        let towards = if tint < 0.0 { Self::BLACK } else { Self::WHITE };
        self.mixed(towards, tint.abs())
    }

    pub(super) fn shows_on(self, ground: Self) -> bool {
        let mut channels = self.0.into_iter().zip(ground.0);
        channels.any(|(own, ground)| (own - ground).abs() >= LEAST_DIFFERENCE)
    }
}

/// The colours of a file's theme: `dk1`, `lt1`, `accent1` and so on.
#[derive(Default)]
pub(super) struct Theme(Vec<(String, Colour)>);

impl Theme {
    pub(super) fn read(
        relationships: &Relationships,
        package: &mut Package,
    ) -> Result<Self, DocumentError> {
        package.read(relationships.of_kind("theme"), |root| {
            let scheme = root
                .descendants()
                .find(|node| xml::name(*node) == "clrScheme");
            let entries = scheme
                .iter()
                .flat_map(Node::children)
                .filter_map(theme_entry);
            Ok(Self(entries.take(12).collect()))
        })
    }

    pub(super) fn colour(&self, name: &str) -> Option<Colour> {
        match self.0.iter().find(|(own, _)| own == name) {
            Some((_, colour)) => Some(*colour),
            None if name == "lt1" => Some(Colour::WHITE),
            None if name == "dk1" => Some(Colour::BLACK),
            None => None,
        }
    }
}

fn theme_entry(node: Node) -> Option<(String, Colour)> {
    let colour = node.first_element_child()?;
    let hex = colour.attribute("lastClr").or(colour.attribute("val"))?;
    Some((xml::name(node).to_owned(), Colour::from_hex(hex)?))
}
