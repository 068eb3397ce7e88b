//! What the parser does not check: it opens a truncated file, and inflates and sets text without bound.

use std::io::{self, Read};

use hayro::hayro_syntax::{object::Object, page::Page};
use memchr::memmem;

use super::canvas::{MOST_MARKS, TOO_MANY_MARKS};
use crate::DocumentError;

const MOST_INFLATED: u64 = 256 << 20;
/// Deflate's best ratio.
const MOST_GROWTH: u64 = 1032;

pub(super) fn inspect(bytes: &[u8]) -> Result<(), DocumentError> {
    let after_end = memmem::rfind(bytes, b"%%EOF").and_then(|end| bytes.get(end..));
    if after_end.is_none_or(|rest| memmem::find(rest, b" obj").is_some()) {
        return Err(DocumentError::Truncated);
    }
    let (mut streams, mut rest) = (Vec::new(), bytes);
    while let Some((before, after)) =
        memmem::find(rest, b"stream").and_then(|at| rest.split_at_checked(at))
    {
        let after = after.get(b"stream".len()..).unwrap_or_default();
        let (data, next) = after.split_at(
            memmem::find(after, b"endstream").map_or(after.len(), |end| end + b"endstream".len()),
        );
        let dictionary = before
            .get(memmem::rfind(before, b"obj").unwrap_or(0)..)
            .unwrap_or_default();
        let count = |name: &[u8]| memmem::find_iter(dictionary, name).count();
        if count(b"/FlateDecode") + count(b"/LZWDecode") > 1 {
            return Err(DocumentError::Limit(
                "a PDF's stream may be compressed only once; print it to a new PDF",
            ));
        }
        let is_picture = count(b"/Width") > 0 && count(b"/Height") > 0;
        streams.extend(
            Some(data.trim_ascii_start()).filter(|data| !is_picture && may_be_deflated(data)),
        );
        rest = next;
    }
    if streams.iter().map(|data| data.len() as u64).sum::<u64>() * MOST_GROWTH <= MOST_INFLATED {
        return Ok(());
    }
    let mut left = MOST_INFLATED;
    for data in streams {
        let mut inflating = flate2::bufread::ZlibDecoder::new(data).take(left);
        // A damaged stream counts as far as it inflates.
        io::copy(&mut inflating, &mut io::sink()).ok();
        left = inflating.limit();
    }
    if left == 0 {
        Err(DocumentError::Limit(
            "a PDF may inflate to 256 MiB, pictures aside",
        ))
    } else {
        Ok(())
    }
}

/// Zlib names its one method in the low half of its first byte.
fn may_be_deflated(data: &[u8]) -> bool {
    data.first().is_some_and(|first| first & 0x0f == 8)
}

/// The interpreter sets all the letters of one operator before it hands any over, so they are counted first.
pub(super) fn inspect_page(page: &Page) -> Result<(), DocumentError> {
    // A letter takes one byte or two.
    const MOST_BYTES: usize = 2 * MOST_MARKS;
    if page
        .page_stream()
        .is_none_or(|stream| stream.len() <= MOST_BYTES)
    {
        return Ok(());
    }
    let length = |operand: &Object| match operand {
        Object::String(text) => text.as_bytes().len(),
        Object::Array(parts) => parts
            .iter::<Object>()
            .filter_map(Object::into_string)
            .map(|text| text.as_bytes().len())
            .sum(),
        _ => 0,
    };
    let mut operations = page.operations();
    while let Some(operation) = operations.next() {
        if operation.operands().map(length).sum::<usize>() > MOST_BYTES {
            return Err(TOO_MANY_MARKS);
        }
    }
    Ok(())
}
