//! What Word's styles and direct formatting do to a run of text.

use std::collections::HashMap;

use roxmltree::Node;

use super::spacing::Spacing;
use crate::{
    office::{
        LEAST_SIZE, SAME_COLOUR, STRUCK, TOO_SMALL,
        colour::{Colour, Theme},
        flag, number,
        shapes::COVERED,
        switch, value,
    },
    xml::{self, attribute, child},
};

/// How many styles may be based on each other.
const MOST_DEPTH: usize = 32;
pub(super) const VANISHED: &str = "it is formatted as hidden";

/// The formatting that decides whether text is seen, and where. What is `None` is inherited.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Look {
    is_vanished: Option<bool>,
    is_struck: Option<bool>,
    is_struck_twice: Option<bool>,
    is_unfilled: Option<bool>,
    pub is_raised: Option<bool>,
    /// In points.
    size: Option<f32>,
    /// In percent of its usual width.
    width: Option<f32>,
    /// `Some(None)` is the automatic colour, which Word makes white on a dark shading.
    ink: Option<Option<Colour>>,
    highlight: Option<Option<Colour>>,
    shading: Option<Colour>,
    /// Why it is hidden, whatever its formatting.
    concealed: Option<&'static str>,
    pub is_covered: bool,
    pub spacing: Spacing,
}

impl Look {
    /// This, with what `inner` sets.
    pub(super) fn with(self, inner: Self) -> Self {
        Self {
            is_vanished: inner.is_vanished.or(self.is_vanished),
            is_struck: inner.is_struck.or(self.is_struck),
            is_struck_twice: inner.is_struck_twice.or(self.is_struck_twice),
            is_unfilled: inner.is_unfilled.or(self.is_unfilled),
            is_raised: inner.is_raised.or(self.is_raised),
            size: inner.size.or(self.size),
            width: inner.width.or(self.width),
            ink: inner.ink.or(self.ink),
            highlight: inner.highlight.or(self.highlight),
            shading: inner.shading.or(self.shading),
            concealed: self.concealed.or(inner.concealed),
            is_covered: self.is_covered,
            spacing: self.spacing.with(inner.spacing),
        }
    }

    /// In points.
    pub(super) fn size(&self) -> f32 {
        self.size.unwrap_or(10.0)
    }

    pub(super) fn concealed_as(mut self, reason: &'static str) -> Self {
        self.concealed.get_or_insert(reason);
        self
    }

    pub(super) fn on(mut self, ground: Option<Colour>) -> Self {
        self.shading = ground.or(self.shading);
        self
    }

    pub(super) fn why_hidden(&self) -> Option<&'static str> {
        let is_small = self.size.is_some_and(|size| size < LEAST_SIZE)
            || self.width.is_some_and(|width| width < 20.0);

        if self.concealed.is_some() {
            self.concealed
        } else if self.is_vanished == Some(true) {
            Some(VANISHED)
        } else if self.is_struck == Some(true) || self.is_struck_twice == Some(true) {
            Some(STRUCK)
        } else if self.is_unfilled == Some(true) {
            Some("it is transparent")
        } else if is_small {
            Some(TOO_SMALL)
        } else if self.is_covered {
            Some(COVERED)
        } else {
            (!self.stands_out()).then_some(SAME_COLOUR)
        }
    }

    fn stands_out(&self) -> bool {
        match (self.ink.flatten(), self.highlight.flatten()) {
            (ink, Some(highlight)) => ink.unwrap_or(Colour::BLACK).shows_on(highlight),
            (Some(ink), None) => ink.shows_on(self.shading.unwrap_or(Colour::WHITE)),
            (None, None) => true,
        }
    }

    /// A style can turn these on, and only direct formatting can turn them off again.
    fn without_switching_off(mut self) -> Self {
        self.is_vanished = self.is_vanished.filter(|is_on| *is_on);
        self.is_struck = self.is_struck.filter(|is_on| *is_on);
        self
    }
}

struct Style {
    based_on: Option<String>,
    look: Look,
    /// A table style's looks for parts of the table, such as `firstRow`.
    regions: HashMap<String, Look>,
}

#[derive(Default)]
pub(super) struct Styles {
    theme: Theme,
    pub defaults: Look,
    by_id: HashMap<String, Style>,
    /// The id of the default style of each type.
    default_ids: HashMap<String, String>,
}

impl Styles {
    pub(super) fn new(theme: Theme) -> Self {
        Self {
            theme,
            ..Self::default()
        }
    }

    pub(super) fn add(&mut self, root: Node) {
        for default in child(root, "docDefaults").iter().flat_map(Node::children) {
            self.defaults = self.defaults.with(self.look_in(default));
        }

        for node in xml::children(root, "style") {
            let id = attribute(node, "styleId").filter(is_id).unwrap_or_default();
            if flag(node, "default") {
                let kind = attribute(node, "type").unwrap_or("paragraph");
                self.default_ids.insert(kind.to_owned(), id.to_owned());
            }

            let regions = xml::children(node, "tblStylePr").filter_map(|region| {
                Some((attribute(region, "type")?.to_owned(), self.look_in(region)))
            });
            let style = Style {
                based_on: value(node, "basedOn").filter(is_id).map(str::to_owned),
                look: self.look_in(node),
                regions: regions.collect(),
            };
            self.by_id.insert(id.to_owned(), style);
        }
    }

    /// The look of a style of this `kind`, or of the default one. `regions` are the parts of a
    /// table that the text is in, the strongest last.
    pub(super) fn look(&self, kind: &str, id: Option<&str>, regions: &[&str]) -> Look {
        let named = id.filter(is_id).and_then(|id| self.by_id.get(id));
        let default = || self.by_id.get(self.default_ids.get(kind)?);
        let base = |style: &&Style| self.by_id.get(style.based_on.as_ref()?);
        let chain = std::iter::successors(named.or_else(default), base);
        let chain = Vec::from_iter(chain.take(MOST_DEPTH + 1));
        if chain.len() > MOST_DEPTH {
            return Look::default()
                .concealed_as("its style is based on itself, or on too many others");
        }

        let mut look = Look::default();
        for style in chain.iter().rev() {
            look = look.with(style.look);
        }
        for region in regions {
            for own in chain
                .iter()
                .rev()
                .filter_map(|style| style.regions.get(*region))
            {
                look = look.with(*own);
            }
        }
        look.without_switching_off()
    }

    pub(super) fn of_paragraph(&self, paragraph: Node, inherited: Look) -> Look {
        let style = child(paragraph, "pPr").and_then(|properties| value(properties, "pStyle"));
        inherited
            .with(self.look("paragraph", style, &[]))
            .with(self.look_in(paragraph))
    }

    pub(super) fn of_run(&self, run: Node, inherited: Look) -> Look {
        let style = child(run, "rPr").and_then(|properties| value(properties, "rStyle"));
        inherited
            .with(self.look("character", style, &[]))
            .with(self.look_in(run))
    }

    /// What the properties among an element's children set.
    pub(super) fn look_in(&self, element: Node) -> Look {
        let mut look = Look::default();
        for name in ["tblPr", "tblPrEx", "tcPr", "pPr"] {
            look = look.on(child(element, name).and_then(|properties| self.shading(properties)));
        }
        if let Some(properties) = child(element, "pPr") {
            look.spacing = Spacing::read(properties);
        }
        match child(element, "rPr") {
            Some(properties) => look.with(self.run_look(properties)),
            None => look,
        }
    }

    fn run_look(&self, properties: Node) -> Look {
        let ink = child(properties, "color").map(|ink| self.colour(ink, INK));
        let is_unfilled = |fill: Node| {
            let is_faint = |node| xml::name(node) == "alpha" && number(node, "val") > Some(90_000);
            child(fill, "noFill").is_some() || fill.descendants().any(is_faint)
        };
        let highlight = |name: &str| match name {
            "none" => None,
            "darkYellow" => Colour::from_name("olive"),
            name => Colour::from_name(name),
        };

        Look {
            is_vanished: switch(properties, "vanish"),
            is_struck: switch(properties, "strike"),
            is_struck_twice: switch(properties, "dstrike"),
            is_unfilled: child(properties, "textFill").map(is_unfilled),
            is_raised: value(properties, "vertAlign").map(|place| place != "baseline"),
            size: value(properties, "sz").and_then(points),
            width: value(properties, "w")
                .and_then(|width| width.trim_end_matches('%').parse().ok()),
            ink,
            highlight: value(properties, "highlight").map(highlight),
            shading: self.shading(properties),
            ..Look::default()
        }
    }

    /// A pattern such as `pct25` lays a share of its own colour over the fill.
    fn shading(&self, properties: Node) -> Option<Colour> {
        let shading = child(properties, "shd")?;
        let fill = self.colour(shading, FILL);
        let share = match attribute(shading, "val").unwrap_or_default() {
            "nil" => return None,
            "solid" => 1.0,
            pattern => match pattern.strip_prefix("pct").map(str::parse::<f32>) {
                Some(Ok(percent)) => percent / 100.0,
                _ => return fill,
            },
        };
        let pattern = self.colour(shading, PATTERN).unwrap_or(Colour::BLACK);
        Some(fill.unwrap_or(Colour::WHITE).mixed(pattern, share))
    }

    /// The plain colour that a shape is filled with.
    pub(super) fn shape_fill(&self, shape: Node) -> Option<Colour> {
        let fill = child(child(shape, "spPr")?, "solidFill")?.first_element_child()?;
        let name = fill.attribute("val")?;
        match xml::name(fill) {
            "schemeClr" => self.theme.colour(theme_entry(name)),
            _ => Colour::from_hex(name),
        }
    }

    /// A theme's colour wins over the one that is written out. `None` is the automatic one.
    fn colour(&self, node: Node, [hex, themed, tint, shade]: [&str; 4]) -> Option<Colour> {
        let from_theme =
            attribute(node, themed).and_then(|name| self.theme.colour(theme_entry(name)));
        let Some(colour) = from_theme else {
            return Colour::from_hex(attribute(node, hex)?);
        };

        // `FF` leaves the colour as it is.
        let share = |name| {
            let kept = attribute(node, name).and_then(|hex| u8::from_str_radix(hex, 16).ok());
            1.0 - f32::from(kept.unwrap_or(u8::MAX)) / 255.0
        };
        Some(colour.tinted(share(tint)).tinted(-share(shade)))
    }
}

/// The attributes that give a colour: written out, from the theme, lightened and darkened.
const INK: [&str; 4] = ["val", "themeColor", "themeTint", "themeShade"];
const PATTERN: [&str; 4] = ["color", "themeColor", "themeTint", "themeShade"];
const FILL: [&str; 4] = ["fill", "themeFill", "themeFillTint", "themeFillShade"];

/// Word allows no longer one, and it is looked up for each run.
fn is_id(id: &&str) -> bool {
    id.len() < 256
}

fn theme_entry(name: &str) -> &str {
    match name {
        "background1" | "light1" | "bg1" => "lt1",
        "background2" | "light2" | "bg2" => "lt2",
        "text1" | "dark1" | "tx1" => "dk1",
        "text2" | "dark2" | "tx2" => "dk2",
        accent => accent,
    }
}

/// `22` and `11pt` both give 11.
fn points(size: &str) -> Option<f32> {
    match size.strip_suffix("pt") {
        Some(points) => points.parse().ok(),
        None => size.parse().ok().map(|halves: f32| halves / 2.0),
    }
}
