//! What the parser does not check: it opens a truncated file, and it inflates streams without
//! bound.

use hayro::hayro_syntax::{
    Pdf,
    object::{Dict, Name, Object, Stream},
};
use memchr::memmem;

use super::{
    headers,
    inflation::{COMPRESSED_TWICE, DEFLATE_GROWTH, Encoded, filter_names, fit_in, inflated_size},
};
use crate::{DocumentError, image};

/// Of one picture, or of all the other streams together.
const MOST_INFLATED: u64 = 256 << 20;
const MOST_INFLATED_PICTURES: u64 = 4 << 30;
const INFLATES_TOO_MUCH: DocumentError = DocumentError::Limit(
    "a PDF may inflate to 256 MiB, and so may each of its pictures, up to 4 GiB in all",
);

/// Checks what the parser reads as it opens the file.
pub(super) fn check_file(bytes: &[u8]) -> Result<(), DocumentError> {
    if is_truncated(bytes) {
        return Err(DocumentError::Truncated);
    }

    let streams = structure_streams(bytes)?;
    let deflated: u64 = streams.iter().map(|data| data.len() as u64).sum();
    if deflated * DEFLATE_GROWTH > MOST_INFLATED {
        let mut allowance = MOST_INFLATED;
        for data in streams {
            let size = inflated_size(data, allowance);
            allowance = allowance.checked_sub(size).ok_or(INFLATES_TOO_MUCH)?;
        }
    }
    Ok(())
}

/// Checks every stream of the open file.
pub(super) fn check_streams(pdf: &Pdf) -> Result<(), DocumentError> {
    let mut pictures = Vec::new();
    let mut others = Vec::new();
    for stream in pdf.objects().into_iter().filter_map(Object::into_stream) {
        check_predictor(stream.dict())?;
        let encoded = Encoded::of(&stream)?;
        if is_picture(&stream) {
            pictures.push(encoded);
        } else {
            others.push(encoded);
        }
    }

    let fits = fit_in(&others, MOST_INFLATED, MOST_INFLATED)
        && fit_in(&pictures, MOST_INFLATED, MOST_INFLATED_PICTURES);
    if fits { Ok(()) } else { Err(INFLATES_TOO_MUCH) }
}

/// How many pixels a picture has, by its dictionary or, if that says less, by its own header.
pub(super) fn pixels(picture: &Stream) -> Result<u64, DocumentError> {
    let side = |short: &str, long: &str| {
        let lengths = [short, long].map(|key| picture.dict().get::<f32>(key).unwrap_or(0.0));
        lengths.into_iter().fold(0.0, f32::max) as u64
    };
    let mut pixels = side("W", "Width").saturating_mul(side("H", "Height"));

    let data = picture.raw_data();
    if data.starts_with(b"\xff\xd8\xff")
        && let Ok(size) = imagesize::blob_size(&data)
    {
        pixels = pixels.max(size.width as u64 * size.height as u64);
    }

    for name in filter_names(picture) {
        let stated_pixels = match &*name {
            b"JPXDecode" => headers::jpeg2000_pixels,
            b"JBIG2Decode" => headers::jbig2_pixels,
            _ => continue,
        };
        pixels = pixels.max(stated_pixels(&Encoded::of(picture)?.into_picture()?));
    }

    if pixels > image::MOST_PIXELS {
        return Err(image::TOO_LARGE);
    }
    Ok(pixels)
}

pub(super) fn is_picture(stream: &Stream) -> bool {
    let subtype = stream.dict().get::<Name>("Subtype");
    subtype.is_some_and(|subtype| &*subtype == b"Image")
}

/// A decoder sets aside a row of the length that the stream states.
fn check_predictor(stream: &Dict) -> Result<(), DocumentError> {
    let all_parameters = match stream.get("DecodeParms").or_else(|| stream.get("DP")) {
        Some(Object::Dict(only)) => vec![only],
        Some(Object::Array(several)) => several.iter().filter_map(Object::into_dict).collect(),
        _ => Vec::new(),
    };
    for parameters in all_parameters {
        let factors = ["Columns", "Colors", "BitsPerComponent"];
        let factors = factors.map(|key| parameters.get::<f64>(key).unwrap_or(1.0));
        if factors.iter().product::<f64>() > MOST_INFLATED as f64 {
            return Err(INFLATES_TOO_MUCH);
        }
    }
    Ok(())
}

/// A file with no `%%EOF` is, and so is one that goes on with `7 0 obj` after its last.
fn is_truncated(bytes: &[u8]) -> bool {
    let from_last_end = memmem::rfind(bytes, b"%%EOF").and_then(|end| bytes.get(end..));
    from_last_end.is_none_or(|rest| memmem::find(rest, b" obj").is_some())
}

/// The data of each stream that may hold objects, or the table of their places.
fn structure_streams(bytes: &[u8]) -> Result<Vec<&[u8]>, DocumentError> {
    const START: &[u8] = b"stream";
    const END: &[u8] = b"endstream";

    let mut streams = Vec::new();
    let mut rest = bytes;
    while let Some(start) = memmem::find(rest, START) {
        let (dictionary, stream) = rest.split_at(start);
        let (_, stream) = stream.split_at(START.len());
        let length = memmem::find(stream, END).map_or(stream.len(), |end| end + END.len());
        let (data, after) = stream.split_at(length);
        rest = after;

        let own_start = memmem::rfind(dictionary, b"obj").unwrap_or(0);
        let (_, dictionary) = dictionary.split_at(own_start);
        let count = |name: &[u8]| memmem::find_iter(dictionary, name).count();
        if count(b"/FlateDecode") + count(b"/LZWDecode") > 1 {
            return Err(COMPRESSED_TWICE);
        }

        // `#` spells a letter of a name by its code.
        if count(b"/First") + count(b"/Size") + count(b"#") > 0 {
            streams.push(data.trim_ascii_start());
        }
    }
    Ok(streams)
}
