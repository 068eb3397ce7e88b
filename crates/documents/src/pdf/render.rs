//! Draws a page, for a person, for tesseract, or to see what its letters look like.

use hayro::{
    RenderCache, RenderSettings,
    hayro_interpret::{InterpreterCache, InterpreterSettings, TransformExt},
    hayro_syntax::page::Page as PdfPage,
    kurbo::{Affine, Rect},
    vello_cpu::{
        Pixmap, RasterizerSettings, RenderContext, Resources, TargetInit,
        color::{
            AlphaColor, Srgb,
            palette::css::{TRANSPARENT, WHITE},
        },
    },
};

use super::{
    drawing::Drawing,
    fonts::Fonts,
    work::{Meter, Work},
};
use crate::{Bounds, DocumentError, Line, Page, budget::Budget};

/// The longer side in pixels: A4 at 300 dpi for tesseract, which misreads decimal commas at 150.
const SCAN_SIDE: f64 = 3508.0;
const PICTURE_SIDE: f64 = 1500.0;
/// Of one page's pictures, masks and tiles, which may all be in memory at once.
const MOST_LAYER_PIXELS: f64 = 400e6;
/// Painting a pixel takes about this share of the time of decoding one.
const PAINT_COST: f64 = 0.1;

/// How many pixels may be decoded and painted for one reading of a file.
pub(super) fn budget() -> Budget {
    Budget::new(2_000_000_000, "a page has too much in it to be drawn")
}

/// Renders parts of one page.
pub(super) struct Renderer<'a, 'pdf> {
    pub page: &'pdf PdfPage<'pdf>,
    pub cache: &'a RenderCache<'pdf>,
    pub drawing: &'a Drawing,
    pub work: Work,
    pub budget: &'a Budget,
}

impl Renderer<'_, '_> {
    /// `scale` is in pixels to a point. `None` if it would take too much time or memory.
    pub(super) fn area(&self, area: Rect, scale: f64) -> Option<Pixmap> {
        let size = area.size() * scale;
        let layers = self.work.pixels as f64 + self.work.layers as f64 * size.area();
        let fills = self.drawing.fills.iter().map(|fill| fill.bounds);
        let letters = self.drawing.letters.iter().map(|letter| letter.bounds());
        let painted = fills.chain(letters).map(|own| own.intersect(area).area());
        let painted = painted.sum::<f64>() * scale * scale;

        let cost = size.area() + layers + painted * PAINT_COST;
        if layers > MOST_LAYER_PIXELS || !self.budget.spend(cost as usize) {
            return None;
        }

        let transform = Affine::scale(scale)
            * Affine::translate(-area.origin().to_vec2())
            * self.page.initial_transform(true).to_kurbo();
        let [width, height] = [size.width, size.height].map(|side| (side as u16).max(1));
        let mut context = RenderContext::new(width, height);
        // Hinting would move letters away from their shapes.
        let settings = RenderSettings {
            hinting: false,
            glyph_caching: false,
            ..RenderSettings::default()
        };
        hayro::render_into(
            self.page,
            self.cache,
            &InterpreterSettings::default(),
            &settings,
            &mut context,
            transform,
        );
        Some(rasterize_on(context, WHITE))
    }

    /// Whether the pixels of this area may be looked at.
    pub(super) fn afford(&self, pixels: Rect) -> bool {
        self.budget.spend(pixels.area() as usize)
    }
}

pub(super) fn rasterize(context: RenderContext) -> Pixmap {
    rasterize_on(context, TRANSPARENT)
}

fn rasterize_on(mut context: RenderContext, background: AlphaColor<Srgb>) -> Pixmap {
    context.flush();
    let mut pixels = Pixmap::new(context.width(), context.height());
    let settings = RasterizerSettings {
        target_init: TargetInit::Clear(background),
        ..RasterizerSettings::default()
    };
    context.render_with(&mut pixels, &mut Resources::default(), settings);
    pixels
}

/// The pixels, and how many of them make a point.
fn render(bytes: &[u8], index: usize, side: f64) -> Result<(Pixmap, f32), DocumentError> {
    let cannot = || DocumentError::Damaged(format!("page {} cannot be drawn", index + 1));
    let pdf = super::open(bytes)?;
    let page = pdf.pages().get(index).ok_or_else(cannot)?;
    let work = Meter::default().page(page)?;
    let mut fonts = Fonts::default();
    let drawing = super::interpret(page, pdf.xref(), &InterpreterCache::new(), &mut fonts).finish();

    let renderer = Renderer {
        page,
        cache: &RenderCache::new(),
        drawing: &drawing,
        work,
        budget: &budget(),
    };
    let scale = side / drawing.page_box.size().max_side();
    match renderer.area(drawing.page_box, scale) {
        Some(pixels) => Ok((pixels, scale as f32)),
        None => Err(DocumentError::Limit(
            "a page that is drawn may have 400 million pixels of pictures, masks and patterns",
        )),
    }
}

/// A PNG of the whole page.
pub(crate) fn picture(bytes: &[u8], page: usize) -> Option<Vec<u8>> {
    let (pixels, _) = render(bytes, page, PICTURE_SIDE).ok()?;
    pixels.into_png().ok()
}

/// A grey PGM of the page's pictures. Its real text is blanked, so that no misreading of it can
/// stand as evidence.
pub(crate) fn scan(bytes: &[u8], index: usize, page: &Page) -> Result<Vec<u8>, DocumentError> {
    let (pixels, scale) = render(bytes, index, SCAN_SIDE)?;
    let width = usize::from(pixels.width());
    let height = usize::from(pixels.height());

    let mut mask = Mask {
        is_kept: vec![false; width * height],
        width,
        scale,
    };
    for picture in &page.pictures {
        mask.set(*picture, true);
    }
    for word in page.lines.iter().flat_map(Line::word_bounds) {
        mask.set(word, false);
    }

    let mut pgm = format!("P5\n{width} {height}\n255\n").into_bytes();
    pgm.reserve(width * height);
    for (pixel, is_kept) in pixels.data().iter().zip(mask.is_kept) {
        let grey = (2 * u16::from(pixel.r) + 5 * u16::from(pixel.g) + u16::from(pixel.b)) / 8;
        pgm.push(if is_kept { grey as u8 } else { u8::MAX });
    }
    Ok(pgm)
}

/// Which pixels of a page go into its scan, row by row.
struct Mask {
    is_kept: Vec<bool>,
    width: usize,
    scale: f32,
}

impl Mask {
    /// In pixels, for the blurred edges of letters.
    const MARGIN: usize = 2;

    fn set(&mut self, bounds: Bounds, keep: bool) {
        let [left, top, right, bottom] = bounds.map(|edge| (edge * self.scale) as usize);
        let [left, top] = [left, top].map(|edge| edge.saturating_sub(Self::MARGIN));
        let [right, bottom] = [right, bottom].map(|edge| edge.saturating_add(Self::MARGIN));

        let rows = self.is_kept.chunks_mut(self.width.max(1));
        for row in rows.take(bottom).skip(top) {
            for is_kept in row.iter_mut().take(right).skip(left) {
                *is_kept = keep;
            }
        }
    }
}
