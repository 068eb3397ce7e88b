use hayro::{
    PixmapSettings, RenderCache, RenderSettings,
    hayro_interpret::InterpreterSettings,
    vello_cpu::{Pixmap, color::palette::css::WHITE},
};

use crate::{Bounds, DocumentError, Line, Page};

/// The longer side in pixels: A4 at 300 dpi for tesseract, which misreads decimal commas at 150.
const SCAN_SIDE: f32 = 3508.0;
const PICTURE_SIDE: f32 = 1500.0;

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

pub(crate) fn picture(bytes: &[u8], page: usize) -> Option<Vec<u8>> {
    render(bytes, page, PICTURE_SIDE)?.0.into_png().ok()
}

/// A grey PGM of the page's pictures. Its real text is blanked, so that no misreading of it can stand as evidence.
pub(crate) fn scan(bytes: &[u8], rank: usize, page: &Page) -> Result<Vec<u8>, DocumentError> {
    let (pixels, scale) = render(bytes, rank, SCAN_SIDE)
        .ok_or_else(|| DocumentError::Damaged(format!("page {} cannot be drawn", rank + 1)))?;
    let (width, height) = (usize::from(pixels.width()), usize::from(pixels.height()));
    let mut is_kept = vec![false; width * height];
    let mut mark = |bounds: Bounds, keep: bool| {
        let [left, top, right, bottom] = bounds.map(|edge| (edge * scale) as usize);
        let rows = is_kept
            .chunks_mut(width.max(1))
            .take(bottom + 2)
            .skip(top.saturating_sub(2));
        rows.flat_map(|row| row.iter_mut().take(right + 2).skip(left.saturating_sub(2)))
            .for_each(|pixel| *pixel = keep);
    };
    page.pictures
        .iter()
        .for_each(|picture| mark(*picture, true));
    page.lines
        .iter()
        .flat_map(Line::word_bounds)
        .for_each(|word| mark(word, false));
    let grey = pixels
        .data()
        .iter()
        .zip(is_kept)
        .map(|(pixel, is_kept)| match is_kept {
            true => {
                ((2 * u16::from(pixel.r) + 5 * u16::from(pixel.g) + u16::from(pixel.b)) / 8) as u8
            }
            false => u8::MAX,
        });
    Ok(format!("P5\n{width} {height}\n255\n")
        .bytes()
        .chain(grey)
        .collect())
}
