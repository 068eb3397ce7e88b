//! What the parser does not check: it opens a truncated file, and inflates without bound.

use std::io::{self, Read};

use memchr::memmem;

use crate::DocumentError;

const MOST_INFLATED: u64 = 256 << 20;
/// Deflate's best ratio.
const MOST_GROWTH: u64 = 1032;

pub(super) fn inspect(bytes: &[u8]) -> Result<(), DocumentError> {
    let after_end = memmem::rfind(bytes, b"%%EOF").and_then(|end| bytes.get(end..));
    if after_end.is_none_or(|rest| memmem::find(rest, b" obj").is_some()) {
        return Err(DocumentError::Truncated);
    }
    let too_much = DocumentError::Limit("a PDF may inflate to 256 MiB, pictures aside");
    let (mut streams, mut rest) = (Vec::new(), bytes);
    while let Some((before, after)) = memmem::find(rest, b"stream").and_then(|at| rest.split_at_checked(at)) {
        let after = after.get(b"stream".len()..).unwrap_or_default();
        let (data, next) =
            after.split_at(memmem::find(after, b"endstream").map_or(after.len(), |end| end + b"endstream".len()));
        let dictionary = before.get(memmem::rfind(before, b"obj").unwrap_or(0)..).unwrap_or_default();
        let count = |name: &[u8]| memmem::find_iter(dictionary, name).count();
        if count(b"/FlateDecode") + count(b"/LZWDecode") > 1 {
            return Err(too_much);
        }
        let is_picture = count(b"/Width") > 0 && count(b"/Height") > 0;
        streams.extend((!is_picture).then_some(data.trim_ascii_start()));
        rest = next;
    }
    if streams.iter().map(|data| data.len() as u64).sum::<u64>() * MOST_GROWTH <= MOST_INFLATED {
        return Ok(());
    }
    let mut left = MOST_INFLATED;
    for data in streams {
        let mut inflating = flate2::bufread::ZlibDecoder::new(data).take(left);
        // A stream that is not deflated fails at once, and costs nothing.
        io::copy(&mut inflating, &mut io::sink()).ok();
        left = inflating.limit();
    }
    if left == 0 { Err(too_much) } else { Ok(()) }
}
