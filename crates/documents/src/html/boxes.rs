//! The styles that give an element's box its kind, its size and its place.

use gate_values::WordList;

use super::{
    css::{Length, Token, keyword},
    style::{Reader, Unknown},
};

static BLOCKS: WordList = WordList::new(include_str!("../../data/html-blocks.txt"));

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Display {
    None,
    #[default]
    Inline,
    /// An inline block or a picture: one box, within a line.
    Atomic,
    Block,
    /// A table's cell, which grows to hold what is in it.
    Cell,
    /// A table's row, a flex box or a grid, with so many children side by side.
    Columns(usize),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Position {
    #[default]
    Static,
    Relative,
    Absolute,
    Fixed,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Overflow {
    #[default]
    Visible,
    Scroll,
    Hidden,
}

/// Sides go from the top, clockwise. Pairs are across, then down. `None` is `auto`.
#[derive(Clone, Default)]
pub(super) struct BoxStyle {
    pub display: Display,
    pub position: Position,
    /// 0 for the left and 1 for the right.
    pub float: Option<f32>,
    pub z_index: Option<i32>,
    pub inset: [Option<Length>; 4],
    pub margin: [Option<Length>; 4],
    /// With the border, in pixels.
    pub padding: [f32; 4],
    pub has_border: bool,
    pub size: [Option<Length>; 2],
    pub max_size: [Option<Length>; 2],
    pub min_height: Option<Length>,
    pub overflow: [Overflow; 2],
    pub translation: [Length; 2],
    /// By which its text grows or shrinks.
    pub scale: f32,
    pub is_transformed: bool,
}

impl BoxStyle {
    pub(super) fn read(tag: &str, css: &Reader) -> Result<Self, Unknown> {
        let mut style = Self {
            display: display(tag, css)?,
            position: match css.keyword("position")? {
                None | Some("static" | "sticky" | "-webkit-sticky") => Position::Static,
                Some("relative") => Position::Relative,
                Some("absolute") => Position::Absolute,
                Some("fixed") => Position::Fixed,
                Some(_) => return Err(Unknown),
            },
            float: match css.keyword("float")? {
                Some("left" | "inline-start") => Some(0.0),
                Some("right" | "inline-end") => Some(1.0),
                _ => None,
            },
            z_index: match css.single("z-index")? {
                Some(Token::Word(_)) | None => None,
                Some(_) => Some(css.pixels("z-index")? as i32),
            },
            inset: css.lengths(["top", "right", "bottom", "left"])?,
            size: css.lengths(["width", "height"])?,
            max_size: css.lengths(["max-width", "max-height"])?,
            min_height: css.length("min-height")?,
            overflow: overflow(css)?,
            scale: 1.0,
            ..Self::default()
        };

        let margins = ["margin-top", "margin-right", "margin-bottom", "margin-left"];
        for (own, name) in style.margin.iter_mut().zip(margins) {
            let is_auto = keyword(css.list(name)) == Some("auto");
            *own = css.length(name)?.or((!is_auto).then(Length::default));
        }
        style.read_padding(css)?;
        style.read_transforms(css)?;

        // Rows of no height lie on top of each other.
        for token in ["grid-template-rows", "grid-auto-rows"]
            .into_iter()
            .flat_map(|name| css.list(name))
        {
            let is_share =
                matches!(token, Token::Number(share, unit) if unit == "fr" && *share >= 1.0);
            if !is_share && Length::parse(token, css.fonts).is_some_and(|own| own.of(100.0) < 8.0)
                || matches!(token, Token::Number(0.0, _))
            {
                return Err(Unknown);
            }
        }
        Ok(style)
    }

    pub(super) fn is_out_of_flow(&self) -> bool {
        matches!(self.position, Position::Absolute | Position::Fixed)
    }

    fn read_padding(&mut self, css: &Reader) -> Result<(), Unknown> {
        let names = [
            ["padding-top", "border-top-width"],
            ["padding-right", "border-right-width"],
            ["padding-bottom", "border-bottom-width"],
            ["padding-left", "border-left-width"],
        ];
        for (own, [padding, border]) in self.padding.iter_mut().zip(names) {
            let border = match keyword(css.list(border)) {
                Some(_) => 2.0,
                None => css.pixels(border)?,
            };
            self.has_border |= border > 0.0;
            *own = css.pixels(padding)?.max(0.0) + border.max(0.0);
        }
        Ok(())
    }

    fn read_transforms(&mut self, css: &Reader) -> Result<(), Unknown> {
        for name in ["translate", "scale", "zoom"] {
            let arguments = css.list(name);
            if !arguments.is_empty() && !matches!(keyword(arguments), Some("none" | "normal")) {
                self.transform(name, arguments, css)?;
            }
        }
        for token in css.list("transform") {
            match token {
                Token::Function(name, arguments) => self.transform(name, arguments, css)?,
                _ if token.word() == Some("none") => {}
                _ => return Err(Unknown),
            }
        }
        Ok(())
    }

    /// Text may be moved, scaled, and turned by up to a right angle. Mirrored or upside down, it
    /// reads as something else.
    fn transform(&mut self, name: &str, arguments: &[Token], css: &Reader) -> Result<(), Unknown> {
        self.is_transformed |= name != "zoom";
        if let ("rotate", [Token::Number(angle, unit)]) = (name, arguments) {
            let is_upright = *angle == 0.0 || unit == "deg" && angle.abs() <= 90.0;
            return is_upright.then_some(()).ok_or(Unknown);
        }

        let arguments = arguments.iter().filter(|own| **own != Token::Sign(','));
        let lengths = arguments.map(|own| Length::parse(own, css.fonts).ok_or(Unknown));
        let lengths = lengths.collect::<Result<Vec<_>, _>>()?;
        let none = Length::default();
        let (factors, moves) = match (name, lengths.as_slice()) {
            ("translate" | "translatex", &[x]) => ([1.0; 2], [x, none]),
            ("translatey", &[y]) => ([1.0; 2], [none, y]),
            ("translatez", [_]) => ([1.0; 2], [none; 2]),
            ("translate" | "translate3d", &[x, y, ..]) => ([1.0; 2], [x, y]),
            ("scale" | "zoom", [both]) => ([both.of(1.0); 2], [none; 2]),
            ("scalex" | "scaley", [one]) => ([one.of(1.0), 1.0], [none; 2]),
            ("scale", [x, y]) => ([x.of(1.0), y.of(1.0)], [none; 2]),
            ("matrix", &[a, b, c, d, x, y]) if b == none && c == none => {
                ([a.pixels, d.pixels], [x, y])
            }
            _ => return Err(Unknown),
        };

        let [across, down] = factors;
        if across.max(down) > 2.0 {
            return Err(Unknown);
        }
        self.scale *= across.min(down).max(0.0);
        for (own, added) in self.translation.iter_mut().zip(moves) {
            own.pixels += added.pixels;
            own.share += added.share;
        }
        Ok(())
    }
}

pub(super) fn is_block_tag(tag: &str) -> bool {
    BLOCKS.contains(tag)
}

/// Whether it shows something other than its children.
pub(super) fn is_picture_tag(tag: &str) -> bool {
    matches!(
        tag,
        "img" | "svg" | "canvas" | "video" | "iframe" | "object" | "embed" | "input"
    )
}

pub(super) fn default_display(tag: &str) -> Display {
    match tag {
        "tr" => Display::Columns(usize::MAX),
        "td" | "th" => Display::Cell,
        "button" | "select" | "textarea" => Display::Atomic,
        _ if is_picture_tag(tag) => Display::Atomic,
        _ if is_block_tag(tag) => Display::Block,
        _ => Display::Inline,
    }
}

fn display(tag: &str, css: &Reader) -> Result<Display, Unknown> {
    let is_column = (css.list("flex-direction").iter())
        .any(|own| own.word().is_some_and(|word| word.starts_with("column")));
    let Some(display) = css.keyword("display")? else {
        return Ok(default_display(tag));
    };

    Ok(match display {
        "none" | "table-column" | "table-column-group" => Display::None,
        "inline" if is_picture_tag(tag) => Display::Atomic,
        "inline" | "contents" => Display::Inline,
        "inline-block" | "inline-table" => Display::Atomic,
        "block" | "list-item" | "flow-root" | "table" | "table-caption" | "table-row-group"
        | "table-header-group" | "table-footer-group" | "-webkit-box" => Display::Block,
        "table-cell" => Display::Cell,
        "flex" | "inline-flex" | "-webkit-flex" if is_column => Display::Block,
        "flex" | "inline-flex" | "-webkit-flex" | "table-row" => Display::Columns(usize::MAX),
        "grid" | "inline-grid" => {
            Display::Columns(tracks(css.list("grid-template-columns")).max(1))
        }
        _ => return Err(Unknown),
    })
}

/// `1fr 2fr` gives 2, `repeat(3, 1fr)` gives 3, and `repeat(auto-fit, 9em)` any number.
fn tracks(template: &[Token]) -> usize {
    let counts = template.iter().map(|token| match token {
        Token::Function(name, arguments) if name == "repeat" => match arguments.as_slice() {
            [Token::Number(times, _), _, repeated @ ..] => {
                (*times as usize).saturating_mul(repeated.len())
            }
            _ => usize::MAX,
        },
        Token::Other => 0,
        _ => 1,
    });
    counts.fold(0, usize::saturating_add)
}

/// What is limited one way can be scrolled the other.
fn overflow(css: &Reader) -> Result<[Overflow; 2], Unknown> {
    let mut both = [Overflow::Visible; 2];
    for (own, name) in both.iter_mut().zip(["overflow-x", "overflow-y"]) {
        *own = match css.keyword(name)? {
            None | Some("visible") => Overflow::Visible,
            Some("auto" | "scroll" | "overlay") => Overflow::Scroll,
            Some("hidden" | "clip") => Overflow::Hidden,
            Some(_) => return Err(Unknown),
        };
    }
    if both != [Overflow::Visible; 2] {
        for own in both.iter_mut().filter(|own| **own == Overflow::Visible) {
            *own = Overflow::Scroll;
        }
    }
    Ok(both)
}
