//! Looks at the rendered letters of the words that are in doubt.

use hayro::{
    kurbo::{Affine, BezPath, Rect, Shape},
    vello_cpu::{Pixmap, RenderContext, color::palette::css::BLACK},
};

use super::{
    drawing::Letter,
    render::{self, Renderer},
    visibility::{LEAST_CONTRAST, Sight},
    words::Run,
};

/// Pixels to a point.
const SCALE: f64 = 2.0;
/// In pixels.
const LONGEST_SIDE: f64 = 2400.0;
/// How closely the pixels around a letter must follow its shape, from 0 to 1.
const LEAST_LIKENESS: f32 = 0.5;

/// Decides each word that is in doubt. Only the part of the page that holds them is rendered.
pub(super) fn settle(runs: &mut [Run], page_box: Rect, renderer: &Renderer) {
    let doubtful = Vec::from_iter(runs.iter_mut().filter(|run| run.sight == Sight::InDoubt));
    let bounds = doubtful.iter().map(|run| run.bounds);
    let Some(area) = bounds.reduce(|a, b| a.union(b)) else {
        return;
    };

    let area = area.inflate(2.0, 2.0).intersect(page_box).expand();
    let scale = SCALE.min(LONGEST_SIDE / area.size().max_side());
    let Some(pixels) = renderer.area(area, scale) else {
        for run in doubtful {
            run.sight =
                Sight::Hidden("it lies in more pictures than can be looked at; split the file");
        }
        return;
    };

    let to_pixels = Affine::scale(scale) * Affine::translate(-area.origin().to_vec2());
    let mut context = RenderContext::new(pixels.width(), pixels.height());
    context.set_paint(BLACK);
    let mut boxes = Vec::new();
    for letter in doubtful.iter().flat_map(|run| run.letters) {
        let shape = shape(letter, to_pixels);
        if shape.is_empty() {
            boxes.push(to_pixels.transform_rect_bbox(letter.bounds()));
        } else {
            context.fill_path(&shape);
            boxes.push(shape.bounding_box().inflate(1.0, 1.0));
        }
    }
    let comparison = Comparison {
        shapes: render::rasterize(context),
        pixels,
    };

    let mut boxes = boxes.into_iter();
    for run in doubtful {
        let own_boxes = Vec::from_iter(boxes.by_ref().take(run.letters.len()));
        let is_seen = |&area: &Rect| renderer.afford(area) && comparison.shows_letter(area);
        run.sight = if own_boxes.iter().all(is_seen) {
            Sight::Seen
        } else {
            Sight::Hidden("it does not stand out from what is drawn under or over it")
        };
    }
}

/// Empty if the font does not give it.
fn shape(letter: &Letter, to_pixels: Affine) -> BezPath {
    match &letter.glyph.outline {
        Some(glyph) => to_pixels * letter.transform() * glyph.outline(),
        None => BezPath::new(),
    }
}

/// A part of a page, and the shapes of its letters alone.
struct Comparison {
    pixels: Pixmap,
    shapes: Pixmap,
}

impl Comparison {
    /// Whether in red, green or blue the pixels follow the letter's shape, with enough contrast. A
    /// letter of no known shape only needs the contrast.
    fn shows_letter(&self, area: Rect) -> bool {
        let width = usize::from(self.pixels.width());
        let area = area.expand();
        let columns = (area.x0 as usize).min(width)..(area.x1 as usize).min(width);
        let rows = (self.pixels.data().chunks(width.max(1)))
            .zip(self.shapes.data().chunks(width.max(1)))
            .take(area.y1 as usize)
            .skip(area.y0 as usize);

        let mut channels = [Regression::default(); 3];
        for (pixels, shapes) in rows {
            let pixels = pixels.get(columns.clone()).unwrap_or_default();
            let shapes = shapes.get(columns.clone()).unwrap_or_default();
            for (pixel, shape) in pixels.iter().zip(shapes) {
                for (channel, value) in channels.iter_mut().zip([pixel.r, pixel.g, pixel.b]) {
                    channel.add(shape.a, value);
                }
            }
        }
        channels.iter().any(Regression::is_legible)
    }
}

/// The sums that relate a pixel's value, `y`, to how much of it the letter covers, `x`.
#[derive(Clone, Copy, Default)]
struct Regression {
    count: u64,
    x: u64,
    y: u64,
    xx: u64,
    xy: u64,
    yy: u64,
}

impl Regression {
    fn add(&mut self, x: u8, y: u8) {
        let x = u64::from(x);
        let y = u64::from(y);
        self.count += 1;
        self.x += x;
        self.y += y;
        self.xx += x * x;
        self.xy += x * y;
        self.yy += y * y;
    }

    fn is_legible(&self) -> bool {
        let mean = |sum: u64| sum as f64 / self.count as f64;
        let covariance = |both, a, b| (mean(both) - mean(a) * mean(b)) as f32;
        let x_variance = covariance(self.xx, self.x, self.x);
        let y_variance = covariance(self.yy, self.y, self.y);
        if x_variance < 1.0 {
            return y_variance.sqrt() / 255.0 >= LEAST_CONTRAST / 2.0;
        }

        let shared = covariance(self.xy, self.x, self.y).abs();
        shared / x_variance >= LEAST_CONTRAST
            && shared / (x_variance * y_variance).sqrt() >= LEAST_LIKENESS
    }
}
