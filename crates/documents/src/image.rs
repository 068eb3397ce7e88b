use imagesize::ImageType;

use crate::{Document, DocumentError, Format, Page};

pub(crate) const MOST_PIXELS: u64 = 100_000_000;
pub(crate) const TOO_LARGE: DocumentError =
    DocumentError::Limit("a picture may have 100 million pixels");

/// One page that is all picture. Its text comes from OCR.
pub(crate) fn read(bytes: &[u8]) -> Result<Document, DocumentError> {
    let size =
        imagesize::blob_size(bytes).map_err(|error| DocumentError::Damaged(error.to_string()))?;
    if (size.width as u64).saturating_mul(size.height as u64) > MOST_PIXELS {
        return Err(TOO_LARGE);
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
