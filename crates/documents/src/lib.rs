#![doc = include_str!("../README.md")]

mod document;
mod einvoice;
mod error;
mod html;
mod image;
mod layout;
mod mail;
mod ocr;
#[cfg(feature = "pdf")]
mod pdf;

pub use document::{Attachment, Bounds, Document, Format, Hidden, Page};
pub use einvoice::{Element, Field};
pub use error::DocumentError;
use gate_values::{FileKind, text};
pub use layout::Line;

/// The largest file that is read.
pub const MOST_BYTES: u64 = 64 << 20;
const MOST_TEXT_BYTES: usize = 8 << 20;

/// Whether the bytes are a PDF, a picture or a mail, and so cannot be a file of another kind that happens to be text.
pub fn is_container(bytes: &[u8]) -> bool {
    matches!(
        FileKind::of(bytes.get(..8192).unwrap_or(bytes)),
        Some(FileKind::Pdf | FileKind::Image)
    ) || mail::is_mail(bytes)
}

/// Reads a document of any supported kind.
pub fn read(bytes: &[u8]) -> Result<Document, DocumentError> {
    let is_late_pdf = || {
        bytes
            .get(..1024)
            .is_some_and(|head| memchr::memmem::find(head, b"\n%PDF-").is_some())
    };
    match FileKind::of(bytes.get(..8192).unwrap_or(bytes)) {
        _ if bytes.len() as u64 > MOST_BYTES => Err(DocumentError::Limit("a file may have 64 MiB")),
        None if mail::is_mail(bytes) => mail::read(bytes),
        kind if kind == Some(FileKind::Pdf) || is_late_pdf() => read_pdf(bytes),
        Some(FileKind::Image) => image::read(bytes),
        Some(other) => Err(DocumentError::Unsupported(other.to_string())),
        None => read_text(
            &text::decode(bytes).map_err(|error| DocumentError::Damaged(error.to_string()))?,
        ),
    }
}

#[cfg(feature = "pdf")]
fn read_pdf(bytes: &[u8]) -> Result<Document, DocumentError> {
    pdf::read(bytes)
}

#[cfg(not(feature = "pdf"))]
fn read_pdf(_: &[u8]) -> Result<Document, DocumentError> {
    Err(DocumentError::PdfNotEnabled)
}

fn read_text(text: &str) -> Result<Document, DocumentError> {
    let start = text
        .trim_start()
        .chars()
        .take(2000)
        .collect::<String>()
        .to_lowercase();
    match () {
        () if start.starts_with('<') && einvoice::is_named_in(&start) => einvoice::read(text),
        () if text.len() > MOST_TEXT_BYTES => Err(DocumentError::Limit("a text may have 8 MiB")),
        () if html::is_html(&start) => html::read(text),
        () if start.starts_with("<?xml") => einvoice::read(text),
        () => Ok(Document::new(
            Format::Text,
            vec![Page::of_lines(layout::plain(text))],
        )),
    }
}

#[cfg(all(test, not(feature = "pdf")))]
mod tests {
    #[test]
    fn a_pdf_names_the_feature_that_reads_it() {
        let error = crate::read(b"%PDF-1.7\n%%EOF\n").unwrap_err();
        assert!(error.to_string().contains("feature `pdf`"), "{error}");
    }
}
