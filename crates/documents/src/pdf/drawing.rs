//! All that a page draws, in order.

use std::{ops::Range, rc::Rc};

use hayro::{
    hayro_interpret::{FillRule, font::OutlineGlyph, hayro_cmap::BfString},
    kurbo::{Affine, BezPath, Line, Point, Rect, Shape, Vec2},
};

/// Glyphs are measured in thousandths of the font's size.
pub(super) const EM: f64 = 1000.0;

/// Red, green and blue, from 0 to 1.
pub(super) type Rgb = [f32; 3];

#[derive(Default)]
pub(super) struct Drawing {
    pub page_box: Rect,
    pub letters: Vec<Letter>,
    pub fills: Vec<Fill>,
    pub rules: Vec<Rule>,
    pub pictures: Vec<Rect>,
    /// The clipping paths that are not rectangles, each with the one that it lies within.
    pub clip_outlines: Vec<(Outline, Option<usize>)>,
}

#[derive(Clone)]
pub(super) struct Glyph {
    pub text: BfString,
    pub width: f64,
    /// `None` in a Type 3 font.
    pub outline: Option<OutlineGlyph>,
    /// Whether the file contradicts its text.
    pub is_misnamed: bool,
}

pub(super) struct Letter {
    pub glyph: Rc<Glyph>,
    pub origin: Point,
    pub advance: Vec2,
    /// From the baseline up, by the font's size.
    pub rise: Vec2,
    /// `None` if it is painted with a pattern, through a mask or by blending.
    pub colour: Option<Rgb>,
    pub opacity: f32,
    pub clip: Clip,
    /// How many fills were drawn before it.
    pub fills_before: usize,
}

impl Letter {
    /// `across` is a share of its width, and `up` of the font's size.
    pub(super) fn point(&self, across: f64, up: f64) -> Point {
        self.origin + self.advance * across + self.rise * up
    }

    pub(super) fn centre(&self) -> Point {
        self.point(0.5, 0.35)
    }

    pub(super) fn bounds(&self) -> Rect {
        let diagonal = Rect::from_points(self.point(0.0, -0.2), self.point(1.0, 0.8));
        let other_diagonal = Rect::from_points(self.point(0.0, 0.8), self.point(1.0, -0.2));
        diagonal.union(other_diagonal)
    }

    /// From its glyph to the page.
    pub(super) fn transform(&self) -> Affine {
        let x = self.advance / self.glyph.width;
        let y = self.rise / EM;
        Affine::new([x.x, x.y, y.x, y.y, self.origin.x, self.origin.y])
    }

    pub(super) fn is_space(&self) -> bool {
        match &self.glyph.text {
            BfString::Char(only) => only.is_whitespace(),
            BfString::String(text) => text.trim().is_empty(),
        }
    }
}

pub(super) struct Fill {
    /// Within its clip.
    pub bounds: Rect,
    /// `None` if it fills its bounds.
    pub outline: Option<Outline>,
    pub clip: Clip,
    /// `None` for a picture or a pattern.
    pub colour: Option<Rgb>,
    pub opacity: f32,
    /// Whether nothing but its opacity lets what is under it show.
    pub is_solid: bool,
}

/// A thin line, which may underline a word, border it or strike it out.
pub(super) struct Rule {
    pub line: Line,
    /// `None` if it cannot be told.
    pub colour: Option<Rgb>,
    pub opacity: f32,
    pub clip: Clip,
    /// Where it comes among the fills. It is one itself if it is thick enough.
    pub own_fills: Range<usize>,
    pub letters_before: usize,
}

pub(super) struct Outline {
    pub path: BezPath,
    pub rule: FillRule,
}

impl Outline {
    pub(super) fn contains(&self, point: Point) -> bool {
        match self.rule {
            FillRule::NonZero => self.path.winding(point) != 0,
            FillRule::EvenOdd => self.path.winding(point) % 2 != 0,
        }
    }
}

/// The area that may be drawn in.
#[derive(Clone, Copy)]
pub(super) struct Clip {
    pub bounds: Rect,
    /// The innermost of its [`Drawing::clip_outlines`].
    pub outline: Option<usize>,
}

/// The largest difference in red, green or blue.
pub(super) fn contrast(a: Rgb, b: Rgb) -> f32 {
    let differences = a.iter().zip(b).map(|(a, b)| (a - b).abs());
    differences.fold(0.0, f32::max)
}
