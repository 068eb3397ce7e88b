//! A PDF, as the text that its pages show.

mod annotations;
mod bands;
mod canvas;
mod drawing;
mod embedded;
mod encoding;
mod encryption;
mod fonts;
mod headers;
mod inflation;
mod layers;
mod legibility;
mod limits;
mod overlay;
mod render;
mod visibility;
mod words;
mod work;

use hayro::{
    RenderCache,
    hayro_interpret::{
        Context, InterpreterCache, InterpreterSettings, TransformExt, interpret_page,
    },
    hayro_syntax::{LoadPdfError, Pdf, page::Page as PdfPage, xref::XRef},
    kurbo::Rect,
};
pub(crate) use render::{picture, scan};

use crate::{Bounds, Document, DocumentError, Format, Hidden, Line, Page, budget::Budget, layout};
use canvas::Canvas;
use drawing::Drawing;
use fonts::Fonts;
use render::Renderer;
use visibility::Visibility;
use words::Words;
use work::Meter;

const MOST_PAGES: usize = 500;
/// Of a letter with a shape, a line or a word, in the whole file.
const MOST_COMPARISONS: usize = 1_000_000_000;

pub(crate) fn read(bytes: &[u8]) -> Result<Document, DocumentError> {
    limits::check_file(bytes)?;
    let pdf = open(bytes)?;
    if pdf.pages().len() > MOST_PAGES {
        return Err(DocumentError::Limit(
            "a PDF may have 500 pages; split the file",
        ));
    }
    limits::check_streams(&pdf)?;
    let mut meter = Meter::default();
    let works = pdf.pages().iter().map(|page| meter.page(page));
    let works = works.collect::<Result<Vec<_>, _>>()?;

    let mut fonts = meter.used_fonts;
    let mut document = Document::new(Format::Pdf, Vec::new());
    let cache = InterpreterCache::new();
    let render_cache = RenderCache::new();
    let pixels = render::budget();
    let comparisons = Budget::new(
        MOST_COMPARISONS,
        "a PDF has too many letters and shapes on top of each other",
    );

    for ((number, page), work) in (1..).zip(pdf.pages().iter()).zip(works) {
        let mut canvas = interpret(page, pdf.xref(), &cache, &mut fonts);
        let struck_areas = annotations::draw(page, &mut canvas);
        let drawing = canvas.finish();

        let visibility = Visibility::of(&drawing, &comparisons);
        let mut runs = words::runs(&drawing.letters, |letter| visibility.of_letter(letter));
        if fonts.has_misnamed {
            words::hide_misnamed(&mut runs);
        }
        overlay::judge(&mut runs, &visibility, &struck_areas);
        comparisons.check()?;

        let renderer = Renderer {
            page,
            cache: &render_cache,
            drawing: &drawing,
            work,
            budget: &pixels,
        };
        legibility::settle(&mut runs, drawing.page_box, &renderer);

        let switched_off = layers::switched_off(page, &drawing);
        runs.extend(words::runs(&switched_off, |_| layers::SWITCHED_OFF));
        add_page(&mut document, number, Words::of(runs), &drawing);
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

/// `catalog` is the file that says which layers are switched off.
fn interpret<'a, 'f>(
    page: &PdfPage<'a>,
    catalog: &'a XRef,
    cache: &InterpreterCache<'a>,
    fonts: &'f mut Fonts,
) -> Canvas<'f> {
    let (width, height) = page.render_dimensions();
    let page_box = Rect::new(0.0, 0.0, width.into(), height.into());
    let mut context = Context::new(
        page.initial_transform(true).to_kurbo(),
        page_box,
        cache,
        catalog,
        InterpreterSettings::default(),
    );
    let mut canvas = Canvas::new(page_box, fonts);
    interpret_page(page, &mut context, &mut canvas);
    canvas
}

fn add_page(document: &mut Document, number: u32, words: Words, drawing: &Drawing) {
    let Words {
        mut shown,
        slanted,
        hidden,
    } = words;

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
    let mut pictures = drawing.pictures.clone();
    let is_blank = drawing.fills.is_empty() && shown.is_empty();
    if !is_blank && !shown.iter().any(|word| is_legible(&word.text)) {
        pictures = vec![drawing.page_box];
        shown.clear();
    }
    pictures.retain(may_hold_text);

    let mut lines = layout::lines(shown);
    let legible = slanted.into_iter().filter(|word| is_legible(&word.text));
    lines.extend(legible.map(|phrase| Line::of(vec![phrase])));

    let [_, _, width, height] = bounds(drawing.page_box);
    document.pages.push(Page {
        size: Some([width, height]),
        lines,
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
