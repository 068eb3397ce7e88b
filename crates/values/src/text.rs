//! Bytes as text, whichever editor saved them.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::FileKind;

const UTF8_BOM: &[u8] = b"\xef\xbb\xbf";
const SNIFFED: usize = 8 << 10;

/// The bytes are not text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("it is {kind}, not text")]
#[non_exhaustive]
pub struct NotText {
    /// What they are.
    pub kind: FileKind,
}

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark, and anything else as Windows-1252.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    let head = bytes.get(..SNIFFED).unwrap_or(bytes);
    if let Some(kind) = FileKind::of(head) {
        return Err(NotText { kind });
    }
    if let Some(order) = utf16(head) {
        return Ok(order.encoding().decode_with_bom_removal(bytes).0);
    }
    let bytes = without_bom(bytes);
    Ok(str::from_utf8(bytes).map_or_else(
        |_| WINDOWS_1252.decode_without_bom_handling(bytes).0,
        Cow::Borrowed,
    ))
}

/// The bytes after the UTF-8 byte-order marks that begin them. Some tools add one on each save.
pub fn without_bom(mut bytes: &[u8]) -> &[u8] {
    while let Some(rest) = bytes.strip_prefix(UTF8_BOM) {
        bytes = rest;
    }
    bytes
}

/// The byte order of UTF-16 text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ByteOrder {
    /// As Windows writes it.
    Little,
    /// The other one.
    Big,
}

impl ByteOrder {
    fn encoding(self) -> &'static Encoding {
        match self {
            Self::Little => UTF_16LE,
            Self::Big => UTF_16BE,
        }
    }
}

/// Recognises UTF-16 by its mark, or by the NUL that Latin text has in every other byte.
pub fn utf16(head: &[u8]) -> Option<ByteOrder> {
    let (pairs, _) = head.as_chunks::<2>();
    let mostly = |latin: fn(&[u8; 2]) -> bool| {
        pairs.iter().filter(|pair| latin(pair)).count() * 4 > pairs.len() * 3
    };
    match head {
        [0xff, 0xfe, ..] => Some(ByteOrder::Little),
        [0xfe, 0xff, ..] => Some(ByteOrder::Big),
        _ if memchr::memchr(0, head).is_none() => None,
        _ if mostly(|pair| matches!(pair, [1..=255, 0])) => Some(ByteOrder::Little),
        _ if mostly(|pair| matches!(pair, [0, 1..=255])) => Some(ByteOrder::Big),
        _ => None,
    }
}
