use std::fmt;

/// A kind of file that is not plain text, known by its content and never by its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileKind {
    /// A PDF document.
    Pdf,
    /// An Excel workbook since 2007.
    Xlsx,
    /// An OpenDocument spreadsheet.
    Ods,
    /// A Word document since 2007.
    Docx,
    /// An older or password-protected Microsoft Office file.
    LegacyOffice,
    /// Any other zip archive.
    Zip,
    /// A gzip archive.
    Gzip,
    /// A PNG, JPEG, GIF or TIFF picture.
    Image,
    /// Text in an encoding that no reader here takes.
    Utf32,
    /// Anything else that is not text.
    Binary,
    /// Rich text, which TextEdit and WordPad save by default.
    Rtf,
}

const SIGNATURES: [(&[u8], FileKind); 11] = [
    (b"\xd0\xcf\x11\xe0", FileKind::LegacyOffice),
    (b"{\\rtf", FileKind::Rtf),
    (b"\x1f\x8b", FileKind::Gzip),
    (b"\x89PNG", FileKind::Image),
    (b"\xff\xd8\xff", FileKind::Image),
    (b"GIF87a", FileKind::Image),
    (b"GIF89a", FileKind::Image),
    (b"II*\0", FileKind::Image),
    (b"MM\0*", FileKind::Image),
    (b"\xff\xfe\0\0", FileKind::Utf32),
    (b"\0\0\xfe\xff", FileKind::Utf32),
];

impl FileKind {
    /// Recognises a file by its first bytes; some kilobytes are enough. `None` means text.
    pub fn of(head: &[u8]) -> Option<Self> {
        if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") {
            return Some(Self::of_zip(head));
        }
        // A few stray bytes before the signature are common, and readers accept them.
        if head.windows(5).take(8).any(|window| window == b"%PDF-") {
            return Some(Self::Pdf);
        }
        for (signature, kind) in SIGNATURES {
            if head.starts_with(signature) {
                return Some(kind);
            }
        }

        let is_utf16 = head.starts_with(b"\xff\xfe") || head.starts_with(b"\xfe\xff");
        (!is_utf16 && is_noise(head)).then_some(Self::Binary)
    }

    /// Office documents are zip archives, which the names of their first members tell apart.
    fn of_zip(head: &[u8]) -> Self {
        let holds = |name: &str| memchr::memmem::find(head, name.as_bytes()).is_some();
        if holds("opendocument.spreadsheet") {
            Self::Ods
        } else if holds("word/") {
            Self::Docx
        } else if holds("xl/") {
            Self::Xlsx
        } else {
            Self::Zip
        }
    }
}

/// Random bytes are about one tenth control characters. NUL is left out, since some exports pad
/// with it.
fn is_noise(head: &[u8]) -> bool {
    let controls = head
        .iter()
        .filter(|byte| matches!(byte, 1..=8 | 14..=26 | 28..=31))
        .count();
    let has_many_controls = controls > 2 && controls * 32 > head.len();
    let is_all_zeros = head.len() > 2 && head.iter().all(|byte| *byte == 0);
    has_many_controls || is_all_zeros
}

/// With its article: "an Excel workbook (xlsx)".
impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pdf => "a PDF document",
            Self::Xlsx => "an Excel workbook (xlsx)",
            Self::Ods => "an OpenDocument spreadsheet (ods)",
            Self::Docx => "a Word document (docx)",
            Self::LegacyOffice => "an old or password-protected Office file (xls, doc)",
            Self::Rtf => "a formatted document (rtf)",
            Self::Zip => "a zip archive",
            Self::Gzip => "a gzip archive",
            Self::Image => "a picture",
            Self::Utf32 => "encoded in UTF-32",
            Self::Binary => "binary data",
        })
    }
}
