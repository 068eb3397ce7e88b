//! The pictures and shapes of a drawing: where each is, and whether it hides what is behind it.

use roxmltree::Node;

use super::{flag, number};
use crate::xml::{self, child};

pub(super) const COVERED: &str = "a picture or a shape may cover it";
/// In points. Anything thinner is a rule, and hides no word.
const THINNEST: f32 = 4.0;
/// Of 100,000. Text can be read through anything fainter.
const LEAST_OPACITY: f32 = 60_000.0;

/// In points, from the top left.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Area {
    pub left: f32,
    pub top: f32,
    pub width: f32,
    pub height: f32,
}

impl Area {
    pub(super) fn right(self) -> f32 {
        self.left + self.width
    }

    pub(super) fn bottom(self) -> f32 {
        self.top + self.height
    }

    /// Whether they share more than an edge.
    pub(super) fn overlaps(self, other: Self) -> bool {
        let across = self.right().min(other.right()) - self.left.max(other.left);
        let down = self.bottom().min(other.bottom()) - self.top.max(other.top);
        across > 1.0 && down > 1.0
    }

    /// A box that holds it, both as it is and turned about its centre.
    fn turned(self, degrees: f32) -> Self {
        let (sin, cos) = degrees.to_radians().sin_cos();
        let width = (self.width * cos.abs() + self.height * sin.abs()).max(self.width);
        let height = (self.width * sin.abs() + self.height * cos.abs()).max(self.height);
        Self {
            left: self.left - (width - self.width) / 2.0,
            top: self.top - (height - self.height) / 2.0,
            width,
            height,
        }
    }
}

pub(super) struct Shape<'a, 'x> {
    pub node: Node<'a, 'x>,
    pub area: Area,
    pub is_opaque: bool,
}

impl<'a, 'x> Shape<'a, 'x> {
    fn new(node: Node<'a, 'x>, area: Area, is_filled: bool) -> Self {
        Self {
            node,
            area,
            is_opaque: is_filled && area.width.min(area.height) >= THINNEST,
        }
    }

    /// One in VML, the markup of older files. It is filled unless it says otherwise.
    pub(super) fn legacy(node: Node<'a, 'x>, area: Area) -> Self {
        let is_off = |node: Node, name| matches!(node.attribute(name), Some("f" | "false"));
        let is_drawn = legacy_style(node, "visibility") != Some("hidden")
            && !matches!(xml::name(node), "line" | "polyline" | "curve");
        let is_filled =
            !is_off(node, "filled") && !child(node, "fill").is_some_and(|fill| is_off(fill, "on"));
        let is_picture = child(node, "imagedata").is_some();
        Self::new(node, area, is_drawn && (is_filled || is_picture))
    }
}

/// A property in the `style` of a VML shape.
pub(super) fn legacy_style<'a>(shape: Node<'a, '_>, wanted: &str) -> Option<&'a str> {
    let mut properties = shape.attribute("style")?.rsplit(';');
    properties.find_map(|property| {
        let (name, value) = property.split_once(':')?;
        (name.trim() == wanted).then(|| value.trim())
    })
}

/// Drawings measure in EMU.
pub(super) fn points(emu: f32) -> f32 {
    emu / 12_700.0
}

/// Two lengths of a child, as in `<ext cx="12700" cy="25400"/>`.
pub(super) fn pair(parent: Node, name: &'static str, keys: [&str; 2]) -> Option<[f32; 2]> {
    let node = child(parent, name)?;
    let [first, second] = keys.map(|key| number(node, key).map(points));
    Some([first?, second?])
}

/// The shapes of a drawing that takes up `area`, from the back to the front.
pub(super) fn shapes<'a, 'x>(drawing: Node<'a, 'x>, area: Area) -> Vec<Shape<'a, 'x>> {
    let mut shapes = Vec::new();
    collect(drawing, area, &mut shapes);
    shapes
}

fn collect<'a, 'x>(node: Node<'a, 'x>, area: Area, shapes: &mut Vec<Shape<'a, 'x>>) {
    if is_hidden(node) {
        return;
    }

    let turned = area.turned(rotation(node));
    match xml::name(node) {
        "sp" | "wsp" => shapes.push(Shape::new(node, turned, is_filled(node))),
        "pic" => shapes.push(Shape::new(node, turned, !is_faint(node))),
        // Charts, diagrams and handwriting.
        "graphicFrame" | "chart" | "relIds" | "contentPart" => {
            shapes.push(Shape::new(node, turned, true));
        }
        "grpSp" | "wgp" | "wpc" => {
            for member in node.children() {
                collect(member, place(member, node, area).unwrap_or(turned), shapes);
            }
        }
        _ => {
            for inner in node.children() {
                collect(inner, area, shapes);
            }
        }
    }
}

fn is_hidden(node: Node) -> bool {
    let group = node
        .children()
        .find(|own| xml::name(*own).starts_with("nv"));
    let mut properties = group.unwrap_or(node).children();
    properties.any(|own| matches!(xml::name(own), "docPr" | "cNvPr") && flag(own, "hidden"))
}

/// A shape with no fill of its own has that of its style.
fn is_filled(shape: Node) -> bool {
    let mut properties = child(shape, "spPr")
        .into_iter()
        .flat_map(|own| own.children());
    match properties.find(|own| xml::name(*own).ends_with("Fill")) {
        Some(fill) => xml::name(fill) != "noFill" && !is_faint(fill),
        None => child(shape, "style")
            .and_then(|style| child(style, "fillRef"))
            .is_some_and(|fill| fill.attribute("idx") != Some("0")),
    }
}

/// Of a picture, or of a fill of one colour.
fn is_faint(node: Node) -> bool {
    let opacity = || match xml::name(node) {
        "pic" => number(
            child(child(child(node, "blipFill")?, "blip")?, "alphaModFix")?,
            "amt",
        ),
        "solidFill" => number(child(node.first_element_child()?, "alpha")?, "val"),
        _ => None,
    };
    opacity().is_some_and(|opacity: f32| opacity < LEAST_OPACITY)
}

fn transform<'a, 'x>(node: Node<'a, 'x>) -> Option<Node<'a, 'x>> {
    let properties = child(node, "spPr").or_else(|| child(node, "grpSpPr"));
    child(properties.unwrap_or(node), "xfrm")
}

/// In degrees.
fn rotation(node: Node) -> f32 {
    let rotation = transform(node).and_then(|own| number::<f32>(own, "rot"));
    rotation.unwrap_or(0.0) / 60_000.0
}

/// Where a member of a group is. `None` if it may be anywhere in it, as in a group that is turned.
fn place(member: Node, group: Node, area: Area) -> Option<Area> {
    let own = transform(member)?;
    let [x, y] = pair(own, "off", ["x", "y"])?;
    let [width, height] = pair(own, "ext", ["cx", "cy"])?;

    // A group has coordinates of its own. A canvas has those of the page.
    let mut origin = [0.0; 2];
    let mut extent = [area.width, area.height];
    if let Some(outer) = transform(group) {
        if ["rot", "flipH", "flipV"]
            .iter()
            .any(|name| flag(outer, name))
        {
            return None;
        }
        origin = pair(outer, "chOff", ["x", "y"])?;
        extent = pair(outer, "chExt", ["cx", "cy"])?;
    }

    let across = area.width / extent[0];
    let down = area.height / extent[1];
    (across.is_finite() && down.is_finite()).then_some(Area {
        left: area.left + (x - origin[0]) * across,
        top: area.top + (y - origin[1]) * down,
        width: width * across,
        height: height * down,
    })
}
