use imagesize::ImageType;

use crate::{Document, DocumentError, Format, Page};

pub(crate) const MOST_PIXELS: u64 = 100_000_000;
pub(crate) const TOO_LARGE: DocumentError =
    DocumentError::Limit("a picture may have 100 million pixels");

const MOST_SHEETS: usize = 20;

/// One page that is all picture. Its text comes from OCR.
pub(crate) fn read(bytes: &[u8]) -> Result<Document, DocumentError> {
    let size =
        imagesize::blob_size(bytes).map_err(|error| DocumentError::Damaged(error.to_string()))?;
    if (size.width as u64).saturating_mul(size.height as u64) > MOST_PIXELS {
        return Err(TOO_LARGE);
    }
    if matches!(imagesize::image_type(bytes), Ok(ImageType::Tiff)) {
        check_sheets(bytes)?;
    }
    if is_truncated(bytes) {
        return Err(DocumentError::Truncated);
    }

    let width = size.width as f32;
    let height = size.height as f32;
    let page = Page {
        size: Some([width, height]),
        lines: Vec::new(),
        pictures: vec![[0.0, 0.0, width, height]],
    };
    Ok(Document::new(Format::Image, vec![page]))
}

/// Tesseract decodes every sheet of a TIFF, and the size above is only that of the first.
fn check_sheets(bytes: &[u8]) -> Result<(), DocumentError> {
    let tiff = Tiff {
        bytes,
        is_big_endian: bytes.starts_with(b"MM"),
    };

    let mut directory = tiff.number(4, 4).ok_or(DocumentError::Truncated)?;
    for _ in 0..MOST_SHEETS {
        let (pixels, next) = tiff.sheet(directory).ok_or(DocumentError::Truncated)?;
        if pixels > MOST_PIXELS {
            return Err(TOO_LARGE);
        }
        if next == 0 {
            return Ok(());
        }
        directory = next;
    }
    Err(DocumentError::Limit("a TIFF may have 20 pages"))
}

struct Tiff<'a> {
    bytes: &'a [u8],
    is_big_endian: bool,
}

impl Tiff<'_> {
    /// The pixels of the sheet whose directory is at `start`, and where the next directory is.
    fn sheet(&self, start: usize) -> Option<(u64, usize)> {
        const WIDTH: usize = 256;
        const HEIGHT: usize = 257;
        const SHORT: usize = 3;

        let end = start + 2 + 12 * self.number(start, 2)?;
        let mut pixels = 1_u64;
        for entry in (start + 2..end).step_by(12) {
            if let WIDTH | HEIGHT = self.number(entry, 2)? {
                let length = if self.number(entry + 2, 2)? == SHORT {
                    2
                } else {
                    4
                };
                pixels = pixels.saturating_mul(self.number(entry + 8, length)?.max(1) as u64);
            }
        }
        Some((pixels, self.number(end, 4)?))
    }

    fn number(&self, start: usize, length: usize) -> Option<usize> {
        let bytes = self.bytes.get(start..)?.get(..length)?.iter();
        let append = |number: usize, byte: &u8| number << 8 | usize::from(*byte);
        Some(if self.is_big_endian {
            bytes.fold(0, append)
        } else {
            bytes.rfold(0, append)
        })
    }
}

fn is_truncated(bytes: &[u8]) -> bool {
    let last = |mark: &[u8]| memchr::memmem::rfind(bytes, mark);
    match imagesize::image_type(bytes) {
        Ok(ImageType::Png) => last(b"IEND").is_none(),
        // The last end mark must follow the last scan; an earlier one may be a thumbnail's.
        Ok(ImageType::Jpeg) => last(b"\xff\xd9") <= last(b"\xff\xda"),
        _ => false,
    }
}

/// `None` for a TIFF, which browsers do not show.
pub(crate) fn media_type(bytes: &[u8]) -> Option<&'static str> {
    match imagesize::image_type(bytes).ok()? {
        ImageType::Png => Some("image/png"),
        ImageType::Jpeg => Some("image/jpeg"),
        ImageType::Gif => Some("image/gif"),
        _ => None,
    }
}
