//! Whether a person sees a letter of a page.

use hayro::{
    hayro_interpret::FillRule,
    kurbo::{Point, Rect, Shape},
};

use super::canvas::{Drawing, Fill, Letter, Rgb};

/// In points.
const SMALLEST_FONT: f64 = 2.5;
/// In any one of red, green and blue, from 0 to 1.
const LEAST_CONTRAST: f32 = 0.08;
const BANDS: usize = 128;
const WHITE: Rgb = [1.0; 3];

/// A page's fills, indexed by horizontal band, so that each letter is compared with few.
pub(super) struct Visibility<'a> {
    page_box: Rect,
    /// Each fill comes with its place in the order of drawing.
    bands: Vec<Vec<(usize, &'a Fill)>>,
}

impl<'a> Visibility<'a> {
    pub(super) fn of(drawing: &'a Drawing) -> Self {
        let page_box = drawing.page_box;
        let mut bands = vec![Vec::new(); BANDS];
        for (order, fill) in drawing.fills.iter().enumerate() {
            let first = band_at(fill.bounds.y0, page_box);
            let last = band_at(fill.bounds.y1, page_box);
            for band in bands.iter_mut().take(last + 1).skip(first) {
                band.push((order, fill));
            }
        }
        Self { page_box, bands }
    }

    /// Judged at the letter's centre. White on a black box is seen; white on the bare page "has the
    /// colour of its background"; black under a box that is drawn later "is covered".
    pub(super) fn why_hidden(&self, letter: &Letter) -> Option<&'static str> {
        let centre = letter.origin + letter.advance / 2.0 + letter.rise * 0.35;
        let (background, opacity) = self.composite(letter, centre);

        if letter.opacity < LEAST_CONTRAST {
            Some("it is transparent")
        } else if !self.page_box.contains(centre) {
            Some("it is off the page")
        } else if !letter.clip.inflate(0.5, 0.5).contains(centre) {
            Some("it is clipped")
        } else if is_tiny(letter) {
            Some("it is too small to read")
        } else if opacity < LEAST_CONTRAST {
            Some("it is covered")
        } else if contrast(letter.colour, background) * opacity < LEAST_CONTRAST {
            Some("it has the colour of its background")
        } else {
            None
        }
    }

    /// The colour under the letter, if it can be told, and how much of the letter shows through
    /// what is drawn over it.
    fn composite(&self, letter: &Letter, centre: Point) -> (Option<Rgb>, f32) {
        let mut background = Some(WHITE);
        let mut opacity = letter.opacity;

        let band = self.bands.get(band_at(centre.y, self.page_box));
        for &(order, fill) in band.into_iter().flatten() {
            if !covers(fill, centre) {
                continue;
            }
            if order < letter.fills_before {
                background = paint(background, fill);
            } else if fill.is_solid {
                opacity *= 1.0 - fill.opacity;
            }
        }
        (background, opacity)
    }
}

fn band_at(y: f64, page_box: Rect) -> usize {
    ((y / page_box.height() * BANDS as f64) as usize).min(BANDS - 1)
}

/// A font of 2 points, or one of any size that is squeezed to a line.
fn is_tiny(letter: &Letter) -> bool {
    letter.rise.length() < SMALLEST_FONT || letter.advance.length() < SMALLEST_FONT / 20.0
}

/// A colour that cannot be told is taken to stand out.
fn contrast(colour: Option<Rgb>, background: Option<Rgb>) -> f32 {
    let (Some(colour), Some(background)) = (colour, background) else {
        return 1.0;
    };
    let differences = colour.iter().zip(background).map(|(a, b)| (a - b).abs());
    differences.fold(0.0, f32::max)
}

fn covers(fill: &Fill, point: Point) -> bool {
    fill.bounds.contains(point)
        && match &fill.outline {
            None => true,
            Some((path, FillRule::NonZero)) => path.winding(point) != 0,
            Some((path, FillRule::EvenOdd)) => path.winding(point) % 2 != 0,
        }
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
