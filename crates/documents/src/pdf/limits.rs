//! What the parser does not check: it opens a truncated file, and it inflates streams without
//! bound.

use hayro::hayro_syntax::{
    Pdf,
    object::{Dict, Name, Object, Stream},
};
use memchr::memmem;

use super::{
    encryption, headers,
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

    check_structure(bytes, MOST_INFLATED)
}

fn check_structure(bytes: &[u8], mut allowance: u64) -> Result<(), DocumentError> {
    let (starts, streams): (Vec<_>, Vec<_>) = structure_streams(bytes)?.into_iter().unzip();
    let deflated: u64 = streams.iter().map(|data| data.len() as u64).sum();
    if deflated * DEFLATE_GROWTH <= allowance {
        return Ok(());
    }

    let decrypted = encryption::decrypt(bytes, &starts)?;
    for data in streams
        .into_iter()
        .chain(decrypted.iter().map(Vec::as_slice))
    {
        let size = inflated_size(data, allowance);
        allowance = allowance.checked_sub(size).ok_or(INFLATES_TOO_MUCH)?;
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

    // A picture within a page's content is measured at each use, and so is never inflated.
    let limit = picture.dict().obj_id().map_or(0, |_| MOST_INFLATED);
    let data = || Encoded::of(picture)?.into_picture(limit);
    let parameters = all_parameters(picture.dict());

    for name in filter_names(picture) {
        let stated = match &*name {
            b"DCTDecode" | b"DCT" => imagesize::blob_size(&data()?)
                .map_or(0, |size| size.width as u64 * size.height as u64),
            b"JPXDecode" => headers::jpeg2000_pixels(&data()?),
            b"JBIG2Decode" => {
                let mut pixels = headers::jbig2_pixels(&data()?);
                for shared in parameters.iter().filter_map(|own| own.get("JBIG2Globals")) {
                    let shared = Encoded::of(&shared)?.into_picture(limit)?;
                    pixels = pixels.saturating_add(headers::jbig2_pixels(&shared));
                }
                pixels
            }
            b"CCITTFaxDecode" | b"CCF" => {
                let stated = |key: &str| {
                    let all = parameters.iter().filter_map(|own| own.get::<f32>(key));
                    all.fold(0.0, f32::max) as u64
                };
                let columns = stated("Columns").max(1728);
                columns.saturating_mul(side("H", "Height").max(stated("Rows")))
            }
            _ => 0,
        };
        pixels = pixels.max(stated);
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

/// Those of each of a stream's filters.
fn all_parameters<'a>(stream: &Dict<'a>) -> Vec<Dict<'a>> {
    match stream.get("DecodeParms").or_else(|| stream.get("DP")) {
        Some(Object::Dict(only)) => vec![only],
        Some(Object::Array(several)) => several.iter().filter_map(Object::into_dict).collect(),
        _ => Vec::new(),
    }
}

/// A decoder sets aside a row of the length that the stream states.
fn check_predictor(stream: &Dict) -> Result<(), DocumentError> {
    for parameters in all_parameters(stream) {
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

/// Each stream that may hold objects, or the table of their places: where its `obj` is, and its
/// data.
fn structure_streams(bytes: &[u8]) -> Result<Vec<(usize, &[u8])>, DocumentError> {
    const START: &[u8] = b"stream";
    const END: &[u8] = b"endstream";

    let mut streams = Vec::new();
    let mut rest = bytes;
    while let Some(start) = memmem::find(rest, START) {
        let offset = bytes.len() - rest.len();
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
            streams.push((offset + own_start, data.trim_ascii_start()));
        }
    }
    Ok(streams)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Its title is 100,000 letters, in an object stream under AES with no password.
    const ENCRYPTED: &[u8] = include_bytes!("../../tests/pages/encrypted.pdf");

    #[test]
    fn an_encrypted_object_stream_is_measured_before_the_file_is_opened() {
        assert_eq!(check_structure(ENCRYPTED, 90_000), Err(INFLATES_TOO_MUCH));
        assert_eq!(check_structure(ENCRYPTED, 110_000), Ok(()));
    }
}
