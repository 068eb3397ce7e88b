//! As much of an element's computed style as tells whether its text can be seen.

use std::rc::Rc;

use super::{
    boxes::{self, BoxStyle, Display},
    css::{self, Length, Rgba, Token, Values, WINDOW, colour, keyword},
    paint::{Backdrop, Paint},
};

pub(super) const NOT_DISPLAYED: &str = "it is not displayed";
pub(super) const BLENDS_IN: &str = "it has the colour of its background";
pub(super) const CLIPPED: &str = "it is clipped";
pub(super) const UNKNOWN: &str =
    "it has a style whose effect is not known; print the page to a PDF, and check that";

const LEAST_OPACITY: f32 = 0.1;
/// In pixels.
const SMALLEST_FONT: f32 = 5.0;
const MEDIUM_FONT: f32 = 16.0;

/// A property or a value whose effect is not known.
pub(super) struct Unknown;

#[derive(Clone)]
pub(super) struct Style {
    colour: Rgba,
    /// Takes the colour's place in letters.
    fill_colour: Option<Rgba>,
    pub backdrop: Rc<Backdrop>,
    /// With that of its ancestors, as `scale` is.
    pub opacity: f32,
    scale: f32,
    pub font_size: f32,
    root_font_size: f32,
    /// Its share is of the font's size.
    line_height: Length,
    pub indent: Length,
    /// From 0 for the left to 1 for the right.
    pub alignment: f32,
    pub wraps: bool,
    pub keeps_lines: bool,
    is_invisible: bool,
    /// Why the element is hidden with all that is in it, whatever a descendant declares.
    subtree_hidden: Option<&'static str>,
    /// These two are not inherited.
    pub own: BoxStyle,
    pub paint: Paint,
}

impl Style {
    /// Black on white.
    pub(super) fn initial() -> Self {
        Self {
            colour: [0.0, 0.0, 0.0, 1.0],
            fill_colour: None,
            backdrop: Rc::new(Backdrop::white()),
            opacity: 1.0,
            scale: 1.0,
            font_size: MEDIUM_FONT,
            root_font_size: MEDIUM_FONT,
            line_height: NORMAL_LINE,
            indent: Length::default(),
            alignment: 0.0,
            wraps: true,
            keeps_lines: false,
            is_invisible: false,
            subtree_hidden: None,
            own: BoxStyle::default(),
            paint: Paint::default(),
        }
    }

    /// The style of an element that inherits this one.
    pub(super) fn for_child(&self, tag: &str, values: &Values) -> Self {
        let mut style = self.clone();
        style.paint = Paint::default();
        style.own = BoxStyle {
            display: boxes::default_display(tag),
            margin: [Some(Length::default()); 4],
            ..BoxStyle::default()
        };

        let is_known = style.apply(tag, values).is_ok()
            && values
                .iter()
                .all(|(name, value)| css::is_understood(name, value))
            && !matches!(tag, "svg" | "math" | "marquee");
        if values.get("display").and_then(keyword) == Some("none") {
            style.own.display = Display::None;
        }
        if style.own.display == Display::None {
            style.hide(NOT_DISPLAYED);
        } else if !is_known {
            style.hide(UNKNOWN);
        }
        style
    }

    pub(super) fn hide(&mut self, reason: &'static str) {
        self.subtree_hidden.get_or_insert(reason);
    }

    pub(super) fn why_hidden(&self) -> Option<&'static str> {
        let ink @ [.., opacity] = self.ink();
        if self.subtree_hidden.is_some() {
            self.subtree_hidden
        } else if self.is_invisible {
            Some(NOT_DISPLAYED)
        } else if self.font_size * self.scale < SMALLEST_FONT {
            Some("it is too small to read")
        } else if opacity < LEAST_OPACITY {
            Some("it is transparent")
        } else if self.backdrop.hides(ink) {
            Some(BLENDS_IN)
        } else if !self.backdrop.is_known() {
            Some("it is on a picture; print the page to a PDF, and check that")
        } else {
            None
        }
    }

    /// Whether its background and its border are drawn.
    pub(super) fn is_painted(&self) -> bool {
        !self.is_invisible && self.subtree_hidden != Some(CLIPPED)
    }

    /// What its letters are drawn in.
    pub(super) fn ink(&self) -> Rgba {
        let [red, green, blue, opacity] = self.fill_colour.unwrap_or(self.colour);
        [red, green, blue, opacity * self.opacity]
    }

    pub(super) fn line_height(&self) -> f32 {
        self.line_height.of(self.font_size).max(0.0)
    }

    fn apply(&mut self, tag: &str, values: &Values) -> Result<(), Unknown> {
        let mut css = Reader {
            values,
            fonts: [self.font_size, self.root_font_size],
        };
        self.font_size = font_size(&css, self.font_size)?;
        if tag == "html" {
            self.root_font_size = self.font_size;
        }
        css.fonts = [self.font_size, self.root_font_size];

        self.own = BoxStyle::read(tag, &css)?;
        self.scale *= self.own.scale;
        self.apply_colours(&css)?;
        self.apply_lines(&css)?;
        self.apply_concealment(&css)
    }

    fn apply_colours(&mut self, css: &Reader) -> Result<(), Unknown> {
        if let Some(token) = css.single("color")? {
            self.colour = colour(token, self.colour).ok_or(Unknown)?;
        }
        if let Some(token) = css.single("text-fill-color")? {
            let own = colour(token, self.colour).ok_or(Unknown)?;
            self.fill_colour = (token.word() != Some("currentcolor")).then_some(own);
        }
        if let Some(token) = css.single("opacity")? {
            let opacity = Length::parse(token, css.fonts).ok_or(Unknown)?;
            self.opacity *= opacity.of(1.0).clamp(0.0, 1.0);
        }
        match css.keyword("visibility")? {
            Some("visible") => self.is_invisible = false,
            Some("hidden" | "collapse") => self.is_invisible = true,
            Some(_) => return Err(Unknown),
            None => {}
        }

        let mut backdrop = Backdrop::clone(&self.backdrop);
        self.paint = Paint::apply(css, self.colour, &mut backdrop)?;
        let has_box = !self.is_invisible && css.keyword("display")? != Some("contents");
        if self.paint.opacity > 0.0 && has_box {
            self.backdrop = Rc::new(backdrop);
        }
        Ok(())
    }

    fn apply_lines(&mut self, css: &Reader) -> Result<(), Unknown> {
        self.line_height = match css.single("line-height")? {
            None => self.line_height,
            Some(Token::Word(_)) => NORMAL_LINE,
            Some(Token::Number(share, unit)) if unit.is_empty() => Length {
                pixels: 0.0,
                share: *share,
            },
            Some(token) => {
                let length = Length::parse(token, css.fonts).ok_or(Unknown)?;
                Length::pixels(length.of(self.font_size))
            }
        };
        self.indent = css.length("text-indent")?.unwrap_or(self.indent);

        if let Some(side) = keyword(css.list("text-align")) {
            self.alignment = match side.trim_start_matches("-webkit-") {
                "center" => 0.5,
                "right" | "end" => 1.0,
                _ => 0.0,
            };
        }
        if let Some(spaces) = keyword(css.list("white-space")) {
            self.wraps = !matches!(spaces, "nowrap" | "pre");
            self.keeps_lines = spaces.starts_with("pre");
        }

        // Letters that are pushed together or far apart no longer read as a word.
        for name in ["letter-spacing", "word-spacing"] {
            let spacing = css.pixels(name)?;
            if spacing != 0.0 && !(-0.2..=2.0).contains(&(spacing / self.font_size)) {
                return Err(Unknown);
            }
        }
        Ok(())
    }

    fn apply_concealment(&mut self, css: &Reader) -> Result<(), Unknown> {
        let lines = css.list("text-decoration-line");
        if lines.iter().any(|own| own.word() == Some("line-through")) {
            self.hide("it is struck out");
        }
        // Outlook's own way.
        if keyword(css.list("mso-hide")) == Some("all") {
            self.hide(NOT_DISPLAYED);
        }
        for name in ["clip", "clip-path"] {
            let shape = css.list(name);
            if !shape.is_empty() && !matches!(keyword(shape), Some("auto" | "none")) {
                self.hide(CLIPPED);
            }
        }

        // A thick underline is a bar over the text.
        let thickness = css.length("text-decoration-thickness")?.unwrap_or_default();
        if thickness.of(self.font_size) > 0.3 * self.font_size {
            return Err(Unknown);
        }
        Ok(())
    }
}

const NORMAL_LINE: Length = Length {
    pixels: 0.0,
    share: 1.15,
};

fn font_size(css: &Reader, inherited: f32) -> Result<f32, Unknown> {
    let Some(token) = css.single("font-size")? else {
        return Ok(inherited);
    };
    let size = match token.word() {
        Some("xx-small") => 9.0,
        Some("x-small") => 10.0,
        Some("small") => 13.0,
        Some("medium") => MEDIUM_FONT,
        Some("large") => 18.0,
        Some("x-large") => 24.0,
        Some("xx-large") => 32.0,
        Some("xxx-large") => 48.0,
        Some("smaller") => inherited / 1.2,
        Some("larger") => inherited * 1.2,
        _ => Length::parse(token, css.fonts)
            .ok_or(Unknown)?
            .of(inherited),
    };
    Ok(size.clamp(0.0, 10_000.0))
}

/// Reads an element's values by their types.
pub(super) struct Reader<'a> {
    values: &'a Values<'a>,
    /// The sizes of its font and of the page's.
    pub fonts: [f32; 2],
}

impl Reader<'_> {
    pub(super) fn list(&self, name: &str) -> &[Token] {
        self.values.get(name).unwrap_or_default()
    }

    pub(super) fn single(&self, name: &str) -> Result<Option<&Token>, Unknown> {
        match self.list(name) {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            _ => Err(Unknown),
        }
    }

    pub(super) fn keyword(&self, name: &str) -> Result<Option<&str>, Unknown> {
        let token = self.single(name)?;
        token.map(|token| token.word().ok_or(Unknown)).transpose()
    }

    /// `None` if the browser chooses it.
    pub(super) fn length(&self, name: &str) -> Result<Option<Length>, Unknown> {
        let Some(token) = self.single(name)? else {
            return Ok(None);
        };
        match token.word() {
            Some("auto" | "none" | "normal" | "from-font") => Ok(None),
            Some(word) if word.ends_with("-content") || word.ends_with("-available") => Ok(None),
            _ => Length::parse(token, self.fonts).map(Some).ok_or(Unknown),
        }
    }

    pub(super) fn lengths<const N: usize>(
        &self,
        names: [&str; N],
    ) -> Result<[Option<Length>; N], Unknown> {
        let mut lengths = [None; N];
        for (length, name) in lengths.iter_mut().zip(names) {
            *length = self.length(name)?;
        }
        Ok(lengths)
    }

    /// 0 if it has none. A percentage is of half the window.
    pub(super) fn pixels(&self, name: &str) -> Result<f32, Unknown> {
        let [width, _] = WINDOW;
        Ok(self.length(name)?.map_or(0.0, |own| own.of(width / 2.0)))
    }
}
