mod canvas;
mod embedded;
mod guard;
mod render;
mod sight;

use hayro::{
    hayro_interpret::{
        Context, InterpreterCache, InterpreterSettings, TransformExt, interpret_page,
    },
    hayro_syntax::{LoadPdfError, Pdf},
    kurbo::Rect,
};
pub(crate) use render::{picture, scan};

use crate::{Document, DocumentError, Format, Hidden, Page, layout};
use canvas::Canvas;

const MOST_PAGES: usize = 500;

fn open(bytes: &[u8]) -> Result<Pdf, DocumentError> {
    Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => DocumentError::Encrypted,
        LoadPdfError::Invalid => DocumentError::Damaged("it is not a valid PDF".to_owned()),
    })
}

pub(crate) fn read(bytes: &[u8]) -> Result<Document, DocumentError> {
    guard::inspect(bytes)?;
    let pdf = open(bytes)?;
    if pdf.pages().len() > MOST_PAGES {
        return Err(DocumentError::Limit(
            "a PDF may have 500 pages; split the file",
        ));
    }
    let (mut document, cache) = (
        Document::new(Format::Pdf, Vec::new()),
        InterpreterCache::new(),
    );
    for (number, page) in (1..).zip(pdf.pages().iter()) {
        guard::inspect_page(page)?;
        let (width, height) = page.render_dimensions();
        let sheet = Rect::new(0.0, 0.0, width.into(), height.into());
        let mut context = Context::new(
            page.initial_transform(true).to_kurbo(),
            sheet,
            &cache,
            pdf.xref(),
            InterpreterSettings::default(),
        );
        let mut canvas = Canvas::new(sheet);
        interpret_page(page, &mut context, &mut canvas);
        let seen = sight::look(canvas.finish()?);
        for (reason, words) in seen.hidden {
            let lines = layout::lines(words)
                .into_iter()
                .filter(|line| line.text.contains(char::is_alphanumeric));
            let hidden = |line: layout::Line| Hidden {
                place: Some((number, line.bounds(0..usize::MAX))),
                text: line.text,
                reason,
            };
            document.hidden.extend(lines.map(hidden));
        }
        document.pages.push(Page {
            size: Some([width, height]),
            lines: layout::lines(seen.words),
            pictures: seen.pictures,
        });
    }
    match embedded::invoice(&pdf) {
        Some(Ok(invoice)) => document.elements = invoice.elements,
        Some(Err(error)) => document.embedded_fault = Some(error.to_string()),
        None => {}
    }
    Ok(document)
}
