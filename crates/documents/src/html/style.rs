//! As much of an element's computed style as tells whether its text can be seen.

use gate_values::WordList;
use scraper::ElementRef;

use super::{
    cascade::{self, Cascade, pixels},
    stylesheet::Stylesheet,
};

/// In any one of red, green and blue, from 0 to 1.
const LEAST_CONTRAST: f32 = 0.08;
const LEAST_OPACITY: f32 = 0.1;
/// In pixels.
const SMALLEST_FONT: f32 = 3.0;

static EMPTY_CLIPS: WordList = WordList::new(include_str!("../../data/css-empty-clips.txt"));

type Rgba = [f32; 4];

#[derive(Debug, Clone, Copy)]
pub(super) struct Style {
    colour: Rgba,
    /// `None` over a picture.
    background: Option<Rgba>,
    is_tiny: bool,
    is_invisible: bool,
    /// Why the element is hidden with all that is in it, whatever a descendant declares.
    subtree_hidden: Option<&'static str>,
    /// How many of its children stand in a row, in a flex box or a grid. It is not inherited.
    pub columns: Option<usize>,
}

impl Style {
    /// Black on white.
    pub(super) const INITIAL: Self = Self {
        colour: [0.0, 0.0, 0.0, 1.0],
        background: Some([1.0; 4]),
        is_tiny: false,
        is_invisible: false,
        subtree_hidden: None,
        columns: None,
    };

    /// The style of an element that inherits this one.
    pub(super) fn for_child(self, element: ElementRef, stylesheet: &Stylesheet) -> Self {
        let declarations = cascade::declarations(element, stylesheet);
        let css = Cascade::new(&declarations, stylesheet);

        let is_invisible = match css.get(&["visibility"]) {
            Some(visibility) => matches!(visibility, "hidden" | "collapse"),
            None => self.is_invisible,
        };
        Self {
            colour: css.get(&["color"]).and_then(colour).unwrap_or(self.colour),
            background: background(&css, self.background),
            is_tiny: is_tiny(&css, self.is_tiny),
            is_invisible,
            subtree_hidden: self
                .subtree_hidden
                .or_else(|| why_subtree_hidden(element, &css)),
            columns: columns(&css),
        }
    }

    /// The style of what is in a closed `<details>`.
    pub(super) fn collapsed(mut self) -> Self {
        self.subtree_hidden.get_or_insert("it is folded away");
        self
    }

    pub(super) fn why_hidden(&self) -> Option<&'static str> {
        let [.., opacity] = self.colour;
        if self.subtree_hidden.is_some() {
            self.subtree_hidden
        } else if self.is_invisible {
            Some("it is not displayed")
        } else if self.is_tiny {
            Some("it is too small to read")
        } else if opacity < LEAST_OPACITY {
            Some("it is transparent")
        } else if self.has_colour_of_background() {
            Some("it has the colour of its background")
        } else {
            None
        }
    }

    /// `#fafafa` on white has; `#ddd` on white has not.
    fn has_colour_of_background(&self) -> bool {
        self.background.is_some_and(|background| {
            let mut channels = background.iter().zip(self.colour).take(3);
            channels.all(|(a, b)| (a - b).abs() < LEAST_CONTRAST)
        })
    }
}

fn colour(value: &str) -> Option<Rgba> {
    Some(csscolorparser::parse(value).ok()?.to_array())
}

/// `#000 no-repeat` gives black, `url(a.png)` no colour that can be told, and `transparent` the
/// inherited one.
fn background(css: &Cascade, inherited: Option<Rgba>) -> Option<Rgba> {
    let Some(value) = css.get(&["background", "background-color", "background-image"]) else {
        return inherited;
    };
    if value.contains("url(") || value.contains("gradient(") || value.contains("var(") {
        return None;
    }

    match colour(value).or_else(|| value.split(' ').find_map(colour)) {
        Some(own @ [.., opacity]) if opacity > 0.5 => Some(own),
        _ => inherited,
    }
}

/// `font-size: 1px` and `font: 0/0 a` are tiny, and so is `font-size: 2em` within either.
fn is_tiny(css: &Cascade, is_parent_tiny: bool) -> bool {
    let in_shorthand = || {
        let mut parts = css.get(&["font"])?.split([' ', '/']);
        parts.find(|part| *part == "0" || part.ends_with("px"))
    };
    let Some(size) = css.get(&["font-size"]).or_else(in_shorthand) else {
        return is_parent_tiny;
    };

    let is_relative = size.ends_with('%') || size.ends_with("em") && !size.ends_with("rem");
    match pixels(size) {
        Some(pixels) => pixels < SMALLEST_FONT || is_relative && is_parent_tiny,
        None => is_parent_tiny,
    }
}

fn why_subtree_hidden(element: ElementRef, css: &Cascade) -> Option<&'static str> {
    if css.get(&["display"]) == Some("none") {
        Some("it is not displayed")
    } else if is_transparent(css) {
        Some("it is transparent")
    } else if is_clipped(css) {
        Some("it is clipped")
    } else if is_struck_out(element, css) {
        Some("it is struck out")
    } else if is_off_page(css) {
        Some("it is off the page")
    } else {
        None
    }
}

/// As with `opacity: 0.05`.
fn is_transparent(css: &Cascade) -> bool {
    css.get(&["opacity"])
        .and_then(|opacity| opacity.trim_end_matches('%').parse::<f32>().ok())
        .is_some_and(|opacity| opacity < LEAST_OPACITY)
}

/// As with `clip: rect(0 0 0 0)`, or `max-height: 0; overflow: hidden`.
fn is_clipped(css: &Cascade) -> bool {
    let has_empty_clip = css
        .get(&["clip", "clip-path", "transform"])
        .is_some_and(|shape| EMPTY_CLIPS.iter().any(|start| shape.starts_with(start)));

    let is_nil = |names| css.length(names).is_some_and(|size| size <= 1.0);
    let has_no_room = is_nil(&["height", "max-height"]) || is_nil(&["width", "max-width"]);

    has_empty_clip || has_no_room && css.get(&["overflow"]) == Some("hidden")
}

/// As with `<del>`, or `text-decoration: line-through`.
fn is_struck_out(element: ElementRef, css: &Cascade) -> bool {
    matches!(element.value().name(), "s" | "del" | "strike")
        || css
            .get(&["text-decoration", "text-decoration-line"])
            .is_some_and(|decoration| decoration.contains("line-through"))
}

/// As with `left: -9999px`. `margin-left: -20px` only nudges.
fn is_off_page(css: &Cascade) -> bool {
    let is_far_back = |name| css.length(&[name]).is_some_and(|offset| offset <= -500.0);
    let offsets = ["left", "top", "text-indent", "margin-left", "margin-top"];

    offsets.into_iter().any(is_far_back)
        || css
            .length(&["right"])
            .is_some_and(|offset| offset >= 3000.0)
}

/// `display: flex` puts all the children in one row, and a grid as many as it has tracks.
fn columns(css: &Cascade) -> Option<usize> {
    match css.get(&["display"])?.trim_start_matches("inline-") {
        "flex" => {
            let direction = css.get(&["flex-direction", "flex-flow"]).unwrap_or("row");
            (!direction.starts_with("column")).then_some(usize::MAX)
        }
        "table-row" => Some(usize::MAX),
        "grid" => Some(css.get(&["grid-template-columns"]).map_or(1, tracks)),
        _ => None,
    }
}

/// `1fr 2fr` gives 2, `repeat(3, 1fr)` gives 3, and `repeat(auto-fit, 9em)` any number.
fn tracks(template: &str) -> usize {
    let count = match template.strip_prefix("repeat(") {
        Some(arguments) => {
            let times = arguments.split(',').next().unwrap_or_default();
            times.trim().parse().unwrap_or(usize::MAX)
        }
        None => template.replace(", ", ",").split_whitespace().count(),
    };
    count.max(1)
}
