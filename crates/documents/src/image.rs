use imagesize::ImageType;

use crate::{Document, DocumentError, Format, Page};

pub(crate) const MOST_PIXELS: u64 = 100_000_000;
pub(crate) const TOO_LARGE: DocumentError =
    DocumentError::Limit("a picture may have 100 million pixels");

pub(crate) fn read(bytes: &[u8]) -> Result<Document, DocumentError> {
    let size =
        imagesize::blob_size(bytes).map_err(|error| DocumentError::Damaged(error.to_string()))?;
    let is_whole = match imagesize::image_type(bytes) {
        Ok(ImageType::Png) => memchr::memmem::rfind(bytes, b"IEND").is_some(),
        // The last end mark must follow the last scan; an earlier one may be a thumbnail's.
        Ok(ImageType::Jpeg) => {
            memchr::memmem::rfind(bytes, b"\xff\xd9") > memchr::memmem::rfind(bytes, b"\xff\xda")
        }
        _ => true,
    };
    if (size.width as u64).saturating_mul(size.height as u64) > MOST_PIXELS {
        return Err(TOO_LARGE);
    }
    let (width, height) = (size.width as f32, size.height as f32);
    let page = Page {
        size: Some([width, height]),
        lines: Vec::new(),
        pictures: vec![[0.0, 0.0, width, height]],
    };
    is_whole
        .then(|| Document::new(Format::Image, vec![page]))
        .ok_or(DocumentError::Truncated)
}

pub(crate) fn media_type(bytes: &[u8]) -> Option<&'static str> {
    match imagesize::image_type(bytes).ok()? {
        ImageType::Png => Some("image/png"),
        ImageType::Jpeg => Some("image/jpeg"),
        ImageType::Gif => Some("image/gif"),
        _ => None,
    }
}
