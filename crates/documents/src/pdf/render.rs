//! Draws a page, for a person or for tesseract.

use hayro::{
    PixmapSettings, RenderCache, RenderSettings,
    hayro_interpret::InterpreterSettings,
    vello_cpu::{Pixmap, color::palette::css::WHITE},
};

use crate::{Bounds, DocumentError, Line, Page};

/// The longer side in pixels: A4 at 300 dpi for tesseract, which misreads decimal commas at 150.
const SCAN_SIDE: f32 = 3508.0;
const PICTURE_SIDE: f32 = 1500.0;

/// The pixels, and how many of them make a point.
fn render(bytes: &[u8], page: usize, side: f32) -> Option<(Pixmap, f32)> {
    let pdf = super::open(bytes).ok()?;
    let page = pdf.pages().get(page)?;
    let (width, height) = page.render_dimensions();
    let scale = side / width.max(height);
    let settings = PixmapSettings {
        x_scale: scale,
        y_scale: scale,
        bg_color: WHITE,
    };
    let pixels = hayro::render(
        page,
        &RenderCache::new(),
        &InterpreterSettings::default(),
        &RenderSettings::default(),
        &settings,
    );
    Some((pixels, scale))
}

/// A PNG of the whole page.
pub(crate) fn picture(bytes: &[u8], page: usize) -> Option<Vec<u8>> {
    let (pixels, _) = render(bytes, page, PICTURE_SIDE)?;
    pixels.into_png().ok()
}

/// A grey PGM of the page's pictures. Its real text is blanked, so that no misreading of it can
/// stand as evidence.
pub(crate) fn scan(bytes: &[u8], index: usize, page: &Page) -> Result<Vec<u8>, DocumentError> {
    let (pixels, scale) = render(bytes, index, SCAN_SIDE)
        .ok_or_else(|| DocumentError::Damaged(format!("page {} cannot be drawn", index + 1)))?;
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
