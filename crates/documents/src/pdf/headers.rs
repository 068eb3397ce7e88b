//! How many pixels a JPEG 2000 or a JBIG2 picture says it has. Decoders go by that, and not by the
//! PDF's dictionary.

use memchr::memmem;

const UNKNOWN: u64 = 0xffff_ffff;

/// Of a bare codestream, or of the largest in a file of boxes.
pub(super) fn jpeg2000_pixels(mut data: &[u8]) -> u64 {
    if data.starts_with(b"\xff\x4f") {
        return codestream_pixels(data).unwrap_or(0);
    }

    let mut pixels = 0;
    while let Some(length) = number(data, 0, 4) {
        let (header, length) = match length {
            0 => (8, data.len() as u64),
            1 => (16, number(data, 8, 8).unwrap_or(0)),
            _ => (8, length),
        };
        if data.get(4..8) == Some(b"jp2c".as_slice()) {
            pixels = pixels.max(codestream_pixels(after(data, header)).unwrap_or(0));
        }
        data = after(data, length.max(header));
    }
    pixels
}

/// By the `SIZ` segment. Each four components count as a pixel.
fn codestream_pixels(data: &[u8]) -> Option<u64> {
    let width = number(data, 8, 4)?.saturating_sub(number(data, 16, 4)?);
    let height = number(data, 12, 4)?.saturating_sub(number(data, 20, 4)?);
    let components = number(data, 40, 2)?;
    Some((width * height).saturating_mul(components.div_ceil(4)))
}

/// Of a box that holds the page and each of its regions, or of what its segments decode if that is
/// more. The sizes of symbols are within the coded data, and each counts as that of a letter.
pub(super) fn jbig2_pixels(mut data: &[u8]) -> u64 {
    const SYMBOLS: u64 = 0;
    const PATTERNS: u64 = 16;
    const PAGE: u64 = 48;
    const END_OF_STRIPE: u64 = 50;
    const SYMBOL_PIXELS: u64 = 256;

    let mut decoded = 0_u64;
    let mut width = 0;
    let mut height = 0;
    while let Some((kind, length, body)) = segment(data) {
        let field = |index: usize| number(body, 4 * index, 4).unwrap_or(0);
        let (own_width, bottom) = match kind {
            PAGE if field(1) == UNKNOWN => (field(0), 0),
            PAGE => (field(0), field(1)),
            END_OF_STRIPE => (0, field(0) + 1),
            // Regions of text, of halftones, generic ones, and refinements.
            4..=7 | 20..=23 | 36..=43 => (field(0), field(3) + field(1)),
            _ => (0, 0),
        };
        let pixels = match kind {
            SYMBOLS => new_symbols(body).unwrap_or(0) * SYMBOL_PIXELS,
            PATTERNS => pattern_pixels(body).unwrap_or(0),
            // A halftone's grid has a size of its own.
            20..=23 => (field(0) * field(1)).max(grid_cells(body).unwrap_or(0)),
            4..=7 | 36..=43 => field(0) * field(1),
            _ => 0,
        };
        decoded = decoded.saturating_add(pixels);
        width = own_width.max(width);
        height = bottom.max(height);
        data = after(body, length);
    }
    width.saturating_mul(height).max(decoded)
}

/// The count follows the flags, and the places of the pixels that its coding looks at.
fn new_symbols(dictionary: &[u8]) -> Option<u64> {
    let flags = number(dictionary, 0, 2)?;
    let is_huffman = flags & 1 != 0;
    let places = match flags >> 10 & 3 {
        _ if is_huffman => 0,
        0 => 8,
        _ => 2,
    };
    let refinement_places = if flags & 0x1002 == 2 { 4 } else { 0 };
    number(dictionary, 2 + places + refinement_places + 4, 4)
}

fn pattern_pixels(dictionary: &[u8]) -> Option<u64> {
    let each = number(dictionary, 1, 1)? * number(dictionary, 2, 1)?;
    Some(each * (number(dictionary, 3, 4)? + 1))
}

fn grid_cells(halftone: &[u8]) -> Option<u64> {
    Some(number(halftone, 18, 4)? * number(halftone, 22, 4)?)
}

/// The type and the length of the first segment, and all that follows its header.
fn segment(data: &[u8]) -> Option<(u64, u64, &[u8])> {
    let flags = number(data, 4, 1)?;
    let (references, count_size) = match number(data, 5, 1)? >> 5 {
        7 => {
            let count = number(data, 5, 4)? & 0x1fff_ffff;
            (count, 4 + (count + 1).div_ceil(8))
        }
        count => (count, 1),
    };
    let reference_size = match number(data, 0, 4)? {
        0..=256 => 1,
        257..=65_536 => 2,
        _ => 4,
    };
    let page_size = if flags & 0x40 == 0 { 1 } else { 4 };

    let rest = after(
        data,
        5 + count_size + references * reference_size + page_size,
    );
    let body = after(rest, 4);
    let length = match number(rest, 0, 4)? {
        UNKNOWN => unstated_length(body).unwrap_or(UNKNOWN),
        length => length,
    };
    Some((flags & 0x3f, length, body))
}

/// A generic region may end with a mark, which depends on its coding, and a count of rows.
fn unstated_length(region: &[u8]) -> Option<u64> {
    let is_mmr = number(region, 17, 1)? & 1 == 1;
    let mark = if is_mmr { [0, 0] } else { [0xff, 0xac] };
    let coded = memmem::find(after(region, 18), &mark)?;
    Some(18 + coded as u64 + 6)
}

/// Big-endian.
fn number(data: &[u8], at: usize, size: usize) -> Option<u64> {
    let bytes = data.get(at..at + size)?.iter();
    Some(bytes.fold(0, |number, byte| number << 8 | u64::from(*byte)))
}

fn after(data: &[u8], length: u64) -> &[u8] {
    let length = usize::try_from(length).unwrap_or(usize::MAX);
    data.get(length..).unwrap_or_default()
}
