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

impl FileKind {
    /// Recognises a file by its first bytes; some kilobytes are enough. `None` means text.
    pub fn of(head: &[u8]) -> Option<Self> {
        let holds = |within: usize, mark: &[u8]| {
            head.windows(mark.len())
                .take(within)
                .any(|window| window == mark)
        };
        let starts = |marks: &[&[u8]]| marks.iter().any(|mark| head.starts_with(mark));
        if starts(&[b"PK\x03\x04", b"PK\x05\x06"]) {
            let members: [(&[u8], Self); 3] = [
                (b"opendocument.spreadsheet", Self::Ods),
                (b"word/", Self::Docx),
                (b"xl/", Self::Xlsx),
            ];
            return Some(
                members
                    .iter()
                    .find(|(name, _)| holds(usize::MAX, name))
                    .map_or(Self::Zip, |(_, kind)| *kind),
            );
        }
        match () {
            // A few stray bytes before the signature are common, and readers accept them.
            () if holds(8, b"%PDF-") => Some(Self::Pdf),
            () if starts(&[b"\xd0\xcf\x11\xe0"]) => Some(Self::LegacyOffice),
            () if starts(&[b"{\\rtf"]) => Some(Self::Rtf),
            () if starts(&[b"\x1f\x8b"]) => Some(Self::Gzip),
            () if starts(&[
                b"\x89PNG",
                b"\xff\xd8\xff",
                b"GIF87a",
                b"GIF89a",
                b"II*\0",
                b"MM\0*",
            ]) =>
            {
                Some(Self::Image)
            }
            () if starts(&[b"\xff\xfe\0\0", b"\0\0\xfe\xff"]) => Some(Self::Utf32),
            () if !starts(&[b"\xff\xfe", b"\xfe\xff"]) && is_noise(head) => Some(Self::Binary),
            () => None,
        }
    }
}

/// Random bytes are about one tenth control characters. NUL is left out, since some exports pad with it.
fn is_noise(head: &[u8]) -> bool {
    let controls = head
        .iter()
        .filter(|byte| matches!(byte, 1..=8 | 14..=26 | 28..=31))
        .count();
    controls > 2 && controls * 32 > head.len()
        || head.len() > 2 && head.iter().all(|byte| *byte == 0)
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
