use std::{collections::BTreeMap, fmt};

use serde::Serialize;

use crate::{DocumentError, Element, Line};

/// Left, top, right and bottom, from the page's top left corner: in points for a PDF, in pixels for
/// an image.
pub type Bounds = [f32; 4];

/// A kind of document.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// A PDF, which may embed an e-invoice.
    Pdf,
    /// An e-invoice in UN/CEFACT's syntax, as in Factur-X.
    Cii,
    /// An e-invoice in OASIS's syntax.
    Ubl,
    /// A mail.
    Mail,
    /// A web page.
    Html,
    /// Plain text.
    Text,
    /// A PNG, JPEG, GIF or TIFF picture.
    Image,
    /// CommonMark, with GitHub's tables, footnotes and struck text.
    Markdown,
    /// A table of delimited text.
    Csv,
    /// JSON, or JSON Lines.
    Json,
    /// XML that is no e-invoice.
    Xml,
    /// A Word document.
    Docx,
    /// An Excel workbook, with a page for each sheet.
    Xlsx,
}

impl Format {
    /// Whether it is an e-invoice, whose lines are the values of its XML elements.
    pub fn is_xml(self) -> bool {
        matches!(self, Self::Cii | Self::Ubl)
    }

    /// Whether it is all rows or records, and has no prose.
    pub fn is_rows(self) -> bool {
        matches!(self, Self::Csv | Self::Json | Self::Xlsx)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a file shows, and what it holds besides.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Document {
    /// The kind of file, as its content shows.
    pub format: Format,
    /// What a person sees. An e-invoice has one line for each of its elements.
    pub pages: Vec<Page>,
    /// Text that a person does not see.
    pub hidden: Vec<Hidden>,
    /// The elements of the e-invoice that it is, or that it embeds.
    pub elements: Vec<Element>,
    /// Why the e-invoice that it embeds cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub embedded_fault: Option<String>,
    /// Which parts were left out, and why.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unread: Vec<String>,
    /// Whether it is a web page with a script or a linked sheet. Neither is applied, and either may
    /// change what a browser shows.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub may_look_different: bool,
    /// A mail's attachments, unread.
    #[serde(skip)]
    pub attachments: Vec<Attachment>,
    /// By the name of a workbook's sheet, the row and the column of each cell in sight, in order.
    #[serde(skip)]
    pub(crate) shown_cells: BTreeMap<String, Vec<(u32, u32)>>,
}

/// A page. A document that has no pages of its own has one.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Page {
    /// Its width and height, if it has fixed ones.
    pub size: Option<[f32; 2]>,
    /// Its text, from the top.
    pub lines: Vec<Line>,
    /// Where it has pictures, which may hold more text.
    pub pictures: Vec<Bounds>,
}

/// Text that is in the file and not in sight.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hidden {
    /// The text, with its spaces collapsed.
    pub text: String,
    /// How it is hidden, such as "it is transparent".
    pub reason: &'static str,
    /// Its page from 1, and its place, if the document has pages.
    pub place: Option<(u32, Bounds)>,
}

/// A file inside another.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attachment {
    /// The name that the sender gave it.
    pub name: String,
    /// The file, with its transfer encoding undone.
    pub bytes: Vec<u8>,
}

impl Hidden {
    /// Text of a document that has no pages. `None` if it has no letter or digit.
    pub(crate) fn unplaced(text: &str, reason: &'static str) -> Option<Self> {
        text.contains(char::is_alphanumeric).then(|| Self {
            text: crate::single_spaced(text),
            reason,
            place: None,
        })
    }
}

impl Page {
    pub(crate) fn of_lines(lines: Vec<Line>) -> Self {
        Self {
            lines,
            ..Self::default()
        }
    }
}

impl Document {
    pub(crate) fn new(format: Format, pages: Vec<Page>) -> Self {
        Self {
            format,
            pages,
            hidden: Vec::new(),
            elements: Vec::new(),
            embedded_fault: None,
            unread: Vec::new(),
            may_look_different: false,
            attachments: Vec::new(),
            shown_cells: BTreeMap::new(),
        }
    }

    /// Whether it is a workbook that shows all of what a cell holds. Rows and columns count from 1.
    pub fn shows_cell(&self, sheet: &str, row: u32, column: u32) -> bool {
        let cells = self.shown_cells.get(sheet);
        cells.is_some_and(|cells| cells.binary_search(&(row, column)).is_ok())
    }

    /// An image for tesseract, of only the pictures of a page, counted from 0. `bytes` is the file
    /// that was read.
    #[cfg_attr(
        not(feature = "pdf"),
        expect(unused_variables, reason = "an image is its own only page")
    )]
    pub fn scan(&self, bytes: &[u8], page: usize) -> Result<Vec<u8>, DocumentError> {
        match self.format {
            #[cfg(feature = "pdf")]
            Format::Pdf => {
                let blank = Page::default();
                crate::pdf::scan(bytes, page, self.pages.get(page).unwrap_or(&blank))
            }
            Format::Image => Ok(bytes.to_vec()),
            _ => Err(DocumentError::Unsupported(
                "a text with no picture".to_owned(),
            )),
        }
    }

    /// A picture of a page, counted from 0, that a browser can show, and its media type.
    pub fn picture(&self, bytes: &[u8], page: usize) -> Option<(&'static str, Vec<u8>)> {
        match self.format {
            #[cfg(feature = "pdf")]
            Format::Pdf => Some(("image/png", crate::pdf::picture(bytes, page)?)),
            Format::Image if page == 0 => Some((crate::image::media_type(bytes)?, bytes.to_vec())),
            _ => None,
        }
    }
}
