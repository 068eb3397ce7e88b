#![doc = include_str!("../README.md")]

mod budget;
mod charset;
mod csv;
mod document;
mod einvoice;
mod error;
mod html;
mod image;
mod json;
mod layout;
mod line;
mod mail;
mod markdown;
mod ocr;
mod office;
mod origin;
#[cfg(feature = "pdf")]
mod pdf;
mod plain_xml;
mod readings;
mod recognise;
mod typeset;
mod xml;

use gate_values::FileKind;

use origin::Locator;
use typeset::{Text, Typesetter};

pub use document::{Attachment, Bounds, Document, Format, Hidden, Page};
pub use einvoice::{Element, Field};
pub use error::DocumentError;
pub use line::{Line, union};
pub use readings::merge_readings;

/// The largest file that is read.
pub const MOST_BYTES: u64 = 64 << 20;
const MOST_TEXT_BYTES: usize = 8 << 20;

/// Reads a document of any supported kind, which is recognised by its content alone.
pub fn read(bytes: &[u8]) -> Result<Document, DocumentError> {
    read_named("", bytes)
}

/// Reads a document whose name settles what its content leaves open: `**a**` is bold in `notes.md`,
/// and is not in `notes.txt`.
pub fn read_named(name: &str, bytes: &[u8]) -> Result<Document, DocumentError> {
    if bytes.len() as u64 > MOST_BYTES {
        return Err(DocumentError::Limit("a file may have 64 MiB"));
    }

    match file_kind(bytes) {
        None if mail::is_mail(bytes) => mail::read(bytes),
        Some(FileKind::Pdf) => read_pdf(bytes),
        Some(kind @ (FileKind::Docx | FileKind::Xlsx | FileKind::Zip)) => office::read(bytes, kind),
        _ if has_late_pdf_header(bytes) => read_pdf(bytes),
        Some(FileKind::Image) => image::read(bytes),
        Some(other) => Err(DocumentError::Unsupported(other.to_string())),
        None => read_text(name, &charset::decode(bytes)?),
    }
}

/// Whether the bytes are a PDF, a picture or a mail. Such a file must not be offered to a reader of
/// plain text, which might take a part of it for its own format.
pub fn is_container(bytes: &[u8]) -> bool {
    matches!(file_kind(bytes), Some(FileKind::Pdf | FileKind::Image)) || mail::is_mail(bytes)
}

fn file_kind(bytes: &[u8]) -> Option<FileKind> {
    FileKind::of(head(bytes, 8 << 10))
}

/// Viewers accept other lines before `%PDF-`, within the first kilobyte.
fn has_late_pdf_header(bytes: &[u8]) -> bool {
    bytes
        .get(..1024)
        .is_some_and(|head| memchr::memmem::find(head, b"\n%PDF-").is_some())
}

#[cfg(feature = "pdf")]
fn read_pdf(bytes: &[u8]) -> Result<Document, DocumentError> {
    pdf::read(bytes)
}

#[cfg(not(feature = "pdf"))]
fn read_pdf(_: &[u8]) -> Result<Document, DocumentError> {
    Err(DocumentError::PdfNotEnabled)
}

fn read_text(name: &str, text: &str) -> Result<Document, DocumentError> {
    match recognise::format_of(name, text) {
        // An e-invoice may embed large files, so only its values count as text.
        Format::Xml => read_xml(text),
        _ if text.len() > MOST_TEXT_BYTES => Err(typeset::TOO_MUCH_TEXT),
        Format::Html => html::read(text),
        Format::Markdown => markdown::read(text),
        Format::Csv => csv::read(text),
        Format::Json => json::read(text),
        _ => {
            let origin = Locator::new(text).locate(0..text.len());
            let mut typesetter = Typesetter::default();
            typesetter.paragraph(&Text::new(text, origin))?;
            Ok(Document::new(Format::Text, vec![typesetter.page()]))
        }
    }
}

fn read_xml(text: &str) -> Result<Document, DocumentError> {
    let parsed = xml::parse(text.trim_start())?;
    einvoice::read_parsed(&parsed, text).unwrap_or_else(|| plain_xml::read(&parsed, text))
}

fn head(bytes: &[u8], length: usize) -> &[u8] {
    bytes.get(..length).unwrap_or(bytes)
}

fn lowercase_start(text: &str, characters: usize) -> String {
    let start: String = text.chars().take(characters).collect();
    start.to_lowercase()
}

fn single_spaced(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[cfg(all(test, not(feature = "pdf")))]
mod tests {
    #[test]
    fn a_pdf_names_the_feature_that_reads_it() {
        let error = crate::read(b"%PDF-1.7\n%%EOF\n").unwrap_err();
        assert!(error.to_string().contains("feature `pdf`"), "{error}");
    }
}
