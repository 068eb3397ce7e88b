//! What the parser does not check: it opens a truncated file, and it inflates streams and sets text
//! without bound.

use std::io::{self, Read};

use flate2::bufread::ZlibDecoder;
use hayro::hayro_syntax::{object::Object, page::Page};
use memchr::memmem;

use super::canvas::{MOST_MARKS, TOO_MANY_MARKS};
use crate::DocumentError;

const MOST_INFLATED: u64 = 256 << 20;
/// Deflate's best ratio.
const MOST_GROWTH: u64 = 1032;
/// In the text of one operator. A letter takes one byte or two.
const MOST_OPERAND_BYTES: usize = 2 * MOST_MARKS;

pub(super) fn check_file(bytes: &[u8]) -> Result<(), DocumentError> {
    if is_truncated(bytes) {
        return Err(DocumentError::Truncated);
    }
    if inflates_too_much(&deflated_streams(bytes)?) {
        return Err(DocumentError::Limit(
            "a PDF may inflate to 256 MiB, pictures aside",
        ));
    }
    Ok(())
}

/// The interpreter sets all the letters of one operator before it hands any over, so they are
/// counted first.
pub(super) fn check_page(page: &Page) -> Result<(), DocumentError> {
    if page.page_stream().map_or(0, <[u8]>::len) <= MOST_OPERAND_BYTES {
        return Ok(());
    }

    let mut operations = page.operations();
    while let Some(operation) = operations.next() {
        if operation.operands().map(text_bytes).sum::<usize>() > MOST_OPERAND_BYTES {
            return Err(TOO_MANY_MARKS);
        }
    }
    Ok(())
}

/// A file with no `%%EOF` is, and so is one that goes on with `7 0 obj` after its last.
fn is_truncated(bytes: &[u8]) -> bool {
    let from_last_end = memmem::rfind(bytes, b"%%EOF").and_then(|end| bytes.get(end..));
    from_last_end.is_none_or(|rest| memmem::find(rest, b" obj").is_some())
}

/// The data of each stream that may be deflated and is not a picture.
fn deflated_streams(bytes: &[u8]) -> Result<Vec<&[u8]>, DocumentError> {
    const START: &[u8] = b"stream";
    const END: &[u8] = b"endstream";

    let mut streams = Vec::new();
    let mut rest = bytes;
    while let Some(start) = memmem::find(rest, START) {
        let (before, stream) = rest.split_at(start);
        let (_, stream) = stream.split_at(START.len());
        let length = memmem::find(stream, END).map_or(stream.len(), |end| end + END.len());
        let (data, after) = stream.split_at(length);
        rest = after;

        let (_, dictionary) = before.split_at(memmem::rfind(before, b"obj").unwrap_or(0));
        let count = |name: &[u8]| memmem::find_iter(dictionary, name).count();
        if count(b"/FlateDecode") + count(b"/LZWDecode") > 1 {
            return Err(DocumentError::Limit(
                "a PDF's stream may be compressed only once; print it to a new PDF",
            ));
        }

        let data = data.trim_ascii_start();
        let is_picture = count(b"/Width") > 0 && count(b"/Height") > 0;
        if !is_picture && may_be_deflated(data) {
            streams.push(data);
        }
    }
    Ok(streams)
}

/// Zlib names its one method in the low half of its first byte.
fn may_be_deflated(data: &[u8]) -> bool {
    data.first().is_some_and(|first| first & 0x0f == 8)
}

fn inflates_too_much(streams: &[&[u8]]) -> bool {
    // Most files are too small to reach the limit, and need not be inflated twice.
    let deflated: u64 = streams.iter().map(|data| data.len() as u64).sum();
    if deflated * MOST_GROWTH <= MOST_INFLATED {
        return false;
    }

    let mut allowance = MOST_INFLATED;
    for &data in streams {
        let mut inflated = ZlibDecoder::new(data).take(allowance);
        // A damaged stream counts as far as it inflates.
        io::copy(&mut inflated, &mut io::sink()).ok();
        allowance = inflated.limit();
    }
    allowance == 0
}

fn text_bytes(operand: &Object) -> usize {
    match operand {
        Object::String(text) => text.as_bytes().len(),
        Object::Array(parts) => parts
            .iter::<Object>()
            .filter_map(Object::into_string)
            .map(|text| text.as_bytes().len())
            .sum(),
        _ => 0,
    }
}
