//! Bytes as text. The encoding is never guessed: a guess lets one stray byte change every accent
//! and no-break space of a file, and with them its amounts.

use std::borrow::Cow;

use encoding_rs::UTF_8;
pub use encoding_rs::{Encoding, WINDOWS_1252};

use crate::FileKind;

/// How many of a file's first bytes tell its kind.
const HEAD: usize = 8 << 10;

/// Why bytes are not text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NotText {
    /// They are another kind of file, such as a PDF document.
    #[error("it is {0}, not text")]
    OtherKind(FileKind),
    /// They are text in another encoding, or damaged text.
    #[error("line {line} is not valid {encoding} text: save the file as UTF-8")]
    Invalid {
        /// The line of the first invalid byte, from 1.
        line: usize,
        /// The name of the encoding that was expected.
        encoding: &'static str,
    },
}

/// Decodes UTF-8, or UTF-16 that begins with its byte-order mark.
///
/// ```
/// use gate_values::text::decode;
///
/// assert_eq!(decode(b"\xff\xfeo\0k\0").unwrap(), "ok");
/// let error = decode(b"Invoice\nSoci\xe9t\xe9").unwrap_err();
/// assert_eq!(error.to_string(), "line 2 is not valid UTF-8 text: save the file as UTF-8");
/// ```
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, NotText> {
    decode_as(bytes, UTF_8)
}

/// Decodes a format that declares or prescribes its charset. A byte-order mark overrides it.
pub fn decode_as<'a>(bytes: &'a [u8], charset: &'static Encoding) -> Result<Cow<'a, str>, NotText> {
    // Rich text and some PDF documents are valid ASCII, so decoding alone would let them through.
    if let Some(kind) = FileKind::of(bytes.get(..HEAD).unwrap_or(bytes)) {
        return Err(NotText::OtherKind(kind));
    }

    let (text, encoding, has_errors) = charset.decode(bytes);

    let invalid = |line| NotText::Invalid {
        line,
        encoding: encoding.name(),
    };
    if has_errors {
        return Err(invalid(first_invalid_line(bytes, &text, encoding)));
    }
    // UTF-16 without its mark can be valid UTF-8, though it is not the same text: `ok` is `o\0k\0`.
    if text.bytes().take(2).any(|byte| byte == 0) {
        return Err(invalid(1));
    }
    Ok(without_leading_marks(text))
}

/// `lossy` is the decoded text, with U+FFFD in place of what is invalid.
fn first_invalid_line(bytes: &[u8], lossy: &str, encoding: &'static Encoding) -> usize {
    // The file may hold a U+FFFD of its own, so the bytes are asked where that is possible.
    let valid = if encoding == UTF_8 {
        bytes.utf8_chunks().next().map(|chunk| chunk.valid())
    } else {
        lossy.split(char::REPLACEMENT_CHARACTER).next()
    };
    1 + valid.unwrap_or_default().matches('\n').count()
}

/// Decoding takes off one byte-order mark, and some tools add one on each save.
fn without_leading_marks(text: Cow<'_, str>) -> Cow<'_, str> {
    const MARK: char = '\u{feff}';
    if text.starts_with(MARK) {
        Cow::Owned(text.trim_start_matches(MARK).to_owned())
    } else {
        text
    }
}

/// The bytes after the UTF-8 byte-order marks that begin them, for a parser that takes bytes.
pub fn without_bom(mut bytes: &[u8]) -> &[u8] {
    while let Some(rest) = bytes.strip_prefix(b"\xef\xbb\xbf") {
        bytes = rest;
    }
    bytes
}

/// `<?xml version="1.0" encoding="ISO-8859-15"?>` gives `ISO-8859-15`.
pub fn xml_charset_label(head: &str) -> Option<&str> {
    let (declaration, _) = head.strip_prefix("<?xml")?.split_once("?>")?;
    let (_, value) = declaration.split_once("encoding")?;
    value.split(['"', '\'']).nth(1)
}

/// The first line that is written in UTF-8, in bytes that are said to be in a one-byte `charset`.
///
/// Such bytes must be refused: `4 650,00` with a no-break space would become `4Â 650,00`, which
/// reads as 650.
pub fn first_utf8_line(bytes: &[u8], charset: &'static Encoding) -> Option<usize> {
    if !charset.is_single_byte() {
        return None;
    }

    let mut line = 1;
    for character in bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars()) {
        if character == '\n' {
            line += 1;
        } else if !character.is_ascii() && !is_utf8_by_chance(character, charset) {
            return Some(line);
        }
    }
    None
}

/// In Windows-1252, a word's last letter and punctuation may be valid UTF-8: `É` and a no-break
/// space, as in `DÉBITÉ :`, are also `ɠ`.
fn is_utf8_by_chance(character: char, charset: &'static Encoding) -> bool {
    const FINAL_LETTERS: &str = "ÇÈÉËÍÒÓÖÙÚÜßàáäçèéëìí";
    const PUNCTUATION: &str = "\u{a0}«»‘’“”…–—€°®™";

    // Elsewhere plain words are too, such as `CZĘŚĆ` in ISO 8859-2. Only Western accents and the
    // spaces and signs of amounts tell.
    if charset != WINDOWS_1252 {
        return !matches!(character, '\u{a0}'..='\u{ff}' | '\u{2000}'..='\u{22ff}');
    }

    let mut buffer = [0; 4];
    let bytes = character.encode_utf8(&mut buffer).as_bytes();
    let (legacy, _) = charset.decode_without_bom_handling(bytes);
    let mut legacy = legacy.chars();
    legacy
        .next()
        .is_some_and(|first| FINAL_LETTERS.contains(first))
        && legacy.all(|next| PUNCTUATION.contains(next))
}
