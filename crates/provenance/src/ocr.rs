//! Adds the text of a source's pictures. What tesseract says is recorded, so a replay does not need
//! it.

use std::sync::Arc;

use gate_core::{Context, GateError};
use gate_documents::{Document, Page};

use crate::{Content, ProvenanceConfig, Source, tesseract};

const MOST_PAGES: usize = 20;

/// Which pictures are worth reading.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pictures {
    /// Pages that have no text.
    Scans,
    /// Also pictures that fill a quarter of a page.
    Large,
    /// Even a footer or a logo, which may hold an IBAN or a name.
    All,
}

impl Pictures {
    fn are_on(self, page: &Page) -> bool {
        !page.pictures.is_empty()
            && match self {
                Self::Scans => is_scan(page),
                Self::Large => is_scan(page) || has_large_pictures(page),
                Self::All => true,
            }
    }
}

fn is_scan(page: &Page) -> bool {
    page.lines.is_empty()
}

fn has_large_pictures(page: &Page) -> bool {
    let area = |[left, top, right, bottom]: &[f32; 4]| (right - left) * (bottom - top);
    let covered: f32 = page.pictures.iter().map(area).sum();
    page.size
        .is_some_and(|[width, height]| covered * 4.0 > width * height)
}

/// Returns whether any page was read.
pub(crate) async fn read(
    sources: &mut [Source],
    pictures: Pictures,
    config: &ProvenanceConfig,
    cx: &Context,
) -> Result<bool, GateError> {
    let mut has_read = false;
    for source in sources {
        has_read |= read_source(source, pictures, config, cx).await?;
    }
    Ok(has_read)
}

/// Only a scan needs tesseract. Without it, the pictures of a page with text are noted as unread.
async fn read_source(
    source: &mut Source,
    pictures: Pictures,
    config: &ProvenanceConfig,
    cx: &Context,
) -> Result<bool, GateError> {
    let Some(document) = source.document() else {
        return Ok(false);
    };
    let wanted = || {
        document
            .pages
            .iter()
            .enumerate()
            .filter(|(_, page)| pictures.are_on(page))
    };
    if wanted().filter(|(_, page)| is_scan(page)).count() > MOST_PAGES {
        return Err(GateError::Limit(format!(
            "{}: OCR reads {MOST_PAGES} pages at most; split the file",
            source.name
        )));
    }
    let indices = Vec::from_iter(wanted().map(|(index, _)| index));
    if indices.is_empty() {
        return Ok(false);
    }

    // The pages are drawn on another thread, while this one adds to them.
    let original = Arc::new(document.clone());
    if indices.len() > MOST_PAGES {
        let note = format!("the pictures of only {MOST_PAGES} pages were read");
        source.unread.push(note);
    }

    let mut has_read = false;
    for (done, &index) in indices.iter().take(MOST_PAGES).enumerate() {
        cx.checkpoint(done as u64, indices.len() as u64)?;

        let question = format!("{} {index}", source.sha256);
        let work = recognise(source, &original, index, config, cx);
        match cx.ask("tesseract", &question, work).await {
            Ok(tsv) => {
                if let Content::Document(document) = &mut source.content
                    && let Some(page) = document.pages.get_mut(index)
                {
                    page.add_ocr(&tsv);
                }
                has_read = true;
            }
            Err(GateError::Unavailable(why)) if original.pages.get(index).is_some_and(is_scan) => {
                let message = format!("cannot read {}: {why}", source.name);
                return Err(GateError::Unavailable(message));
            }
            Err(GateError::Unavailable(why)) => {
                let note = format!("its pictures were not read: {why}");
                source.unread.push(note);
                break;
            }
            Err(error) => return Err(error),
        }
    }
    Ok(has_read)
}

async fn recognise(
    source: &Source,
    document: &Arc<Document>,
    page: usize,
    config: &ProvenanceConfig,
    cx: &Context,
) -> Result<String, GateError> {
    let is_scan = document.pages.get(page).is_some_and(is_scan);
    let document = Arc::clone(document);
    let bytes = Arc::clone(&source.bytes);
    let name = source.name.clone();
    let draw = move |_: &Context| {
        let scan = document.scan(&bytes, page);
        scan.map_err(|error| crate::source::unreadable(&name, error))
    };

    let image = cx.blocking(draw).await?;
    tesseract::recognise(&image, is_scan, config).await
}
