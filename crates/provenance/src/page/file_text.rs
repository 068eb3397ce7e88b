//! The file behind a document's pages, for what their text has lost: quotes, tabs and kinds of
//! space.

use std::cell::OnceCell;

use gate_documents::Format;
use gate_values::{table, text};

use super::{PageText, Span};

pub(crate) struct FileText<'a> {
    pub format: Format,
    bytes: &'a [u8],
    /// Decoded at their first use, which most checks never make.
    characters: OnceCell<Vec<char>>,
}

impl<'a> FileText<'a> {
    pub(crate) fn new(format: Format, bytes: &'a [u8]) -> Self {
        Self {
            format,
            bytes,
            characters: OnceCell::new(),
        }
    }

    /// What parts the cells, if it is a CSV file.
    pub(super) fn delimiter(&self) -> Option<u8> {
        if self.format != Format::Csv {
            return None;
        }
        let [delimiter, ..] = table::delimiters(&text::decode(self.bytes).ok()?);
        Some(delimiter)
    }

    /// The file's character after the page's character at `index`.
    pub(crate) fn after(&self, page: &PageText, index: usize) -> Option<char> {
        let offsets = page.offsets_in_file(&(index..index + 1))?;
        self.characters().get(offsets.end).copied()
    }

    /// `1.275` is one, and `"1.275"` is not.
    pub(super) fn is_json_number(&self, page: &PageText, span: &Span) -> bool {
        self.format == Format::Json
            && page.fills_cell(span)
            && page
                .folded(span.clone())
                .iter()
                .all(|c| matches!(c, '0'..='9' | '.' | '-'))
            && self
                .after(page, span.end - 1)
                .is_none_or(|next| !matches!(next, '"' | '\\'))
    }

    fn characters(&self) -> &[char] {
        self.characters
            .get_or_init(|| match text::decode(self.bytes) {
                Ok(text) => text.chars().collect(),
                Err(_) => Vec::new(),
            })
    }
}
