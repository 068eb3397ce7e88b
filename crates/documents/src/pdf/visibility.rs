//! Whether a person sees a letter of a page, as far as the order of drawing tells.

use std::ops::Range;

use hayro::kurbo::Point;

use super::{
    bands::Bands,
    drawing::{Clip, Drawing, Fill, Letter, Outline, Rgb, contrast},
};
use crate::budget::Budget;

/// In points.
const SMALLEST_FONT: f64 = 2.5;
/// In any one of red, green and blue, from 0 to 1.
pub(super) const LEAST_CONTRAST: f32 = 0.08;
const WHITE: Rgb = [1.0; 3];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sight {
    Seen,
    /// Only the rendered page can tell, as for a letter on a picture.
    InDoubt,
    Hidden(&'static str),
}

/// What lies under and over one point of a mark.
pub(super) struct Surroundings {
    /// `None` if it cannot be told.
    pub background: Option<Rgb>,
    /// How much of the mark shows through the solid fills over it.
    pub showing: f32,
    /// Whether something else lies over it, such as a picture with a mask.
    pub is_veiled: bool,
}

pub(super) struct Visibility<'a> {
    pub drawing: &'a Drawing,
    /// Of comparisons. Once it is spent, the answers mean nothing.
    pub budget: &'a Budget,
    fills: Bands,
}

impl<'a> Visibility<'a> {
    pub(super) fn of(drawing: &'a Drawing, budget: &'a Budget) -> Self {
        let bounds = drawing.fills.iter().map(|fill| fill.bounds);
        Self {
            drawing,
            budget,
            fills: Bands::of(drawing.page_box, bounds),
        }
    }

    /// White on a black box is seen; white on the bare page "has the colour of its background";
    /// black under a box that is drawn later "is covered"; anything on a picture is in doubt.
    pub(super) fn of_letter(&self, letter: &Letter) -> Sight {
        let centre = letter.centre();
        if letter.opacity < LEAST_CONTRAST {
            return Sight::Hidden("it is transparent");
        } else if !self.drawing.page_box.contains(centre) {
            return Sight::Hidden("it is off the page");
        } else if !self.is_within(letter.clip, centre) {
            return Sight::Hidden("it is clipped");
        } else if is_tiny(letter) {
            return Sight::Hidden("it is too small to read");
        }

        let around = self.surroundings(centre, letter.fills_before..letter.fills_before);
        let opacity = letter.opacity * around.showing;
        if opacity < LEAST_CONTRAST {
            return Sight::Hidden("it is covered");
        }
        let (Some(colour), Some(background)) = (letter.colour, around.background) else {
            return Sight::InDoubt;
        };

        if contrast(colour, background) * opacity < LEAST_CONTRAST {
            Sight::Hidden("it has the colour of its background")
        } else if around.is_veiled || !self.is_whole(letter, colour) {
            Sight::InDoubt
        } else {
            Sight::Seen
        }
    }

    /// Whether the letter is in sight above and below its centre too.
    fn is_whole(&self, letter: &Letter, colour: Rgb) -> bool {
        [0.15, 0.55].into_iter().all(|up| {
            let point = letter.point(0.5, up);
            let around = self.surroundings(point, letter.fills_before..letter.fills_before);
            let contrast = around.background.map_or(0.0, |own| contrast(colour, own));
            self.is_within(letter.clip, point)
                && !around.is_veiled
                && contrast * around.showing >= LEAST_CONTRAST
        })
    }

    /// `own_fills` is where the mark comes among the fills.
    pub(super) fn surroundings(&self, point: Point, own_fills: Range<usize>) -> Surroundings {
        let mut around = Surroundings {
            background: Some(WHITE),
            showing: 1.0,
            is_veiled: false,
        };
        let band = self.fills.at(point.y);
        if !self.budget.spend(band.len()) {
            return around;
        }

        for &order in band {
            let order = order as usize;
            let Some(fill) = self.drawing.fills.get(order) else {
                continue;
            };
            if own_fills.contains(&order) || !self.covers(fill, point) {
                continue;
            }

            if order < own_fills.start {
                around.background = paint(around.background, fill);
            } else if fill.is_solid {
                around.showing *= 1.0 - fill.opacity;
            } else {
                around.is_veiled = true;
            }
        }
        around
    }

    pub(super) fn is_within(&self, clip: Clip, point: Point) -> bool {
        if !clip.bounds.inflate(0.5, 0.5).contains(point) {
            return false;
        }

        let mut next = clip.outline;
        while let Some((outline, outer)) = next.and_then(|at| self.drawing.clip_outlines.get(at)) {
            if !self.is_inside(outline, point) {
                return false;
            }
            next = *outer;
        }
        true
    }

    fn covers(&self, fill: &Fill, point: Point) -> bool {
        fill.bounds.contains(point)
            && (fill.outline.as_ref()).is_none_or(|outline| self.is_inside(outline, point))
            && self.is_within(fill.clip, point)
    }

    fn is_inside(&self, outline: &Outline, point: Point) -> bool {
        self.budget.spend(4 * outline.path.elements().len()) && outline.contains(point)
    }
}

/// A font of 2 points, or one of any size that is squeezed or sheared to a line.
fn is_tiny(letter: &Letter) -> bool {
    let width = letter.advance.length();
    width < SMALLEST_FONT / 20.0 || letter.rise.cross(letter.advance).abs() < SMALLEST_FONT * width
}

/// The colour of a fill over a background, if it can be told.
fn paint(background: Option<Rgb>, fill: &Fill) -> Option<Rgb> {
    if !fill.is_solid {
        return None;
    }

    let over = fill.colour?;
    let mut mixed = if fill.opacity >= 1.0 {
        over
    } else {
        background?
    };
    for (channel, over) in mixed.iter_mut().zip(over) {
        *channel += (over - *channel) * fill.opacity;
    }
    Some(mixed)
}
