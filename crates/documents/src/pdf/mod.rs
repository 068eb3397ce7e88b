//! A PDF, as the text that its pages show.

mod canvas;
mod embedded;
mod limits;
mod render;
mod visibility;
mod words;

use hayro::{
    hayro_interpret::{
        Context, InterpreterCache, InterpreterSettings, TransformExt, interpret_page,
    },
    hayro_syntax::{LoadPdfError, Pdf},
    kurbo::Rect,
};
pub(crate) use render::{picture, scan};

use crate::{Bounds, Document, DocumentError, Format, Hidden, Page, layout};
use canvas::{Canvas, Drawing};
use words::Words;

const MOST_PAGES: usize = 500;

pub(crate) fn read(bytes: &[u8]) -> Result<Document, DocumentError> {
    limits::check_file(bytes)?;
    let pdf = open(bytes)?;
    if pdf.pages().len() > MOST_PAGES {
        return Err(DocumentError::Limit(
            "a PDF may have 500 pages; split the file",
        ));
    }

    let mut document = Document::new(Format::Pdf, Vec::new());
    let cache = InterpreterCache::new();
    for (number, page) in (1..).zip(pdf.pages().iter()) {
        limits::check_page(page)?;

        let (width, height) = page.render_dimensions();
        let page_box = Rect::new(0.0, 0.0, width.into(), height.into());
        let mut context = Context::new(
            page.initial_transform(true).to_kurbo(),
            page_box,
            &cache,
            pdf.xref(),
            InterpreterSettings::default(),
        );
        let mut canvas = Canvas::new(page_box);
        interpret_page(page, &mut context, &mut canvas);

        add_page(&mut document, number, [width, height], canvas.finish()?);
    }

    match embedded::invoice(&pdf) {
        Some(Ok(invoice)) => document.elements = invoice.elements,
        Some(Err(error)) => document.embedded_fault = Some(error.to_string()),
        None => {}
    }
    Ok(document)
}

fn open(bytes: &[u8]) -> Result<Pdf, DocumentError> {
    Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => DocumentError::Encrypted,
        LoadPdfError::Invalid => DocumentError::Damaged("it is not a valid PDF".to_owned()),
    })
}

fn add_page(document: &mut Document, number: u32, size: [f32; 2], drawing: Drawing) {
    let Words { mut shown, hidden } = Words::of(&drawing);

    for (reason, words) in hidden {
        for line in layout::lines(words) {
            if is_legible(&line.text) {
                document.hidden.push(Hidden {
                    place: Some((number, line.bounds(0..usize::MAX))),
                    text: line.text,
                    reason,
                });
            }
        }
    }

    // On a page with no legible text, even the shapes may be letters, so all of it is a picture.
    let mut pictures = drawing.pictures;
    let is_blank = drawing.fills.is_empty() && shown.is_empty();
    if !is_blank && !shown.iter().any(|word| is_legible(&word.text)) {
        pictures = vec![drawing.page_box];
        shown.clear();
    }
    pictures.retain(may_hold_text);

    document.pages.push(Page {
        size: Some(size),
        lines: layout::lines(shown),
        pictures: pictures.into_iter().map(bounds).collect(),
    });
}

fn is_legible(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

/// A footer of 400 by 12 points may; an icon of 20 by 20 does not.
fn may_hold_text(picture: &Rect) -> bool {
    picture.width() >= 40.0 && picture.height() >= 5.0
}

fn bounds(rect: Rect) -> Bounds {
    [rect.x0, rect.y0, rect.x1, rect.y1].map(|edge| edge as f32)
}
