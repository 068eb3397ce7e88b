//! How large a stream is once it is decoded, found without keeping any of it.

use std::{
    borrow::Cow,
    io::{self, Read},
};

use flate2::bufread::DeflateDecoder;
use hayro::hayro_syntax::object::{Name, Object, Stream};

use crate::DocumentError;

pub(super) const COMPRESSED_TWICE: DocumentError =
    DocumentError::Limit("a PDF's stream may be compressed only once; print it to a new PDF");
/// Deflate's best ratio.
pub(super) const DEFLATE_GROWTH: u64 = 1032;

#[derive(Clone, Copy, PartialEq)]
enum Filter {
    Ascii85,
    AsciiHex,
    Flate,
    Lzw,
    RunLength,
}

impl Filter {
    /// `None` for a cipher, or a picture's own format.
    fn named(name: &Name) -> Option<Self> {
        match &**name {
            b"ASCII85Decode" | b"A85" => Some(Self::Ascii85),
            b"ASCIIHexDecode" | b"AHx" => Some(Self::AsciiHex),
            b"FlateDecode" | b"Fl" => Some(Self::Flate),
            b"LZWDecode" | b"LZW" => Some(Self::Lzw),
            b"RunLengthDecode" | b"RL" => Some(Self::RunLength),
            _ => None,
        }
    }

    fn most_growth(self) -> u64 {
        match self {
            Self::AsciiHex => 1,
            Self::Ascii85 => 4,
            Self::RunLength => 64,
            Self::Flate => DEFLATE_GROWTH,
            Self::Lzw => 2731,
        }
    }
}

/// A stream's data, with the filters that may make it grow.
pub(super) struct Encoded<'a> {
    data: Cow<'a, [u8]>,
    filters: Vec<Filter>,
}

impl<'a> Encoded<'a> {
    pub(super) fn of(stream: &Stream<'a>) -> Result<Self, DocumentError> {
        // A picture's own format must come last, or what it gives could grow again.
        let names = filter_names(stream);
        let is_picture_format = |name: &Name| Filter::named(name).is_none() && **name != *b"Crypt";
        if names.iter().rev().skip(1).any(is_picture_format) {
            return Err(COMPRESSED_TWICE);
        }

        let filters = Vec::from_iter(names.iter().filter_map(Filter::named));
        match filters.as_slice() {
            [] | [_] | [Filter::Ascii85 | Filter::AsciiHex, _] => Ok(Self {
                data: stream.raw_data(),
                filters,
            }),
            _ => Err(COMPRESSED_TWICE),
        }
    }

    /// The data of a picture in a format that is compressed already. It may be deflated too,
    /// unless `limit`, the most bytes to inflate, is 0.
    pub(super) fn into_picture(self, limit: u64) -> Result<Cow<'a, [u8]>, DocumentError> {
        let mut data = self.data;
        for filter in self.filters {
            data = match filter {
                Filter::Ascii85 => from_ascii85(&data).into(),
                Filter::AsciiHex => from_hex(&data).into(),
                Filter::Flate if limit > 0 => {
                    let mut inflated = Vec::new();
                    inflater(&data).take(limit).read_to_end(&mut inflated).ok();
                    inflated.into()
                }
                _ => return Err(COMPRESSED_TWICE),
            };
        }
        Ok(data)
    }

    /// The most that it can give, which takes no work to tell.
    pub(super) fn most_size(&self) -> u64 {
        let growth: u64 = self.filters.iter().map(|own| own.most_growth()).product();
        self.data.len() as u64 * growth
    }

    /// What it gives. The count may stop once it is past `limit`.
    pub(super) fn size(&self, limit: u64) -> u64 {
        let mut data = Cow::Borrowed(&*self.data);
        for filter in &self.filters {
            match filter {
                Filter::Ascii85 => data = from_ascii85(&data).into(),
                Filter::AsciiHex => data = from_hex(&data).into(),
                Filter::Flate => return inflated_size(&data, limit),
                Filter::Lzw => return lzw_size(&data, 0).max(lzw_size(&data, 1)),
                Filter::RunLength => return run_length_size(&data),
            }
        }
        data.len() as u64
    }
}

pub(super) fn filter_names<'a>(stream: &Stream<'a>) -> Vec<Name<'a>> {
    let mut names = Vec::new();
    for key in ["F", "Filter"] {
        match stream.dict().get::<Object>(key) {
            Some(Object::Name(name)) => names.push(name),
            Some(Object::Array(several)) => names.extend(several.iter::<Name>()),
            _ => {}
        }
    }
    names
}

/// Whether no stream gives more than `each`, and all together no more than `allowance`. Most are
/// too small to reach a limit, and need not be inflated twice.
pub(super) fn fit_in(streams: &[Encoded], each: u64, mut allowance: u64) -> bool {
    let mut unmeasured: u64 = streams.iter().map(Encoded::most_size).sum();
    for encoded in streams {
        if unmeasured <= allowance && encoded.most_size() <= each {
            continue;
        }

        let limit = each.min(allowance);
        let size = encoded.size(limit);
        if size > limit {
            return false;
        }
        unmeasured -= encoded.most_size();
        allowance -= size;
    }
    true
}

fn inflater(data: &[u8]) -> DeflateDecoder<&[u8]> {
    let deflated = match data {
        [method, flags, rest @ ..]
            if method & 0x0f == 8 && u16::from_be_bytes([*method, *flags]) % 31 == 0 =>
        {
            rest
        }
        _ => data,
    };
    DeflateDecoder::new(deflated)
}

/// A damaged stream counts as far as it inflates.
pub(super) fn inflated_size(data: &[u8], limit: u64) -> u64 {
    let allowance = limit.saturating_add(1);
    let mut inflated = inflater(data).take(allowance);
    io::copy(&mut inflated, &mut io::sink()).ok();
    allowance - inflated.limit()
}

/// Follows only the lengths of the table's entries. `early` is the stream's `EarlyChange`.
fn lzw_size(data: &[u8], early: usize) -> u64 {
    const CLEAR: usize = 256;
    const END: usize = 257;
    const MOST_ENTRIES: usize = 4096;

    let mut lengths = vec![1_u64; END + 1];
    let mut previous = None;
    let mut size = 0;
    let mut bits = 0_usize;
    let mut bit_count = 0;
    for &byte in data {
        bits = bits << 8 | usize::from(byte);
        bit_count += 8;
        let width = ((lengths.len() + early).ilog2() + 1).min(12);
        if bit_count < width {
            continue;
        }
        bit_count -= width;
        let code = bits >> bit_count;
        bits &= (1 << bit_count) - 1;

        if code == CLEAR {
            lengths.truncate(END + 1);
            previous = None;
            continue;
        }
        if let Some(previous) = previous
            && lengths.len() < MOST_ENTRIES
        {
            lengths.push(previous + 1);
        }
        match lengths.get(code) {
            Some(&length) if code != END => {
                size += length;
                previous = Some(length);
            }
            _ => break,
        }
    }
    size
}

fn run_length_size(mut data: &[u8]) -> u64 {
    let mut size = 0;
    while let Some((&count, rest)) = data.split_first() {
        let count = usize::from(count);
        let (given, taken) = match count {
            0..128 => (count + 1, count + 1),
            128 => break,
            _ => (257 - count, 1),
        };
        size += given as u64;
        data = rest.get(taken..).unwrap_or_default();
    }
    size
}

fn from_ascii85(text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut group = 0_u32;
    let mut digits = 0;
    for &letter in text.iter().take_while(|letter| **letter != b'~') {
        if letter == b'z' {
            bytes.extend([0; 4]);
        } else if letter >= b'!' {
            group = group.wrapping_mul(85).wrapping_add((letter - b'!').into());
            digits += 1;
        }
        if digits == 5 {
            bytes.extend(group.to_be_bytes());
            group = 0;
            digits = 0;
        }
    }
    bytes
}

fn from_hex(text: &[u8]) -> Vec<u8> {
    let digits = Vec::from_iter(text.iter().filter_map(|&letter| {
        let digit = char::from(letter).to_digit(16)?;
        Some(digit as u8)
    }));
    let (pairs, _) = digits.as_chunks();
    pairs.iter().map(|[high, low]| high << 4 | low).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_streams_add_up() {
        let streams = [(); 10].map(|()| Encoded {
            data: vec![157, 0].into(),
            filters: vec![Filter::RunLength],
        });
        assert!(fit_in(&streams, 200, 1000));
        assert!(!fit_in(&streams, 200, 999));
        assert!(!fit_in(&streams, 99, 5000));
    }

    #[test]
    fn each_filter_gives_its_size() {
        let lzw = from_hex(b"80 0B 60 50 22 0C 0C 85 01>");
        assert_eq!(lzw_size(&lzw, 1), 10);
        assert_eq!(run_length_size(&[1, 7, 7, 129, 0, 128, 9]), 130);
        assert_eq!(from_ascii85(b"9jq\no^z~>"), b"Man \0\0\0\0");
    }
}
